"""Refusals where a role is not plain, with the settings that most likely settle it."""

import glob
import re
from collections.abc import Sequence

import numpy as np

from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns import samples
from reportgen.reading.columns.class_scores import add_up
from reportgen.reading.columns.column_names import (
    COULD_BE_A_FEATURE,
    PANDAS_INDEX,
    folded,
    tiers,
    usual_role,
)
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.guessing.evidence import LIKE_CLASSES, UNLIKE
from reportgen.reading.columns.guessing.marked import actuals_for, marked_as
from reportgen.reading.columns.name_marks import families, is_derived, marks, says_actual
from reportgen.reading.columns.result_file import FEW, ResultFile
from reportgen.reading.quantiles.names import likely_levels
from reportgen.reading.table import Table
from reportgen.words import agree, join, quote, quote_all

MOST_SHOWN = 12
# Each is read and compared, which a file of thousands of features would make slow.
MOST_TRIED = 60
HOLDS = {
    "id": "identifies a row",
    "actual": "holds the actual values",
    "predicted": "holds the predictions",
    "score": "rises with the positive class",
    "confidence": "is the probability of whichever class was predicted",
}


def naming(cause: str, role: str, name: str) -> NeedsSettings:
    return NeedsSettings(cause, f"{quote(name)} {HOLDS[role]}", {f"columns.{role}": name})


def _telling_first(file: ResultFile, names: Sequence[str], most: int) -> list[str]:
    """Those that matter most, in the file's order. Results are usually added at its end."""
    named = [name for name in dict.fromkeys(names) if name and name != PANDAS_INDEX]
    ranked = sorted(named, key=lambda name: bool(marks(name).role or usual_role(name)))
    kept = set(ranked[-most:])
    return [name for name in named if name in kept]


def list_columns(file: ResultFile, *suggested: str) -> str:
    names = _telling_first(file, file.table.names, len(file.table.names))
    shown = {*suggested[:MOST_SHOWN], *_telling_first(file, names, MOST_SHOWN)}
    more = f", among {len(names):,}" if len(shown) < len(names) else ""
    return quote_all(filter(shown.__contains__, names), most=2 * MOST_SHOWN) + more


def _tried(file: ResultFile) -> list[str]:
    names = [n for n in file.spare if not is_derived(n) and file.table.names.count(n) == 1]
    names = _telling_first(file, names, MOST_TRIED)
    file.table.load(names)
    return names


def likeliest_actual(file: ResultFile, names: list[str]) -> str | None:
    table = file.table
    outputs = [file.roles[role] for role in ("predicted", "score") if file.has(role)]
    outputs = (outputs or marked_as(file, "predicted") or marked_as(file, "score", vague=True))[:1]
    if not outputs:
        marked = next((name for name in names if marks(name).role == "actual"), None)
        fits = {name: _class_scores_for(file, name, names)[1] for name in names if not marked}
        return marked or max(filter(fits.get, fits), key=fits.__getitem__, default=None)
    (output,) = outputs
    residuals = list(filter(is_derived, file.spare))
    fits = {name: evidence.likeness(table, name, output) for name in names if name != output}

    def merit(name: str) -> tuple[bool, bool, bool, float]:
        explains = any(evidence.explains_residual(table, name, output, r) for r in residuals)
        namesake = not set(marks(name).subject).isdisjoint(marks(output).subject)
        return explains, marks(name).role == "actual", namesake, fits[name]

    others = [n for n in marked_as(file, "predicted", "score", "confidence") if not says_actual(n)]
    fitting = [name for name, fit in fits.items() if fit > UNLIKE and name not in others]
    return max(fitting or filter(says_actual, fits), key=merit, default=None)


def _class_scores_for(
    file: ResultFile, actual: str, names: list[str]
) -> tuple[dict[str, str], float]:
    """Columns that add up to 1, each for the class in whose rows it is high; and by how much."""
    from scipy.optimize import linear_sum_assignment  # It is slow to import.

    table, labels = file.table, samples.labels_in(file.table, actual)
    classes = samples.classes_in(table, actual)
    for family in (*families(names), [name for name in names if name != actual]):
        if len(family) == len(classes) and actual not in family and add_up(table, family):
            matrix = samples.matrix_of(table, family)
            assert matrix is not None
            centred = np.nan_to_num(matrix - np.nanmean(matrix, axis=0))
            gains = np.array([centred[labels == label].sum(axis=0) for label in classes])
            places = linear_sum_assignment(gains.T, maximize=True)[1]
            bound = {classes[place]: name for place, name in zip(places, family, strict=True)}
            if any(samples.has_fractions(table, name) for name in family):
                return bound, float(gains[places, range(len(places))].sum())
    return {}, 0


def _for_every_model(file: ResultFile, bound: dict[str, str]) -> dict[str, str]:
    """As patterns such as `*_home`, where other columns with the same endings add up to 1 too."""
    endings = {label: re.sub(r"^.*(?=[\W_])", "", name) for label, name in bound.items()}
    first = next(iter(endings.values()), None)
    stems = {name.removesuffix(first) for name in file.spare if first and name.endswith(first)}
    named = ([stem + ending for ending in endings.values()] for stem in stems)
    if sum(set(names) <= set(file.spare) and add_up(file.table, names) for names in named) > 1:
        return {label: f"*{glob.escape(ending)}" for label, ending in endings.items()}
    return bound


def check_actual_suits_prediction(file: ResultFile) -> None:
    """A `y` may be a coordinate, and a `class` a ticket's. It asks only where another suits."""
    if not (
        file.has("actual") and file.has("predicted") and "actual" in file.guessed and file.spare
    ):
        return
    table, actual, predicted = file.table, file.roles["actual"], file.roles["predicted"]
    if folded(actual) in tiers("actual")[0] and folded(actual) not in COULD_BE_A_FEATURE:
        return
    answers = samples.classes_in(table, predicted)
    few = len(answers) <= FEW and not samples.has_fractions(table, predicted)

    def suits(name: str, likeness: float) -> bool:
        return evidence.likeness(table, name, predicted) > likeness

    def has_the_answers(name: str) -> bool:
        return set(answers) <= set(samples.classes_in(table, name))

    if suits(actual, UNLIKE if not few or has_the_answers(actual) else LIKE_CLASSES):
        return
    rivals = [name for name in _tried(file) if marks(name).role in (None, "actual")]
    rivals = [
        n for n in rivals if suits(n, LIKE_CLASSES) and not evidence.restates(table, n, predicted)
    ]
    if len(table.column(actual).values) >= evidence.FEWEST_ROWS and rivals:
        rival = likeliest_actual(file, rivals) or rivals[0]
        cause = (
            f"In {file.name}, {quote(actual)} has a usual name for the actual values, but the "
            f"predictions in {quote(predicted)} are like {quote(rival)}, and not like it."
        )
        raise naming(cause, "actual", rival)


def no_actual(file: ResultFile) -> ReportgenError:
    names = _tried(file)
    name = likeliest_actual(file, names) or (names[-1] if file.is_truth and names else None)
    cause = (
        f"{file.name} has no column that is plainly the actual values; it has "
        f"{list_columns(file, *filter(None, [name]))}."
    )
    elsewhere = "" if file.is_truth else " A file of them can be given with `truth` (--truth)."
    if not (file.is_truth or file.has("predicted")):
        elsewhere += " If each row is an item with a score, name that with --value."
    if name is None:
        return ReportgenError(f"{cause} Name one with `columns.actual` (or --actual).{elsewhere}")
    return naming(cause + elsewhere, "actual", name)


def _likeliest_outputs(file: ResultFile) -> list[str]:
    names = [name for name in _tried(file) if marks(name).role != "confidence"]
    marked = [name for name in names if marks(name).role in ("predicted", "score")]
    if not file.has("actual"):
        return (marked or names)[-1:]
    table, actual = file.table, file.roles["actual"]
    if namesakes := [n for n in marked if actual in actuals_for(file.without("actual"), n)]:
        return namesakes
    fits = {name: evidence.likeness(table, actual, name) for name in names}
    if fitting := [name for name in marked if fits[name] > UNLIKE]:
        subject = set(marks(actual).subject)
        plain = [name for name in fitting if not marks(name).vague] or fitting
        return [name for name in plain if subject & set(marks(name).subject)] or plain
    least = evidence.least_likeness(table, actual)
    like = [name for name in names if fits[name] >= least and marks(name).role != "actual"]
    if samples.class_count(table, actual) == 2:
        like = [
            name
            for name in like
            if samples.could_be_probabilities(table, name) or not samples.has_fractions(table, name)
        ]
    return (
        like or [name for name in sorted(names, key=fits.__getitem__) if fits[name] > UNLIKE][-1:]
    )


def as_quantiles(cause: str, table: Table, names: list[str]) -> NeedsSettings | None:
    """A suggestion to read these columns as one forecast's quantiles, if they could be that."""
    if not (levels := likely_levels(table, names)):
        return None
    pairs = (f"{quote(name)} at {level:g}" for level, name in levels.items())
    assumption = f"these are one forecast’s quantiles: {join(pairs, most=4)}"
    return NeedsSettings(cause, assumption, {"columns.quantiles": levels})


def no_predictions(file: ResultFile) -> ReportgenError:
    if file.has("scores"):
        return file.column("scores").bad_value(0, "is a list. Save one number a row.")
    file = file.without("score", "confidence")
    table, names = file.table, _likeliest_outputs(file)
    bound = (
        _class_scores_for(file, file.roles["actual"], _tried(file))[0] if file.has("actual") else {}
    )
    names, bound = list(bound.values()) or names, _for_every_model(file, bound)
    cause = (
        f"{file.name} has no column that is plainly the predictions; it has "
        f"{list_columns(file, *names)}."
    )
    if bound:
        pairs = (f"{quote(name)} of {quote(label)}" for label, name in bound.items())
        assumption = f"these are the probabilities: {join(pairs, most=4)}"
        return NeedsSettings(cause, assumption, {"columns.scores": bound})
    if forecast := as_quantiles(cause, table, names):
        return forecast
    if not names:
        return ReportgenError(
            f"{cause} Name one with `columns.predicted` (or --predicted) or `columns.score` "
            "(or --score)."
        )
    two_classes = file.has("actual") and samples.class_count(table, file.roles["actual"]) == 2
    scores = [name for name in names if two_classes and samples.has_fractions(table, name)]
    if names == scores and len(names) == 1:
        return _which_class_rises(cause, file, names[0])
    if len(names) == 1:
        return naming(cause, "predicted", names[0])
    roles = {"columns.predicted": [n for n in names if n not in scores], "columns.score": scores}
    return NeedsSettings(
        cause,
        f"{quote_all(names, most=4)} {agree(names, 'holds', 'hold')} models’ predictions",
        {key: named for key, named in roles.items() if named},
    )


def _which_class_rises(cause: str, file: ResultFile, name: str) -> NeedsSettings:
    rising = evidence.rises_with(file.table, file.roles["actual"], name)
    return rising_with(cause, name, rising[0]) if rising else naming(cause, "score", name)


def rising_with(cause: str, name: str, label: str) -> NeedsSettings:
    assumption = f"{quote(name)} rises with the class {quote(label)}"
    return NeedsSettings(cause, assumption, {"columns.scores": {label: name}})


def one_of_several(file: ResultFile, role: str, names: list[str]) -> NeedsSettings:
    """`names` each have a usual name for the role."""
    table = file.table
    cause = f"In {file.name}, {quote_all(names)} could each be the `{role}` column."
    if role == "actual":
        return naming(cause, role, likeliest_actual(file, names) or names[0])
    if role == "id":
        return naming(cause, role, max(names, key=lambda n: samples.class_count(table, n)))
    if role == "predicted" and file.has("actual"):
        actual = file.roles["actual"]
        fitting = [name for name in names if evidence.likeness(table, actual, name) > UNLIKE]
        return naming(cause, role, (fitting or names)[0])
    return naming(cause, role, max(names, key=lambda n: samples.could_be_probabilities(table, n)))
