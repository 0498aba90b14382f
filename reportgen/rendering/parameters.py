"""The parameters that differ between models."""

from functools import partial

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.rendering import cells
from reportgen.rendering.page import Cell, Row, Table

MOST_COLUMNS = 4
MOST_PARAMETERS = 30
MOST_IN_A_LINE = 8
LONGEST_VALUE = 80


def _brief(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 21]}…{text[-20:]}"


def _interest(evaluation: Evaluation, parameter: str) -> list[bool]:
    """First come those that tell the model under review from the baseline, then the leaders."""
    reviewed = evaluation.model(evaluation.decision.under_review or evaluation.baseline)
    value = reviewed.params.get(parameter)
    return [
        evaluation.model(name).params.get(parameter) == value
        for name in (evaluation.baseline, *evaluation.ranking)
    ]


def _telling_apart(models: list[ModelResult], names: list[str], most: int) -> list[str]:
    """The first few, and any other without which two models that differ would look alike."""

    def kinds(shown: list[str]) -> int:
        return len({tuple(map(model.params.get, shown)) for model in models})

    shown = names[:most]
    for name in names[most:]:
        if len(shown) < 2 * most and kinds([*shown, name]) > kinds(shown):
            shown.append(name)
    return shown


def parameters_table(evaluation: Evaluation) -> Table | None:
    models = [model for model in cells.listed_models(evaluation) if model.params]
    every = dict.fromkeys(name for model in models for name in model.params)
    names = [n for n in every if not models[1:] or len({m.params.get(n) for m in models}) > 1]
    if not names:
        return None
    names.sort(key=partial(_interest, evaluation))
    heading = "Parameters that differ" if models[1:] else "Parameters"
    turned = len(models) > MOST_COLUMNS
    shown = _telling_apart(models, names, MOST_IN_A_LINE if turned else MOST_PARAMETERS)
    caption = ""
    if len(shown) < len(names):
        caption = f"Shown: {len(shown)} of {len(names):,}. report.json has all {len(every):,}."
    heads = [cells.with_index(cells.name_cell(evaluation, m.name), m) for m in models]
    values = [{n: _brief(m.params[n]) for n in shown if n in m.params} for m in models]
    if turned:
        lines = (", ".join(f"{name} = {params[name]}" for name in params) for params in values)
        rows = [Row([head, Cell(line)]) for head, line in zip(heads, lines, strict=True)]
        return Table(cells.words("Model", "Parameters"), rows, caption, 2, heading)
    rows = []
    for name in shown:
        across = (Cell(params[name]) if name in params else cells.NOTHING for params in values)
        rows.append(Row([Cell(name), *across]))
    return Table([Cell("Parameter"), *heads], rows, caption, len(models) + 1, heading)
