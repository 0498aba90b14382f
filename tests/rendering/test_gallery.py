"""Every case of the gallery, as laid out on paper and in a browser."""

import base64
import re
from dataclasses import dataclass
from functools import cache
from html import unescape
from pathlib import Path

import pytest

from reportgen.words import printable
from tests.gallery import CASES, DECISIONS
from tests.pdfs import BOTTOM, SIDE, TOP, Pdf, read_pdf, unbroken

MEGABYTE = 1_000_000
BEYOND_THE_SIZE_PROMISE = ("24-models", "100-models", "300-classes", "1000-classes")
ACTIONS = {name: name for name in DECISIONS} | {"12-models": "keep", "40-models": "switch"}
QUICK = ("6-models", "heavy-tails", "scripts")
IN_THE_BROWSER = ("6-models", "24-models", "30-classes", "heavy-tails", "scripts", "gate")


def cases(names):
    marked = []
    for name in names:
        # One worker takes all the tests of a case, so that it is built once.
        marks = [pytest.mark.xdist_group(name), *[pytest.mark.slow] * (name not in QUICK)]
        marked.append(pytest.param(name, marks=marks))
    return pytest.mark.parametrize("built", marked, indirect=True)


@dataclass
class Built:
    name: str
    folder: Path
    result: dict
    html: str
    pdf: Pdf


@cache
def _build(name, root):
    report, folder = CASES[name](), root / name
    html = report.save(folder / "report.html").read_text()
    return Built(name, folder, report.to_dict(), html, read_pdf(report.save(folder / "report.pdf")))


@pytest.fixture
def built(request, tmp_path_factory):
    if request.param == "scripts":
        request.getfixturevalue("every_font")
    return _build(request.param, tmp_path_factory.getbasetemp())


@cases(CASES)
def test_nothing_passes_the_margins(built):
    for sheet in built.pdf.sheets:
        left, bottom, right, top = zip(*sheet.boxes, strict=True)
        assert min(left) >= SIDE - 1
        assert max(right) <= sheet.width - SIDE + 1
        assert min(bottom) >= BOTTOM - 1
        assert max(top) <= sheet.height - TOP + 1


@cases(CASES)
def test_no_page_is_mostly_empty_or_ends_on_a_heading(built):
    *before, last = built.pdf.sheets
    assert min(sheet.filled for sheet in before) > 0.5
    assert last.filled > 0.25
    assert not {sheet.last_line for sheet in built.pdf.sheets} & set(built.pdf.bookmarks)


@cases(CASES)
def test_every_model_is_named_and_page_one_is_enough_to_decide(built):
    text, first = unbroken(built.pdf.text), unbroken(built.pdf.sheets[0].text)
    for model in built.result["models"]:
        assert unbroken(printable(model["name"])).replace("🔥", "") in text.replace("🔥", "")
    assert "Sidebyside" in first
    assert ("Beforeyoudecide" in first) == ("Before you decide" in built.html)


@cases(CASES)
def test_the_report_stays_short_and_small(built):
    if built.name != "100-models":
        assert len(built.pdf.sheets) <= 12
    if built.name not in BEYOND_THE_SIZE_PROMISE:
        assert (built.folder / "report.html").stat().st_size < MEGABYTE
        assert (built.folder / "report.pdf").stat().st_size < MEGABYTE


@cases(ACTIONS)
def test_page_one_has_the_whole_decision_and_its_picture(built):
    decision, first = built.result["decision"], unbroken(built.pdf.sheets[0].text)
    action = ACTIONS[built.name]
    assert decision["action"] == action
    assert unbroken(decision["text"]) in first
    assert ("furtherrightisbetter" in first) == (action != "none")


@cases(["24-models"])
def test_figures_say_that_they_keep_to_the_leaders(built):
    assert "Shown: 6 of 24 models, the baseline and the leaders" in built.pdf.text


@cases(["300-classes"])
def test_many_classes_give_the_largest_confusions_and_the_json_keeps_all(built):
    model = built.result["models"][0]
    assert len(model["per_class"]) == 300
    assert model["confusion"] is None
    worst = model["largest_confusions"][0]
    assert f"{worst['actual']} {worst['predicted']} {worst['rows']}" in built.pdf.text


@cases(["gate"])
def test_letter_paper_and_a_gathered_tail_of_slices(built):
    assert {(sheet.width, sheet.height) for sheet in built.pdf.sheets} == {(612, 792)}
    assert "the 31 smallest, pooled" in built.pdf.text
    assert sum(part["column"] == "site" for part in built.result["slices"]) == 40
    assert "clearly worse than production where site is “site 2”" in built.pdf.sheets[0].text


LABEL_FAULTS = """svg => {
    document.body.innerHTML = svg;
    const frame = document.querySelector('svg').getBoundingClientRect(), faults = [];
    const labels = [...document.querySelectorAll('text')].filter(text => text.textContent.trim());
    // A line's box is taller than its letters, on whichever axis it stands.
    const boxes = labels.map(text => {
        const box = text.getBoundingClientRect(), turned = text.getCTM().b != 0;
        const spare = 0.16 * (turned ? box.width : box.height);
        const x = turned ? spare : 0, y = spare - x;
        return [box.left + x, box.top + y, box.right - x, box.bottom - y];
    });
    boxes.forEach(([left, top, right, bottom], i) => {
        if (left < frame.left - 1 || right > frame.right + 1
            || top < frame.top - 1 || bottom > frame.bottom + 1)
            faults.push(`${labels[i].textContent} is cut`);
        boxes.slice(0, i).forEach((other, j) => {
            if (left < other[2] && other[0] < right && top < other[3] && other[1] < bottom)
                faults.push(`${labels[i].textContent} overlaps ${labels[j].textContent}`);
        });
    });
    return faults;
}"""


@cases(CASES)
def test_no_label_of_a_figure_overlaps_another_or_is_cut(built, browser):
    pictures = re.findall(
        r'<img src="data:image/svg\+xml;base64,([^"]+)" alt="([^"]+)"', built.html
    )
    assert len(pictures) == built.html.count("<img") > 0
    with browser.new_page() as page:
        faults = {
            unescape(alt): page.evaluate(LABEL_FAULTS, base64.b64decode(svg).decode())
            for svg, alt in pictures
        }
    assert {alt: own for alt, own in faults.items() if own} == {}


def test_the_check_of_labels_sees_an_overlap_and_a_cut(browser):
    svg = (
        '<svg width="50" height="50"><text y="20">one</text><text y="22">far too long</text></svg>'
    )
    with browser.new_page() as page:
        assert page.evaluate(LABEL_FAULTS, svg) == [
            "far too long is cut",
            "far too long overlaps one",
        ]


@cases(IN_THE_BROWSER)
@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_in_chromium(built, browser, axe, width):
    address, requested = (built.folder / "report.html").as_uri(), []
    with browser.new_page(viewport={"width": width, "height": 700}, bypass_csp=True) as page:
        page.on("request", lambda request: requested.append(request.url))
        page.goto(address)
        assert [url for url in requested if not url.startswith("data:")] == [address]
        assert page.locator("script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        links = page.locator("nav a").all()
        assert len(links) == page.locator("main > section").count() > 3
        for link in links:
            link.click()
            assert -1 <= page.locator("section:target").bounding_box()["y"] < 700
        page.evaluate(axe)
        violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [own for own in violations if own["impact"] in ("serious", "critical")]
    assert [(own["id"], own["nodes"][0]["html"][:200]) for own in serious] == []
