title: Handwritten digits, a random search
description: Forty settings of a support vector machine, each scored in five folds.
dataset: UCI optical digits
decide_by: accuracy

models:
  - table: results/search.csv
