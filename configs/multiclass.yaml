title: Handwritten digits
description: Three classifiers, trained on 597 images of 8 by 8 pixels and tested on 1,200 others.
dataset: UCI optical digits
unit: image
context: balanced
# Of models that cannot be told apart, take the smallest.
prefer: size_kb

columns:
  scores: {0: p_0, 1: p_1, 2: p_2, 3: p_3, 4: p_4, 5: p_5, 6: p_6, 7: p_7, 8: p_8, 9: p_9}

models:
  - name: tree
    file: results/digits/tree.csv
    measures: results/digits/tree.json
    description: A single decision tree.
    params: {model: DecisionTreeClassifier, min_samples_leaf: 3}
  - name: logistic
    file: results/digits/logistic.csv
    measures: results/digits/logistic.json
    description: Multinomial logistic regression.
    params: {model: LogisticRegression, max_iter: 1000}
  - name: forest
    file: results/digits/forest.csv
    measures: results/digits/forest.json
    description: A random forest.
    params: {model: RandomForestClassifier, n_estimators: 300}
