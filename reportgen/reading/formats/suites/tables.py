"""Several models' logs as tables with the same columns."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.config.limits import check_names
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, from_texts
from reportgen.reading.columns.column_names import ITEM_HASH, NO_ANSWER
from reportgen.reading.formats.suites.log import Item, Log, as_text
from reportgen.reading.table import Table, Values
from reportgen.words import counted, join, quote, quote_all

ID, TASK, ATTEMPT, FIRST_VALUE = "id", "task", "epoch", "score"


@dataclass(frozen=True)
class Layout:
    """The values that all logs have. Where tasks lead with different ones, that is `score`."""

    values: list[str]
    first: dict[str, str]
    lower_is_better: list[str]
    notes: list[str]

    @staticmethod
    def of(logs: Sequence[Log]) -> "Layout":
        by_task: dict[str, list[str]] = {}
        for log in logs:
            own = list(dict.fromkeys(value for item in log.items for value in item.values))
            by_task[log.task] = [value for value in by_task.get(log.task, own) if value in own]
            if not by_task[log.task]:
                raise ReportgenError(
                    f"The logs of {quote(log.task)} have no score for each item in common, such as "
                    f"that of {log.model}. Score them alike, or leave that task out."
                )
        first = {task: own[0] for task, own in by_task.items()}
        every = dict.fromkeys(value for own in by_task.values() for value in own)
        shared = [value for value in every if all(value in own for own in by_task.values())]
        lower = [value for value in shared if any(value in log.lower_is_better for log in logs)]
        if len(set(first.values())) == 1:
            first = {}
        elif turned := [log.task for log in logs if first[log.task] in log.lower_is_better]:
            raise ReportgenError(
                f"Lower is better on {quote_all(dict.fromkeys(turned))}, and the tasks share no "
                "metric, so they cannot be averaged. Compare those tasks apart."
            )
        each = join((f"{quote(value)} on {task}" for task, value in first.items()), most=4)
        notes = [f"{quote(FIRST_VALUE)} is each task’s first metric: {each}."] * bool(first)
        if others := [value for value in every if value not in (*shared, *first.values())]:
            notes.append(f"Not read, as only some tasks have them: {quote_all(others)}.")
        return Layout(
            list(dict.fromkeys([FIRST_VALUE] * bool(first) + shared)), first, lower, notes
        )

    def value(self, name: str, task: str, item: Item) -> float:
        return item.values.get(
            self.first.get(task, name) if name == FIRST_VALUE else name, math.nan
        )


def table_of(
    name: str, logs: Sequence[Log], layout: Layout, wanted: Collection[str] | None
) -> Table:
    """Of the items' other fields it has those that are `wanted`, or else all."""
    rows = [(log.task, item) for log in logs for item in log.items]
    own = {ID: "id", ATTEMPT: "attempt", "text": "text", "answer": "answer", NO_ANSWER: "no_answer"}
    own |= {ITEM_HASH: "hash"} if all(item.hash for _, item in rows) else {}
    fields = dict.fromkeys(key for _, item in rows for key in item.fields)
    names = [
        *layout.values,
        TASK,
        *own,
        *(key for key in fields if wanted is None or key in wanted),
    ]

    def column(name: str) -> pa.Array:
        if name in layout.values:
            return from_numpy(np.array([layout.value(name, *row) for row in rows]))
        if name == TASK:
            return from_texts(task for task, _ in rows)
        if name in own:
            return from_texts(str(getattr(item, own[name])) for _, item in rows)
        return from_texts(as_text(item.fields.get(name, "")) for _, item in rows)

    def read(names: Sequence[str]) -> Values:
        return {name: pa.chunked_array([column(name)]) for name in names}

    def place(row: int) -> str:
        return f"item {quote(rows[row][1].id)} of {rows[row][0]}"

    notes = [*layout.notes, *dict.fromkeys(note for log in logs for note in log.notes)]
    if errors := sum(math.isnan(layout.value(layout.values[0], *row)) for row in rows):
        notes.append(f"{counted(errors, 'attempt')} of {len(rows):,} errored, or had no score.")
    names = list(dict.fromkeys(names))
    check_names(names, "column", name)
    return Table(
        name, names, read, place, blank="it errored", rows=len(rows), notes=notes, categories=[]
    )


def differing_prompts(logs: Sequence[Log]) -> int:
    """How many items were put to some two models in different words."""
    prompts: dict[tuple[str, str], set[str]] = {}
    for log in logs:
        for item in (item for item in log.items if item.prompt_hash and item.attempt == 1):
            prompts.setdefault((log.task, item.id), set()).add(item.prompt_hash)
    return sum(len(own) > 1 for own in prompts.values())
