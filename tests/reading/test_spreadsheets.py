"""Text files and workbooks as people leave them."""

import openpyxl
import pytest

from reportgen.reading.formats import delimited
from tests.reading.support import actual, csv, ids, predicted, read, refusal, scores

CLEAN = csv(id="abcdef", y_true=[1, 0, 1, 0, 1, 0], y_score=[0.9, 0.2, 0.6, 0.4, 0.7, 0.1])
AMOUNTS = {"y_true": [1.5, 2, 3, 4, 5, 9], "y_pred": [1, 2.5, 3, 4, 6, 8.5]}
LONG = csv(id=range(1000), y_true=[0, 1] * 500, y_score=[0.25, 0.75] * 500, note=["x"] * 1000)


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize(
    "text",
    [
        "Results, March\n\n" + CLEAN,
        "Results,,\nExported:,today,by me\n,,\n" + CLEAN,
        '"A title\nof two lines"\n' + CLEAN,
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n").replace("y_score,", "y_score"),
        CLEAN.replace("y_score", "y_score,"),
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.replace("c,", ",,\n  \n\nc,") + ",,\n",
        CLEAN.replace(",1,", ' , "1" , '),
        CLEAN.replace("0.9", "90%"),
        CLEAN.replace("0.9", '"0.9"').replace("y_true", " Y True"),
        "\ufeffsep=|\n" + CLEAN.replace(",", "|"),
    ],
)
def test_habits_change_nothing(write, text):
    got = read(write(text))
    assert (ids(got), actual(got)) == (list("abcdef"), list("101010"))
    assert scores(got) == [0.9, 0.2, 0.6, 0.4, 0.7, 0.1]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (CLEAN + "Total,3,2.9\n", "line 8, column “id”: “Total” marks a row of totals"),
        (CLEAN + "\nAverage,0.5,0.48\n", "line 9, column “id”: “Average” marks a row of totals"),
        (CLEAN.replace("d,0", "Subtotal,2,1.7\nd,0"), "line 5, column “id”: “Subtotal” marks"),
        (LONG + "Total,500,500,\n", "line 1002, column “id”: “Total” marks"),
        (csv(region="NNNSSS", **AMOUNTS) + "TOTAL,1,2\n", "line 8, column “region”: “TOTAL” marks"),
        (csv(**AMOUNTS) + "24.5,25\n", "line 8, column “y_true”: “24.5” is the sum"),
        (csv(**AMOUNTS) + "4.083333333,4.166666667\n", "is the mean of the rows above"),
        (
            csv(y_true=[0, 1] * 6, y_pred=[1] * 12) + "6,12\n",
            "line 14, column “y_true”: “6” is the sum",
        ),
        (CLEAN.replace("0.6", "#DIV/0!"), "line 4, column “y_score”: “#DIV/0!” is not a number"),
        (CLEAN.replace("c,1", "c,#REF!"), "line 4, column “y_true”: “#REF!” is a spreadsheet's"),
        (LONG + "1000,1,#VALUE!,x\n", "line 1002, column “y_score”: “#VALUE!” is not a number"),
        (
            csv(**AMOUNTS).replace("8.5", "(8.5)"),
            "line 7, column “y_pred”: “(8.5)” is not a number",
        ),
        (csv(**AMOUNTS).replace("9,", "about 9,"), "line 7, column “y_true”: “about 9” is not a"),
        (CLEAN.replace("0.9", "inf"), "line 2, column “y_score”: “inf” is not finite"),
        (CLEAN + CLEAN, "line 8, column “y_true”: “y_true” is the header again"),
        (csv(y_true="ab", y_pred="ab") * 2, "line 4, column “y_true”: “y_true” is the header"),
        (
            CLEAN.replace("a,", "key,class,share\na,"),
            "line 2, column “y_true”: “class” is the only",
        ),
        (CLEAN.replace("0.6", "0,6"), "line 4: “c,1,0,6” has 4 values for 3 columns"),
        (CLEAN.replace(",0.6", ""), "line 4: “c,1” has 2 values for 3 columns"),
        (CLEAN.replace(".", ","), "line 2: “a,1,0,9” has 4 values for 3 columns"),
        (LONG + '1000,1,0.5,"open\n1001,0,0.5,x\n', "line 1002: a quote opens here"),
        (CLEAN.replace("c,", "é,").encode("cp1252"), "line 4, column “id”: “\ufffd” is not utf-8"),
        ((LONG + "é,1,0.5,x\n").encode("cp1252"), "line 1002, column “id”: “\ufffd” is not utf-8"),
        (CLEAN.encode("utf-16"), "`encoding: utf-16`"),
        ("y_true;y_pred\n1.234;2,5\n2.345;3,5\n", "line 2, column “y_true”: “1.234” could be"),
        ("y_true;y_pred\n1,5;2,5\n2.5;3,5\n", "line 3, column “y_true”: “2.5” has another"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_what_cannot_be_read_for_sure_is_shown(write, text, says):
    assert says in refusal(write(text))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("gap", ["", ",,"])
def test_lines_in_messages_are_the_files_own(write, end, gap):
    lines = ["Title", "", "y_true,y_score,note", '1,0.9,"two', 'lines"', gap, "0,oops,x"]
    assert "a.csv, line 7, column “y_score”: “oops”" in refusal(write(end.join(lines)))


@pytest.mark.parametrize(
    "text",
    [LONG, LONG.replace("x", '"x, y"'), "Title\r\n\r\n" + LONG.replace("\n", "\r\n")],
    ids=["plain", "quoted", "titled"],
)
def test_clean_files_are_not_read_row_by_row(write, monkeypatch, text):
    monkeypatch.delattr(delimited._Reader, "_row_by_row")
    assert scores(read(write(text))) == [0.25, 0.75] * 500


def test_a_long_file_may_change_its_kind_of_value_far_down(write):
    names = [*map(str, range(150_000)), "007"]
    labels = [f"class {row // 1000}" for row in range(len(names))]
    got = read(write(csv(id=names, y_true=labels, y_pred=labels)))
    assert (ids(got), actual(got)) == (names, labels)


def test_thousands_separators(write):
    got = read(write("y_true;y_pred\n1.234,5;1 200\n2,5;−3,25\n"))
    assert (actual(got), predicted(got)) == ([1234.5, 2.5], [1200, -3.25])


def test_a_lone_column_keeps_its_rows_in_step(write):
    truth = write("a\nb\nc\na\n\n", "y.txt")
    file = write("b\n\nb\nc\n", "p.txt")
    assert "p.txt, line 2, column “(no header)”: the value is missing" in refusal(file, truth=truth)
    got = read(file, truth=truth, missing="drop")
    assert (actual(got), predicted(got)) == (["a", "c", "a"], ["b", "b", "c"])


def test_a_first_line_that_could_be_a_header_is_asked_about(write):
    truth, file = write("animal\na\nb\nc\n", "y.txt"), write("y_pred\na\nb\nb\n")
    assert "“animal” could be a header or a label" in refusal(file, truth=truth)
    assert actual(read(file, truth=truth, columns={"actual": "animal"})) == ["a", "b", "c"]


@pytest.mark.usefixtures("write")
def test_workbooks():
    rows = [["Title"], [], [None, "id", "y_true", "y_score"], [None, "007", True, 0.3], []]
    got = read(save_workbook(notes=[["Read me"]], data=[*rows, [None, 8, 0, "0.1"]]))
    assert (ids(got), actual(got), scores(got)) == (["007", "8"], ["1", "0"], [0.3, 0.1])
    message = refusal(save_workbook(data=[*rows, [None, 8, 0, "#DIV/0!"]]))
    assert "sheet “data”, row 6, column “y_score”: the value is missing, or is an error" in message
    assert "sheet “one” or “two”" in refusal(save_workbook(one=rows, two=rows))
