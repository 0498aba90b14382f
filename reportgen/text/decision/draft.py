"""A decision's words, before they are cut to length."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import ModelName, Sentence

MOST_WORDS = 70


@dataclass(frozen=True)
class IfRoom:
    """A sentence that is said only if there is room. Earlier ones get the room first."""

    sentence: Sentence | None


Line = Sentence | IfRoom | None


def at_least_first(*sentences: Sentence | None) -> list[Line]:
    """The first that there is, and the others if there is room."""
    said = list(filter(None, sentences))
    return [*said[:1], *map(IfRoom, said[1:])]


@dataclass(frozen=True)
class Draft:
    headline: Sentence
    lines: Sequence[Line]
    # The model to run, or to weigh.
    model: EvaluatedModel | None = None
    threshold: float | None = None
    rows_needed: int | None = None

    @property
    def sentences(self) -> list[Sentence]:
        room = MOST_WORDS - sum(_words(line) for line in self.lines if isinstance(line, Sentence))
        said = []
        for line in self.lines:
            if isinstance(line, Sentence):
                said.append(line)
            elif line and line.sentence and _words(line.sentence) <= room:
                said.append(line.sentence)
                room -= _words(line.sentence)
        return said


def _words(sentence: Sentence) -> int:
    """A name is one word, so that what is said does not depend on what a model is called."""
    return len("".join("x" if isinstance(p, ModelName) else p for p in sentence.parts).split())
