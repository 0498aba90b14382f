"""Two classes that are multiclass by their prices, and whose files may have one score a row."""

from dataclasses import replace

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.reading.columns import samples
from reportgen.reading.columns.guessing import evidence
from reportgen.reading.columns.result_file import ResultFile
from reportgen.tasks.classification.class_list import ClassList
from reportgen.words import quote, quote_all

# Beside predicted labels, a column that rises less surely than this may be a confidence.
SURELY_RISES = 0.9


def with_score_of_positive(config: Config, written: ClassList, file: ResultFile) -> ResultFile:
    """A lone score becomes the positive class's column."""
    if not file.has("score") or file.has("scores") or file.class_columns:
        return file
    column = file.roles["score"]
    if (positive := written.named_positive(config) or written.usual_positive) is None:
        raise config.mistake(
            ("costs",),
            f"Which class is {quote(column)} a score for, {quote_all(written.known, 'or')}? "
            "Name it with `positive`.",
        )
    if "score" in file.guessed and file.has("predicted"):
        found = evidence.rises_with(file.table, file.roles["predicted"], column)
        if not (found and written.meaning.get(found[0]) == positive and found[1] >= SURELY_RISES):
            return file
    name = written.names[written.values.index(positive)]
    return replace(file.without("score"), class_columns={name: column})


def with_other_class(by_class: dict[int, Array], probabilities: bool) -> dict[int, Array]:
    """The scores of one of the first two classes give those of the other."""
    if len(by_class) != 1 or min(by_class) > 1:
        return by_class
    ((place, scores),) = by_class.items()
    of_chance = probabilities and samples.in_unit_range(scores)
    return by_class | {1 - place: (1 - scores).round(15) if of_chance else -scores}
