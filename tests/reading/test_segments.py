"""A long CSV file is parsed a segment at a time, and no value depends on where one ends."""

import csv
import gzip
import io

import pytest

from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import known_names
from reportgen.reading.formats import delimited, streams
from reportgen.reading.formats.readers import open_table

HEADER = ["id", "y_true", "y_pred", "y_score"]
ODD_VALUES = [{"id": "007"}, {"id": "0x10"}, {"id": "a"}, {"y_score": ""}]
ODD_VALUES += [{"y_pred": label} for label in ("", "NA", "10", "é", "x")]


@pytest.fixture(autouse=True, params=[40, 333])
def short_segments(request, monkeypatch):
    monkeypatch.setattr(streams, "SEGMENT_BYTES", request.param)


def rows_with(row=0, **changed):
    rows = [
        {
            "id": str(1000 + n),
            "y_true": ["café", "thé"][n % 2],
            "y_pred": str(n % 3),
            "y_score": str(n + 0.5),
        }
        for n in range(400)
    ]
    rows[row] |= changed
    return rows


def read_back(path, rows, above="", end="\n", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, HEADER, lineterminator=end)
    writer.writeheader()
    writer.writerows(rows)
    content = (above + text.getvalue()).encode(encoding)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    table = open_table(path, path.name, encoding, known_names([]))
    table.load(HEADER)
    columns = [table.column(name).values.to_pylist() for name in HEADER]
    return [
        {name: "" if value is None else str(value) for name, value in zip(HEADER, row, strict=True)}
        for row in zip(*columns, strict=True)
    ]


@pytest.mark.parametrize("row", [0, 250, 399])
@pytest.mark.parametrize("changed", ODD_VALUES)
def test_one_odd_value_changes_no_other(tmp_path, monkeypatch, row, changed):
    monkeypatch.delattr(delimited._Reader, "_row_by_row")
    rows = rows_with(row, **changed)
    assert read_back(tmp_path / "a.csv", rows) == rows


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize(
    "saved", [{"end": "\r\n"}, {"end": "\r"}, {"encoding": "utf-16"}, {"encoding": "cp1252"}]
)
def test_line_ends_and_encodings(tmp_path, monkeypatch, name, saved):
    monkeypatch.delattr(delimited._Reader, "_row_by_row")
    assert read_back(tmp_path / name, rows_with(), **saved) == rows_with()


@pytest.mark.parametrize("width", [10, 38, 400])
def test_a_title_may_be_longer_than_a_segment(tmp_path, width):
    assert read_back(tmp_path / "a.csv", rows_with(), "x" * width + "\n\n") == rows_with()


def test_a_segment_may_end_within_quotes(tmp_path):
    rows = rows_with(250, y_true="a" * 400 + "\n1,b")
    assert read_back(tmp_path / "a.csv", rows) == rows


def table_of(path, content, encoding="utf-8"):
    path.write_bytes(content)
    return open_table(path, path.name, encoding, known_names([]))


def ids_table(path, ids, earlier=None):
    path.write_text("id,y_true\n" + "".join(f"{own},1\n" for own in ids))
    table = open_table(path, path.name, "utf-8", known_names([]), earlier)
    table.load(["id", "y_true"])
    return table


FIRST_IDS = list(range(1000, 1400))


@pytest.mark.parametrize(
    "ids",
    [
        FIRST_IDS,
        FIRST_IDS[:150],
        FIRST_IDS[::-1],
        [*FIRST_IDS, 7, 8],
        *([*FIRST_IDS[:250], odd, *FIRST_IDS[251:]] for odd in (5, "01250", "x", "")),
    ],
)
def test_ids_are_a_files_own_whatever_an_earlier_file_had(tmp_path, ids):
    first = ids_table(tmp_path / "a.csv", FIRST_IDS)
    second = ids_table(tmp_path / "b.csv", ids, first)
    assert list(map(str, second.column("id").values.to_pylist())) == list(map(str, ids))
    assert first.column("id").values.to_pylist() == FIRST_IDS


def test_the_same_ids_are_stored_once(tmp_path):
    first = ids_table(tmp_path / "a.csv", FIRST_IDS)
    both = first, ids_table(tmp_path / "b.csv", FIRST_IDS, first)
    assert len({own.column("id").values.chunk(0).buffers()[1].address for own in both}) == 1


@pytest.mark.parametrize("below", ["", "\n", "\n1,plain\n"])
@pytest.mark.parametrize("length", range(0, 40, 3))
def test_the_second_line_of_a_last_cell_is_no_row(tmp_path, below, length):
    text = "y_true,note\n" + "0,plain\n" * 40 + f'1,"{"x" * length}\nthanks, Ann"{below}'
    labels = table_of(tmp_path / "a.csv", text.encode()).column("y_true").values.to_pylist()
    assert list(map(str, labels)) == [row["y_true"] for row in csv.DictReader(io.StringIO(text))]


@pytest.mark.parametrize("length", range(0, 40, 3))
def test_a_quote_that_never_closes_is_refused_wherever_it_opens(tmp_path, length):
    text = "y_true,note\n" + "0,plain\n" * 300 + f'1,"{"x" * length}\n' + "0,plain\n" * 9
    with pytest.raises(ReportgenError, match="line 302: a quote opens here"):
        table_of(tmp_path / "a.csv", text.encode()).column("y_true")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "ascii"])
def test_a_wrong_byte_far_down_is_named_by_its_line(tmp_path, encoding):
    content = b"y_true,y_pred\n" + b"0,1\n" * 3000 + b"\x81,1\n"
    with pytest.raises(ReportgenError, match=f"line 3002, column “y_true”.* not {encoding} text"):
        table_of(tmp_path / "a.csv", content, encoding).column("y_true")


def test_only_the_start_of_a_file_has_a_byte_order_mark(tmp_path):
    ids = [f"\ufeffz{number}" if number > 250 else f"z{number}" for number in range(400)]
    content = "".join(f"{own},1\n" for own in ["\ufeffid", *ids]).replace("id,1", "id,y_true")
    assert table_of(tmp_path / "a.csv", content.encode()).column("id").values.to_pylist() == ids
