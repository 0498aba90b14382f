"""Whether files hold amounts, which is inferred only where that is plain; and their values."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Columns, Outputs
from reportgen.errors import ReportgenError
from reportgen.reading.align.consistency import differ
from reportgen.reading.columns.class_scores import named_for_classes
from reportgen.reading.columns.guessing.suggestions import no_predictions
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import FEW, MANY, SCORE_ROLES, ResultFile
from reportgen.reading.parser import Parser
from reportgen.tasks.ambiguity import classes_or_amounts, scores_or_amounts
from reportgen.tasks.regression.metrics import CATALOGUE, Amounts

TO_ORIGINAL_UNITS: dict[str, Callable[[Array], Array]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "log10": lambda values: 10.0**values,
    "sqrt": np.square,
}


class RegressionParser(Parser):
    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        if not (config.task or _hold_amounts(config, files)):
            return None
        return cls(Amounts()), [file if file.is_truth else _without_scores(file) for file in files]

    def target(self, file: ResultFile) -> Columns:
        return {"actual": _amounts(file, "actual")}

    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        return Outputs({"predicted": _amounts(file, "predicted")})

    def explain_mismatch(self, targets: Sequence[tuple[str, Columns]]) -> str | None:
        guesses = []
        for (file, scaled), (_, plain) in (targets, targets[::-1]):
            for name, restore in TO_ORIGINAL_UNITS.items():
                with np.errstate(over="ignore", invalid="ignore"):
                    restored, wanted = restore(scaled["actual"]), plain["actual"]
                    if not differ(wanted, restored, 0.01).any():
                        guesses.append((float(np.abs(restored - wanted).sum()), file, name))
        if not guesses:
            return None
        _, file, name = min(guesses)
        return (
            f"The values in {file} are the {name} of the other file's: give that model "
            f"`transform: {name}` to compare in the original units."
        )


def _hold_amounts(config: Config, files: list[ResultFile]) -> bool:
    if config.labels or config.positive:
        return False
    actual = next(file for file in files if file.has("actual")).numbers("actual")
    models = [file for file in files if not file.is_truth]
    summaries = {file: file.numbers("predicted") for file in models if file.has("predicted")}
    predicted = {file: numbers for file, numbers in summaries.items() if numbers}
    fractions = {file: numbers for file, numbers in predicted.items() if numbers.fractional}
    if actual is None:
        return False
    if actual.fractional or any(file.transform for file in files):
        return True
    if fractions:
        two_classes = len(actual.distinct) <= 2 and set(actual.distinct) <= {-1, 0, 1}
        for file, numbers in fractions.items():
            if two_classes and (actual.low < 0 or numbers.low < 0 or numbers.high > 1):
                raise scores_or_amounts(file)
        return not two_classes
    classes = dict(enumerate(str(int(value)) for value in actual.distinct[:MANY]))
    if any(file.scored or named_for_classes(file, classes) for file in models):
        return False
    named = [name for name in (*(config.metrics or []), config.decide_by) if name and name != "all"]
    if named:
        return CATALOGUE.lookup(named[0]) is not None
    for file, numbers in predicted.items():
        fewer, more = sorted([len(numbers.distinct), len(actual.distinct)])
        if fewer > FEW or (more > FEW and len(np.setdiff1d(numbers.distinct, actual.distinct))):
            raise classes_or_amounts(file, actual, numbers)
    return False


def _without_scores(file: ResultFile) -> ResultFile:
    if not file.has("predicted"):
        raise no_predictions(file)
    for role in SCORE_ROLES:
        if file.has(role) and role not in file.guessed:
            raise ReportgenError(f"Regression has no use for `columns.{role}`. Remove it.")
    return file.without(*SCORE_ROLES)


def _amounts(file: ResultFile, role: str) -> Array:
    values = to_numbers(file.column(role))
    with np.errstate(over="ignore"):
        restored = TO_ORIGINAL_UNITS[file.transform](values) if file.transform else values
    if (huge := np.abs(restored) > 1e70).any():
        remedy = f"Is it on the {file.transform} scale?" if file.transform else "Correct the row."
        raise file.column(role).bad_value(int(huge.argmax()), f"is too large to use. {remedy}")
    return restored
