"""Which column plays which role, from the config and the columns' names."""

import re
from dataclasses import replace

import pyarrow as pa

from reportgen.config.columns import Columns
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import is_text
from reportgen.reading.columns import column_names
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.result_file import SCORE_ROLES, ResultFile
from reportgen.reading.table import Column, Table
from reportgen.words import did_you_mean, quote, quote_all

_PRINTED_LIST = re.compile(r"\s*(\[|\(|array\(|tensor\()")
FLAGS = ("id", "actual", "predicted", "score")


def setting_for(role: str) -> str:
    """How a user names a role's column, for messages."""
    return f"`columns.{role}`" + (f" (or --{role})" if role in FLAGS else "")


class MissingColumn(ReportgenError):
    def __init__(self, table: Table, role: str, name: str) -> None:
        super().__init__(
            f"{table.name} has no column {quote(name)} for `{role}`. "
            + did_you_mean(name, table.names)
        )
        self.role = role


def _usual(file: ResultFile, role: str) -> str | None:
    # Beside a column named False, one named True holds a class's scores.
    classes = {"true"} if _spare(file, "false") else set()
    for tier in column_names.tiers(role):
        found = list(dict.fromkeys(n for n in file.unused if folded(n) in tier - classes))
        if len(found) > 1:
            raise ReportgenError(
                f"In {file.name}, {quote_all(found)} could each be the `{role}` column. "
                f"Choose with {setting_for(role)}."
            )
        if found:
            return found[0]
    return None


def _with_usual(file: ResultFile, role: str) -> ResultFile:
    return file if file.has(role) else file.guessing(role, _usual(file, role))


def _spare(file: ResultFile, *names: str) -> str | None:
    return next((name for name in file.spare if folded(name) in names), None)


def find_column(table: Table, name: str) -> str | None:
    """The column of that name or, failing that, the only one that differs in case or spacing."""
    if name in table.names:
        return name
    alike = [other for other in table.names if other.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def _required(table: Table, role: str, name: str) -> str:
    found = find_column(table, name)
    if found is None:
        raise MissingColumn(table, role, name)
    return found


def _as_named(table: Table, columns: Columns, slices: list[str], optional: set[str]) -> ResultFile:
    """With the roles that the config names, and an id."""
    roles, class_columns = {}, {}
    for role, name in columns.model_dump(exclude_none=True).items():
        if isinstance(name, dict):
            class_columns = {
                label: _required(table, role, column) for label, column in name.items()
            }
        elif role not in optional or find_column(table, name) is not None:
            roles[role] = _required(table, role, name)
    for role in ("predicted", *SCORE_ROLES):
        if role in roles and roles[role] == roles.get("actual"):
            raise ReportgenError(
                f"In {table.name}, {quote(roles[role])} is named as both `actual` and "
                f"`{role}`. Correct one of them."
            )
    found = {name: column for name in slices if (column := find_column(table, name)) is not None}
    return _with_id(ResultFile(table, roles, class_columns=class_columns, slices=found))


def _with_id(file: ResultFile) -> ResultFile:
    if not file.has("id") and _spare(file, "config") and (row := _spare(file, "row")):
        return file.guessing("id", row)  # tidymodels calls its resample `id`.
    file = _with_usual(file, "id")
    if file.has("id") or len(file.table.names) < 2:
        return file
    numbers = _spare(file, *column_names.ROW_NUMBERS)
    return replace(file.guessing("id", numbers), only_row_numbers=numbers is not None)


def truth_roles(table: Table, columns: Columns, slices: list[str]) -> ResultFile:
    outputs = dict.fromkeys(("predicted", *SCORE_ROLES))
    optional = set(Columns.model_fields) - ({"actual"} if len(table.names) > 1 else set())
    file = _as_named(table, columns.model_copy(update=outputs), slices, optional - {"id"})
    file = _with_usual(file, "actual")
    if not file.has("actual") and len(file.spare) == 1:
        file = file.guessing("actual", file.spare[0])
    require_actual(file)
    return replace(file, is_truth=True)


def model_roles(
    table: Table, columns: Columns, slices: list[str], elsewhere: set[str]
) -> ResultFile:
    """The model's own file need not have the roles that are `elsewhere`, in a truth file."""
    file = _as_named(table, columns, slices, elsewhere - {"id"})
    scores_known = file.scored or file.is_weka
    if file.is_weka and not file.scored:
        file = file.guessing("confidence", _spare(file, "prediction"))
    file = _with_usual(_with_usual(file, "actual"), "predicted")
    if not scores_known:
        file = _with_usual(file, "score")
        file = file if file.has("score") else _with_usual(file, "confidence")
    return file if file.has("predicted") else _with_prediction(file, "actual" in elsewhere)


def _with_prediction(file: ResultFile, has_truth: bool) -> ResultFile:
    """For a file in which no column has a prediction's usual name."""
    actual = file.roles.get("actual", "") if "actual" in file.guessed else ""
    vague = folded(actual) in column_names.COULD_BE_OUTPUT
    if has_truth and actual and (vague or not (file.scored or file.spare)):
        return file.recast("actual", "predicted")
    if vague and "score" in file.guessed and folded(file.roles["score"]) == "score":
        raise ReportgenError(
            f"In {file.name}, {quote(actual)} beside {quote(file.roles['score'])} could "
            f"be the actual value or the model's own label. If it is the actual value, name it "
            f"with {setting_for('actual')}; if not, give the actual values with `truth` (--truth)."
        )
    if label := _spare(file, "label", "labels"):
        return file.guessing("predicted", label)
    only = has_truth and not file.scored and len(file.spare) == 1
    return file.guessing("predicted", file.spare[0] if only else None)


def loaded(file: ResultFile) -> ResultFile:
    """Read its columns in one pass. One that proves to hold lists holds `scores`."""
    naming = [file.roles[role] for role in ("id", "group", "fold") if file.has(role)]
    naming += file.slices.values()
    file.table.keep_as_written(naming)
    used = [*file.roles.values(), *file.class_columns.values(), *naming]
    file.table.load([*used, *file.table.first_column])
    for role in ("predicted", "score"):
        if file.has(role) and not file.has("scores") and _holds_lists(file.column(role)):
            file = file.recast(role, "scores")
    return file


def _holds_lists(column: Column) -> bool:
    if pa.types.is_nested(column.values.type):
        return True
    first = list(filter(None, column.values[:100].to_pylist())) if is_text(column.values) else []
    # "(0, 5]" is a class that names a range.
    return bool(
        first
        and _PRINTED_LIST.match(first[0])
        and first[0].count("[") == first[0].count("]")
        and re.search(r"\d\.|\de-", first[0])
    )


def require_actual(file: ResultFile) -> None:
    if not file.has("actual"):
        raise ReportgenError(
            f"{file.name} has no column that is plainly the actual values; it has "
            f"{quote_all(file.table.names)}. Name one with {setting_for('actual')}, or give "
            "a file of them with `truth` (--truth)."
        )


def no_predictions(file: ResultFile) -> ReportgenError:
    if file.has("scores"):
        return file.column("scores").bad_value(0, "is a list. Save one number a row.")
    return ReportgenError(
        f"{file.name} has no column that is plainly the predictions; it has "
        f"{quote_all(file.table.names)}. Name one with {setting_for('predicted')} or "
        f"{setting_for('score')}."
    )
