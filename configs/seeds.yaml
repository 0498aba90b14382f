title: Handwritten digits, over five seeds
description: Does a wider hidden layer help by more than the luck of the seed?
dataset: UCI optical digits
unit: image
context: balanced

models:
  - name: narrow
    runs: results/digits/narrow/seed*.csv
    description: A neural network with one hidden layer of 16 units.
    params: {model: MLPClassifier, hidden_layer_sizes: 16, solver: lbfgs}
  - name: wide
    runs: results/digits/wide/seed*.csv
    description: The same network with 128 units.
    params: {model: MLPClassifier, hidden_layer_sizes: 128, solver: lbfgs}
