"""What a table that `log_table` wrote holds. Each call adds its rows to those already there."""

from collections.abc import Collection

import numpy as np

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.reading.columns.column_names import first_named, first_usual, folded
from reportgen.reading.formats.headers import Known
from reportgen.reading.shapes.views import with_rows
from reportgen.reading.table import Table
from reportgen.words import counted, quote

OF_FEATURES = frozenset(
    {"feature", "features", "featurename", "variable", "importance", "featureimportance"}
    | {"coef", "coefficient", "shap", "shapvalue"}
)
EPOCHS = ("epoch", "epochs")
# These may also count the batches of one pass.
STEPS = ("step", "globalstep", "iteration", "checkpoint", "round")
# Rows that recur under these are different results, and not later ones.
OTHER_RESULTS = frozenset(
    {"model", "modelname", "method", "system", "algorithm", "fold", "repeat", "seed", "split"}
)
# A shorter cycle, such as 0, 1, 0, 1, is more likely the order of the test set.
SHORTEST_PASS = 10


def is_about_features(table: Table, known: Known) -> bool:
    names = set(map(folded, table.names))
    roles = {known[name] for name in names & known.keys()} - {"id", "score"}
    return bool(names & OF_FEATURES) and not roles


def last_logged(table: Table, columns: Columns, chosen: Collection[str]) -> Table:
    """Only its last pass over the test rows, unless rows are `chosen` by its epoch or step."""
    counter = first_named(table.names, (*EPOCHS, *STEPS))
    if counter and folded(counter) in map(folded, chosen):
        return table
    start = _last_pass(table, columns, counter)
    if start == 0:
        return table
    assert table.rows is not None
    which = f", where {quote(counter)} is {table.column(counter).values[start]}" if counter else ""
    note = (
        "The table was logged more than once, so only the last "
        f"{counted(table.rows - start, 'row')} of {table.rows:,} are used{which}."
    )
    last = with_rows(table, np.arange(start, table.rows))
    last.notes.append(note)
    return last


def _last_pass(table: Table, columns: Columns, counter: str | None) -> int:
    """The row on which it starts."""
    ids, actual = (_column_for(table, columns, role) for role in ("id", "actual"))
    codes = [_codes(table, name) for name in (ids, actual) if name]
    if counter:
        passes = _codes(table, counter)
        last = np.flatnonzero(passes != passes[-1]).max(initial=-1) + 1
        first = int(np.argmax(passes != passes[0]))
        in_turn = not np.isin(passes[-1], passes[:last])
        same_rows = any(np.array_equal(np.sort(c[:first]), np.sort(c[last:])) for c in codes[:1])
        whole_passes = folded(counter) in EPOCHS or (same_rows and first >= SHORTEST_PASS)
        if in_turn and whole_passes:
            return int(last)
    declared = columns.model or columns.fold or columns.repeat
    if not codes or declared or OTHER_RESULTS.intersection(map(folded, table.names)):
        return 0
    rows = len(codes[0])
    if ids:
        size = len(np.unique(codes[0]))
        return rows - size if rows % size == 0 and len(np.unique(codes[0][-size:])) == size else 0
    size = _cycle(codes[0])
    return rows - size if size >= SHORTEST_PASS else 0


def _column_for(table: Table, columns: Columns, role: str) -> str | None:
    if isinstance(named := getattr(columns, role), str):
        return first_named(table.names, [folded(named)])
    return first_usual(table.names, role)


def _codes(table: Table, name: str) -> Array:
    """Equal for equal values, which may be lists."""
    written = list(map(str, table.column(name).values.to_pylist()))
    return np.unique(written, return_inverse=True)[1]


def _cycle(codes: Array) -> int:
    """The length of the shortest run that makes up the whole when it is repeated."""
    sizes = np.arange(1, len(codes) + 1)
    divisors = sizes[len(codes) % sizes == 0]
    return next(int(size) for size in divisors if (codes.reshape(-1, size) == codes[:size]).all())
