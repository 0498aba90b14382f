"""The declaration of a finding."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import Need
from reportgen.evaluation.results import Finding
from reportgen.text.wording import Wording


class Found(NamedTuple):
    """What a check says, and the name of the model that it is about, if any."""

    model: str | None
    headline: str
    # For the reviewer, on page one.
    detail: str
    # What the author should do. Page one leaves it to the terminal and the appendix.
    advice: str = ""
    # It does not bear on this decision, so page one leaves it out.
    aside: bool = False


# It takes the Assessment and the task's Wording.
Find = Callable[[Assessment, Any], Iterable[Found]]


@dataclass(frozen=True, eq=False)
class Check:
    """A kind of finding, and the function that looks for it. A lower `priority` is said first."""

    find: Find
    code: str
    priority: int
    needs: tuple[Need, ...]
    # It casts doubt on the verdict itself, so it is never left off page one.
    grave: bool
    # Page one may give it even for a model that will not be chosen.
    about_any_model: bool
    needs_rows: bool
    # With several test sets, it looks at their mean and not at each.
    of_the_mean: bool


def check(
    code: str,
    *needs: Need,
    priority: int,
    grave: bool = False,
    about_any_model: bool = False,
    needs_rows: bool = True,
    of_the_mean: bool = False,
) -> Callable[[Find], Check]:
    any_model = about_any_model or grave
    return lambda find: Check(
        find, code, priority, needs, grave, any_model, needs_rows, of_the_mean
    )


# Kinds that each task looks for in a way of its own.
check_direction = partial(check, "direction-doubtful", priority=12, grave=True)
check_perfection = partial(check, "suspiciously-perfect", priority=20, grave=True)
check_skill = partial(check, "no-skill", priority=50, about_any_model=True)
check_test_size = partial(check, "few-examples", priority=91)
check_binning = partial(check, "scores-binned", priority=200)


def checks_in(*modules: ModuleType) -> list[Check]:
    members = (member for module in modules for member in vars(module).values())
    return [member for member in members if isinstance(member, Check)]


def find_all(checks: Sequence[Check], assessment: Assessment, wording: Wording) -> list[Finding]:
    return [
        Finding(kind.code, model, headline, detail, kind.grave, kind.about_any_model, advice, aside)
        for kind in sorted(checks, key=lambda kind: kind.priority)
        if assessment.models or not kind.needs_rows
        if not (kind.of_the_mean and assessment.among_test_sets > 1)
        for model, headline, detail, advice, aside in kind.find(assessment, wording)
    ]
