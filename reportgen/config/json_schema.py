"""The config's JSON Schema, for editors and for the reference page."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from reportgen.config.fields import Section
from reportgen.config.schema import Config
from reportgen.config.vocabulary import Vocabulary


def json_schema(vocabulary: Vocabulary) -> dict[str, Any]:
    schema = Config.model_json_schema()
    for section in Section.__subclasses__():
        own = schema if section is Config else schema["$defs"][section.__name__]
        for name, text in _docstrings(section):
            own["properties"][section.model_fields[name].alias or name]["description"] = text
    task, sections = (schema["properties"][key]["anyOf"][0] for key in ("task", "sections"))
    task["enum"], sections["items"]["enum"] = vocabulary.tasks, vocabulary.sections
    return schema


def _docstrings(section: type[Section]) -> Iterator[tuple[str, str]]:
    """Of each key. Pydantic can read them too, but would then do so at every start."""
    (definition,) = ast.parse(inspect.getsource(section)).body
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                yield name, inspect.cleandoc(text)
