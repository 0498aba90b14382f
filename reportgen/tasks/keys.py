"""Config keys that only some tasks honour. Any other task refuses them, and never ignores one."""

from reportgen.config.schema import Config
from reportgen.data import Predictions
from reportgen.tasks.task import Task

CLASSIFICATION_KEYS = (
    *("context", "costs", "labels", "ordered", "positive", "prevalence", "threshold_for"),
)
# A model's keys, and what each is for.
MODEL_KEYS = {"threshold": "two classes", "validation": "two classes", "transform": "regression"}


def check_keys(task: Task, config: Config, predictions: Predictions) -> None:
    given = config.model_dump(include=set(CLASSIFICATION_KEYS), exclude_defaults=True)
    for key in CLASSIFICATION_KEYS:
        if given.get(key) and key not in task.keys:
            usual = (
                f"`{key}` is for classification, and this task is {task.name}. Remove it, or set "
                "`task` if the task is wrong."
            )
            raise config.mistake((key,), task.refusals.get(key, usual))
    if config.lower_is_better and "lower_is_better" not in task.keys:
        problem = (
            f"`lower_is_better` is for scores of items, and this task is {task.name}. Remove it."
        )
        raise config.mistake(("lower_is_better",), problem)
    for model in filter(lambda model: model.runs, predictions.models):
        for key, purpose in MODEL_KEYS.items():
            if getattr(model.entry, key) is not None and key not in task.keys:
                subject = f"`{key}`" if key == "transform" else f"The `{key}` of {model.name}"
                problem = f"{subject} is for {purpose}, and this task is {task.name}. Remove it."
                raise config.mistake((*model.key, key), problem)
