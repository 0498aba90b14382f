"""Findings about rows that depend on each other."""

from collections.abc import Iterator

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.dependence import Dependence, undeclared_dependence
from reportgen.findings.check import Found, check
from reportgen.findings.data import FEW_ROWS, TOO_NARROW, least_tested
from reportgen.inference.layout import FEWEST_STRETCHES
from reportgen.text.phrases import compared, spoken
from reportgen.text.wording import Wording
from reportgen.words import counted, quote


@check("rows-dependent", priority=25, grave=True)
def rows_dependent(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The gap between the models is correlated along a date column, or within a column such as
    patient, that the config does not declare. Or rows were, or may have been, tested several times
    in unknown folds.
    """
    for found in assessment[undeclared_dependence]:
        column, rows = quote(found.column), assessment.config.unit[1].capitalize()
        alike = f"that are close in {column}" if found.role == "time" else f"with the same {column}"
        yield Found(
            None,
            f"{rows} {alike} are not independent.",
            f"So the intervals here may be too narrow. {_whether_lead_survives(assessment, found)}",
            f"Set `{found.key}` (or --{found.role}) to {column}.",
        )


def _whether_lead_survives(assessment: Assessment, found: Dependence) -> str:
    board, metric = assessment.leaderboard, assessment.choice.deciding
    leader, *others = board.ranked
    rivals = sorted(others, key=lambda model: model is not board.baseline)
    beaten = [rival.name for rival in rivals if board.comparator.beats(leader, rival, metric)]
    if not beaten:
        return "No lead is clear even so."
    rival = next((name for name in beaten if found.overturns(leader.name, name)), beaten[0])
    outcome = "does not survive" if found.overturns(leader.name, rival) else "survives"
    gain = compared(metric, found.gains[leader.name, rival], assessment.config.confidence_level)
    return (
        f"The lead of {leader.name} over {rival} {outcome} allowing for it: "
        f"its {spoken(metric)} is {gain}."
    )


@check("rows-dependent", priority=26, grave=True)
def unknown_resampling(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    design, unit = assessment.design, assessment.config.unit[0]
    if design.may_hide_repeats:
        yield Found(
            None,
            f"Each {unit} may have been tested several times.",
            "The file is laid out like a repeated cross-validation. If it is one, the "
            "intervals are much too narrow, and a lead may be chance.",
            "Add a column of ids that are the same in every repeat, or set `columns.repeat`.",
        )
    elif design.repeated and not design.folds:
        yield Found(
            None,
            f"Each {unit} was tested several times, in unknown folds.",
            "The intervals leave out the luck of training, so they may be too narrow.",
            "If this is repeated cross-validation, name the folds with `columns.fold` (or --fold).",
        )


@check("few-examples", priority=89)
def short_time_span(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """There are under 50 graded items, many rare labels, or under 30 rows, groups, or rows of a
    class (10 for a multiclass class that is not `positive`); or too few to lead, to show skill, or
    to find a safe threshold. With `columns.time`: under 30 periods, or under 4 independent
    stretches of time.
    """
    if not assessment.design.time:
        return
    advice = "Test over a longer time."
    if (periods := assessment.design.periods) < FEW_ROWS:
        if periods == least_tested(assessment).test_set.rows:
            return  # The task says that the rows are few.
        headline = f"The test covers only {counted(periods, 'period')}."
        yield Found(None, headline, TOO_NARROW, advice)
    elif _fewest_stretches(assessment) < FEWEST_STRETCHES:
        yield Found(
            None,
            "The test is short for errors that change so slowly.",
            f"It holds fewer than {FEWEST_STRETCHES} independent stretches of time, so the "
            "intervals may be too narrow.",
            advice,
        )


def _fewest_stretches(assessment: Assessment) -> float:
    """In the deciding metric of the first two models, and in the gap between them."""
    each = [model.evidence(assessment.choice.deciding, False) for model in assessment.ranked[:2]]
    if len(each) == 2 and assessment.design.paired:
        each.append(each[0] - each[1])
    known = (e.layout.stretches(e.jackknife) for e in each if e.jackknife is not None)
    return min(known, default=FEWEST_STRETCHES)
