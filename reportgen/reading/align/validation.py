"""The rows on which thresholds are chosen, which must be other than the test rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.align.join import EXAMPLES, Placed, align
from reportgen.reading.columns.ids import comparable
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.sources.models import ModelSource
from reportgen.words import counted, quote_all


def align_validations(
    files: dict[ModelSource, ParsedFile], drop: bool, parser: Parser
) -> dict[ModelSource, Placed]:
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
    placed: dict[ModelSource, Placed] = {}
    for models in sets:
        aligned = align([files[model] for model in models], drop, parser)
        placed |= zip(models, aligned.placed(), strict=True)
    return placed


def check_held_out(config: Config, model: ModelSource, test: Placed, validation: Placed) -> None:
    if problem := _overlap(test, validation):
        raise not_held_out(config, model, problem)


def not_held_out(config: Config, model: ModelSource, problem: str) -> ReportgenError:
    return config.mistake(
        (*model.key, "validation"),
        f"The validation file of {model.name} {problem}. A threshold chosen on test rows "
        "flatters the model: use rows that were held out from both training and testing.",
    )


def _overlap(test: Placed, validation: Placed) -> str | None:
    ours, theirs = test.among, validation.among
    for kind, shared in (
        ("id", _shared(ours.rows.ids, theirs.rows.ids)),
        ("group", _shared(ours.attributes.get("group"), theirs.attributes.get("group"))),
    ):
        if len(shared):
            examples = quote_all(shared[:EXAMPLES].to_pylist())
            return f"shares {counted(len(shared), kind)} with the test rows, such as {examples}"
    tested, held_out = (placed.outputs.columns.get("scores") for placed in (test, validation))
    if tested is not None and held_out is not None and np.array_equal(tested, held_out):
        return "holds the same scores as its test file"
    return None


def _shared(first: pa.Array | None, second: pa.Array | None) -> pa.Array:
    if first is None or second is None:
        return pa.nulls(0)
    one, other = comparable([first, second])
    return pc.unique(one.filter(pc.is_in(one, other)))
