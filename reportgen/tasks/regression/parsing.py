"""Whether files hold amounts, which is inferred only where that is plain; and their values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Columns, Outputs
from reportgen.data.blocks import checksum
from reportgen.data.quantiles import levels_in, quantile_role
from reportgen.errors import ReportgenError
from reportgen.reading.align.consistency import differ
from reportgen.reading.columns.class_scores import named_for_classes
from reportgen.reading.columns.guessing.suggestions import no_predictions
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import FEW, MANY, SCORE_ROLES, ResultFile
from reportgen.reading.parser import Parser
from reportgen.reading.quantiles.names import ends_without_a_level, is_named_for_alpha, key_of
from reportgen.reading.table import Table
from reportgen.tasks.ambiguity import classes_or_amounts, scores_or_amounts
from reportgen.tasks.regression.metrics import CATALOGUE, Amounts
from reportgen.tasks.regression.quantile_metrics import WIS, has_wis
from reportgen.words import join, quote
from reportgen.words import level as percentage

TO_ORIGINAL_UNITS: dict[str, Callable[[Array], Array]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "log10": lambda values: 10.0**values,
    "sqrt": np.square,
}


@dataclass(frozen=True, eq=False)
class RegressionParser(Parser):
    reads_quantiles = True

    setting: Amounts

    @classmethod
    def recognises(cls, config: Config, table: Table, truth: Table | None) -> bool:
        return any(own.quantiles for own in (config.columns, *(m.columns for m in config.models)))

    @classmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        if not (config.task or _hold_amounts(config, files)):
            return None
        files = [file if file.is_truth else _without_scores(file) for file in files]
        setting = _setting([file for file in files if not file.is_truth])
        _check_wis_can_decide(config, setting.levels)
        return cls(setting), files

    @classmethod
    def setting_without_rows(cls, config: Config) -> Amounts:
        return Amounts()

    def target(self, file: ResultFile) -> Columns:
        return {"actual": _amounts(file, "actual")}

    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        quantiles = {level: _amounts(file, quantile_role(level)) for level in levels_in(file.roles)}
        point = _amounts(file, "predicted") if file.has("predicted") else _median(quantiles)
        columns = {quantile_role(level): values for level, values in quantiles.items()}
        # Quantiles come first, so that a blank median is blamed on its own column.
        return Outputs(columns | {"predicted": point})

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        own = *_describe_quantiles(self.setting, files), *_describe_ends(files)
        return [*super().describe_unused(files), *own]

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
    classes = dict(enumerate(str(int(value)) for value in actual.distinct[:MANY]))
    for file in (file for file in models if levels_in(file.roles) and not file.scored):
        # Beside a classifier's answers, they are features.
        answers = file.has("predicted") or named_for_classes(file, classes)
        if len(actual.distinct) > FEW or not answers:
            return True
    if fractions:
        two_classes = len(actual.distinct) <= 2 and set(actual.distinct) <= {-1, 0, 1}
        for file, numbers in fractions.items():
            if two_classes and (actual.low < 0 or numbers.low < 0 or numbers.high > 1):
                raise scores_or_amounts(file)
        return not two_classes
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
    if not (file.has("predicted") or levels_in(file.roles)):
        raise no_predictions(file)
    for role in SCORE_ROLES:
        if file.has(role) and role not in file.guessed:
            raise ReportgenError(f"Regression has no use for `columns.{role}`. Remove it.")
    return file.without(*SCORE_ROLES)


def _setting(models: list[ResultFile]) -> Amounts:
    """Quantiles that merely stand beside every model's prediction do not take the decision over."""
    given = [set(levels) for file in models if (levels := levels_in(file.roles))]
    if not given:
        return Amounts()
    shared = _shared_levels(given)
    pointless = [file for file in models if not file.has("predicted")]
    roles = {quantile_role(level) for level in shared}
    stated = any(roles - file.guessed for file in models)
    decide = shared and len(given) == len(models) and (stated or pointless or _same_points(models))
    return Amounts(
        levels=shared,
        judged_on="quantiles" if decide else "points",
        interpolated=any(0.5 not in levels_in(file.roles) for file in pointless),
    )


def _check_wis_can_decide(config: Config, levels: tuple[float, ...]) -> None:
    name = config.decide_by or next(iter(config.metrics or []), "")
    if levels and not has_wis(levels) and CATALOGUE.lookup(name) == WIS:
        raise config.mistake(
            ("decide_by",) if config.decide_by else ("metrics", 0),
            "WIS needs a median and pairs of quantiles, and the levels here are "
            f"{join(f'{level:g}' for level in levels)}. Decide by `pinball` or, if the prediction "
            "is the median, name it as 0.5 in `columns.quantiles`.",
        )


def _same_points(models: list[ResultFile]) -> bool:
    """Then only their intervals can tell them apart. The rows may be in any order."""
    first, *others = (
        file.checksums.get(file.roles["predicted"], checksum(to_numbers(file.column("predicted"))))
        for file in models
    )
    return bool(others) and all(own == first for own in others)


def _shared_levels(given: list[set[float]]) -> tuple[float, ...]:
    """Those of all the files or, where that leaves at most a median, of as many as can be."""
    shared = set.intersection(*given)
    if shared <= {0.5} and set.union(*given) != shared:
        pairs = (one & other for one, other in combinations(given, 2))
        shared = max(
            (levels for levels in pairs if levels - {0.5}),
            key=lambda levels: (sum(levels <= own for own in given), len(levels)),
            default=set(),
        )
    return tuple(sorted(shared))


def _median(quantiles: dict[float, Array]) -> Array:
    """Or the line between its neighbours, or else the nearest quantile."""
    low = max((level for level in quantiles if level <= 0.5), default=min(quantiles))
    high = min((level for level in quantiles if level >= 0.5), default=max(quantiles))
    if low == high:
        return quantiles[low]
    return np.asarray(
        quantiles[low] + (quantiles[high] - quantiles[low]) * (0.5 - low) / (high - low)
    )


def _describe_quantiles(setting: Amounts, files: list[ResultFile]) -> list[str]:
    every = {level for file in files for level in levels_in(file.roles)}
    notes = []
    if setting.interpolated:
        notes.append(
            "With no prediction and no median, point errors are those of a median that is "
            "interpolated from the nearest quantiles."
        )
    elif every and not all(file.has("predicted") for file in files):
        notes.append("The median serves as the prediction.")
    if setting.levels and setting.judged_on == "points":
        losses = "`pinball` or `wis`" if has_wis(setting.levels) else "`pinball`"
        notes.append(f"To decide by the quantiles, set `decide_by` to {losses}.")
    guessed = {(at, f.roles[quantile_role(at)]) for f in files for at in levels_in(f.guessed)}
    for level, name in sorted(guessed):
        if is_named_for_alpha(name, level):
            notes.append(
                f"{quote(name)} is taken for the lower end of a {percentage(1 - 2 * level)} "
                "interval. If it is not, set `columns.quantiles`."
            )
    if setting.levels and (left := sorted(every - set(setting.levels))):
        levels = join(f"{level:g}" for level in left)
        notes.append(f"Pinball loss and WIS leave out the levels that some model lacks: {levels}.")
    elif every and not setting.levels:
        notes.append("The models share no quantile besides any median, so point errors decide.")
    return notes


def _describe_ends(files: list[ResultFile]) -> list[str]:
    pointed = (file for file in files if file.has("predicted") and not levels_in(file.roles))
    found = (ends_without_a_level(own.spare, key_of(own.roles["predicted"])) for own in pointed)
    return [
        f"Not used: {quote(low)} and {quote(high)}, whose names give no level. If they bound an "
        f"80% interval, set `columns.quantiles` to {{0.1: {low}, 0.9: {high}}}."
        for low, high in list(filter(None, found))[:1]
    ]


def _amounts(file: ResultFile, role: str) -> Array:
    values = to_numbers(file.column(role))
    if file.transform == "sqrt" and levels_in([role]):
        # The square of a quantile below zero would lie above lower values that it is to bound.
        values = np.maximum(values, 0)
    with np.errstate(over="ignore"):
        restored = TO_ORIGINAL_UNITS[file.transform](values) if file.transform else values
    if (huge := np.abs(restored) > 1e70).any():
        remedy = f"Is it on the {file.transform} scale?" if file.transform else "Correct the row."
        raise file.column(role).bad_value(int(huge.argmax()), f"is too large to use. {remedy}")
    return restored
