"""The flags that stand for config keys: from a command to settings, and back."""

import inspect
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

from typer import Option

from reportgen.commands.credentials import without_credentials
from reportgen.config.address import Address
from reportgen.errors import ReportgenError, as_yaml, nested
from reportgen.words import printable, quote


class Flag(NamedTuple):
    key: str
    # Empty for a switch, which takes no value.
    metavar: str
    help: str
    repeated: bool = False


FLAGS = {
    "task": Flag("task", "T", "Such as binary, regression, scores or ranking."),
    "context": Flag("context", "C", "precision-first, recall-first or balanced."),
    "positive": Flag("positive", "LABEL", "The class to detect."),
    "truth": Flag("truth", "FILE", "A file of the actual values."),
    "id": Flag("columns.id", "COL", "The column of row ids, or each part of an id.", True),
    "actual": Flag("columns.actual", "COL", "The column of actual values."),
    "predicted": Flag("columns.predicted", "COL", "A model's predictions, or a pattern.", True),
    "score": Flag("columns.score", "COL", "The positive class's score, or a pattern.", True),
    "value": Flag("columns.value", "COL", "An item's score: a number, or pass or fail.", True),
    "model": Flag("columns.model", "COL", "The column that names each row's model."),
    "where": Flag("where", "COL=VALUE", "Use only the rows that hold this value.", True),
    "ignore": Flag("ignore", "VALUE", "An actual value that means: not labelled.", True),
    "time": Flag("columns.time", "COL", "The column of dates or periods."),
    "group": Flag("columns.group", "COL", "Rows that share a value are not independent."),
    "fold": Flag("columns.fold", "COL", "The column of cross-validation folds."),
    "repeat": Flag("columns.repeat", "COL", "The column of cross-validation repeats."),
    "weight": Flag("columns.weight", "COL", "The column of sampling weights."),
    "test_set": Flag("columns.test_set", "COL", "The column that names each row's test set."),
    "history": Flag("history", "", "The models are versions, oldest first."),
    "slice": Flag("slices", "COL", "Compare in each of its values.", True),
    "find_slices": Flag("find_slices", "", "Search for where the model got worse."),
    "set": Flag("", "KEY=VALUE", "Any other config key, such as missing=drop.", True),
}
# The keys that hold a file's own labels and column names, which may look like URLs.
_OF_THE_DATA = ("columns", "costs", "ignore", "labels", "positive", "slices", "where")
_YAML_STARTS = ("[", "{", '"')
# A metric's cutoff, as in ndcg@10, is no host.
_BEFORE_A_HOST = re.compile(r"^.*(?=@(?!\d+([\s,}\]]|$)))", re.DOTALL)
_BY_KEY = {flag.key: name for name, flag in FLAGS.items()}


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def with_config_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Declare every flag to Typer, for a command that takes them as `**flags`."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                list[str] | None if flag.repeated else (str if flag.metavar else bool) | None,
                Option(_option(name), metavar=flag.metavar or None, help=flag.help),
            ],
        )
        for name, flag in FLAGS.items()
    ]
    command.__dict__["__signature__"] = signature.replace(parameters=[*own, *added])
    return command


@dataclass(frozen=True)
class Request:
    """What a command asks for: its files, its settings by dotted key, and its other arguments."""

    files: list[str]
    settings: dict[str, Any]
    others: tuple[str, ...] = ()

    @classmethod
    def from_flags(cls, files: list[str], flags: Mapping[str, Any], *others: str) -> Self:
        settings = {
            FLAGS[name].key: value for name, value in flags.items() if value not in (None, [])
        }
        where: dict[str, list[str]] = {}
        for column, value in _pairs("where", settings.pop("where", [])):
            where.setdefault(column, []).append(value)
        keys = {key: _value(key, text) for key, text in _pairs("set", settings.pop("", []))}
        return cls(files, keys, others).with_settings(
            settings | ({"where": where} if where else {})
        )

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        merged = self.settings | dict(settings)
        if isinstance(self.settings.get("where"), dict) and "where" in settings:
            merged["where"] = self.settings["where"] | settings["where"]
        return replace(self, settings=merged)

    def config_keys(self) -> dict[str, Any]:
        return nested(self.settings) | {"models": self.files}

    def public(self) -> Self:
        """Without credentials, so that it may be printed or saved."""
        settings = {
            key: value if key.partition(".")[0] in _OF_THE_DATA else without_credentials(value)
            for key, value in self.settings.items()
        }
        if isinstance(scheduler := settings.get("scheduler"), str):  # It needs no scheme.
            settings["scheduler"] = str(Address(scheduler))
        return replace(self, files=without_credentials(self.files), settings=settings)

    def command(self, name: str) -> str:
        """As a POSIX shell takes it, and without credentials."""
        shown = self.public()
        files = [f"./{file}" if file.startswith("-") else file for file in shown.files]
        flags = [word for key, value in shown.settings.items() for word in _words(key, value)]
        return " ".join(map(_quoted, ["reportgen", name, *files, *flags, *self.others]))


def _pairs(flag: str, given: list[str]) -> Iterator[tuple[str, str]]:
    for text in given:
        name, equals, value = text.partition("=")
        if not (name and equals) or "://" in name:
            example = "split=test" if flag == "where" else "missing=drop"
            raise ReportgenError(
                f"--{flag} takes {FLAGS[flag].metavar}, such as {example}, not {_faulty(text)}."
            )
        yield name, value


def _value(key: str, text: str) -> Any:
    """Text, unless it is a YAML list, map or quoted string."""
    if key == "models":
        raise ReportgenError("--set cannot give `models`. List the files, or write a config.")
    if not text.startswith(_YAML_STARTS):
        return text
    import yaml

    try:
        return yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise ReportgenError(f"--set {key}: {_faulty(text)} is not a YAML list or map.") from None


def _faulty(text: str) -> str:
    """Quoted. A scheduler's address has no scheme to show where its login starts."""
    return quote(_BEFORE_A_HOST.sub("…", without_credentials(text)))


def _words(key: str, value: Any) -> Iterator[str]:
    name, texts = _BY_KEY.get(key, ""), _listed(value)
    if name and not FLAGS[name].metavar and value is True:
        yield _option(name)
        return
    if key == "where" and not any("=" in column for column in value):
        texts = [f"{column}={one}" for column in value for one in _listed(value[column])]
    elif not name or not FLAGS[name].metavar or isinstance(value, Mapping):
        plain = isinstance(value, str | os.PathLike) and not str(value).startswith(_YAML_STARTS)
        name, texts = "set", [f"{key}={value if plain else as_yaml(value)}"]
    for text in texts:
        yield from [f"{_option(name)}={text}"] if text.startswith("-") else [_option(name), text]


def _listed(value: Any) -> list[str]:
    return list(map(str, value if isinstance(value, list | tuple) else [value]))


def _quoted(word: str) -> str:
    """Control characters are spelt out, so that they cannot steer the terminal."""
    if printable(word) == word:
        return shlex.quote(word)
    octets = (chr(b) if b < 128 and chr(b).isalnum() else f"\\{b:03o}" for b in os.fsencode(word))
    return f"$'{''.join(octets)}'"
