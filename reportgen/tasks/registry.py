"""Every task. One that is listed later is asked first whether some files are of its kind."""

from reportgen.config.vocabulary import Vocabulary
from reportgen.metrics.unnamed import UNNAMED
from reportgen.reading.parser import all_metrics
from reportgen.rendering.layout import section_keys
from reportgen.tasks import binary, multiclass, multilabel, ranking, regression, scores
from reportgen.tasks.task import Task

TASKS: dict[str, Task] = {
    own.TASK.name: own.TASK for own in (binary, multiclass, regression, multilabel, ranking, scores)
}


def vocabulary() -> Vocabulary:
    """The names that a config may use."""
    metrics = all_metrics(TASKS)
    sections = section_keys(task.presenter for task in TASKS.values())

    def metric_name(written: str) -> str:
        return (metrics.lookup(written) or UNNAMED.lookup(written) or metrics.find(written)).name

    return Vocabulary(list(TASKS), sections, metric_name)
