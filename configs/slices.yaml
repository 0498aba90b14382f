title: Frequent doctor visits, by health and age
description: Who will see a doctor eight or more times next year?
dataset: RAND Health Insurance Experiment
unit: [person, people]
context: recall-first
slices: [health, age]
find_slices: true
positive: 1
labels: {1: high-use, 0: other}
baseline: v1

models:
  - name: v1
    file: results/visits/v1.csv
    description: Logistic regression on this year's visits, age and sex.
    params: {model: LogisticRegression, features: 3, class_weight: 4 to 1}
  - name: v2
    file: results/visits/v2.csv
    description: Random forest that adds health, household, insurance and other use of care.
    params: {model: RandomForestClassifier, features: 15, n_estimators: 300, min_samples_leaf: 10}
  - name: v3
    file: results/visits/v3.csv
    description: Gradient boosting on the features of v2, with the classes weighted equally.
    params:
      model: HistGradientBoostingClassifier
      features: 15
      class_weight: balanced
      max_depth: 2
      learning_rate: 0.05
