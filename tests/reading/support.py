"""Ways to read files and to look at what was read."""

from dataclasses import replace

from reportgen.data import slice_column
from reportgen.reading.columns.slices import Coded
from reportgen.reading.test_sets.reader import read_test_sets
from reportgen.tasks.registry import TASKS
from tests.helpers import make_config, refused


def read(*models, **keys):
    # Ids are kept only for `examples`.
    config = make_config({"models": list(models), "examples": 1, **keys})
    (only,) = read_test_sets(config, TASKS).values()
    return only


def refusal(*models, **keys):
    return str(refused(read, *models, **keys))


def run_of(predictions, model=0):
    (only,) = predictions.models[model].runs.values()
    return only


def listed(run):
    """The run's rows and outputs, as its files list them."""
    rows = run.test_set._listed
    return replace(rows, outputs=(rows.outputs[run.place],))


def rows_of(predictions, model=0):
    return listed(run_of(predictions, model))


def slice_of(predictions, name, model=0):
    codes = rows_of(predictions, model).attributes[slice_column(name)]
    return Coded(codes, predictions.design.slices[name])


def _named(predictions, values):
    names = getattr(predictions.setting, "names", None)
    if values is None or not names:
        return None if values is None else values.tolist()
    return [names[code] for code in values]


def actual(predictions, model=0):
    return _named(predictions, rows_of(predictions, model).actual)


def predicted(predictions, model=0):
    return _named(predictions, rows_of(predictions, model).output.columns.get("predicted"))


def scores(predictions, model=0):
    output = rows_of(predictions, model).output
    return output["scores"].tolist() if "scores" in output else None


def ids(predictions, model=0):
    return rows_of(predictions, model).ids.to_pylist()


def positive(predictions):
    return predictions.setting.names[predictions.setting.positive]


def csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
