"""Files of names and values: a model's parameters, measures or reported metrics."""

import json
from pathlib import Path
from typing import Any

from reportgen.config.limits import MOST_BYTES, check_depth
from reportgen.config.yaml_text import read_yaml
from reportgen.errors import ReportgenError
from reportgen.reading.table import unreadable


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
        data = json.loads(path.read_bytes(), parse_float=str, parse_constant=str)
    except (OSError, ValueError, RecursionError) as error:
        raise unreadable(name, error) from None
    check_depth(data, name)
    return data


def as_map(document: Any) -> dict[Any, Any] | None:
    """A map, or a list that holds just one."""
    data = document[0] if isinstance(document, list) and len(document) == 1 else document
    return data if isinstance(data, dict) else None


def read_map(path: Path, name: str) -> dict[str, str]:
    if (data := as_map(read_document(path, name))) is None:
        raise ReportgenError(f"{name} should be a map of names to values, such as {{depth: 6}}.")
    return flatten(data)
