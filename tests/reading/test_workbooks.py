"""Each kind of workbook, as an independent library writes it."""

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from tests.reading.support import actual, ids, read, refusal, scores

ROWS = [["id", "y_true", "y_score"], ["007", 1, 0.3], ["b", 0, 0.1]]


def save_xlsx(name, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)


def save_xls(name, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("results")
    for line, row in enumerate(rows):
        for column, value in enumerate(row):
            if value == "#DIV/0!":
                sheet.row(line).set_cell_error(column, value)
            else:
                sheet.write(line, column, value)
    book.save(name)


def save_ods(name, rows):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="results")
    for row in rows:
        sheet.addElement(cells := table.TableRow())
        for value in row:
            kind = {"valuetype": "float", "value": value}
            cell = table.TableCell(**({"valuetype": "string"} if isinstance(value, str) else kind))
            cell.addElement(text.P(text=str(value)))
            cells.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.save(name)


WRITERS = {"a.xlsx": save_xlsx, "a.xlsm": save_xlsx, "a.xls": save_xls, "a.ods": save_ods}


@pytest.mark.usefixtures("write")
@pytest.mark.parametrize("name", WRITERS)
def test_values_are_as_written(name):
    WRITERS[name](name, ROWS)
    got = read(name)
    assert (ids(got), actual(got), scores(got)) == (["007", "b"], ["1", "0"], [0.3, 0.1])


@pytest.mark.usefixtures("write")
@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
def test_an_error_in_place_of_a_prediction_is_unanswered(name):
    WRITERS[name](name, [*ROWS, ["c", 1, "#DIV/0!"]])
    assert "or is an error such as #DIV/0!" in refusal(name)
    got = read(name, missing="drop")
    assert (ids(got), got.dropped_rows, got.models[0].unanswered) == (["007", "b"], 1, 1)
