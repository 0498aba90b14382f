"""The confusion heatmap: colour is the share of each actual class."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.plots.canvas import FONT_SIZE, LABEL_ROOM, Axes, Drawing, add_axes, new_figure
from reportgen.plots.lettering import shortened, text_width, wrapped
from reportgen.plots.looks import FAINT, INK, MUTED
from reportgen.words import percent, whole

SHADES = 40
SMALLEST_TEXT = 5.0
# In points. Two such grids, with their labels, share a page.
TALLEST = 243
TURNED: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor"}
# A word for some cells, by actual and predicted class.
CellNames = dict[tuple[int, int], str]


def heatmap(matrix: Array, labels: Sequence[str], width: float, cell_names: CellNames) -> Drawing:
    """Any labels beyond the matrix's rows are only ever predicted."""
    classes, rows = len(labels), len(matrix)
    size = FONT_SIZE if classes <= 12 else 6.5
    fitted = wrapped if classes <= 5 else shortened
    names = fitted(labels, min(width * 0.27, 90), size)
    name_width = max(text_width(name, size) for name in names)
    left = LABEL_ROOM + name_width + 4
    across = width - left - 1
    cell_width = across / classes
    cell_height = min(cell_width, 42, (160 if classes <= 12 else TALLEST) / classes)
    flat_names = fitted(labels, cell_width - 2, size) if classes <= 3 else names
    upright = max(text_width(name, size) for name in flat_names) > cell_width - 2
    lines = 1 + any("\n" in name for name in flat_names)
    bottom = LABEL_ROOM + (name_width if upright else size * lines * 1.1) + 5
    height = cell_height * rows
    total = bottom + height + 1
    figure = new_figure(width, total)
    axes = add_axes(figure, left, bottom, across, height)
    axes.set(xlim=(0, classes), ylim=(rows, 0))
    axes.set_axis_off()

    _draw_cells(axes, matrix, cell_width, cell_height, cell_names)
    style = {"size": size, "color": MUTED}
    below = rows + 3 / cell_height
    for place, (name, flat) in enumerate(zip(names, flat_names, strict=True)):
        if place < rows:
            axes.text(-3 / cell_width, place + 0.5, name, style, ha="right", va=_middle(name))
        if upright:
            axes.text(place + 0.5, below, name, style | TURNED, ha="right", va=_middle(name))
        else:
            axes.text(place + 0.5, below, flat, style, ha="center", va="top")
    figure.text((left + across / 2) / width, 3 / total, "Predicted", ha="center")
    figure.text(8 / width, (bottom + height / 2) / total, "Actual", ha="center", **TURNED)
    return figure


def _middle(text: str) -> str:
    return "center" if "\n" in text else "center_baseline"


def _paint(axes: Axes, shades: Array) -> None:
    """One path a shade, since a path a cell makes a large matrix slow to print."""
    from matplotlib import colormaps
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    gap = 0.012 if len(shades) <= 4 else 0.04
    square = np.array([(gap, gap), (1 - gap, gap), (1 - gap, 1 - gap), (gap, 1 - gap)])
    cells: dict[int, list[Array]] = defaultdict(list)
    for (row, column), shade in np.ndenumerate(shades):
        cells[int(shade)].append(square + np.array([column, row]))
    for shade, squares in sorted(cells.items()):
        colour = colormaps["Blues"](0.1 + 0.8 * shade / SHADES) if shade else FAINT + "66"
        path = Path.make_compound_path_from_polys(np.array(squares))
        axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, clip_on=False))


def _brief(count: float) -> str:
    if count < 999.5:
        return whole(count)
    units = [(1e3, "k"), (1e6, "M"), (1e9, "B"), (1e12, "T")]
    scale, suffix = next((unit for unit in units if count < unit[0] * 999.5), units[-1])
    return f"{count / scale:.{int(count < scale * 9.95)}f}{suffix}"


def _draw_cells(axes: Axes, matrix: Array, width: float, height: float, names: CellNames) -> None:
    shares = np.nan_to_num(ratio(matrix, matrix.sum(axis=1, keepdims=True)))
    # With many classes each error is a small share, which a square root keeps visible.
    depth = shares if len(matrix) <= 2 else np.sqrt(shares)
    _paint(axes, np.ceil(depth * SHADES).astype(int))
    roomy = height >= 22
    for spell in (whole, _brief):
        longest = max(text_width(spell(count), 1) for count in matrix.ravel())
        size = min(9 if roomy else 7, (width - 1.5) / longest)
        if size >= SMALLEST_TEXT + roomy:
            break
    for (row, column), count in np.ndenumerate(matrix):
        if size < SMALLEST_TEXT - 0.6 or (round(count) == 0 and not roomy):
            continue
        style = {"color": "white" if depth[row, column] > 0.62 else INK, "ha": "center"}
        notes = [percent(float(shares[row, column]))] if roomy and matrix[row].any() else []
        notes += [names[row, column]] if (row, column) in names and height > 30 else []
        top = row + 0.5 + (size * 0.35 - 4 * len(notes)) / height
        weight = "bold" if roomy else "normal"
        axes.text(column + 0.5, top, spell(count), style, size=size, weight=weight)
        for line, note in enumerate(notes, 1):
            axes.text(column + 0.5, top + (1 + 8 * line) / height, note, style, size=6.5)
