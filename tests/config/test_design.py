import pytest

from reportgen.errors import ReportgenError
from tests.helpers import make_config

FILE, RUNS, FOLDS = {"file": "a.csv"}, {"runs": "s*.csv"}, {"folds": "f*.csv"}
VALIDATION = {"validation": "v.csv"}
GUARANTEE = {"threshold_for": {"recall": 0.9, "guarantee": True}}


def columns(*roles):
    return {"columns": {role: role for role in roles}}


@pytest.mark.parametrize(
    ("models", "keys", "one", "other"),
    [
        ([FOLDS, RUNS], {}, "folds", "runs"),
        ([RUNS], columns("fold"), "columns.fold", "runs"),
        ([FOLDS], columns("fold"), "folds", "columns.fold"),
        ([FOLDS | VALIDATION], {}, "validation", "folds"),
        ([RUNS | VALIDATION], {}, "validation", "runs"),
        ([FILE | VALIDATION], columns("fold"), "validation", "columns.fold"),
        ([FOLDS], {"paired": False}, "folds", "paired: false"),
        ([FILE | columns("fold")], {"paired": False}, "columns.fold", "paired: false"),
        ([FOLDS], columns("count"), "folds", "columns.count"),
        ([FILE], GUARANTEE | columns("group"), "threshold_for.guarantee", "columns.group"),
        ([FILE], GUARANTEE | columns("weight"), "threshold_for.guarantee", "columns.weight"),
        ([FOLDS], GUARANTEE, "threshold_for.guarantee", "folds"),
        ([RUNS], GUARANTEE, "threshold_for.guarantee", "runs"),
        ([FILE | columns("weight")], columns("count"), "columns.weight", "columns.count"),
    ],
)
def test_unsupported_combinations_are_refused_by_name(models, keys, one, other):
    with pytest.raises(ReportgenError, match=f"`{one}` cannot be combined with `{other}`"):
        make_config({"models": models, **keys})


def test_folds_are_for_every_model_or_none():
    with pytest.raises(ReportgenError, match="where one has `folds`, all need them"):
        make_config({"models": [FOLDS, FILE]})


@pytest.mark.parametrize(
    ("given", "slices"), [(None, []), ("a", ["a"]), (["b", "a", "b"], ["b", "a"])]
)
def test_slices(given, slices):
    assert make_config({"models": [FILE], "slices": given}).slices == slices
