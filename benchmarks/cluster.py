"""Time and peak memory of a whole report on a local cluster, as the rows grow. Linux only.

python -m benchmarks.cluster [--millions 10 30 100] [--task binary] [--folder DIR] [--check]
"""

import argparse
import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.special import expit

GROUP = 1_000_000
# Each model's skill, and the row groups in each of its parts. None stands for a single part.
MODELS = {"v1": (1.5, 1), "v2": (1.8, 5), "v3": (2.0, None)}
POSITIVES = 0.05
MOST_BYTES = 2e9


def row_group(task: str, skill: float, number: int) -> pa.Table:
    """Every model has the same ids and actual values in it, in an order of its own."""
    truth, own = np.random.default_rng(number), np.random.default_rng([number, int(skill * 10)])
    columns = {"id": np.arange(GROUP) + number * GROUP}
    if task == "binary":
        actual = (truth.random(GROUP) < POSITIVES).astype(np.int8)
        odds = skill * own.normal(skill * (actual - 0.5)) + np.log(POSITIVES / (1 - POSITIVES))
        columns |= {"y_true": actual, "y_score": expit(odds)}
    else:
        actual = truth.lognormal(3, 0.5, GROUP)
        columns |= {"y_true": actual, "y_pred": own.normal(actual, 8 / skill)}
    return pa.table(columns).take(own.permutation(GROUP))


def write_models(folder: Path, task: str, millions: int) -> None:
    for name, (skill, groups) in MODELS.items():
        (folder / name).mkdir()
        size, schema = groups or millions, row_group(task, skill, 0).schema
        for part, first in enumerate(range(0, millions, size)):
            path = folder / name / f"part.{part}.parquet"
            with pq.ParquetWriter(path, schema, use_dictionary=["y_true"]) as writer:
                for number in range(first, min(first + size, millions)):
                    writer.write_table(row_group(task, skill, number))
    (folder / "config.yaml").write_text(f"models: [{', '.join(MODELS)}]\nscheduler: local\n")


def peak_bytes(pid: int) -> int:
    """The kernel's own high-water mark, which polling cannot miss."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM")), 0)


def build(folder: Path) -> dict[str, object]:
    command = [sys.executable, "-m", "reportgen", "build", "config.yaml", "-o", "report", "--quiet"]
    peaks: dict[int, int] = {}
    cpu: dict[int, float] = {}
    workers = set()
    start = time.perf_counter()
    with psutil.Popen(command, cwd=folder) as run:
        while run.poll() is None:
            with suppress(psutil.Error, OSError):
                for process in (run, *run.children(recursive=True)):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), peak_bytes(process.pid))
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    if "spawn_main" in " ".join(process.cmdline()):
                        workers.add(process.pid)
            time.sleep(0.1)
    if run.returncode or max(peaks.values()) > MOST_BYTES:
        raise SystemExit(f"Exit code {run.returncode}; peak {max(peaks.values()) / 1e9:.2f} GB.")
    others = [peak for pid, peak in peaks.items() if pid not in {run.pid, *workers}]
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(sum(cpu.values()), 1),
        "main_mb": round(peaks[run.pid] / 1e6),
        "workers_mb": [round(peaks[pid] / 1e6) for pid in sorted(workers)],
        "any_other_mb": round(max(others, default=0) / 1e6),
    }


def largest_gaps(folder: Path, task: str) -> dict[str, float]:
    """From scikit-learn's figures, which need all of a model's rows in memory."""
    from sklearn import metrics

    references = {"rmse": metrics.root_mean_squared_error, "r2": metrics.r2_score}
    if task == "binary":
        references = {
            "roc_auc": metrics.roc_auc_score,
            "average_precision": metrics.average_precision_score,
            "log_loss": metrics.log_loss,
            "f1": lambda actual, score: metrics.f1_score(actual, score >= 0.5),
        }
    gaps = dict.fromkeys(references, 0.0)
    for model in json.loads((folder / "report" / "report.json").read_text())["models"]:
        _, actual, output = (
            own.to_numpy() for own in pq.read_table(folder / model["name"]).columns
        )
        for name, reference in references.items():
            gap = abs(model["metrics"][name]["value"] - reference(actual, output))
            gaps[name] = max(gaps[name], float(f"{gap:.1e}"))
    return gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[10, 30, 100])
    parser.add_argument("--task", choices=["binary", "regression"], default="binary")
    parser.add_argument("--folder", help="where the data goes: 4 GB for 100 million binary rows")
    parser.add_argument("--check", action="store_true", help="compare with scikit-learn")
    given = parser.parse_args()
    for millions in given.millions:
        with TemporaryDirectory(dir=given.folder) as name:
            write_models(Path(name), given.task, millions)
            found = {"millions": millions, **build(Path(name))}
            if given.check:
                found["gaps"] = largest_gaps(Path(name), given.task)
            print(json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
