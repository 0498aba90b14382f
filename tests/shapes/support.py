"""Three models' predictions of each kind, and their right figures from scikit-learn."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import metrics

import reportgen
from tests.helpers import close, refused

_random = np.random.default_rng(0)
ROWS = 60
IDS = np.arange(ROWS) + 100
PRICE = _random.normal(50, 10, ROWS).round(2)
NEAR, FAR, WILD = ((PRICE + _random.normal(0, noise, ROWS)).round(2) for noise in (1, 3, 6))
SICK = _random.integers(0, 2, ROWS)
SHARP, BLUNT = (expit(_random.normal(gap * (SICK - 0.5))).round(3) for gap in (3, 1.5))
SHARP_LABEL, BLUNT_LABEL = (SHARP >= 0.5) * 1, (BLUNT >= 0.5) * 1
PETS = np.array(["cat", "dog", "owl"])
_pet = _random.integers(0, 3, ROWS)
GOOD_SCORES, POOR_SCORES = (softmax(_random.normal(g * np.eye(3)[_pet]), axis=1) for g in (2, 1))
PET, GOOD_PET, POOR_PET = PETS[_pet], PETS[GOOD_SCORES.argmax(1)], PETS[POOR_SCORES.argmax(1)]
SPLIT = np.array(["train"] * 30 + ["val"] * 10 + ["test"] * 20)
TEST = SPLIT == "test"


def frame(**columns):
    return pd.DataFrame(columns)


def long(column="model", names=("a", "b"), **columns):
    """A tuple gives each model its own values."""
    parts = (
        {column: name} | {k: v[n] if isinstance(v, tuple) else v for k, v in columns.items()}
        for n, name in enumerate(names)
    )
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True)


def shuffled(table):
    return table.sample(frac=1, random_state=1)


def saved(table, name="results.csv", index=False):
    table.to_csv(name, index=index)
    return name


def compare(*tables, **config):
    """The JSON report of tables that are saved as CSV first."""
    files = [t if isinstance(t, str) else saved(t, f"file{n}.csv") for n, t in enumerate(tables)]
    return reportgen.compare(files, **config).to_dict()


def refusal(*tables, **config):
    return str(refused(compare, *tables, **config))


def suggested(*tables, **config):
    """The settings that the refusal offers."""
    return refused(compare, *tables, **config).settings


def figures(report, metric):
    return {model["name"]: model["metrics"][metric]["value"] for model in report["models"]}


def inferred(report):
    return " ".join(report["inferred"])


def rmse(rows=slice(None), **models):
    of = metrics.root_mean_squared_error
    return close({name: of(PRICE[rows], own[rows]) for name, own in models.items()})


def accuracy(actual, **models):
    return close({name: metrics.accuracy_score(actual, own) for name, own in models.items()})


def auc(**models):
    return close({name: metrics.roc_auc_score(SICK, own) for name, own in models.items()})
