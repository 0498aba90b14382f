"""Training logs as each tool writes them, and what their curves show."""

import json
from pathlib import Path

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from reportgen.inference.tracking.training import Curve, Point, diagnose
from reportgen.reading.logs.files import read_logs
from reportgen.reading.parser import all_metrics
from reportgen.tasks.registry import TASKS
from tests.helpers import reference_folder, report, values

KNOWN = all_metrics(TASKS)
TRAINER = [
    {"epoch": 0.5, "step": 0, "loss": 0.9, "learning_rate": 1e-4},
    {"epoch": 1.0, "step": 1, "loss": 0.5},
    {"epoch": 1.0, "step": 1, "eval_loss": 0.6, "eval_runtime": 3.2},
    {"epoch": 1.0, "step": 1, "train_loss": 0.7, "total_flos": 1e9},
]
# In each, the training loss is 0.9 and 0.5, and the validation loss is 0.6 at the second step.
SAME_RUN = {
    "keras.log": "epoch,loss,val_loss\n0,0.9,NA\n1,0.5,0.6\n",
    "excel.csv": "Epoch;Training Loss;Validation Loss\n0;0,9;\n1;0,5;0,6\n",
    "history.json": '{"loss": [0.9, 0.5], "val_loss": [null, 0.6]}',
    "lightning.csv": "epoch,step,train_loss_step,train_loss_epoch,val_loss,test_loss\n"
    "0,0,1.3,,,\n0,0,,0.9,,\n1,1,0.2,,,\n1,1,,,0.6,\n1,1,,0.5,,\n2,2,,,,0.65\n",
    "trainer_state.json": json.dumps({"global_step": 1, "log_history": TRAINER}),
    "lines.jsonl": "\n".join(map(json.dumps, TRAINER)),
    "wandb.csv": "_step,_runtime,train/loss,val/loss\n0,4,0.9,\n1,8,0.5,0.6\n",
    "mlflow.csv": "run_id,key,value,step,timestamp\n"
    "a1,loss,0.9,0,5\na1,loss,0.5,1,6\na1,val_loss,0.6,1,6\n",
    "phases.csv": "epoch,phase,loss\n0,train,0.9\n1,train,0.5\n1,val,0.6\n",
}


def logs(path):
    return read_logs(Path(path), str(path), "utf-8", KNOWN)


def points(curve):
    return list(zip(curve.steps.tolist(), curve.values.tolist(), strict=True))


def assert_the_same_run(path):
    (log,) = logs(path)
    (loss,) = log.quantities.values()
    assert (points(loss.training), points(loss.validation)) == ([(0, 0.9), (1, 0.5)], [(1, 0.6)])
    assert (log.run, loss.label, loss.lower_is_better, log.notes) == (None, "Loss", True, ())


@pytest.mark.parametrize("name", SAME_RUN)
def test_each_tools_file(write, name):
    assert_the_same_run(write(SAME_RUN[name], name))


def test_each_tools_folder(write):
    write("step\tloss\n0\t0.9\n1\t0.5\n", "dvclive/plots/metrics/train/loss.tsv")
    write("timestamp\tstep\tloss\n17\t1\t0.6\n", "dvclive/plots/metrics/eval/loss.tsv")
    write(json.dumps({"log_history": TRAINER[:1]}), "out/checkpoint-900/trainer_state.json")
    write(SAME_RUN["trainer_state.json"], "out/checkpoint-1000/trainer_state.json")
    write(SAME_RUN["lightning.csv"], "version_0/metrics.csv")
    for folder in ("dvclive", "out", "version_0"):
        assert_the_same_run(folder)


def test_a_chart_of_several_runs(write):
    header = "Step,a - b - val/acc,a - b - val/acc__MIN,c - _step,c - val/acc\n"
    found = logs(write(header + "0,0.5,0.4,0,\n10,0.7,0.6,1,0.8\n"))
    assert {log.run: {n: points(c) for n, c in log.curves.items()} for log in found} == {
        "a - b": {"val/acc": [(0, 0.5), (10, 0.7)]},
        "c": {"val/acc": [(10, 0.8)]},
    }
    assert not found[0].quantities["accuracy"].lower_is_better


def test_a_resumed_run_keeps_its_later_values(write):
    (log,) = logs(write("epoch,loss\n0,9\n1,8\n2,7\n1,6\n2,5\n"))
    assert points(log.curves["loss"]) == [(0, 9), (1, 6), (2, 5)]
    assert "the epochs go back" in log.notes[0]


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "epoch,loss\n0,2\n1,nan\n"), ("a.json", '{"loss": [2, NaN]}')]
)
def test_a_loss_that_became_nan_diverged(write, name, text):
    found = diagnose(logs(write(text, name))[0].curves["loss"], None, True)
    assert (found.best, found.symptom) == (Point(0, 2), "diverged")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "epoch,lr\n0,0.1\n", "logs no loss, and no metric .* it has “lr”"),
        ("a.csv", "epoch,loss\n0,2\nbest,1\n", "whose “epoch” is “best”"),
        ("a.json", '{"log_history": [', "Cannot read a.json"),
        ("a.json", "3", "it has nothing"),
        ("run/notes.txt", "", "run is a folder with no trainer_state.json"),
    ],
)
def test_refusals(write, name, text, message):
    with pytest.raises(ReportgenError, match=message):
        logs(Path(write(text, name)).parts[0])


EPOCH = np.arange(60.0)
SETTLES = 0.4 + np.exp(-EPOCH / 5)


@pytest.mark.parametrize(
    ("training", "validation", "symptom"),
    [
        (SETTLES, SETTLES + 0.1, None),
        (SETTLES - EPOCH / 200, SETTLES + EPOCH / 200, "overfitted"),
        (SETTLES + np.maximum(EPOCH - 40, 0) / 20, SETTLES, "diverged"),
        (1.5 - EPOCH / 60, 1.6 - EPOCH / 70, "still improving"),
        (SETTLES + 3 * (EPOCH == 59), SETTLES + 3 * (EPOCH == 30), None),
    ],
)
@pytest.mark.parametrize("lower_is_better", [True, False])
def test_symptoms_in_noise(training, validation, symptom, lower_is_better):
    generator, sign = np.random.default_rng(0), 1 if lower_is_better else -1
    found = []
    for _ in range(40):
        noisy = (loss + generator.normal(0, 0.02, 60) for loss in (training, validation))
        found.append(diagnose(*(Curve(EPOCH, sign * v) for v in noisy), lower_is_better).symptom)
    assert found.count(symptom) >= 37


def test_the_best_step_is_the_first_best_on_validation():
    steps = np.array([10, 20, 30, 40])
    training, validation = Curve(steps, steps / 50), Curve(steps, np.array([0.5, 0.7, 0.7, 0.6]))
    found = diagnose(training, validation, lower_is_better=False)
    assert (found.best, found.last, found.symptom) == (Point(20, 0.7), Point(40, 0.6), None)


def assert_curves(log, expected):
    for name, figures in expected.items():
        steps, values = log.curves[name].steps, log.curves[name].values
        assert figures == pytest.approx(
            {"points": len(steps), "last_step": steps[-1], "last": values[-1]}
            | {"min": values.min(), "min_step": steps[values.argmin()]}
            | {"max": values.max(), "max_step": steps[values.argmax()]}
        )


def field(name):
    folder = reference_folder(f"field/tracking_{name}")
    return folder, json.loads((folder / "expected.json").read_text())


def test_real_keras_logs():
    folder, expected = field("keras")
    for file, curves in expected["runs"].items():
        assert_curves(*logs(folder / file), curves)


def test_real_trainer_states():
    folder, expected = field("trainer_state")
    for checkpoint, state in expected["files"].items():
        assert_curves(*logs(folder / checkpoint), state["curves"])
    assert_curves(*logs(folder), expected["files"]["checkpoint-8610"]["curves"])


def test_a_real_chart_of_wandb():
    folder, expected = field("wandb")
    found = {log.run: log for log in logs(folder / "wandb_export.csv")}
    assert found.keys() == expected["runs"].keys()
    for run, curves in expected["runs"].items():
        assert_curves(found[run], curves)


@pytest.mark.parametrize("wanted", ["val", "test"])
def test_where_picks_no_split_whatever_its_column_is_called(write, wanted):
    rows = [f"{epoch},train,0.{9 - epoch}\n{epoch},val,0.{9 - epoch}5\n" for epoch in range(5)]
    path = write("epoch,subset,loss\n" + "".join(rows), "log.csv")
    assert values(report({"a": {"log": path}}, where={"subset": wanted})) == {"loss": 0.55}
