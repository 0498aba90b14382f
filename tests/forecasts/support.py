"""Made-up quantile forecasts."""

import numpy as np
import pandas as pd
from scipy.stats import norm

LEVELS = (0.05, 0.1, 0.5, 0.9, 0.95)
EVERY = ["wis", "pinball", "wape", "coverage@80", "width@80", "coverage@90", "width@90"]


def forecasts(noise=1.0, spread=1.0, seed=0, rows=300, levels=LEVELS):
    """Its intervals are `spread` times as wide as they should be."""
    draw = np.random.default_rng(seed)
    actual, deviation = np.linspace(20.25, 40.25, rows), noise * draw.uniform(0.5, 1.5, rows)
    centre = draw.normal(actual, deviation)
    quantiles = {f"q{at}": centre + spread * deviation * norm.ppf(at) for at in levels}
    return pd.DataFrame({"id": range(rows), "y_true": actual, **quantiles})


def as_hub(frame):
    """Its rows, and the truth. Every date is forecast twice, and the truth has a date more."""
    place, horizon = frame.id % 3, frame.id // 3 % 2
    dates = pd.Timestamp("2023-01-07") + pd.to_timedelta(frame.id // 6 * 7, "D")
    keyed = frame.assign(
        location="0" + place.astype(str), horizon=horizon, target_end_date=dates.astype(str)
    )
    keyed["y_true"] = keyed.groupby(["location", "target_end_date"]).y_true.transform("first")
    keys = ["location", "horizon", "target_end_date"]
    rows = keyed.melt(keys, list(frame.filter(like="q0")), "output_type_id")
    rows = rows.assign(output_type="quantile", output_type_id=rows.output_type_id.str[1:])
    means = keyed[keys].assign(output_type="mean", output_type_id="NA", value=-1.0)
    truth = keyed.drop_duplicates(keys[::2])[[*keys[::2], "y_true"]]
    truth = pd.concat([truth, truth[:1].assign(target_end_date="1999-01-02")])
    rows = pd.concat([rows, means]).sample(frac=1, random_state=0).reset_index(drop=True)
    return rows, truth.rename(columns={"y_true": "observation"}).reset_index(drop=True), keyed
