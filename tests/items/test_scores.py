"""Tables with a score for each item."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import reportgen
from tests.helpers import close, codes, comparison, ends, figure, refusal, report, said, values


def graded(mean, seed, rows=120, **others):
    grade = np.random.default_rng(seed).normal(mean, 1, rows)
    return pd.DataFrame({"id": range(rows), "grade": grade, **others})


def passing(first, rows=100, name="correct", words=(1, 0)):
    return pd.DataFrame({"id": range(rows), name: np.where(np.arange(rows) < first, *words)})


def test_graded_items_get_a_paired_t_interval():
    a, b = graded(0, 1), graded(0.4, 2)
    result = report({"a": a, "b": b})
    assert (result["task"], result["rows"]) == ("scores", 120)
    assert figure(result, "grade")["value"] == close(a.grade.mean())
    assert ends(figure(result, "grade")) == close(
        list(stats.ttest_1samp(a.grade, 0).confidence_interval())
    )
    expected, gap = stats.ttest_rel(b.grade, a.grade), comparison(result, "grade")
    assert ends(gap) == close(list(expected.confidence_interval()))
    assert gap["p_value"] == close(expected.pvalue, 1e-6)


@pytest.mark.parametrize(("wins", "action"), [(4, "undecided"), (6, "switch")])
def test_a_gap_is_no_clearer_than_a_sign_test_could_make_it(wins, action):
    a = graded(3, 1, 16)
    result = report({"a": a, "b": a.assign(grade=a.grade + (a.id < wins))})
    assert comparison(result, "grade")["p_value"] == close(stats.binomtest(wins, wins).pvalue)
    assert (result["decision"]["action"], "few-changes" in codes(result)) == (action, wins == 4)


def test_passes_get_wilson_and_tango():
    result = report({"a": passing(60), "b": passing(75)})
    wilson = proportion_confint(60, 100, method="wilson")
    assert ends(figure(result, "correct")) == close(list(wilson))
    assert comparison(result, "correct")["method"] == "tango"
    assert result["decision"]["action"] == "switch"


@pytest.mark.parametrize(
    "words", [("pass", "fail"), ("PASSED", "FAILED"), (True, False), ("C", "I"), ("yes", "no")]
)
def test_pass_and_fail_in_their_usual_spellings(words, tmp_path):
    passing(37, words=words).to_csv(tmp_path / "a.csv", index=False)
    assert values(report([tmp_path / "a.csv"])) == {"correct": 0.37}


def test_a_word_that_is_neither_is_refused():
    frame = passing(37, words=("pass", "fail"))
    frame.loc[5, "correct"] = "timeout"
    assert "“timeout”" in refusal(frame)


def test_items_won_lost_and_tied_and_the_spread():
    a, b = graded(3, 1).round(), graded(3.4, 2).round()
    (changed,) = report({"a": a, "b": b.sample(frac=1, random_state=0)})["changes"]
    gaps = b.grade - a.grade
    counts = [(gaps > 0).sum(), (gaps < 0).sum(), (gaps == 0).sum()]
    assert [changed[key] for key in ("won", "lost", "tied")] == counts
    assert changed["spread"]["sd"] == close(gaps.std())
    assert changed["spread"]["p90"] == close(gaps.quantile(0.9))


def costing():
    return {
        name: graded(3, seed, cost=np.arange(120) % 5 + seed)
        for name, seed in zip("ab", (1, 2), strict=True)
    }


def test_the_first_value_decides_unless_the_config_says_otherwise():
    keys = {"columns": {"value": ["grade", "cost"]}, "lower_is_better": ["cost"]}
    assert report(costing(), **keys)["deciding_metric"] == "grade"
    verdict = report(costing(), decide_by="cost", **keys)["verdict"]
    assert (verdict["outcome"], verdict["leader"]) == ("winner", "a")


def test_a_cost_that_is_not_turned_round_is_doubted():
    keys = {"columns": {"value": "cost"}}
    assert "“cost”" in said(report(costing(), **keys), "direction-doubtful")
    assert "direction-doubtful" not in codes(report(costing(), lower_is_better=[], **keys))


def test_a_misspelt_lower_is_better_is_refused():
    assert "cost" in refusal(costing(), columns={"value": "cost"}, lower_is_better=["cots"])


def test_a_columns_name_outranks_a_metrics_synonym():
    assert values(report(passing(37, name="acc"), metrics=["acc"])) == {"acc": 0.37}


def test_attempts_are_averaged_by_item_before_pairing():
    attempts = {
        name: pd.concat(graded(3, seed + epoch, 40, epoch=epoch) for epoch in range(3))
        for name, seed in (("a", 0), ("b", 10))
    }
    result = report(attempts)
    a, b = (own.groupby("id").grade.mean() for own in attempts.values())
    assert result["rows"] == 40
    expected = stats.ttest_rel(b, a).confidence_interval()
    assert ends(comparison(result, "grade")) == close(list(expected))


def test_rows_of_one_id_under_two_prompts_are_not_averaged():
    both = pd.concat(graded(3, seed, 40, style=style) for seed, style in enumerate(["x", "y"]))
    assert "“style”" in refusal(both)


def test_checkpoints_that_take_turns_are_not_averaged():
    both = pd.concat([graded(0, 1, step=1000), graded(1, 2, step=5000)]).sort_values("id")
    assert "step" in refusal({"a": both, "b": both.assign(grade=both.grade + 1)})


def test_trials_of_two_agents_are_not_averaged():
    rows = [graded(3, 1, 40, trial=trial, agent=name) for trial in (1, 2) for name in ("x", "y")]
    assert "“agent”" in refusal(pd.concat(rows))


def test_one_id_with_two_questions_is_not_averaged():
    rows = [graded(3, 1, 40, question=[f"{n} {sign} 1" for n in range(40)]) for sign in "+-"]
    assert "“question”" in refusal(pd.concat(rows))


def test_a_row_for_each_metric_is_never_averaged_or_pooled():
    tidy = pd.concat(graded(3, 1, 40, metric=name) for name in ("quality", "latency"))
    assert "“metric”" in refusal(tidy)
    assert "`where: {metric: [" in refusal(tidy, slices="metric")


def test_blank_attempts_are_refused_or_counted():
    attempts = pd.concat([graded(3, epoch, 40, epoch=epoch) for epoch in (1, 2)], ignore_index=True)
    attempts.loc[:6, "grade"] = np.nan
    assert "missing: drop" in refusal(attempts)
    result = report(attempts, missing="drop")
    assert "leaving out 7 with a blank" in " ".join(result["inferred"])
    assert values(result) == {"grade": close(attempts.groupby("id").grade.mean().mean())}


def test_attempts_are_averaged_beside_a_time():
    attempts = pd.concat(graded(3, epoch, 40, epoch=epoch, day=range(40)) for epoch in (1, 2))
    assert report(attempts, columns={"time": "day"})["rows"] == 40


def test_a_sample_id_beside_a_task_id_counts_attempts():
    rows = [
        passing(10 * n, 40).rename(columns={"id": "task_id"}).assign(sample_id=n) for n in (1, 2)
    ]
    result = report(pd.concat(rows))
    assert (result["rows"], values(result)) == (40, {"correct": 15 / 40})


def test_an_error_beside_a_score_and_a_grade_of_minus_1_are_counted():
    errored = passing(50).assign(error=[None] * 84 + ["RateLimitError"] * 16)
    assert "16 items" in said(report(errored), "no-answer")
    ungraded = graded(6, 1).round().assign(grade=lambda own: own.grade.where(own.id >= 12, -1))
    assert "12 items" in said(report(ungraded), "no-answer")
    preferred = graded(0, 1).assign(grade=lambda own: own.id % 3 - 1)
    assert "no-answer" not in codes(report(preferred)) | codes(report(passing(50).assign(error="")))


def test_the_order_of_the_columns_picks_the_deciding_value():
    assert report(passing(50).assign(score=np.arange(100) % 5))["deciding_metric"] == "correct"


def test_the_spread_follows_the_weights():
    a = graded(0, 1, 100, w=[99] * 10 + [1] * 90).assign(grade=0.5)
    b = a.assign(grade=[2.5] * 10 + [0] * 90)
    (changed,) = report({"a": a, "b": b}, columns={"weight": "w"})["changes"]
    assert changed["spread"]["median"] == 2


def test_a_small_cost_is_not_stated_in_points():
    costs = {
        name: graded(mean, mean).eval("cost = grade / 1000") for name, mean in (("a", 9), ("b", 8))
    }
    result = report(costs, columns={"value": "cost"}, lower_is_better=["cost"])
    assert result["decision"]["action"] == "switch"
    assert "points" not in result["decision"]["text"]


def test_a_column_for_each_model():
    wide = passing(60, name="old").assign(new=passing(75).correct)
    result = report([wide], task="scores", columns={"predicted": ["old", "new"]})
    assert [values(result, name) for name in ("old", "new")] == [{"score": 0.6}, {"score": 0.75}]


def test_a_blank_score_is_not_dropped_in_silence():
    a, b = graded(3, 1), graded(3, 2)
    b.loc[:9, "grade"] = np.nan
    assert "missing" in refusal({"a": a, "b": b})
    result = report({"a": a, "b": b}, missing="drop")
    assert figure(result, "grade")["value"] == close(a.grade[10:].mean())
    assert "10" in said(result, "rows-dropped")


def test_examples_are_the_largest_changes_with_their_text_as_text(tmp_path):
    questions = [f"<script>alert({n})</script> {{{{ 7 * 7 }}}} | *a*" for n in range(120)]
    a, b = graded(3, 1, question=questions), graded(3, 2, question=questions)
    result = reportgen.compare({"a": a, "b": b}, examples=3)
    (changed,) = result.to_dict()["changes"]
    worst = (b.grade - a.grade).nsmallest(3).index
    assert [(own["id"], own["text"]) for own in changed["broken_examples"]] == [
        (str(row), questions[row]) for row in worst
    ]
    html = result.save(tmp_path / "report.html").read_text("utf-8")
    assert f"&lt;script&gt;alert({worst[0]})" in html
    assert "<script>alert" not in html


def test_few_or_skewed_items_are_warned_of():
    skewed = graded(0, 1, 80).assign(grade=lambda own: np.exp(1.5 * own.grade))
    assert "values-skewed" in codes(report(skewed))
    assert not {"values-skewed", "few-examples"} & codes(report(graded(3, 1, 80)))
    assert "30 items" in said(report(graded(3, 1, 30)), "few-examples")


def test_slices_and_the_gate():
    topics = np.repeat(["law", "maths"], 60)
    a, b = graded(3, 1, topic=topics), graded(3, 2, topic=topics)
    b.loc[60:, "grade"] -= 2
    rule = {"metric": "grade", "slice": "topic", "max_drop": 0.5}
    result = report({"a": a, "b": b}, slices="topic", require=[rule])
    by_topic = {own["value"]: figure(own, "grade", "b")["value"] for own in result["slices"]}
    assert by_topic == close(b.groupby("topic").grade.mean().to_dict())
    assert result["requirements"][0]["status"] == "fail"


def test_items_of_a_group_are_resampled_together():
    passage = np.arange(120) // 6
    a = graded(0, 1, passage=passage).assign(grade=lambda own: own.grade + passage % 4)
    result = report(a, columns={"group": "passage"})
    means = a.groupby("passage").grade.mean()
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert ends(figure(result, "grade")) == close(list(expected))


def test_ids_that_start_again_in_each_task_are_test_sets():
    suite = pd.concat([passing(10, 20).assign(task="x"), passing(90).assign(task="y")])
    assert values(report(suite)) == {"correct": close(0.7)}


def test_a_history_finds_the_version_that_got_worse():
    versions = {f"v{n}": graded(3 if n < 4 else 2, n) for n in range(1, 7)}
    assert "v4" in said(report(versions, history=True), "version-regression")


def test_the_flag_names_a_value(cli, tmp_path):
    passing(60).rename(columns={"correct": "x"}).to_csv(tmp_path / "a.csv", index=False)
    passing(75).rename(columns={"correct": "x"}).to_csv(tmp_path / "b.csv", index=False)
    finished = cli("compare", "a.csv", "b.csv", "--value", "x", "-f", "md")
    assert finished.code == 0, finished.err
    assert "Switch to b" in finished.out


def answered(answer, passes=0):
    """The last 20 items have this answer, and so many of those pass."""
    rows = passing(50).assign(answer=[str(n) for n in range(80)] + [answer] * 20)
    return rows.assign(correct=rows.correct.mask(rows.id >= 100 - passes, 1))


@pytest.mark.parametrize(
    "answer",
    [
        *("", " ", "ERROR", "Error: rate limit exceeded", "Request timed out."),
        *("Error code: 429 - {'error': {}}", "openai.APIConnectionError: Connection error."),
    ],
)
def test_an_empty_answer_or_an_error_message_is_counted(answer, tmp_path):
    answered(answer).to_csv(tmp_path / "a.csv", index=False)
    result = report([tmp_path / "a.csv"])
    assert "20 items" in said(result, "no-answer")
    assert values(result) == {"correct": 0.5}


@pytest.mark.parametrize(
    "rows",
    [
        *map(answered, ("None", "NA", "ValueError: invalid literal", "Error: line 3 is off by 1")),
        *map(answered, ("Error 429 means a rate limit.", "The error: a timeout in the API")),
        answered("", passes=10),
        answered("Error: rate limit exceeded", passes=20),
        graded(6, 1).assign(answer=""),
    ],
)
def test_an_answer_that_is_real_or_was_not_recorded_is_not_counted(rows, tmp_path):
    rows.to_csv(tmp_path / "a.csv", index=False)
    assert "no-answer" not in codes(report([tmp_path / "a.csv"]))


@pytest.mark.parametrize(
    ("name", "ours", "theirs", "counted"),
    [
        ("correct", [-1, 0, 1, 1], [-1, 0, 0, 1], True),
        ("score", [-1, 0, 1, 1], [0, 0, 1, 1], True),
        ("score", [-1, 0.2, 0.7, 1], [-1, 0.3, 0.5, 1], True),
        ("score", [-99, 0, 1, 1], [-99, 0, 0, 1], True),
        ("correct", [-1, 1, 1, 1], [-1, -1, 1, 1], False),
        ("score", [-1, 0, 1, 1], [-1, 0, 0, 1], False),
        ("rating", [-1, 0, 1, 1], [0, 0, 1, 1], False),
    ],
)
def test_minus_1_is_counted_only_where_it_is_off_the_scale(name, ours, theirs, counted):
    models = [pd.DataFrame({"id": range(100), name: own * 25}) for own in (ours, theirs)]
    assert ("25 items" in said(report(models, columns={"value": name}), "no-answer")) == counted


def crossed(name, each):
    """Two attempts at each of 40 items, for each value of a column."""
    return pd.concat(
        graded(3 + place, 10 * place + epoch, 40, epoch=epoch).assign(**{name: value})
        for place, value in enumerate(each)
        for epoch in (1, 2)
    )


@pytest.mark.parametrize("columns", [{}, {"repeat": "epoch"}])
def test_seeds_beside_attempts_are_runs(columns):
    frame = crossed("seed", [1, 2, 3])
    by_seed = frame.groupby(["seed", "id"], as_index=False).grade.mean()
    result = report(frame, columns=columns)
    assert len(result["models"][0]["runs"]) == 3
    assert ends(figure(result, "grade")) == close(ends(figure(report(by_seed), "grade")))


@pytest.mark.parametrize("rows", [None, -1])
@pytest.mark.parametrize(
    ("name", "each"), [("step", [1000, 5000]), ("temperature", [0.2, 0.8]), ("iteration", [1, 2])]
)
def test_settings_beside_attempts_are_not_averaged(name, each, rows):
    frame = crossed(name, each)[:rows]
    assert f"differ in “{name}”" in refusal(frame)
    result = report(frame, columns={"model": name})
    found = [own["metrics"]["grade"]["value"] for own in result["models"]]
    assert found == close(frame.groupby([name, "id"]).grade.mean().groupby(name).mean().tolist())


DESIGNS = {
    "the answer's text": lambda rows, name: rows.assign(completion=range(len(rows))).astype(
        {"completion": str}
    ),
    "a chosen letter": lambda rows, name: rows.assign(
        completion=np.random.default_rng(0).choice(list("ABCD"), len(rows))
    ),
    "an id a row": lambda rows, name: rows.assign(generation_id=range(len(rows))),
    "fewer attempts for one": lambda rows, name: rows[(rows[name] > 1) | (rows.epoch == 1)],
    "a second count": lambda rows, name: pd.concat(rows.assign(sample_num=n) for n in (0, 1)),
}


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_seeds_and_settings_are_seen_in_other_designs(design):
    assert "differ in “temperature”" in refusal(
        design(crossed("temperature", [1, 2]), "temperature")
    )
    frame = design(crossed("seed", [1, 2, 3]), "seed")
    by_seed = frame.groupby(["seed", "id"]).grade.mean().groupby("seed").mean()
    runs = report(frame, columns={"value": "grade"})["models"][0]["runs"]
    assert [run["metrics"]["grade"]["value"] for run in runs] == close(by_seed.tolist())


def only_attempts():
    each = pd.concat(graded(3, n, 40, epoch=n).assign(seed=100 + n) for n in (1, 2, 3))
    rollouts = crossed("rollout", [0, 1])
    uncounted = pd.concat(graded(3, n, 40, epoch=0) for n in range(8))
    return {
        "a seed an attempt": each,
        "and a row twice": pd.concat([each, each[:1]]),
        "a few retries": pd.concat([each.assign(seed=1), graded(0, 9, 4, epoch=1).assign(seed=2)]),
        "a seed a rollout": rollouts.assign(seed=rollouts.epoch * 10 + rollouts.rollout),
        "an output of two values": uncounted.assign(calls=1 + (uncounted.grade > 3)),
        **{
            name: crossed(name, [0, 1])
            for name in ("sample_num", "sample", "rollout_id", "attempt_index")
        },
    }


@pytest.mark.parametrize("frame", only_attempts().values(), ids=only_attempts())
def test_what_only_describes_attempts_leaves_them_averaged(frame):
    result = report(frame)
    assert (result["rows"], result["models"][0]["runs"]) == (40, [])
    assert values(result) == {"grade": close(frame.groupby("id").grade.mean().mean())}
