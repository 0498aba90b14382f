"""The rows on which thresholds are chosen, which must be other than the test rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.align.consistency import EXAMPLES
from reportgen.reading.align.join import AlignedRun, align
from reportgen.reading.columns.ids import comparable
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.sources.models import ModelSource
from reportgen.words import counted, quote_all

SAME_SCORES = "holds the same scores as its test file"


def align_validations(
    files: dict[ModelSource, ParsedFile], drop: bool, parser: Parser
) -> dict[ModelSource, AlignedRun]:
    """Validation files with the same rows share them, so that resampling stays paired."""
    sets: list[list[ModelSource]] = []
    for model, file in files.items():
        for models in sets:
            try:
                align([files[models[0]], file], False, parser)
            except ReportgenError:
                continue
            models.append(model)
            break
        else:
            sets.append([model])
    runs: dict[ModelSource, AlignedRun] = {}
    for models in sets:
        aligned = align([files[model] for model in models], drop, parser)
        runs |= zip(models, aligned.runs(), strict=True)
    return runs


def not_held_out(config: Config, model: ModelSource, problem: str) -> ReportgenError:
    return config.mistake(
        (*model.key, "validation"),
        f"The validation file of {model.name} {problem}. A threshold chosen on test rows "
        "flatters the model: use rows that were held out from both training and testing.",
    )


def overlap(test: AlignedRun, validation: AlignedRun) -> str | None:
    """What shows that the validation rows are test rows, if anything does."""
    ours, theirs = test.aligned, validation.aligned
    for kind, shared in (
        ("id", _shared(ours.rows.ids, theirs.rows.ids)),
        ("group", _shared(ours.attributes.get("group"), theirs.attributes.get("group"))),
    ):
        if len(shared):
            examples = quote_all(shared[:EXAMPLES].to_pylist())
            return f"shares {counted(len(shared), kind)} with the test rows, such as {examples}"
    tested = ours.rows.outputs[test.place].columns.get("scores")
    held_out = theirs.rows.outputs[validation.place].columns.get("scores")
    if tested is not None and held_out is not None and np.array_equal(tested, held_out):
        return SAME_SCORES
    return None


def _shared(first: pa.Array | None, second: pa.Array | None) -> pa.Array:
    if first is None or second is None:
        return pa.nulls(0)
    one, other = comparable([first, second])
    return pc.unique(one.filter(pc.is_in(one, other)))
