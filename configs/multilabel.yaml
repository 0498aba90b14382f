title: Digits written over each other
description: Each image holds up to three handwritten digits, or none. Which of the ten are in it?
dataset: UCI optical digits, overlaid
unit: image
context: balanced
labels: [zero, one, two, three, four, five, six, seven, eight, nine]

models:
  - name: logistic
    file: results/overlaid/logistic.csv
    description: A logistic regression for each digit.
  - name: network
    file: results/overlaid/network.csv
    description: One neural network with an output for each digit.
