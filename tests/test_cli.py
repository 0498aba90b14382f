"""The commands: what they write, what they print, and how they exit."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.helpers import flagging

CONFIGS = Path(__file__).parents[1] / "configs"
GOOD = "id,y_true,y_pred\n1,1,1\n2,0,0\n3,1,0\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def two_files():
    for name, caught in (("old", 60), ("new", 90)):
        write(f"runs/{name}/predictions.csv", flagging(caught, 10).to_csv(index=False))
    return ["runs/old/predictions.csv", "runs/new/predictions.csv"]


def saved(folder):
    return json.loads(Path(folder, "report.json").read_text())


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True
    )


def test_build_writes_four_formats_and_splits_its_output(cli):
    done = cli("build", CONFIGS / "recall-first.yaml")
    assert done.code == 0
    written = sorted(path.name for path in Path("reports/recall-first").iterdir())
    assert written == ["report.html", "report.json", "report.md", "report.pdf"]
    assert done.out.startswith("Weigh v3 against v1")
    assert "Wrote reports/recall-first/report.pdf" in done.out
    assert "False alarms" in done.out
    assert "Accuracy says little here" in done.err
    assert "Accuracy says little here" not in done.out


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_example_builds_quietly(cli, config):
    done = cli("build", config, "-f", "json,md", "--quiet", "-o", "out")
    assert (done.code, done.out, done.err) == (0, "", "")
    assert saved("out")["format_version"] == 1


def test_the_configs_output_is_relative_to_it_and_the_flag_wins(cli):
    write("project/a.csv", GOOD)
    write("project/c.yaml", "models: [a.csv]\noutput: mine\n")
    cli("build", "project/c.yaml", "-f", "json")
    cli("build", "project/c.yaml", "-f", "json", "-o", "flagged")
    assert sorted(map(str, Path().rglob("*.json"))) == [
        "flagged/report.json",
        "project/mine/report.json",
    ]


def test_compare_names_the_models_and_says_what_it_inferred(cli):
    done = cli("compare", *two_files(), "--context", "recall-first", "-f", "json")
    assert [model["name"] for model in saved("reports/compare")["models"]] == ["old", "new"]
    for sentence in (
        "Switch to new",
        "Task: binary (inferred)",
        "Positive class: “1”",
        "matched by id",
    ):
        assert sentence in done.out


def test_compare_takes_columns_and_slices_as_flags(cli):
    write("truth.csv", "key,answer,site\na,cat,N\nb,dog,S\nc,cat,N\n")
    write("m.csv", "key,said,p\nc,cat,0.8\nb,cat,0.6\na,cat,0.9\n")
    flags = "--id key --actual answer --predicted said --score p --positive cat --slice site"
    assert cli("compare", "m.csv", "--truth", "truth.csv", *flags.split(), "-f", "json").code == 0
    result = saved("reports/compare")
    assert result["models"][0]["confusion"] == [[2, 0], [1, 0]]
    assert [(part["value"], part["rows"]) for part in result["slices"]] == [("N", 2), ("S", 1)]


def test_init_writes_a_config_that_builds_and_never_overwrites(cli):
    files = two_files()
    assert cli("init", *files, "-o", "review/config.yaml").code == 0
    written = Path("review/config.yaml").read_text()
    assert "# context: recall-first" in written
    cli("build", "review/config.yaml", "-f", "json")
    cli("compare", *files, "-f", "json")
    assert saved("reports/config")["models"] == saved("reports/compare")["models"]
    again = cli("init", files[0], "-o", "review/config.yaml")
    assert (again.code, Path("review/config.yaml").read_text()) == (2, written)


def test_init_writes_every_path_from_the_configs_folder_and_one_title(cli):
    write("log.csv", "epoch,loss,val_loss\n0,0.9,1\n1,0.5,0.6\n")
    cli("init", "log.csv", "--set", "title=Mine", "--set", "output=out", "-o", "review/config.yaml")
    assert cli("build", "review/config.yaml", "-f", "json").code == 0
    assert saved("out")["title"] == "Mine"


def test_a_map_that_is_set_keeps_the_keys_set_before_it(cli):
    write("a.csv", GOOD)
    done = cli("compare", "a.csv", "--set", "columns.weight=w", "--set", "columns={id: id}")
    assert (done.code, "“w”" in done.err) == (2, True)


def test_init_keeps_odd_names_as_text_and_says_what_is_left_to_settle(cli):
    write("a: #1.csv", "y_true,y_pred\ncat,cat\ndog,cat\n")
    done = cli("init", "a: #1.csv")
    assert done.code == 0
    assert "Which class should the models detect" in done.err
    config = Path("reportgen.yaml")
    config.write_text(config.read_text().replace("# positive: failure", "positive: cat"))
    assert cli("build", config, "-f", "json").code == 0
    assert saved("reports/reportgen")["models"][0]["name"] == "a: #1"


@pytest.mark.parametrize(
    ("second", "extra", "cause", "remedy"),
    [
        (None, "", "no file b.csv", "a.csv"),
        ("id,y_pred\n1,1\n2,0\n3,1\n", "", "actual values", "columns.actual"),
        (GOOD + "3,1,0\n", "", "duplicate id", "Keep one row an id"),
        (GOOD + "4,1,0\n", "", "lacks 1 id", "missing: drop"),
        (GOOD.replace("2,0,0", "2,1,0"), "", "disagree on the actual value", "Correct the files"),
        (GOOD.replace("2,0,0", "2,0,"), "", "b.csv, line 3", "missing: drop"),
        (GOOD, "metrics: [recal]", "c.yaml, line 2", "Did you mean “recall”?"),
        (GOOD, "baseline: bb", "c.yaml, line 2", "Did you mean “b”?"),
        (GOOD, "task: binary\nmetrics: [rmse]", "not for a binary task", "Remove it"),
    ],
)
def test_bad_input_exits_2_and_leaves_the_earlier_report(cli, second, extra, cause, remedy):
    write("a.csv", GOOD)
    if second:
        write("b.csv", second)
    write("c.yaml", f"models: [a.csv, b.csv]\n{extra}\n")
    write("reports/c/report.json", "earlier")
    done = cli("build", "c.yaml")
    assert (done.code, done.out) == (2, "")
    assert cause in done.err
    assert remedy in done.err
    assert "Traceback" not in done.err
    assert [path.read_text() for path in Path("reports/c").iterdir()] == ["earlier"]


def test_a_file_that_cannot_be_written_leaves_the_others_as_they_were(cli):
    write("out/report.json", "earlier")
    Path("out/report.md").mkdir()
    done = cli("compare", *two_files(), "-f", "json,md", "-o", "out")
    assert done.code == 2
    assert sorted(path.name for path in Path("out").iterdir()) == ["report.json", "report.md"]
    assert Path("out/report.json").read_text() == "earlier"


def test_an_internal_error_exits_2_not_1(cli, monkeypatch):
    monkeypatch.setattr("reportgen.commands.reporting.run_study", lambda *_: 1 / 0)
    done = cli("compare", *two_files())
    assert done.code == 2
    assert "a fault in reportgen" in done.err


def test_an_unknown_format_gets_the_nearest(cli):
    done = cli("compare", *two_files(), "-f", "htm")
    assert done.code == 2
    assert "Did you mean “html”?" in done.err


def test_users_text_cannot_style_or_steer_the_terminal(cli):
    write("a.csv", GOOD)
    write("c.yaml", 'models: [{name: "[red]x[/red] :smile: \\e[2J", file: a.csv}]')
    done = cli("build", "c.yaml", "-f", "json")
    assert "[red]x[/red] :smile: \\x1b[2J" in done.out
    assert "\x1b" not in done.out + done.err


MAIN = "from reportgen.cli import main; main()"
WITHOUT_PANGO = """
import cffi
def dlopen(*arguments):
    raise OSError("cannot load library")
cffi.FFI.dlopen = dlopen
"""


def test_without_pango_the_other_formats_are_still_written(tmp_path, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(WITHOUT_PANGO)
    monkeypatch.setenv("PYTHONPATH", str(site))
    done = python(MAIN, "build", CONFIGS / "regression.yaml", "-o", tmp_path)
    assert done.returncode == 2
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".html", ".json", ".md"]
    assert "The PDF needs the Pango library. Install it with: " in done.stderr
    assert "WeasyPrint could not" not in done.stdout + done.stderr


LOADED = """
import atexit, sys
heavy = {"numpy", "pydantic", "pandas", "matplotlib", "weasyprint"}
atexit.register(lambda: print(*sorted(heavy & set(sys.modules)), file=sys.stderr))
from reportgen.cli import main
main()
"""


def test_help_and_json_load_only_what_they_need(tmp_path):
    assert python(LOADED, "--help").stderr.split() == []
    done = python(LOADED, "build", CONFIGS / "regression.yaml", "-qf", "json,md", "-o", tmp_path)
    assert done.stderr.split() == ["numpy", "pydantic"]


def test_metrics_schema_and_version(cli):
    listing = " ".join(cli("metrics").out.split())
    assert "rmse regression lower A typical error" in listing
    schema = json.loads(cli("schema").out)
    assert schema["required"] == ["models"]
    assert "recall-first" in schema["properties"]["context"]["enum"]
    assert cli("--version").out == f"reportgen {version('reportgen')}\n"
