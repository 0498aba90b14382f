"""The decision's two models on the rows that they share, where the test set changed."""

from dataclasses import replace

from reportgen.evaluation.assessment import Assessment


def on_shared_rows(assessment: Assessment) -> Assessment | None:
    """An Assessment of those two, yet to be tallied. None where no rows need to be picked."""
    model, baseline = assessment.under_review, assessment.leaderboard.baseline
    # A mean over test sets has no runs, and is compared on the shared rows of each.
    if not (assessment.design.shared and model and baseline and model.runs):
        return None
    if model is baseline or (shared := model.test_set.shared_with(baseline.test_set)) is None:
        return None
    models = [baseline.on_shared_rows(shared[1]), model.on_shared_rows(shared[0])]
    predictions = replace(assessment.predictions, design=shared[0].design)
    scorer = replace(assessment.scorer, predictions=predictions)
    return replace(assessment, scorer=scorer, models=models, whole=assessment)
