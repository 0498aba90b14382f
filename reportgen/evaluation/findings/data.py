"""Findings about the test rows."""

from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.caveats import evidence_of
from reportgen.evaluation.findings.finding import Case, Finding
from reportgen.evaluation.phrases import spoken
from reportgen.evaluation.standings import FEWEST_ROWS_TO_LEAD
from reportgen.metrics.distributions import Support
from reportgen.words import counted, join, percent, whole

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
            "Any row that is blank or absent in a file is dropped. If a model skips the rows that "
            "it finds hard, what remains flatters it: check why they are missing.",
        )


def class_imbalance(case: Case) -> Iterator[Finding]:
    if case.setting.task == "regression":
        return
    support = case.models[0].first.tally(Support()).total.rows
    commonest, rarest = int(support.argmax()), int(np.where(support > 0, support, np.inf).argmin())
    if support[commonest] >= IMBALANCE * support[rarest]:
        shares = support / support.sum()
        rare, share = case.label(rarest), percent(shares[rarest])
        headline = "Accuracy hides the rare classes."
        why = f"A model that caught no {rare} row would lose only {share} of the rows."
        if shares[commonest] >= 0.75:
            headline = "Accuracy says little here."
            why = (
                f"Always answering {case.label(commonest)} is right on {percent(shares[commonest])}"
                f" of the rows, and catches no {rare} row ({share} of all)."
            )
        # Where the positive class is the common one, its own figures flatter as accuracy does.
        advice = f"Judge by the precision and recall of {rare}."
        if case.setting.task == "multiclass":
            advice = "Check the figures class by class."
        yield Finding("class-imbalance", None, headline, f"{why} {advice}")


def few_rows(case: Case) -> Iterator[Finding]:
    model = min(case.models, key=lambda model: model.sample.size)
    sample, rows = model.sample, model.sample.size
    advice = "Intervals on so few are wide, and may still be too narrow."
    if sample.rows.group is not None and sample.blocks < FEW_GROUPS:
        headline = f"The test rows fall in only {counted(sample.blocks, 'group')}."
        yield Finding("few-examples", None, headline, f"{advice} Test on {FEW_GROUPS} or more.")
    if (effective := sample.effective_size) < FEW_ROWS <= rows:
        headline = f"Weighted, the test set is worth only about {counted(effective, 'row')}."
        yield Finding("few-examples", None, headline, f"{advice} Check the largest weights.")
    if case.setting.task == "regression":
        if rows < FEW_ROWS:
            headline = f"The test set has only {counted(rows, 'row')}."
            yield Finding("few-examples", None, headline, f"{advice} Test on more.")
        return
    support = model.first.tally(Support()).total.rows
    if sample.rows.weight is not None:
        support = sample.unweighted_support(len(support))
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
            own_flags = deciding.name == "precision" and case.setting.task == "binary"
            yield Finding(
                "few-examples",
                model.name,
                f"The {spoken(deciding)} of {model.name} rests on "
                f"{counted(model.rows_behind(deciding), unit)}.",
                f"It takes {FEWEST_ROWS_TO_LEAD} to lead. "
                + ("Lower its threshold, or add test rows." if own_flags else "Add test rows."),
            )
        elif standings.skills[model] == "too few rows":
            yield Finding(
                "few-examples",
                model.name,
                f"There are too few {evidence_of(model)} to tell whether {model.name} has skill.",
                "It may be useful, or no better than a trivial model. Test on more.",
            )


CHECKS = [rows_dropped, class_imbalance, few_rows, few_rows_for_a_model]
