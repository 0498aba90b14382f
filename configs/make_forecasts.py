"""Fit the example forecasters and write their quantiles to configs/results/sea/.

Needs the `dev` extra and no network. README.md in this folder credits the data.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import QuantileRegressor
from statsmodels.datasets import elnino

RESULTS = Path(__file__).parent / "results" / "sea"
LEVELS = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
MONTHS_AHEAD = 2
FIRST_TESTED = "1991"


def temperatures() -> pd.Series:
    by_year = elnino.load_pandas().data.set_index("YEAR")
    months = pd.date_range("1950-01", periods=by_year.size, freq="MS", name="month")
    return pd.Series(by_year.to_numpy().ravel(), months)


def main() -> None:
    actual = temperatures()
    usual = actual[actual.index < FIRST_TESTED].groupby(lambda day: day.month).mean()
    season = usual[actual.index.month].to_numpy()
    anomaly = actual - season
    known = pd.concat([anomaly.shift(MONTHS_AHEAD + lag) for lag in range(3)], axis=1).dropna()
    train, test = known[known.index < FIRST_TESTED], known[known.index >= FIRST_TESTED]
    makers = {
        "boosting": lambda level: GradientBoostingRegressor(
            loss="quantile", alpha=level, n_estimators=400, max_depth=6, random_state=0
        ),
        "linear": lambda level: QuantileRegressor(quantile=level, alpha=0),
    }
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name, make in makers.items():
        fitted = (make(level).fit(train.to_numpy(), anomaly[train.index]) for level in LEVELS)
        anomalies = np.sort([model.predict(test.to_numpy()) for model in fitted], axis=0)
        quantiles = (anomalies + season[-len(test) :]).round(2)
        columns = {f"q{level}": own for level, own in zip(LEVELS, quantiles, strict=True)}
        table = pd.DataFrame({"actual": actual[test.index], **columns})
        table.to_csv(RESULTS / f"{name}.csv", lineterminator="\n")


if __name__ == "__main__":
    main()
