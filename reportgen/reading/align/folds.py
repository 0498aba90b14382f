"""One file a fold: paired across models, and stacked into one set of rows."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data import Chunk, Outputs
from reportgen.errors import ReportgenError
from reportgen.reading.align.consistency import EXAMPLES
from reportgen.reading.align.join import Aligned, tested_rows
from reportgen.reading.arrow import whole
from reportgen.reading.columns.attributes import stacked
from reportgen.reading.columns.ids import comparable
from reportgen.reading.parsing import ParsedFile
from reportgen.words import counted, quote_all

PLURALS = {"predicted": "predictions", "confidence": "confidences"}


def pair_folds(folds: dict[str, list[str]]) -> list[tuple[str, ...]]:
    """From each model's fold names: for each fold, every model's name for it."""
    (first, reference), *_ = folds.items()
    wanted = _distinguishing(reference)
    ordered = []
    for model, names in folds.items():
        by_key = _distinguishing(names)
        if by_key.keys() == wanted.keys():
            ordered.append([by_key[key] for key in wanted])
        elif len(by_key) == len(wanted) and by_key.keys().isdisjoint(wanted):
            ordered.append(names)
        else:
            raise ReportgenError(
                f"{first} has the folds {quote_all(reference)}, but {model} has "
                f"{quote_all(names)}. Give every model the same folds, numbered alike."
            )
    return list(zip(*ordered, strict=True))


def _distinguishing(names: list[str]) -> dict[str, str]:
    """v1_fold03 and v2_fold3 are both fold 3."""
    parts = [re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<!\d)0+(?=\d)", "", name)) for name in names]
    shared = [len(set(column)) == 1 for column in zip(*parts, strict=False)]
    keys = [
        " ".join(p for n, p in enumerate(words) if not any(shared[n : n + 1])) for words in parts
    ]
    return dict(zip(keys if len(set(keys)) == len(names) else names, names, strict=True))


def stack_folds(folds: dict[str, Aligned], models: list[str]) -> Aligned:
    parts = list(folds.values())
    chunks = [part.rows for part in parts]
    codes = np.repeat(np.arange(len(parts), dtype=np.int32), [chunk.size for chunk in chunks])
    ids = [chunk.ids for chunk in chunks]
    by_model = zip(*(chunk.outputs for chunk in chunks), strict=True)
    rows = Chunk(
        # The same id, or position, in two folds is two rows.
        keys=np.concatenate([chunk.keys for chunk in chunks]) * len(parts) + codes,
        target={n: np.concatenate([chunk.target[n] for chunk in chunks]) for n in chunks[0].target},
        weight=_all_or_none([chunk.weight for chunk in chunks], "weights"),
        outputs=tuple(map(_stack_outputs, by_model, models)),
        attributes={"fold": codes},
        ids=None if any(fold_ids is None for fold_ids in ids) else stacked(ids),
    )
    attributes = {}
    for key in dict.fromkeys(key for part in parts for key in part.attributes):
        if lacking := [part.name for part in parts if key not in part.attributes]:
            raise ReportgenError(f"{lacking[0]} lacks the {key} that other folds have. Add it.")
        attributes[key] = stacked([part.attributes[key] for part in parts])
    by_id, dropped = all(part.by_id for part in parts), sum(part.dropped for part in parts)
    missed_by_model = zip(*(part.unanswered for part in parts), strict=True)
    unanswered = [np.arange(sum(map(len, by_fold))) for by_fold in missed_by_model]
    unused = _stack_others(parts), shared_features(parts)
    return Aligned(
        parts[0].name, rows, attributes, by_id, dropped, unanswered, tuple(folds), *unused
    )


def shared_features(parts: list[Aligned]) -> dict[str, pa.Array]:
    """The columns to search for slices that every part has, end to end."""
    names = (name for name in parts[0].features if all(name in part.features for part in parts))
    return {name: stacked([part.features[name] for part in parts]) for name in names}


def _stack_others(parts: list[Aligned]) -> dict[str, pa.Array]:
    """The columns with no role that every fold has."""
    others = {}
    for name in parts[0].others:
        columns = [part.others[name] for part in parts if name in part.others]
        with suppress(pa.ArrowException):
            if len(columns) == len(parts):
                others[name] = whole(pa.chunked_array(comparable(columns)))
    return others


def with_rows_in_no_fold(
    stack: Aligned, truth: ParsedFile, folds: list[ParsedFile], drop: bool
) -> Aligned:
    """Such rows of the truth file are absent for every model."""
    absent = truth.take(np.flatnonzero(~tested_rows(truth, folds)))
    if absent.ids is None or not absent.length:
        return stack
    if not drop:
        raise ReportgenError(
            f"No fold has {counted(absent.length, 'id')} that {truth.name} has, such as "
            f"{quote_all(absent.ids[:EXAMPLES].to_pylist())}. Add the rows or their fold; or "
            f"remove them from {truth.name}; or set `missing: drop` to leave them out."
        )
    known = int(absent.has_actual.sum())
    unanswered = [np.arange(len(rows) + known) for rows in stack.unanswered]
    return replace(stack, dropped=stack.dropped + absent.length, unanswered=unanswered)


def _all_or_none(parts: list[Array | None], what: str) -> Array | None:
    present = [part for part in parts if part is not None]
    if 0 < len(present) < len(parts):
        raise ReportgenError(f"Only some folds have {what}. Give every fold the same columns.")
    return np.concatenate(present) if present else None


def _stack_outputs(parts: tuple[Outputs, ...], model: str) -> Outputs:
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.columns):
        what = f"{PLURALS.get(name, name)} of {model}"
        if (values := _all_or_none([part.columns.get(name) for part in parts], what)) is not None:
            columns[name] = values
    probabilities = all(part.probabilities for part in parts)
    return Outputs(columns, probabilities, any(part.single_precision for part in parts))
