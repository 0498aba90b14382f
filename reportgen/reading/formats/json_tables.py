"""JSON and JSON Lines. Numbers keep their written text, so that ids and labels stay exact."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from reportgen.config.limits import too_deep
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts
from reportgen.reading.formats.streams import UNDECODED, TextFile, wrong_encoding
from reportgen.reading.table import NO_HEADER, Table, Values, no_rows
from reportgen.words import quote, quote_all

Row = dict[str, Any]
_PUNCTUATION = re.compile(r"""[\s,:'"\[\]{}]|\.\.\.""")


def _without_repeats(pairs: list[tuple[str, Any]]) -> Row:
    row = {key.strip(): value for key, value in pairs}
    if len(row) < len(pairs):
        repeated = Counter(key.strip() for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {quote(repeated)} is there twice")
    return row


_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_without_repeats
)


def open_json(file: TextFile, one_a_line: bool) -> Table:
    lines = list(file.lines())
    for number, line in enumerate(lines, 1):
        if UNDECODED.search(line):
            raise wrong_encoding(f"{file.name}, line {number}", line.strip(), file.encoding)
    filled = [number for number, line in enumerate(lines, 1) if line.strip()]
    if not filled:
        raise no_rows(file.name)
    # The suffix can mislead: Hugging Face's datasets save JSON Lines as .json.
    first = lines[filled[0] - 1].strip()
    one_list = first.startswith("[") and (len(filled) == 1 or not first.endswith("]"))
    if not one_list and (one_a_line or (len(filled) > 1 and _is_whole_record(first))):
        rows = [_decode(lines[number - 1], file.name, number) for number in filled]
        return _table(file.name, rows, lambda row: f"line {filled[row]}")
    rows = _rows_in(_decode("".join(lines), file.name, None), file.name)
    return _table(file.name, rows, lambda row: f"record {row + 1:,}")


def _is_whole_record(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _decode(text: str, name: str, line: int | None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}, at character {error.colno})"
        line = line or error.lineno
    except ValueError as error:
        problem = str(error)
    except RecursionError:
        problem = "this is nested too deeply"
    raise ReportgenError(f"{name}{f', line {line}' if line else ''}: {problem}. Correct the file.")


def _rows_in(data: Any, name: str) -> list[Any]:
    if isinstance(data, list):
        return data
    parts = data if isinstance(data, dict) else {}
    lists = {key: value for key, value in parts.items() if isinstance(value, list)}
    tables = [rows for rows in lists.values() if rows and isinstance(rows[0], dict)]
    try:
        if lists.keys() >= {"columns", "data"} and not tables:
            rows = [_named(lists["columns"], row) for row in lists["data"]]
            if "index" not in lists:
                return rows
            return [{"": index} | row for index, row in zip(lists["index"], rows, strict=True)]
        if (
            len(tables) == 1
            and sum(len(values) == len(tables[0]) for values in lists.values()) == 1
        ):
            return tables[0]
        if lists:
            return [_named(list(lists), row) for row in zip(*lists.values(), strict=True)]
    except (ValueError, TypeError, RecursionError):
        raise ReportgenError(
            f"{name} is not a table: its lists differ in length, or a name is there twice. "
            "Give each column one name, and one value a row."
        ) from None
    maps = [value for value in parts.values() if isinstance(value, dict)]
    if maps and len(maps) == len(parts) and all(column.keys() == maps[0].keys() for column in maps):
        # pandas' default: a map of columns, each a map from the row's name to its value.
        return [{"": row} | {column: parts[column][row] for column in parts} for row in maps[0]]
    raise ReportgenError(
        f"{name} holds neither rows of predictions nor a metric that is known here; it has "
        f"{quote_all(parts) or 'no keys'}. Save a list of records, or see `reportgen metrics` for "
        "the names."
    )


def _named(names: list[Any], cells: Any) -> Row:
    return _without_repeats(list(zip(map(str, names), cells, strict=True)))


def _flat(row: Row, prefix: str = "") -> Row:
    """{"probs": {"cat": 0.9}} has the column probs.cat."""
    if not prefix and dict not in map(type, row.values()):
        return row
    flat: Row = {}
    for key, value in row.items():
        flat |= _flat(value, f"{prefix}{key}.") if type(value) is dict else {prefix + key: value}
    return flat


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_item, value))}]"
    return "" if value is None else str(value)


def _item(value: Any) -> str:
    """In quotes where it would not otherwise read as one item of a list."""
    if isinstance(value, str) and _PUNCTUATION.search(value):
        return json.dumps(value, ensure_ascii=False)
    return _text(value) or "nan"


def _table(name: str, items: list[Any], place: Callable[[int], str]) -> Table:
    if not items:
        raise no_rows(name)
    try:
        rows = [_flat(item) if isinstance(item, dict) else {NO_HEADER: item} for item in items]
    except RecursionError:
        raise too_deep(name) from None

    def read(names: Sequence[str]) -> Values:
        try:
            texts = {n: from_texts(_text(row.get(n)) for row in rows) for n in names}
        except RecursionError:
            raise too_deep(name) from None
        return {n: pa.chunked_array([own]) for n, own in texts.items()}

    return Table(name, list(dict.fromkeys(key for row in rows for key in row)), read, place)
