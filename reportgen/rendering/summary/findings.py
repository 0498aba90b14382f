"""Which findings a reviewer meets on page one, and what is left for the author."""

from collections import defaultdict

from reportgen.evaluation.results import Evaluation, Finding
from reportgen.rendering.page import Point
from reportgen.words import join

MAIN_FINDINGS = 3
MOST_OF_A_KIND = 3


def main_findings(evaluation: Evaluation) -> list[Finding]:
    """Those about the data, or a model that the decision rests on. Only grave kinds repeat."""
    decision = evaluation.decision
    deciding = [decision.under_review, decision.model]
    relevant = {None, *deciding} if any(deciding) else {None, *evaluation.ranking}
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in evaluation.findings:
        if not finding.aside and (finding.model in relevant or finding.about_any_model):
            by_code[finding.code].append(finding)
    main = []
    for place, alike in enumerate(by_code.values()):
        own = [finding for finding in alike if finding.model and finding.model in deciding]
        if alike[0].grave:
            main += own[:MOST_OF_A_KIND] or alike[:1]
        elif place < MAIN_FINDINGS:
            main += (own or alike)[:1]
    return main


def for_the_reviewer(evaluation: Evaluation) -> list[Point]:
    return [Point(finding.headline, finding.detail) for finding in main_findings(evaluation)]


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
