"""Plots as Matplotlib figures, and tables as DataFrames."""

from functools import cache

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import reportgen
from reportgen.rendering.exports.frames import as_frame, tables_of
from tests.released.cases import full_report

report_of = cache(full_report)
RANDOM = np.random.default_rng(0)
ACTUAL, SITE = RANDOM.integers(0, 2, 400), np.repeat(["north", "south"], 200)
SCORES = {
    name: 1 / (1 + np.exp(-gap * (ACTUAL - 0.5) - RANDOM.normal(size=400)))
    for name, gap in {"_old $1": 1, "new": 2.5}.items()
}


def compared(**config):
    columns = {"y_true": ACTUAL, "site": SITE, "part": np.arange(400) % 4}
    frames = {name: pd.DataFrame(columns | {"y_score": score}) for name, score in SCORES.items()}
    return reportgen.compare(frames, **config)


@pytest.fixture(scope="module")
def report():
    return compared(slices="site", require=[{"metric": "recall", "min": 0.5}])


@pytest.mark.slow
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_every_picture_of_the_page_is_a_figure_with_a_title_and_nothing_cut(task, tmp_path):
    report = report_of(task)
    html = report.save(tmp_path / "report.html").read_text()
    assert len(report.figures) == html.count("<img")
    for name in report.figures:
        figure = report.figure(name)
        assert len(figure.get_suptitle()) > 8
        drawn = figure.get_tightbbox()
        assert min(drawn.min) >= 0, name
        assert (drawn.max <= figure.get_size_inches()).all(), name


def test_a_figure_has_a_legend_and_leaves_the_callers_matplotlib_alone(report, tmp_path):
    import matplotlib.pyplot as plt

    with mpl.rc_context({"font.size": 31, "axes.facecolor": "red"}):
        before = dict(mpl.rcParams)
        figure = report.figure("slices/site")
        figure.savefig(tmp_path / "slide.png")
        assert dict(mpl.rcParams) == before
    assert plt.get_fignums() == []
    assert figure.axes[0].get_facecolor() == (1, 1, 1, 1)
    assert [text.get_text() for text in figure.legends[0].texts] == ["_old $1 (baseline)", "new"]
    assert figure is not report.figure("slices/site")


def test_an_unknown_name_is_answered_with_the_known_ones(report):
    with pytest.raises(reportgen.ReportgenError, match=r"no figure “confusion”.*“confusion/new”"):
        report.figure("confusion")
    with pytest.raises(reportgen.ReportgenError, match=r"no table “folds”.*“comparisons”"):
        report.to_frame("folds")


def test_tables_hold_unrounded_numbers(report):
    old, new = (score >= 0.5 for score in SCORES.values())
    gaps = report.to_frame("comparisons").set_index("metric")
    expected = metrics.f1_score(ACTUAL, new) - metrics.f1_score(ACTUAL, old)
    assert gaps.loc["f1", "difference"] == pytest.approx(expected, abs=1e-12)
    slices = report.to_frame("slices").set_index(["slice", "model", "metric"])
    expected = metrics.f1_score(ACTUAL[200:], new[200:])
    assert slices.loc[("south", "new", "f1"), "value"] == pytest.approx(expected, abs=1e-12)
    classes = report.to_frame("classes").set_index(["model", "class"])
    expected = metrics.recall_score(ACTUAL, new, pos_label=0)
    assert classes.loc[("new", "0"), "recall"] == pytest.approx(expected, abs=1e-12)
    cells = report.to_frame("confusion").query("model == 'new'")
    counts = cells.pivot(index="actual", columns="predicted", values="rows")
    assert counts.to_numpy().tolist() == metrics.confusion_matrix(ACTUAL, new).tolist()
    right_before, right_now = old == ACTUAL, new == ACTUAL
    assert report.to_frame("changes")["fixed"].tolist() == [(right_now & ~right_before).sum()]
    assert report.to_frame("thresholds")["threshold"].tolist() == [0.5, 0.5]
    assert report.to_frame("requirements")["status"].tolist() == ["pass"]
    assert report.to_frame().equals(report.to_frame("metrics"))


def test_each_fold_is_a_row():
    folds = compared(columns={"fold": "part"}).to_frame("folds")
    value = folds.set_index(["model", "fold", "metric"]).loc[("new", "1", "f1"), "value"]
    assert value == pytest.approx(metrics.f1_score(ACTUAL[1::4], SCORES["new"][1::4] >= 0.5))


def test_a_field_that_the_json_gains_is_a_table_with_no_further_code(report):
    result = report.to_dict()
    result["stages"] = [{"model": "new", "gap": {"value": 0.5, "low": None, "high": None}}]
    result["models"][1]["drift"] = {"largest": 2}
    tables = tables_of(result)
    assert tables["drift"] == [{"model": "new", "largest": 2}]
    stages = as_frame(tables["stages"])
    assert stages.select_dtypes(float).columns.tolist() == ["gap", "gap_low", "gap_high"]
