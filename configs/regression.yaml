title: Diabetes progression after one year
description: Three linear models of disease progression, fitted to 221 patients and tested on 221 others.
dataset: Diabetes study
unit: patient
task: regression

models:
  - name: bmi
    file: results/diabetes/bmi.csv
    description: Least squares on body mass index alone.
    features: 1
  - name: linear
    file: results/diabetes/linear.csv
    description: Least squares on all ten baseline variables.
    features: 10
  - name: log-linear
    file: results/diabetes/log-linear.csv
    description: Least squares on all ten, fitted to the log of the response.
    features: 10
    transform: log  # The file is on the log scale; the report compares in the original units.
