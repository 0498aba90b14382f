"""Findings about items with no answer, and a value that may point the other way."""

import re
import shlex
from collections.abc import Iterator

from reportgen.arrays import Array
from reportgen.data import Chunk, Outputs
from reportgen.errors import as_yaml
from reportgen.evaluation.assessment import Assessment
from reportgen.findings.check import Found, check, check_direction
from reportgen.metrics.sums import Mean
from reportgen.reading.columns.column_names import NO_ANSWER
from reportgen.reading.structure.other_columns import spaced
from reportgen.tasks.scores.values import AMOUNTS
from reportgen.text.wording import Wording
from reportgen.words import counted, percent, quote

USUALLY_LOWER = re.compile(
    rf"{AMOUNTS.pattern}|\b(loss|errors?|perplexity|ppl|nll|wer|cer|toxicity|hallucinat\w+|"
    r"refus\w+|fail\w*)\b"
)


def _no_answer(chunk: Chunk) -> Array:
    return chunk.output[NO_ANSWER]


def _needs_answers(outputs: Outputs) -> str | None:
    return None if NO_ANSWER in outputs else "the file does not say"


UNANSWERED = Mean(_no_answer, _needs_answers)


@check("no-answer", UNANSWERED, priority=83, grave=True)
def no_answer(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    for model in (model for model in assessment.ranked if model.can(UNANSWERED)):
        share = (
            sum(float(run.tally(UNANSWERED).total.mean()) for run in model.runs.values())
            / model.seeds
        )
        if share:
            count = counted(max(share * model.rows, 1), *wording.unit)
            yield Found(
                model.name,
                f"{model.name} has no usable answer for {count}.",
                f"In {percent(share)} of its attempts there is an error, an empty answer or a "
                "grade such as −1. They count as they were scored.",
                "Where the test was at fault, run them again, or leave their scores blank and set "
                "`missing: drop`.",
            )


@check_direction()
def direction_doubtful(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    if "lower_is_better" in assessment.config.model_fields_set:
        return
    higher = (metric.name for metric in assessment.metrics if metric.better == "higher")
    doubted = [name for name in higher if USUALLY_LOWER.search(spaced(name))]
    flag = f"--set {shlex.quote(f'lower_is_better={as_yaml(doubted)}')}"
    for name in doubted:
        yield Found(
            None,
            f"A higher {quote(name)} is taken to be better.",
            "Its name suggests the opposite. If so, the report has it the wrong way round: run "
            f"this again with {flag}.",
            "In a config, list it in `lower_is_better`, or set that to [] if higher is better.",
        )
