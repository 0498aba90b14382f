"""Which columns hold an item's values, and one row for each item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.data import Columns as Arrays
from reportgen.data import Outputs, Setting
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import whole
from reportgen.reading.columns import column_names
from reportgen.reading.columns.column_names import (
    ITEM_HASH,
    NO_ANSWER,
    first_named,
    folded,
    usual_role,
    value_role,
)
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import find_column
from reportgen.reading.parser import Parser
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.output_names import read_name
from reportgen.reading.shapes.values import coded
from reportgen.reading.table import NO_HEADER, Table
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.tasks.items.values import to_values
from reportgen.tasks.scores.attempts import by_item, ids_in
from reportgen.tasks.scores.values import TEXTS, plainly_values, readable
from reportgen.words import did_you_mean, quote, quote_all


@dataclass(frozen=True, eq=False)
class ItemValues(Setting):
    names: tuple[str, ...] = ()
    lower_is_better: frozenset[str] = frozenset()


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
        has_id = columns.id or first_named(table.names, column_names.ITEM_IDS)
        return bool(
            has_id and not roles & {"actual", "predicted"} and plainly_values(table, table.names)
        )

    @classmethod
    def columns_in(cls, config: Config, table: Table, columns: Columns) -> Columns:
        if config.truth is not None:
            raise config.mistake(("truth",), "Scores of items need no `truth`. Remove it.")
        for role in ("actual", "scores", "confidence"):
            if getattr(columns, role):
                problem = f"Scores of items have no use for `columns.{role}`. Use `columns.value`."
                raise config.mistake(("columns", role), problem)
        free = ModelTable(table, columns, tuple(config.slice_columns)).free
        free = [name for name in free if name not in (config.where or ())]
        found: dict[str, Any] = {"id": columns.id or _id_column(table, free)}
        found["repeat"] = columns.repeat or (
            found["id"] and first_named(free, column_names.ATTEMPTS)
        )
        free = [name for name in free if name not in found.values()]
        if not (columns.value or columns.predicted or columns.score):
            found["value"] = _values(config, table, free)
        columns = columns.model_copy(update=found)
        _check_one_test_set(table, columns, free)
        return columns

    @classmethod
    def to_items(
        cls, config: Config, tables: list[ModelTable], truth: ModelTable | None
    ) -> list[ModelTable]:
        return by_item(config, tables)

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
        return Outputs(columns, texts=_texts(file) if self.with_texts else {})

    def describe(self, config: Config) -> str:
        lower = [name for name in self.setting.names if name in self.setting.lower_is_better]
        return f"Lower is better for {quote_all(lower)}." if lower else ""

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        unused = dict.fromkeys(
            name for file in files for name in plainly_values(file.table, file.spare)
        )
        note = f"Not used: {quote_all(unused)}. Name each value with `columns.value`."
        return [note] if unused else []


def _texts(file: ResultFile) -> dict[str, pa.Array]:
    """Each item's question and answer, where the file has them as plain cells."""
    texts = {}
    for kind, usual in TEXTS.items():
        if name := first_named(file.unused, usual):
            values = whole(file.table.column(name).values)
            if not pa.types.is_nested(values.type):
                texts[kind] = values.cast(pa.large_string())
    return texts


def _id_column(table: Table, free: list[str]) -> str | None:
    """Beside `task_id`, a `sample_id` of few values only counts the attempts."""
    usual = filter(None, (first_named(free, [each]) for each in column_names.ITEM_IDS))
    names = list(usual)
    if not names[1:]:
        return next(iter(names), None)
    return max(names, key=lambda name: len(pc.unique(table.column(name).values)))


def _values(config: Config, table: Table, free: list[str]) -> list[str]:
    """Those that are plainly values or that the config judges by, or else all that could be."""
    judged = [config.decide_by, *(config.metrics or ()), *(each.metric for each in config.require)]
    named = [
        find_column(table, getattr(n, "written", n))
        for n in (*judged, *config.lower_is_better)
        if n
    ]
    chosen = {*plainly_values(table, free), *named, NO_HEADER}
    others = (name for name in free if folded(name) not in column_names.ROW_NUMBERS)
    found = [name for name in free if name in chosen or folded(name) in ("score", "value")]
    found = found or [name for name in others if readable(table, name) is not None]
    if not found:
        raise ReportgenError(
            f"{table.name} has no column of numbers, or of pass and fail; it has "
            f"{quote_all(table.names)}. Name one with `columns.value` (or --value)."
        )
    return found


def _check_one_test_set(table: Table, columns: Columns, free: list[str]) -> None:
    """Ids start again in each task of a suite."""
    column = first_named(free, (*column_names.TEST_SETS, "subset", "subject"))
    if column is None or columns.test_set or (ids := ids_in(table, columns)) is None:
        return
    tasks, keys = coded(table, column), integer_keys(ids)
    order = np.argsort(keys, kind="stable")
    if ((np.diff(keys[order]) == 0) & (np.diff(tasks.codes[order].astype(int)) != 0)).any():
        cause, first = f"In {table.name}, ids start again in each {quote(column)}.", tasks.labels[0]
        raise SeveralTestSets(
            cause, f"you mean {quote(first)}", {"where": {column: [first]}}, column=column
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
