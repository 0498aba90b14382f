title: Digits, on three kinds of image
description: Does training on noisy copies of the images make a network worth switching to?
dataset: Handwritten digits
unit: image
decide_by: accuracy

test_sets:
  usual: {description: as scanned}
  noisy: {description: with pixel noise}
  faint: {description: at half the ink}

models:
  - {name: plain, file: "results/robust/plain/{test_set}.csv"}
  - {name: augmented, file: "results/robust/augmented/{test_set}.csv"}

require:
  - {metric: accuracy, max_drop: 0.03, test_set: usual}
