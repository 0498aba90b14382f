"""Aligned rows as chunks with their groups, folds and slices, and the Design that they share."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Chunk, Design, slice_column
from reportgen.errors import ReportgenError
from reportgen.reading.align.join import Aligned
from reportgen.reading.columns.attributes import slice_key, stacked
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.slices import Coded, by_value, to_slices
from reportgen.words import counted, quote, quote_all


def with_design(
    config: Config, tests: list[Aligned], validations: list[Aligned]
) -> tuple[Design, dict[Aligned, Chunk]]:
    every = [*tests, *validations]
    check_same_design(config, "weight", [(a.name, a.rows.weight is not None) for a in every])
    check_same_design(config, "group", [(a.name, "group" in a.attributes) for a in every])
    columns = {aligned: dict(aligned.rows.attributes) for aligned in every}
    slices, folds = {}, tests[0].folds
    for name in config.slices:
        slices[name], by_test = _slices(config, name, tests)
        for aligned, codes in zip(tests, by_test, strict=True):
            columns[aligned][slice_column(name)] = codes
    for aligned, named in columns.items():
        if "group" in aligned.attributes:
            named["group"] = integer_keys(aligned.attributes["group"])
        if "fold" in aligned.attributes:
            named["fold"], folds = _fold_column(aligned)
        if "group" in named and "fold" in named:
            _check_groups_within_folds(aligned, named["group"], Coded(named["fold"], folds))
    design = Design(
        paired=len(tests) == 1,
        grouped="group" in tests[0].attributes,
        weighted=tests[0].rows.weight is not None,
        folds=folds,
        slices=slices,
    )
    # Only `examples` shows ids, and they are slow to carry along.
    return design, {
        a: replace(a.rows, attributes=columns[a], ids=a.rows.ids if config.examples else None)
        for a in every
    }


def check_same_design(config: Config, role: str, has_role: list[tuple[str, bool]]) -> None:
    """A model's own `columns` could leave one set of rows weighted and another not."""
    lacking = [file for file, has in has_role if not has]
    if 0 < len(lacking) < len(has_role):
        raise config.mistake(
            ("columns",),
            f"`columns.{role}` is given for some files, but not for {lacking[0]}. "
            "Name it in the shared `columns`.",
        )


def _slices(config: Config, name: str, tests: list[Aligned]) -> tuple[tuple[str, ...], list[Array]]:
    """The slice's values, and each test set's codes. All sets are cut at the same edges."""
    key = slice_key(name)
    for aligned in tests:
        if key not in aligned.attributes:
            raise config.mistake(
                ("slices",),
                f"{aligned.name} has no column {quote(name)} to slice by, and no other file "
                "gives it for the same rows. Add the column.",
            )
    chunks = [aligned.rows for aligned in tests]
    counts = [rows.attributes.get("count", np.ones(rows.size, np.int8)) for rows in chunks]
    values = stacked([aligned.attributes[key] for aligned in tests])
    codes, names = to_slices(values, f"The {key}", np.concatenate(counts))
    return names, np.split(codes, np.cumsum([rows.size for rows in chunks])[:-1])


def _fold_column(aligned: Aligned) -> Coded:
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


def _check_groups_within_folds(aligned: Aligned, group: Array, fold: Coded) -> None:
    _, first, inverse = np.unique(group, return_index=True, return_inverse=True)
    strays = np.flatnonzero(fold.codes != fold.codes[first][inverse])
    if len(strays):
        row = int(strays[0])
        folds = [fold.names[fold.codes[place]] for place in (first[inverse[row]], row)]
        raise ReportgenError(
            f"{counted(len(set(inverse[strays])), 'group spans', 'groups span')} folds, such as "
            f"{quote(aligned.attributes['group'][row].as_py())} in {quote_all(folds)}. The models "
            "were trained on groups that they were tested on: split the folds by group."
        )
