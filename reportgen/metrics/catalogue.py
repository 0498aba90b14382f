"""Every metric by name."""

import re
from dataclasses import replace
from typing import get_args

from reportgen.errors import ReportgenError
from reportgen.metrics import labels, probabilities, ranking, regression
from reportgen.metrics.batch import Setting
from reportgen.metrics.metric import Average, Metric
from reportgen.words import did_you_mean, quote

CATALOGUE: dict[str, Metric] = {
    metric.name: metric
    for module in (labels, ranking, probabilities, regression)
    for metric in module.METRICS
}
AVERAGES: tuple[Average, ...] = get_args(Average)


def _declared(name: str) -> Metric | None:
    for metric in CATALOGUE.values():
        if name == metric.name or name in metric.synonyms:
            return metric
    beta = re.fullmatch(r"f(\d{1,3}(?:\.\d{1,3})?)(?:_score)?", name)
    return labels.f_beta(float(beta[1])) if beta and float(beta[1]) > 0 else None


def _averaged(metric: Metric, average: Average) -> Metric:
    recipe = metric.recipe
    if isinstance(recipe, ranking.Ranking):
        recipe = ranking.Ranking("pooled" if average == "micro" else "each class")
    return replace(metric, label=f"{metric.label} ({average})", average=average, recipe=recipe)


def lookup(written: str) -> Metric | None:
    """The metric that a name or synonym means, however it is capitalised or spaced."""
    name = re.sub(r"[\s-]+", "_", written.strip().lower())
    if metric := _declared(name):
        return metric
    for average in AVERAGES:
        base = _declared(name.removesuffix(f"_{average}").removeprefix(f"{average}_"))
        if base and base.per_class:
            guard = base.guard and f"{base.guard}_{average}"
            return replace(_averaged(base, average), name=f"{base.name}_{average}", guard=guard)
    return None


def find(written: str) -> Metric:
    if metric := lookup(written):
        return metric
    spellings = [name for m in CATALOGUE.values() for name in (m.name, *m.synonyms)]
    spellings += [f"{m.name}_{a}" for m in CATALOGUE.values() if m.per_class for a in AVERAGES]
    hint = did_you_mean(written, spellings)
    raise ReportgenError(
        f"{quote(written)} is not a metric. {hint if hint.startswith('Did') else ''}".strip()
        + " `reportgen metrics` lists them."
    )


def resolve(written: str, setting: Setting) -> Metric:
    """The metric as this report computes it: without a positive class, a bare name is macro."""
    metric = find(written)
    if setting.task not in metric.tasks:
        raise ReportgenError(
            f"The metric {quote(metric.name)} is not for a {setting.task} task. Remove it, or set "
            "`task` if the task is wrong. `reportgen metrics` lists each metric's task."
        )
    if metric.per_class and metric.average is None and setting.positive is None:
        return _averaged(metric, "macro")
    return metric
