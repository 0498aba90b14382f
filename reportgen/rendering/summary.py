"""What page one, the Markdown and the terminal all say."""

from collections import defaultdict

from reportgen.evaluation.results import Evaluation, Finding
from reportgen.rendering.metrics_table import metrics_tables
from reportgen.rendering.page import Cell, Point, Points, Row, Summary, Table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.short_names import ShortNames
from reportgen.words import counted, join, whole

MAIN_FINDINGS = 3
MOST_OF_A_KIND = 3
# Under the table of requirements.
CAPTION = "A requirement passes only if its whole interval meets it, and fails if none of it does."


def summarise(presenter: Presenter, short_names: ShortNames | None = None) -> Summary:
    evaluation = presenter.evaluation
    verdict, main = evaluation.verdict, main_findings(evaluation)
    return Summary(
        facts=_facts(presenter),
        outcome=verdict.outcome,
        headline=verdict.headline,
        paragraphs=verdict.paragraphs,
        tables=metrics_tables(presenter, short_names or ShortNames({})),
        findings=Points([Point(finding.headline, finding.detail) for finding in main]),
        requirements=_requirements(evaluation),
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
    heading = f"{name} is not cleared: {blocking} of {counted(len(judged), 'requirement')} not met"
    if not blocking:
        passed = all(result.status == "pass" for result in judged)
        heading = f"{name} {'meets every' if passed else 'clearly fails no'} requirement"
    return Table([Cell("Result"), Cell("Requirement"), Cell("Evidence")], rows, CAPTION, 3, heading)


def main_findings(evaluation: Evaluation) -> list[Finding]:
    """One of each kind, and only those about the data or a model that might be chosen."""
    verdict = evaluation.verdict
    relevant = {None, *(verdict.best or evaluation.ranking)}
    relevant |= {evaluation.candidate} if evaluation.requirements else set()
    firsts: dict[str, Finding] = {}
    for finding in evaluation.findings:
        if finding.model in relevant or finding.about_any_model:
            firsts.setdefault(finding.code, finding)
    return [f for place, f in enumerate(firsts.values()) if place < MAIN_FINDINGS or f.grave]


def other_findings(evaluation: Evaluation, said: list[Finding]) -> list[Point]:
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in evaluation.findings:
        if finding not in said:
            by_code[finding.code].append(finding)
    points = []
    for code, alike in by_code.items():
        points += [Point(finding.headline, finding.detail) for finding in alike[:MOST_OF_A_KIND]]
        if rest := alike[MOST_OF_A_KIND:]:
            names = join(dict.fromkeys(finding.model for finding in rest if finding.model), most=4)
            about = f", about {names}" if names else ""
            points.append(Point("", f"report.json has {len(rest)} more of the kind {code}{about}."))
    return points


def _facts(presenter: Presenter) -> list[str]:
    evaluation, design = presenter.evaluation, presenter.evaluation.design
    sizes = [model.rows for model in evaluation.models if model.rows is not None]
    models = counted(len(evaluation.models), "model")
    if not sizes:
        return [f"{models}, from reported figures only", "no intervals"]
    if len(sizes) < len(evaluation.models):
        models += f", {len(sizes)} with predictions"
    rows = counted(sizes[0], "row")
    if not design.paired:
        if min(sizes) < max(sizes):
            rows = f"{whole(min(sizes))} to {counted(max(sizes), 'row')}"
        facts = [f"{models} on different rows, {rows} each"]
    else:
        groups = f" in {counted(evaluation.groups, 'group')}" if evaluation.groups else ""
        facts = [f"{models} on {'the same ' if sizes[1:] else ''}{rows}{groups}"]
    facts += [counted(len(design.folds), "fold")] if design.folds else []
    facts += ["weighted"] if design.weighted else []
    return facts + presenter.facts()
