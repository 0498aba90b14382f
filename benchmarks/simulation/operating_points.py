"""Matched thresholds, budgets and `prevalence`, through the public API."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri

import reportgen
from benchmarks.simulation.scoring import FOR_THE_RECORD, RARE, Answers, Question, Target, Trial
from reportgen.arrays import Array

COVERS, COSTS = Target(low=0.92), {"false_negative": 20, "false_positive": 1}
# The part of the noise that two models share.
LIKENESS = 0.5


def separation(auc: float) -> float:
    return float(np.sqrt(2) * ndtri(auc))


def signals(actual: Array, separations: tuple[float, ...], noise: Generator) -> list[Array]:
    """Standard normal for negatives, and shifted for positives."""
    shared = np.sqrt(LIKENESS) * noise.normal(size=len(actual))
    own = np.sqrt(1 - LIKENESS) * noise.normal(size=(len(separations), len(actual)))
    return [apart * actual + shared + each for apart, each in zip(separations, own, strict=True)]


@dataclass(frozen=True)
class Decisions:
    """A baseline and a candidate. A bias in the log odds makes a model bolder or more timid."""

    aucs: tuple[float, float]
    # One is bold and the other timid, so that the threshold favours the candidate or not.
    favours_candidate: bool
    rows: int = 5000
    prevalence: float = 0.06

    def __call__(self, noise: Generator) -> Answers:
        actual = (noise.random(self.rows) < self.prevalence).astype(int)
        apart = tuple(map(separation, self.aucs))
        log_odds = [
            d * (signal - d / 2) + logit(self.prevalence)
            for d, signal in zip(apart, signals(actual, apart, noise), strict=True)
        ]
        for context in ("balanced", "recall-first", "precision-first"):
            bold_wins = context != "precision-first"
            timid, bold = (-1.5, 1.0) if bold_wins else (-0.5, 2.0)
            biases = (timid, bold) if bold_wins == self.favours_candidate else (bold, timid)
            models = {
                name: pd.DataFrame({"y_true": actual, "y_score": expit(odds + bias)})
                for name, odds, bias in zip(("old", "new"), log_odds, biases, strict=True)
            }
            result = reportgen.compare(models, context=context, metrics=["f1"]).to_dict()
            yield from self._answers(context, result)

    def _answers(self, context: str, result: dict[str, Any]) -> Answers:
        action, model = result["decision"]["action"], result["decision"]["model"]
        leads = "new" in result["verdict"]["beats_baseline"]
        yield Question(context, "leads as measured", FOR_THE_RECORD), leads
        if self.aucs[1] > self.aucs[0]:
            named = action in ("switch", "retune") and model == "new"
            yield Question(context, "`switch` or `retune` names it", Target(low=0.9)), named
            return
        yield Question(context, "`switch`", RARE), action == "switch"
        if leads:
            yield Question(context, "`retune`, if it leads", Target(low=0.85)), action == "retune"


def figures(recall: float, rate: float, prevalence: float) -> dict[str, float]:
    tp, fp = prevalence * recall, (1 - prevalence) * rate
    fn, tn = prevalence - tp, 1 - prevalence - fp
    return {
        "recall": recall,
        "precision": tp / (tp + fp),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "accuracy": tp + tn,
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "expected_cost": COSTS["false_negative"] * fn + COSTS["false_positive"] * fp,
    }


def _holds(estimate: dict[str, Any], truth: float) -> bool:
    return estimate["low"] is not None and bool(estimate["low"] <= truth <= estimate["high"])


def _coverage(report: dict[str, Any], a: dict[str, float], b: dict[str, float]) -> Answers:
    """Given the true figures of its two models."""
    for gap in (each for each in report["comparisons"] if each["model"] == "b"):
        name = gap["metric"]
        own = report["models"][0]["metrics"][name]
        yield Question(f"`{name}`", "one model", COVERS), _holds(own, a[name])
        yield Question(f"`{name}`", "gap", COVERS), _holds(gap, b[name] - a[name])


def _false_winner(report: dict[str, Any]) -> tuple[Question, bool]:
    return Question("verdict", "false winner", RARE), len(report["verdict"]["best"]) == 1


@dataclass(frozen=True)
class InProduction:
    """Two models on down-sampled negatives, with so many false alarms expected of each."""

    alarms: tuple[float, float]
    # Whether the mix is given by a weight column, in place of `prevalence`.
    weighted: bool = False
    positives: int = 200
    negatives: int = 1000
    prevalence: float = 0.002
    recall: float = 0.7

    def __call__(self, noise: Generator) -> Answers:
        actual = np.repeat([1, 0], [self.positives, self.negatives])
        rates = [alarms / self.negatives for alarms in self.alarms]
        cuts = [-float(ndtri(rate)) for rate in rates]
        apart = tuple(cut + float(ndtri(self.recall)) for cut in cuts)
        share = np.where(actual, self.prevalence, 1 - self.prevalence)
        weight = share / np.where(actual, self.positives, self.negatives)
        models = {
            name: pd.DataFrame({"y_true": actual, "y_pred": (signal >= cut) * 1, "w": weight})
            for name, signal, cut in zip("ab", signals(actual, apart, noise), cuts, strict=True)
        }
        mix = {"columns": {"weight": "w"}} if self.weighted else {"prevalence": self.prevalence}
        a, b = (figures(self.recall, rate, self.prevalence) for rate in rates)
        keys: dict[str, Any] = {"metrics": list(a), "costs": COSTS, "decide_by": "precision", **mix}
        result = reportgen.compare(models, **keys).to_dict()
        yield from _coverage(result, a, b)
        if a == b:
            yield _false_winner(result)


def _cut_that_flags(budget: float, apart: float, share: float) -> float:
    def excess(cut: float) -> float:
        return float(share * ndtr(apart - cut) + (1 - share) * ndtr(-cut) - budget)

    return float(brentq(excess, -10, 10))


@dataclass(frozen=True)
class Tuned:
    """Two equal models with thresholds chosen on the test rows.

    The truth is that at the chosen threshold or, for a budget, at the one that just fills it.
    """

    keys: dict[str, Any]
    auc: float = 0.95
    rows: int = 1000
    tested_share: float = 0.2

    def __call__(self, noise: Generator) -> Answers:
        actual, apart = (noise.random(self.rows) < self.tested_share) * 1, separation(self.auc)
        models = {
            name: pd.DataFrame({"y_true": actual, "y_score": signal})
            for name, signal in zip("ab", signals(actual, (apart, apart), noise), strict=True)
        }
        report = reportgen.compare(models, metrics=["precision", "f1"], **self.keys).to_dict()
        share = self.keys.get("prevalence", self.tested_share)
        cuts = [model["threshold"] for model in report["models"]]
        if budget := self.keys.get("threshold_for", {}).get("flagged"):
            cuts = [_cut_that_flags(budget, apart, share)] * 2
        yield from _coverage(report, *(figures(ndtr(apart - c), ndtr(-c), share) for c in cuts))
        yield _false_winner(report)


OPERATING_POINT_CASES: dict[str, Trial] = {
    "matched-equal": Decisions((0.9, 0.9), favours_candidate=True),
    "matched-worse": Decisions((0.9, 0.85), favours_candidate=True),
    "matched-better": Decisions((0.84, 0.95), favours_candidate=False),
    "prevalence-2-alarms": InProduction((2, 2)),
    "prevalence-1-and-4-alarms": InProduction((1, 4)),
    "prevalence-40-and-20-alarms": InProduction((40, 20)),
    "prevalence-as-weights": InProduction((2, 2), weighted=True),
    "prevalence-costs": Tuned({"prevalence": 0.01, "costs": COSTS}),
    "prevalence-precision": Tuned({"prevalence": 0.01, "threshold_for": {"precision": 0.3}}),
    "prevalence-budget": Tuned({"prevalence": 0.01, "threshold_for": {"flagged": 0.03}}),
    "budget": Tuned({"threshold_for": {"flagged": 0.1}}, auc=0.85),
}
