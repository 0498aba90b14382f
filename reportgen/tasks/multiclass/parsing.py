"""A score for each of many classes, or a confidence in the predicted one."""

from dataclasses import replace
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Outputs
from reportgen.errors import ReportgenError
from reportgen.reading.columns import samples
from reportgen.reading.columns.guessing.suggestions import naming
from reportgen.reading.columns.result_file import ResultFile
from reportgen.tasks.classification import parsing
from reportgen.tasks.classification.class_list import list_classes
from reportgen.tasks.multiclass.classes import ManyClasses
from reportgen.words import quote, quote_all


class MulticlassParser(parsing.ClassParser):
    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        files = parsing.with_fractions_as_scores(files, allowed=not config.task)
        written = list_classes(config, files)
        if len(written.known) == 2 and not config.task:
            return None
        named, places = written.named_positive(config), written.places()
        if config.costs and named is None:
            raise config.mistake(
                ("costs",), "`costs` prices the errors on one class. Name it with `positive`."
            )
        positive = None if named is None else places[named]
        classes = ManyClasses(written.names, positive, written.unknown_places, config.costs)
        parser = cls(classes, written, places)
        return parser, list(map(_without_lone_score, parser.with_class_columns(files)))

    @classmethod
    def setting_without_rows(cls, config: Config) -> ManyClasses:
        # A reported figure is taken under its own name, with no class to average over.
        return ManyClasses((), positive=0)

    def from_class_scores(
        self, file: ResultFile, by_class: dict[int, Array], labels: Outputs, probabilities: bool
    ) -> Outputs:
        classes = self.setting
        unscored = [place for place in range(classes.width) if place not in by_class]
        if lacking := [classes.names[place] for place in unscored if place not in classes.unknown]:
            raise ReportgenError(
                f"{file.name} has scores for some classes, but not for {quote_all(lacking)}. "
                "Give a column for every class with `columns.scores`."
            )
        matrix = np.zeros((len(next(iter(by_class.values()))), classes.width), order="F")
        for place, scores in by_class.items():
            matrix[:, place] = scores
        if not (add_up := samples.sum_to_one(matrix)):
            _check_no_class_left_out(file, matrix)
        if not (probabilities := probabilities and add_up):
            matrix[:, unscored] = np.finfo(float).min
        predicted = labels["predicted"] if "predicted" in labels else matrix.argmax(axis=1)
        return Outputs({"predicted": predicted, "scores": matrix}, probabilities)

    def from_one_column(self, file: ResultFile, labels: Outputs, probabilities: bool) -> Outputs:
        if file.has("confidence"):
            return labels.having(confidence=parsing.to_confidence(file, labels))
        name = file.roles["score"]
        cause = (
            f"{file.name} has one score column, {quote(name)}, for {self.setting.width:,} "
            "classes. Give a column a class with `columns.scores`"
        )
        if "predicted" in labels:
            raise naming(f"{cause}.", "confidence", name)
        raise ReportgenError(f"{cause}, or the predicted labels with `columns.predicted`.")


def _without_lone_score(file: ResultFile) -> ResultFile:
    """Beside predicted labels, one column that is merely named like a score is not used."""
    if not file.has("predicted") or file.has("scores"):
        return file
    if "scores" in file.guessed and len(file.class_columns) == 1:
        return replace(file, class_columns={})
    return file.without("score") if "score" in file.guessed else file


def _check_no_class_left_out(file: ResultFile, matrix: Array) -> None:
    """A class absent from the test rows has a column that no label led to."""
    columns = file.class_columns
    if "scores" not in file.guessed or not columns or not samples.in_unit_range(matrix):
        return
    label, name = next(iter(columns.items()))
    prefix = name[: -len(label)]
    siblings = [other for other in file.unused if other.startswith(prefix)]
    if siblings and not (matrix.sum(axis=1) > 1 + samples.ROUNDING).any():
        raise ReportgenError(
            f"In {file.name}, the class probabilities add up to less than 1. If "
            f"{quote_all(siblings, 'or')} is for a class that the test rows lack, list every "
            "class in `labels`; if not, name the columns with `columns.scores`."
        )
