"""python -m benchmarks.speed [SCENARIO ...]"""

import argparse
import compileall
import subprocess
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

HERE = Path(__file__).parent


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
        default=HERE / "plain_report.py",
        help="the script that the binary scenario is timed against",
    )
    parser.add_argument("--release", default="7c61098", help="the commit that it is timed against")
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(unknown)}")
    return options


def _released(commit: str, folder: Path) -> list[str]:
    """The command that runs reportgen as it was at a commit."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=HERE.parents[1])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder / "reportgen", quiet=1)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "reportgen"]


def _measure(name: str, options: argparse.Namespace, scratch: Path) -> None:
    scenario, out = SCENARIOS[name], str(scratch / "report")
    for rows in options.rows or scenario.sizes:
        folder = (options.data or scratch) / f"{name}-{rows}"
        plain = [*scenario.arguments(rows, folder), "-o", out]
        commands = {"reportgen": [REPORTGEN, *plain, *scenario.flags]}
        if name == "binary":
            files = list(map(str, scenario.files(rows, folder)))
            commands[options.release] = [*_released(options.release, scratch), *plain]
            commands["the script"] = [sys.executable, str(options.against), out, *files]
            commands["the floor"] = [sys.executable, str(HERE / "floor.py"), *files]
        if scenario.against_plain:
            commands["no flags"] = [REPORTGEN, *plain]
        costs = in_turn(list(commands.values()), options.repeats)
        for what, cost in zip(commands, costs, strict=True):
            ratios = "" if cost is costs[0] else costs[0].against(cost)
            print(f"| {name} | {rows:,} | {what} | {cost} | {ratios} |", flush=True)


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
    print("\n| Scenario | Rows | Command | Cost | reportgen's time, CPU and memory to that |")
    print("| --- | ---: | --- | ---: | ---: |")
    for name in options.scenarios:
        with tempfile.TemporaryDirectory() as scratch:
            _measure(name, options, Path(scratch))


if __name__ == "__main__":
    main()
