"""The config's model entries as named models, with globs expanded."""

import glob
import re
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path, PurePath
from typing import Any

from reportgen.config.loading import check_model_count
from reportgen.config.schema import Config, ModelEntry
from reportgen.config.yaml_text import Key
from reportgen.reading.labels import natural_order
from reportgen.reading.streams import uncompressed_name
from reportgen.words import did_you_mean, quote


@dataclass(frozen=True, eq=False)
class NamedModel:
    name: str
    entry: ModelEntry
    key: Key
    # The files or tables of its predictions: one, or one for each run or fold, by name.
    sources: dict[str, Any]


def expand(config: Config, pattern: Any, key: Key) -> list[Any]:
    """The paths that a glob matches, relative to the config. Anything else stands for itself."""
    if not isinstance(pattern, Path):
        return [pattern]
    pattern = pattern.expanduser()
    if (config.folder / pattern).exists():
        return [pattern]
    matches = glob.glob(str(pattern), root_dir=config.folder, recursive=True)
    if matches:
        return [Path(match) for match in sorted(matches, key=natural_order)]
    parent = (config.folder / pattern).parent
    hint = did_you_mean(pattern.name, (p.name for p in parent.glob("*"))) if parent.is_dir() else ""
    raise config.mistake(
        key,
        f"There is no file {pattern}. "
        + (hint if hint.startswith("Did") else f"Paths are relative to {config.folder.resolve()}."),
    )


def only_file(config: Config, pattern: Any, key: Key) -> Any:
    first, *others = expand(config, pattern, key)
    if others:
        raise config.mistake(key, f"{pattern} matches {len(others) + 1} files. Name one.")
    return first


def _parts(path: PurePath) -> list[str]:
    stem = uncompressed_name(path).stem
    return [*(part for part in path.parent.parts if part not in (path.anchor, "..")), stem]


def short_names(paths: list[PurePath]) -> list[str]:
    """For each path, the shortest run of its parts that tells all of them apart."""
    split = [_parts(path)[::-1] for path in paths]
    deepest = max(map(len, split), default=0)
    for length in range(1, deepest + 1):
        for start in range(deepest - length + 1):
            names = ["/".join(reversed(parts[start : start + length])) for parts in split]
            if all(names) and len(set(names)) == len(names):
                return names
    by_file_name = [path.name for path in paths]
    return by_file_name if len(set(by_file_name)) == len(paths) else list(map(str, paths))


def name_models(config: Config) -> list[NamedModel]:
    found: list[tuple[ModelEntry, Key, dict[str, Any]]] = []
    for index, entry in enumerate(config.models):
        key = ("models", index)
        if entry.runs or entry.folds:
            found.append((entry, key, _runs_or_folds(config, entry, key)))
        else:
            found += [(own, key, {}) for own in _one_model_a_file(config, entry, key)]
        check_model_count(config, len(found))
    names = iter(_default_names([(entry, own) for entry, _, own in found if entry.name is None]))
    models = []
    for entry, place, sources in found:
        name = entry.name or next(names)
        models.append(
            NamedModel(name, entry, place, sources if entry.file is None else {name: entry.file})
        )
    seen: set[str] = set()
    for model in models:
        if model.name in seen:
            raise config.mistake(
                model.key, f"Two models are named {quote(model.name)}. Give each its own `name`."
            )
        seen.add(model.name)
    return models


def _one_model_a_file(config: Config, entry: ModelEntry, key: Key) -> list[ModelEntry]:
    source = entry.source_key
    files = expand(config, getattr(entry, source), (*key, source))
    if len(files) > 1 and (entry.name or entry.validation is not None):
        raise config.mistake(
            key,
            f"{getattr(entry, source)} matches {len(files)} files, and each is a model of its "
            "own, so they cannot share a `name` or a `validation` file. List them one by one or, "
            "if they are one model's seeds or folds, give them as `runs` or `folds`.",
        )
    return [entry.model_copy(update={source: file}) for file in files]


def _runs_or_folds(config: Config, entry: ModelEntry, key: Key) -> dict[str, Any]:
    kind = entry.source_key
    key = (*key, kind)
    files = [file for given in getattr(entry, kind) for file in expand(config, given, key)]
    if len({(config.folder / f).resolve() if isinstance(f, Path) else id(f) for f in files}) < len(
        files
    ):
        raise config.mistake(key, f"`{kind}` has the same file twice. Keep one.")
    if entry.folds and len(files) < 2:
        raise config.mistake(
            key, "`folds` has a single fold. Give one file a fold or, for one test set, use `file`."
        )
    paths = [f if isinstance(f, Path) else Path(f"{kind[:-1]} {n}") for n, f in enumerate(files, 1)]
    return dict(zip(short_names(list(paths)), files, strict=True))


def _own_path(entry: ModelEntry, several: dict[str, Any], number: int) -> Path:
    """Of several files, what their paths share: results/v2 for results/v2/seed*.csv."""
    sources = list(several.values()) or [getattr(entry, entry.source_key)]
    paths = [source.as_posix() if isinstance(source, Path) else "" for source in sources]
    shared = commonprefix(paths)  # noqa: RUF071 (part of a file's name is wanted too)
    if len(paths) > 1:
        shared = re.sub(r"(?i)[\W_]*((seed|run|fold|split)s?[\W_]*\d*)?$", "", shared, count=1)
    return Path(shared or f"model {number}")


def _default_names(models: list[tuple[ModelEntry, dict[str, Any]]]) -> list[str]:
    paths = [_own_path(entry, several, n) for n, (entry, several) in enumerate(models, 1)]
    columns = [entry.columns.predicted or entry.columns.score for entry, _ in models]
    if len(set(paths)) < len(paths) and all(columns):
        return list(map(str, columns))
    return short_names(list(paths))
