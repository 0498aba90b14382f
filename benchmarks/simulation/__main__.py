"""python -m benchmarks.simulation [CASE ...]"""

import argparse
import sys
import time
from fnmatch import fnmatch

from benchmarks.simulation.cases import CASES
from benchmarks.simulation.scoring import run, table


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.simulation",
        description="Print a table of percentages for each case. Exit with 1 if any misses its "
        "target by more than two standard errors; those are in bold.",
        epilog=f"cases: {', '.join(CASES)}",
    )
    parser.add_argument("cases", nargs="*", default=["*"], help="names, or globs such as 'tuned-*'")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.trials < 1 or options.seed < 0:
        parser.error("--trials must be 1 or more, and --seed 0 or more")
    for pattern in options.cases:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no case matches {pattern!r}; --help lists them")

    missed = 0
    for name, trial in CASES.items():
        if any(fnmatch(name, pattern) for pattern in options.cases):
            start = time.process_time()
            rates = run(name, trial, options.trials, options.seed)
            missed += sum(not rate.meets_target() for rate in rates)
            seconds = time.process_time() - start
            print(f"## {name} ({seconds:.0f} CPU s)\n\n{table(rates)}\n", flush=True)
    print(f"Figures that miss their target: {missed}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
