"""A report for each task, with slices, examples and requirements."""

import numpy as np

import reportgen
from tests.helpers import amounts, animals, scored

ROWS = 120
# The second metric has no interval, so that some figure has a `reason`.
MAKERS_AND_METRICS = {
    "binary": (scored, ["f1", "ece"]),
    "multiclass": (animals, ["f1", "ece"]),
    "regression": (amounts, ["rmse", "max_error"]),
}


def full_report(task, **config):
    make, metrics = MAKERS_AND_METRICS[task]
    columns = {
        "id": [f"unit-{row}" for row in range(ROWS)],
        "site": np.repeat(["north", "south"], ROWS // 2),
    }
    old = make(1.0, seed=1, rows=ROWS).assign(**columns)
    new = make(2.0, seed=2, rows=ROWS).assign(**columns)
    return reportgen.compare(
        # The twin makes sure of a finding.
        {"old": old, "new": new, "twin": new.copy()},
        description="Why it was run.",
        metrics=metrics,
        slices="site",
        examples=2,
        require=[{"metric": metrics[0], "max_drop": 0.05}],
        **config,
    )
