"""Sets of actual and predicted labels, and a score for each label."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.columns import Columns as ColumnKeys
from reportgen.config.schema import Config
from reportgen.data import Columns, Outputs
from reportgen.errors import ReportgenError
from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import to_matrix
from reportgen.reading.columns.labels import BLANK, spelling
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.parser import Parser
from reportgen.reading.shapes.views import without_columns
from reportgen.reading.table import Column, Table
from reportgen.tasks.multilabel import cells, columns
from reportgen.tasks.multilabel.cells import Cells, Survey, read_cells
from reportgen.tasks.multilabel.label_list import LabelList, Surveyed, list_labels
from reportgen.tasks.multilabel.named_scores import lists_every_label
from reportgen.tasks.multilabel.score_columns import (
    not_used,
    score_columns,
    scores_a_row,
    with_bound_scores,
    with_outputs,
)
from reportgen.tasks.multilabel.sets import Labels, Lists, to_bits
from reportgen.words import counted, quote, quote_all

ROLES = ("actual", "predicted")
# A table, one of its columns, and that column's role.
Source = tuple[Table, str, str]


@dataclass(frozen=True, eq=False)
class MultilabelParser(Parser):
    takes_scores = True
    reads_lists = True

    setting: Labels
    labels: LabelList
    # The columns whose lists have a place for every label, by the names of the table and column.
    positional: frozenset[tuple[str, str]]
    # The columns of scores that a note says were not used.
    unbound_scores: frozenset[str] = frozenset()
    # In memory: what each column holds, as a Chunk does. Models may share a table.
    coded: dict[Source, Array] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def recognises(cls, config: Config, table: Table, truth: Table | None) -> bool:
        return columns.is_multilabel(config, table, truth)

    @classmethod
    def reshape_truth(cls, config: Config, truth: Table, model: Table) -> Table:
        return columns.gathered_truth(config, truth, model)

    @classmethod
    def reshape(cls, config: Config, table: Table, keys: ColumnKeys, truth: Column | None) -> Table:
        return columns.gathered_outputs(config, table, keys, truth)

    @classmethod
    def survey(cls, column: Column) -> Survey:
        return read_cells(column).survey

    @classmethod
    def setting_without_rows(cls, config: Config) -> Labels:
        return Labels()

    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        if not config.task:
            return None
        files = [file if file.is_truth else with_outputs(file) for file in files]
        used = [(file, role) for role in ROLES for file in files if file.has(role)]
        read = {} if config.scheduler else _read_all(config, used)
        surveyed = [
            Surveyed(file.column(role), _survey_of(file, role, read), role == "actual")
            for file, role in used
        ]
        for (file, role), own in zip(used, surveyed, strict=True):
            if config.scheduler and role == "predicted":
                _check_predicts(file, own)
        scored = [label for file in files for label in score_columns(file)]
        width = next(filter(None, map(scores_a_row, files)), 0)
        labels = list_labels(config, surveyed, scored, width)
        bound = [with_bound_scores(file, labels) for file in files]
        spared = frozenset(file.roles["scores"] for file in files if file not in bound)
        notes = map(not_used, sorted(spared))
        shown = config.labels if isinstance(config.labels, dict) else {}
        renamed = {spelling(label): name for label, name in shown.items()}
        names = tuple(renamed.get(label, label) for label in labels.every)
        if len(set(names)) < len(names):
            raise config.mistake(("labels",), "Two labels have the same display name. Change one.")
        positional = frozenset(_key(own.column) for own in surveyed if own.positional)
        said = tuple(dict.fromkeys(filter(None, [*notes, *map(_on_empty_cells, read.values())])))
        parser = cls(Labels(names, len(labels.unknown)), labels, positional, spared, notes=said)
        return parser._coding(read, any(file.scored for file in bound)), bound

    def _coding(self, read: dict[tuple[ResultFile, str], Cells], scored: bool) -> Self:
        """Labels made from scores cannot be listed beforehand, so all predictions are then bits."""
        listed = {key: own for key, own in read.items() if key[1] == "actual" or not scored}
        if not listed:
            return self
        sets, places = Lists.stacked(list(map(self._sets, listed.values()))).distinct()
        split = np.split(places, np.cumsum([len(own.blank) for own in listed.values()]))
        coded = {
            _source(*key): np.where(own.blank, BLANK, codes)
            for (key, own), codes in zip(listed.items(), split, strict=False)
        }
        coded |= {_source(*key): self._bits(own) for key, own in read.items() if key not in listed}
        return replace(self, setting=replace(self.setting, sets=sets), coded=coded)

    def _sets(self, own: Cells) -> Lists:
        if _key(own.column) in self.positional:
            own = own.flagged(self.labels.places_in(own.column))
        places = {label: place for place, label in enumerate(self.labels.every)}
        values = np.array([places[item] for item in own.items], np.int32)[own.lists.values]
        return Lists(own.lists.sizes, values).as_sets()

    def _bits(self, own: Cells) -> Array:
        return to_bits(self._sets(own).to_matrix(self.setting.width), own.blank)

    def _column(self, file: ResultFile, role: str) -> Array:
        known = self.coded.get(_source(file, role))
        return self._bits(read_cells(file.column(role))) if known is None else known

    def target(self, file: ResultFile) -> Columns:
        return {"actual": self._column(file, "actual")}

    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        labels = {"predicted": self._column(file, "predicted")} if file.has("predicted") else {}
        if not file.scored:
            return Outputs(labels)
        known = self.labels.known
        if by_label := score_columns(file):
            stored = [by_label[label].values.type for label in known]
            scores = np.column_stack([to_numbers(by_label[label]) for label in known])
        else:
            column = file.column("scores")
            stored, scores = [getattr(column.values.type, "value_type", None)], to_matrix(column)
            order = self.labels.places_in(column)
            if scores.shape[1] != len(known):
                raise column.bad_value(0, f"does not have a score for each of {len(known)} labels.")
            places = {label: place for place, label in enumerate(order)}
            if order != known:
                scores = scores[:, [places[label] for label in known]]
        probabilities = probabilities and samples.in_unit_range(scores)
        return Outputs(labels | {"scores": scores}, probabilities, pa.float32() in stored)

    def describe(self, config: Config) -> str:
        names = self.setting.names
        listed = f"{counted(len(names), 'label').capitalize()}: {quote_all(names)}."
        return " ".join([listed, *self.notes])

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        unsaid = [replace(f, table=without_columns(f.table, self.unbound_scores)) for f in files]
        return super().describe_unused(unsaid if self.unbound_scores else files)

    def show(self, value: Any) -> str:
        return quote(self.setting.shown(value))


def _source(file: ResultFile, role: str) -> Source:
    return file.table, file.roles[role], role


def _key(column: Column) -> tuple[str, str]:
    return column.table.name, column.name


def _survey_of(file: ResultFile, role: str, read: dict[tuple[ResultFile, str], Cells]) -> Survey:
    if read:
        return read[file, role].survey
    if not isinstance(survey := file.surveys.get(file.roles[role]), Survey):
        raise ReportgenError(
            f"In {file.name}, {quote(file.roles[role])} is not a column of lists, which multilabel "
            "results must be with `scheduler`. Save the labels as lists, or remove `scheduler`."
        )
    return survey


def _check_predicts(file: ResultFile, predicted: Surveyed) -> None:
    if lists_every_label(predicted.survey, scores_a_row(file)):
        raise ReportgenError(
            f"{predicted.title} lists every label in every row, as if to name the scores, which "
            "cannot be read with `scheduler`. Save the scores in the order of `labels`, without it."
        )


def _read_all(
    config: Config, used: list[tuple[ResultFile, str]]
) -> dict[tuple[ResultFile, str], Cells]:
    """The plainest columns go first, since their labels show what is no separator in the rest."""
    for file, role in used:
        file.table.keep_as_written([file.roles[role]])
    joined = {key: key[0].column(key[1]) for key in used if cells.is_joined(key[0].column(key[1]))}
    order = {
        key: f"{cells.SEPARATORS}-".index(cells.separator_of(c) or "-") for key, c in joined.items()
    }
    known, read = set(map(spelling, config.labels or ())), {}
    for file, role in sorted(used, key=lambda key: order.get(key, -1)):
        read[file, role] = read_cells(file.column(role), known)
        if role == "predicted" and (file, role) in joined and not read[file, role].items:
            raise ReportgenError(
                f"In {file.name}, {quote(file.roles[role])} is empty in every row, so the "
                "predictions are missing. Fill them in or, if the model gives no label at all, "
                "write [] in each row."
            )
        known |= set(read[file, role].items) if role == "actual" or joined else set()
    lone = all(own.survey.longest < 2 for own in read.values())
    if lone and not config.labels and len(joined) == len(used):
        column = next(iter(joined.values()))
        raise ReportgenError(
            f"No cell of {quote(column.name)} in {column.table.name} has more than one label. Put "
            "“|”, “;”, “,” or a space between labels or, if that is as it should be, list them in "
            "`labels`."
        )
    return read


def _on_empty_cells(own: Cells) -> str | None:
    empty = 0 in own.survey.lengths and cells.is_joined(own.column)
    return "An empty cell is a row with no label." if empty else None
