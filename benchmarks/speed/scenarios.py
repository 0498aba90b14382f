"""Synthetic result files, as CSV."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.random import Generator
from scipy.special import expit, logit, softmax

PREVALENCE = 0.1
Columns = dict[str, np.ndarray]


def _truth() -> Generator:
    """A stream that starts afresh for each model, so that all are tested on the same rows."""
    return np.random.default_rng(0)


def binary(rows: int, skill: float, noise: Generator) -> Columns:
    actual = _truth().random(rows) < PREVALENCE
    score = expit(skill * noise.normal(skill * (actual - 0.5)) + logit(PREVALENCE))
    labels = {"y_true": actual.astype(np.int8), "y_pred": (score >= 0.5).astype(np.int8)}
    return {"id": np.arange(rows), **labels, "y_score": score.round(8)}


def shuffled(rows: int, skill: float, noise: Generator) -> Columns:
    columns, order = binary(rows, skill, noise), noise.permutation(rows)
    columns["id"] = np.strings.add("unit-", columns["id"].astype("U10"))
    return {name: values[order] for name, values in columns.items()}


def sliced(rows: int, skill: float, noise: Generator, slices: int = 20) -> Columns:
    sites = np.array([f"site {number}" for number in range(slices)])
    return binary(rows, skill, noise) | {"site": sites[np.arange(rows) % len(sites)]}


def with_features(rows: int, skill: float, noise: Generator) -> Columns:
    """Fifteen numbers and five categories. The better models are worse in one slice."""
    columns, draws = binary(rows, skill, noise), np.random.default_rng(99)
    columns |= {f"x{n}": draws.normal(size=rows).round(3) for n in range(15)}
    columns |= {f"kind{n}": draws.choice(list("ABCDEF"), rows) for n in range(5)}
    spoilt = (columns["x0"] > 0.7) & (columns["kind0"] == "B") & (noise.random(rows) < skill - 2)
    return columns | {"y_pred": columns["y_pred"] ^ spoilt}


def regression(rows: int, skill: float, noise: Generator) -> Columns:
    actual = _truth().lognormal(4, 0.3, rows)
    predicted = noise.normal(actual, 20 / skill)
    return {"id": np.arange(rows), "y_true": actual.round(4), "y_pred": predicted.round(6)}


def classes(rows: int, skill: float, noise: Generator) -> Columns:
    actual, signal = _truth().integers(100, size=rows), noise.normal(size=(rows, 100))
    signal[np.arange(rows), actual] += skill
    scores = softmax(skill * signal, axis=1).round(6)
    each = {f"proba_{label}": scores[:, label] for label in range(100)}
    return {"id": np.arange(rows), "y_true": actual, "y_pred": scores.argmax(axis=1), **each}


@dataclass(frozen=True)
class Scenario:
    columns: Callable[[int, float, Generator], Columns]
    sizes: tuple[int, ...]
    models: int = 3
    flags: tuple[str, ...] = ()
    # Whether it is timed against the report with no flags.
    against_plain: bool = False
    # Whether the files are the seeds of two models.
    seeds: bool = False

    def arguments(self, rows: int, folder: Path) -> list[str]:
        files = list(map(str, self.files(rows, folder)))
        if not self.seeds:
            return ["compare", *files]
        models = [{"name": name, "runs": files[n::2]} for n, name in enumerate("ab")]
        (config := folder / "seeds.yaml").write_text(json.dumps({"models": models}))
        return ["build", str(config)]

    def files(self, rows: int, folder: Path) -> list[Path]:
        """Written unless they are already there."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"v{number + 1}.csv" for number in range(self.models)]
        for number, path in enumerate(paths):
            if not path.exists():
                skill, noise = 2 + 0.4 * number / self.models, np.random.default_rng(number + 1)
                table = pa.table(self.columns(rows, skill, noise))
                plain = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
                pyarrow.csv.write_csv(table, draft := path.with_suffix(".part"), plain)
                draft.rename(path)
        return paths


MILLIONS = (1_000_000, 10_000_000)
SCENARIOS = {
    "binary": Scenario(binary, (10_000, *MILLIONS)),
    "shuffled-text-ids": Scenario(shuffled, MILLIONS),
    "regression": Scenario(regression, MILLIONS),
    "100-classes": Scenario(classes, (50_000, 500_000)),
    "20-slices": Scenario(sliced, MILLIONS, flags=("--slice", "site")),
    "200-slices": Scenario(
        partial(sliced, slices=200), (100_000,), flags=("--slice", "site"), against_plain=True
    ),
    "100-seeds": Scenario(binary, (1000,), models=200, seeds=True),
    "find-slices": Scenario(with_features, (1_000_000,), 2, ("--find-slices",), against_plain=True),
    "24-models": Scenario(binary, (200_000, 2_000_000), models=24),
    "10-versions": Scenario(binary, (10_000,), models=10, flags=("--history",)),
    "100-versions": Scenario(binary, (10_000,), models=100, flags=("--history",)),
}
