title: Arithmetic questions
description: Does asking for each step give more right answers? The results are simulated.
unit: question
columns: {value: [correct, tokens]}
lower_is_better: [tokens]
slices: [operation]
examples: 5
models:
  - results/sums/direct.csv
  - results/sums/step-by-step.csv
