"""Which columns hold an item's values, and one row for each item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array, ratio
from reportgen.config.columns import Columns, listed
from reportgen.config.schema import Config
from reportgen.data import Columns as Arrays
from reportgen.data import Outputs, Setting
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import from_numpy, to_numpy, whole
from reportgen.reading.columns import column_names
from reportgen.reading.columns.column_names import (
    ITEM_HASH,
    NO_ANSWER,
    folded,
    usual_role,
    value_role,
)
from reportgen.reading.columns.ids import integer_keys, to_ids
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import find_column
from reportgen.reading.parser import Parser
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.output_names import read_name
from reportgen.reading.shapes.values import categories, coded
from reportgen.reading.shapes.views import view, with_rows
from reportgen.reading.structure.recurring_ids import recur
from reportgen.reading.table import NO_HEADER, Table, Values
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.tasks.items.values import to_values
from reportgen.tasks.scores.values import plainly_values, readable
from reportgen.words import counted, did_you_mean, quote, quote_all

# These are folded.
REPEATS = ("epoch", "repeat", "rep", "repetition", "attempt", "trial", "rollout", "sampleidx")
TEXTS = {
    "text": ("text", "question", "prompt", "input", "problem", "instruction", "query", "source"),
    "answer": (
        "response",
        "completion",
        "output",
        "generation",
        "modelanswer",
        "prediction",
        "answer",
    ),
}


@dataclass(frozen=True, eq=False)
class ItemValues(Setting):
    names: tuple[str, ...] = ()
    lower_is_better: frozenset[str] = frozenset()


def _find(names: Sequence[str], usual: Sequence[str]) -> str | None:
    return next((name for each in usual for name in names if folded(name) == each), None)


@dataclass(frozen=True, eq=False)
class ScoresParser(Parser):
    needs_actual = False

    setting: ItemValues
    with_texts: bool = False

    @classmethod
    def recognises(cls, config: Config, table: Table, truth: Table | None) -> bool:
        if any(own.value for own in (config.columns, *(model.columns for model in config.models))):
            return True
        columns = config.columns
        if truth or columns.actual or columns.predicted or columns.score or config.positive:
            return False
        roles = {
            usual_role(n) or (not read_name(n).vague and read_name(n).role) for n in table.names
        }
        has_id = columns.id or _find(table.names, column_names.ITEM_IDS)
        return bool(
            has_id and not roles & {"actual", "predicted"} and plainly_values(table, table.names)
        )

    @classmethod
    def columns_in(cls, config: Config, table: Table, columns: Columns) -> Columns:
        if config.truth is not None:
            raise config.mistake(("truth",), "Scores of items need no `truth`. Remove it.")
        for role in ("actual", "predicted", "score", "scores", "confidence"):
            if getattr(columns, role):
                problem = f"Scores of items have no use for `columns.{role}`. Use `columns.value`."
                raise config.mistake(("columns", role), problem)
        free = ModelTable(table, columns, tuple(config.slice_columns)).free
        free = [name for name in free if name not in (config.where or ())]
        found: dict[str, Any] = {"id": columns.id or _find(free, column_names.ITEM_IDS)}
        found["repeat"] = columns.repeat or (found["id"] and _find(free, REPEATS))
        free = [name for name in free if name not in found.values()]
        columns = columns.model_copy(
            update=found | {"value": columns.value or _values(config, table, free)}
        )
        _check_one_test_set(table, columns, free)
        return columns

    @classmethod
    def to_items(
        cls, config: Config, tables: list[ModelTable], truth: ModelTable | None
    ) -> list[ModelTable]:
        return list(map(_averaged, tables))

    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        if not config.task:
            return None
        names = _shared_names(files)
        known = {name.casefold(): name for name in names}
        for name in config.lower_is_better:
            if name.casefold() not in known and "lower_is_better" in config.model_fields_set:
                problem = f"No value is named {quote(name)}. {did_you_mean(name, names)}"
                raise config.mistake(("lower_is_better",), problem)
        lower = frozenset(known.get(name.casefold(), name) for name in config.lower_is_better)
        parser = cls(ItemValues(names, lower), bool(config.examples))
        return parser, [_with_names(file, names) for file in files]

    @classmethod
    def setting_without_rows(cls, config: Config) -> ItemValues:
        return ItemValues()

    def has_target(self, file: ResultFile) -> bool:
        return ITEM_HASH in file.table.names

    def target(self, file: ResultFile) -> Arrays:
        hashes = whole(file.table.column(ITEM_HASH).values.cast(pa.large_string()))
        return {"hash": (integer_keys(hashes).view(np.uint64) >> np.uint64(40)).astype(np.int32)}

    def show(self, value: Any) -> str:
        return f"{value:06x}"

    def explain_mismatch(self, targets: Sequence[tuple[str, Arrays]]) -> str:
        return (
            "So the models did not see the same items under these ids. Run both on one version of "
            "the dataset, or set `paired: shared` to compare them on the items that are the same."
        )

    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        roles, table = map(value_role, self.setting.names), file.table
        columns = {role: to_values(file.column(role)) for role in roles if file.has(role)}
        if NO_ANSWER in table.names:
            columns[NO_ANSWER] = to_values(table.column(NO_ANSWER))
        found = {
            kind: _find(file.unused, usual) for kind, usual in TEXTS.items() if self.with_texts
        }
        texts = {kind: whole(table.column(name).values) for kind, name in found.items() if name}
        plain = {
            k: own.cast(pa.large_string())
            for k, own in texts.items()
            if not pa.types.is_nested(own.type)
        }
        return Outputs(columns, texts=plain)

    def describe(self, config: Config) -> str:
        lower = [name for name in self.setting.names if name in self.setting.lower_is_better]
        return f"Lower is better for {quote_all(lower)}." if lower else ""

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        unused = dict.fromkeys(
            name for file in files for name in plainly_values(file.table, file.spare)
        )
        return [f"Not used: {quote_all(unused)}. Name each value with `columns.value`."] * bool(
            unused
        )


def _values(config: Config, table: Table, free: list[str]) -> list[str]:
    """Those that are plainly values or that the config judges by, or else all that could be."""
    judged = [config.decide_by, *(config.metrics or ()), *(each.metric for each in config.require)]
    named = [
        find_column(table, getattr(n, "written", n))
        for n in (*judged, *config.lower_is_better)
        if n
    ]
    found = list(dict.fromkeys([*plainly_values(table, free), *(n for n in named if n in free)]))
    scores = [name for name in free if folded(name) in ("score", "value") or name == NO_HEADER]
    others = (name for name in free if folded(name) not in column_names.ROW_NUMBERS)
    found = [*(n for n in scores if n not in found), *found] or [
        n for n in others if readable(table, n) is not None
    ]
    if not found:
        raise ReportgenError(
            f"{table.name} has no column of numbers, or of pass and fail; it has "
            f"{quote_all(table.names)}. Name one with `columns.value` (or --value)."
        )
    return [name for name in found if name]


def _ids(table: Table, columns: Columns) -> pa.Array | None:
    if not isinstance(columns.id, str) or (name := find_column(table, columns.id)) is None:
        return None
    table.keep_as_written([name])
    return to_ids(table.column(name))


def _check_one_test_set(table: Table, columns: Columns, free: list[str]) -> None:
    """Ids start again in each task of a suite."""
    column = _find(free, (*column_names.TEST_SETS, "subset", "subject"))
    if column is None or columns.test_set or (ids := _ids(table, columns)) is None:
        return
    tasks, keys = coded(table, column), integer_keys(ids)
    order = np.argsort(keys, kind="stable")
    if ((np.diff(keys[order]) == 0) & (np.diff(tasks.codes[order].astype(int)) != 0)).any():
        cause, first = f"In {table.name}, ids start again in each {quote(column)}.", tasks.labels[0]
        raise SeveralTestSets(
            cause, f"you mean {quote(first)}", {"where": {column: [first]}}, column=column
        )


def _averaged(given: ModelTable) -> ModelTable:
    """An item's attempts become one row. An attempt that errored is left out of its mean."""
    columns = given.columns.model_copy(update={"repeat": None})
    given = given if given.kept is None else given.taking(np.flatnonzero(given.kept))
    table, ids = given.table, _ids(given.table, columns)
    if (
        ids is None
        or ids.null_count
        or not recur(integer_keys(ids))
        or columns.time
        or columns.fold
    ):
        return replace(given, columns=columns, kept=None)
    item = to_numpy(pc.dictionary_encode(ids).indices)
    first = np.unique(item, return_index=True)[1]
    _check_only_attempts_differ(given, item, first)
    names = [*listed(columns.value), NO_ANSWER]
    means = {
        n: _mean(to_values(table.column(n)), item)
        for name in names
        if (n := find_column(table, name))
    }
    items = with_rows(table, first)

    def read(names: Sequence[str]) -> Values:
        return {
            n: pa.chunked_array([from_numpy(means[n])]) if n in means else items.column(n).values
            for n in names
        }

    note = f"{counted(len(item), 'attempt')} are averaged by item, into {len(first):,}."
    reserved = items.reserved | set(filter(None, [given.columns.repeat]))
    averaged = view(
        items, read=read, notes=[*items.notes, note], reserved=reserved, first_column=[]
    )
    return replace(given, table=averaged, columns=columns, kept=None)


def _mean(values: Array, item: Array) -> Array:
    known = ~np.isnan(values)
    return ratio(np.bincount(item, np.where(known, values, 0)), np.bincount(item, known))


def _check_only_attempts_differ(given: ModelTable, item: Array, first: Array) -> None:
    """Rows with one id in two slices, or under two prompts, are no repeats of each other."""
    table, columns = given.table, given.columns
    declared = [*given.slices, *filter(None, [columns.group, columns.weight])]
    names = [own for name in declared if (own := find_column(table, name))]
    names += [] if columns.repeat else categories(table, given.free)
    for name in names:
        codes = coded(table, name).codes
        pairs = item.astype(np.int64) * (int(codes.max()) + 1) + codes
        if (codes != codes[first][item]).any() and (name not in given.free or not recur(pairs)):
            raise NeedsSettings(
                f"In {table.name}, rows with the same id differ in {quote(name)}. If that only "
                "counts an item's attempts, name it with `columns.repeat` (or --repeat).",
                "it is part of the id",
                {"columns.id": [*listed(columns.id), name]},
            )


def _own_names(file: ResultFile) -> list[str]:
    return [name for role, name in file.roles.items() if role.startswith(value_role(""))]


def _shared_names(files: list[ResultFile]) -> tuple[str, ...]:
    """Where each model has one column of its own, as in a wide file, they are all `score`."""
    each = list(map(_own_names, files))
    one_each = all(len(own) == 1 for own in each)
    side_by_side = len({file.table.whole for file in files}) == 1
    if one_each and side_by_side and len({own[0].casefold() for own in each}) > 1:
        return ("score",)
    names: dict[str, str] = {}
    for name in (name for own in each for name in own):
        names.setdefault(name.casefold(), name)
    return tuple(names.values())


def _with_names(file: ResultFile, names: tuple[str, ...]) -> ResultFile:
    known, own = {name.casefold(): name for name in names}, _own_names(file)
    roles = {role: name for role, name in file.roles.items() if not role.startswith(value_role(""))}
    return replace(
        file, roles=roles | {value_role(known.get(n.casefold(), names[0])): n for n in own}
    )
