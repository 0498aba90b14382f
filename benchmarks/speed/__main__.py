"""python -m benchmarks.speed [SCENARIO ...]"""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import pandas as pd

import reportgen
from benchmarks.speed.measuring import REPORTGEN, in_turn
from benchmarks.speed.scenarios import SCENARIOS, binary


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed", epilog=f"scenarios: {', '.join(SCENARIOS)}"
    )
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--rows", type=int, nargs="+", help="in place of each scenario's sizes")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, help="keep the files here (6 GB for all scenarios)")
    parser.add_argument(
        "--against",
        type=Path,
        default=Path(__file__).with_name("plain_report.py"),
        help="the script that the binary scenario is timed against",
    )
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(unknown)}")
    return options


def _measure(name: str, options: argparse.Namespace, scratch: Path) -> None:
    scenario, smaller, out = SCENARIOS[name], None, str(scratch / "report")
    for rows in options.rows or scenario.sizes:
        files = list(map(str, scenario.files(rows, (options.data or scratch) / f"{name}-{rows}")))
        commands = [[REPORTGEN, "compare", *files, "-o", out, *scenario.flags]]
        if name == "binary":
            commands.append([sys.executable, str(options.against), out, *files])
        if scenario.against_plain:
            commands.append([REPORTGEN, "compare", *files, "-o", out])
        ours, *script = in_turn(commands, options.repeats)
        against = [str(script[0]), ours.against(script[0])] if script else ["", ""]
        cells = [name, f"{rows:,}", str(ours), ours.against(smaller) if smaller else ""]
        print(f"| {' | '.join([*cells, *against])} |", flush=True)
        smaller = ours


def _seconds_from_python() -> float:
    """Four models on 1,000 rows, with nothing drawn and the libraries loaded."""
    frames = [pd.DataFrame(binary(1000, 2, np.random.default_rng(seed))) for seed in range(1, 5)]
    return median(repeat(lambda: reportgen.compare(frames).to_dict(), number=1, repeat=21))


def main() -> None:
    options = _options()
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)
    (helping,) = in_turn([[REPORTGEN, "--help"]], 9)
    print(f"reportgen --help: {helping.seconds:.2f} s")
    print(f"4 models on 1,000 rows, from Python: {_seconds_from_python():.3f} s")
    print("\nRatios are of time, then of memory.\n")
    print(
        "| Scenario | Rows | reportgen | To the size before | The script, or no flags | To that |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name in options.scenarios:
        with tempfile.TemporaryDirectory() as scratch:
            _measure(name, options, Path(scratch))


if __name__ == "__main__":
    main()
