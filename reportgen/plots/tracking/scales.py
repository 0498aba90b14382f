"""Scales that the plots of many models share."""

import math
from collections.abc import Sequence

from reportgen.arrays import Array
from reportgen.plots.canvas import FONT_SIZE, Scale, padded
from reportgen.plots.lettering import shortened, text_width, tick_text

LONGEST_NAME = 70
GAP = 7


def named_scale(names: Sequence[str], length: float, title: str = "") -> Scale:
    """A place for each name. Where not all have room, some are named, counting from the last."""
    pitch = length / len(names)
    room = pitch - GAP if pitch > LONGEST_NAME / 2 else LONGEST_NAME
    labels = shortened(names, room, FONT_SIZE)
    stride = math.ceil((max(text_width(label, FONT_SIZE) for label in labels) + GAP) / pitch)
    places = range((len(names) - 1) % stride, len(names), stride)
    return Scale(-0.5, len(names) - 0.5, list(places), [labels[place] for place in places], title)


def log_scale(powers: Array, title: str, length: float) -> Scale:
    """`powers` are the values' logarithms to base ten, and are what is drawn."""
    low, high = padded(powers, 0.07)
    whole = range(math.ceil(low), math.floor(high) + 1)
    labels = [tick_text(10.0**power, 10.0**power) for power in whole]
    widest = max(text_width(label, FONT_SIZE) for label in labels)
    stride = math.ceil((widest + GAP) / (length / (high - low)))
    return Scale(low, high, list(whole[::stride]), labels[::stride], title)
