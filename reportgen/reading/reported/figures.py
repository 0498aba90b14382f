"""From named values to each model's figures: the right split, on the metric's own scale."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

import pyarrow as pa

from reportgen.config.limits import LARGEST_FIGURE, check_names, check_run_count
from reportgen.data.training_log import TrainingLog
from reportgen.errors import ReportgenError
from reportgen.inference.estimate import LIMITS
from reportgen.metrics.metric import Metric
from reportgen.reading.arrow import from_texts
from reportgen.reading.columns.labels import is_number, looks_numeric
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.reported.names import FigureName, Split, split_named, without_splits
from reportgen.reading.table import Column, Table
from reportgen.words import join, quote, quote_all

PREFERRED: tuple[Split, ...] = ("test", "unmarked", "evaluation", "validation", "cross-validation")
NOT_GIVEN = MISSING | {"-", "–", "—", "inf", "-inf", "infinity", "-infinity"}
# What may follow a figure: 0.91 ± 0.02, or 0.91 (0.88 to 0.94).
SPREAD = re.compile(r"(?<=[\d%])\s*(±|\+/?-|[(\[]).*")
# Shares of the actual value, which tools give as 0.04 or as 4, and which may truly pass 1.
RELATIVE_ERRORS = ("mape", "wape")
ROUNDING = 1e-6


@dataclass(frozen=True)
class Reported:
    """One model's part of a file. `name` is None where the file is about that model alone."""

    name: str | None
    figures: dict[str, float] = field(default_factory=dict)
    params: dict[str, str] = field(default_factory=dict)
    # What was inferred, in sentences.
    notes: tuple[str, ...] = ()
    # By class, then by metric.
    classes: dict[str, dict[str, float]] = field(default_factory=dict)
    # In place of figures: a confusion grid, as the columns actual, predicted and count.
    counts: Table | None = None
    # By fold, then by metric. Each of its figures that has folds is their mean.
    folds: dict[str, dict[str, float]] = field(default_factory=dict)
    # As they were written.
    measures: dict[str, str] = field(default_factory=dict)
    date: str | None = None
    log: TrainingLog | None = None
    # These two are as in `Model`.
    index: str | None = None
    maximised: bool = False


class Entry(NamedTuple):
    """A value as it was written, under a name that is a metric's."""

    written: str
    name: FigureName
    text: str

    def within(self, split: Split | None) -> "Entry":
        return self._replace(name=self.name.within(split))


class NoKnownMetric(ReportgenError):
    """Where a file only might hold figures, it then does not."""


def no_known_metric(file: str, names: Iterable[str]) -> ReportgenError:
    return NoKnownMetric(
        f"{file} has no metric that is known here; it has {quote_all(names) or 'nothing'}. "
        "`reportgen metrics` lists the names."
    )


def is_unknown(text: str) -> bool:
    """Blank, infinite, or so large that only a run which diverged gives it."""
    return text.lower() in NOT_GIVEN or (is_number(text) and abs(float(text)) > LARGEST_FIGURE)


def models_from(
    file: str,
    entries: Mapping[str, Sequence[Entry]],
    params: Mapping[str, dict[str, str]],
    decimal_comma: bool = False,
) -> list[Reported]:
    """`entries` and `params` are by the model's name."""
    check_names(entries, "model", file)
    entries, params = _by_model(entries, params)
    check_run_count(len(entries), file)
    read, several = read_entries(file, entries, decimal_comma), len(entries) > 1
    listing = f"{file} holds the figures of {len(entries)} models: {quote_all(entries)}."
    notes = (*[listing] * several, *read.on_splits, *read.on_values)
    return [
        Reported(model if several else None, figures, params.get(model, {}), notes)
        for model, figures in read.figures.items()
    ]


class ReadEntries(NamedTuple):
    """Each model's figures by metric, with notes on which were chosen and how they were read."""

    figures: dict[str, dict[str, float]]
    on_splits: list[str]
    on_values: list[str]


def read_entries(
    file: str, entries: Mapping[str, Sequence[Entry]], decimal_comma: bool
) -> ReadEntries:
    """Of each model's best split. A metric has one scale in all of them."""
    if split_named(PurePath(file).name.partition(".")[0]) == "training":
        entries = {model: [e.within("training") for e in own] for model, own in entries.items()}
    chosen, by_split = {}, defaultdict(list)
    for model, own in entries.items():
        split = _best_split(f"{quote(model)} in {file}" if len(entries) > 1 else file, own)
        chosen[model] = [entry for entry in own if entry.name.split == split]
        by_split[split].append(model)
    splits = {entry.name.split for own in entries.values() for entry in own}
    every = [entry for own in chosen.values() for entry in own]
    values, notes = _on_own_scale(file, every, _numbers(file, every, decimal_comma))
    if huge := [e.text for e in every if is_number(e.text) and is_unknown(e.text)]:
        notes.insert(0, f"In {file}, {quote(huge[0])} is taken for infinite, and so left out.")
    remaining = iter(values)
    figures = {
        model: _one_each(file, [(entry, next(remaining)) for entry in own])
        for model, own in chosen.items()
    }
    return ReadEntries(figures, _describe_splits(file, by_split, splits), notes)


def _by_model(
    entries: Mapping[str, Sequence[Entry]], params: Mapping[str, dict[str, str]]
) -> tuple[dict[str, list[Entry]], dict[str, dict[str, str]]]:
    """`forest (train)` and `forest (test)` are one model."""
    marked = without_splits(entries)
    merged: dict[str, list[Entry]] = defaultdict(list)
    settings = {}
    for name, own in entries.items():
        model, split = marked.get(name, (name, None))
        merged[model] += [entry.within(split) for entry in own]
        if split != "training":
            settings[model] = params.get(name, {})
    return merged, settings


def _best_split(whose: str, entries: Sequence[Entry]) -> Split:
    given = [entry for entry in entries if not is_unknown(entry.text.strip())] or entries
    metrics: dict[Split, set[str]] = defaultdict(set)
    for entry in given:
        metrics[entry.name.split].add(entry.name.metric.name)
    held_out = {name for split in PREFERRED[2:] for name in metrics.get(split, ())}
    # Keras writes `accuracy` for the training rows, beside `val_accuracy`.
    if "training" not in metrics and held_out & metrics.get("unmarked", set()):
        del metrics["unmarked"]
    if best := next((split for split in PREFERRED if split in metrics), None):
        return best
    raise ReportgenError(
        f"{whose} has only training figures ({quote_all(entry.written for entry in given)}), "
        "which do not say how a model does on new rows. Give its test figures, under names such "
        f"as test_{given[0].name.metric.name}."
    )


def _describe_splits(file: str, used: Mapping[Split, list[str]], given: set[Split]) -> list[str]:
    if len(used) > 1:
        each = (f"{split} figures for {quote_all(models)}" for split, models in used.items())
        return [f"{file} gives {join(each)}, so they were measured on different rows."]
    (split,) = used
    if others := sorted(given - {split}):
        doubt = ", which may be from training" if others == ["unmarked"] else ""
        return [
            f"From {file}, the {split} figures are used, not the {join(others, 'or')} ones{doubt}."
        ]
    return [f"{file} gives {split} figures, and none for a test set."] * ("validation" in split)


def _numbers(file: str, entries: Sequence[Entry], decimal_comma: bool) -> list[float]:
    texts = []
    for entry in entries:
        text = SPREAD.sub("", entry.text.strip()).strip("*")
        if not (is_unknown(text) or looks_numeric(text)):
            several = (
                " Give one figure, not one an epoch, fold or class." if text.startswith("[") else ""
            )
            raise ReportgenError(
                f"{file}: {quote(entry.written)} is {quote(entry.text)}, not a number.{several}"
            )
        texts.append("" if is_unknown(text) else text)
    table = Table(
        file, [], place=lambda row: quote(entries[row].written), decimal_comma=decimal_comma
    )
    return list(to_numbers(Column(table, "value", pa.chunked_array([from_texts(texts)]))).tolist())


def _on_own_scale(
    file: str, entries: Sequence[Entry], written: list[float]
) -> tuple[list[float], list[str]]:
    """Percentages become fractions, and negated errors positive. A metric has one scale a file."""
    values, percentages, negated, notes = list(written), [], [], []
    places = defaultdict(list)
    for place, entry in enumerate(entries):
        if not math.isnan(values[place]):
            places[entry.name.metric].append(place)
    for metric, own in places.items():
        low, high = LIMITS[metric.range]
        signs = [values[place] for place in own]
        if metric.better == "lower" and low == 0 and min(signs) < 0 and max(signs) <= 0:
            negated.append(metric.name)
            for place in own:
                values[place] = abs(values[place])
        # A value that has its own % sign is a fraction already.
        plain = [place for place in own if "%" not in entries[place].text]
        if _in_percent(file, metric, [(entries[place], values[place]) for place in plain]):
            percentages.append(metric.name)
            for place in plain:
                values[place] = float(f"{values[place] / 100:.15g}")
        elif metric.name in RELATIVE_ERRORS and plain:
            notes += _doubt_about_units(file, metric, max(values[place] for place in plain))
        for place in own:
            if not low - ROUNDING <= values[place] <= high + ROUNDING:
                entry = entries[place]
                raise ReportgenError(
                    f"{file}: {quote(entry.written)} is {quote(entry.text)}, but `{metric.name}` "
                    f"runs from {metric.range}. Correct it, or rename it if it is something else."
                )
    if percentages:
        names = quote_all(percentages)
        notes.append(f"{file} gives {names} in percent, which is shown as a fraction.")
    if negated:
        notes.append(
            f"{file} gives {quote_all(negated)} below zero, as tools do that negate an error so "
            "that higher is better. The sign is dropped."
        )
    return values, notes


def _in_percent(file: str, metric: Metric, figures: list[tuple[Entry, float]]) -> bool:
    low, high = LIMITS[metric.range]
    large = [entry for entry, value in figures if value > high + ROUNDING]
    small = [entry for entry, value in figures if 0 < value <= high]
    headed = any(entry.name.percent for entry, _ in figures)
    # An error rate of 0.9% is likely, and an accuracy of 0.9% is not.
    if metric.better == "lower":
        return bool(large) or headed
    if large and small and low == 0 and not headed:
        raise ReportgenError(
            f"{file} gives `{metric.name}` as {quote(small[0].text)} and as "
            f"{quote(large[0].text)}. Write all as fractions, or each percentage with its % sign."
        )
    return bool(large)


def _doubt_about_units(file: str, metric: Metric, largest: float) -> list[str]:
    note = (
        f"Check the units of {metric.label} in {file}: {largest:g} is read as a fraction, so as "
        f"{largest:.0%}. If it is a percentage, write {largest:g}%."
    )
    return [note] if largest > 1 else []


def _one_each(file: str, figures: list[tuple[Entry, float]]) -> dict[str, float]:
    kept: dict[str, tuple[Entry, float]] = {}
    for entry, value in sorted(figures, key=lambda figure: figure[0].name.extra_words):
        first, earlier = kept.setdefault(entry.name.metric.name, (entry, value))
        if math.isnan(earlier):
            kept[entry.name.metric.name] = entry, value
        elif first.name.extra_words == entry.name.extra_words and abs(value - earlier) > 0:
            raise ReportgenError(
                f"{file} gives {quote(entry.name.metric.name)} twice, as {quote(first.written)} "
                f"and {quote(entry.written)}. Keep one."
            )
    return {entry.name.metric.name: kept[entry.name.metric.name][1] for entry, _ in figures}
