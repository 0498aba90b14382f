"""Ids, labels and scores in the types that Arrow, Polars and Spark store them in."""

import uuid

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.reading.support import actual, csv, ids, predicted, read, refusal, scores

ACTUAL, PREDICTED = ["no", "yes", "yes"], ["no", "yes", "no"]
PAIRS = [[0.75, 0.25], [0.0, 1.0], [0.5, 0.5]]
POSITIVE = [0.25, 1.0, 0.5]


def parquet(**columns):
    pq.write_table(pa.table(columns), "a.parquet")
    return "a.parquet"


def spark_vectors():
    kind = pa.struct(
        {
            "type": pa.int8(),
            "size": pa.int32(),
            "indices": pa.list_(pa.int32()),
            "values": pa.list_(pa.float64()),
        }
    )
    sparse = {"type": 0, "size": 2, "indices": [1], "values": [1.0]}
    return pa.array(
        [{"type": 1, "values": PAIRS[0]}, sparse, {"type": 1, "values": PAIRS[2]}], kind
    )


@pytest.mark.parametrize(
    "stored",
    [
        spark_vectors,
        lambda: pa.FixedShapeTensorArray.from_numpy_ndarray(np.array(PAIRS)),
        lambda: pa.array([{"1": yes, "0": no} for no, yes in PAIRS]),
        lambda: pa.array(
            [[("1", yes), ("0", no)] for no, yes in PAIRS], pa.map_(pa.string(), pa.float64())
        ),
        lambda: pa.array(
            [[(1, yes), (0, no)] for no, yes in PAIRS], pa.map_(pa.int64(), pa.float64())
        ),
    ],
    ids=["Spark's vector", "tensor", "struct", "map", "map by number"],
)
def test_scores_in_nested_types(write, stored):
    assert scores(read(parquet(y_true=[0, 1, 1], probability=stored()))) == POSITIVE


def test_uuids_match_the_same_ids_in_text(write):
    keys = [uuid.UUID(int=number * 2**100 + 7) for number in (1, 2, 3)]
    field = pa.field("id", pa.binary(16), metadata={"ARROW:extension:name": "arrow.uuid"})
    schema = pa.schema([field, ("y_pred", pa.string())])
    pq.write_table(pa.table([[key.bytes for key in keys], PREDICTED], schema=schema), "a.parquet")
    got = read("a.parquet", truth=write(csv(id=keys[::-1], y_true=ACTUAL[::-1]), "t.csv"))
    assert ids(got) == list(map(str, keys[::-1]))
    assert predicted(got) == PREDICTED[::-1]


@pytest.mark.parametrize("writer", ["write_ipc", "write_ipc_stream", "write_parquet"])
def test_what_polars_writes(write, writer):
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(
        {
            "id": ["a", "b", "c"],
            "y_true": pl.Series(ACTUAL, dtype=pl.Categorical),
            "y_pred": pl.Series(PREDICTED, dtype=pl.Enum(["yes", "no", "maybe"])),
            "site": pl.Series(["x", None, "x"], dtype=pl.Categorical),
        }
    )
    name = "a.parquet" if writer == "write_parquet" else "a.arrow"
    getattr(frame, writer)(name)
    got = read(name, slices=["site"])
    assert (ids(got), actual(got), predicted(got)) == (["a", "b", "c"], ACTUAL, PREDICTED)
    assert "x" in got.design.slices["site"]


def test_an_array_that_was_cut_short_is_not_blamed_on_pickles(write, tmp_path):
    np.save("a.npy", np.arange(100.0))
    write((tmp_path / "a.npy").read_bytes()[:300], "a.npy")
    said = refusal("a.npy", truth=write("y_true\n1\n"))
    assert "cut short" in said
    assert "pickle" not in said


def test_a_tab_within_a_quoted_heading_is_not_the_delimiter(write):
    text = '"Real (m)\t","Guess (m)\t",Note\n1.5,2.5,x\n2.5,3.25,y\n'
    got = read(write(text), columns={"actual": "Real (m)", "predicted": "Guess (m)"})
    assert predicted(got) == [2.5, 3.25]
    assert "“Guess (m)”" in refusal("a.csv")


def test_names_that_start_with_a_tilde(write):
    text = csv(y_true=ACTUAL, y_pred=PREDICTED)
    assert predicted(read(write(text, "~nobody-here.csv"))) == PREDICTED
    write(b"\x05owner", "~$v1.csv")
    assert len(read("~*.csv").models) == 1
    assert "lock file" in refusal("~$v1.csv")
