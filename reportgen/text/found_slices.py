"""Slices that a search found, in plain words."""

from collections.abc import Sequence

from reportgen.data import Condition
from reportgen.evaluation.results import FoundSlice
from reportgen.evaluation.search import WORSE, Found, Search, search
from reportgen.text import phrases
from reportgen.text.wording import Wording
from reportgen.words import counted, printable, quote

CAVEAT = "A slice found by search looks worse than it is, so check it on new data."
VERBS = {"=": "is", "<=": "is up to", ">": "is over", "missing": "is missing"}


def where(conditions: Sequence[Condition]) -> str:
    """Such as: where age is over 61 and site is “B”."""

    def said(condition: Condition) -> str:
        value, opening = condition.value, f"{printable(condition.column)} {VERBS[condition.op]}"
        if value is None:
            return opening
        return f"{opening} {quote(value) if isinstance(value, str) else phrases.exact(value)}"

    return f"where {' and '.join(map(said, conditions))}"


def found_slices(wording: Wording) -> list[FoundSlice]:
    searches = wording.assessment[search]
    return [_described(wording, each, found) for each in searches for found in each.found]


def _described(wording: Wording, searched: Search, found: Found) -> FoundSlice:
    assessment, model = wording.assessment, found.inside[0]
    metric = assessment.scorer.metric_of_row_loss(assessment.choice.deciding)
    other = found.inside[1] if searched.kind == WORSE else found.outside[0]
    for each in (model, other):
        each.tally([metric, *wording.needs])
    ours, theirs = (each.estimate(metric) for each in (model, other))
    rows, name = counted(model.rows, *wording.unit), phrases.spoken(metric)
    figures = f"{phrases.value(metric, ours)}, against {phrases.value(metric, theirs)}"
    if searched.kind == WORSE:
        headline = f"{model.name} is worse than {other.name} {where(found.conditions)}."
        counts, figures = str(wording.against(model, other) or ""), f"{figures} for {other.name}"
    else:
        headline = f"{model.name} is weak {where(found.conditions)}."
        counts, figures = str(wording.alone(model) or ""), f"{figures} elsewhere"
    detail = f"On those {rows} its {name} is {figures}. {counts}".strip()
    about = searched.kind, model.name, found.conditions, model.rows
    return FoundSlice(*about, headline, f"{detail} {CAVEAT}", metric.name, ours, theirs)
