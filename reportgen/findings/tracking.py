"""Findings about a history, a sweep and training curves. Few of them need rows."""

from collections.abc import Iterator
from functools import partial

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.tracking.history import history
from reportgen.evaluation.tracking.sweep import sweep
from reportgen.evaluation.tracking.training import training
from reportgen.findings.check import Found, check, check_direction
from reportgen.inference.tracking.training import Symptom
from reportgen.metrics.unnamed import SCORE
from reportgen.text import tracking
from reportgen.text.phrases import spoken
from reportgen.text.wording import Wording
from reportgen.words import counted

check_runs = partial(check, needs_rows=False, of_the_mean=True)


@check_direction(needs_rows=False, of_the_mean=True)
def direction_assumed(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """Higher is taken to be better for a table’s bare `value` or `score`, and `decide_by` is not
    set; or for an item’s value with a name such as `cost`, and `lower_is_better` is not set.
    """
    config, models = assessment.config, assessment.predictions.models
    assumed = any(SCORE.name in model.reported and not model.maximised for model in models)
    if assumed and not assessment.models and config.decide_by != SCORE.name:
        relied_on = [assessment.choice.deciding.name, *(each.metric for each in config.require)]
        yield Found(
            None,
            "A higher score is taken to be better, but the file does not say so.",
            "If it was minimised, the best run here is the worst: run this again with "
            "--set decide_by=loss (in a config, decide_by: loss).",
            "If higher is better, set `decide_by` to `score`, or to the metric’s name.",
            aside=SCORE.name not in relied_on,
        )


@check_runs("version-regression", priority=32, grave=True)
def version_regression(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A history got worse at a version, or slowly. It is on page one unless a later version made up
    for it.
    """
    found, metric = assessment[history], assessment.choice.deciding
    if found is None:
        return
    # The latest comes first. One that was made up for has no bearing on today's decision.
    for fall in reversed(found.falls):
        yield Found(
            fall.version,
            f"The {spoken(metric)} got worse {tracking.where_it_fell(fall)}.",
            tracking.describe_fall(found, fall, metric),
            aside=not fall.lasts,
        )


@check("test-set-changed", priority=82, grave=True)
def test_set_changed(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The baseline and the model under review share only some of their test rows."""
    model, baseline = assessment.under_review, assessment.leaderboard.baseline
    if not (assessment.design.shared and model and baseline):
        return
    if model.test_set is baseline.test_set:
        return
    unit, metric = assessment.config.unit, assessment.choice.deciding
    if pair := assessment.leaderboard.comparator.on_same_rows(model, baseline, metric):
        yield Found(
            None,
            f"{model.name} and {baseline.name} were tested on different {unit[1]}.",
            f"They are compared on the {counted(pair[0].test_set.rows, *unit)} that they share. "
            f"Each one’s own figures are on all of its {unit[1]}, so do not subtract those.",
        )


@check_runs("picked-from-many", priority=95)
def picked_from_many(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """There is a sweep, whose leader’s figure is partly luck."""
    if found := assessment[sweep]:
        metric, level = assessment.choice.deciding, assessment.config.confidence_level
        headline = f"The best of {len(found.values):,} runs is partly lucky."
        yield Found(None, headline, tracking.describe_leader(found, metric, level))


def _with_symptom(
    assessment: Assessment, symptom: Symptom, what: str, advice: str
) -> Iterator[Found]:
    for name, found in assessment[training].items():
        if found.diagnosis.symptom == symptom:
            yield Found(name, f"{name} {what}.", tracking.describe_training(found), advice)


@check_runs("diverged", priority=96)
def diverged(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A model’s log ends in NaN, or far above its best."""
    advice = "Try a lower learning rate, or clip the gradients."
    return _with_symptom(assessment, "diverged", "diverged in training", advice)


@check_runs("overfitted", priority=97)
def overfitted(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """Its validation curve got worse while training improved."""
    advice = "Use the checkpoint from there, if these results are not from it already."
    return _with_symptom(assessment, "overfitted", "overfitted late in training", advice)


@check_runs("still-improving", priority=98)
def still_improving(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """Training stopped while it was improving."""
    what = "was still improving when training stopped"
    return _with_symptom(assessment, "still improving", what, "Train it for longer.")
