"""Aligned rows as chunks with their groups, folds, times and slices, and their Design."""

from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.config.design import allows_folds
from reportgen.config.schema import Config
from reportgen.data import Chunk, Condition, Design, feature_column, other_column, slice_column
from reportgen.data.design import ColumnKind
from reportgen.errors import ReportgenError
from reportgen.reading.align.folds import shared_features
from reportgen.reading.align.join import Aligned
from reportgen.reading.columns.attributes import slice_key, stacked
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.slices import Coded, by_value, to_slices
from reportgen.reading.structure.features import conditions_on
from reportgen.reading.structure.other_columns import coded, names_resampling
from reportgen.reading.structure.repeats import find_repeats, may_hide_repeats
from reportgen.reading.structure.times import TIMESTAMP, as_numbers
from reportgen.words import counted, did_you_mean, quote, quote_all


def with_design(
    config: Config, tests: list[Aligned], validations: list[Aligned]
) -> tuple[Design, dict[Aligned, Chunk]]:
    every = [*tests, *validations]
    check_same_design(config, "weight", [(a.name, a.rows.weight is not None) for a in every])
    for role in ("group", "time"):
        check_same_design(config, role, [(a.name, role in a.attributes) for a in every])
    columns = {aligned: dict(aligned.rows.attributes) for aligned in every}
    slices = {}
    for name in config.slice_columns:
        slices[name], by_test = _slices(config, name, tests)
        for aligned, codes in zip(tests, by_test, strict=True):
            columns[aligned][slice_column(name)] = codes
    for aligned, named in columns.items():
        if "group" in aligned.attributes:
            named["group"] = integer_keys(aligned.attributes["group"])
        if "time" in aligned.attributes:
            named["time"] = as_numbers(aligned.attributes["time"])
    resampled = [_add_resampling(config, aligned, columns[aligned]) for aligned in tests]
    paired, first = len(tests) == 1, tests[0]
    design = replace(
        max(resampled, key=lambda design: design.repeats),
        paired=paired,
        grouped="group" in first.attributes,
        weighted=first.rows.weight is not None,
        slices=slices,
        conditions=_add_features(config, tests, columns),
        time=_kind_of_time(first),
        periods=len(np.unique(columns[first].get("time", []))),
        other_columns=_add_other_columns(first, columns[first]) if paired else {},
    )
    # Only `examples` shows ids, and they are slow to carry along.
    return design, {
        a: replace(a.rows, attributes=columns[a], ids=a.rows.ids if config.examples else None)
        for a in every
    }


def _add_resampling(config: Config, aligned: Aligned, columns: dict[str, Array]) -> Design:
    """Add each row's `fold` and `row`. The result has the folds and the repeats."""
    fold = _fold_column(aligned) if "fold" in aligned.attributes else None
    if aligned.folds:
        fold = Coded(columns["fold"], aligned.folds)
    repeats = find_repeats(aligned, fold, allows_folds(config))
    if repeats:
        columns["row"], fold, design = repeats.row, repeats.fold, Design(repeats=repeats.times)
    else:
        design = Design(may_hide_repeats=may_hide_repeats(aligned, fold))
    if fold is None:
        return design
    columns["fold"] = fold.codes
    # Forecasts are tested on the later periods of the series that they were trained on.
    if "group" in columns and "time" not in columns:
        tests = int(np.bincount(repeats.row).max()) if repeats else 1
        _check_groups_within_folds(aligned, columns["group"], fold, tests)
    return replace(design, folds=fold.names)


def _add_features(
    config: Config, tests: list[Aligned], columns: dict[Aligned, dict[str, Array]]
) -> tuple[Condition, ...]:
    conditions: list[Condition] = []
    ends = np.cumsum([aligned.rows.size for aligned in tests])[:-1]
    for name, values in shared_features(tests).items():
        own, codes = conditions_on(name, values)
        conditions += own
        for aligned, part in zip(tests, np.split(codes, ends), strict=True):
            columns[aligned][feature_column(name)] = part
    found = {condition.column.strip().casefold() for condition in conditions}
    for name in config.find_slices if isinstance(config.find_slices, list) else ():
        if name.strip().casefold() not in found:
            problem = f"No file has a column {quote(name)} of numbers or categories to search."
            raise config.mistake(("find_slices",), f"{problem} Correct it, or remove it.")
    return tuple(conditions)


def _kind_of_time(aligned: Aligned) -> Literal["dates", "numbers"] | None:
    if (times := aligned.attributes.get("time")) is None:
        return None
    return "dates" if times.type == TIMESTAMP else "numbers"


def _add_other_columns(aligned: Aligned, columns: dict[str, Array]) -> dict[str, ColumnKind]:
    kinds = {}
    for name, values in aligned.others.items():
        if not names_resampling(name) and (column := coded(name, values)):
            kinds[name], columns[other_column(name)] = column
    return kinds


def check_same_design(config: Config, role: str, has_role: list[tuple[str, bool]]) -> None:
    """A model's own `columns` could leave one set of rows weighted and another not."""
    lacking = [file for file, has in has_role if not has]
    if 0 < len(lacking) < len(has_role):
        raise config.mistake(
            ("columns",),
            f"`columns.{role}` is given for some files, but not for {lacking[0]}. "
            "Name it in the shared `columns`.",
        )


def check_slices_exist(config: Config, files: list[ResultFile]) -> None:
    for index, name in enumerate(config.slice_columns):
        if not any(name in file.slices for file in files):
            columns = (column for file in files for column in file.table.names)
            raise config.mistake(
                ("slices", index),
                f"No file has a column {quote(name)} to slice by. {did_you_mean(name, columns)}",
            )


def lacks_slice(config: Config, file: str, name: str) -> ReportgenError:
    return config.mistake(
        ("slices",),
        f"{file} has no column {quote(name)} to slice by, and no other file gives it for the "
        "same rows. Add the column.",
    )


def _slices(config: Config, name: str, tests: list[Aligned]) -> tuple[tuple[str, ...], list[Array]]:
    """The slice's values, and each test set's codes. All sets are cut at the same edges."""
    key = slice_key(name)
    for aligned in tests:
        if key not in aligned.attributes:
            raise lacks_slice(config, aligned.name, name)
    chunks = [aligned.rows for aligned in tests]
    counts = [rows.attributes.get("count", np.ones(rows.size, np.int8)) for rows in chunks]
    values = stacked([aligned.attributes[key] for aligned in tests])
    codes, names = to_slices(values, f"The {key}", np.concatenate(counts))
    return names, np.split(codes, np.cumsum([rows.size for rows in chunks])[:-1])


def refuse_single_fold(folds: tuple[str, ...], file: str) -> None:
    if len(folds) == 1:
        raise ReportgenError(
            f"`columns.fold` has the single fold {quote(folds[0])} in {file}. Cross-validation "
            "needs two or more: remove the key, or add the other folds."
        )


def _fold_column(aligned: Aligned) -> Coded:
    fold = by_value(aligned.attributes["fold"], "`columns.fold`")
    refuse_single_fold(fold.names, aligned.name)
    if aligned.rows.weight is not None:
        sums = np.bincount(fold.codes, aligned.rows.weight)
        if not sums.all():
            name = quote(fold.names[sums.argmin()])
            raise ReportgenError(f"Every weight in the fold {name} is 0. Check the column.")
    return fold


def _check_groups_within_folds(aligned: Aligned, group: Array, fold: Coded, tests: int) -> None:
    """A whole group is in no more folds than the most `tests` that a row had."""
    _, first, inverse = np.unique(group, return_index=True, return_inverse=True)
    groups, folds = np.divmod(np.unique(inverse * len(fold.names) + fold.codes), len(fold.names))
    strays = np.flatnonzero(np.bincount(groups) > tests)
    if len(strays):
        stray = strays[first[strays].argmin()]
        names = [fold.names[code] for code in folds[groups == stray][: tests + 1]]
        raise ReportgenError(
            f"{counted(len(strays), 'group spans', 'groups span')} folds, such as "
            f"{quote(aligned.attributes['group'][int(first[stray])].as_py())} in "
            f"{quote_all(names)}. The models were trained on groups that they were tested on: "
            "split the folds by group."
        )
