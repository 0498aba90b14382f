"""Rows whose actual value some file knows, but for which a model gave no prediction."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.arrow import from_numpy, to_mask
from reportgen.reading.columns.ids import comparable
from reportgen.reading.parsing import ParsedFile


def unanswered_rows(files: list[ParsedFile], by_id: bool) -> list[Array]:
    """For each model's file, those rows, numbered alike for all the files."""
    if not by_id:
        known = np.logical_or.reduce([file.has_actual for file in files])
        complete = np.logical_or.reduce([~file.blank for file in files])
        models = (file for file in files if not file.is_truth)
        return [np.flatnonzero(known & ~_answers(file, complete)) for file in models]
    ids = comparable([file.ids for file in files])
    labelled = [own.filter(from_numpy(f.has_actual)) for f, own in zip(files, ids, strict=True)]
    known_ids = pc.unique(pa.concat_arrays(labelled)).drop_null()
    # Rows with a blank id cannot be told apart, only counted.
    nameless = max(own.null_count for own in labelled)
    whole = pa.concat_arrays(
        [i.filter(from_numpy(~f.blank)) for f, i in zip(files, ids, strict=True)]
    )
    found = []
    for file, own in zip(files, ids, strict=True):
        if not file.is_truth:
            answered = own.filter(from_numpy(_answers(file, to_mask(pc.is_in(own, whole)))))
            named = np.flatnonzero(~to_mask(pc.is_in(known_ids, answered)))
            found.append(
                np.append(named, len(known_ids) + np.arange(answered.null_count, nameless))
            )
    return found


def _answers(file: ParsedFile, complete_somewhere: Array) -> Array:
    """A blank weight or actual value drops a row as surely as a blank prediction does."""
    return np.asarray(file.has_prediction & ~(file.blank & complete_somewhere))
