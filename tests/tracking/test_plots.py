"""What the plots of versions, sweeps and training curves show."""

from itertools import combinations

import numpy as np
import pytest

from reportgen.inference.estimate import Estimate
from reportgen.plots.canvas import report_style, to_svgs
from reportgen.plots.looks import BAD, OTHERS
from reportgen.plots.tracking.history import Version, over_versions
from reportgen.plots.tracking.sweep import parameter_against_metric
from reportgen.plots.tracking.training import training_curves

LOOK = OTHERS[0]


@pytest.fixture(autouse=True)
def styled():
    with report_style():
        yield


def version(name, value, **fields):
    return Version(name, Estimate(value, value - 0.02, value + 0.02), **fields)


def lines(figure, **properties):
    (axes,) = figure.axes
    wanted = (
        x for x in axes.lines if all(getattr(x, f"get_{k}")() == v for k, v in properties.items())
    )
    return [line.get_xydata().tolist() for line in wanted]


def ticks(figure):
    return [label.get_text() for label in figure.axes[0].get_xticklabels()]


def test_a_history_marks_falls_and_breaks_at_a_new_test_set():
    versions = [
        version("v1", 0.7),
        version("v2", 0.6, regression="fell at $v2$"),
        version("v3", 0.5, test_set="changed"),
        version("v4", 0.8, test_set="new"),
        Version("v5", Estimate(None)),
    ]
    figure = over_versions(versions, "Recall", LOOK, 480)
    assert lines(figure, marker="v", color=BAD) == [[[1, 0.6]]]
    joined = [[x for x, _ in line] for line in lines(figure, color=LOOK.colour, marker="None")]
    assert joined == [[0, 1], [2], [3, 4], [1, 2]]
    assert "fell at $v2$" in to_svgs([lambda: figure])[0]


def test_the_labels_of_200_versions_do_not_overlap():
    versions = [
        version(f"release-{n}", 0.8, regression=None if n % 9 else "fell", test_set="changed")
        for n in range(200)
    ]
    figure = over_versions(versions, "Recall", LOOK, 480)
    figure.draw_without_rendering()
    texts = [*figure.axes[0].texts, *figure.axes[0].get_xticklabels()]
    boxes = [text.get_window_extent() for text in texts]
    assert ticks(figure)[-1] == "release-199"
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        (np.logspace(-3, 0, 8).tolist(), ["0.001", "0.01", "0.1", "1"]),
        ([16.0, 128.0, 32.0, 16.0], ["16", "32", "128"]),
        (["gini", None, "entropy"], ["entropy", "gini", "not set"]),
        ([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, "None"], ["1", "2", "3", "4", "5", "6", "None"]),
    ],
)
def test_a_parameters_axis(settings, labels):
    values = np.linspace(0.7, 0.8, len(settings))
    figure = parameter_against_metric(settings, values, values == 0.8, ("p", "F1"), LOOK, 240)
    assert ticks(figure) == labels
    ((leader,),) = lines(figure, color=LOOK.colour)
    assert leader[1] == 0.8


def test_a_long_log_is_thinned_and_its_best_step_and_end_are_marked():
    steps = np.arange(100_000.0)
    loss = np.where(steps < 90_000, 1 + np.exp(-steps / 9000), np.nan)
    validation = np.array([0.0, 500, 900]), np.array([2, 1.2, 1.5])
    figure = training_curves((steps, loss), validation, (500, 1.2), ("Step", "Loss"), LOOK, 240)
    assert max(map(len, lines(figure))) == 300
    assert [[500, 1.2]] in lines(figure, linestyle="None")
    assert lines(figure, marker="x")[0][0][0] == 90_000


def test_a_log_with_no_finite_value_is_drawn():
    only = np.array([0.0]), np.array([np.nan])
    assert lines(training_curves(only, None, None, ("Step", "Loss"), LOOK, 240), marker="x")
