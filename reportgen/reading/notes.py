"""What reading took the files to mean, in sentences that a reader can check."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from reportgen.config.schema import Config
from reportgen.data import Design
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.unused_columns import describe_unused_folds
from reportgen.reading.parser import Parser
from reportgen.reading.shapes.views import view
from reportgen.reading.sources.models import ModelSource
from reportgen.words import join, quote

NOT_PAIRED = "The models were tested on different rows, so comparisons are not paired."
SHARED = "The test rows differ, so each pair of models is compared on the ids that it shares."
FIGURES_ONLY = "The files hold figures only, so there are no intervals and no verdict."
ROLE_WORDS = {
    "actual": "actual value",
    "predicted": "prediction",
    "scores": "class scores",
    "confidence": "confidence in the predicted class",
}


def describe_files(
    config: Config, task: str, parser: Parser, files: list[ResultFile], names: dict[str, str]
) -> list[str]:
    """The task and the columns. `names` are the files' names as a report may show them."""
    stated = config.task and "task" in config.model_fields_set
    settled = f"Task: {task}{'' if stated else ' (inferred)'}. {parser.describe(config)}"
    return [settled.strip(), *_describe_columns(files, names)]


def _describe_columns(files: list[ResultFile], names: dict[str, str]) -> list[str]:
    by_file: dict[str, list[ResultFile]] = defaultdict(list)
    for file in (file for file in files if not file.table.derived):
        by_file[file.table.whole.name].append(file)
    alike: dict[str, list[str]] = defaultdict(list)
    for name, own in by_file.items():
        alike[_describe_roles(own)].append(names.get(name, name))
    if len(alike) == 1:
        return [f"Columns: {next(iter(alike))}."]
    return [f"Columns of {join(dict.fromkeys(n), most=3)}: {roles}." for roles, n in alike.items()]


def _describe_roles(models: list[ResultFile]) -> str:
    """Of the models in one file."""
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for file in models:
        for role, name in file.roles.items():
            if not (role == "id" and file.only_row_numbers):
                columns[ROLE_WORDS.get(role, role.partition(" ")[0])][quote(name)] = None
        for label, name in file.class_columns.items():
            columns["class scores"][f"{quote(name)} for {label}"] = None
    roles = sorted(columns, key=lambda role: role not in ("id", ROLE_WORDS["actual"]))
    return ", ".join(f"{role} {join(columns[role], most=4)}" for role in roles)


def describe_unused(parser: Parser, files: list[ResultFile]) -> list[str]:
    """A column that one of a file's models uses is not unused by the others."""
    used: dict[str, set[str]] = defaultdict(set)
    for file in files:
        used[file.table.whole.name] |= set(file.table.names) - set(file.spare)
    reserved = {name: frozenset(columns) for name, columns in used.items()}
    return parser.describe_unused(
        [replace(f, table=view(f.table, reserved=reserved[f.table.whole.name])) for f in files]
    )


def describe_resampling(design: Design, files: list[ResultFile]) -> list[str]:
    if not design.repeated:
        return [] if design.folds else describe_unused_folds(files)
    if any(file.has("repeat") for file in files):
        return []
    folds = f", in {len(design.folds)} folds" if design.folds else ""
    return [f"The same rows recur, so they are read as {design.repeats:.3g} repeats{folds}."]


def describe_tables(files: list[ResultFile]) -> list[str]:
    """Each of the tables' own notes once, with the files that it is about unless all are."""
    about: dict[str, dict[str, None]] = defaultdict(dict)
    for table in (file.table for file in files):
        for note in table.notes:
            about[note][table.whole.name] = None
    every = len({file.table.whole.name for file in files})
    return [n if len(of) == every else f"{join(of, most=3)}: {n}" for n, of in about.items()]


def with_public_names(notes: Iterable[str], names: dict[str, str]) -> tuple[str, ...]:
    """`names` are the files' names as a report may show them."""
    private = sorted((name for name in names if names[name] != name), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, private)) or "(?!)")
    return tuple(pattern.sub(lambda found: names[found[0]], note) for note in notes)


def describe_origins(models: list[ModelSource]) -> list[str]:
    """Branches move and run names repeat, so the report says what they stood for."""
    single = (model.revision for model in models if model.revision and not model.entry.revisions)
    sentences = [
        f"The revision {quote(revision.name)} is commit {commit[:12]}."
        for revision in dict.fromkeys(single)
        for commit in revision.commits.values()
    ]
    for model in models:
        if (run := model.logged) and run.title is None:
            state = "" if run.status == "FINISHED" else f", whose status is {run.status}"
            caveat = "" if run.predictions else " No predictions were read, only its metrics."
            sentences.append(f"{model.name} is the MLflow run {run.id}{state}.{caveat}")
    return sentences


def describe_figures(design: Design) -> tuple[str, ...]:
    if not design.folds:
        return (FIGURES_ONLY,)
    repeats = " So many are taken for repeats of 5 folds." * design.repeated
    return (f"Intervals come from the figures of {len(design.folds)} folds.{repeats}",)


def describe_first_lines(files: list[ResultFile]) -> list[str]:
    """Beside any other file, the number of rows shows whether a first 0 is a value."""
    if not all(file.table.starts_with_zero for file in files):
        return []
    return [
        "Every file starts with the line “0”, which was read as a value. If it is the header that "
        "pandas gives an unnamed Series, there is one row too many: change it to y_true or y_pred."
    ]


def describe_matching(design: Design, by_id: bool, files: int, folds: bool) -> list[str]:
    if design.shared:
        return [
            SHARED + " Files without ids share none, unless all actual values agree." * (not by_id)
        ]
    if not design.paired:
        return [NOT_PAIRED]
    if files < 2:
        return []
    matched = "Rows matched within each fold" if folds else "Rows matched"
    return [f"{matched} by id." if by_id else f"{matched} by position: not every file has ids."]
