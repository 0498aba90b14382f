"""Ways to read files and to look at what was read."""

import pytest

from reportgen.config.loading import make_config
from reportgen.errors import ReportgenError
from reportgen.reading.assembly import read_predictions


def read(*models, **keys):
    return read_predictions(make_config({"models": list(models), **keys}))


def refusal(*models, **keys):
    with pytest.raises(ReportgenError) as caught:
        read(*models, **keys)
    return str(caught.value)


def results(predictions, model=0):
    (only,) = predictions.models[model].runs.values()
    return only


def _named(predictions, values):
    if values is None or not predictions.classes:
        return None if values is None else values.tolist()
    return [predictions.classes[code] for code in values]


def actual(predictions, model=0):
    return _named(predictions, results(predictions, model).rows.actual)


def predicted(predictions, model=0):
    return _named(predictions, results(predictions, model).outputs.predicted)


def scores(predictions, model=0):
    values = results(predictions, model).outputs.scores
    return None if values is None else values.tolist()


def ids(predictions, model=0):
    return results(predictions, model).rows.ids.to_pylist()


def positive(predictions):
    return predictions.classes[predictions.setting.positive]


def csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
