import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.support import actual, csv, ids, predicted, read, refusal, scores


def as_csv(**options):
    return lambda frame, path: frame.to_csv(path, index=False, **options)


def as_text(make):
    return lambda frame, path: path.write_bytes(make(frame).encode())


def as_zstd(frame, path):
    with pa.output_stream(path) as stream:
        stream.write(frame.to_csv(index=False).encode())


def as_parts(frame, path):
    path.mkdir()
    frame[:1].to_parquet(path / "part-0.parquet", index=False)
    frame[1:].to_parquet(path / "part-1.parquet", index=False)


def as_npy(frame, path):
    texts = dict.fromkeys(["id", "y_true", "y_pred"], "U20")
    np.save(path, frame.to_records(index=False, column_dtypes=texts))


WRITERS = {
    **{f"a.csv{end}": as_csv() for end in ("", ".gz", ".bz2", ".xz", ".zip")},
    "a.csv.zst": as_zstd,
    "a.tsv": as_csv(sep="\t"),
    "german.csv": as_csv(sep=";", decimal=",", lineterminator="\r\n", encoding="utf-8-sig"),
    "quoted.csv": as_csv(quoting=1, lineterminator="\r"),
    "indexed.csv": lambda frame, path: frame.to_csv(path),
    "sep.csv": as_text(lambda frame: "sep=;\n" + frame.to_csv(sep=";", index=False)),
    "untidy.csv": as_text(
        lambda f: "Title\n\n" + f.to_csv(index=False, lineterminator=",\n,,,,\n")
    ),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "parts": as_parts,
    "a.feather": lambda frame, path: frame.to_feather(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "a.npy": as_npy,
    "records.json": as_text(lambda frame: json.dumps(frame.to_dict("records"), indent=1)),
    "mlflow.json": as_text(lambda frame: json.dumps(frame.to_dict("split", index=False))),
    "lists.json": as_text(lambda frame: json.dumps(frame.to_dict("list"))),
    "maps.json": as_text(lambda frame: json.dumps(frame.to_dict())),
    "a.jsonl": as_text(lambda frame: "\n".join(map(json.dumps, frame.to_dict("records")))),
    "list.jsonl": as_text(lambda frame: json.dumps(frame.to_dict("records"), indent=1)),
    "lines.json": as_text(lambda frame: "\n".join(map(json.dumps, frame.to_dict("records")))),
}
CLASSES = [("1", "0"), ("True", "False"), ("café, noir", 'a "b"; c'), ("007", "7"), ("None", "x")]
IDS = [str, "{:04}".format, "é {}".format, lambda number: str(2**62 + number), "1.{}".format]


@st.composite
def frames(draw):
    classes = draw(st.sampled_from(CLASSES))
    numbers = draw(st.lists(st.integers(0, 999), min_size=2, max_size=12, unique=True))
    # Fifteen digits are all that a workbook keeps.
    score = st.floats(-9, 0.4).map(lambda value: float(f"{value:.15g}"))
    others = [draw(st.sampled_from(classes)) for _ in numbers[2:]]
    columns = {
        "id": list(map(draw(st.sampled_from(IDS)), numbers)),
        "y_true": [*classes, *others],
        "y_pred": [draw(st.sampled_from(classes)) for _ in numbers],
        "y_score": [0.25, *(draw(score) for _ in numbers[1:])],
    }
    return pd.DataFrame(columns)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(frames())
def test_every_format_and_dialect_gives_one_result(frame):
    with tempfile.TemporaryDirectory() as folder:
        for name, save in WRITERS.items():
            save(frame, Path(folder, name))
            got = read(Path(folder, name), positive=frame.y_true[0])
            columns = [list(map(str, ids(got))), actual(got), predicted(got), scores(got)]
            assert columns == [frame[column].tolist() for column in frame], name


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_stated_encoding(write, name, encoding):
    frame = pd.DataFrame({"y_true": ["é", "ü", "€"], "y_pred": ["é", "é", "€"]})
    lines = frame.to_json(orient="records", lines=True, force_ascii=False)
    file = write((frame.to_csv() if name == "a.csv" else lines).encode(encoding), name)
    assert actual(read(file, encoding=encoding)) == ["é", "ü", "€"]
    assert "is not utf-8 text" in refusal(file)


@pytest.mark.usefixtures("write")
def test_arrays():
    np.save("y.npy", np.array([2, 0, 1], ">i4"))
    np.save("p.npy", np.asfortranarray([[0.1, 0.2, 0.7], [0.5, 0.25, 0.25], [0, 1, 0]]))
    got = read("p.npy", truth="y.npy")
    assert actual(got) == predicted(got) == ["2", "0", "1"]
    assert scores(got)[0] == [0.1, 0.2, 0.7]


@pytest.mark.parametrize("probs", ["[0.25, 0.75]", '{"1": 0.75, "0": 0.25}'])
def test_scores_nested_in_json(write, probs):
    text = "".join(f'{{"y_true": {label}, "probs": {probs}}}\n' for label in (0, 1))
    assert scores(read(write(text, "a.jsonl"))) == [0.75, 0.75]


def pickled_array():
    stream = io.BytesIO()
    np.save(stream, np.array([1, "a"], object))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.npy", pickled_array(), "is a pickle"),
        ("a.pkl", b"", "is a pickle"),
        *(
            (f"a.{end}", b"y_true,y_pred\n1,0\n", f"Cannot read a.{end}")
            for end in ("parquet", "feather", "xlsx", "csv.gz", "csv.xz", "zip")
        ),
        ("a.jsonl", '{"y_true": 1, "y_pred": 1}\n\n{"y_true": 0,', "line 3: this is not valid"),
        ("a.jsonl", '{"y_true": 1, "y_pred": 1}\n\n{"y_true": 0}', "line 3, column “y_pred”"),
        ("a.jsonl", '{"y_true": 1, "y_true": 0}', "line 1: the key “y_true” is there twice"),
        ("a.json", '{"y_true": [1, 0], "y_pred": [1]}', "lists differ in length"),
        ("a.json", '{"train_loss": 0.9}', "nor a metric that is known here; it has “train_loss”"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_files_that_cannot_be_read(write, name, content, says):
    assert says in refusal(write(content, name))


def test_files_are_read_without_importing_pandas(write):
    text = csv(id="abc", y_true=[1, 0, 1], y_score=[0.9, 0.2, 0.5])
    frame = pd.read_csv(write(text))[::-1]
    names = ["german.csv", "a.parquet", "a.feather", "a.xlsx", "a.jsonl"]
    for name in names:
        WRITERS[name](frame, Path(name))
    write(csv(id=[1, 2], y_true=[1, 0], probs=["[0.5 0.5]"] * 2), "b.csv")
    script = (
        "import sys\n"
        "from reportgen.config.loading import make_config\n"
        "from reportgen.reading.test_sets.reader import read_test_sets\n"
        "from reportgen.tasks.registry import TASKS, vocabulary\n"
        f"for files in ({['a.csv', *names]}, ['b.csv']):\n"
        "    read_test_sets(make_config({'models': files}, vocabulary()), TASKS)\n"
        "print('pandas' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("False", "")
