"""What a decision among versions or runs rests on, where a reader would assume otherwise."""

from reportgen.evaluation.decision.case import Case
from reportgen.evaluation.tracking.sweep import sweep
from reportgen.text.decision.draft import Line
from reportgen.text.sentences import say
from reportgen.text.test_sets import describe_claims
from reportgen.text.tracking import describe_settings
from reportgen.text.wording import Wording
from reportgen.words import counted, printable

# The rules whose own words give the gains and losses by test set.
ABOUT_LOSSES = ("loses on a test set", "test sets disagree")


def scope(case: Case, wording: Wording, reason: str) -> list[Line]:
    assessment, model = case.assessment, case.model
    lines: list[Line] = (
        [*describe_claims(case.claims, case.metric, reason in ABOUT_LOSSES)] if case.claims else []
    )
    if whole := assessment.whole:
        own = (m.test_set.rows for m in whole.models if m.name in (model.name, case.baseline.name))
        if (shared := model.test_set.rows) < max(own):
            lines.append(say("That is on the {} that they share.", counted(shared, *wording.unit)))
    # A table's runs have names such as `row 4`, which say nothing.
    read = assessment.predictions.model(model.name)
    if read.params and not (model.runs or case.claims):
        index = f" (index {printable(read.index)} in its file)" if read.index else ""
        lines.append(say("{}{} has {}.", model, index, describe_settings(read.params)))
    if assessment[sweep] and assessment.config.baseline is None:
        lines.append(say("No baseline was named, so the first run stands for it."))
    return lines
