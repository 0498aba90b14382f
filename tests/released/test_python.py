"""Scripts that were written for the release still run."""

import inspect
import json

import pytest

from reportgen import Report, ReportgenError, build, compare, metric
from tests.helpers import flagging


@pytest.fixture(scope="module")
def report():
    return compare({"a": flagging(60, 10), "b": flagging(90, 10)})


def test_arguments_keep_their_names(tmp_path):
    flagging(60, 10).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "config.yaml").write_text("models: [a.csv]\ntitle: Kept")
    built = build(config=tmp_path / "config.yaml")
    compared = compare(models=[tmp_path / "a.csv"], title="Kept")
    for report in (built, compared):
        assert isinstance(report, Report)
        assert report.save(path=str(tmp_path / "report.json")) == tmp_path / "report.json"
        assert json.loads((tmp_path / "report.json").read_text("utf-8"))["title"] == "Kept"


@pytest.mark.parametrize(
    ("function", "released"),
    [
        (build, "config"),
        (compare, "models"),
        (metric, "name=None better=None meaning=None"),
    ],
    ids=["build", "compare", "metric"],
)
def test_signatures_gain_only_optional_parameters(function, released):
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    written = [str(parameter.replace(annotation=parameter.empty)) for parameter in named]
    count = len(released.split())
    assert written[:count] == released.split()
    assert named[0].kind == named[0].POSITIONAL_OR_KEYWORD
    assert all(parameter.default is not parameter.empty for parameter in named[count:])


def test_the_error_is_an_ordinary_exception():
    assert issubclass(ReportgenError, Exception)


def test_the_verdict_keeps_its_attributes(report):
    verdict = report.verdict
    assert (verdict.best, verdict.beats_baseline) == (["b"], ["b"])
    assert verdict.headline.startswith("Choose b")
    assert isinstance(verdict.paragraphs, list)
    assert verdict.paragraphs
    assert verdict.text == " ".join([verdict.headline, *verdict.paragraphs])
    for name in ("outcome", "leader", "best", "beats_baseline", "text"):
        assert getattr(verdict, name) == report.to_dict()["verdict"][name]


def test_the_frame_keeps_its_columns(report):
    released = ["model", "metric", "value", "low", "high", "method", "reason"]
    assert list(report.to_frame())[: len(released)] == released
