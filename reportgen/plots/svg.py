"""Matplotlib's SVG made plain. It is then a third of the size, and twice as quick to print."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reportgen.plots.direction import as_label
from reportgen.plots.fonts import CSS_FAMILIES

if TYPE_CHECKING:
    from matplotlib.axis import Axis

# All of the report's fonts share these widths.
SIGN_EMS = {".": 0.278, ",": 0.278, "%": 0.889, "k": 0.5, "M": 0.833}
EMS = dict.fromkeys("0123456789", 0.556) | SIGN_EMS
ANCHORS = {"middle": 0.5, "end": 1.0}
TICK = re.compile(r"M 0 0 L (0 2|-2 0)")
COORDINATES = ("d", "x", "y", "width", "height")


def flatten_ticks(axis: "Axis") -> None:
    """Before saving: one line of marks and the labels, in place of five artists a tick."""
    from matplotlib.lines import Line2D
    from matplotlib.text import Text
    from matplotlib.ticker import NullLocator

    places, made = axis.get_majorticklocs(), axis.majorTicks
    labels = axis.get_major_formatter().format_ticks(list(places))
    points = [(place, 0) if axis is axis.axes.xaxis else (0, place) for place in places]
    marks = Line2D([x for x, _ in points], [y for _, y in points])
    marks.update_from(made[0].tick1line)
    texts = [Text(x, y, label) for (x, y), label in zip(points, labels, strict=True)]
    for number, text in enumerate(texts):
        # Matplotlib makes a tick when it is asked for, in the style of the first.
        text.update_from(made[number if number < len(made) else 0].label1)
    for artist in (marks, *texts):
        artist.set(clip_on=False, zorder=axis.zorder)
        axis.axes.add_artist(artist)
    axis.set_major_locator(NullLocator())


def compacted(svg: str) -> str:
    root = ElementTree.fromstring(svg)
    root[:] = _children(root)
    root[:] = _with_ticks_joined(list(root))
    root.set("xmlns", "http://www.w3.org/2000/svg")
    root.attrib |= {"font-family": CSS_FAMILIES, "stroke-linejoin": "round"}
    root.tag, root.text = "svg", None
    return ElementTree.tostring(root, encoding="unicode")


def _children(parent: Element) -> Iterator[Element]:
    for element in parent:
        element.tag, element.tail = _local(element.tag), None
        element.attrib = _attributes(element)
        if element.tag == "text":
            _anchor_at_start(element)
            element.text = as_label(element.text or "")
        else:
            element[:], element.text = list(_children(element)), None
        unseen = element.get("fill") == "none" and "stroke" not in element.attrib
        if element.tag == "g" and not element.attrib:
            yield from element
        elif element.tag != "style" and not unseen and (element.tag != "defs" or len(element)):
            yield element


def _with_ticks_joined(elements: list[Element]) -> Iterator[Element]:
    """One path for the tick marks of an axis, since each `use` costs the PDF a picture."""
    ticks: dict[str, tuple[Element, str]] = {}
    for element in elements:
        only = element[0] if element.tag == "defs" and len(element) == 1 else None
        if only is not None and (mark := TICK.fullmatch(only.get("d", ""))):
            ticks[f"#{only.attrib.pop('id')}"] = only, mark[1]
            only.set("d", "")
            yield only
        elif element.tag == "use" and element.get("href") in ticks:
            path, stroke = ticks[element.attrib["href"]]
            path.attrib["d"] += f"M {element.get('x')} {element.get('y')} l {stroke} "
        else:
            yield element


def _anchor_at_start(text: Element) -> None:
    """Any other anchor costs the PDF an object, and a heatmap has hundreds of numbers."""
    share = ANCHORS.get(text.get("text-anchor", ""))
    if share and "transform" not in text.attrib and set(text.text or " ") <= EMS.keys():
        size = float(text.attrib["font-size"].removesuffix("px"))
        width = size * sum(EMS[character] for character in text.text or "")
        text.set("x", f"{float(text.attrib['x']) - share * width:.2f}")
        del text.attrib["text-anchor"]


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    attributes = {_local(name): value for name, value in element.items()}
    if element.tag != "image":
        styles = (pair.split(": ", 1) for pair in attributes.pop("style", "").split("; ") if pair)
        attributes |= {name: value for name, value in styles if name != "font-family"}
    if element.tag == "g":
        attributes.pop("id", None)
    if attributes.get("transform", "").startswith("rotate(-0 "):
        del attributes["transform"]
    for name in attributes.keys() & COORDINATES:
        attributes[name] = " ".join(re.sub(r"(\.\d\d)\d+", r"\1", attributes[name]).split())
    return attributes
