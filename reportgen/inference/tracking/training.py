"""What a run's training curves show. These are rules of thumb on one run, and no tests."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtrit

from reportgen.arrays import Array

Symptom = Literal["diverged", "overfitted", "still improving"]

FEWEST_POINTS = 5
# To count, a change must pass a share of all that was gained, and a share of the best value.
DIVERGED, OVERFITTED, IMPROVING = (0.2, 0.1), (0.05, 0.02), (0.02, 0.005)
# And a rise must pass this many standard deviations of the curve's noise.
CLEAR_RISE = 3


@dataclass(frozen=True, eq=False)
class Curve:
    """Values in the order of their steps. One that is not finite was logged so."""

    steps: Array
    values: Array

    def finite(self) -> "Curve":
        kept = np.isfinite(self.values)
        return Curve(self.steps[kept], self.values[kept])

    def __neg__(self) -> "Curve":
        return Curve(self.steps, -self.values)


@dataclass(frozen=True)
class Point:
    step: float
    value: float


@dataclass(frozen=True)
class Diagnosis:
    """`best` and `last` are on validation, or on training where the run has no validation."""

    best: Point | None
    last: Point | None
    symptom: Symptom | None


def diagnose(training: Curve | None, validation: Curve | None, lower_is_better: bool) -> Diagnosis:
    """Of one quantity, such as the loss. At least one curve must be given."""
    judged = validation or training
    assert judged is not None
    steps, values = (finite := judged.finite()).steps, finite.values
    if not len(values):
        return Diagnosis(None, None, "diverged")
    best = values.argmin() if lower_is_better else values.argmax()
    losses = (curve if lower_is_better or not curve else -curve for curve in (training, validation))
    return Diagnosis(
        Point(float(steps[best]), float(values[best])),
        Point(float(steps[-1]), float(values[-1])),
        _symptom(*losses),
    )


def _symptom(training: Curve | None, validation: Curve | None) -> Symptom | None:
    given = [curve for curve in (training, validation) if curve]
    if not all(np.isfinite(curve.values[-1]) for curve in given):
        return "diverged"
    if training and _ends_higher(training.finite(), DIVERGED):
        return "diverged"
    judged = given[-1].finite()
    if training and validation and _ends_higher(judged, OVERFITTED):
        return "overfitted" if _fell_since(training.finite(), judged) else None
    return "still improving" if _still_falls(judged) else None


def _least_change(loss: Array, shares: tuple[float, float]) -> float:
    # A first value may be of an untrained model, and dwarf all that follows.
    gained = min(loss[:2]) - loss.min()
    return float(max(shares[0] * gained, shares[1] * abs(loss.min())))


def _ends_higher(loss: Curve, shares: tuple[float, float]) -> bool:
    """Than it once was. A running median passes over spikes."""
    if len(loss.values) < FEWEST_POINTS:
        return False
    width = min(max(len(loss.values) // 10, 2), 200)
    smooth = np.median(sliding_window_view(loss.values, width), axis=1)
    # The median size of second differences is 1.65 standard deviations, whatever the trend.
    noise = np.median(np.abs(np.diff(loss.values, 2))) / 1.65
    # The median of a window is less noisy, but it is set against the lowest of many windows.
    clear = CLEAR_RISE * noise * min(2 / np.sqrt(width), 1)
    return bool(smooth[-1] - smooth.min() > max(clear, _least_change(loss.values, shares)))


def _fell_since(training: Curve, validation: Curve) -> bool:
    """Whether training went on improving after validation was at its best."""
    later = training.values[training.steps >= validation.steps[validation.values.argmin()]]
    half = len(later) // 2
    return bool(half and np.median(later[-half:]) < np.median(later[:half]))


def _still_falls(loss: Curve) -> bool:
    """Over the last quarter, at each point or by more than its scatter, and best near the end."""
    points = len(loss.values)
    last = max(points // 4, FEWEST_POINTS - 1)
    if points < FEWEST_POINTS or loss.values.argmin() < points - last / 2:
        return False
    values, place = loss.values[-last:], np.linspace(-0.5, 0.5, last)
    change = place @ values / (place @ place)
    scatter = np.linalg.norm(values - values.mean() - change * place) / np.sqrt(last - 2)
    steady = (np.diff(loss.values[-last - 1 :]) < 0).all()
    clear = 0 if steady else stdtrit(last - 2, 0.975) * scatter / np.linalg.norm(place)
    return bool(-change > max(clear, _least_change(loss.values, IMPROVING)))
