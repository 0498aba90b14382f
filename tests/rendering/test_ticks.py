"""The page's ticks, against Matplotlib's own."""

import io

import pytest

from reportgen.plots import canvas
from reportgen.plots.svg import flatten_ticks


def pixels(figure):
    buffer = io.BytesIO()
    figure.savefig(buffer, format="rgba", dpi=200)
    return buffer.getvalue()


def named_rows(axes):
    axes.tick_params(axis="y", length=0)
    axes.get_yticklabels()[1].set_color("#cc0000")


@pytest.mark.parametrize("restyle", [lambda axes: None, named_rows], ids=["plain", "named rows"])
@pytest.mark.parametrize("x", [canvas.unit_scale("x"), canvas.Scale(0, 1, [], [])])
def test_flattened_ticks_look_the_same(x, restyle):
    y = canvas.Scale(2.5, -0.5, [0, 1, 2], ["$a$", "on two\nlines", "c"])
    with canvas.report_style():
        (own, own_axes), (flat, axes) = (canvas.panel(200, x, y) for _ in range(2))
        restyle(own_axes)
        restyle(axes)
        flatten_ticks(axes.xaxis)
        flatten_ticks(axes.yaxis)
        assert [text.get_text() for text in axes.texts] == [*x.labels, *y.labels]
        assert pixels(flat) == pixels(own)
