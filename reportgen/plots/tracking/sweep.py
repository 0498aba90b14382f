"""One parameter of a sweep against the metric, with a dot a run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.plots import canvas
from reportgen.plots.canvas import FONT_SIZE, Drawing, Scale
from reportgen.plots.lettering import shortened, text_width, tick_text
from reportgen.plots.looks import RULE, Look
from reportgen.plots.tracking.scales import log_scale, named_scale
from reportgen.words import setting_digits

HEIGHT = 85
# Numbers that span this factor are drawn on a log scale, if that spreads them more evenly.
LOG_FROM = 20
# With no more values than this, each has a place of its own, as in a grid search.
MOST_PLACES = 5
NOT_SET = "not set"

Setting = float | str | None


def parameter_against_metric(
    settings: Sequence[Setting],
    values: Array,
    leading: Array,
    titles: tuple[str, str],
    look: Look,
    width: float,
) -> Drawing:
    """`leading` marks the runs that may be the best. `titles` are the parameter's and metric's."""
    y = canvas.scale_around(values, titles[1], 2 * HEIGHT)
    length = width - y.label_width - 32
    (title,) = shortened(titles[:1], length, FONT_SIZE)
    places, x = _placed(settings, length)
    figure, axes = canvas.panel(width, replace(x, title=title), y, HEIGHT)
    size = float(np.clip(26 / np.sqrt(len(values)), 1.8, 4))
    for chosen, colour in ((~leading, RULE), (leading, look.colour)):
        axes.plot(places[chosen], values[chosen], "o", color=colour, ms=size, mew=0)
    return figure


def _placed(settings: Sequence[Setting], length: float) -> tuple[Array, Scale]:
    numbers = sorted({each for each in settings if isinstance(each, float | int)})
    words = sorted({each for each in settings if not isinstance(each, float | int)}, key=_label)
    # The golden ratio spreads the runs of one value evenly, and alike each time.
    spread = (np.arange(len(settings)) * 0.618034 % 1 - 0.5) * 0.45
    if len(numbers) <= MOST_PLACES:
        order = [*numbers, *words]
        places = np.array([order.index(each) for each in settings]) + spread
        return places, named_scale(list(map(_label, order)), length)

    # Words, such as a `max_depth` of None, share one place to the right of the numbers.
    is_word = np.array([each in words for each in settings])
    places = np.array([numbers[0] if each in words else each for each in settings], float)
    label = "" if not words else _label(words[0]) if len(words) == 1 else "other"
    (label,) = shortened([label], length / 3, FONT_SIZE)
    room = max(text_width(label, FONT_SIZE) + 14, 24) if words else 0
    if _suits_log(np.array(numbers)):
        places = np.log10(places)
        scale = log_scale(places, "", length - room)
    else:
        scale = canvas.scale_around(places, "", length - room)
    if not words:
        return places, scale
    extra = (scale.high - scale.low) * room / (length - room)
    centre = scale.high + extra * 0.6
    places[is_word] = centre + spread[is_word] * extra
    ticks, labels = [*scale.ticks, centre], [*scale.labels, label]
    return places, Scale(scale.low, scale.high + extra, ticks, labels)


def _suits_log(numbers: Array) -> bool:
    low, middle, high = np.quantile(numbers, [0, 0.5, 1])
    if not 0 < low <= high / LOG_FROM:
        return False
    return bool(abs(np.log(middle / low) / np.log(high / low) - 0.5) < abs(middle / high - 0.5))


def _label(setting: Setting) -> str:
    if isinstance(setting, float | int):
        return tick_text(float(f"{setting:.{setting_digits(setting, 4)}g}"), abs(setting))
    return NOT_SET if setting is None else setting
