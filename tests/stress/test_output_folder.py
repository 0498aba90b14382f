"""The output folder holds one report, and the inputs stay as they were."""

import errno
import fcntl
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reportgen
from reportgen.rendering import saving
from tests.helpers import flagging


@pytest.fixture
def compare(cli):
    for name, caught in (("a", 60), ("b", 90), ("c", 70)):
        flagging(caught, 10).to_csv(f"{name}.csv", index=False)
    return lambda other, formats: cli("compare", "a.csv", other, "-f", formats, "-o", "out")


def held(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_formats_of_the_same_report_are_kept_and_those_of_another_go(compare):
    compare("b.csv", "html,pdf,json")
    earlier = held()
    assert "left as it was" not in compare("b.csv", "md").err
    assert held() == earlier | {"report.md": held()["report.md"]}
    flagging(80, 10).to_csv("b.csv", index=False)
    compare("b.csv", "md")
    assert list(held()) == ["report.md"]
    compare("c.csv", "json")
    assert list(held()) == ["report.json"]


def test_a_file_that_reportgen_did_not_write_is_not_removed(compare):
    compare("b.csv", "md")
    with open("out/report.md", "a") as notes:
        notes.write("My notes.\n")
    Path("out/report.json").write_text('{"mine": 1}')
    earlier = held()
    done = compare("c.csv", "html")
    assert earlier.items() < held().items()
    assert "out/report.md is not of this report" in done.err


@pytest.mark.parametrize(
    "config",
    [
        "models: [out/report.json]",
        "models: [link.json]",
        "models: [{file: a.csv, params: out/report.json}]",
    ],
)
def test_an_input_is_neither_overwritten_nor_removed(cli, compare, config):
    Path("out").mkdir()
    Path("out/report.json").write_text(json.dumps(flagging(60, 10).to_dict("list")))
    Path("link.json").symlink_to("out/report.json")
    Path("c.yaml").write_text(config)
    earlier = held()
    done = cli("build", "c.yaml", "-f", "md,json", "-o", "out")
    assert (done.code, held()) == (2, earlier)
    assert "out/report.json: it is an input" in done.err
    with pytest.raises(reportgen.ReportgenError, match="it is an input"):
        reportgen.build("c.yaml").save("out/../out/report.json")
    assert cli("build", "c.yaml", "-f", "md", "-o", "out").code == 0
    assert earlier.items() < held().items()


def test_nor_is_the_config_or_a_template(cli, compare):
    Path("out").mkdir()
    Path("out/report.json").write_text('{"models": ["../a.csv"], "templates": "."}')
    Path("out/report.html").write_text("{{ page.title }}")
    earlier = held()
    for suffix in ("json", "html"):
        assert "it is an input" in cli("build", "out/report.json", "-f", suffix, "-o", "out").err
    assert held() == earlier


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_rename_puts_the_earlier_report_back(compare, monkeypatch, failing):
    compare("b.csv", "json,md")
    earlier, moments, replace = held(), [], os.replace

    def flaky(source, target):
        moments.append({name: text for name, text in held().items() if name in earlier})
        if len(moments) == failing + 1:
            raise PermissionError(errno.EACCES, "In use")
        replace(source, target)

    monkeypatch.setattr(os, "replace", flaky)
    done = compare("c.csv", "json,md")
    assert (done.code, held()) == (2, earlier)
    assert "In use" in done.err
    # A run that is killed leaves the folder as it is at one of these moments.
    for moment in moments:
        assert len({text == earlier[name] for name, text in moment.items()}) <= 1


def test_the_drafts_of_a_killed_run_are_cleared(compare):
    Path("out").mkdir()
    for name in (".report.pdf.1.new.part", ".report.md.1.old.part", "download.part"):
        Path("out", name).touch()
    compare("b.csv", "json")
    assert sorted(held()) == ["download.part", "report.json"]


def test_a_writer_waits_for_another_process_but_not_for_ever(compare, monkeypatch):
    Path("out").mkdir()
    other, waits = os.open("out", os.O_RDONLY), []
    fcntl.flock(other, fcntl.LOCK_EX)
    monkeypatch.setattr(saving.time, "sleep", lambda _: waits.append(held()))
    assert compare("b.csv", "json").code == 0
    os.close(other)
    assert waits
    assert not any(waits)


def test_threads_that_save_to_one_path_leave_one_whole_file(tmp_path):
    reports = [reportgen.compare(flagging(60, 10), title="x" * size) for size in (1, 300_000)]
    target = tmp_path / "report.json"
    whole = [report.save(target).read_bytes() for report in reports]
    with ThreadPoolExecutor(8) as pool:
        seen = pool.map(lambda report: report.save(target).read_bytes() in whole, reports * 40)
        assert all(seen)
    assert list(held(tmp_path)) == ["report.json"]


def test_a_file_that_is_left_is_named_even_with_quiet(cli, compare):
    Path("out").mkdir()
    Path("out/report.md").write_text("My notes.")
    done = cli("compare", "a.csv", "b.csv", "-f", "json", "-o", "out", "-q")
    assert "Warning: out/report.md is not of this report" in done.err


@pytest.fixture(params=["parquet", "csv"])
def parts(cli, request):
    for name, caught in (("a", 60), ("b", 90)):
        Path("runs", name).mkdir(parents=True)
        write = getattr(flagging(caught, 10), f"to_{request.param}")
        write(f"runs/{name}/part-0.{request.param}", index=False)
    Path("link").symlink_to("runs/b")


@pytest.mark.usefixtures("parts")
def test_no_report_is_written_among_the_parts_of_an_input(cli):
    earlier = held("runs/b")
    for output in ("runs/b", "runs/b/report", "link"):
        done = cli("compare", "runs/*", "-f", "md", "-o", output)
        assert (done.code, "runs/b is a folder of parts" in done.err) == (2, True)
    with pytest.raises(reportgen.ReportgenError, match="folder of parts"):
        reportgen.compare(["runs/a", "runs/b"]).save("runs/b/mine.json")
    assert held("runs/b") == earlier


@pytest.mark.usefixtures("parts")
def test_a_folder_that_readers_of_parts_skip_may_hold_the_report(cli):
    for _ in range(2):
        assert cli("compare", "runs/a", "runs/b", "-f", "json", "-o", "runs/b/_report").code == 0
