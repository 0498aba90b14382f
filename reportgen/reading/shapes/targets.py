"""A file with predictions of several things, such as energy and temperature, and not of one."""

from dataclasses import replace

from reportgen.reading.columns.class_scores import add_up
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.guessing.encoded_classes import are_indicators
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.output_names import Output, read_name
from reportgen.reading.shapes.views import without_columns
from reportgen.reading.table import Table
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.words import quote, quote_all


def of_one_target(
    given: ModelTable, outputs: list[Output], truth: Table | None
) -> tuple[ModelTable, list[Output]]:
    """The outputs that are about the actual values. Several targets are as many test sets."""
    actual = given.columns.actual or given.usual("actual")
    stems = {folded(output.stem) for output in outputs if output.role == "predicted"}
    names = map(read_name, dict.fromkeys([*given.free, *(truth.names if truth else ())]))
    targets = [
        name
        for name in names
        if name.stem and name.column != actual
        if name.role == "actual" or (name.role is None and folded(name.column) in stems)
    ]
    columns = [target.column for target in targets]
    if _are_one_hot(given.table, columns):
        return given, []
    if _are_copies(given.table, columns):
        return _with_one_copy(given, columns, actual), outputs
    claimed = {t.column: [o for o in outputs if t.words <= o.words] for t in targets}
    if actual is None and len(targets) > 1 and any(claimed.values()):
        raise _which_target(given, claimed)
    if actual is None and not targets:
        return given, outputs
    subject = read_name(actual or targets[0].column).words
    # The prediction of `online_sales` is none of `sales`.
    narrower = [output for t in targets if subject < t.words for output in claimed[t.column]]
    ours = [o for o in outputs if subject and subject <= o.words and o not in narrower]
    others = [output for own in claimed.values() for output in own if actual is not None]
    return given, ours or [output for output in outputs if output not in others]


def _are_one_hot(table: Table, names: list[str]) -> bool:
    return set(names) <= set(table.names) and are_indicators(table, names) and add_up(table, names)


def _are_copies(table: Table, names: list[str]) -> bool:
    """Tables that were joined side by side repeat the actual values for each model."""
    if len(names) < 2 or not set(names) <= set(table.names):
        return False
    table.load(names)
    return all(table.column(name).values.equals(table.column(names[0]).values) for name in names)


def _with_one_copy(given: ModelTable, copies: list[str], actual: str | None) -> ModelTable:
    if actual is not None:
        return given
    return replace(
        given,
        table=without_columns(given.table, copies[1:]),
        columns=given.columns.model_copy(update={"actual": copies[0]}),
        implied=given.implied | {"actual": copies[0]},
    )


def _which_target(given: ModelTable, claimed: dict[str, list[Output]]) -> SeveralTestSets:
    target, outputs = next(pair for pair in claimed.items() if pair[1])
    settings: dict[str, object] = {"columns.actual": target}
    for role in ("predicted", "score"):
        if columns := [output.column for output in outputs if output.role == role]:
            settings[f"columns.{role}"] = columns if len(columns) > 1 else columns[0]
    return SeveralTestSets(
        f"{given.table.name} has predictions of several things, not of one by several models: "
        f"{quote_all(claimed)} could each be the actual values. A report is about one of them.",
        f"this one is about {quote(target)}",
        settings,
        targets=[name for name, own in claimed.items() if own],
    )
