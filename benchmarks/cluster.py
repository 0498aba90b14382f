"""Time and peak memory of a whole report on a local cluster, as the rows grow. Linux only.

python -m benchmarks.cluster [--millions 10 30 100] [--task binary] [--folder DIR] [--check]
                             [--steps]
"""

import argparse
import json
import sys
import time
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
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


def truth_group(task: str, number: int) -> dict[str, np.ndarray]:
    random, ids = np.random.default_rng(number), np.arange(GROUP) + number * GROUP
    if task == "binary":
        return {"id": ids, "y_true": (random.random(GROUP) < POSITIVES).astype(np.int8)}
    return {"id": ids, "y_true": random.lognormal(3, 0.5, GROUP)}


def model_group(task: str, skill: float, number: int, truth: dict[str, np.ndarray]) -> pa.Table:
    """The truth's ids in an order of its own, and no actual values."""
    random = np.random.default_rng([number, int(skill * 10)])
    order, noise = random.permutation(GROUP), random.standard_normal(GROUP)
    ids, actual = truth["id"][order], truth["y_true"][order]
    if task == "regression":
        return pa.table({"id": ids, "y_pred": actual + 8 / skill * noise})
    odds = skill * (skill * (actual - 0.5) + noise) + np.log(POSITIVES / (1 - POSITIVES))
    return pa.table({"id": ids, "y_score": expit(odds)})


def write_models(folder: Path, task: str, millions: int) -> None:
    sizes = {"truth": 2} | {name: groups or millions for name, (_, groups) in MODELS.items()}
    writers: dict[Path, pq.ParquetWriter] = {}
    for number in range(millions):
        truth = truth_group(task, number)
        tables = {name: model_group(task, own, number, truth) for name, (own, _) in MODELS.items()}
        for name, table in (tables | {"truth": pa.table(truth)}).items():
            path = folder / name / f"part.{number // sizes[name]}.parquet"
            if path not in writers:
                path.parent.mkdir(exist_ok=True)
                writers[path] = pq.ParquetWriter(path, table.schema, use_dictionary=False)
            writers[path].write_table(table)
            if (number + 1) % sizes[name] == 0 or number + 1 == millions:
                writers.pop(path).close()
    config = f"models: [{', '.join(MODELS)}]\ntruth: truth\nscheduler: local\n"
    (folder / "config.yaml").write_text(config)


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


def by_step(folder: Path) -> dict[str, list[float]]:
    """The CPU seconds of each step of the evaluation: of the main process, and of the workers."""
    from reportgen.config.loading import load_config
    from reportgen.pipeline.run import run_study
    from reportgen.tasks.registry import vocabulary

    def used() -> np.ndarray:
        workers = sum(sum(own.cpu_times()[:2]) for own in psutil.Process().children())
        return np.array([time.process_time(), workers])

    seconds: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    marks = [("Starting", used())]
    config = load_config(folder / "config.yaml", vocabulary())
    run_study(config, lambda now: marks.append((now.split()[0], used())))
    for (step, before), (_, after) in pairwise(marks):
        seconds[step] += after - before
    return {step: own.round(1).tolist() for step, own in seconds.items()}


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
    actual = pq.read_table(folder / "truth").sort_by("id")["y_true"].to_numpy()
    for model in json.loads((folder / "report" / "report.json").read_text())["models"]:
        output = pq.read_table(folder / model["name"]).sort_by("id")[1].to_numpy()
        for name, reference in references.items():
            gap = abs(model["metrics"][name]["value"] - reference(actual, output))
            gaps[name] = max(gaps[name], float(f"{gap:.1e}"))
    return gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[10, 30, 100])
    parser.add_argument("--task", choices=["binary", "regression"], default="binary")
    parser.add_argument("--folder", help="where the data goes: 5 GB for 100 million binary rows")
    parser.add_argument("--steps", action="store_true", help="run again, and time each step")
    parser.add_argument("--check", action="store_true", help="compare with scikit-learn")
    given = parser.parse_args()
    for millions in given.millions:
        with TemporaryDirectory(dir=given.folder) as name:
            write_models(Path(name), given.task, millions)
            found = {"millions": millions, **build(Path(name))}
            if given.steps:
                found["cpu_by_step"] = by_step(Path(name))
            if given.check:
                found["gaps"] = largest_gaps(Path(name), given.task)
            print(json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
