"""Commands print and save no credentials, and read no cluster's files in their own process."""

from pathlib import Path

import pytest
import yaml

from reportgen.commands import remedies
from reportgen.commands.flags import Request
from reportgen.commands.ordering import order_warning
from reportgen.errors import NeedsSettings
from reportgen.pipeline import run
from tests.helpers import scored

BLANKS = NeedsSettings("A row is blank.", "it may be left out", {"missing": "drop"})


def url(name):
    """Nothing here opens one."""
    return f"https://me:HUNTER@store.invalid/{name}.parquet?sig=TOKEN"


def assert_no_secret(text):
    assert "HUNTER" not in text
    assert "TOKEN" not in text


@pytest.fixture(autouse=True)
def nothing_is_read(monkeypatch):
    monkeypatch.setattr(run, "read_test_sets", lambda *_: pytest.fail("It read the files"))


def test_a_suggested_command_has_none():
    keys = ["scheduler=me:HUNTER@store.invalid:8786", f'test_sets={{a: {{truth: "{url("t")}"}}}}']
    request = Request.from_flags([url("a"), url("b")], {"truth": url("truth"), "set": keys})
    text = str(remedies.with_command(BLANKS, request, "compare"))
    assert_no_secret(text)
    assert "put them back" in text
    assert "reportgen compare https://store.invalid/a.parquet " in text


def test_a_suggested_command_with_none_is_whole():
    request = Request.from_flags(["a", "b"], {"set": ["scheduler=local"]})
    assert str(remedies.with_command(BLANKS, request, "compare")) == (
        "A row is blank.\nIf it may be left out, run:\n"
        "reportgen compare a b --set scheduler=local --set missing=drop"
    )


def test_the_warning_on_order_has_none():
    warning = order_warning([url("v10"), url("v2")])
    assert_no_secret(warning)
    assert warning.startswith("https://store.invalid/v10.parquet is listed before")


@pytest.mark.parametrize("setting", [url("a"), f"truth=[{url('a')}"])
def test_a_faulty_setting_is_quoted_with_none(cli, setting):
    done = cli("compare", "a.csv", "--set", setting, "-f", "json")
    assert done.code == 2
    assert_no_secret(done.err)


def test_init_lists_urls_with_none(cli):
    done = cli("init", url("v10"), url("v2"), "--truth", url("truth"), "--set", "scheduler=local")
    written = Path("reportgen.yaml").read_text("utf-8")
    assert_no_secret(done.out + done.err + written)
    assert (done.code, "put them back" in written) == (0, True)
    files = [model["file"] for model in yaml.safe_load(written)["models"]]
    assert files == ["https://store.invalid/v2.parquet", "https://store.invalid/v10.parquet"]


def test_init_reads_no_file_that_is_too_large(cli, monkeypatch):
    scored().to_parquet("a.parquet")
    monkeypatch.setattr("reportgen.engine.capacity.memory_size", lambda: 100)
    assert "too many for this machine" in cli("init", "a.parquet").err


@pytest.mark.parametrize(
    "arguments",
    [
        ["build", url("config")],
        ["compare", f"v2={url('a')}"],
        ["compare", "a.csv", "--set", "scheduler:me:HUNTER@store.invalid:8786"],
        ["compare", "a.csv", "--set", "scheduler={me:HUNTER@store.invalid:8786"],
        ["compare", "a.csv", "--set", "scheduler={me:HUNTER@127.0.0.1:8786"],
    ],
)
def test_a_slip_in_the_command_is_quoted_with_none(cli, arguments):
    done = cli(*arguments, "-f", "json")
    assert done.code == 2
    assert_no_secret(done.err)


def test_a_metrics_cutoff_is_not_taken_for_a_host(cli):
    text = "[{metric: ndcg@10, min: 0.5}"
    assert f"“{text}”" in cli("compare", "a.csv", "--set", f"require={text}").err


def test_a_label_that_looks_like_a_url_is_kept_whole():
    label = "http://classes.invalid/animals#Cat"
    request = Request.from_flags(["a.csv"], {"positive": label, "ignore": [label]})
    assert request.public() == request
