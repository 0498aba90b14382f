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
from reportgen.reading.columns.labels import BLANK
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.table import Table
from reportgen.tasks.classification import parsing
from reportgen.tasks.classification.class_list import ClassList, list_classes
from reportgen.tasks.classification.prices import as_miss_and_alarm, price_matrix
from reportgen.tasks.multiclass import score_lists
from reportgen.tasks.multiclass.classes import ManyClasses
from reportgen.tasks.multiclass.metrics import BUILT_IN, CATALOGUE, costs, ordinal
from reportgen.tasks.multiclass.scale import scale_of
from reportgen.tasks.multiclass.two_classes import with_other_class, with_score_of_positive
from reportgen.words import percent, quote, quote_all


class MulticlassParser(parsing.ClassParser):
    setting: ManyClasses

    @classmethod
    def recognises(cls, config: Config, table: Table, truth: Table | None) -> bool:
        """By keys that no other task has. `mae` alone is regression's."""
        kappas = {metric.name for metric in ordinal.KAPPAS} & _built_in(config)
        return config.ordered or config.may_abstain or bool(kappas and not config.columns.value)

    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        files = parsing.with_fractions_as_scores(
            files, allowed=not config.task or config.may_abstain
        )
        written = list_classes(config, files)
        prices = price_matrix(config, written) if config.costs and config.costs.by_class else None
        two_errors = len(written.known) == 2 and (
            prices is None or as_miss_and_alarm(prices, written, 0)
        )
        if two_errors and not config.task:
            return None
        named, places = written.named_positive(config), written.places()
        if config.costs and prices is None and named is None:
            raise config.mistake(
                ("costs",), "`costs` prices the errors on one class. Name it with `positive`."
            )
        positive = None if named is None else places[named]
        _check_abstaining(config, written)
        classes = ManyClasses(
            written.names,
            positive,
            written.unknown_places,
            config.costs if prices is None else None,
            abstain=len(written.values) - 1 if config.may_abstain else None,
            scale=scale_of(config, written, _built_in(config) & ordinal.NAMES),
            prices=prices,
            ordered=config.ordered,
        )
        parser = cls(classes, written, places)
        files = parser.with_class_columns(files)
        if parser._prices_two_classes:
            files = [with_score_of_positive(config, written, file) for file in files]
            return parser, [f if f.class_columns else _without_lone_score(f) for f in files]
        return parser, list(map(_without_lone_score, files))

    @property
    def _prices_two_classes(self) -> bool:
        return len(self.written.known) == 2 and self.setting.prices is not None

    @classmethod
    def setting_without_rows(cls, config: Config) -> ManyClasses:
        # A reported figure is taken under its own name, with no class to average over.
        return ManyClasses((), positive=0)

    def bind_by_position(self, file: ResultFile, matrix: Array) -> dict[int, Array]:
        by_class = super().bind_by_position(file, matrix)
        if self.written.display:
            self._check_not_sorted(file, matrix[: samples.ROWS])
        return by_class

    def _check_not_sorted(self, file: ResultFile, matrix: Array) -> None:
        """`labels` may be in the classes' own order, and the scores in scikit-learn's."""
        known, role = self.written.known, "predicted" if file.has("predicted") else "actual"
        if (order := parsing.as_sorted(known)) == known or not file.has(role):
            return
        labels, highest = self._encoded(file, role)[: len(matrix)], matrix.argmax(axis=1)
        # Actual classes are weaker evidence: a poor model may favour another class than the one.
        if role == "actual" and not (self.setting.ordered and len(np.unique(labels)) > 2):
            return
        if_sorted = np.array([self.places[label] for label in order])[highest] == labels
        if score_lists.plainly_fits_better(if_sorted, as_listed := highest == labels):
            remedy = "Save" if self.setting.ordered else "List `labels` in that order, or save"
            raise ReportgenError(
                f"In {file.name}, {quote(file.roles['scores'])} seems to be in sorted order "
                f"({quote_all(order)}), as scikit-learn gives it, and not in that of `labels`: the "
                f"highest score is for the class in {quote(file.roles[role])} in "
                f"{percent(if_sorted.mean())} of rows, against {percent(as_listed.mean())}. "
                f"{remedy} the scores in the order of `labels`, or as a column a class."
            )

    def from_class_scores(
        self, file: ResultFile, by_class: dict[int, Array], labels: Outputs, probabilities: bool
    ) -> Outputs:
        classes = self.setting
        if self._prices_two_classes:
            by_class = with_other_class(by_class, probabilities)
        unscored = [place for place in range(classes.width) if place not in by_class]
        if lacking := [classes.names[place] for place in unscored if place not in classes.unknown]:
            raise ReportgenError(
                f"{file.name} has scores for some classes, but not for {quote_all(lacking)}. "
                "Give a column for every class with `columns.scores`."
            )
        matrix = np.zeros((len(next(iter(by_class.values()))), classes.width), order="F")
        for place, scores in by_class.items():
            matrix[:, place] = scores
        add_up = samples.sum_to_one(matrix)
        if classes.prices is not None:
            # Rounding must not change the rule by which a model is priced.
            add_up = add_up or score_lists.are_rounded_probabilities(matrix)
        if not add_up:
            _check_no_class_left_out(file, matrix)
        if not (probabilities := probabilities and add_up):
            matrix[:, unscored] = np.finfo(float).min
        predicted = labels["predicted"] if "predicted" in labels else matrix.argmax(axis=1)
        outputs = Outputs({"predicted": predicted, "scores": matrix}, probabilities)
        if probabilities and unscored:
            outputs = outputs.having(unscored=np.full(len(matrix), len(unscored), np.int32))
        if probabilities and classes.prices is not None:
            cheapest = classes.cheapest(matrix, sorted(by_class))
            decided = np.where(predicted == BLANK, BLANK, cheapest)
            outputs = outputs.having(predicted=decided, written=predicted)
        return outputs

    def from_one_column(self, file: ResultFile, labels: Outputs, probabilities: bool) -> Outputs:
        if file.has("confidence"):
            return labels.having(confidence=parsing.to_confidence(file, labels))
        name = file.roles["score"]
        cause = (
            f"{file.name} has one score column, {quote(name)}, for {self.setting.count:,} "
            "classes. Give a column a class with `columns.scores`"
        )
        if "predicted" in labels:
            raise naming(f"{cause}.", "confidence", name)
        raise ReportgenError(f"{cause}, or the predicted labels with `columns.predicted`.")

    def describe(self, config: Config) -> str:
        classes, said = self.setting, [super().describe(config)]
        if classes.ordered:
            names = (classes.names[place] for place in classes.order[: classes.count])
            said.append(f"The classes are in this order: {quote_all(names)}.")
        if classes.prices is not None:
            said.append(
                "Where a model has class probabilities, each row takes its cheapest decision. "
                "Otherwise its labels are priced as written."
            )
        return " ".join(filter(None, said))


def _built_in(config: Config) -> set[str]:
    """The metrics that the config names, less any that a user's own shadows."""
    return {name for name in config.metrics_named if CATALOGUE.lookup(name) is BUILT_IN.get(name)}


def _check_abstaining(config: Config, written: ClassList) -> None:
    # Such as -1, which as a number would also stretch the scale.
    strays = [label for label in written.unknown[:-1] if config.ordered or label.startswith("-")]
    if written.abstains and strays:
        raise config.mistake(
            ("costs", "abstain"),
            f"A model predicts {quote_all(strays)}, which no row has as its class. If that means "
            "handing the row over, write it as “abstain”; if it is a class, list all in `labels`.",
        )
    named = _built_in(config) & {metric.name for metric in costs.OF_ABSTAINING}
    if named and not config.may_abstain:
        problem = f"`{min(named)}` needs `costs.abstain`, the price of handing a row to a person."
        raise config.mistake(("costs",), problem)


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
