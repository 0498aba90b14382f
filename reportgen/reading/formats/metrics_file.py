"""Files of names and values: a model's parameters, or the metrics that it reported."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reportgen.config.yaml_text import MOST_BYTES, read_yaml
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.formats.readers import open_table
from reportgen.reading.table import unreadable
from reportgen.words import quote, quote_all

# A file may report a metric on several splits. Those in front are preferred; training never counts.
SPLITS = ("test", "", "eval", "val", "valid", "validation", "dev")


def flatten(values: dict[Any, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, dict) and value:
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = as_text(value)
    return flat


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_text, value))}]"
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def read_document(path: Path, name: str) -> Any:
    """JSON or YAML, with fractions as they were written."""
    if path.suffix.lower() != ".json":
        return read_yaml(path, name).data
    if path.stat().st_size > MOST_BYTES:
        raise ReportgenError(f"{name} is larger than the limit of 1 MB for a file of figures.")
    try:
        return json.loads(path.read_bytes(), parse_float=str, parse_constant=str)
    except (OSError, ValueError, RecursionError) as error:
        raise unreadable(name, error) from None


def read_map(path: Path, name: str) -> dict[str, str]:
    data = read_document(path, name)
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if not isinstance(data, dict):
        raise ReportgenError(f"{name} should be a map of names to values, such as {{depth: 6}}.")
    return flatten(data)


def read_metrics(path: Path, name: str, encoding: str, known: Catalogue) -> dict[str, float]:
    if path.suffix.lower() in (".json", ".yaml", ".yml"):
        return known_metrics(read_map(path, name).items(), name, known)
    table = open_table(path, name, encoding, {"metric": "name", "value": "value"})
    table.load(table.names)
    if table.rows == 1 and any(map(known.lookup, table.names)):
        pairs = [(n, to_numbers(table.column(n))[0]) for n in table.names if known.lookup(n)]
    elif len(table.names) == 2:
        labels, values = map(table.column, table.names)
        pairs = list(zip(labels.values.to_pylist(), to_numbers(values), strict=True))
    else:
        raise ReportgenError(f"{name} should have two columns: a metric's name and its value.")
    return known_metrics(pairs, name, known)


def known_metrics(
    pairs: Iterable[tuple[Any, Any]], name: str, known: Catalogue
) -> dict[str, float]:
    """The figures whose names are in the catalogue, from the split that comes first."""
    figures = [(str(label), str(value)) for label, value in pairs]
    by_split: dict[str, dict[str, float]] = {}
    for written, text in figures:
        key = written.strip().lower().replace("/", ".").removeprefix("metrics.")
        for split in SPLITS:
            rest = key[len(split) + 1 :] if split else key
            in_split = not split or key.startswith((f"{split}_", f"{split}."))
            if in_split and (metric := known.lookup(rest)):
                value = _figure(text, written, name)
                if by_split.setdefault(split, {}).setdefault(metric.name, value) is not value:
                    raise ReportgenError(f"{name} gives {quote(metric.name)} twice. Keep one.")
    if not by_split:
        raise ReportgenError(
            f"{name} has no metric that is known here; it has {quote_all(dict(figures))}. "
            "`reportgen metrics` lists the names."
        )
    return by_split[min(by_split, key=SPLITS.index)]


def _figure(text: str, written: str, name: str) -> float:
    try:
        return math.nan if text.strip().lower() in MISSING else float(text)
    except ValueError:
        raise ReportgenError(f"{name}: {quote(written)} is {quote(text)}, not a number.") from None
