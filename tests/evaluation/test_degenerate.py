"""Tiny and degenerate inputs give a sound report or a refusal, and nothing else."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from reportgen import ReportgenError
from tests.helpers import COSTS, report, seeded, table

GOALS = [
    {},
    {"context": "recall-first"},
    {"context": "precision-first"},
    {"decide_by": "roc_auc"},
    {"costs": COSTS},
    {"threshold_for": {"recall": 0.8}},
    {"threshold_for": {"precision": 1}},
    {"threshold_for": {"recall": 0.3, "guarantee": True}},
    {"threshold_for": {"precision": 0.2, "guarantee": True}},
]
SCORES = [[0.5], [0.0, 1.0], [0.0, 0.25, 0.5, 0.9], [-3.0, 0.0, 2.0]]
AMOUNTS = [[0.1], [0.0], [0.0, 1.0], [-2.5, 0.0, 0.1, 7.0], [1e-9, 3.0, 1e12]]
DESIGNS = {"count": [0, 1, 3], "weight": [0, 0.1, 7], "group": [1, 2, 3], "fold": [1, 2]}
BAD_PROSE = re.compile(
    r"\b(nan|inf|None)\b|−0(\.0+)?(?![.\d])"
    r"|(?<![\d.,])1 (“\w+” |test |such )?(rows|groups|errors|others)\b"
    r"|\b(are only|there are|all) 1\b|  |\.\."
)


def column(draw, rows, choices):
    return draw(st.lists(st.sampled_from(choices), min_size=rows, max_size=rows))


@st.composite
def cases(draw, task):
    rows = draw(st.integers(1, 12))
    config = {"task": task, "metrics": draw(st.sampled_from([None, "all"])), "examples": 2}
    config |= {"paired": draw(st.booleans()), "columns": {}}
    if task == "regression":
        actual = column(draw, rows, draw(st.sampled_from(AMOUNTS)))
        config["decide_by"] = draw(st.sampled_from([None, "r2", "bias", "mape", "medae"]))
    elif task == "binary":
        actual = column(draw, rows, draw(st.sampled_from([[0, 1], [0, 1], [0], [1]])))
        config |= {"labels": [1, 0], **draw(st.sampled_from(GOALS))}
    else:
        actual = column(draw, rows, draw(st.sampled_from(["abc", "ab", "a"])))
        config |= {"labels": list("abc"), "positive": draw(st.sampled_from([None, "c"]))}
        config |= draw(st.sampled_from(GOALS[:5]))
    extras = {}
    if design := draw(st.sampled_from([None, *DESIGNS])):
        extras["design"] = column(draw, rows, DESIGNS[design])
        config["columns"][design] = "design"
    if draw(st.booleans()):
        extras["site"], config["slices"] = column(draw, rows, "xy"), ["site"]
    models = {
        name: {"file": table(actual, **outputs(draw, task, rows), **extras)}
        for name in "abc"[: draw(st.integers(1, 3))]
    }
    tunes = task == "binary" and config.keys() & {"costs", "threshold_for"}
    if tunes and "y_score" in models["a"]["file"] and draw(st.booleans()):
        held_out = column(draw, rows, [0, 1]), None, column(draw, rows, SCORES[2])
        models["a"]["validation"] = table(*held_out, first_id=rows, **extras)
    return models, config


def outputs(draw, task, rows):
    if task == "regression":
        return {"predicted": column(draw, rows, draw(st.sampled_from(AMOUNTS)))}
    if task == "multiclass":
        if draw(st.booleans()):
            return {"predicted": column(draw, rows, draw(st.sampled_from(["a", "abc", "abz"])))}
        chances = column(draw, rows, [(1.0, 0.0, 0.0), (0.4, 0.4, 0.2), (0.0, 0.3, 0.7)])
        return dict(zip(["p_a", "p_b", "p_c"], zip(*chances, strict=True), strict=True))
    given = {
        "predicted": column(draw, rows, draw(st.sampled_from([[0, 1], [0], [1]]))),
        "score": column(draw, rows, draw(st.sampled_from(SCORES))),
    }
    kept = draw(st.sampled_from([["score"], ["predicted"], ["score", "predicted"]]))
    return {name: given[name] for name in kept}


def estimates_in(part):
    if isinstance(part, dict) and "low" in part:
        yield part
    elif isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from estimates_in(inner)


def check(models, config):
    try:
        result = report(models, **config)
    except ReportgenError:
        return
    json.dumps(result, allow_nan=False)
    for estimate in estimates_in(result):
        value = estimate.get("value", estimate.get("difference"))
        if value is None:
            assert estimate["reason"]
        if estimate["low"] is not None:
            assert estimate["low"] < estimate["high"], estimate
            assert estimate["low"] <= value <= estimate["high"], estimate
    for own in (result["verdict"], *result["findings"]):
        assert not BAD_PROSE.search(own["text"]), own["text"]


@seeded(120)
@given(cases("binary"))
def test_binary(case):
    check(*case)


@seeded(50)
@given(cases("multiclass"))
def test_multiclass(case):
    check(*case)


@seeded(70)
@given(cases("regression"))
def test_regression(case):
    check(*case)
