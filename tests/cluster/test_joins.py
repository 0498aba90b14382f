"""Designs that take a join give the report that they give in memory."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score

import reportgen
from reportgen.data import SAMPLE_ROWS, merging
from reportgen.reading.parts import folder as parts
from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report, write_parts
from tests.helpers import amounts, close, codes, scored, values

pytestmark = SHARES_THE_CLUSTER
# More than there are blocks, so that rows are hashed into them.
ROWS = 1200


def rivals(make=scored, rows=ROWS, **columns):
    return {name: make(n, n, rows).assign(**columns) for name, n in (("a", 1), ("b", 2))}


def with_truth(on, frames, *shared):
    """The actual values and these columns are taken out of the models' files."""
    moved = ["y_true", *shared]
    truth = write_parts(on.folder / "truth", frames["a"][["id", *moved]], 3, seed=9)
    return on.written({name: own.drop(columns=moved) for name, own in frames.items()}), truth


def test_a_truth_file_with_slices_and_examples(on):
    frames = rivals(site=["x", "y", "z"] * (ROWS // 3), id=[f"r{n}" for n in range(ROWS)])
    models, truth = with_truth(on, frames, "site")
    ours, expected = on.both(models, truth=truth, slices="site", examples=4, metrics="f1")
    assert_same_report(ours, expected)
    a, b = (own.y_score >= 0.5 for own in frames.values())
    actual, (change,) = frames["a"].y_true, ours["changes"]
    assert values(ours, "b")["f1"] == close(f1_score(actual, b))
    assert change["fixed"] == ((b == actual) & (a != actual)).sum()
    assert change["broken"] == ((b != actual) & (a == actual)).sum()
    assert ours["inferred"][-1] == "Rows matched by id."


def test_missing_rows_are_refused_or_dropped(on):
    frames = rivals(amounts)
    frames["a"].loc[[3, 4], "y_true"] = np.nan
    frames["b"].loc[[4, 5, 6], "y_pred"] = np.nan
    frames["b"] = frames["b"][:-40]
    models, truth = with_truth(on, frames)
    assert "set `missing: drop`" in on.refusal(models, truth=truth)
    ours, expected = on.both(models, truth=truth, missing="drop", examples=2)
    assert_same_report(ours, expected)
    assert ours["rows"] == ROWS - 44


def test_ids_that_two_files_write_differently_are_not_dropped_unseen(on):
    days = pd.date_range("2020-01-01", periods=ROWS)
    frames = rivals(id=days.strftime("%Y-%m-%d"))
    frames["b"]["id"] = days.strftime("%Y-%m-%d %H:%M")
    assert "matches ids as they are written" in on.refusal(on.written(frames), missing="drop")


@pytest.mark.slow
def test_unpaired_models_take_their_own_rows_of_the_truth(on):
    frames = rivals()
    truth = write_parts(on.folder / "truth", frames["a"][["id", "y_true"]])
    own = {"a": frames["a"][:700], "b": frames["b"][600:]}
    models = on.written({name: frame.drop(columns="y_true") for name, frame in own.items()})
    assert_same_report(*on.both(models, truth=truth, paired=False, metrics="f1"))


@pytest.mark.slow
def test_the_truth_is_no_model_though_a_glob_matches_it(on):
    _, truth = with_truth(on, rivals())
    result = on.cluster([on.folder / "*"], truth=truth, metrics="f1")
    assert [own["name"] for own in result["models"]] == ["a", "b"]


@pytest.mark.slow
def test_seeds(on):
    for name, skill in (("a", 1), ("b", 2)):
        on.written({f"{name}/seed{n}": scored(skill, 10 * skill + n, ROWS) for n in range(3)})
    models = {name: {"runs": on.folder / name / "seed*"} for name in "ab"}
    assert_same_report(*on.both(models, metrics=["f1", "roc_auc"], examples=2))


@pytest.mark.slow
def test_a_column_of_folds_within_slices(on):
    frames = rivals(k=np.arange(ROWS) // 300, site=np.arange(ROWS) // 2 % 2)
    keys = {"columns": {"fold": "k"}, "slices": "site", "metrics": ["f1", "roc_auc"]}
    assert_same_report(*on.both(on.written(frames), **keys))


@pytest.mark.slow
def test_a_folder_for_each_fold(on):
    frames = rivals(amounts)
    truth = write_parts(on.folder / "truth", frames["a"][["id", "y_true"]])
    for name, frame in frames.items():
        on.written({f"{name}/fold{k}": frame[k::3].drop(columns="y_true") for k in range(3)})
    models = {name: {"folds": on.folder / name / "fold*"} for name in frames}
    assert_same_report(*on.both(models, truth=truth, examples=2))


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({"id": np.arange(300) % 100}, {}, "the same ids in several folds or repeats"),
        ({"g": np.arange(300) // 7}, {"group": "g"}, "Groups span folds, such as “0” and “1”"),
        ({"k": 4}, {}, "the single fold “4”"),
        ({"w": np.arange(300) // 100}, {"weight": "w"}, "No row of the fold “0”"),
        ({"r": 1}, {"repeat": "r"}, "`columns.repeat` cannot be combined"),
    ],
)
def test_folds_that_are_refused(on, columns, keys, message):
    frame = scored().assign(k=np.arange(300) // 100).assign(**columns)
    assert message in on.refusal(on.written({"a": frame}), columns={"fold": "k", **keys})


@pytest.mark.parametrize(("make", "stores"), [(scored, 0), (amounts, 6), (amounts, 150)])
@pytest.mark.slow
def test_time(on, make, stores):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS) // (stores or 1), "D")
    frames, columns = rivals(make, day=days), {"time": "day"}
    if stores:  # A series for each, whose id recurs.
        frames = rivals(make, day=days, id=np.arange(ROWS) % stores, g=np.arange(ROWS) % stores)
        columns["group"] = "g"
    assert_same_report(*on.both(on.written(frames), columns=columns, examples=2))


@pytest.mark.slow
def test_values_on_another_scale(on):
    frames = {
        name: own.assign(y_true=own.y_true.abs() + 1) for name, own in rivals(amounts).items()
    }
    frames["b"] = frames["b"].assign(y_true=np.log(frames["b"].y_true), y_pred=2.0)
    models = on.written(frames)
    models["b"] = {"file": models["b"], "transform": "log"}
    assert_same_report(*on.both(models, metrics="mae"))


def attempts(skill, items=ROWS, each=2):
    random, ids = np.random.default_rng(skill), np.repeat(np.arange(items), each)
    correct = random.random(len(ids)) < 0.3 * skill
    return pd.DataFrame({"id": ids, "question": [f"Why {n}?" for n in ids], "correct": correct})


def test_attempts_at_an_item_in_different_parts(on):
    models = on.written({"a": attempts(1), "b": attempts(2)})
    ours, expected = on.both(models, examples=3)
    assert_same_report(ours, expected)
    assert ours["task"] == "scores"
    assert "2,400 attempts are averaged by item, into 1,200." in ours["inferred"]


@pytest.mark.slow
def test_weighted_items_of_which_one_errored_and_one_is_blank(on):
    frames = {name: attempts(n).astype({"correct": float}) for name, n in (("a", 1), ("b", 2))}
    frames = {name: own.assign(w=1 + own.id % 5, error="") for name, own in frames.items()}
    frames["a"].loc[2000, "correct"], frames["b"].loc[2001, "error"] = np.nan, "Timeout"
    ours, expected = on.both(on.written(frames), missing="drop", columns={"weight": "w"})
    assert_same_report(ours, expected)
    assert "leaving out 1 with a blank" in " ".join(ours["inferred"])
    assert "no-answer" in codes(ours)


@pytest.mark.slow
def test_ids_that_start_again_in_each_task_are_not_attempts(on):
    frames = {
        name: pd.concat(
            [attempts(n, 200, 1).assign(task="x"), attempts(n + 1, 150, 1).assign(task="y")]
        )
        for name, n in (("a", 1), ("b", 2))
    }
    ours, expected = on.both(on.written(frames))
    assert_same_report(ours, expected)
    assert len(ours["test_sets"]) == 2


@pytest.mark.slow
def test_test_sets_from_a_column_and_from_paths(on):
    frames = rivals(lang=["en"] * 700 + ["fr"] * 500)
    models, truth = with_truth(on, frames)
    assert "every folder must say" in on.refusal(models, truth=truth, columns={"test_set": "lang"})
    models = on.written({f"whole/{name}": own for name, own in frames.items()})
    assert_same_report(*on.both(models, columns={"test_set": "lang"}, metrics="f1"))
    for name, frame in frames.items():
        on.written({f"sets/{name}/{lang}": own for lang, own in frame.groupby("lang")})
    paths = {name: f"{on.folder}/sets/{name}/{{test_set}}" for name in frames}
    ours, expected = on.both(paths, metrics="f1")
    assert_same_report(ours, expected)
    urls = {name: f"file://{path}" for name, path in paths.items()}
    assert on.cluster(urls, metrics="f1", test_sets=["en", "fr"])["models"] == ours["models"]


@pytest.mark.slow
def test_a_row_group_that_is_too_large_for_one_task(on, monkeypatch):
    monkeypatch.setattr(parts, "BYTES_A_PIECE", 5000)
    frame = scored(rows=ROWS)
    frame.to_parquet(path := on.folder / "a.parquet", row_group_size=500)
    assert_same_report(*on.both({"a": path}, metrics="log_loss"))
    frame.loc[777, "y_score"] = np.nan
    frame.to_parquet(path, row_group_size=500)
    assert "row 778" in on.refusal({"a": path})


@pytest.mark.slow
def test_what_the_first_rows_cannot_settle_is_left_to_the_rest(on):
    """They have no day past the 12th, and so few answers that these look like a category."""
    frame = attempts(1, 300).assign(response=[f"Because {n}" for n in range(600)])
    assert on.cluster(on.written({"a": frame}))["rows"] == 300
    dated = amounts().assign(day=[f"{1 + n // 15}/3/2024" for n in range(300)])
    assert on.cluster(on.written({"b": dated}), columns={"time": "day"})["rows"] == 300


@pytest.mark.slow
def test_the_spread_of_more_changes_than_the_sample_holds(on):
    random, rows = np.random.default_rng(0), 2 * SAMPLE_ROWS
    a, b = (pd.DataFrame({"id": range(rows), "f1": random.beta(n, 2, rows)}) for n in (1, 2))
    (change,), gaps = on.cluster(on.written({"a": a, "b": b}))["changes"], b.f1 - a.f1
    assert change["fixed"] == (gaps > 0).sum()
    exact = {"sd": gaps.std(), "min": gaps.min(), "max": gaps.max()}
    assert {key: change["spread"][key] for key in exact} == close(exact)
    assert change["spread"]["median"] == pytest.approx(gaps.median(), abs=0.005)


def test_moments_add_up():
    numbers = np.random.default_rng(0).exponential(size=100) + 1e6
    both = merging.Moments.of(numbers[:7]) + merging.Moments.of(numbers[7:])
    assert (both.deviation, both.skewness) == close(
        (numbers.std(ddof=1), stats.skew(numbers)), 1e-7
    )


@pytest.mark.slow
def test_the_methods_say_that_several_test_sets_were_tallied_in_parts(on):
    models = on.written(rivals(lang=["en"] * 700 + ["fr"] * 500))
    report = reportgen.compare(
        models, columns={"test_set": "lang"}, scheduler=on.address, sections=["appendix"]
    )
    assert "tallied in parts" in report.save(on.folder / "report.html").read_text()
