"""Models as Contenders, after checking that the config's keys suit the data."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.runs import Run
from reportgen.evaluation.samples import Sample, make_sample
from reportgen.evaluation.thresholds import operate
from reportgen.metrics.batch import Setting
from reportgen.reading.predictions import Model, Predictions, Results, Rows

RunMaker = Callable[[Results, Setting], Run]


def setting_of(config: Config, predictions: Predictions) -> Setting:
    if config.costs is None:
        return predictions.setting
    prices = config.costs.false_negative, config.costs.false_positive
    return replace(predictions.setting, miss_cost=prices[0], alarm_cost=prices[1])


def enter(
    config: Config,
    predictions: Predictions,
    pool: ThreadPoolExecutor,
    elsewhere: Mapping[Results, Run] | None,
) -> list[Contender]:
    _check_task(config, predictions.setting)
    measured = [model for model in predictions.models if model.runs]
    for model in measured:
        _check_model(config, predictions.setting, model)
    make_run: RunMaker = (
        partial(_in_memory, _samples(config, predictions, measured))
        if elsewhere is None
        else lambda results, setting: elsewhere[results].with_setting(setting)
    )
    contender = partial(_contender, config, setting_of(config, predictions), make_run)
    return list(pool.map(contender, measured))


def _samples(config: Config, predictions: Predictions, measured: list[Model]) -> dict[Rows, Sample]:
    tested = [results.rows for model in measured for results in model.runs.values()]
    held_out = [model.validation.rows for model in measured if model.validation]
    return {
        rows: make_sample(
            rows, predictions.setting.classes, (config.seed, stream), config.confidence_level
        )
        for stream, rows in enumerate(dict.fromkeys([*tested, *held_out]))
    }


def _in_memory(samples: dict[Rows, Sample], results: Results, setting: Setting) -> Run:
    sample = samples[results.rows]
    return Run(sample, sample.batch(setting, results.outputs))


def _contender(config: Config, shared: Setting, make_run: RunMaker, model: Model) -> Contender:
    setting = replace(shared, features=model.entry.features)
    validation = make_run(model.validation, setting) if model.validation else None
    contender = Contender(model.name, {})
    for name, results in model.runs.items():
        fixed, single = model.entry.threshold, results.outputs.single_precision
        run, point, tuning = operate(config, make_run(results, setting), validation, fixed, single)
        contender.runs[name], contender.points[name] = run, point
        if tuning:
            contender.tunings[name] = tuning
    return contender


def _check_task(config: Config, setting: Setting) -> None:
    given = {
        key for key in ("threshold_for", "costs", "positive", "labels") if getattr(config, key)
    }
    if setting.task == "regression":
        for key in sorted(given | ({"context"} if config.context != "none" else set())):
            raise config.mistake(
                (key,),
                f"`{key}` is for classification, and this task is regression. Remove it, or set "
                "`task` if the task is wrong.",
            )
    if setting.task == "multiclass" and "threshold_for" in given:
        raise config.mistake(
            ("threshold_for",),
            "`threshold_for` is for two classes, and this task is multiclass. Remove it, or "
            "write the labels as the class that matters against the rest.",
        )
    if "costs" in given and setting.positive is None:
        raise config.mistake(
            ("costs",), "`costs` prices the errors on one class. Name it with `positive`."
        )


def _place(config: Config, model: Model, key: str) -> Key:
    for index, entry in enumerate(config.models):
        if entry.name == model.entry.name and getattr(entry, key) is not None:
            return "models", index, key
    return ("models",)


def _check_model(config: Config, setting: Setting, model: Model) -> None:
    entry = model.entry
    scored = all(results.outputs.scores is not None for results in model.runs.values())
    if model.validation is not None:
        scored = scored and model.validation.outputs.scores is not None
    for key in ("threshold", "validation"):
        if getattr(entry, key) is None:
            continue
        if setting.task != "binary":
            problem = f"is for two classes, and this task is {setting.task}. Remove it"
        elif not scored:
            problem = "needs scores, and a file has none. Name them with `columns.score`"
        else:
            continue
        raise config.mistake(_place(config, model, key), f"The `{key}` of {model.name} {problem}.")
    if entry.transform and setting.task != "regression":
        raise config.mistake(
            _place(config, model, "transform"),
            f"`transform` is for regression, and this task is {setting.task}. Remove it.",
        )
