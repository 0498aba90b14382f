"""Right-to-left names, and text of any length."""

import html
import re
import subprocess

import pypdfium2
import pytest

import reportgen
from reportgen.plots.direction import as_label, with_names_isolated
from reportgen.plots.lettering import shortened, wrapped
from tests.helpers import confused, flagging
from tests.pdfs import read_pdf

MARKS = str.maketrans({"\u2068": "[", "\u2069": "]", "\u200e": None})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("than מודל 2: 41 against 119", "than [מודל 2]: 41 against 119"),
        ("מודל 2, نموذج and b", "[מודל 2], [نموذج] and b"),
        ("the column “אזור (2)”, 3 rows", "the column “[אזור (2)]”, 3 rows"),
        ("שם אחר 0.85", "[שם אחר] 0.85"),
        ("نموذجان 3", "[نموذجان] 3"),
        ("“plain” words", "“plain” words"),
    ],
)
def test_a_name_is_set_apart_from_the_figures_around_it(text, expected):
    assert with_names_isolated(text, ["מודל 2", "نموذج"]).translate(MARKS) == expected


def test_an_arrow_stays_on_its_side_of_a_label():
    assert as_label("מודל 2 →").translate(MARKS) == "[מודל 2] →"


def lines_as_seen(path):
    """The characters on each line from left to right, by where PDFium finds them."""
    lines = {}
    with pypdfium2.PdfDocument(path) as document:
        for number, page in enumerate(document):
            text = page.get_textpage()
            for index in range(text.count_chars()):
                left, bottom, _, top = text.get_charbox(index, loose=True)
                letter = chr(pypdfium2.raw.FPDFText_GetUnicode(text, index))
                lines.setdefault(number, []).append((left, bottom, top, letter))
    for letters in lines.values():
        for height in {round((bottom + top) / 2) for _, bottom, top, _ in letters}:
            crossed = sorted(each for each in letters if each[1] < height < each[2])
            yield "".join(letter for *_, letter in crossed if letter.isalnum())


@pytest.mark.parametrize(
    ("language", "name", "label"), [("he", "אבג", "דהו"), ("ar", "بتث", "جحخ")]
)
def test_the_pdf_sets_them_from_right_to_left(tmp_path, language, name, label):
    if not subprocess.check_output(["fc-list", f":lang={language}"]):
        pytest.skip("No installed font has this script")
    classes = [label, "cat", "dog"]
    models = {
        name: confused([[40, 30, 30], [30, 40, 30], [30, 30, 40]], classes),
        "new": confused([[90, 5, 5], [5, 90, 5], [5, 5, 90]], classes),
    }
    report = reportgen.compare(models, title=name, sections=["confusion", "appendix"])
    lines = list(lines_as_seen(report.save(tmp_path / "report.pdf")))
    assert any(f"catdog{label[::-1]}" in line for line in lines), "the labels of the plot"
    assert not any(label in line for line in lines)
    assert any(f"errorsthan{name[::-1]}30against180" in line for line in lines)
    assert read_pdf(tmp_path / "report.pdf").title == name


def test_a_description_is_set_apart_whole_and_the_json_has_no_marks(tmp_path):
    description = "ניסוי ראשון, 3 מודלים. סוף"
    models = {"ישן 1": flagging(60, 10), "חדש 2": flagging(90, 10)}
    report = reportgen.compare(models, description=f"{description}\n\nEnd", sections="summary")
    page, comment, data = (
        report.save(tmp_path / f"report.{suffix}").read_text("utf-8")
        for suffix in ("html", "md", "json")
    )
    assert f"<p>[{description}]</p>" in page.translate(MARKS)
    assert "Switch to [חדש 2]." in comment.translate(MARKS)
    assert data == data.translate(MARKS)


def test_long_text_of_any_kind_is_cut_on_the_page_and_whole_in_the_json(tmp_path):
    name, long = "n" * 900, "start" + "x" * 50_000 + "end"
    rows = flagging(80, 10).assign(site=[long[:900], "ab-" * 300] * 100)
    models = {
        name: {"file": rows, "params": {long: 1}, "description": long},
        "b": {"file": rows, "params": {long: 2}},
    }
    report = reportgen.compare(models, slices=["site"], description="word " * 10_000)
    page = report.save(tmp_path / "report.html").read_text("utf-8").partition("<body")[2]

    def longest(pattern, text):
        return max(map(len, re.findall(pattern, html.unescape(re.sub("<[^>]*>", "\n", text)))))

    assert longest(r"\S+", "".join(re.findall("<table>.*?</table>", page, re.DOTALL))) == 160
    assert longest(".+", page) <= 10_001
    assert re.search("<th[^>]*>startx+…x+end", page)
    assert report.to_dict()["models"][0]["description"] == long


def test_a_label_is_bounded_even_if_it_has_no_width():
    assert len(shortened(["a" + "\u0301" * 10_000], 100, 8)[0]) <= 101
    assert len(wrapped(["a-" * 100_000], 100, 8)[0]) < 30
