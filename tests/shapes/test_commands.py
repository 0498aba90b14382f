"""The flags for shapes, the command that ends a refusal, and what `init` writes."""

import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

from reportgen.commands import starter
from reportgen.commands.flags import Request
from reportgen.commands.ordering import as_counted
from reportgen.reading.sources import inputs
from tests.shapes.support import (
    BLUNT,
    BLUNT_LABEL,
    FAR,
    GOOD_PET,
    GOOD_SCORES,
    IDS,
    NEAR,
    PET,
    POOR_PET,
    POOR_SCORES,
    PRICE,
    SHARP,
    SHARP_LABEL,
    SICK,
    SPLIT,
    TEST,
    accuracy,
    auc,
    compare,
    figures,
    frame,
    inferred,
    long,
    refusal,
    rmse,
    saved,
)

AWKWARD = ["it's $HOME `id`", '-x; "y" & *', "naïve\\ [1] !!", "tab\there\x1b[0m"]


def written(folder="reports/compare"):
    return json.loads(Path(folder, "report.json").read_text())


def pasted(error):
    """The arguments that a real shell makes of the refusal's command."""
    (command,) = (line for line in error.splitlines() if line.startswith("reportgen "))
    script = "reportgen() { printf '%s\\0' \"$@\"; }\n" + command
    done = subprocess.run(["bash", "-c", script], capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize("name", AWKWARD)
def test_the_command_works_when_pasted(cli, name):
    file = saved(frame(y=PRICE, **{name: NEAR, "other one": FAR}), f"./{name}.csv")
    refused = cli("compare", file, "-f", "json", "-o", "my out")
    assert refused.code == 2
    assert "\x1b" not in refused.err
    assert cli(*pasted(refused.err)).code == 0
    assert figures(written("my out"), "rmse") == rmse(**{name: NEAR, "other one": FAR})


def test_one_command_answers_every_question_and_keeps_the_flags(cli):
    cohort = np.where(SPLIT == "val", "a=b", SPLIT)
    table = long("who", id=IDS, cohort=cohort, site=IDS % 2, y_true=PRICE, y_pred=(NEAR, FAR))
    refused = cli("compare", saved(table), "--where", "site=1", "-f", "json")
    assert "“cohort” seems to mark training and test rows" in refused.err
    assert cli(*pasted(refused.err)).code == 0
    assert figures(written(), "rmse") == rmse(TEST & (IDS % 2 == 1), a=NEAR, b=FAR)


@pytest.mark.parametrize(
    "settings",
    [
        {"columns.scores": {"-1": "p, -1", "a: b": "[x]"}, "labels": ["no", "null", "it's"]},
        {"columns.confidence": "[top]", "columns.id": ["a b", "-c"], "positive": "-1"},
        {"where": {"a=b": ["c"], "d": ["e=f", ""]}, "missing": "drop"},
    ],
)
def test_any_setting_comes_back_from_its_command(cli, monkeypatch, settings):
    asked = []
    monkeypatch.setattr(starter, "write_starter", lambda request, _: asked.append(request))
    cli(*pasted(Request(["a.csv"], settings).command("init")))
    assert [request.settings for request in asked] == [settings]


def test_predicted_and_score_may_be_repeated(cli):
    file = saved(frame(y=SICK, a=BLUNT_LABEL, b=SHARP_LABEL, s=SHARP, t=BLUNT))
    flags = "--predicted a --predicted b --score s --score t -f json"
    assert cli("compare", file, *flags.split()).code == 0
    assert figures(written(), "accuracy") == accuracy(SICK, a=BLUNT_LABEL, b=SHARP_LABEL)
    assert figures(written(), "roc_auc") == auc(a=SHARP, b=BLUNT)


@pytest.mark.parametrize(
    ("flags", "config"),
    [
        ("--group g --weight w", {"columns": {"group": "g", "weight": "w"}}),
        ("--fold k --id g --id w", {"columns": {"fold": "k", "id": ["g", "w"]}}),
        ("--time t --model model", {"columns": {"time": "t", "model": "model"}}),
        ("--ignore -1 --where k=0 --where k=1", {"ignore": -1, "where": {"k": [0, 1]}}),
        ("--set confidence_level=0.8", {"confidence_level": 0.8}),
    ],
)
def test_a_flag_does_what_its_key_does(cli, flags, config):
    design = {"g": IDS // 2, "w": IDS % 2 + 1, "k": IDS // 2 % 3, "t": IDS}
    file = saved(long(y_true=np.where(IDS == 102, -1, PRICE), y_pred=(NEAR, FAR), **design))
    assert cli("compare", file, *flags.split(), "-f", "json").code == 0
    assert written()["models"] == compare(file, **config)["models"] != compare(file)["models"]


def test_where_needs_a_column_and_a_value(cli):
    assert "--where takes COL=VALUE" in cli("compare", "a.csv", "--where", "test").err


def test_what_was_inferred_is_in_the_terminal_and_the_appendix(cli):
    file = saved(long(split=SPLIT, y_true=PRICE, y_pred=(NEAR, FAR)))
    done = cli("compare", file, "-f", "html")
    for text in (done.out, Path("reports/compare/report.html").read_text("utf-8")):
        assert "Only the test rows of “split” are used" in text
        assert "One model for each “model”" in text


@pytest.mark.parametrize(
    ("table", "lines"),
    [
        (
            long(split=SPLIT, y_true=PRICE, y_pred=(NEAR, FAR)),
            ['where: {split: ["test"]}', 'model: "model"', 'where: {model: ["b"]}'],
        ),
        (
            frame(y=np.where(TEST, -100, SICK), a_prob=SHARP, b_prob=BLUNT),
            ['ignore: ["-100"]', 'actual: "y"', 'columns: {score: "b_prob"}'],
        ),
        (frame(model=["a", "b"], accuracy=[0.9, 0.8]), ['metrics_file: "results.csv"']),
    ],
    ids=["long", "wide", "figures"],
)
def test_init_writes_what_was_inferred(cli, table, lines):
    assert cli("init", saved(table)).code == 0
    config = Path("reportgen.yaml").read_text("utf-8")
    assert [line for line in lines if line not in config] == []
    assert cli("build", "reportgen.yaml", "-f", "json").code == 0
    assert written("reports/reportgen")["models"] == compare("results.csv")["models"]
    assert "Not used" not in inferred(written("reports/reportgen"))


def test_init_sorts_versions_and_compare_warns(cli):
    files = [saved(frame(y_true=PRICE, y_pred=NEAR + n), f"v{n}.csv") for n in (1, 10, 9)]
    cli("init", *files)
    cli("build", "reportgen.yaml", "-f", "json")
    assert list(figures(written("reports/reportgen"), "rmse")) == ["v1", "v9", "v10"]
    assert "v10.csv is listed before v9.csv" in cli("compare", *files, "-f", "json").err
    assert list(figures(written(), "rmse")) == ["v1", "v10", "v9"]


@pytest.mark.parametrize("files", ["v3 v1 v2", "new old", "lr0.05 lr0.1", "v9 v10 v1"])
def test_an_order_that_is_meant_is_kept(files):
    assert as_counted(shlex.split(files)) == shlex.split(files)


def test_a_mistake_is_blamed_on_the_line_of_its_own_nameless_model(cli):
    saved(frame(y_true=SICK, y_score=SHARP), "a.csv")
    saved(frame(y_true=SICK, y_pred=BLUNT_LABEL), "b.csv")
    entries = (f"  - file: {name}.csv\n    threshold: 0.4\n" for name in "ab")
    Path("c.yaml").write_text("models:\n" + "".join(entries))
    assert "c.yaml, line 5: The `threshold` of b" in cli("build", "c.yaml").err


def test_an_input_that_is_replaced_while_it_is_read_is_refused(monkeypatch):
    def hash_after_a_rewrite(path):
        Path(saved(frame(y_true=PRICE, y_pred=FAR), "new.csv")).replace(path)
        return "0"

    monkeypatch.setattr(inputs, "sha256", hash_after_a_rewrite)
    assert "changed while it was being read" in refusal(frame(y_true=PRICE, y_pred=NEAR))


def test_the_command_covers_the_class_scores_of_every_model(cli):
    scores = {"elo": GOOD_SCORES, "xgb": POOR_SCORES, "odds": 1 / GOOD_SCORES}
    columns = {f"{m}_{k}": own[:, n] for m, own in scores.items() for n, k in enumerate("xyz")}
    refused = cli("compare", saved(frame(result=PET, **columns)), "-f", "json")
    assert cli(*pasted(refused.err)).code == 0
    assert figures(written(), "accuracy") == accuracy(PET, elo=GOOD_PET, xgb=POOR_PET)


def test_a_solution_among_the_submissions_is_the_truth_and_no_model(cli):
    labels = {"lr": BLUNT_LABEL, "rf": SHARP_LABEL, "solution": SICK}
    files = [saved(frame(PassengerId=IDS, Survived=v), f"{k}.csv") for k, v in labels.items()]
    refused = cli("compare", *files, "-f", "json")
    assert cli(*pasted(refused.err)).code == 0
    assert figures(written(), "accuracy") == accuracy(SICK, lr=BLUNT_LABEL, rf=SHARP_LABEL)


def test_a_truth_file_with_predictions_stays_a_model():
    first = saved(frame(y_true=SICK, y_pred=BLUNT_LABEL), "solution.csv")
    report = compare(first, saved(frame(y_pred=SHARP_LABEL), "rf.csv"), truth=first)
    assert figures(report, "accuracy") == accuracy(SICK, solution=BLUNT_LABEL, rf=SHARP_LABEL)


def test_one_command_drops_blanks_and_completes_the_id(cli):
    table = frame(
        id=IDS // 2, query=IDS % 2, y_true=PRICE, y_pred=np.where(IDS == 100, np.nan, NEAR)
    )
    refused = cli("compare", saved(table), "-f", "json")
    assert cli(*pasted(refused.err)).code == 0
    assert figures(written(), "rmse") == rmse(IDS != 100, results=NEAR)


def test_models_with_unequal_numbers_of_seeds_are_not_pooled():
    table = long("modelo", ("rnn", "rnn", "ingenuo"), y_true=PRICE, y_pred=(NEAR, NEAR + 1, FAR))
    assert "(modelo “rnn”) has 120 rows" in refusal(table)
