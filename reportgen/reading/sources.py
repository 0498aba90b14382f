"""The config's model entries as named models, with globs expanded."""

import glob
from dataclasses import dataclass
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
    found: list[tuple[ModelEntry, Key]] = []
    for index, entry in enumerate(config.models):
        source = "metrics_file" if entry.file is None else "file"
        files = expand(config, getattr(entry, source), ("models", index, source))
        if len(files) > 1 and (entry.name or entry.validation is not None):
            raise config.mistake(
                ("models", index),
                f"{getattr(entry, source)} matches {len(files)} files, and each is a model of its "
                "own, so they cannot share a `name` or a `validation` file. List them one by one.",
            )
        found += [(entry.model_copy(update={source: file}), ("models", index)) for file in files]
        check_model_count(config, len(found))
    unnamed = [(entry, key) for entry, key in found if entry.name is None]
    names = iter(_default_names([entry for entry, _ in unnamed]))
    models = [NamedModel(entry.name or next(names), entry, key) for entry, key in found]
    seen: set[str] = set()
    for model in models:
        if model.name in seen:
            raise config.mistake(
                model.key, f"Two models are named {quote(model.name)}. Give each its own `name`."
            )
        seen.add(model.name)
    return models


def _default_names(entries: list[ModelEntry]) -> list[str]:
    sources = [entry.metrics_file if entry.file is None else entry.file for entry in entries]
    paths = [s if isinstance(s, Path) else Path(f"model {n}") for n, s in enumerate(sources, 1)]
    columns = [entry.columns.predicted or entry.columns.score for entry in entries]
    if len(set(paths)) < len(paths) and all(columns):
        return list(map(str, columns))
    return short_names(list(paths))
