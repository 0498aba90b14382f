"""Input past each limit is refused cheaply, and awkward input within them is read."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.config import limits
from reportgen.config.test_sets import MOST_TEST_SETS
from reportgen.errors import ReportgenError
from reportgen.reading.columns.attributes import MOST_VALUES
from reportgen.reading.columns.labels import MOST_LABELS
from reportgen.reading.formats.readers import open_table
from tests.helpers import amounts, flagging, model, report, table, values
from tests.stress.fuzz_samples import packed, workbook, written

ROOT = Path(__file__).parents[2]
MEGABYTE = 10**6
# 90 of 100 positives and 20 of 100 negatives are flagged.
RESULTS, ACCURACY = flagging(90, 20), 0.85
linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's limits and names.")
# Memory is capped at 400 MB more than the libraries reserve, and each input at 10 s of processor.
CAPPED = """
import json, resource, signal, sys
import psutil, pyarrow, reportgen
from reportgen.errors import ReportgenError

def outcome(keys):
    signal.setitimer(signal.ITIMER_PROF, 10)
    try:
        return reportgen.compare(**keys).to_dict()
    except ReportgenError as error:
        return str(error)

pyarrow.set_memory_pool(pyarrow.system_memory_pool())
outcome({"models": "small.csv"})
cap = psutil.Process().memory_info().data + 400 * 10**6
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
print(json.dumps({name: outcome(keys) for name, keys in json.loads(sys.argv[1]).items()}))
"""
REFUSALS = {
    "line.csv.gz": "unpacks to more than the limit of 500 MB",
    "line.json.gz": "unpacks to more than the limit of 500 MB",
    "shorter.csv.gz": "line 2: this is longer than the limit of 50,000,000 characters",
    "plain.csv": "line 5002: this is longer than the limit of 50,000,000 characters",
    "commas.csv": "limit of 1,000,000 columns",
    "large.csv.zip": "unpacks to more than the limit of 500 MB",
    "large.xlsx": "unpacks to more than the limit of 500 MB",
    "large.eval": "unpacks to more than the limit of 500 MB",
    "large.npz": "holds several arrays",
    "seeds.csv": "1,001 seeds, more than the limit of 1,000",
    "seed*.txt": "1,001 seeds, more than the limit of 1,000",
    "sweep.csv": "20,000 models or runs, more than the limit of 1,000",
}
NOTES = ("Z1048576", "XFD1048576")


def write_large_inputs(folder):
    RESULTS.to_csv(folder / "small.csv", index=False)
    letters = gzip.compress(b"a" * 10 * MEGABYTE, 1)
    for name in ("line.csv.gz", "line.json.gz"):
        (folder / name).write_bytes(letters * 100)
    (folder / "shorter.csv.gz").write_bytes(gzip.compress(b"y_true,y_pred\n") + letters * 45)
    with (folder / "plain.csv").open("w") as stream:
        stream.write("y_true,y_pred\n" + "0,1\n" * 5000 + "1" * 60 * MEGABYTE)
    (folder / "commas.csv").write_text("," * 20 * MEGABYTE + "a")
    large = folder / "large.eval"
    with (
        zipfile.ZipFile(large, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("header.json", "w") as member,
    ):
        member.writelines([b" " * MEGABYTE] * 501)
    for suffix in (".csv.zip", ".xlsx", ".npz"):
        large.with_suffix(suffix).write_bytes(large.read_bytes())
    seeds = amounts(rows=20).merge(pd.DataFrame({"seed": range(1001)}), "cross")
    seeds.to_csv(folder / "seeds.csv", index=False)
    for seed in range(1001):
        (folder / f"seed{seed}.txt").touch()
    runs = "".join(f"{run},0.9\n" for run in range(20_000))
    (folder / "sweep.csv").write_text("param_depth,mean_test_score\n" + runs)
    for cell in NOTES:
        (folder / f"{cell}.xlsx").write_bytes(packed("", workbook(RESULTS, **{cell: "a note"})))


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """The report or the message for each large input, from one process."""
    write_large_inputs(folder := tmp_path_factory.mktemp("large"))
    cases = {name: {"models": name} for name in (*REFUSALS, *(f"{cell}.xlsx" for cell in NOTES))}
    cases["seed*.txt"] = {"models": [{"runs": "seed*.txt"}]}
    command = [sys.executable, "-c", CAPPED, json.dumps(cases)]
    return json.loads(subprocess.check_output(command, cwd=folder))


@linux
@pytest.mark.xdist_group("capped")
@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_takes_little_time_and_memory(capped, name):
    assert REFUSALS[name] in capped[name]


@linux
@pytest.mark.xdist_group("capped")
@pytest.mark.parametrize("cell", NOTES)
def test_a_workbook_with_a_far_note_is_read_in_little_memory(capped, cell):
    assert model(capped[f"{cell}.xlsx"], cell)["rows"] == 200
    assert values(capped[f"{cell}.xlsx"], cell)["accuracy"] == pytest.approx(ACCURACY)


@pytest.mark.parametrize("note", ["F9", "XFD999"])
def test_a_note_changes_no_cell_of_a_sheet(tmp_path, note):
    cells = ["007", 2.0, 0.25, None, True, date(2024, 1, 31), "#DIV/0!", 1e15]
    path = tmp_path / "a.xlsx"
    path.write_bytes(packed("", workbook(pd.DataFrame({"y_pred": cells}), **{f"{note}9": "note"})))
    found = open_table(path, "a.xlsx", "utf-8", {"ypred": "predicted"})
    assert found.names == ["y_pred"]
    assert found.column("y_pred").values.to_pylist() == [
        *("007", "2", "0.25", "", "True", "2024-01-31", "", "1.0000000000000000e+15")
    ]
    assert found.place(7) == "row 9"


def test_a_large_archive_is_read_if_it_shrank_as_results_do(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED", 100)
    RESULTS.to_csv(tmp_path / "a.csv.gz", index=False)
    assert values(report(tmp_path / "a.csv.gz"))["accuracy"] == pytest.approx(ACCURACY)


def test_a_json_document_may_be_one_line_of_any_length(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.reading.formats.streams.LONGEST_LINE", 100)
    RESULTS.to_json(tmp_path / "a.json", orient="records")
    assert values(report(tmp_path / "a.json"))["accuracy"] == pytest.approx(ACCURACY)


NAMED = {
    "model": lambda name: report({name: RESULTS}),
    "column": lambda name: report(RESULTS.assign(**{name: 1})),
    "class": lambda name: report(table([name, "b", "c"] * 4, [name, "b", "b"] * 4)),
    "label": lambda name: report(RESULTS, labels={0: "no", 1: name}),
}


@pytest.mark.parametrize("kind", NAMED)
def test_a_name_may_have_1000_characters(kind):
    assert NAMED[kind]("x" * 1000)["models"]
    with pytest.raises(ReportgenError, match="1,001 characters, more than the limit of 1,000"):
        NAMED[kind]("x" * 1001)


def write_parts(frame, path):
    path.mkdir()
    for number, rows in enumerate((frame[:50], frame[50:])):
        (path / f"part.{number}.parquet").write_bytes(rows.to_parquet(index=False))


WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".csv.gz": lambda frame, path: path.write_bytes(packed(".gz", frame.to_csv(index=False))),
    ".xlsx": lambda frame, path: path.write_bytes(packed("", workbook(frame))),
    ".parquet": lambda frame, path: path.write_bytes(frame.to_parquet(index=False)),
    ".feather": lambda frame, path: path.write_bytes(written(frame.to_feather)),
    "": write_parts,
}


@linux
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_named_in_latin_1_is_read(tmp_path, suffix):
    WRITERS[suffix](RESULTS, path := tmp_path / os.fsdecode(b"r\xe9sultat" + suffix.encode()))
    result = report(path)
    assert values(result, "résultat")["accuracy"] == pytest.approx(ACCURACY)
    assert f"résultat{suffix}" in json.dumps(result["inputs"], ensure_ascii=False)


@linux
def test_a_name_in_latin_1_reaches_every_output(cli):
    RESULTS.to_csv(name := os.fsdecode(b"r\xe9sultat.csv"), index=False)
    Path(empty := os.fsdecode(b"vid\xe9.csv")).touch()
    assert cli("init", name).code == 0
    assert cli("build", "reportgen.yaml", "-f", "html,md,json", "-o", "out").code == 0
    assert all("résultat" in path.read_text("utf-8") for path in Path("out").glob("report.*"))
    refused = cli("compare", empty, "-f", "json")
    assert (refused.code, "vid\\udce9.csv has no rows" in refused.err) == (2, True)


def test_tiny_values_beside_one_huge_error_keep_their_figures():
    actual = np.linspace(1, 2, 100) * 1e-300
    found = values(report(table(actual, np.r_[1e20, actual[1:] * 1.1])))
    assert (found["mae"], found["rmse"]) == pytest.approx((1e18, 1e19))


def test_the_page_of_limits_is_current():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    stated = {
        "document": f"{limits.LONGEST_LINE:,} characters",
        "or class": f"{limits.LONGEST_NAME:,} characters",
        "in a file": f"{limits.MOST_COLUMNS:,} |",
        "of a sweep": f"{limits.MOST_MODELS:,} |",
        "of a model": f"{limits.MOST_SEEDS:,} |",
        "Test sets": f"{MOST_TEST_SETS:,} |",
        "Classes": f"{MOST_LABELS:,} |",
        "fold column": f"{MOST_VALUES:,} |",
        "unpacked": f"{limits.MOST_UNPACKED // MEGABYTE} MB, or {limits.MOST_TIMES_PACKED} times",
        "of figures": f"{limits.MOST_BYTES // MEGABYTE} MB, and {limits.MOST_DEPTH} levels",
    }
    assert [what for what, limit in stated.items() if f"{what} | {limit}" not in page] == []
