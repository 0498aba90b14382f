"""Which findings a reviewer meets on page one, and what is left for the author."""

from collections import defaultdict

from reportgen.evaluation.results import Evaluation, Finding
from reportgen.rendering import cells
from reportgen.rendering.page import Point
from reportgen.text import phrases
from reportgen.words import agree, join

MAIN_FINDINGS = 3
MOST_OF_A_KIND = 3


def main_findings(evaluation: Evaluation) -> list[Finding]:
    """Those about the data, or a model that the decision rests on. Only grave kinds repeat."""
    decision = evaluation.decision
    deciding = [decision.under_review, decision.model]
    relevant = {None, *deciding} if any(deciding) else {None, *evaluation.ranking}
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in evaluation.findings:
        if finding.model in relevant or finding.about_any_model:
            by_code[finding.code].append(finding)
    main = []
    for place, alike in enumerate(by_code.values()):
        own = [finding for finding in alike if finding.model in filter(None, deciding)]
        if alike[0].grave:
            main += own[:MOST_OF_A_KIND] or alike[:1]
        elif place < MAIN_FINDINGS:
            main += (own or alike)[:1]
    return main


def for_the_reviewer(evaluation: Evaluation) -> list[Point]:
    main = main_findings(evaluation)
    points = [Point(finding.headline, finding.detail) for finding in main]
    at = sum(finding.grave for finding in main)
    return [*points[:at], *_other_metrics(evaluation), *points[at:]]


def _other_metrics(evaluation: Evaluation) -> list[Point]:
    """Where the deciding metric shows no gap, the marks in the table need a word."""
    name, deciding = evaluation.decision.under_review, evaluation.choice.deciding
    compared = cells.against_baseline(evaluation)
    signs = {
        metric: compared[name, metric.name].clear_gain
        for metric in evaluation.choice.shown
        if name and (name, metric.name) in compared
    }
    if signs.get(deciding, 1) or not any(signs.values()):
        return []
    sides = {
        word: [phrases.spoken(metric) for metric in signs if signs[metric] == sign]
        for word, sign in (("worse", -1), ("better", 1))
    }
    said = [f"clearly {word} on {join(own, most=4)}" for word, own in sides.items() if own]
    marked = [*sides["worse"], *sides["better"]]
    return [
        Point(
            f"{name} differs from {evaluation.baseline} on other metrics.",
            f"It is {', and '.join(said)}. {agree(marked, 'That does', 'Those do')} not decide "
            f"here: {phrases.spoken(deciding)} does.",
        )
    ]


def for_the_author(evaluation: Evaluation, said: list[Finding]) -> list[Point]:
    """Each finding with its advice and its code. Of those already `said`, only the advice."""
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in evaluation.findings:
        if finding not in said or finding.advice:
            by_code[finding.code].append(finding)
    points = []
    for code, alike in by_code.items():
        for finding in alike[:MOST_OF_A_KIND]:
            sentences = "" if finding in said else finding.detail, finding.advice, f"[{code}]"
            points.append(Point(finding.headline, " ".join(filter(None, sentences))))
        if rest := alike[MOST_OF_A_KIND:]:
            names = join(dict.fromkeys(finding.model for finding in rest if finding.model), most=4)
            about = f", about {names}" if names else ""
            points.append(Point("", f"report.json has {len(rest)} more of the kind {code}{about}."))
    return points
