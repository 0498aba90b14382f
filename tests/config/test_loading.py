import json
from pathlib import Path

import pytest

from reportgen.config.json_schema import json_schema
from reportgen.errors import ReportgenError
from reportgen.tasks.registry import vocabulary
from tests.helpers import load_config, make_config

MODELS = "models: [a.csv]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        Path("c.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return load_config(Path("c.yaml"))

    return load


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        (MODELS + "contxt: balanced", 2, "Did you mean “context”?"),
        (MODELS + "context: recall_first", 2, "Did you mean “recall-first”?"),
        ("modles: [a.csv]", 1, "Did you mean “models”?"),
        ("models:\n  - file: a.csv\n    treshold: 0.4", 3, "Did you mean “threshold”?"),
        ("models:\n  - file: a.csv\n    columns:\n      scor: p", 4, "Did you mean “score”?"),
        (MODELS + "metrics:\n  - recall\n  - precison", 4, "Did you mean “precision”?"),
        (MODELS + "confidence_level: 95", 2, "less than or equal to 0.999"),
        ("models:\n  - file: a.csv\n    threshold: 0,4", 3, "a number, written like 0.9"),
        ("models:\n  - file: a.csv\n    threshold: nan", 3, "finite"),
        ("title: x", 1, "`models` is required"),
        ("models: []", 1, "`models` is empty"),
        ("models:\n  - name: v1", 2, "exactly one of `file`"),
        (MODELS + "seed: 1\nseed: 2", 3, "already on line 2"),
        (MODELS + "title: a: b", 2, "not valid YAML"),
        ("models:\n\t- a.csv", 2, "Indent with spaces"),
        (MODELS + "labels: [a, a]", 2, "listed twice"),
        (MODELS + "encoding: klingon", 2, "is not an encoding"),
        (MODELS + "threshold_for: {recall: 0.9, precision: 0.8}", 2, "exactly one"),
        (MODELS + "decide_by: expected_cost", 2, "needs `costs"),
        (MODELS + "columns: {score: a, confidence: b}", 2, "only one of"),
        ("models:\n  - file: a.csv\n    validation: b.csv", 3, "`threshold_for` or `costs`"),
    ],
)
def test_a_mistake_gets_file_line_and_remedy(load, text, line, says):
    with pytest.raises(ReportgenError) as caught:
        load(text)
    assert str(caught.value).startswith(f"c.yaml, line {line}: ")
    assert says in str(caught.value)


def test_values_keep_their_written_text(load):
    config = load(
        "models:\n  - {name: 1.10, file: a.csv, threshold: 1e-3, params: {depth: 010}}\n"
        "positive: yes\nlabels: [yes, NO, null, 010]\nseed: 010\npaired: no\n"
    )
    (model,) = config.models
    assert (model.name, model.threshold, model.params) == ("1.10", 0.001, {"depth": "010"})
    assert (config.positive, list(config.labels)) == ("yes", ["yes", "NO", "null", "010"])
    assert (config.seed, config.paired) == (10, False)


def test_merge_keys_blanks_and_synonyms(load):
    config = load(
        "models:\n  - &a {file: a.csv, threshold: 0.2}\n  - {<<: *a, file: b.csv}\n"
        "title:\nmetrics: [sensitivity, AUC]\n"
    )
    assert [(m.file.name, m.threshold) for m in config.models] == [("a.csv", 0.2), ("b.csv", 0.2)]
    assert (config.title, config.metrics) == ("Model comparison", ["recall", "roc_auc"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows(load, encoding):
    assert load("models: a.csv\r\ntitle: Café\r\n".encode(encoding)).title == "Café"


ALIAS_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        pytest.param(MODELS + "#" * 1_000_000, "limit of 1 MB", id="size"),
        pytest.param(ALIAS_BOMB, "limit of 1 MB", id="aliases"),
        pytest.param("models: &a [*a]", "alias holds itself", id="cycle"),
        pytest.param(f"models: {[f'{n}.csv' for n in range(1001)]}", "limit of 1,000", id="models"),
        pytest.param("", "is not a config", id="empty"),
        pytest.param("title: Café".encode("cp1252"), "not UTF-8", id="encoding"),
    ],
)
def test_limits_and_files_that_are_no_config(load, text, says):
    with pytest.raises(ReportgenError, match=says):
        load(text)


def test_a_missing_config(tmp_path):
    with pytest.raises(ReportgenError, match=r"Cannot read .*none\.yaml"):
        load_config(tmp_path / "none.yaml")


def test_python_values_become_labels():
    config = make_config({"models": "a.csv", "positive": 1, "labels": {1: "bad", 0: "ok"}})
    assert (config.positive, config.labels) == ("1", {"1": "bad", "0": "ok"})


def test_the_schema_describes_every_key():
    schema = json.loads(json.dumps(json_schema(vocabulary())))
    for section in (schema, *schema["$defs"].values()):
        assert all("description" in key for key in section["properties"].values())
