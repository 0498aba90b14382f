"""YAML read as the text that was written, with the line of every value.

PyYAML's own typing would make `NO` false, `1.10` 1.1 and `010` 8, and let a repeated key win.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from reportgen.config.limits import MOST_BYTES, MOST_DEPTH
from reportgen.errors import ReportgenError
from reportgen.words import quote

Key = tuple[str | int, ...]
NOTHING = ("", "~", "null", "Null", "NULL")
TOO_LARGE = "is larger than the limit of 1 MB, counting each alias in full"


@dataclass
class Document:
    name: str
    data: Any = None
    lines: dict[Key, int] = field(default_factory=dict)
    _size: int = 0

    def _convert(self, node: yaml.Node, key: Key) -> Any:
        self.lines.setdefault(key, node.start_mark.line + 1)
        self._size += 2 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        if self._size > MOST_BYTES:
            raise ReportgenError(f"{self.name} {TOO_LARGE}.")
        if len(key) > MOST_DEPTH:
            raise RecursionError
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        assert isinstance(node, yaml.ScalarNode)
        in_list = bool(key) and isinstance(key[-1], int)
        return None if not node.style and node.value in NOTHING and not in_list else node.value

    def _mapping(self, node: yaml.MappingNode, key: Key) -> dict[str, Any]:
        written: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name, line = name_node.value, name_node.start_mark.line + 1
            if not isinstance(name, str):
                raise ReportgenError(f"{self.name}, line {line}: a key must be plain text.")
            if name in written:
                raise ReportgenError(
                    f"{self.name}, line {line}: the key {quote(name)} is already on line "
                    f"{self.lines[*key, name]}. Keep one of them."
                )
            self._size += len(name)
            self.lines[*key, name] = line
            written[name] = self._convert(value_node, (*key, name))
        inherited = written.pop("<<", [])
        merged: dict[str, Any] = {}
        for parent in reversed(inherited if isinstance(inherited, list) else [inherited]):
            if not isinstance(parent, dict):
                line = self.lines[*key, "<<"]
                raise ReportgenError(f"{self.name}, line {line}: `<<` takes an alias of a map.")
            merged |= parent
        return merged | written


def read_yaml(path: Path, name: str) -> Document:
    document = Document(name)
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise ReportgenError(f"{name} {TOO_LARGE}.")
        root = yaml.compose(content, Loader=yaml.BaseLoader)
        document.data = root and document._convert(root, ())
    except OSError as error:
        raise ReportgenError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    except RecursionError:
        raise ReportgenError(f"{name} is nested too deeply, or an alias holds itself.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise ReportgenError(
            f"{name}, line {line}: this is not valid YAML ({problem}). Indent with spaces, "
            "and put quotes around text that holds a colon or starts with a symbol."
        ) from None
    except yaml.YAMLError:
        raise ReportgenError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    return document
