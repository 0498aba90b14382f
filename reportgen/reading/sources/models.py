"""The config's model entries as named models, with globs expanded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path
from typing import Any

from reportgen.config.address import Address
from reportgen.config.columns import Columns, listed
from reportgen.config.limits import check_names, check_seed_count
from reportgen.config.loading import check_model_count
from reportgen.config.schema import Config, MlflowRun, ModelEntry
from reportgen.config.yaml_text import Key
from reportgen.errors import ReportgenError
from reportgen.reading.reported.figures import Reported
from reportgen.reading.sources.git import Revision
from reportgen.reading.sources.git_range import commits_in
from reportgen.reading.sources.mlflow_runs import LoggedRun
from reportgen.reading.sources.paths import expand, short_names
from reportgen.reading.test_sets.patterns import as_glob
from reportgen.words import quote

# An MLflow run's id, and the start of it that names a model.
_RUN_ID = re.compile("^([0-9a-f]{8})[0-9a-f]{24}$")


@dataclass(frozen=True, eq=False)
class ModelSource:
    """A model before its files are read. `key` is its place in the config."""

    name: str
    entry: ModelEntry
    key: Key
    # The files or tables of its predictions: one, or one for each run or fold, by name.
    sources: dict[str, Any]
    revision: Revision | None = None
    # Its figures, once its file has been read and has no predictions.
    reported: Reported | None = None
    logged: LoggedRun | None = None

    @property
    def files_key(self) -> Key:
        """The place in the config that names its files."""
        return (*self.key, self.entry.source_key)

    def columns(self, config: Config) -> Columns:
        """The entry's own, over the shared ones."""
        return self.entry.columns.over(config.columns)

    def where(self, config: Config) -> dict[str, list[str]]:
        return (config.where or {}) | (self.entry.where or {})

    def own_config(self, config: Config) -> Config:
        """With its `columns` and its `where` in place of the shared ones."""
        keys = {"columns": self.columns(config), "where": self.where(config)}
        return config.model_copy(update=keys)


def name_models(config: Config) -> list[ModelSource]:
    found: list[tuple[ModelEntry, Key, dict[str, Any]]] = []
    entries = [
        (("models", index), each)
        for index, entry in enumerate(config.models)
        for each in _one_entry_a_commit(config, entry, ("models", index, "revisions"))
    ]
    revisions: dict[str | None, Revision] = {
        entry.revision: Revision(config.folder, entry.revision)
        for _, entry in entries
        if entry.revision
    }
    for key, entry in entries:
        revision = revisions.get(entry.revision)
        if entry.mlflow:
            found.append((entry, key, {}))
        elif entry.runs or entry.folds:
            found.append((entry, key, _runs_or_folds(config, entry, key, revision)))
        else:
            found += [
                (single, key, {}) for single in _one_model_a_file(config, entry, key, revision)
            ]
        check_model_count(config, len(found))
    names = iter(
        _default_names([(entry, files) for entry, _, files in found if entry.name is None])
    )
    models = []
    for entry, place, sources in found:
        name = entry.name or next(names)
        files = sources if entry.file is None else {name: entry.file}
        models.append(ModelSource(name, entry, place, files, revisions.get(entry.revision)))
    check_names_differ(config, models)
    return models


@contextmanager
def _at(config: Config, key: Key) -> Iterator[None]:
    """A message gains the line of this key."""
    try:
        yield
    except ReportgenError as error:
        raise config.mistake(key, str(error)) from None


def _one_entry_a_commit(config: Config, entry: ModelEntry, key: Key) -> list[ModelEntry]:
    if entry.revisions is None:
        return [entry]
    source = getattr(entry, entry.source_key)
    with _at(config, key):
        paths = source if isinstance(source, list) else [source]
        commits = commits_in(config.folder, list(map(as_glob, paths)), entry.revisions)
    check_model_count(config, len(commits))
    entries = []
    for commit in commits:
        keys = {"name": commit.name, "revision": commit.name, "date": commit.date.isoformat()}
        # Parameters and logs may have been kept only from some later commit on.
        there = Revision(config.folder, commit.id)
        side_files = {own: getattr(entry, own) for own in ("params", "measures", "log")}
        absent = [
            k for k, path in side_files.items() if isinstance(path, Path) and not there.exists(path)
        ]
        entries.append(entry.model_copy(update=keys | dict.fromkeys(absent)))
    return entries


def check_names_differ(config: Config, models: list[ModelSource]) -> None:
    """Refuse two models of one name, and a name that is too long."""
    seen: set[str] = set()
    for model in models:
        with _at(config, model.key):
            check_names([model.name], "model")
        if model.name in seen:
            raise config.mistake(
                model.key, f"Two models are named {quote(model.name)}. Give each its own `name`."
            )
        seen.add(model.name)


def _one_model_a_file(
    config: Config, entry: ModelEntry, key: Key, revision: Revision | None
) -> list[ModelEntry]:
    source = entry.source_key
    files = expand(config, getattr(entry, source), (*key, source), revision)
    if len(files) > 1 and (entry.name or entry.validation is not None):
        raise config.mistake(
            key,
            f"{getattr(entry, source)} matches {len(files)} files, and each is a model of its "
            "own, so they cannot share a `name` or a `validation` file. List them one by one or, "
            "if they are one model's seeds or folds, give them as `runs` or `folds`.",
        )
    return [entry.model_copy(update={source: file}) for file in files]


def _runs_or_folds(
    config: Config, entry: ModelEntry, key: Key, revision: Revision | None
) -> dict[str, Any]:
    kind = entry.source_key
    key = (*key, kind)
    files = [file for glob in getattr(entry, kind) for file in expand(config, glob, key, revision)]
    if entry.runs:
        with _at(config, key):
            check_seed_count(len(files), "`runs`")
    distinct = {(config.folder / f).resolve() if isinstance(f, Path) else id(f) for f in files}
    if len(distinct) < len(files):
        raise config.mistake(key, f"`{kind}` has the same file twice. Keep one.")
    if entry.folds and len(files) < 2:
        raise config.mistake(
            key, "`folds` has a single fold. Give one file a fold or, for one test set, use `file`."
        )
    paths = [f if isinstance(f, Path) else Path(f"{kind[:-1]} {n}") for n, f in enumerate(files, 1)]
    return dict(zip(short_names(paths), files, strict=True))


def _path_to_name_by(entry: ModelEntry, several: dict[str, Any], number: int) -> Path:
    """Of several files, what their paths share: results/v2 for results/v2/seed*.csv."""
    sources = list(several.values()) or [getattr(entry, entry.source_key)]
    sources = [Path(str(source)) if isinstance(source, Address) else source for source in sources]
    paths = [source.as_posix() if isinstance(source, Path) else "" for source in sources]
    shared = commonprefix(paths)  # noqa: RUF071 (part of a file's name is wanted too)
    if len(paths) > 1:
        shared = re.sub(r"(?i)[\W_]*((seed|run|fold|split)s?[\W_]*\d*)?$", "", shared, count=1)
    return Path(shared or f"model {number}")


def _default_names(models: list[tuple[ModelEntry, dict[str, Any]]]) -> list[str]:
    from_files = iter(_file_names([model for model in models if not model[0].mlflow]))
    runs = (entry.mlflow for entry, _ in models)
    return [_run_name(run) if run else next(from_files) for run in runs]


def _run_name(run: MlflowRun) -> str:
    """For a whole experiment, it serves only until its runs are known."""
    return (
        _RUN_ID.sub(r"\1", run.run) if run.run else f"{run.experiment} {run.filter or ''}".strip()
    )


def _file_names(models: list[tuple[ModelEntry, dict[str, Any]]]) -> list[str]:
    paths = [_path_to_name_by(entry, several, n) for n, (entry, several) in enumerate(models, 1)]
    versions = [f"@{entry.revision}" if entry.revision else "" for entry, _ in models]
    picked = [_what_it_picks(entry) for entry, _ in models]
    if len(set(zip(paths, versions, strict=True))) < len(paths) and all(picked):
        names = picked
    else:
        distinct = list(dict.fromkeys(paths))
        short = dict(zip(distinct, short_names(distinct), strict=True))
        names = [short[path] for path in paths]
    return [name + version for name, version in zip(names, versions, strict=True)]


def _what_it_picks(entry: ModelEntry) -> str:
    """The rows and columns of a file that several entries name."""
    values = [value for values in (entry.where or {}).values() for value in values]
    return " / ".join([*values, *listed(entry.columns.predicted or entry.columns.score)])


def check_validation_has_test(config: Config, models: list[ModelSource]) -> None:
    for model in models:
        if model.entry.validation is not None and not model.sources:
            raise config.mistake(
                (*model.key, "validation"),
                f"{model.name} has no predictions to apply a threshold to. Remove `validation`.",
            )
