"""Runs whose figures are restated for the positive class's share in production."""

from dataclasses import replace

from reportgen.config.schema import Config
from reportgen.data import Model, Run
from reportgen.tasks.classification.classes import Production
from reportgen.tasks.classification.tallies import SUPPORT


def in_production(config: Config, model: Model) -> Model:
    """The model, with a weight for the negatives of each of its sets of rows."""
    if (prevalence := config.prevalence) is None:
        return model

    def restated(run: Run, rows: str) -> Run:
        classes, support = run.setting, run.reduce(SUPPORT).sum(axis=0)
        if not support.all():
            raise config.mistake(
                ("prevalence",),
                f"`prevalence` needs rows of both classes, and the {rows} rows of {model.name} "
                f"have no {classes.label(int(support.argmin()))}.",
            )
        tested_odds = float(support[classes.positive] / support[classes.negative])
        production = Production(tested_odds * (1 - prevalence) / prevalence, prevalence)
        return run.with_setting(replace(classes, production=production))

    runs = {name: restated(run, "test") for name, run in model.runs.items()}
    validation = model.validation and restated(model.validation, "validation")
    return replace(model, runs=runs, validation=validation)


def with_own_mix(part: Run) -> Run:
    """A slice keeps the weights of all rows: one with more positives has more in production too."""
    if (production := part.setting.production) is None:
        return part
    return part.with_setting(replace(part.setting, production=replace(production, prevalence=None)))
