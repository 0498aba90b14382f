"""The evaluator's own steps, from drawn arrays to standings. Drawing and wording are skipped."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from reportgen.config.schema import Config, ModelEntry
from reportgen.evaluation.comparisons import Judge
from reportgen.evaluation.entrants import enter, setting_of
from reportgen.evaluation.findings.finding import Case
from reportgen.evaluation.metric_choice import choose_metrics
from reportgen.evaluation.skill import Examiner
from reportgen.evaluation.standings import Standings
from reportgen.metrics.batch import Setting
from reportgen.reading.predictions import Model, Predictions, Results

ENTRY = ModelEntry(file="simulated.csv", features=3)
POOL = ThreadPoolExecutor(1)


def evaluated(
    setting: Setting,
    models: list[Results] | list[list[Results]],
    validation: list[Results] | None = None,
    **keys: Any,
) -> Case:
    """Each model is its results, or a list of them, one a seed. The first is the baseline."""
    config = Config(models=[ENTRY], **keys)
    entered = tuple(
        _model(f"model {index}", runs, validation[index] if validation else None)
        for index, runs in enumerate(models)
    )
    predictions = Predictions(setting, tuple(map(str, range(setting.classes))), entered, (), ())
    contenders = enter(config, predictions, POOL, elsewhere=None)
    judge = Judge(config.confidence_level)
    choice = choose_metrics(config, predictions, contenders)
    examiner = Examiner(setting_of(config, predictions), choice.deciding, judge)
    standings = Standings(contenders, contenders[0], choice, judge, examiner, len(contenders))
    return Case(config, predictions, standings, changes=[], slices=[])


def among(standings: Standings, places: list[int]) -> Standings:
    """The standings had only these models entered. What is known of each is reused."""
    models = [standings.models[place] for place in places]
    return replace(standings, models=models, baseline=models[0], entered=len(models))


def _model(name: str, runs: Results | list[Results], validation: Results | None) -> Model:
    seeds = runs if isinstance(runs, list) else [runs]
    return Model(name, ENTRY, {}, {str(seed): run for seed, run in enumerate(seeds)}, validation)
