"""python -m benchmarks.speed.ranking: two TREC runs, against ir_measures' bare figures."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed.measuring import REPORTGEN, in_turn

QUERIES, DOCUMENTS, JUDGED = 7000, 1000, 30
BARE_FIGURES = """
import sys, ir_measures
from ir_measures import AP, RR, P, R, nDCG
measures = [nDCG @ 10, P @ 10, R @ 100, AP, RR]
evaluator = ir_measures.evaluator(measures, ir_measures.read_trec_qrels(sys.argv[1]))
for run in sys.argv[2:]:
    print(evaluator.calc_aggregate(ir_measures.read_trec_run(run)))
"""


def write(qrels: Path, *runs: Path) -> None:
    noise = np.random.default_rng(0)
    items = [noise.choice(8_000_000, DOCUMENTS, replace=False) for _ in range(QUERIES)]
    grades = noise.integers(3, size=(QUERIES, DOCUMENTS)) * (np.arange(DOCUMENTS) < JUDGED)
    with qrels.open("w") as file:
        for query, own in enumerate(items):
            file.writelines(f"{query} 0 D{own[n]} {grades[query, n]}\n" for n in range(JUDGED))
    for skill, run in enumerate(runs, 5):
        with run.open("w") as file:
            for query, own in enumerate(items):
                scores = noise.normal(skill / 5 * grades[query])
                order = np.argsort(-scores)
                ranked = enumerate(zip(own[order].tolist(), scores[order].tolist(), strict=True), 1)
                file.writelines(f"{query} Q0 D{d} {n} {s:.4f} {run.name}\n" for n, (d, s) in ranked)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        qrels, out, *runs = (f"{folder}/{name}" for name in ("qrels", "out", "a", "b"))
        write(*map(Path, (qrels, *runs)))
        commands = [
            [REPORTGEN, "compare", *runs, "--truth", qrels, "-o", out],
            [sys.executable, "-c", BARE_FIGURES, qrels, *runs],
        ]
        ours, theirs = in_turn(commands, 3)
    print(f"reportgen: {ours}. ir_measures: {theirs}.")
    print(f"Ratios of time, CPU and memory: {ours.against(theirs)}")


if __name__ == "__main__":
    main()
