"""The columns that play no role, read so that undeclared structure can be looked for in them."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.data.design import ColumnKind
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, is_text, matches, to_numpy, whole
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.structure.times import as_numbers, to_times
from reportgen.reading.table import Column, Table

MOST_COLUMNS = 24
# Past this many cells, only columns with telling names are read, and only a few of them.
MOST_CELLS, FEW_COLUMNS = 1_000_000, 3
BLANK = -1
UNIX_2001 = 1e9


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(words.split())})s?\b")


_TIMES = (
    "date datetime timestamp time ds dt ts t day week month quarter year hour period (time)?step"
)
TIME = _words(_TIMES)
PERIOD = re.compile(
    rf"(.* )?(?P<unit>{_TIMES.replace(' ', '|')})( (id|idx|index|no|num|number|ms))?"
)
IDENTITY = _words(
    r"\w*[^aeiou\W]id id uuid key patient subject participant person user customer client account "
    "member household family student school speaker author writer session visit device machine "
    "sensor station site hospital clinic centre center store shop series item product sku "
    "document doc video scene slide study batch cluster group query player company firm ticker"
)
# Of the whole name. `resample` is caret's, and `id2` and `id` are tidymodels'.
FOLD = re.compile(r"((cv|k|test|outer) ?)?(fold|resample|split)( (id|no|number|index))?|id2")
REPEAT = re.compile(r"(cv )?(rep|repeat|repetition|replicate)( (id|no|number|index))?|id")
# Such a column comes from a model, so it bears on the errors whatever the rows are like.
OUTPUT = _words(r"pred\w* prob\w* score logit error err loss resid\w* correct rank top\d* hat")


class CodedColumn(NamedTuple):
    """Codes rise with times and with numbers. A blank is BLANK."""

    kind: ColumnKind
    codes: Array


def spaced(name: str) -> str:
    """PatientID and patient_id are both `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def names_resampling(name: str) -> bool:
    return bool(FOLD.fullmatch(spaced(name)) or REPEAT.fullmatch(spaced(name)))


def read_column(file: ParsedFile, name: str) -> pa.Array:
    return file.in_step(whole(file.source.table.column(name).values))


def as_column(name: str, values: pa.Array) -> Column:
    """For the parsers of declared columns, where their messages will not be shown."""
    return Column(Table(name, []), name, pa.chunked_array([values]))


def read_other_columns(files: list[ParsedFile]) -> dict[str, pa.Array]:
    """Each from the first of these aligned files to have it. One that cannot be read is skipped."""
    holders = _holders(files)
    telling = [n for n in holders if TIME.search(spaced(n)) or IDENTITY.search(spaced(n))]
    telling = [*filter(names_resampling, holders), *telling]
    room = min(MOST_CELLS // files[0].length, MOST_COLUMNS)
    wanted = list(dict.fromkeys([*telling, *holders]))[: max(room, min(len(telling), FEW_COLUMNS))]
    columns: dict[str, pa.Array] = {}
    for file in dict.fromkeys(holders[name] for name in wanted):
        names = [name for name in wanted if holders[name] is file]
        with suppress(ReportgenError, pa.ArrowException):
            file.source.table.load(names)
            columns |= {name: read_column(file, name) for name in names}
        file.source.table.release()
    # An index of dates is read as the ids.
    first = files[0]
    if first.ids is not None and is_text(first.ids) and _like_dates(first.ids):
        columns.setdefault(first.source.roles.get("id", ""), first.ids)
    return {name: values for name, values in columns.items() if name}


def used_in_any(files: list[ParsedFile]) -> set[str]:
    """The columns that play a role."""
    return {name for f in files for name in set(f.source.table.names) - set(f.source.unused)}


def _holders(files: list[ParsedFile]) -> dict[str, ParsedFile]:
    used = used_in_any(files)
    holders: dict[str, ParsedFile] = {}
    for file in files:
        table = file.source.table
        for name in file.source.unused:
            like_output = name in table.read_as_floats or OUTPUT.search(spaced(name))
            skipped = name in used or (like_output and not PERIOD.fullmatch(spaced(name)))
            if not skipped and name not in holders and table.names.count(name) == 1:
                holders[name] = file
    return holders


def _like_dates(values: pa.Array) -> bool:
    first = values[:20].drop_null().cast(pa.string())
    return bool(matches(first, r"\d[-/.]\d+[-/.]\d|\b(19|20)\d\d(\b|[QWM])").any())


def coded(name: str, values: pa.Array) -> CodedColumn | None:
    """None for a column that is neither times, whole numbers nor text."""
    values = _numbers_if_all_are(values) if is_text(values) else values
    stored, words = values.type, spaced(name)
    named: ColumnKind | None = "identity" if IDENTITY.search(words) else None
    if pa.types.is_integer(stored) or pa.types.is_floating(stored):
        numbers = to_numpy(values)
        if (np.nan_to_num(numbers) % 1).any():
            is_time = _are_periods(words, numbers) and _are_moments(numbers)
            return CodedColumn("time", _ranks(numbers)) if is_time else None
        kind = "time" if _are_periods(words, numbers) else named or "integer"
        return CodedColumn(kind, _ranks(numbers))
    if pa.types.is_temporal(stored) or (
        is_text(values) and (TIME.search(words) or _like_dates(values))
    ):
        with suppress(ReportgenError, pa.ArrowException):
            return CodedColumn("time", _ranks(as_numbers(to_times(as_column(name, values)))))
    if not is_text(values):
        return None
    encoded = values if pa.types.is_dictionary(stored) else pc.dictionary_encode(values)
    texts = encoded.dictionary.cast(pa.string())
    blanks = matches(texts, rf"(?i)^\s*({'|'.join(map(re.escape, MISSING))})\s*$")
    # By the texts' order, so that the order of rows changes nothing.
    codes = np.append(np.where(blanks, BLANK, to_numpy(pc.rank(texts)).astype(int) - 1), BLANK)
    places = np.nan_to_num(to_numpy(encoded.indices), nan=-1).astype(int)
    return CodedColumn(named or "category", codes.astype(np.int32)[places])


def _are_periods(words: str, numbers: Array) -> bool:
    """Unlike `years`, `hours per week` or the hour of the day, which are features."""
    if not (named := PERIOD.fullmatch(words)) or {"per", "of"} & set(words.split()):
        return False
    return named["unit"] != "hour" or bool((numbers > 24).any())


def _are_moments(numbers: Array) -> bool:
    """Fractions under a name such as `time` may be durations, unless they rise or are Unix's."""
    return bool(np.nanmin(numbers) > UNIX_2001 or (np.diff(numbers) >= 0).mean() > 0.9)


def _numbers_if_all_are(texts: pa.Array) -> pa.Array:
    """Files of text give every column as text."""
    with suppress(ReportgenError, pa.ArrowException):
        to_numbers(as_column("", texts[:20]))  # A cast that fails is slow, so fail on a few.
        return from_numpy(to_numbers(as_column("", texts)))
    return texts


def _ranks(numbers: Array) -> Array:
    encoded = pc.dictionary_encode(from_numpy(numbers))
    distinct = to_numpy(encoded.dictionary)
    ranks = np.where(np.isnan(distinct), BLANK, np.argsort(np.argsort(distinct)))
    return np.asarray(ranks.astype(np.int32)[to_numpy(encoded.indices)])
