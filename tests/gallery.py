"""Crowded, sparse and awkward reports, on synthetic data.

`python -m tests.gallery [NAME...]` writes them to reports/gallery/.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import reportgen

SCRIPTS = [
    "défaillance",
    "отказ насоса",
    "故障",
    "ポンプの故障",
    "펌프 고장",
    "🔥 fire",
    "$10-$20 $$",
    "_hidden",
    "bell\x07 tab\there",
    "<b>a</b> & a label that goes on for far longer than any axis has room to show",
]


def long_names(count):
    stem = "gradient-boosting_depth-6_features-all_resampled-weekly_"
    return [f"{stem}{number:04d}" for number in range(count)]


def short_names(count):
    return [f"v{number + 1}" for number in range(count)]


def entries(frames):
    return {
        name: {"file": frame, "params": {"depth": 2 + place, "loss": "log"}}
        for place, (name, frame) in enumerate(frames.items())
    }


def binary_frames(names, rows=3000, prevalence=0.08, **columns):
    random = np.random.default_rng(1)
    actual = (np.arange(rows) < round(rows * prevalence)).astype(int)
    shared, frames = random.normal(size=rows), {}
    for name, gap in zip(names, np.linspace(2.2, 3.0, len(names)), strict=True):
        signal = gap * (actual - 0.5) + 0.8 * shared + 0.6 * random.normal(size=rows)
        score = expit(gap * signal + np.log(prevalence / (1 - prevalence)))
        frames[name] = pd.DataFrame(
            {"id": range(rows), "y_true": actual, "y_score": score, **columns}
        )
    return frames


def binary(names, rows=3000, prevalence=0.08, **config):
    config = {"labels": {1: "failure", 0: "ok"}, "context": "recall-first"} | config
    return reportgen.compare(entries(binary_frames(names, rows, prevalence)), **config)


def multiclass(names, labels, rows, **config):
    random = np.random.default_rng(2)
    actual = random.permutation(np.arange(rows) % len(labels))
    frames = {}
    for name, gap in zip(names, np.linspace(3, 3.6, len(names)), strict=True):
        logits = random.normal(size=(rows, len(labels)))
        logits[np.arange(rows), actual] += gap * np.linspace(0.6, 1.2, len(labels))[actual]
        scores = list(softmax(2.5 * logits, axis=1))
        frames[name] = pd.DataFrame({"y_true": np.array(labels)[actual], "y_score": scores})
    return reportgen.compare(entries(frames), labels=labels, **config)


def species(classes, names, rows):
    return multiclass(names, [f"species {number}" for number in range(classes)], rows)


def regression(scale, offset=0.0, rows=600, tail=0.0, spread=1.0, models=3):
    random = np.random.default_rng(3)
    signal = random.normal(size=rows) * spread
    actual = np.exp(tail * signal) if tail else signal
    frames = {}
    for name, noise in zip(short_names(models), np.linspace(0.5, 0.3, models), strict=True):
        error = random.normal(0, noise, rows)
        predicted = actual * np.exp(error) if tail else actual + error
        values = {"y_true": actual * scale + offset, "y_pred": predicted * scale + offset}
        frames[name] = pd.DataFrame(values)
    return reportgen.compare(frames, task="regression", examples=5)


def scripts():
    names = ["モデル $1", "_модель 🔥", "<i>모델</i>\x1b[31m"]
    title = "Évaluation · Оценка · 评估 · 評価 · 평가 · 🎯 <script>alert(1)</script>"
    return multiclass(names, SCRIPTS, 1500, title=title, description="Costs $5 & <b>more</b>.")


def gate():
    random, rows = np.random.default_rng(4), 12_000
    shares = 1 / np.arange(1, 41)
    sites = random.choice([f"site {n}" for n in range(40)], rows, p=shares / shares.sum())
    frames = binary_frames(
        ["production", "candidate"], rows, site=sites, age=random.gamma(4, 9, rows)
    )
    frames["candidate"].loc[sites == "site 2", "y_score"] *= 0.508
    return reportgen.compare(
        frames,
        title="Pump failure detector",
        labels={1: "failure", 0: "ok"},
        context="recall-first",
        slices=["site", "age"],
        paper="letter",
        examples=5,
        require=[
            {"metric": "recall", "min": 0.6},
            {"metric": "precision", "max_drop": 0.01},
            {"metric": "recall", "min": 0.5, "slice": "site"},
        ],
    )


def folds():
    frames = binary_frames(short_names(3), 2000, 0.3, fold=np.arange(2000) % 10 + 1)
    return reportgen.compare(frames, columns={"fold": "fold"})


CASES = {
    "1-model": partial(binary, ["v1"]),
    "2-models": partial(binary, long_names(2), costs={"false_negative": 50, "false_positive": 1}),
    "4-models": partial(binary, ["logistic", "random forest", "xgboost", "mlp"], metrics="all"),
    "6-models": partial(binary, long_names(6), threshold_for={"recall": 0.9}),
    "24-models": partial(binary, long_names(24)),
    "100-models": partial(binary, long_names(100), rows=1000),
    "10-classes": partial(species, 10, short_names(6), 2000),
    "30-classes": partial(species, 30, long_names(6), 30_000),
    "300-classes": partial(species, 300, short_names(3), 6000),
    "1000-classes": partial(species, 1000, short_names(2), 5000),
    "8-rows": partial(binary, short_names(2), 8, 0.5),
    "million-rows": partial(binary, short_names(3), 1_000_000, 0.001),
    "tiny-targets": partial(regression, 1e-9, 1e-8),
    "huge-targets": partial(regression, 2e8, 1e9, rows=1_000_000, models=6),
    "heavy-tails": partial(regression, 1000, tail=2.0, rows=5000, models=4),
    "constant-target": partial(regression, 0.01, 0.1, spread=0, rows=40, models=2),
    "scripts": scripts,
    "gate": gate,
    "folds": folds,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        report = CASES[name]()
        for suffix in ("html", "pdf", "md"):
            path = report.save(Path("reports", "gallery", name, f"report.{suffix}"))
        print(path.parent)
