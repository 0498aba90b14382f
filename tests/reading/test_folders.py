"""Folders of parts, read in memory."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.reading.support import csv, ids, predicted, read, refusal, slice_of


def part(name, **columns):
    path = Path("parts", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def rows(*numbers):
    return {"id": numbers, "y_true": [n + 0.5 for n in numbers], "y_pred": [1.5] * len(numbers)}


def commit(write, version, add=(), remove=(), **details):
    actions = [{"add": {"path": path, **details}} for path in add]
    actions += [{"remove": {"path": path}} for path in remove]
    write("\n".join(map(json.dumps, actions)), f"parts/_delta_log/{version:020}.json")


def test_parts_sort_as_people_count(write):
    values = [number + 0.25 for number in range(12)]
    for number, value in enumerate(values):
        part(f"part.{number}.parquet", y_pred=[value])
    assert predicted(read("parts", truth=write(csv(y_true=values)))) == values


def test_a_lost_part_is_refused(write):
    for number in (0, 1, 3):
        part(f"part.{number}.parquet", **rows(number))
    assert "numbered up to 3, but not 2" in refusal("parts")


def test_a_part_that_was_cut_short_is_named(write):
    part("part.0.parquet", **rows(0, 1))
    write(Path("parts/part.0.parquet").read_bytes()[:99], "parts/part.1.parquet")
    assert "“part.1.parquet” cannot be read as Parquet" in refusal("parts")


def test_a_column_that_the_first_part_lacks_is_not_lost(write):
    part("part.0.parquet", y_true=[0, 1], y_pred=[0, 1])
    part("part.1.parquet", y_true=[0, 1], y_pred=[0, 1], y_score=[0.25, 0.75])
    assert "part part.0.parquet, row 1, column “y_score”" in refusal("parts")


def test_the_first_part_does_not_set_the_types(write):
    part("part.0.parquet", id=[1], y_true=[1.5], y_pred=[2])
    part("part.1.parquet", id=["b"], y_true=[2.5], y_pred=[2.75])
    got = read("parts")
    assert (ids(got), predicted(got)) == (["1", "b"], [2, 2.75])


def test_a_delta_table_is_read_as_it_stands(write):
    for name, numbers in {"old": (1, 2), "new one": (3, 4), "more": (5,), "stray": (6,)}.items():
        part(f"{name}.parquet", **rows(*numbers))
    commit(write, 0, add=["old.parquet"])
    commit(write, 1, add=["new%20one.parquet"], remove=["old.parquet"])
    commit(write, 2, add=["more.parquet"])
    assert sorted(ids(read("parts"))) == [3, 4, 5]

    Path(f"parts/_delta_log/{0:020}.json").unlink()
    assert "a log that lacks version 0" in refusal("parts")
    part(f"_delta_log/{1:020}.checkpoint.parquet", add=[{"path": "new%20one.parquet"}, None])
    assert sorted(ids(read("parts"))) == [3, 4, 5]

    Path("parts/more.parquet").unlink()
    assert "lacks “more.parquet”, which its Delta log lists" in refusal("parts")
    commit(write, 2, add=["old.parquet"], deletionVector={"cardinality": 1})
    assert "deletion vectors" in refusal("parts")


def test_sparks_folder_of_csv(write):
    write("", "parts/_SUCCESS")
    write(b"\0", "parts/site=A/.part-00000-ab-c000.csv.crc")
    write(csv(id=["007"], label=[1.5], prediction=[1.25]), "parts/site=A/part-00000-ab-c000.csv")
    write("id,label,prediction\n", "parts/site=A/part-00001-ab-c000.csv")
    write(csv(id=[8, 9], label=[2, 3], prediction=[2, 4]), "parts/site=B/part-00002-ab-c000.csv")
    got = read("parts", slices=["site"])
    assert (ids(got), predicted(got)) == (["007", "8", "9"], [1.25, 2, 4])
    assert slice_of(got, "site").codes.tolist() == [0, 1, 1]
    write(csv(id=[8, 9], label=[2, 3], prediction=[2, ""]), "parts/site=B/part-00002-ab-c000.csv")
    assert "part site=B/part-00002-ab-c000.csv, line 3" in refusal("parts")


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"part-00000.csv": "1,0,0\n2,1,1\n", "part-00001.csv": "3,1,0\n4,1,1\n"}, "header=True"),
        ({"forest.csv": csv(**rows(1, 2)), "linear.csv": csv(**rows(1, 2))}, "a glob such as"),
    ],
)
def test_text_files_that_are_not_one_table(write, files, says):
    for name, text in files.items():
        write(text, f"parts/{name}")
    assert says in refusal("parts")


def test_a_code_in_a_path_stays_as_written(write):
    for number, site in enumerate(("01", "1", "02")):
        part(f"site={site}/rows.parquet", **rows(number))
    assert slice_of(read("parts", slices=["site"]), "site").names == ("01", "1", "02")


@pytest.mark.parametrize("storing", [(1, 2), (1,)])
def test_parts_may_also_store_the_column_in_their_path(write, storing):
    for site in (1, 2):
        stored = {"site": [site]} if site in storing else {}
        part(f"site={site}/rows.parquet", **rows(site), **stored)
    assert slice_of(read("parts", slices=["site"]), "site").names == ("1", "2")
