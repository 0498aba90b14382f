import re

import pytest
from markdown_it import MarkdownIt

import reportgen
from tests.helpers import flagging, scored

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = [
    "a|b",
    "**bold** _it_ ~~gone~~",
    "<img src=x>",
    "[link](x) ![picture](y)",
    "`code` \\",
    "two\nlines",
    "# heading",
    "1. item",
    "- item",
    "&amp; $x$",
    "end.",
]


def comment(folder, models, **config):
    return reportgen.compare(models, **config).save(folder / "report.md").read_text()


def shape(markdown):
    return re.findall(r"</?\w+", PARSER.render(markdown))


def named(folder, name):
    models = {"old": flagging(60, 10), name: flagging(90, 12)}
    return comment(folder, models, title=name, labels={1: name, 0: "ok"}, context="recall-first")


def test_it_holds_the_decision_the_requirements_and_the_table(tmp_path):
    models = {"old": flagging(60, 10), "new": flagging(90, 12)}
    text = comment(
        tmp_path, models, context="recall-first", require=[{"metric": "recall", "min": 0.99}]
    )
    html = PARSER.render(text)
    assert "<strong>Keep old" in html
    assert "<strong>fail</strong>" in html
    assert html.count("<table>") == 2
    assert "<details>" in html
    assert "data:" not in text


@pytest.mark.parametrize("name", HOSTILE)
def test_users_text_changes_no_structure_and_reads_back(tmp_path, name):
    text = named(tmp_path, name)
    assert shape(text) == shape(named(tmp_path, "plain"))
    title = PARSER.parse(text)[1]
    shown = "".join(child.content for child in title.children).replace("\u2060", "")
    assert shown == name.replace("\n", "\\n")


def test_users_text_mentions_and_links_nobody(tmp_path):
    html = PARSER.render(
        named(tmp_path, "@octocat #12 GH-3 :tada: https://a.example www.b.example")
    )
    assert "octocat" in html
    assert not re.search(r"@\w|#\d|GH-\d|:tada:|https://|www\.", html)


def test_a_hundred_models_on_every_metric_fit_a_comment(tmp_path):
    names = [f"{'long_name_' * 8}{number:03d}" for number in range(100)]
    models = {name: scored(seed=seed, rows=60) for seed, name in enumerate(names)}
    text = comment(tmp_path, models, metrics="all")
    assert len(text) <= 65_536
    assert all(name in PARSER.render(text) for name in names[::33])
    assert "left out to fit a comment" in text
