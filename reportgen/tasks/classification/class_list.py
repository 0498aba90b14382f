"""One class list for all files: which labels are the same, and which are missing values."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from reportgen.config.limits import check_names
from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns import labels, samples
from reportgen.reading.columns.column_names import POSITIVE_OF_PAIR
from reportgen.reading.columns.labels import LabelColumn, is_number, natural_order, spelling
from reportgen.reading.columns.numbers import MISSING
from reportgen.reading.columns.result_file import ResultFile
from reportgen.tasks.classification.label_lists import refuse_label_lists
from reportgen.words import did_you_mean, join, quote, quote_all

SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!?)")
AS_DIGIT = {"True": "1", "False": "0"}
AS_BOOLEAN = {digit: word for word, digit in AS_DIGIT.items()}
# What Hugging Face calls a class that was given no name.
NUMBERED = re.compile(r"LABEL_(\d+)")
# The prediction that hands a row to a person, in any letter case.
ABSTAIN = "abstain"
ByLabel = dict[str, str]


@dataclass(frozen=True, eq=False)
class ClassList:
    """The classes as they are written in the files, in order."""

    known: list[str]
    # Those that only predictions hold.
    unknown: list[str]
    # Each spelling that is not a missing value, and the class that it means.
    meaning: ByLabel
    # The name of each class in `labels`, if that is given.
    display: ByLabel
    # Whether the last of the unknown ones is the decision to hand a row to a person.
    abstains: bool = False

    @property
    def values(self) -> list[str]:
        return self.known + self.unknown

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.display.get(label, label) for label in self.values)

    @property
    def unknown_places(self) -> tuple[int, ...]:
        return tuple(range(len(self.known), len(self.values)))

    def places(self) -> dict[str, int]:
        """Each spelling's place among the values."""
        index = {label: place for place, label in enumerate(self.values)}
        return index | {label: index[means] for label, means in self.meaning.items()}

    def named(self, written: str, among: list[str]) -> str | None:
        """The class that a config means, by its value or its display name."""
        by_name = {name: label for label, name in self.display.items()}
        return _same(spelling(written), among) or by_name.get(written)

    @property
    def usual_positive(self) -> str | None:
        """Of a pair such as 0 and 1, or yes and no."""
        usual = POSITIVE_OF_PAIR.get(frozenset(map(str.lower, self.known)))
        return next((label for label in self.known if label.lower() == usual), None)

    def named_positive(self, config: Config) -> str | None:
        if config.positive is None:
            return None
        if (found := self.named(config.positive, self.known)) is None:
            spellings = dict.fromkeys([*self.known, *self.display.values()])
            raise config.mistake(
                ("positive",),
                f"The positive class {quote(config.positive)} is not among the labels. "
                + did_you_mean(config.positive, spellings),
            )
        return found


def list_classes(config: Config, files: list[ResultFile]) -> ClassList:
    for file in files:
        _check_all_labels_seen(file)
    actuals = [file.labels("actual") for file in files if file.has("actual")]
    predictions = [file.labels("predicted") for file in files if file.has("predicted")]
    listed = {spelling(value): name for value, name in (config.labels or {}).items()}
    refuse_label_lists(actuals, predictions, listed)
    for column in (*actuals, *predictions):
        _check_holds_labels(column, listed)
    abstentions = _abstentions(config, actuals, predictions, listed)
    meaning = _meanings([*actuals, *predictions], listed, abstentions)
    _check_lookalikes([*actuals, *predictions], meaning, listed)
    meaning |= _other_names(meaning, actuals, listed)
    display = {meaning[label]: name for label, name in listed.items()}
    if listed:
        _check_listed(actuals, meaning, display)
    scored = [spelling(label) for file in files for label in file.class_columns]
    scored = [meaning.get(label, label) for label in scored]
    known = list(display) or _in_order(meaning, actuals)
    if not known:
        raise actuals[0].column.fault(0, "every actual value is blank. Check the column.")
    for column in predictions:
        _check_same_vocabulary(column, actuals, meaning, known)
    if not listed:
        known += [label for label in dict.fromkeys(scored) if _same(label, known) is None]
    in_known = set(known)
    unknown = [label for label in _in_order(meaning, predictions) if label not in in_known]
    if len(known) == 1:
        known.append(unknown.pop(0) if unknown else _missing_partner(known[0], config))
    _check_count(len(known) + len(unknown), actuals[0])
    if config.may_abstain:
        unknown.append(ABSTAIN)
        meaning |= dict.fromkeys(abstentions, ABSTAIN)
    classes = ClassList(known, unknown, meaning, display, config.may_abstain)
    if len(set(classes.names)) < len(classes.names):
        raise config.mistake(("labels",), "Two classes have the same display name. Change one.")
    return classes


def _check_all_labels_seen(file: ResultFile) -> None:
    for role in ("actual", "predicted"):
        if (column := file.roles.get(role)) in file.overflowing:
            raise ReportgenError(
                f"{file.name}, column {quote(column)}: with `scheduler`, the limit is "
                f"{labels.MOST_LABELS_IN_PARTS:,} classes, and there are more labels. If these are "
                "ids, name another column; if they are amounts, set `task: regression`."
            )


def _in_order(meaning: ByLabel, columns: list[LabelColumn]) -> list[str]:
    found = {meaning[label] for column in columns for label in column.labels if label in meaning}
    return sorted(found, key=natural_order)


def _same(label: str, known: list[str]) -> str | None:
    spellings = label, AS_DIGIT.get(label), AS_BOOLEAN.get(label)
    return next((written for written in spellings if written in known), None)


def _where(column: LabelColumn) -> str:
    return f"{column.column.table.name}, column {quote(column.column.name)}"


def _check_count(classes: int, column: LabelColumn) -> None:
    if classes > labels.MOST_LABELS:
        raise ReportgenError(
            f"{_where(column)}: {classes:,} different labels are more than the limit of "
            f"{labels.MOST_LABELS:,} classes. If these are ids, name another column; if they are "
            "amounts, set `task: regression`."
        )


def _check_holds_labels(column: LabelColumn, listed: ByLabel) -> None:
    distinct, rows = len(column.distinct), len(column.codes)
    _check_count(distinct, column)
    check_names(column.labels, "class", _where(column))
    fractions = sum(is_number(label) and float(label) % 1 != 0 for label in column.labels)
    if not listed and distinct > 50 and (distinct > 0.9 * rows or fractions > distinct / 2):
        raise ReportgenError(
            f"{_where(column)}: {distinct:,} different values in {rows:,} rows look like ids or "
            "amounts, not classes. Name another column, or set `task: regression`; if they are "
            "classes, list them in `labels`."
        )
    for label in column.labels:
        if label not in listed and SPREADSHEET_ERROR.fullmatch(label):
            problem = "is a spreadsheet's error, not a label. Correct the cell."
            raise column.column.bad_value(column.first_row(label), problem)


def _abstentions(
    config: Config, actuals: list[LabelColumn], predictions: list[LabelColumn], listed: ByLabel
) -> set[str]:
    """The spellings of “abstain” among the predictions, where every decision has a price."""
    if not (config.costs and config.costs.by_class):
        return set()
    classes = [*listed, *listed.values(), *(label for own in actuals for label in own.labels)]
    is_a_class = ABSTAIN in map(str.lower, classes)
    if is_a_class and config.may_abstain:
        raise config.mistake(
            ("costs", "abstain"),
            f"{quote(ABSTAIN)} is a class in `labels` or in the actual values, so it cannot also "
            "mean handing a row over. Take it out of `labels`, or rename the class.",
        )
    found = {label for own in predictions for label in own.labels if label.lower() == ABSTAIN}
    if found and not (is_a_class or config.may_abstain):
        problem = f"A model predicts {quote(min(found))}. Give that a price with `costs.abstain`."
        raise config.mistake(("costs",), problem)
    return set() if is_a_class else found


def _meanings(columns: list[LabelColumn], listed: ByLabel, abstentions: set[str]) -> ByLabel:
    """Each label that is neither missing nor an abstention, and the class that it means."""
    seen = {label for column in columns for label in column.labels} - abstentions | listed.keys()
    doubtful = {label for label in seen if label.lower() in MISSING} - listed.keys()
    sure = seen - doubtful
    all_codes = all(is_number(label) or label in labels.BOOLEANS.values() for label in sure)
    if not (listed or all_codes):
        words = {label for label in doubtful if label.lower() in labels.COULD_BE_A_WORD}
        if len(sure) != 2 or words != {"NA"}:
            sure |= words
    mixed = sure <= {*AS_DIGIT, *AS_BOOLEAN} and sure & AS_BOOLEAN.keys()
    return {label: AS_DIGIT.get(label, label) if mixed else label for label in sure}


def _other_names(meaning: ByLabel, actuals: list[LabelColumn], listed: ByLabel) -> ByLabel:
    """A class may be written by its name in `labels`, and the class 1 as LABEL_1."""
    by_name = {spelling(name): meaning[label] for label, name in listed.items()}
    known = set(listed) or {label for column in actuals for label in column.labels}
    others = {}
    for label in meaning.keys() - known:
        numbered = NUMBERED.fullmatch(label)
        if label in by_name:
            others[label] = by_name[label]
        elif numbered and numbered[1] in known:
            others[label] = meaning[numbered[1]]
    return others


def _loosely(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _check_lookalikes(columns: list[LabelColumn], meaning: ByLabel, listed: ByLabel) -> None:
    first = {_loosely(label): label for label in listed}
    for column in columns:
        for label in filter(meaning.__contains__, column.labels):
            other = first.setdefault(_loosely(label), label)
            if other != label and not (label in listed and other in listed):
                raise column.column.fault(
                    column.first_row(label),
                    f"{quote(label)} and {quote(other)} differ only in letter case, width or a "
                    "full stop. Spell them alike or, if they are two classes, list both in "
                    "`labels`.",
                )


def _check_listed(actuals: list[LabelColumn], meaning: ByLabel, display: ByLabel) -> None:
    for column in actuals:
        for label in column.labels:
            if label in meaning and meaning[label] not in display:
                raise column.column.fault(
                    column.first_row(label),
                    f"{quote(label)} is not in `labels`, which has {quote_all(display)}. "
                    "Add it there, or correct the row.",
                )


def _check_same_vocabulary(
    column: LabelColumn, actuals: list[LabelColumn], meaning: ByLabel, known: list[str]
) -> None:
    predicted = _in_order(meaning, [column])
    shared = set(predicted) & set(known)
    renamed = len(known) == 2 and len(predicted) == 2 and len(shared) == 1
    if len(known) < 2 or not predicted or (shared and not renamed):
        return
    cause = (
        f"{_where(column)}: the predictions are {quote_all(predicted)}, but the classes are "
        f"{quote_all(known)}. Write both with the same labels, or give each class its other name "
        "in `labels`."
    )
    beside = next((a for a in actuals if a.column.table is column.column.table), actuals[0])
    names = _likeliest_names(beside, column, meaning)
    if names is None or not shared <= {label for label in known if names.get(label) == label}:
        raise ReportgenError(cause)
    pairs = (f"{quote(name)} is {quote(label)}" for label, name in names.items() if name != label)
    assumption = f"{join(pairs, most=4)}, as most rows suggest"
    raise NeedsSettings(cause, assumption, {"labels": {k: names.get(k, k) for k in known}})


def _likeliest_names(
    actual: LabelColumn, predicted: LabelColumn, meaning: ByLabel
) -> ByLabel | None:
    """What each class is predicted as in most of its rows, if that is one to one."""
    if len(actual.codes) != len(predicted.codes):
        return None
    rows = np.linspace(0, len(actual.codes) - 1, min(len(actual.codes), samples.ROWS)).astype(int)
    written = ([c.labels[code] for code in c.codes[rows]] for c in (actual, predicted))
    pairs = Counter(pair for pair in zip(*written, strict=True) if set(pair) <= meaning.keys())
    names = {meaning[label]: name for (label, name), _ in reversed(pairs.most_common())}
    if len(set(names.values())) < len(names):
        return None
    return {label: names[label] for label in sorted(names, key=natural_order)}


def _missing_partner(label: str, config: Config) -> str:
    if config.positive and _same(spelling(config.positive), [label]) is None:
        return spelling(config.positive)
    for pair in POSITIVE_OF_PAIR:
        if label.lower() in pair:
            return spelling(min(pair - {label.lower()}))
    raise ReportgenError(f"Every row is {quote(label)}. List all the classes in `labels`.")
