title: Handwritten digits, version by version
description: Ten versions of one small network. Are we getting better, and did any version break it?
dataset: UCI optical digits
unit: image
history: true
metrics: [accuracy, f1]

models:
  - {file: results/versions/v1.csv, params: results/versions/v1.json}
  - {file: results/versions/v2.csv, params: results/versions/v2.json}
  - {file: results/versions/v3.csv, params: results/versions/v3.json}
  - {file: results/versions/v4.csv, params: results/versions/v4.json}
  - {file: results/versions/v5.csv, params: results/versions/v5.json}
  - {file: results/versions/v6.csv, params: results/versions/v6.json}
  - {file: results/versions/v7.csv, params: results/versions/v7.json}
  - {file: results/versions/v8.csv, params: results/versions/v8.json}
  - {file: results/versions/v9.csv, params: results/versions/v9.json, log: results/versions/v9.log}
  - {file: results/versions/v10.csv, params: results/versions/v10.json, log: results/versions/v10.log}
