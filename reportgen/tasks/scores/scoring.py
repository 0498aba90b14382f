"""Each column of values is a metric, under its own name."""

from functools import cached_property, partial

from reportgen.config.vocabulary import as_written
from reportgen.inference.estimate import Range
from reportgen.metrics.distributions import extent_of
from reportgen.metrics.metric import Metric
from reportgen.reading.columns.column_names import value_role
from reportgen.reading.structure.other_columns import spaced
from reportgen.tasks.items.metrics import item_mean, values_of
from reportgen.tasks.items.scoring import ItemScorer
from reportgen.tasks.scores.values import AMOUNTS
from reportgen.words import quote


class ScoresScorer(ItemScorer):
    def default_metrics(self) -> list[str]:
        return list(self.predictions.setting.names)

    def own_metric(self, name: str) -> Metric | None:
        """A column's name outranks a metric's synonym."""
        known = self._metrics
        return known.get(as_written(name).casefold()) or known.get(name.casefold())

    @cached_property
    def _metrics(self) -> dict[str, Metric]:
        setting, unit = self.predictions.setting, self.config.unit[1]
        return {
            name.casefold(): item_mean(
                name,
                label=name,
                spoken=quote(name),
                meaning=f"The mean over all {unit}.",
                better="lower" if name in setting.lower_is_better else "higher",
                range=self._range(name),
            )
            for name in setting.names
        }

    def _range(self, name: str) -> Range:
        runs = (run for model in self.predictions.models for run in model.runs.values())
        extent = extent_of(partial(values_of, name))
        ends = [run.reduce(extent) for run in runs if value_role(name) in run.schema]
        if min(own.low for own in ends) < 0:
            return "any"
        share = max(own.high for own in ends) <= 1 and not AMOUNTS.search(spaced(name))
        return "0 to 1" if share else "0 and up"
