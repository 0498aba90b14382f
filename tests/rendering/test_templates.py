"""A team's own templates."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import reportgen
from tests.helpers import flagging
from tests.pdfs import read_pdf

LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><text y="15">ACME</text></svg>'
)


def in_block(block, content):
    return f'{{% extends "base.html" %}}\n{{% block {block} %}}{content}{{% endblock %}}'


@pytest.fixture
def styled(tmp_path):
    folder = tmp_path / "house"
    (folder / "sections").mkdir(parents=True)
    (tmp_path / "private.txt").write_text("private")

    def save(files, suffix="html"):
        for name, content in files.items():
            (folder / name).write_text(content)
        report = reportgen.compare(
            {"a": flagging(80, 10)}, templates=folder, sections=["summary", "classes"]
        )
        return report.save(tmp_path / f"report.{suffix}")

    return save


def test_one_block_adds_a_logo_and_the_rest_stays(styled):
    logo = in_block("logo", '<img class="logo" src="{{ asset("logo.svg") }}" alt="Logo">')
    files = {"report.html": logo, "logo.svg": LOGO}
    assert base64.b64encode(LOGO.encode()).decode() in styled(files).read_text()
    text = read_pdf(styled(files, "pdf")).text
    assert "ACME" in text
    assert "Side by side" in text


def test_a_stylesheet_is_added_to_or_replaced(styled):
    added = styled({"extra.css": "h1 { color: teal }"}).read_text()
    assert added.index("h1 { color: teal }") > added.index(".verdict {")
    assert ".verdict {" not in styled({"style.css": "p { margin: 0 }"}).read_text()


def test_a_section_wraps_the_built_in_one_and_reads_the_json(styled):
    own = '{% include "builtin/sections/section.html" %}'
    own += '<p>{{ report.models[0].per_class["1"].tp }} caught</p>'
    html = styled({"sections/classes.html": own}).read_text()
    assert "<h2>Class by class</h2>" in html
    assert "<p>80 caught</p>" in html


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{{ page.nothing }}", "has no attribute 'nothing'"),
        ("{% if %}", "TemplateSyntaxError"),
        ("{{ page.__class__.__init__.__globals__ }}", "unsafe"),
        ("{{ asset.__globals__.keys() }}", "unsafe"),
        ('{{ asset("../private.txt") }}', "outside the `templates` folder"),
        ('{% include "../private.txt" %}', "outside the `templates` folder"),
        ('{{ asset("link.txt") }}', "outside the `templates` folder"),
        ('{% include "link.txt" %}', "outside the `templates` folder"),
        ('{{ asset("logo.png") }}', "has no file “logo.png”"),
    ],
)
def test_a_fault_names_its_file_and_line(styled, tmp_path, content, cause):
    (tmp_path / "house" / "link.txt").symlink_to(tmp_path / "private.txt")
    with pytest.raises(reportgen.ReportgenError, match=r"house/report\.html, line 2") as error:
        styled({"report.html": in_block("logo", content)})
    assert cause in str(error.value)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as own:
        own.asked = []
        threading.Thread(target=own.serve_forever, args=(0.01,)).start()
        yield own
        own.shutdown()


@pytest.mark.parametrize(
    "content",
    [
        '<img src="{address}" alt="">',
        '<img src="{file}" alt="">',
        '<img src="logo.png" alt="">',
        '<link rel="stylesheet" href="{address}">',
        '<link rel="attachment" href="{file}">',
        '<a rel="attachment" href="{file}">file</a>',
        '<style>@import url("{address}");</style>',
    ],
)
def test_the_pdf_loads_no_file_and_no_address(styled, server, tmp_path, content):
    places = {
        "address": f"http://127.0.0.1:{server.server_port}/",
        "file": (tmp_path / "private.txt").as_uri(),
    }
    with pytest.raises(reportgen.ReportgenError, match=r"embed it with asset\(\)"):
        styled({"report.html": in_block("logo", content.format(**places))}, "pdf")
    assert server.asked == []


def test_a_missing_folder_is_named(tmp_path):
    report = reportgen.compare({"a": flagging(80, 10)}, templates="absent")
    with pytest.raises(reportgen.ReportgenError, match="no folder absent"):
        report.save(tmp_path / "report.html")
