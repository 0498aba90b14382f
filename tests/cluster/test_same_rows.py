"""A lost or repeated part, or any other difference in the rows, is refused."""

import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest

from reportgen import ReportgenError
from reportgen.data.blocks import LowestHashes
from reportgen.reading.formats.numbering import check_none_lost
from tests.cluster.support import SHARES_THE_CLUSTER, write_parts
from tests.helpers import amounts, scored

pytestmark = SHARES_THE_CLUSTER


def test_a_part_that_one_model_lost(on):
    models = on.written({"a": scored(), "b": scored(2)})
    (models["b"] / "part.2.parquet").unlink()
    refusal = on.refusal(models)
    assert refusal.startswith("In one of 3 partitions of the ids: ")
    assert f"{models['b']} lacks" in refusal


def test_a_part_that_the_only_model_lost(on):
    folder = write_parts(on.folder / "a", scored(), 3)
    (folder / "part.1.parquet").unlink()
    assert "parts numbered up to 2, but not 1" in on.refusal({"a": folder})
    (folder / "_part-1").touch()
    assert on.cluster({"a": folder})["rows"] == 200


def test_linked_folders_are_read(on):
    folder = write_parts(on.folder / "a", scored())
    (folder / "more").symlink_to(write_parts(on.folder / "more", scored(first_id=300)))
    assert on.cluster({"a": folder})["rows"] == 600


def test_a_last_part_that_the_metadata_file_lists(on):
    parts = sorted(write_parts(on.folder / "a", scored(), 3).iterdir())
    footers = [pq.read_metadata(part) for part in parts]
    for part, footer in zip(parts, footers, strict=True):
        footer.set_file_path(part.name)
    pq.write_metadata(pq.read_schema(parts[0]), on.folder / "a" / "_metadata", footers)
    assert on.cluster({"a": on.folder / "a"})["rows"] == 300
    (on.folder / "a" / "part.2.parquet").unlink()
    assert "lacks “part.2.parquet”" in on.refusal({"a": on.folder / "a"})


@pytest.mark.parametrize(
    ("names", "lost"),
    [
        (["test-00000-of-00003.parquet", "test-00001-of-00003.parquet"], True),
        (["test-00000-of-00002.parquet", "test-00001-of-00002.parquet"], False),
        (["part-00001-9f-c000.parquet", ".part-00000-9f-c000.parquet.crc"], True),
        (["part-1.parquet", "part-2.parquet"], False),
        (["x=1/part.0.parquet", "x=2/part.1.parquet"], False),
        ([f"{path}.parquet" for path in ("a/part-0", "a/part-2", "b/part-0", "b/part-1")], True),
        ([f"{path}.parquet" for path in ("a/part-0", "b/part-0", "b/part-1")], False),
        ([f"{path}.parquet" for path in ("a/part-0", "a/part-2", "b/part-1")], False),
        (["part-20240131.parquet", "part-20240201.parquet"], False),
    ],
)
def test_what_names_tell(names, lost):
    if lost:
        with pytest.raises(ReportgenError, match="Restore what is lost"):
            check_none_lost("a", names)
    else:
        check_none_lost("a", names)


def test_a_tiny_part_that_is_repeated(on):
    frame = scored()
    folder = write_parts(on.folder / "a", frame[1:])
    frame[:1].to_parquet(folder / "late.parquet", index=False)
    shutil.copy(folder / "late.parquet", folder / "retried.parquet")
    assert "on part late.parquet, row 1 and part retried.parquet" in on.refusal({"a": folder})


@pytest.mark.parametrize(
    ("column", "what"),
    [("id", "lacks 1 id"), ("y_true", "actual value in 1 row"), ("w", "weight"), ("site", "slice")],
)
def test_one_row_that_differs(on, column, what):
    a = amounts().assign(w=1, site=7)
    b = a.copy()
    b.loc[17, column] += 1000
    refusal = on.refusal(on.written({"a": a, "b": b}), columns={"weight": "w"}, slices="site")
    assert what in refusal
    assert "17”" in refusal


def test_actual_values_swapped_between_two_rows(on):
    b = scored()
    b.loc[[0, 1], "y_true"] = 1, 0
    assert "disagree on the actual value" in on.refusal(on.written({"a": scored(), "b": b}))


def test_actual_values_may_differ_by_float32_rounding(on):
    frames = {"a": amounts(), "b": amounts(2).astype({"y_true": "float32"})}
    assert on.cluster(on.written(frames), task="regression")["rows"] == 300


@pytest.mark.parametrize(("first_id", "shared"), [(299, "ids"), (300, "groups")])
def test_validation_rows_must_be_held_out(on, first_id, shared):
    frames = {"a": scored(), "v": scored(first_id=first_id)}
    own = on.written({name: frame.assign(g=frame.id // 7) for name, frame in frames.items()})
    models = {"a": {"file": own["a"], "validation": own["v"]}}
    refusal = on.refusal(models, threshold_for={"recall": 0.8}, columns={"group": "g"})
    assert f"shares {shared} with the test rows" in refusal


def test_the_lowest_hashes_add_up():
    one, other = LowestHashes.of(np.array([9, 1, 1]), 3), LowestHashes.of(np.array([1, 4, 12]), 3)
    assert one.complete
    assert (one + other).hashes.tolist() == [1, 4, 9]
    assert not (one + other).complete
