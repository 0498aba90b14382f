"""The test design: aligned rows with their groups, folds and slices."""

from dataclasses import replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.align.join import Aligned
from reportgen.reading.columns.attributes import slice_key, stacked
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.slices import by_value, in_use, to_slices
from reportgen.reading.predictions import Coded, Rows
from reportgen.words import counted, quote, quote_all


def with_design(
    config: Config, tests: list[Aligned], validations: list[Aligned]
) -> dict[Aligned, Rows]:
    _check_same_design(config, [*tests, *validations])
    slices = {name: _slices(config, name, tests) for name in config.slices}
    designed = {}
    for aligned in (*tests, *validations):
        groups = aligned.attributes.get("group")
        rows = replace(
            aligned.rows,
            group=None if groups is None else integer_keys(groups),
            fold=aligned.rows.fold or _fold_column(aligned),
            slices={name: coded[aligned] for name, coded in slices.items() if aligned in coded},
        )
        _check_groups_within_folds(aligned, rows)
        designed[aligned] = rows
    return designed


def _check_same_design(config: Config, every: list[Aligned]) -> None:
    """A model's own `columns` could leave one set of rows weighted and another not."""
    lacking = {
        "weight": [own.name for own in every if own.rows.weight is None],
        "group": [own.name for own in every if "group" not in own.attributes],
    }
    for role, files in lacking.items():
        if 0 < len(files) < len(every):
            raise config.mistake(
                ("columns",),
                f"`columns.{role}` is given for some files, but not for {files[0]}. "
                "Name it in the shared `columns`.",
            )


def _slices(config: Config, name: str, tests: list[Aligned]) -> dict[Aligned, Coded]:
    """Models tested on different rows are cut at the same edges."""
    key = slice_key(name)
    for aligned in tests:
        if key not in aligned.attributes:
            raise config.mistake(
                ("slices",),
                f"{aligned.name} has no column {quote(name)} to slice by, and no other file "
                "gives it for the same rows. Add the column.",
            )
    every = [aligned.rows for aligned in tests]
    counts = [np.ones(len(r.keys), np.int8) if r.count is None else r.count for r in every]
    values = stacked([aligned.attributes[key] for aligned in tests])
    coded = to_slices(values, f"The {key}", np.concatenate(counts))
    parts = np.split(coded.codes, np.cumsum([len(rows.keys) for rows in every])[:-1])
    return {own: in_use(codes, coded.names) for own, codes in zip(tests, parts, strict=True)}


def _fold_column(aligned: Aligned) -> Coded | None:
    if "fold" not in aligned.attributes:
        return None
    fold = by_value(aligned.attributes["fold"], "`columns.fold`")
    if len(fold.names) < 2:
        raise ReportgenError(
            f"`columns.fold` has the single fold {quote(fold.names[0])} in {aligned.name}. "
            "Cross-validation needs two or more: remove the key, or add the other folds."
        )
    if aligned.rows.weight is not None:
        sums = np.bincount(fold.codes, aligned.rows.weight)
        if not sums.all():
            name = quote(fold.names[sums.argmin()])
            raise ReportgenError(f"Every weight in the fold {name} is 0. Check the column.")
    return fold


def _check_groups_within_folds(aligned: Aligned, rows: Rows) -> None:
    if rows.group is None or rows.fold is None:
        return
    _, first, inverse = np.unique(rows.group, return_index=True, return_inverse=True)
    strays = np.flatnonzero(rows.fold.codes != rows.fold.codes[first][inverse])
    if len(strays):
        row = int(strays[0])
        folds = [rows.fold.names[rows.fold.codes[own]] for own in (first[inverse[row]], row)]
        raise ReportgenError(
            f"{counted(len(set(inverse[strays])), 'group spans', 'groups span')} folds, such as "
            f"{quote(aligned.attributes['group'][row].as_py())} in {quote_all(folds)}. The models "
            "were trained on groups that they were tested on: split the folds by group."
        )
