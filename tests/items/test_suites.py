"""The logs of lm-evaluation-harness and of Inspect."""

import json
import sys

import numpy as np
import pytest

from tests.helpers import (
    close,
    comparison,
    ends,
    figure,
    reference_folder,
    refusal,
    report,
    said,
    values,
)

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

TIME = "2026-01-02T03-04-05.000006"


def field(name):
    folder = reference_folder(f"field/{name}")
    return folder, json.loads((folder / "expected.json").read_text("utf-8"))


def notes(result):
    return " ".join(result["inferred"])


@pytest.mark.parametrize("name", ["scores_inspect", "scores_inspect_single"])
def test_real_logs_of_inspect(name):
    folder, expected = field(name)
    result = report(sorted(folder.glob("*.eval")))
    metric = result["deciding_metric"]
    for model, own in expected["models"].items():
        assert (figure(result, metric, model)["value"], result["rows"]) == (
            close(own["mean"]),
            own["n"],
        )
    for pair, own in expected.get("paired", {}).items():
        model, against = pair.split(" - ")
        paired = report([folder], baseline=against)
        gap, (changed,) = comparison(paired, metric, model, against), paired["changes"]
        assert [gap["difference"], *ends(gap)] == close(
            [own["difference"], own["low"], own["high"]], 1e-7
        )
        assert [changed[k] for k in ("won", "tied", "lost")] == [
            own[k] for k in ("higher", "equal", "lower")
        ]


def test_real_folders_of_the_harness():
    folder, expected = field("scores_lm_eval")
    result = report([folder / name for name in expected["models"]])
    names = [own["name"] for own in result["models"]]
    assert len(result["test_sets"]) == 2
    for name, tasks in zip(names, expected["models"].values(), strict=True):
        assert figure(result, "acc", name)["value"] == close(tasks["blimp_local"]["acc,none"])
        for own in result["test_sets"]:
            wanted = {
                metric: tasks[own["name"]][f"{metric},none"] for metric in ("acc", "acc_norm")
            }
            assert values(own, name) == close(wanted)
    for own in result["test_sets"]:
        wanted = expected["paired"]["gpt2 - distilgpt2"][own["name"]]["acc"]
        assert comparison(own, "acc", *names[::-1])["difference"] == close(wanted["difference"])


def test_two_real_runs_in_one_folder_are_told_apart_by_their_time():
    folder, expected = field("scores_lm_eval_gsm8k")
    result = report([folder])
    for name, own in expected["models"].items():
        assert values(result, name) == {
            "exact_match": close(own["samples"]["strict-match"]["mean"])
        }
    assert "3 of the 100 items" in notes(result)


def harness(folder, tasks, metric="acc", lower=False, **fields):
    """`tasks` gives each task's values, or those of each of its filters."""
    folder.mkdir()
    for task, given in tasks.items():
        filters = given if isinstance(given, dict) else {"none": given}
        records = [
            {"doc_id": n, "doc": {"question": f"What is {n}?", "level": n % 2}, "target": "1"}
            | {"filtered_resps": ["1"], "filter": by, "metrics": [metric], metric: float(value)}
            | {"doc_hash": f"{task}{n}"}
            | {key: own(n) for key, own in fields.items()}
            for by, own_values in filters.items()
            for n, value in enumerate(own_values)
        ]
        lines = "".join(f"{json.dumps(record)}\n" for record in records)
        (folder / f"samples_{task}_{TIME}.jsonl").write_text(lines)
    results = {
        "model_name": folder.name,
        "higher_is_better": {t: {metric: not lower} for t in tasks},
    }
    (folder / f"results_{TIME}.json").write_text(json.dumps(results))
    return folder


def first(passed, rows=40):
    return np.arange(rows) < passed


def test_tasks_are_test_sets_and_never_pooled(tmp_path):
    result = report([harness(tmp_path / "a", {"small": first(2, 10), "large": first(80, 100)})])
    assert values(result) == {"acc": close(0.5)}


def test_each_filter_is_a_value_and_the_first_decides(tmp_path):
    result = report([harness(tmp_path / "a", {"sums": {"strict": first(10), "loose": first(30)}})])
    assert values(result) == {"acc,strict": 0.25, "acc,loose": 0.75}
    assert result["deciding_metric"] == "acc,strict"


def test_the_harness_says_where_lower_is_better(tmp_path):
    folders = [
        harness(tmp_path / n, {"t": first(k)}, "ter", True) for n, k in (("a", 30), ("b", 5))
    ]
    assert report(folders)["verdict"]["leader"] == "b"


def test_models_that_saw_other_items_are_refused(tmp_path):
    a = harness(tmp_path / "a", {"t": first(10)})
    b = harness(tmp_path / "b", {"t": first(10)}, doc_hash=lambda n: f"t{n + (n > 30)}")
    assert "did not see the same items" in refusal([a, b])


def test_other_prompts_are_noted(tmp_path):
    a = harness(tmp_path / "a", {"t": first(10)}, prompt_hash=str)
    b = harness(tmp_path / "b", {"t": first(10)}, prompt_hash=lambda n: str(max(n, 7)))
    assert "different prompts for 7 items" in notes(report([a, b]))


def test_items_with_no_answer_are_counted(tmp_path):
    a = harness(
        tmp_path / "a", {"t": first(10)}, filtered_resps=lambda n: ["[invalid]" if n > 33 else "1"]
    )
    result = report([a])
    assert "no usable answer for 6 items" in said(result, "no-answer")
    assert values(result) == {"acc": 0.25}
    assert not said(report([harness(tmp_path / "b", {"t": first(10)})]), "no-answer")


def test_a_field_of_the_items_can_be_sliced_by(tmp_path):
    result = report([harness(tmp_path / "a", {"t": np.arange(80) % 2})], slices="level")
    assert [values(own)["acc"] for own in result["slices"]] == [0, 1]


def test_a_later_run_of_more_tasks_is_not_mixed_with_an_earlier_one(tmp_path):
    folder = harness(tmp_path / "a", {"t1": first(10)})
    for file in list(folder.iterdir()):
        file.rename(str(file).replace("2026-01-02", "2026-01-01"))
    folder.rename(tmp_path / "earlier")
    harness(folder, {"t0": first(20), "t1": first(30)})
    for file in (tmp_path / "earlier").iterdir():
        file.rename(folder / file.name)
    names = [own["name"] for own in report([folder])["models"]]
    result = report([folder], baseline=names[1])
    assert values(result, names[1]) == {"acc": close(25 / 40)}
    assert "several runs" in refusal(
        {"a": {"runs": [folder, harness(tmp_path / "b", {"t1": first(9)})]}}
    )


def test_a_run_without_samples_says_how_to_log_them(tmp_path):
    assert "--log_samples" in refusal([harness(tmp_path / "a", {})])


def test_samples_that_were_cut_short_are_refused(tmp_path):
    (samples,) = harness(tmp_path / "a", {"t": first(10)}).glob("samples*")
    samples.write_bytes(samples.read_bytes()[:-30])
    assert "fully written" in refusal([tmp_path / "a"])


def inspect_log(path, grades, compression=zipfile.ZIP_DEFLATED, status="success"):
    """`grades` has a text for each item, with a letter an epoch. “!” is an error."""
    samples = [
        {"id": n, "epoch": epoch, "input": f"Question {n}", "target": "x"}
        | ({"error": "Timeout"} if grade == "!" else {"scores": {"match": {"value": grade}}})
        for n, own in enumerate(grades)
        for epoch, grade in enumerate(own, 1)
    ]
    about = {"model": path.stem, "task": "quiz", "created": "2026-01-02T03:04:05"}
    header = {"version": 2, "status": status, "eval": about}
    if path.suffix == ".json":
        path.write_text(json.dumps(header | {"samples": samples}))
        return path
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr(
            "header.json" if status == "success" else "_journal/start.json", json.dumps(header)
        )
        for own in samples:
            archive.writestr(f"samples/{own['id']}_epoch_{own['epoch']}.json", json.dumps(own))
    return path


@pytest.mark.parametrize(
    ("name", "compression"),
    [("a.eval", zipfile.ZIP_DEFLATED), ("a.eval", zipfile.ZIP_ZSTANDARD), ("a.json", None)],
)
def test_epochs_are_averaged_in_each_format_of_inspect(name, compression, tmp_path):
    result = report([inspect_log(tmp_path / name, ["CC", "CI", "PI", "NN"], compression)])
    assert (values(result), result["rows"]) == ({"match": (1 + 0.5 + 0.25) / 4}, 4)
    assert "1 item" in said(result, "no-answer")


def test_errors_are_counted_and_an_item_with_only_errors_is_left_out_for_all(tmp_path):
    a = inspect_log(tmp_path / "a.eval", ["CC", "II", "CI", "CC"])
    b = inspect_log(tmp_path / "b.eval", ["C!", "!!", "II", "CC"])
    result = report([a, b])
    assert [values(result, name)["match"] for name in "ab"] == close([2.5 / 3, 2 / 3])
    assert "3 attempts of 8 errored" in notes(result)


def test_a_second_scorer_with_blanks_costs_the_first_no_items(tmp_path):
    log = json.loads(inspect_log(tmp_path / "a.json", "CCII").read_text())
    for sample in log["samples"]:
        sample["scores"]["style"] = {"value": 4 if sample["id"] < 2 else None}
        sample["scores"]["tone"] = {"value": "C" if sample["id"] < 2 else "rude"}
    (tmp_path / "a.json").write_text(json.dumps(log))
    result = report([tmp_path / "a.json"])
    assert values(result) == {"match": 0.5}
    assert "“style”" in notes(result)
    assert "“tone”" in notes(result)


def test_a_run_that_did_not_finish_says_so(tmp_path):
    assert "did not finish" in notes(
        report([inspect_log(tmp_path / "a.eval", "CI", status="started")])
    )


def test_an_archive_that_was_cut_short_is_refused(tmp_path):
    log = inspect_log(tmp_path / "a.eval", "CICI")
    log.write_bytes(log.read_bytes()[:-40])
    assert "fully written" in refusal([log])
