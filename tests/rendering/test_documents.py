"""What the HTML and the PDF hold."""

import base64
import json
import os
import re
import subprocess
import sys
import zlib
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest

import reportgen
from reportgen.errors import MissingFont
from reportgen.plots import canvas
from reportgen.plots.looks import Look
from tests.helpers import amounts, confused, flagging, scored
from tests.pdfs import read_pdf

CONFIGS = Path(__file__).parents[2] / "configs"


def html_of(folder, models, **config):
    return reportgen.compare(models, **config).save(folder / "report.html").read_text()


def sections(html):
    return re.findall(r'<section id="(\w+)">', html)


def figure_texts(html):
    pictures = re.findall(r'<img src="data:image/svg\+xml;base64,([^"]+)"', html)
    trees = (ElementTree.fromstring(base64.b64decode(picture)) for picture in pictures)
    return {text.text for tree in trees for text in tree.iterfind(".//{*}text")}


def inflated(pdf):
    streams = re.findall(rb"/FlateDecode[^>]*>>\s*stream\n(.*?)\nendstream", pdf, re.DOTALL)
    return b"".join(zlib.decompress(stream) for stream in streams)


def test_text_like_a_plots_stand_in_stays_text(tmp_path):
    html = html_of(tmp_path, {"<plot 0>": scored()}, title="<plot 1>", description="<plot 999>")
    assert "<h1>&lt;plot 1&gt;</h1>" in html
    assert "<plot" not in html
    assert html.count('<img src="data:image/svg+xml;base64,') == html.count("<img") > 5


@pytest.mark.parametrize(
    ("where", "corner"), [("post", [0.501, 0.001]), ("pre", [0.001, 0.501])], ids=["post", "pre"]
)
def test_steps_keep_each_point_and_each_corner_that_shows(where, corner):
    points = [[0, 0], [0.001, 0.001], [0.501, 0.501], [1, 0.502]]
    with canvas.report_style():
        _, axes = canvas.panel(200, canvas.unit_scale("x"), canvas.unit_scale("y"))
        canvas.steps(axes, *zip(*points, strict=True), Look("#000000", "o", ()), where)
    assert axes.lines[0].get_xydata().tolist() == [*points[:2], corner, *points[2:]]


def test_the_pdf_reads_back_with_its_figures_and_its_attachment(tmp_path):
    models = {"old": flagging(15, 20, 20, 80), "new": flagging(19, 20, 20, 80)}
    report = reportgen.compare(models, title="Pumps", context="recall-first")
    path = report.save(tmp_path / "review.pdf")
    pdf = read_pdf(path)
    first = pdf.sheets[0].text
    assert "Switch to new. It catches 4 more of the 20 positive rows than old" in first
    assert "Missed 5 1 20" in first
    assert re.search(r"Recall decides 0\.750? 0\.531?–0\.(89|888)", first)
    assert f"1 / {len(pdf.sheets)}" in first
    assert (pdf.title, pdf.tagged, round(pdf.sheets[0].width)) == ("Pumps", True, 595)
    assert {"Side by side", "Where each model goes wrong", "Appendix"} <= set(pdf.bookmarks)
    assert json.loads(pdf.attachments["report.json"]) == report.to_dict()
    objects = inflated(path.read_bytes())
    assert b"/Lang (en)" in objects
    assert b"/Alt (Change from old to new, in percentage points" in objects


def test_two_processes_write_the_same_bytes(tmp_path):
    for seed in ("1", "2"):
        command = [sys.executable, "-m", "reportgen", "build", CONFIGS / "recall-target.yaml", "-q"]
        subprocess.run(
            [*command, "-o", tmp_path / seed], check=True, env=os.environ | {"PYTHONHASHSEED": seed}
        )
    for name in ("report.html", "report.pdf", "report.json", "report.md"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ({"a": flagging(80, 10)}, "confusion classes"),
        (
            {"a": scored(), "b": scored(2)},
            "confusion classes curves thresholds calibration changes",
        ),
        ({"a": scored().assign(y_score=lambda own: own.y_score * 9)}, "curves thresholds"),
        ({"a": amounts(), "b": amounts(2)}, "fit residuals changes"),
    ],
)
def test_a_section_with_nothing_to_show_is_left_out(tmp_path, models, expected):
    assert sections(html_of(tmp_path, models)) == ["summary", *expected.split(), "appendix"]


def test_sections_come_in_the_order_asked_for(tmp_path):
    html = html_of(tmp_path, {"a": flagging(80, 10)}, sections=["classes", "fit", "summary"])
    assert sections(html) == ["classes", "summary"]


def test_figures_alone_make_a_report_marked_as_having_no_intervals(tmp_path):
    for name, accuracy in (("a", 0.8), ("b", 0.875)):
        (tmp_path / f"{name}.json").write_text(json.dumps({"accuracy": accuracy}))
    report = reportgen.compare([{"metrics_file": tmp_path / f"{name}.json"} for name in "ab"])
    first = read_pdf(report.save(tmp_path / "report.pdf")).sheets[0].text
    assert "no intervals" in first
    assert "0.800 0.875" in first


def test_users_text_stays_text_in_the_page_and_the_plots(tmp_path):
    labels = ["$1-$2", "_x<y&", "$$\x07"]
    rows = confused([[30, 2, 1], [3, 30, 1], [1, 2, 30]], labels)
    tag = "<script>alert(1)</script>"
    html = html_of(tmp_path, {tag: rows, "{{ 7*7 }}": rows}, title=f'"{tag}', description=tag)
    assert "<script" not in html
    assert "\x07" not in html
    assert f'<h1>"{tag}</h1>' in unescape(html)
    assert "{{ 7*7 }}" in html
    assert {"$1-$2", "_x<y&", "$$\\x07"} <= figure_texts(html)


def test_no_row_and_no_absolute_path_appears_unless_asked(tmp_path):
    for name, caught in (("a", 80), ("b", 70)):
        rows = flagging(caught, 10)
        rows.assign(id=[f"patient-{n}" for n in rows.id]).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    report = reportgen.compare(files)
    for suffix in ("html", "json", "md"):
        text = report.save(tmp_path / f"report.{suffix}").read_text()
        assert "patient-" not in text
        assert tmp_path.parent.name not in text
    listed = re.findall(r"patient-(\d+)", html_of(tmp_path, files, examples=3))
    assert listed == ["70", "71", "72"]


def test_the_parameters_that_differ_stand_side_by_side(tmp_path):
    models = {
        name: {"file": flagging(80, 10), "params": {"depth": depth, "shared_loss": "log"}}
        for name, depth in (("a", 3), ("b", 6))
    }
    text = read_pdf(reportgen.compare(models).save(tmp_path / "report.pdf")).text
    assert "depth 3 6" in text
    assert "shared_loss" not in text


def test_a_character_that_no_font_has_gives_one_warning_that_names_a_font(tmp_path):
    report = reportgen.compare({"\U0010fffd": flagging(80, 10)}, title="\U0010fffc")
    with pytest.warns(MissingFont, match="Install Noto Sans") as warned:
        report.save(tmp_path / "report.pdf")
    assert len(warned) == 1


def test_a_notebook_shows_it_in_a_frame_and_keeps_its_own_style(tmp_path):
    report = reportgen.compare({"a": flagging(80, 10)})
    plain = report.save(tmp_path / "plain.html").read_text()
    with matplotlib.rc_context({"axes.facecolor": "black", "font.size": 30}):
        shown = reportgen.compare({"a": flagging(80, 10)})._repr_html_()
        assert matplotlib.rcParams["font.size"] == 30
    assert re.findall(r"<(\w+)", shown) == ["iframe"]
    assert unescape(re.search(r'srcdoc="([^"]*)"', shown)[1]) == plain
