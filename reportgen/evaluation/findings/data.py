"""Findings about the test rows."""

from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.findings.finding import Case, Finding
from reportgen.evaluation.phrases import spoken
from reportgen.evaluation.slices import row_count
from reportgen.evaluation.standings import FEWEST_ROWS_TO_LEAD
from reportgen.metrics.distributions import Support
from reportgen.words import counted, join, number, percent, whole

IMBALANCE = 4
FEW_ROWS = 30
FEW_IN_ONE_OF_MANY_CLASSES = 10
FEW_GROUPS = 30


def rows_dropped(case: Case) -> Iterator[Finding]:
    if dropped := case.predictions.dropped_rows:
        yield Finding(
            "rows-dropped",
            None,
            f"{counted(dropped, 'row was', 'rows were')} left out.",
            "They are blank or absent in at least one file. If a model skips the rows that it "
            "finds hard, what remains flatters it: check why they are missing.",
        )


def class_imbalance(case: Case) -> Iterator[Finding]:
    if case.setting.task == "regression":
        return
    support = case.models[0].first.tally(Support()).total.rows
    commonest, rarest = int(support.argmax()), int(np.where(support > 0, support, np.inf).argmin())
    if support[commonest] >= IMBALANCE * support[rarest]:
        shares = support / support.sum()
        yield Finding(
            "class-imbalance",
            None,
            "Accuracy says little here.",
            f"Always answering {case.label(commonest)} scores {number(shares[commonest], 3)} and "
            f"catches no {case.label(rarest)} row ({percent(shares[rarest])} of all). "
            "Judge by precision and recall.",
        )


def few_rows(case: Case) -> Iterator[Finding]:
    model = min(case.models, key=lambda model: row_count(model.sample))
    sample, rows = model.sample, row_count(model.sample)
    advice = "Intervals on so few are wide, and may still be too narrow."
    if sample.rows.group is not None and sample.blocks < FEW_GROUPS:
        headline = f"There are only {counted(sample.blocks, 'group')}."
        yield Finding("few-examples", None, headline, f"{advice} Test on {FEW_GROUPS} or more.")
    if sample.rows.weight is not None and sample.weight is not None:
        effective = sample.weight.sum() ** 2 / (sample.weight**2).sum()
        if effective < FEW_ROWS <= rows:
            headline = f"The weights leave the worth of about {counted(effective, 'row')}."
            yield Finding("few-examples", None, headline, f"{advice} Check the largest weights.")
    if case.setting.task == "regression":
        if rows < FEW_ROWS:
            headline = f"There are only {counted(rows, 'test row')}."
            yield Finding("few-examples", None, headline, f"{advice} Test on more.")
        return
    support = model.first.tally(Support()).total.rows
    if sample.rows.weight is not None:
        support = np.bincount(model.first.batch.actual, minlength=len(support))
    binary = case.setting.task == "binary"
    scarce = [
        label
        for label in np.argsort(support, kind="stable").tolist()
        if label not in case.predictions.unknown_classes
        and support[label]
        < (FEW_ROWS if binary or label == case.setting.positive else FEW_IN_ONE_OF_MANY_CLASSES)
    ]
    if scarce:
        counts = join(
            (f"{whole(support[label])} of {case.label(label)}" for label in scarce), most=4
        )
        yield Finding("few-examples", None, f"Few test rows: {counts}.", f"{advice} Test on more.")


def few_rows_for_a_model(case: Case) -> Iterator[Finding]:
    standings = case.standings
    deciding = standings.choice.deciding
    for model in case.models:
        barrier = standings.barriers.get(model)
        unit = "row" if model.sample.rows.group is None else "group"
        if barrier == "few rows" and standings.eligible:
            yield Finding(
                "few-examples",
                model.name,
                f"The {spoken(deciding)} of {model.name} rests on "
                f"{counted(model.rows_behind(deciding), unit)}.",
                f"It takes {FEWEST_ROWS_TO_LEAD} to lead. Lower its threshold, or add test rows.",
            )
        elif standings.skills[model] == "too few rows":
            yield Finding(
                "few-examples",
                model.name,
                f"The rows are too few to tell whether {model.name} has any skill.",
                "It may be useful, or no better than a trivial model. Test on more rows.",
            )


CHECKS = [rows_dropped, class_imbalance, few_rows, few_rows_for_a_model]
