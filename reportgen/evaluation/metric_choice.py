"""Which metric decides, which guards it, and which are shown."""

from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.evaluation.contenders import Contender
from reportgen.metrics.batch import Setting
from reportgen.metrics.catalogue import CATALOGUE, resolve
from reportgen.metrics.labels import Labels
from reportgen.metrics.metric import Metric
from reportgen.metrics.ranking import Ranking
from reportgen.reading.predictions import Predictions

BY_CONTEXT = {
    "recall-first": ("recall", "precision", "f2"),
    "precision-first": ("precision", "recall", "f0.5"),
    "balanced": ("f1", "precision", "recall"),
    "none": ("f1", "precision", "recall"),
}
CLASSIFICATION_EXTRAS = ("average_precision", "roc_auc", "accuracy", "log_loss")
REGRESSION_SET = ("rmse", "mae", "bias", "r2")
COUNTERPART = {"recall": "precision", "precision": "recall"}


@dataclass(frozen=True)
class Choice:
    deciding: Metric
    guard: Metric | None
    shown: tuple[Metric, ...]


def named(config: Config, key: tuple[str | int, ...], name: str, setting: Setting) -> Metric:
    try:
        return resolve(name, setting)
    except ReportgenError as error:
        raise config.mistake(key, str(error)) from None


def choose_metrics(config: Config, predictions: Predictions, models: list[Contender]) -> Choice:
    setting = predictions.setting
    asked = [
        named(config, ("metrics", index), name, setting)
        for index, written in enumerate(config.metrics or [])
        for name in (_everything(config, setting) if written == "all" else [written])
    ]
    usual = _defaults(config, predictions, models)
    listed = asked or [resolve(name, setting) for name in usual]
    if config.decide_by:
        deciding = named(config, ("decide_by",), config.decide_by, setting)
    else:
        deciding = resolve(_deciding(config, setting, models, usual), setting)
    guard = resolve(deciding.guard, setting) if deciding.guard else None
    shown = {metric.name: metric for metric in (deciding, guard, *listed) if metric}
    return Choice(deciding, guard, tuple(shown.values()))


def _everything(config: Config, setting: Setting) -> list[str]:
    names = [name for name, metric in CATALOGUE.items() if setting.task in metric.tasks]
    return [name for name in names if name != "expected_cost" or config.costs]


def _defaults(config: Config, predictions: Predictions, models: list[Contender]) -> list[str]:
    setting = predictions.setting
    if setting.task == "regression":
        has_features = any(model.entry.features is not None for model in predictions.models)
        usual = [*REGRESSION_SET, *(["adjusted_r2"] if has_features else [])]
    else:
        usual = [*BY_CONTEXT[config.context], *CLASSIFICATION_EXTRAS]
    reported = [name for model in predictions.models for name in model.reported]
    if not models:
        return [*(name for name in usual if name in reported), *reported]
    return [
        name
        for name in usual
        if name in reported or any(model.can(resolve(name, setting).recipe) for model in models)
    ]


def _deciding(config: Config, setting: Setting, models: list[Contender], usual: list[str]) -> str:
    if config.costs:
        return "expected_cost"
    if config.threshold_for:
        return COUNTERPART[config.threshold_for.metric]
    labelled = [model.can(Labels()) for model in models]
    if config.context != "none" and (any(labelled) or not models):
        return BY_CONTEXT[config.context][0]
    if config.metrics and config.metrics[0] != "all":
        return config.metrics[0]
    if not models:
        return usual[0]
    if not all(labelled) and all(model.can(Ranking()) for model in models):
        return "roc_auc"
    return "rmse" if setting.task == "regression" else "f1"
