"""The product's own steps, from drawn arrays to a leaderboard. Reading and wording are skipped."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from benchmarks.simulation.populations import Drawn, Population
from reportgen.config.loading import make_config
from reportgen.config.schema import ModelEntry
from reportgen.data import Design, Model, Predictions
from reportgen.engine.memory import in_memory
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.leaderboard import Leaderboard
from reportgen.evaluation.model import Need
from reportgen.pipeline.run import assess
from reportgen.tasks.registry import TASKS, vocabulary

ENTRY = ModelEntry(file="simulated.csv", features=3)
VOCABULARY = vocabulary()


def evaluated(
    population: Population,
    models: list[Drawn] | list[list[Drawn]],
    validation: list[Drawn] | None = None,
    needs: Iterable[Need] = (),
    design: Design | None = None,
    **keys: Any,
) -> Assessment:
    """Each model is its results, or a list of them, one a seed. The first is the baseline."""
    config = make_config({"models": [ENTRY], **keys}, VOCABULARY)
    setting = (
        replace(population.setting, costs=config.costs) if config.costs else population.setting
    )
    seeds = [each if isinstance(each, list) else [each] for each in models]
    tested = [drawn for each in seeds for drawn in each]
    design = replace(
        design or population.design,
        paired=len({drawn.rows for drawn in tested}) == 1,
        seeds=max(map(len, seeds)),
    )
    every, runs = [*tested, *(validation or ())], {}
    for stream, rows in enumerate(dict.fromkeys(drawn.rows for drawn in every)):
        sharing = [drawn for drawn in every if drawn.rows is rows]
        chunk = replace(rows, outputs=tuple(drawn.outputs for drawn in sharing))
        runs |= zip(sharing, in_memory(chunk, design, setting, config, stream), strict=True)
    entered = tuple(
        Model(
            f"model {place}",
            ENTRY,
            runs={str(seed): runs[drawn] for seed, drawn in enumerate(each)},
            validation=runs[validation[place]] if validation else None,
        )
        for place, each in enumerate(seeds)
    )
    predictions = Predictions(population.task, setting, design, entered)
    assessment = assess(TASKS[population.task], config, predictions)
    assessment.tally(needs)
    return assessment


def among(leaderboard: Leaderboard, places: list[int]) -> Leaderboard:
    """The leaderboard had only these models entered. What is known of each is reused."""
    models = [leaderboard.models[place] for place in places]
    return replace(leaderboard, models=models, baseline=models[0], entered=len(models))
