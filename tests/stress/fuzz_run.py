"""Feeds spoilt samples to reportgen: `python -m tests.stress.fuzz_run --seconds 60`.

Each must give a report or a ReportgenError, soon, and with no warning from a library. A case is
made from its number alone, so `--case` repeats it.
"""

import argparse
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import reportgen
from reportgen.errors import ReportgenError
from tests.stress import fuzz_changes as changes
from tests.stress.fuzz_samples import packed, samples

# Of processor time, so that a busy machine does not count. A usual case takes under one.
MOST_SECONDS = 10
# Drawing takes ten times as long as all the rest.
SHARE_DRAWN = 0.05


class Hang(BaseException):
    pass


def spoilt(random, name, content):
    if isinstance(content, dict) and random.random() < 0.7:
        member = random.choice([n for n in content if "theme" not in n and "styles" not in n])
        return content | {member: spoilt(random, member, content[member])}
    if not isinstance(content, str) or (name.endswith(".gz") and random.random() < 0.1):
        return changes.spoil_bytes(random, packed(name, content))
    if name.endswith((".json", ".jsonl", ".yaml")) and random.random() < 0.6:
        return changes.structure(random, content)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        content = random.choice(changes.OF_TEXT)(random, content)
    return content


def case(number):
    """The name of its sample, its files, and whether to draw its report."""
    random = Random(number)
    title = random.choice(list(samples()))
    files = dict(samples()[title])
    texts = [name for name, own in files.items() if isinstance(own, str) and name != "c.yaml"]
    if texts and random.random() < 0.15:
        factor = random.choice([1, *changes.EXTREMES])
        files |= {name: changes.scaled(files[name], factor) for name in texts}
        for name in random.sample(texts, random.randint(0, 1)):
            files[name] = changes.outlier(random, files[name])
        return title, files, random.random() < 3 * SHARE_DRAWN
    name = random.choice([*files, *list(files)[:-1] * 2])
    files[name] = spoilt(random, name, files[name])
    return title, files, random.random() < SHARE_DRAWN


def write(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(packed(name, content))


@contextmanager
def time_limit():
    def stop(*_):
        raise Hang

    earlier = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


def outcome(files, drawn):
    """Either "report" or "refused". Anything else is raised."""
    with TemporaryDirectory() as scratch, time_limit(), warnings.catch_warnings():
        warnings.simplefilter("error")
        write(files, folder := Path(scratch))
        try:
            report = reportgen.build(folder / "c.yaml")
            for suffix in ("json", "md", *["html"] * drawn):
                report.save(folder / f"report.{suffix}")
        except ReportgenError:
            return "refused"
    return "report"


def kind_of(error):
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "reportgen" in Path(frame.filename).parts] or frames
    return (
        f"{type(error).__name__} at {'/'.join(Path(own[-1].filename).parts[-2:])}:{own[-1].lineno}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--start", type=int, default=int(time.time()) * 1000, help="first case")
    parser.add_argument("--case", type=int, nargs="+", help="run these, and keep their files")
    given = parser.parse_args()
    end, tally = time.monotonic() + given.seconds, Counter()
    for number in given.case or takewhile(lambda _: time.monotonic() < end, count(given.start)):
        title, files, drawn = case(number)
        if given.case:
            write(files, Path("reports", "fuzz", str(number)))
        try:
            tally[outcome(files, drawn)] += 1
        except KeyboardInterrupt:
            break
        except BaseException as error:  # A panic in Rust is no Exception.
            tally[kind := kind_of(error)] += 1
            if tally[kind] == 1:
                print(f"Case {number} ({title}): {kind}: {str(error)[:120]!a}", flush=True)
            if given.case:
                traceback.print_exc()
    failed = tally.total() - tally["report"] - tally["refused"]
    print(f"{tally.total():,} inputs: {tally['report']:,} reports, {tally['refused']:,} refused, "
          f"{failed:,} failures")  # fmt: skip
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
