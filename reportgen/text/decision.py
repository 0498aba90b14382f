"""The decision, in plain sentences."""

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.decision.rules import Facts, decide
from reportgen.evaluation.results import Decision
from reportgen.text.sentences import say
from reportgen.text.wording import Wording

HEADLINES = {"switch": "Switch to {}.", "keep": "Keep {}.", "undecided": "Keep {} for now."}


def write_decision(assessment: Assessment, wording: Wording) -> Decision:
    board, best = assessment.leaderboard, [model.name for model in assessment.leaderboard.best]
    baseline = board.baseline
    rival = next((model for model in board.ranked if model is not baseline), None)
    if baseline is None or rival is None:
        return Decision("none", None, None, None, None, best, say("Nothing to compare."), [])
    facts = Facts(
        gate="shut" if any(judged.blocks for judged in assessment.judgements) else "open",
        better=rival in board.beats_baseline,
        worse=board.comparator.beats(baseline, rival, board.choice.deciding),
    )
    action = decide(facts).action
    model = rival if action == "switch" else baseline
    counts = [say("{}", counted) for counted in [wording.against(rival, baseline)] if counted]
    headline = say(HEADLINES[action], model)
    return Decision(action, model.name, rival.name, None, None, best, headline, counts)
