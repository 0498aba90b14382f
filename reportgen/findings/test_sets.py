"""Findings about several test sets, and those of each set as the mean's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.results import Finding
from reportgen.evaluation.test_sets.assessment import MeanAssessment
from reportgen.evaluation.test_sets.claims import claims, unaccepted_losses
from reportgen.findings.check import Found, check
from reportgen.text.phrases import spoken
from reportgen.text.test_sets import describe_disagreement, named
from reportgen.text.wording import Wording
from reportgen.words import agree, quote

MOST_SETS_APART = 3


@check("test-sets-disagree", priority=28, grave=True, of_the_mean=True)
def test_sets_disagree(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The model under review clearly gains on one test set, and clearly loses on another."""
    if (found := assessment[claims]) and found.disagree:
        metric = assessment.choice.deciding
        sides = describe_disagreement(found, metric, found.losses)
        yield Found(
            found.model,
            f"The test sets disagree about {found.model}.",
            f"Against {assessment.baseline}, its {spoken(metric.in_units)} is {sides}. Their mean "
            "hides that.",
            "Give each a `weight`, or `require` a `max_drop` in the one that may lose."
            * bool(assessment[unaccepted_losses]),
        )


@check("test-set-missing", priority=81, grave=True, of_the_mean=True)
def test_set_missing(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A model lacks a test set, or the mean or `test_sets` leaves one out."""
    if unlisted := assessment.predictions.unlisted_test_sets:
        detail = (
            f"The files hold {agree(unlisted, 'it', 'them')}, but `test_sets` lists only others."
        )
        yield Found(None, f"The report leaves out {named(unlisted)}.", detail)
    if not isinstance(assessment, MeanAssessment):
        return
    baseline, metric = assessment.averaging.baseline, assessment.choice.deciding
    if absent := [name for name in assessment.given if name not in assessment.weights]:
        detail = f"The baseline, {baseline}, was not tested there, so no gap can be measured."
        yield Found(None, f"The mean leaves out {named(absent)}.", detail)
    counted = assessment.averaging.counted(metric)
    if undefined := [name for name in assessment.weights if name not in counted]:
        detail = f"No model has a figure for {spoken(metric.in_units)} there."
        yield Found(None, f"The mean leaves out {named(undefined)}.", detail)
    at_issue = [assessment.under_review.name] if assessment.under_review else []
    for model in assessment.predictions.models:
        if lacking := model.lacking:
            yield Found(
                model.name,
                f"{model.name} was not tested on {named(lacking)}.",
                f"In its mean, {agree(lacking, 'that set counts', 'those sets count')} as equal to "
                f"{baseline}, which could hide a loss.",
                aside=assessment.config.history and model.name not in at_issue,
            )


def of_all_sets(by_test_set: Mapping[str, Sequence[Finding]]) -> list[Finding]:
    """Each says its test set. A kind that recurs on many is said for the first few."""
    alike: dict[tuple[str, str | None], dict[str, list[Finding]]] = defaultdict(dict)
    for name, findings in by_test_set.items():
        for finding in findings:
            alike[finding.code, finding.model].setdefault(name, []).append(finding)
    merged = []
    for by_name in alike.values():
        names = list(by_name)
        said = names if len(names) <= MOST_SETS_APART else names[:1]
        also = (
            f" This kind of finding is also raised on {named(names[1:])}." if said != names else ""
        )
        merged += [
            replace(own, headline=f"On {quote(name)}: {own.headline}", detail=own.detail + also)
            for name in said
            for own in by_name[name]
        ]
    return merged
