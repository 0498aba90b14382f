"""From an Assessment to its Decision."""

from collections.abc import Callable, Collection
from dataclasses import replace

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.decision.case import Case
from reportgen.evaluation.decision.rules import Facts, decide
from reportgen.evaluation.results import Decision
from reportgen.text.decision import changing, keeping, no_action
from reportgen.text.decision.draft import Draft
from reportgen.text.decision.scope import scope
from reportgen.text.decision.statements import Statements
from reportgen.text.wording import Wording

# For each rule that decides between two models, by its reason.
WORDS: dict[str, Callable[[Statements], Draft]] = {
    "misses a requirement": keeping.misses_a_requirement,
    "blocked and no better": keeping.blocked_and_no_better,
    "requirement lacks rows": keeping.requirement_lacks_rows,
    "shares no rows": keeping.shares_no_rows,
    "too good": keeping.too_good,
    "skill is wasted": changing.skill_is_wasted,
    "no skill anywhere": no_action.no_skill_anywhere,
    "held back by threshold": changing.held_back_by_threshold,
    "baseline can match": changing.baseline_can_match,
    "ranks worse": keeping.ranks_worse,
    "rows are dependent": keeping.rows_are_dependent,
    "lead may be threshold": keeping.lead_may_be_threshold,
    "loses on a test set": changing.loses_on_a_test_set,
    "loses in a slice": changing.loses_in_a_slice,
    "loses in a found slice": changing.loses_in_a_found_slice,
    "depends on flags": changing.depends_on_flags,
    "trade-off": changing.trade_off,
    "better": changing.better,
    "as good and preferred": changing.as_good_and_preferred,
    "unfit": keeping.unfit,
    "identical": keeping.identical,
    "worse": keeping.worse,
    "gains too little": keeping.gains_too_little,
    "ties and is not preferred": keeping.ties_and_is_not_preferred,
    "test sets disagree": changing.test_sets_disagree,
    "cannot tell": keeping.cannot_tell,
}


def write_decision(
    assessment: Assessment, wording: Wording, suspects: Collection[str | None]
) -> Decision:
    """`suspects` are the names of the models that are too good to be true."""
    board, model = assessment.leaderboard, assessment.under_review
    may_be_best = (assessment.whole or assessment).leaderboard.may_be_best
    case, losses = None, []
    if model and board.baseline and model is not board.baseline:
        case = Case(assessment, model, board.baseline, suspects)
        rule = decide(case.facts)
        draft = WORDS[rule.reason](Statements(case, wording))
        draft = replace(draft, lines=[*draft.lines, *scope(case, wording, rule.reason)])
        # Those of a model at a threshold that it is to give up are beside the point.
        losses = [] if rule.action == "retune" else case.slice_losses
        # The set goes by the figures as measured, which a threshold may have flattered.
        if draft.model and (rule.action == "retune" or case.facts.leads_by_threshold):
            may_be_best = [draft.model, *may_be_best]
    else:
        rule = decide(Facts(comparable=False))
        draft = (
            no_action.alone(wording, model, suspects) if model else no_action.only_reported(wording)
        )
    return Decision(
        rule.action,
        draft.model.name if draft.model else None,
        model.name if model else None,
        draft.threshold,
        draft.rows_needed,
        list(dict.fromkeys(each.name for each in may_be_best)),
        draft.headline,
        draft.sentences,
        case.matched if case else None,
        losses,
    )
