"""Which files are rankings, and what each query is judged by."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.data import Columns as Arrays
from reportgen.data import Outputs, Setting
from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import value_role
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.parser import Parser
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.values import coded
from reportgen.reading.table import Table
from reportgen.tasks.ranking.columns import grades_in, no_column, pairs_in, usual
from reportgen.tasks.ranking.lists import Judgements, Pairs
from reportgen.tasks.ranking.metrics import CATALOGUE, family_and_depth
from reportgen.tasks.ranking.queries import by_query
from reportgen.words import counted, quote_all

DEPTHS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000)
POOLED = "With no `truth`, only items that a model lists are relevant: recall may be too high."


@dataclass(frozen=True, eq=False)
class QueryValues(Setting):
    # The metrics that each query has a value of.
    names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class RankingParser(Parser):
    needs_actual = False
    in_parts = "a query’s items may lie in several parts"

    setting: QueryValues

    @classmethod
    def recognises(cls, config: Config, table: Table, truth: Table | None) -> bool:
        """Users, items, labels and scores may as well be a classifier's rows."""
        if (
            config.columns.query
            or config.columns.item
            or table.names == ["query", "item", "score", "system"]
        ):
            return True
        listed = all(usual(table, role, vague=False) for role in ("query", "item"))
        judged = usual(truth or table, "actual", vague=False) or (
            truth and usual(truth, "query", False)
        )
        if config.columns.actual or config.positive:
            return False
        return bool(listed and judged) or bool(truth and _recommends(config, table, truth))

    @classmethod
    def columns_in(cls, config: Config, table: Table, columns: Columns) -> Columns:
        found = {}
        for role in ("query", "item", "score") + ("actual",) * (config.truth is None):
            written = getattr(columns, role)
            if isinstance(written, str) and role != "score" and not find_column(table, written):
                raise MissingColumn(table, role, written)
            found[role] = written or usual(table, role) or no_column(table, role)
        model = columns.model or usual(table, "model")
        table.load([name for name in table.names if name in (*found.values(), model)])
        several = columns.model or (model and len(coded(table, model).labels) > 1)
        return columns.model_copy(update=found | {"model": model if several else None})

    @classmethod
    def to_items(
        cls, config: Config, tables: list[ModelTable], truth: ModelTable | None
    ) -> list[ModelTable]:
        tables = [own.only_kept() for own in tables]
        runs = [pairs_in(own) for own in tables]
        if truth:
            truth = truth.only_kept()
            graded = [(pairs_in(truth), grades_in(truth))]
        else:
            graded = [(run, grades_in(own)) for run, own in zip(runs, tables, strict=True)]
        judgements = _judgements(config, tables, runs, graded, truth)
        deepest = max(int(np.bincount(run.query).max()) for run in runs)
        names, holders = _metric_names(config, deepest), [*(graded[0][:1] if truth else ()), *runs]
        note = [POOLED] * (not truth)
        return [
            by_query(given, run, judged, names, holders, note)
            for given, run, judged in zip(tables, runs, judgements, strict=True)
        ]

    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        if not config.task:
            return None
        names = (name for role, name in files[0].roles.items() if role.startswith(value_role("")))
        return cls(QueryValues(tuple(names))), files

    @classmethod
    def setting_without_rows(cls, config: Config) -> QueryValues:
        return QueryValues()

    def target(self, file: ResultFile) -> Arrays:
        return {}

    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        roles = map(value_role, self.setting.names)
        return Outputs({role: to_numbers(file.column(role)) for role in roles})

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        return []


def _recommends(config: Config, table: Table, truth: Table) -> bool:
    """Most of its pairs of a user and an item are not in the truth, as no classifier's can be."""
    named = all(usual(own, role) for own in (table, truth) for role in ("query", "item"))
    if not (named and usual(table, "score")) or config.columns.id or config.missing == "drop":
        return False
    ours, theirs = (pairs_in(ModelTable(own, Columns())) for own in (table, truth))
    return bool(np.isin(ours.keys, theirs.keys).mean() < 0.7)


def _judgements(
    config: Config,
    tables: list[ModelTable],
    runs: list[Pairs],
    graded: list[tuple[Pairs, Array]],
    truth: ModelTable | None,
) -> list[Judgements]:
    """What each run is judged by. Models on the same queries have one ideal ranking."""
    in_folds = any(model.folds for model in config.models)
    if truth is None and (in_folds or config.pairing is not True):
        others = [] if config.pairing is False else graded
        # A later version of the test set may have corrected a grade.
        return [Judgements.of([own, *others], own[0].queries, first_wins=True) for own in graded]
    # The judgements of other rows, such as another test set's, are not these runs' to answer.
    picked = truth and any(find_column(truth.table, name) is None for name in config.where or ())
    if truth and (in_folds or picked):
        _check_all_are_run(graded[0][0], tables)
    if in_folds:
        return [Judgements.of(graded, run.queries) for run in runs]
    only = pa.concat_arrays([run.queries for run in runs]) if picked else None
    return [Judgements.of(graded, only)] * len(runs)


def _check_all_are_run(judged: Pairs, tables: list[ModelTable]) -> None:
    """Only the runs say which part a query is in, so one that they all lack would score nowhere."""
    files = {own.table.whole: own for own in tables}
    run = [pairs_in(replace(own, table=file)).queries for file, own in files.items()]
    lacking = judged.queries.filter(pc.invert(pc.is_in(judged.queries, pa.concat_arrays(run))))
    if len(lacking):
        raise ReportgenError(
            f"{judged.table.name} judges {counted(len(lacking), 'query', 'queries')} that no run "
            f"has ({quote_all(lacking[:3].to_pylist())}), so nothing says in which test set, fold "
            "or split they score 0. Give the judgements that column too, or remove those queries."
        )


def _metric_names(config: Config, deepest: int) -> list[str]:
    """All that the report may ask for: those of the config, and the deciding one at every depth."""
    asked = [config.decide_by, *(config.metrics or ()), *(each.metric for each in config.require)]
    named = [metric.name for name in asked if name and (metric := CATALOGUE.lookup(name))]
    each = list(dict.fromkeys([*CATALOGUE.by_name, *named]))
    families = {"ndcg", "precision", "recall", *(family_and_depth(name)[0] for name in named)}
    depths = [depth for depth in DEPTHS if depth <= max(deepest, 10)]
    judged = [f"judged@{depth}" for name in each if (depth := family_and_depth(name)[1])]
    curves = [f"{family}@{depth}" for family in sorted(families) for depth in depths]
    return list(dict.fromkeys([*each, *judged, *curves]))
