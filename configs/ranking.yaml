title: Finding images of the same digit
description: Nearest neighbours by raw pixels, against those in a learned projection.
truth: results/retrieval/qrels.txt
metrics: [ndcg@10, precision@10, recall@20, map, mrr]
models:
  - results/retrieval/pixels.run
  - results/retrieval/learned.run
