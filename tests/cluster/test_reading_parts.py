"""What reading checks and says in memory, it checks and says on a cluster too."""

import json

import pandas as pd

from tests.cluster.support import SHARES_THE_CLUSTER, write_parts
from tests.helpers import amounts, close, scored, values

pytestmark = SHARES_THE_CLUSTER


def test_too_long_a_name_of_a_column_is_refused(on):
    folders = on.written({"a": scored().assign(**{"x" * 1001: 0})})
    assert "limit of 1,000 for the name of a column" in on.refusal(folders)


def test_notes_on_reported_figures_are_kept(on):
    (file := on.folder / "paper.json").write_text(json.dumps({"accuracy": 91}))
    models = [{"file": on.written({"a": scored()})["a"]}, {"name": "b", "metrics_file": file}]
    for result in on.both(models, metrics=["accuracy"]):
        assert values(result, "b") == close({"accuracy": 0.91})
        assert any(own.startswith("paper.json gives “accuracy” in") for own in result["inferred"])


def test_test_sets_picks_among_targets(on):
    rows = amounts()
    truth = pd.DataFrame({"id": rows.id, "heat": rows.y_true, "wind": 2 * rows.y_true})
    model = on.written({"a": truth.assign(heat=truth.heat + 0.3, wind=truth.wind + 0.7)})
    keys = {"truth": write_parts(on.folder / "truth", truth), "test_sets": ["wind"]}
    for result in on.both(model, metrics=["mae"], **keys):
        assert values(result) == close({"mae": 0.7})
