"""In a wide file, `p_cat` is a class's score and no model, and `rf_prob_cat` is one of rf's."""

from collections import defaultdict
from typing import NamedTuple

from reportgen.reading.shapes.lookalikes import ColumnSample, add_up_to_one
from reportgen.reading.shapes.output_names import Output, without_words, words_of

MOST_CLASSES = 200
# Among more classes than this, a model may well be named like one of them.
FEW_CLASSES = 20


class ClassScores(NamedTuple):
    model: str
    # The column of each class.
    columns: dict[str, str]


class _OfClass(NamedTuple):
    output: Output
    label: str
    # The last words of the column's name, which spell the label.
    words: list[str]


def apart_from_class_scores(
    outputs: list[Output], samples: dict[str, ColumnSample], actual: ColumnSample | None
) -> tuple[list[Output], dict[str, ClassScores]]:
    """The outputs that may each be a model's, and class scores by the words of their model."""
    if actual is not None and actual.fractional:
        return outputs, {}
    scores = [o for o in outputs if o.column in samples and samples[o.column].fractional]
    shares = [o for o in outputs if o.column in samples and samples[o.column].within_unit]
    for family in (shares, scores):
        if add_up_to_one([samples[output.column] for output in family]):
            return [output for output in outputs if output not in family], {}
    if actual is None:
        return outputs, {}
    by_model = _by_model(scores, actual)
    # In `rf_prob_no` and `svm_prob_no`, each model gives the score of one class of two.
    labels = {column.label for own in by_model.values() for column in own}
    one_of_two = len(actual.classes) == 2 and len(labels) == 1 < len(by_model)
    found, taken = {}, set()
    for model, own in by_model.items():
        first, columns = own[0], [column.output for column in own]
        is_score = first.output.role == "score"
        if not model:
            only_label = first.output.stem.casefold() == "".join(first.words)
            if (is_score or only_label) and len(actual.classes) <= FEW_CLASSES:
                # Beside `prob_1`, a `prob_2` that names no class is still no model.
                taken |= {*columns, *(output for output in scores if output.stem.isdigit())}
        elif (one_of_two and is_score) or add_up_to_one([samples[o.column] for o in columns]):
            name = without_words(first.output.stem, set(first.words))
            found[model] = ClassScores(name, {c.label: c.output.column for c in own})
            taken |= set(columns)
    if len(actual.classes) > 2:  # One probability is then not all of a model's output.
        taken |= {output for output in scores if samples[output.column].probabilities}
    return [output for output in outputs if output not in taken], found


def _by_model(scores: list[Output], actual: ColumnSample) -> dict[str, list[_OfClass]]:
    """The scores whose names end in a class, by the words before it."""
    found = defaultdict(list)
    for output in scores if len(actual.classes) <= MOST_CLASSES else ():
        words = words_of(output.stem)
        for start in range(len(words)):
            if label := actual.class_named("".join(words[start:])):
                found[" ".join(words[:start])].append(_OfClass(output, label, words[start:]))
                break
    return found
