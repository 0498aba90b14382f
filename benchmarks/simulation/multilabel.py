"""Multilabel rows, whose labels and errors go together within a row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.special import expit, ndtr, ndtri

from benchmarks.simulation.product import ENTRY, VOCABULARY
from benchmarks.simulation.scoring import FOR_THE_RECORD, Answers, Question, Target, Trial
from reportgen.arrays import Array
from reportgen.config.loading import make_config
from reportgen.data import Chunk, Design, Model, Outputs, Predictions
from reportgen.engine.memory import in_memory
from reportgen.pipeline.run import assess
from reportgen.tasks.multilabel.analyses import label_changes
from reportgen.tasks.multilabel.checks import rare_labels
from reportgen.tasks.multilabel.sets import Labels, to_bits
from reportgen.tasks.registry import TASKS

COVERS, SELDOM = Target(low=0.92), Target(high=0.06)
OF_LABELS = ("f1_macro", "precision_macro", "recall_macro", "f1_micro", "f1_weighted")
OF_ROWS = ("subset_accuracy", "hamming_loss")
OF_SCORES = ("roc_auc_macro", "average_precision_macro", "average_precision_micro")
# A label's scores are normal, this far apart for rows with and without it, and cut here.
APART, CUT = 2.5, 1.8
# The share of variance that a row's labels, and its errors, have in common.
SHARED = 0.3


def _average_precision(share: Array) -> Array:
    recall = (np.arange(4000) + 0.5) / 4000
    alarms = ndtr(ndtri(recall) - APART)
    return np.mean(share[:, None] * recall / (share[:, None] * (recall - alarms) + alarms), axis=1)


@dataclass(frozen=True)
class Multilabel:
    """Two equal models. The labels' shares of the rows fall evenly on a log scale."""

    rows: int
    labels: int
    commonest: float
    rarest: float
    metrics: tuple[str, ...] = (*OF_LABELS, *OF_ROWS)
    by_label: bool = False

    @property
    def shares(self) -> Array:
        return np.geomspace(self.commonest, self.rarest, self.labels)

    def _normal(self, generator: Generator, rows: int) -> Array:
        own, common = generator.normal(size=(rows, self.labels)), generator.normal(size=(rows, 1))
        return np.asarray(np.sqrt(1 - SHARED) * own + np.sqrt(SHARED) * common)

    def _actual(self, generator: Generator, rows: int) -> Array:
        return np.asarray(self._normal(generator, rows) < ndtri(self.shares))

    def _scores(self, generator: Generator, actual: Array) -> Array:
        return np.asarray(self._normal(generator, len(actual)) + APART * actual - CUT)

    @cached_property
    def truth(self) -> dict[str, float]:
        """By formula, but for subset accuracy, which is that of a large sample."""
        share, recall, generator = self.shares, ndtr(APART - CUT), np.random.default_rng(0)
        tp, fp, fn = share * recall, (1 - share) * ndtr(-CUT), share * (1 - recall)
        f1, actual = 2 * tp / (2 * tp + fp + fn), self._actual(generator, 4_000_000 // self.labels)
        return {
            "f1_macro": f1.mean(),
            "precision_macro": (tp / (tp + fp)).mean(),
            "recall_macro": recall,
            "f1_micro": 2 * tp.sum() / (2 * tp + fp + fn).sum(),
            "f1_weighted": np.average(f1, weights=share),
            "subset_accuracy": ((self._scores(generator, actual) > 0) == actual).all(1).mean(),
            "hamming_loss": (fp + fn).mean(),
            "roc_auc_macro": ndtr(APART / np.sqrt(2)),
            "average_precision_macro": _average_precision(share).mean(),
            "average_precision_micro": _average_precision(share.mean(keepdims=True))[0],
        }

    def __call__(self, generator: Generator) -> Answers:
        actual, scored = self._actual(generator, self.rows), set(self.metrics) & set(OF_SCORES)
        outputs = tuple(
            Outputs({"scores": expit(own)} if scored else {"predicted": to_bits(own > 0)}, True)
            for own in (self._scores(generator, actual) for _ in range(2))
        )
        config = make_config({"models": [ENTRY], "metrics": list(self.metrics)}, VOCABULARY)
        setting, design = Labels(tuple(map(str, range(self.labels)))), Design(paired=True)
        rows = Chunk(generator.permutation(self.rows), {"actual": to_bits(actual)}, outputs)
        runs = zip("ab", in_memory(rows, design, setting, config), strict=True)
        models = tuple(Model(name, ENTRY, runs={name: run}) for name, run in runs)
        task = TASKS["multilabel"]
        assessment = assess(task, config, Predictions(task.name, setting, design, models))
        assessment.tally(label_changes.needs)
        found = rare_labels.find(assessment, task.wording(assessment))
        warned = any("intervals" in own.detail for own in found)
        for metric in assessment.choice.shown:
            own, name = assessment.models[0].estimate(metric), metric.name
            covers = (own.low or 0) <= self.truth[name] <= (own.high or 0)
            excused = warned and metric.average in ("macro", "weighted")
            gap = assessment.leaderboard.comparator.compare(*assessment.models, metric)
            yield Question(name, "covers", FOR_THE_RECORD), covers
            yield Question(name, "covers or warns", COVERS), covers or excused
            yield Question(name, "false winner", SELDOM), gap.differs
        if self.by_label:
            changed = assessment[label_changes]["b"]
            yield Question("any label", "false winner", SELDOM), bool(changed.gained + changed.lost)


MULTILABEL_CASES: dict[str, Trial] = {
    "multilabel": Multilabel(300, 6, 0.4, 0.05, (*OF_LABELS, *OF_ROWS, *OF_SCORES)),
    # About where the warning starts.
    "multilabel-uncommon": Multilabel(1000, 20, 0.1, 0.01, (*OF_LABELS, *OF_ROWS, *OF_SCORES)),
    "multilabel-rare": Multilabel(300, 100, 0.2, 0.003),
    "multilabel-by-label": Multilabel(1000, 20, 0.1, 0.01, ("f1_macro",), by_label=True),
}
