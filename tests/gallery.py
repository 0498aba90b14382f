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


def payments(gaps, rows=20_000, shifts=None, measures=None, worse_abroad=False, **config):
    """Fraud detectors, by name, each with its gap between the classes and its bias in log-odds."""
    random = np.random.default_rng(5)
    actual = (random.random(rows) < 0.05).astype(int)
    region = random.choice(["home", "abroad", "online"], rows, p=[0.6, 0.15, 0.25])
    shared, models = random.normal(size=rows), {}
    for place, (name, gap) in enumerate(gaps.items()):
        own = np.where((region == "abroad") & worse_abroad & (place > 0), 1.7, gap)
        signal = own * (actual - 0.5) + 0.9 * shared + 0.436 * random.normal(size=rows)
        score = expit(own * signal + np.log(0.05 / 0.95) + (shifts or {}).get(name, 0))
        frame = pd.DataFrame({"y_true": actual, "y_score": score, "region": region})
        models[name] = {"file": frame} | ({"measures": measures[name]} if measures else {})
    about = {
        "title": "Card fraud detector",
        "dataset": "Card payments, third quarter",
        "author": "Risk team",
        "date": "1 October 2026",
        "unit": "payment",
        "labels": {1: "fraud", 0: "genuine"},
    }
    return reportgen.compare(models, **about | config)


def switch():
    latencies = {"v11": 41, "v12": 58, "v12-large": 190}
    return payments(
        {"v11": 2.6, "v12": 2.9, "v12-large": 2.92},
        measures={name: {"latency_ms": latency} for name, latency in latencies.items()},
        description="v12 adds the merchant’s history, and restores the age of the device.",
        candidate="v12",
        matters=0.01,
        require=[{"metric": "precision", "min": 0.7}, {"measure": "latency_ms", "max": 100}],
    )


def versions():
    gaps = [2.0, 2.3, 2.4, 2.5, 2.55, 2.7, 2.75, 2.8, 2.5, 3.1, 2.9, 2.62]
    return payments(dict(zip(short_names(12), gaps, strict=True)), baseline="v11", candidate="v12")


def sweep():
    random = np.random.default_rng(6)
    moods = [
        "skittish",
        "bold",
        "capricious",
        "honest",
        "rumbling",
        "valuable",
        "wise",
        "agreeable",
    ]
    runs = [
        f"{mood}-{animal}" for mood in moods for animal in ("zebra", "owl", "carp", "moth", "elk")
    ]
    names = ["production", *(f"{run}-{random.integers(100, 999)}" for run in runs[:39])]
    sizes = np.r_[12, np.exp(random.uniform(0.5, 5, 39))].round(1)
    gaps = np.r_[2.5, 2.2 + 0.75 * np.tanh(sizes[1:] / 25) + random.normal(0, 0.06, 39)]
    measures = {name: {"size_mb": size} for name, size in zip(names, sizes.tolist(), strict=True)}
    return payments(dict(zip(names, gaps, strict=True)), 8000, measures=measures, prefer="size_mb")


def several_sets(count, rows=600):
    """The new model gains on most sets, and loses on the second."""
    random, names = np.random.default_rng(4), ["usual", "night shift", "new supplier"]
    names += [f"plant {number}" for number in range(4, count + 1)]
    gains = np.r_[0.9, -0.9, 0.8, random.normal(0.3, 0.3, count - 3)]
    actual, frames = (np.arange(rows) % 4 == 0).astype(int), {"v1": [], "v2": []}
    for name, gain in zip(names, gains, strict=True):
        shared, shift = random.normal(size=rows), np.tile(["early", "late", "late"], rows // 3)
        for own, gap in zip(frames.values(), (2, 2 + gain), strict=True):
            signal = gap * (actual - 0.5) + 0.9 * shared + 0.45 * random.normal(size=rows)
            score = expit(gap * signal - np.log(3))
            own.append(
                pd.DataFrame({"y_true": actual, "y_score": score, "set": name, "crew": shift})
            )
    models = {name: pd.concat(own, ignore_index=True) for name, own in frames.items()}
    slices = ["crew"] * (count < 5)
    return reportgen.compare(models, columns={"test_set": "set"}, slices=slices)


# By the action that each ends in.
DECISIONS = {
    "switch": switch,
    "keep": partial(
        payments, {"v11": 2.6, "v12": 2.8}, require=[{"metric": "recall", "min": 0.75}]
    ),
    "retune": partial(payments, {"v11": 2.6, "v12": 2.6}, shifts={"v11": -2}),
    "weigh": partial(payments, {"v11": 2.6, "v12": 3.2}, worse_abroad=True, slices="region"),
    "undecided": partial(payments, {"v11": 2.6, "v12": 2.55}, 3000, matters=0.02),
    "none": partial(payments, {"v11": 2.6}),
}
CASES = {
    **DECISIONS,
    "12-models": versions,
    "40-models": sweep,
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
    "3-test-sets": partial(several_sets, 3),
    "100-test-sets": partial(several_sets, 100, 150),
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
