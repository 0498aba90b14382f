"""From logged points to a TrainingLog, with training paired with validation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.data.training_log import Quantity, TrainingLog, Unit
from reportgen.inference.tracking.training import Curve
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.reported.names import SPLIT_OF, Split, one_split, read_name, words_of

# By name: each step and value, in the order in which they were logged.
Points = Mapping[str, Sequence[Sequence[float]]]
LOSSES = frozenset({"loss", "nll", "perplexity", "ppl"})
# Lightning logs train_loss_step beside train_loss_epoch. The smoother comes first.
CADENCES = ("", "epoch", "step", "batch")
DIRECTED = ("higher", "lower")
HELD_OUT: tuple[Split, ...] = ("validation", "evaluation", "cross-validation", "test")


def training_log(
    source: str, run: str | None, unit: Unit, points: Points, known: Catalogue
) -> TrainingLog:
    """`source` names the file or the tracked run, for notes."""
    curves = {name: _curve(logged) for name, logged in points.items() if logged}
    notes = []
    if any(len(curve.steps) < len(points[name]) for name, curve in curves.items()):
        notes.append(
            f"In {source}, the {unit}s go back, as when a run is resumed or started again. Where "
            "they overlap, the later values are used."
        )
    quantities = _quantities(curves, known)
    held_out = (own.validation.steps for own in quantities.values() if own.validation)
    if any(len(steps) >= 2 * len(np.unique(steps)) for steps in held_out):
        notes.append(
            f"{source} has several validation values for each {unit}, which are read as one "
            "run’s. If they are of several runs, name each in a column `run`."
        )
    return TrainingLog(run, unit, curves, quantities, tuple(notes))


def _curve(logged: Sequence[Sequence[float]]) -> Curve:
    steps, values = np.array(logged, float).T
    if len(steps) > 1 and not np.ptp(steps):  # It was logged with no step.
        return Curve(np.arange(len(steps), dtype=float), values)
    kept = np.ones(len(steps), bool)
    for restart in np.flatnonzero(np.diff(steps) < 0) + 1:
        kept[:restart] &= steps[:restart] < steps[restart]
    return Curve(steps[kept], values[kept])


def _quantities(curves: Mapping[str, Curve], known: Catalogue) -> dict[str, Quantity]:
    described: dict[str, tuple[str, bool]] = {}
    found: dict[str, dict[Split, list[tuple[bool, int, str]]]] = defaultdict(dict)
    for name, curve in curves.items():
        words = words_of(name)
        split = one_split([SPLIT_OF[word] for word in words if word in SPLIT_OF])
        cadence = max((CADENCES.index(word) for word in words if word in CADENCES), default=0)
        rest = [word for word in words if word not in SPLIT_OF and word not in CADENCES]
        if rest and rest[-1] in LOSSES:
            key = "_".join(rest)
            described[key] = " ".join(rest).capitalize(), True
        elif (read := read_name(["_".join(rest)], known)) and read.metric.better in DIRECTED:
            key = read.metric.name
            described[key] = read.metric.label, read.metric.better == "lower"
        else:
            continue
        # The Trainer ends its curve of `loss` with a lone `train_loss`, the mean of the whole run.
        side = "training" if split == "unmarked" else split
        found[key].setdefault(side, []).append((len(curve.steps) < 2, cadence, name))

    def plainest(key: str, *splits: Split) -> Curve | None:
        named = (min(found[key][split])[-1] for split in splits if split in found[key])
        return next((curves[name] for name in named), None)

    order = sorted(described, key=lambda key: (key != "loss", key.split("_")[-1] not in LOSSES))
    # One figure on the test rows, after training, is no curve to choose a step by.
    for key in order:
        if all(lone for lone, _, _ in found[key].get("test", [])):
            found[key].pop("test", None)
    return {
        key: Quantity(*described[key], plainest(key, "training"), plainest(key, *HELD_OUT))
        for key in order
        if found[key]
    }
