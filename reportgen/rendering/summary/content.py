"""The Summary: what was tested, the decision, the requirements and the main table."""

from reportgen.evaluation.results import Evaluation
from reportgen.rendering.page import Cell, Points, Row, Summary, Table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.short_names import ShortNames
from reportgen.rendering.summary.decision import decision_box
from reportgen.rendering.summary.findings import for_the_reviewer
from reportgen.rendering.summary.metrics_table import MOST_MODEL_COLUMNS, metrics_tables
from reportgen.words import counted, whole

# Under the table of requirements.
CAPTION = "A requirement passes only if its whole interval meets it, and fails if none of it does."


def summarise(presenter: Presenter, short_names: ShortNames | None = None) -> Summary:
    evaluation = presenter.evaluation
    config, verdict = evaluation.config, evaluation.verdict
    facts = [config.dataset, *_facts(presenter), _threshold(evaluation)]
    return Summary(
        facts=[" ".join(fact.split()) for fact in facts if fact],
        byline=", ".join(filter(None, [config.author, config.date])),
        decision=decision_box(presenter),
        outcome=verdict.outcome,
        headline=verdict.headline,
        paragraphs=[f"The decision: {evaluation.decision.headline}", *verdict.paragraphs],
        tables=metrics_tables(presenter, short_names or ShortNames({})),
        findings=Points(for_the_reviewer(evaluation)),
        requirements=_requirements(evaluation),
        figures_first=len(evaluation.models) > MOST_MODEL_COLUMNS and not config.history,
    )


def _requirements(evaluation: Evaluation) -> Table | None:
    judged = evaluation.requirements
    if not judged:
        return None
    rows = []
    for result in judged:
        note = "" if result.blocks or result.status == "pass" else "allowed"
        status = Cell(result.status, note, mark=result.status, strong=True)
        rows.append(Row([status, Cell(result.demand), Cell(result.evidence)]))
    name, blocking = evaluation.candidate, sum(result.blocks for result in judged)
    unmet = f"{blocking} of {len(judged)} requirements" if judged[1:] else "the requirement is"
    heading = f"{name} is not cleared: {unmet} not met"
    passed = all(result.status == "pass" for result in judged)
    if not blocking:
        heading = f"{name} {'meets every' if passed else 'clearly fails no'} requirement"
    caption = "" if passed else CAPTION
    return Table([Cell("Result"), Cell("Requirement"), Cell("Evidence")], rows, caption, 3, heading)


def _threshold(evaluation: Evaluation) -> str | None:
    """The one that all models share. Any others are in the table."""
    used = [model.threshold for model in evaluation.models if model.threshold]
    texts = {own.threshold.text if own.threshold else None for own in used}
    if texts == {None} and all(own.origin == "labels" for own in used):
        return "the files give labels, not a threshold"
    return f"threshold {texts.pop()}" if len(texts) == 1 and None not in texts else None


def _facts(presenter: Presenter) -> list[str]:
    evaluation, design = presenter.evaluation, presenter.evaluation.design
    sizes = [model.rows for model in evaluation.models if model.rows is not None]
    models = counted(len(evaluation.models), "version" if evaluation.config.history else "model")
    if not sizes:
        folds = counted(len(design.folds), "fold") if design.folds else "no intervals"
        how = presenter.facts() if evaluation.test_sets else [folds]
        return [f"{models}, from reported figures only", *how]
    if len(sizes) < len(evaluation.models):
        models += f", {len(sizes)} with predictions"
    unit = evaluation.config.unit
    rows = counted(sizes[0], *unit)
    if evaluation.test_sets:
        facts = [f"{models} on {counted(max(sizes), *unit)} in all"]
    elif not design.paired:
        if min(sizes) < max(sizes):
            rows = f"{whole(min(sizes))} to {counted(max(sizes), *unit)}"
        facts = [f"{models} on different {unit[1]}, {rows} each"]
    else:
        groups = f" in {counted(evaluation.groups, 'group')}" if evaluation.groups else ""
        facts = [f"{models} on {'the same ' if sizes[1:] else ''}{rows}{groups}"]
    facts += [counted(len(design.folds), "fold")] if design.folds else []
    facts += [f"each {unit[0]} tested {design.repeats:.3g} times"] if design.repeated else []
    has_own_periods = design.time and set(sizes) != {design.periods}
    facts += [counted(design.periods, "period")] if has_own_periods else []
    facts += ["means over seeds"] if design.seeds > 1 else []
    facts += ["weighted"] if design.weighted else []
    return facts + presenter.facts()
