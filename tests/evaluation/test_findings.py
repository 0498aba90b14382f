"""Each finding on a case that raises it, and on a near one that does not."""

from pathlib import Path

import numpy as np
import pytest

from tests.helpers import (
    ANIMAL_SCORES,
    TASKS,
    amounts,
    animals,
    codes,
    confused,
    every_check,
    flagging,
    report,
    said,
    scored,
    table,
)

RECALL = {"threshold_for": {"recall": 0.8}}


def case(*models, **config):
    return dict(zip("abc", models, strict=False)), config


def with_first(frame, column, *firsts):
    changed = frame.copy()
    changed.loc[changed.index[: len(firsts)], column] = list(firsts)
    return changed


def sited(caught_in_x, caught_in_y):
    """Each site has 100 rows of each class."""
    sites = flagging(caught_in_x, 10), flagging(caught_in_y, 10)
    columns = (np.concatenate([own[name] for own in sites]) for name in ("y_true", "y_pred"))
    return table(*columns, site=np.repeat(["x", "y"], 200))


def catching(rows):
    flagged = np.isin(np.arange(200), rows).astype(int)
    return flagging(0, 0).assign(y_pred=flagged)


def dated(frame, shuffled=False):
    days = np.datetime64("2024-01-01") + np.arange(len(frame))
    return frame.assign(date=np.random.default_rng(0).permutation(days) if shuffled else days)


DRIFTING = amounts().eval("y_pred = y_pred + 3 * sin(y_true)")
LONG_TAILED = amounts().eval("y_pred = y_true + (y_pred - y_true) ** 3")
CURVED = amounts(0.2).eval("y_pred = y_pred + (y_true - 30) ** 2 / 20 - 1.7")
# Code, the case that raises it, some of its text, and the case that does not.
CASES = [
    (
        "class-imbalance",
        case(flagging(40, 10, 50, 450)),
        "one answer is right on 90.0% of the rows, and catches no positive row (10.0% of all)",
        case(flagging(40, 10, 50, 150)),
    ),
    (
        "class-imbalance",
        case(flagging(400, 10, 450, 50)),
        "Judge by the precision and recall of “0”",
        case(flagging(40, 10)),
    ),
    (
        "class-imbalance",
        case(confused(np.diag([95, 95, 10]))),
        "hides the rare classes. A model that caught no “dog” row would lose only 5.0%",
        case(confused(np.diag([95, 95, 40]))),
    ),
    ("no-skill", case(flagging(50, 50)), "balanced accuracy is 0.50", case(flagging(70, 40))),
    (
        "no-skill",
        case(scored().eval("y_score = y_score / 3")),
        "The threshold of a wastes its skill",
        case(scored().eval("y_score = y_score / 3"), **RECALL),
    ),
    (
        "no-skill",
        case(amounts().assign(y_pred=30.5)),
        "the same value for every row",
        case(amounts(3)),
    ),
    ("few-examples", case(flagging(15, 5, 20, 60)), "20 of “1”", case(flagging(25, 5, 30, 60))),
    ("few-examples", case(amounts(rows=29)), "only 29 rows", case(amounts(rows=30))),
    (
        "few-examples",
        case(scored(rows=100), threshold_for={"recall": 0.95}),
        "takes 59 “1” rows, not 50",
        case(scored(rows=120), threshold_for={"recall": 0.95}),
    ),
    (
        "few-examples",
        case(scored().eval("patient = id // 20"), columns={"group": "patient"}),
        "only 15 groups",
        case(scored().eval("patient = id // 10"), columns={"group": "patient"}),
    ),
    (
        "class-never-predicted",
        case(confused([[40, 0, 0], [0, 40, 0], [25, 10, 0]])),
        "a never predicts “dog”. That leaves 35 rows missed.",
        case(confused([[40, 0, 1], [0, 40, 0], [25, 10, 0]])),
    ),
    (
        "unknown-label",
        case(table(list("abcabc"), list("abcazz"))),
        "a predicts “z”, which never occurs in the actual values. It does so on 2 rows",
        case(table(list("abcabc"), list("abcazz")), labels=list("abcz")),
    ),
    (
        "scores-inverted",
        case(scored().eval("y_score = 1 - y_score")),
        "A higher score must mean “1”",
        case(scored().assign(y_score=np.linspace(1, 0, 300))),
    ),
    ("suspiciously-perfect", case(flagging(100, 0)), "all 200 rows right", case(flagging(98, 1))),
    (
        "suspiciously-perfect",
        case(scored().eval("y_score = y_true + y_score - 5")),
        "separate all 300 rows",
        case(scored(rows=10).eval("y_score = y_true + y_score - 5")),
    ),
    ("suspiciously-perfect", case(amounts(1e-6)), "almost exactly", case(amounts(0.1))),
    (
        "identical-models",
        case(scored(), scored(seed=1), scored()[::-1]),
        "a and c give the same results",
        case(scored(), with_first(scored(), "y_score", 0.123)),
    ),
    (
        "identical-models",
        case(amounts(), amounts(), metrics="medae"),
        "a and b",
        case(amounts(1), amounts(2), metrics="medae"),
    ),
    (
        "miscalibrated",
        case(scored(rows=600).eval("y_score = y_score ** 3")),
        "Recalibrate",
        case(scored(rows=60)),
    ),
    (
        "probabilities-clipped",
        case(with_first(scored(), "y_score", 1.0, 0.0)),
        "no chance on 2 rows",
        case(with_first(scored(), "y_score", 0.0, 1.0)),
    ),
    (
        "threshold-from-test-rows",
        case(scored(), **RECALL),
        "The threshold was chosen on the test rows",
        case({"file": scored(), "validation": scored(seed=1, first_id=300)}, **RECALL),
    ),
    (
        "target-unreachable",
        case(
            table([1, 0, 0, 0] * 20, score=[0.8, 0.8, 0.1, 0.1] * 20),
            threshold_for={"precision": 0.6},
        ),
        "a cannot reach precision 0.6. Its most precise threshold gives 0.50",
        case(
            table([1, 0, 0, 0] * 20, score=[0.8, 0.8, 0.1, 0.1] * 20),
            threshold_for={"precision": 0.5},
        ),
    ),
    (
        "target-unreachable",
        case(flagging(79, 10), **RECALL),
        "Its recall is 0.790, and it has no scores",
        case(flagging(80, 10), **RECALL),
    ),
    (
        "new-errors",
        case(catching(range(50)), catching(range(12, 100)), context="recall-first"),
        "12 positive rows wrong that a got right. That is 24.0% of the 50 that a got "
        "right. It fixes 50 others.",
        case(catching(range(50)), catching(range(2, 100)), context="recall-first"),
    ),
    (
        "slice-regression",
        case(sited(30, 90), sited(95, 70), slices=["site"], context="recall-first"),
        "worse than a where site is “y”. On those 200 rows its recall is 20.0 points lower",
        case(sited(30, 90), sited(95, 88), slices=["site"], context="recall-first"),
    ),
    (
        "slice-regression",
        case(sited(95, 70), sited(30, 90), slices=["site"], decide_by="error_rate"),
        "a is clearly worse than b where site is “y”. On those 200 rows its error rate is 10.0 "
        "points higher",
        case(sited(95, 90), sited(30, 70), slices=["site"], decide_by="error_rate"),
    ),
    (
        "rows-dropped",
        case(scored(), scored(seed=1)[3:], missing="drop"),
        "3 rows were left out",
        case(scored(), scored(seed=1), missing="drop"),
    ),
    ("biased", case(amounts(shift=-1)), "a predicts too low", case(amounts(shift=0.1))),
    (
        "outliers-dominate",
        case(with_first(amounts(), "y_pred", 60, 60, 60)),
        "3 rows make 9",
        case(with_first(amounts(), "y_pred", 23, 23, 23)),
    ),
    (
        "heavy-tails",
        case(LONG_TAILED, metrics="mae"),
        "so the interval of MAE may be too narrow",
        case(amounts(), metrics=["mae", "rmse"]),
    ),
    ("rmsle-fragile", case(amounts(), metrics="rmsle"), "near zero", case(amounts())),
    (
        "rows-dependent",
        case(dated(DRIFTING), amounts(seed=1)),
        "Set `columns.time` (or --time) to “date”",
        case(dated(DRIFTING, shuffled=True), amounts(seed=1)),
    ),
    (
        "budget-not-met",
        case(flagging(70, 30), threshold_for={"flagged": 0.1}),
        "It flags 50.0% of the rows",
        case(scored(), threshold_for={"flagged": 0.1}),
    ),
    ("r2-misleads", case(amounts(), decide_by="r2"), "how far off", case(amounts())),
    (
        "labels-shifted",
        case(confused([[3, 35, 2], [2, 3, 35], [35, 2, 3]])),
        "“bird” as “cat”",
        case(confused([[35, 3, 2], [2, 35, 3], [3, 2, 35]])),
    ),
    ("r2-misleads", case(CURVED), "systematic", case(CURVED, metrics="rmse")),
    (
        "metrics-disagree",
        case(flagging(70, 2), flagging(90, 60), context="recall-first", metrics="accuracy"),
        "It clearly loses to a on accuracy",
        case(flagging(70, 2), flagging(90, 20), context="recall-first", metrics="accuracy"),
    ),
]


@pytest.mark.parametrize(("code", "raises", "text", "quiet"), CASES, ids=[own[0] for own in CASES])
def test_a_finding_is_raised_only_where_it_applies(code, raises, text, quiet):
    assert text in said(report(raises[0], **raises[1]), code)
    assert code not in codes(report(quiet[0], **quiet[1]))


def test_every_code_has_a_case():
    """Here, or beside the other tests of its feature."""
    here = Path(__file__)
    others = (path for path in here.parents[1].glob("*/test_*.py") if path.parent != here.parent)
    elsewhere = "".join(path.read_text("utf-8") for path in others)
    lacking = set(every_check()) - {own[0] for own in CASES}
    assert [code for code in lacking if f'"{code}"' not in elsewhere] == []


@pytest.mark.parametrize("task", TASKS)
def test_a_clean_balanced_comparison_has_none(task):
    models, config = {
        "binary": case(scored(1.2, 1, 1000), scored(1.8, 2, 1000)),
        "multiclass": case(
            animals(1.2, 1, 900), animals(1.8, 2, 900), columns={"scores": ANIMAL_SCORES}
        ),
        "regression": case(amounts(2, 1), amounts(1, 2)),
    }[task]
    assert report(models, **config)["findings"] == []


def test_no_skill_cites_the_scores_where_tuning_flattered_the_labels():
    # Positives score in the middle, so one threshold looks useful while the ranking is chance.
    frame = table([0, 1, 1, 0] * 100, score=[0.1, 0.5, 0.5, 0.9] * 100)
    assert "Its ROC AUC is 0.50" in said(report(frame, **RECALL), "no-skill")


def test_no_skill_does_not_advise_a_key_that_is_already_set():
    frame = with_first(scored(), "y_score", 0.5, 0.0)
    text = said(report(frame, threshold_for={"recall": 1}), "no-skill")
    assert "Try another target" in text
