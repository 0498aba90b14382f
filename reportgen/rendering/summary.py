"""What page one, the Markdown and the terminal all say."""

from collections import defaultdict

from reportgen.evaluation.findings.finding import Finding
from reportgen.evaluation.results import Evaluation
from reportgen.rendering.metrics_table import metrics_tables
from reportgen.rendering.page import Cell, Point, Points, Row, Summary, Table
from reportgen.rendering.short_names import ShortNames
from reportgen.words import counted, join, percent, quote, whole

MAIN_FINDINGS = 3
# These cast doubt on the verdict itself, so none is left off page one.
GRAVE = (
    "scores-inverted",
    "suspiciously-perfect",
    "slice-regression",
    "rows-dropped",
    "target-unreachable",
)
MOST_OF_A_KIND = 3
CONTEXTS = {
    "recall-first": "recall-first: a miss costs more than a false alarm",
    "precision-first": "precision-first: a false alarm costs more than a miss",
    "balanced": "balanced: misses and false alarms both count",
}


def summarise(evaluation: Evaluation, short_names: ShortNames | None = None) -> Summary:
    verdict, main = evaluation.verdict, main_findings(evaluation)
    return Summary(
        facts=_facts(evaluation),
        outcome=verdict.outcome,
        headline=verdict.headline,
        paragraphs=verdict.paragraphs,
        tables=metrics_tables(evaluation, short_names or ShortNames({})),
        findings=Points([Point(finding.headline, finding.detail) for finding in main]),
        requirements=_requirements(evaluation),
    )


def _requirements(evaluation: Evaluation) -> Table | None:
    judged = evaluation.requirements
    if not judged:
        return None
    rows = [
        Row(
            [
                Cell(
                    own.status,
                    "" if own.blocks or own.status == "pass" else "allowed",
                    own.status,
                    strong=True,
                ),
                Cell(own.demand),
                Cell(own.evidence),
            ]
        )
        for own in judged
    ]
    name, blocking = evaluation.candidate, sum(own.blocks for own in judged)
    heading = f"{name} is not cleared: {blocking} of {counted(len(judged), 'requirement')} not met"
    if not blocking:
        passed = all(own.status == "pass" for own in judged)
        heading = f"{name} {'meets every' if passed else 'clearly fails no'} requirement"
    caption = (
        "A requirement passes only if its whole interval meets it, and fails if none of it does."
    )
    return Table([Cell("Result"), Cell("Requirement"), Cell("Evidence")], rows, caption, 3, heading)


def main_findings(evaluation: Evaluation) -> list[Finding]:
    """One of each kind, and only those about the data or a model that might be chosen."""
    verdict = evaluation.verdict
    relevant = {None, *(verdict.best or evaluation.ranking)}
    relevant |= {evaluation.candidate} if evaluation.requirements else set()
    firsts: dict[str, Finding] = {}
    for finding in evaluation.findings:
        if finding.model in relevant or finding.code in (*GRAVE, "no-skill"):
            firsts.setdefault(finding.code, finding)
    ordered = list(firsts.values())
    return [f for place, f in enumerate(ordered) if place < MAIN_FINDINGS or f.code in GRAVE]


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


def _facts(evaluation: Evaluation) -> list[str]:
    design, config, support = evaluation.design, evaluation.config, evaluation.support
    sizes = [model.rows for model in evaluation.models if model.rows is not None]
    models = counted(len(evaluation.models), "model")
    if not sizes:
        return [f"{models}, from reported figures only", "no intervals"]
    if len(sizes) < len(evaluation.models):
        models += f", {len(sizes)} with predictions"
    rows = counted(sizes[0], "row")
    if not design.paired:
        each = (
            rows
            if min(sizes) == max(sizes)
            else f"{whole(min(sizes))} to {counted(max(sizes), 'row')}"
        )
        facts = [f"{models} on different rows, {each} each"]
    else:
        facts = [f"{models} on {'the same ' if sizes[1:] else ''}{rows}"]
        if design.groups:
            facts[0] += f" in {counted(design.groups, 'group')}"
    facts += [counted(design.folds, "fold")] if design.folds else []
    facts += ["weighted"] if design.weighted else []
    positive = evaluation.setting.positive
    if evaluation.setting.task == "multiclass":
        facts.append(counted(len(evaluation.classes), "class", "classes"))
    if support is not None and positive is not None:
        label, share = (
            quote(evaluation.classes[positive]),
            percent(support[positive] / support.sum()),
        )
        verb = "is" if round(support[positive]) == 1 else "are"
        counts = f"{whole(support[positive])} {verb} {label} ({share})"
        facts.append(counts if design.paired else f"the positive class is {label}")
    if config.costs:
        prices = config.costs.false_negative, config.costs.false_positive
        facts.append("a miss costs {:,.12g} and a false alarm {:,.12g}".format(*prices))
    elif config.threshold_for:
        facts.append(
            f"thresholds aim for {config.threshold_for.metric} {config.threshold_for.target:g}"
        )
    elif config.context in CONTEXTS:
        facts.append(CONTEXTS[config.context])
    return facts
