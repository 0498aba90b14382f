title: Sea temperature, two months ahead
description: Two forecasters of the eastern Pacific's surface temperature in °C, fitted to 1950–1990 and tested on 1991–2010.
dataset: El Niño region 1+2
unit: month

# The columns q0.025 to q0.975 are read as quantiles, so WIS decides.
columns: {id: month, time: month}

models:
  - name: boosting
    file: results/sea/boosting.csv
    description: Deep boosted trees, one for each quantile.
  - name: linear
    file: results/sea/linear.csv
    description: Linear quantile regression on the same three months.

require:
  - {metric: coverage@80, max_drop: 0}  # No further from 80% than the baseline is.
