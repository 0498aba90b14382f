import re

import pandas as pd
import pytest

from reportgen import ReportgenError
from reportgen.config.address import Address
from reportgen.config.cluster import REASONS
from tests.helpers import make_config

REFUSED = {
    "columns.count": {"models": [{"file": "a", "columns": {"count": "n"}}]},
    "where": {"models": [{"file": "a", "where": {"split": "test"}}]},
    "ignore": {"ignore": -100},
    "columns.model": {"columns": {"model": "model"}},
    "columns.predicted: [a, b]": {"columns": {"predicted": ["x", "y"]}},
    "columns.score: [a, b]": {"columns": {"score": ["x", "y"]}},
    "columns.id: [a, b]": {"columns": {"id": ["store", "day"]}},
    "revision": {"models": [{"file": "a", "revision": "main"}]},
    "revisions": {"models": [{"file": "a", "revisions": "v1..v2"}]},
    "find_slices": {"find_slices": True},
    "history": {"history": True},
    "paired: shared": {"paired": "shared"},
    "mlflow": {"models": [{"mlflow": {"run": "abc"}}]},
    "threshold_for.guarantee": {"threshold_for": {"recall": 0.9, "guarantee": True}},
}


@pytest.mark.parametrize("key", REASONS)
def test_keys_that_a_cluster_cannot_honour_are_refused_by_name(key):
    with pytest.raises(ReportgenError, match=re.escape(f"`{key}` cannot be combined with `sch")):
        make_config({"models": ["a"], "scheduler": "local"} | REFUSED[key])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"models": [{"file": pd.DataFrame()}], "scheduler": "local"}, "A DataFrame cannot"),
        ({"models": ["s3://me:hunter2@bucket/a"]}, "s3://bucket/a is a URL"),
        ({"models": ["a"], "scheduler": "me:hunter2"}, "Give `local`, or"),
    ],
)
def test_other_mistakes(config, message):
    with pytest.raises(ReportgenError, match=message) as refused:
        make_config(config)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    ("secret", "shown"),
    [
        ("tcp://host:8786", "tcp://host:8786"),
        ("me:hunter2@host:8786", "host:8786"),
        ("sftp://me:a/b@hunter2@host/x", "sftp://host/x"),
        ("https://host/x?sig=hunter2", "https://host/x"),
        ("https://host/x?sig=a@hunter2", "https://…"),
        ("simplecache::s3://key:hunter2@bucket/x", "simplecache::s3://bucket/x"),
    ],
)
def test_an_address_prints_without_credentials(secret, shown):
    assert str(Address(secret)) == shown
    assert "hunter2" not in repr(Address(secret))
