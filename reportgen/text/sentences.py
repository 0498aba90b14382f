"""Sentences put together from parts, so that the names of models stay marked."""

from collections.abc import Iterable, Iterator
from string import Formatter

from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import ModelName, Sentence

Part = str | Sentence | EvaluatedModel


def _parts(part: Part) -> tuple[str, ...]:
    if isinstance(part, Sentence):
        return part.parts
    return (ModelName(part.name) if isinstance(part, EvaluatedModel) else part,)


def say(template: str, *values: Part) -> Sentence:
    """Each {} takes the next value. Users' text belongs in the values, never in the template."""

    def filled() -> Iterator[str]:
        rest = iter(values)
        for text, field, _, _ in Formatter().parse(template):
            yield text
            yield from () if field is None else _parts(next(rest))

    return Sentence(tuple(filter(None, filled())))


def with_pronoun(sentence: Sentence, model: EvaluatedModel) -> Sentence:
    """With “It” or “Its”, if it opens with the name of that model."""
    first, second, *rest = sentence.parts
    if not (isinstance(first, ModelName) and first == model.name):
        return sentence
    return Sentence((f"It{second.removeprefix('’')}", *rest))


def listed(items: Iterable[Part], last: str = "and") -> Sentence:
    *most, final = items
    template = f"{', '.join(['{}'] * len(most))} {last} {{}}" if most else "{}"
    return say(template, *most, final)
