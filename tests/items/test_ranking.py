"""Ranked lists, against trec_eval."""

import json

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from scipy import stats
from scipy.special import expit, logit

from tests.helpers import (
    close,
    codes,
    comparison,
    ends,
    figure,
    reference_folder,
    refusal,
    report,
    said,
    values,
)

TREC_EVAL = {
    "ndcg@3": "ndcg_cut_3",
    "ndcg@10": "ndcg_cut_10",
    "ndcg": "ndcg",
    "precision@5": "P_5",
    "precision@20": "P_20",
    "recall@5": "recall_5",
    "map": "map",
    "map@5": "map_cut_5",
    "mrr": "recip_rank",
}


def judgements(seed=0, queries=40):
    """Every fifth query has nothing relevant."""
    noise = np.random.default_rng(seed)
    rows = [
        (f"q{query}", str(item), noise.integers(4) * (query % 5 > 0))
        for query in range(queries)
        for item in noise.choice(30, noise.integers(1, 20), replace=False)
    ]
    return pd.DataFrame(rows, columns=["query", "item", "relevance"])


def awkward_run(seed, queries=40):
    """Ties, ties only in float32, short lists, missing queries and one that nobody judged."""
    noise = np.random.default_rng(seed)
    rows = [
        (f"q{query}", str(item), noise.integers(-2, 3) + 1e-10 * noise.random() * (seed % 2))
        for query in range(queries + 1)
        for item in noise.choice(30, noise.integers(1, 25) * (query % 11 != 3), replace=False)
    ]
    return pd.DataFrame(rows, columns=["query", "item", "score"]).sample(frac=1, random_state=0)


def nested(frame, column):
    return {
        q: dict(zip(own["item"], own[column].tolist(), strict=True))
        for q, own in frame.groupby("query")
    }


def trec_eval(run, qrels):
    """A row for each judged query, as with -c."""
    asked = {"ndcg_cut.3,10", "ndcg", "P.5,20", "recall.5", "map", "map_cut.5", "recip_rank"}
    found = pytrec_eval.RelevanceEvaluator(nested(qrels, "relevance"), asked).evaluate(
        nested(run, "score")
    )
    each = pd.DataFrame(found).T.reindex(qrels["query"].unique(), fill_value=0)
    return pd.DataFrame({ours: each[theirs] for ours, theirs in TREC_EVAL.items()})


def as_trec(folder, qrels, **runs):
    (folder / "qrels").write_text("".join(f"{q} 0 {i} {r}\n" for q, i, r in qrels.to_numpy()))
    for name, run in runs.items():
        lines = (f"{q}\tQ0 {i}  1 {s!r} {name}\n" for q, i, s in run.to_numpy())
        (folder / name).write_text("".join(lines))
    return [folder / name for name in runs], folder / "qrels"


@pytest.mark.parametrize("seed", range(4))
def test_every_metric_agrees_with_trec_eval(seed, tmp_path):
    qrels, a, b = judgements(seed), awkward_run(seed), awkward_run(seed + 5)
    files, truth = as_trec(tmp_path, qrels, a=a, b=b)
    result = report(files, truth=truth, metrics=list(TREC_EVAL))
    before, after = trec_eval(a, qrels), trec_eval(b, qrels)
    assert (result["task"], result["rows"]) == ("ranking", 40)
    assert values(result) == close(before.mean().to_dict())
    assert values(result, "b") == close(after.mean().to_dict())
    expected = stats.ttest_rel(after["map"], before["map"]).confidence_interval()
    assert ends(comparison(result, "map")) == close(list(expected))
    assert "no results for 4 queries" in said(result, "no-answer")


def test_a_table_with_its_relevance_needs_no_truth():
    qrels = judgements()
    table = qrels.assign(score=np.random.default_rng(0).integers(4, size=len(qrels)))
    expected = trec_eval(table, qrels).mean().to_dict()
    assert values(report(table, metrics=list(TREC_EVAL))) == close(expected)
    own = table.set_axis(["user", "film", "stars", "guess"], axis=1)
    columns = {"query": "user", "item": "film", "actual": "stars", "score": "guess"}
    assert values(report(own, columns=columns, metrics=list(TREC_EVAL))) == close(expected)


IR_MEASURES = {"ndcg@10": "nDCG@10", "map": "AP", "mrr": "RR", "precision@10": "P@10"}
AT_OTHER_DEPTHS = {"ndcg@3": "nDCG@3", "ndcg": "nDCG", "map@10": "AP@10", "recall@25": "R@25"}


def test_real_runs_of_robust03():
    folder = reference_folder("field/ranking_robust03")
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    runs, names = (
        {n: folder / f"input.{n}" for n in expected["models"]},
        IR_MEASURES | AT_OTHER_DEPTHS,
    )
    result = report(runs, truth=folder / "robust03_qrels.txt", metrics=list(names))
    for run, own in expected["models"].items():
        assert values(result, run) == close({ours: own[theirs] for ours, theirs in names.items()})
    for pair, own in expected["paired"].items():
        for ours, theirs in IR_MEASURES.items():
            gap = comparison(result, ours, *pair.split(" - "))
            assert gap["difference"] == close(own[theirs]["difference"], 1e-7)


@pytest.mark.parametrize("metric", IR_MEASURES)
def test_real_runs_of_robust03_query_by_query(metric):
    """Against a run that finds nothing, each query's value is listed as an example."""
    folder = reference_folder("field/ranking_robust03")
    expected = pd.read_csv(folder / "expected_per_query.csv").set_index(["run", "query"])
    runs = {name: folder / f"input.{name}" for name in expected.index.unique("run")}
    lines = map(str.split, (folder / "robust03_qrels.txt").read_text().splitlines())
    not_relevant = next(item for query, _, item, grade in lines if (query, grade) == ("601", "0"))
    nothing = pd.DataFrame({"query": ["601"], "item": [not_relevant], "score": [1.0]})
    keys = {"truth": folder / "robust03_qrels.txt", "metrics": [metric], "examples": 50}
    changes = report({"nothing": nothing, **runs}, **keys)["changes"]
    assert len(changes) == 4
    for changed in changes:
        wanted = expected.loc[changed["model"], IR_MEASURES[metric]]
        found = {int(own["id"]): own["predicted"] for own in changed["fixed_examples"]}
        # The reference has eight decimals.
        assert found == pytest.approx(wanted[wanted > 0].to_dict(), abs=6e-9)


@pytest.mark.parametrize(
    ("context", "metric"),
    [("balanced", "ndcg@10"), ("precision-first", "precision@10"), ("recall-first", "recall@100")],
)
def test_the_context_picks_the_metric(context, metric):
    assert report(awkward_run(0), truth=judgements(), context=context)["deciding_metric"] == metric


def top_four(*items):
    rows = [(f"q{n}", item, -rank) for n in range(60) for rank, item in enumerate(items)]
    return pd.DataFrame(rows, columns=["query", "item", "score"])


def test_a_model_whose_results_were_not_judged_is_warned_of():
    qrels = top_four(*"abcd").drop(columns="score").assign(relevance=[1, 1, 1, 0] * 60)
    result = report({"a": top_four(*"abcd"), "b": top_four(*"axyz")}, truth=qrels)
    assert figure(result, "judged@10", "b")["value"] == 0.25
    assert "results of b were judged" in said(result, "judgements-uneven")
    alike = report({"a": top_four(*"abcd"), "b": top_four(*"dcba")}, truth=qrels)
    incomplete = report({"a": top_four(*"abcd"), "b": top_four(*"dcba")[:120]}, truth=qrels)
    held_out = report(
        {"a": top_four(*"abcd"), "b": top_four(*"axyz")}, truth=qrels[qrels.relevance > 0]
    )
    assert "judgements-uneven" not in codes(alike) | codes(incomplete) | codes(held_out)


def test_items_that_are_written_otherwise_are_refused():
    run = awkward_run(0).assign(item=lambda own: "D" + own["item"])
    assert "Write the ids alike" in refusal(run, truth=judgements())


@pytest.mark.parametrize("name", ["rank", "distance"])
def test_the_lowest_rank_or_distance_comes_first(name):
    run = awkward_run(0)
    rising = run.assign(score=-run.score).rename(columns={"score": name})
    expected = trec_eval(run, judgements())["map"].mean()
    assert values(report(rising, truth=judgements(), metrics=["map"])) == {"map": close(expected)}


def test_recommendations_beside_held_out_ratings_are_a_ranking():
    names = {"query": "user_id", "item": "item_id", "relevance": "rating"}
    run, qrels = awkward_run(0), judgements()
    result = report(run.rename(columns=names), truth=qrels.rename(columns=names), metrics=["map"])
    assert values(result) == {"map": close(trec_eval(run, qrels)["map"].mean())}


def test_judged_queries_that_fall_in_no_test_set_or_fold_are_not_passed_over():
    run, qrels = of_kind(top_four(*"0123")[:80]), judgements()
    assert "20 queries that no run has" in refusal(run, truth=qrels, columns={"test_set": "kind"})
    folds = {"a": {"folds": [run[:40], run[40:]]}}
    assert "20 queries that no run has" in refusal(folds, truth=qrels)


@pytest.mark.parametrize("keys", [{}, {"history": True}, {"paired": "shared"}])
def test_models_with_their_own_relevance_share_one_ideal_ranking(keys):
    qrels = top_four(*"abcx").drop(columns="score").assign(relevance=[1, 1, 1, 0] * 60)
    runs = {"a": top_four(*"abc"), "b": top_four(*"ax")}
    result = report({name: run.merge(qrels) for name, run in runs.items()}, metrics=["map"], **keys)
    assert values(result, "b") == {"map": close(1 / 3)}


def test_a_cluster_refuses_a_ranking_by_name(tmp_path):
    awkward_run(0).assign(relevance=1).to_parquet(tmp_path / "a.parquet")
    assert "ranking" in refusal([tmp_path / "a.parquet"], task="ranking", scheduler="local")


def test_an_item_that_is_listed_twice_is_refused():
    assert "twice" in refusal(top_four(*"abca"), truth=judgements())


def test_a_run_without_judgements_asks_for_them(tmp_path):
    files, _ = as_trec(tmp_path, judgements(), a=awkward_run(0))
    assert "--truth" in refusal(files)


def test_a_run_of_distances_is_refused(tmp_path):
    _, truth = as_trec(tmp_path, judgements())
    (tmp_path / "a").write_text("".join(f"q1 Q0 {n} {n} 0.{n}5 a\n" for n in range(10)))
    assert "as distances do" in refusal([tmp_path / "a"], truth=truth)


def test_a_line_with_a_field_too_few_is_named(tmp_path):
    (run,), truth = as_trec(tmp_path, judgements(), a=awkward_run(0).head(50))
    run.write_text(f"{run.read_text()}\nq1 Q0 7 1 0.5\n")
    assert "line 52" in refusal([run], truth=truth)


def test_queries_that_are_written_otherwise_are_refused():
    run = awkward_run(0).assign(query=lambda own: own["query"].str.upper())
    assert "Write the ids alike" in refusal(run, truth=judgements())


def of_kind(frame):
    return frame.assign(kind=np.where(frame["query"].str[1:].astype(int) % 3, "head", "tail"))


def test_slices_groups_and_the_gate_go_by_query():
    qrels, run = of_kind(judgements(queries=120)), awkward_run(0, 120)
    each = of_kind(trec_eval(run, qrels).reset_index(names="query"))
    rules = [{"metric": "ndcg@3", "min": 0.9}]
    result = report(run, truth=qrels, slices="kind", metrics=["map"], require=rules)
    by_kind = {own["value"]: values(own)["map"] for own in result["slices"]}
    assert by_kind == close(each.groupby("kind")["map"].mean().to_dict())
    assert result["requirements"][0]["status"] == "fail"
    users = qrels.assign(person=qrels["query"].str[1:].astype(int) // 4)
    grouped = report(run, truth=users, columns={"group": "person"}, metrics=["map"])
    means = each["map"].to_numpy().reshape(-1, 4).mean(axis=1)
    # Student's t on the logit scale.
    half = stats.t.ppf(0.975, 29) * stats.sem(means) / (means.mean() * (1 - means.mean()))
    expected = expit(logit(means.mean()) + np.array([-half, half]))
    assert ends(figure(grouped, "map")) == close(list(expected))


def test_collections_are_test_sets(tmp_path):
    means = []
    for seed, name in enumerate(["news", "web"]):
        (tmp_path / name).mkdir()
        qrels, run = judgements(seed, 20 + 40 * seed), awkward_run(seed)
        as_trec(tmp_path / name, qrels, a=run)
        means.append(trec_eval(run, qrels)["map"].mean())
    pattern = tmp_path / "{test_set}"
    result = report({"a": pattern / "a"}, truth=pattern / "qrels", metrics=["map"])
    assert values(result) == {"map": close(np.mean(means))}


def test_a_history_finds_the_version_that_got_worse():
    qrels = judgements(queries=60)

    def version(number):
        noise = np.random.default_rng(number).normal(size=len(qrels))
        return qrels.assign(score=qrels.relevance * (1 if number < 4 else 0) + noise)

    result = report({f"v{n}": version(n) for n in range(1, 7)}, history=True)
    assert "v4" in said(result, "version-regression")


def test_lists_that_stop_short_of_a_metric_are_pointed_out():
    query, item = np.divmod(np.arange(40 * 30), 30)
    full = pd.DataFrame({"query": query, "item": item, "score": -item})
    qrels = full[(query + item) % 7 == 0].drop(columns="score").assign(relevance=1)

    def warning(length, metrics):
        result = report({"a": full, "b": full[item < length]}, truth=qrels, metrics=metrics)
        return said(result, "lists-uneven")

    expected = "5 results per query, against 30. That alone can lower its nDCG@10 and MAP."
    assert expected in warning(5, ["ndcg@10", "precision@5", "map", "judged@10"])
    assert not warning(10, ["ndcg@10"])
    assert not warning(25, ["map"])
