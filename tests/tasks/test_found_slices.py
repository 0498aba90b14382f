"""What each task says of a slice that a search found. Its counts are of that slice alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

from tests.helpers import close, report, table

ROWS = 1200
SITE = np.array(list("ABCD"))[np.arange(ROWS) % 4]
INSIDE = SITE == "B"
ACTUAL = np.arange(ROWS) % 5


def found_in(a, b, **keys):
    """By kind. Both are about the site where `b` was made worse."""
    found = report({"a": a, "b": b}, find_slices=True, **keys)["found_slices"]
    for each in found:
        assert each["conditions"] == [{"column": "site", "op": "=", "value": "B"}]
        assert (each["model"], each["rows"]) == ("b", INSIDE.sum())
    assert sorted(each["kind"] for each in found) == ["regression", "weak"]
    return {each["kind"]: each for each in found}


def erring(rate, seed):
    wrong = np.random.default_rng(seed).random(ROWS) < rate
    return table(ACTUAL, np.where(wrong, (ACTUAL + 1) % 5, ACTUAL), site=SITE)


def test_ordered_classes():
    a, b = erring(0.1, 1), erring(np.where(INSIDE, 0.7, 0.1), 2)
    found = found_in(a, b, ordered=True, decide_by="mae")
    before, after = ((own.y_pred - own.y_true).abs()[INSIDE] for own in (a, b))
    right, near, far = (after == 0).sum(), (after == 1).sum(), (after > 1).sum()
    counts = f"{right} of 300 rows right, with {near} one step off and {far} further off"
    assert counts in found["weak"]["text"]
    assert f"one step off for {near - (before == 1).sum()} more" in found["regression"]["text"]


def test_abstentions():
    a, b = (erring(rate, 1).astype(str) for rate in (0.1, np.where(INSIDE, 0.7, 0.1)))
    b.loc[np.flatnonzero(INSIDE)[:60], "y_pred"] = "abstain"
    for each in found_in(a, b, costs={"abstain": 0.3}).values():
        assert "answers 80.0% of the rows" in each["text"]


@pytest.mark.parametrize("sign", [1, -1])
def test_scores_of_items(sign):
    before, after = (np.random.default_rng(seed).normal(5, 1, ROWS) for seed in (1, 2))
    after -= INSIDE
    a, b = (
        pd.DataFrame({"id": range(ROWS), "grade": sign * own, "site": SITE})
        for own in (before, after)
    )
    found = found_in(a, b, lower_is_better=["grade"] if sign < 0 else [])["regression"]
    assert found["value"] == close(b.grade[INSIDE].mean())
    won = (after > before)[INSIDE].sum()
    assert f"better than a on {won} items, worse on {300 - won}" in found["text"]


def test_ranking():
    query, item = np.divmod(np.arange(12 * ROWS), 12)
    relevance = np.maximum((query + item) % 6 - 3, 0)
    judged = pd.DataFrame({"query": query, "item": item, "relevance": relevance})
    a, b = (
        judged.assign(score=np.random.default_rng(seed).normal(skill * relevance), site=SITE[query])
        for seed, skill in ((1, 1), (2, ~INSIDE[query]))
    )
    grades, scores = (b[name].to_numpy().reshape(-1, 12)[INSIDE] for name in ("relevance", "score"))
    assert found_in(a, b)["regression"]["value"] == close(ndcg_score(grades, scores, k=10))
