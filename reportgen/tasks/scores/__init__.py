"""A score for each item, such as passed or failed, a judge's grade or a cost. There is no truth."""

from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.metrics.catalogue import Catalogue
from reportgen.tasks.items import checks as item_checks
from reportgen.tasks.items.changes import changes
from reportgen.tasks.items.page import ItemPresenter
from reportgen.tasks.items.wording import ItemWording
from reportgen.tasks.scores import checks
from reportgen.tasks.scores.parsing import ScoresParser
from reportgen.tasks.scores.scoring import ScoresScorer
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    grade = noise.normal(4 + skill, 1.5, rows)
    return {"grade": grade, "passed": (grade > 5).astype(int)}


TASK = Task(
    name="scores",
    metrics=Catalogue.of("scores", []),
    parser=ScoresParser,
    scorer=ScoresScorer,
    analyses=(changes,),
    checks=checks_in(item_checks, checks),
    wording=ItemWording,
    presenter=ItemPresenter,
    example=_example,
    unit=("item", "items"),
    keys=frozenset({"lower_is_better"}),
)
