"""Slices, weights, groups, folds and runs."""

import pandas as pd
import pytest

from reportgen.data import other_column
from tests.reading.support import (
    actual,
    csv,
    ids,
    listed,
    predicted,
    read,
    refusal,
    rows_of,
    run_of,
    scores,
    slice_of,
)

FOUR = {"y_true": [1, 0, 1, 0], "y_score": [0.9, 0.2, 0.6, 0.4]}
RECALL = {"threshold_for": {"recall": 0.9}}


def spelled_out(coded):
    return [coded.names[code] for code in coded.codes]


def with_column(values):
    labels = [row % 2 for row in range(len(values))]
    return csv(y_true=labels, y_pred=labels, x=values)


def sliced(write, values):
    return slice_of(read(write(with_column(values)), slices="x"), "x")


@pytest.mark.parametrize(
    ("values", "names", "codes"),
    [
        (["w10", "", " w2", "w2"], ("w2", "w10", "(blank)"), [1, 2, 0, 0]),
        ([10, "NA", 2.0, -1.5], ("-1.5", "2", "10", "(blank)"), [2, 3, 1, 0]),
        (["NA", "EU"], ("EU", "NA"), [1, 0]),
        (["1.1", "1.10"], ("1.1", "1.10"), [0, 1]),
        (["TRUE", "NA", "false"], ("False", "True", "(blank)"), [1, 2, 0]),
        ([f"{n:03}" for n in range(30)], tuple(f"{n:03}" for n in range(30)), list(range(30))),
    ],
)
def test_slices_by_value(write, values, names, codes):
    got = sliced(write, values)
    assert (got.names, got.codes.tolist()) == (names, codes)


def test_many_numbers_are_cut_into_quartiles(write):
    got = sliced(write, [*range(1, 101), ""])
    assert got.names == ("up to 25", "over 25 to 50", "over 50 to 75", "over 75", "(blank)")
    assert got.codes.tolist() == [0] * 25 + [1] * 25 + [2] * 25 + [3] * 25 + [4]


def test_edges_are_round_and_true(write):
    values = [n * 0.0123456 for n in range(1, 201)]
    got = sliced(write, values)
    assert got.names == ("up to 0.62", "over 0.62 to 1.2", "over 1.2 to 1.9", "over 1.9")
    assert got.codes.tolist() == pd.cut(values, [0, 0.62, 1.2, 1.9, 9], labels=False).tolist()


@pytest.mark.parametrize(
    ("common", "names"), [(0, ("up to 0", "over 0")), (99, ("up to 30", "over 30"))]
)
def test_one_common_number_still_leaves_two_ranges(write, common, names):
    assert sliced(write, [common] * 200 + list(range(1, 31))).names == names


def test_the_limit_of_slice_values(write):
    assert len(sliced(write, [f"s{n}" for n in range(1000)]).names) == 1000
    file = write(with_column([f"s{n}" for n in range(1001)]))
    assert "1,001 different values, more than the limit of 1,000" in refusal(file, slices="x")


def test_a_slice_may_be_in_any_one_file(write):
    truth = write(csv(id="abc", site="NNS", churn=[1, 0, 1]), "truth.csv")
    frame = pd.DataFrame({"id": list("cba"), "y_pred": [1, 0, 0], "dose": [0.3, None, 0.1]})
    second = {"file": frame.astype({"dose": "float32"})}
    got = read(write(csv(id="bca", y_pred=[0, 1, 1])), second, truth=truth, slices=["site", "dose"])
    assert (ids(got), spelled_out(slice_of(got, "site"))) == (list("abc"), list("NNS"))
    assert spelled_out(slice_of(got, "dose")) == ["0.1", "(blank)", "0.3"]


def test_a_slice_keeps_the_role_that_it_is_named_for_and_gains_no_other(write):
    got = read(write(csv(**FOUR, label="aabb")), slices=["y_true", "label"])
    assert (spelled_out(slice_of(got, "y_true")), predicted(got)) == (list("1010"), None)


def test_a_missing_slice(write):
    first, second = write(csv(**FOUR, site="NNSS")), write(csv(**FOUR), "b.csv")
    assert "Did you mean “site”?" in refusal(first, slices="sight")
    assert "b.csv has no column “site”" in refusal(first, second, slices="site", paired=False)


def test_unpaired_models_are_cut_at_the_same_edges(write):
    files = write(with_column(range(1, 51))), write(with_column(range(51, 101)), "b.csv")
    got = read(*files, slices="x", paired=False)
    assert spelled_out(slice_of(got, "x", 0)) == ["up to 25"] * 25 + ["over 25 to 50"] * 25
    assert spelled_out(slice_of(got, "x", 1)) == ["over 50 to 75"] * 25 + ["over 75"] * 25


@pytest.mark.parametrize("other", [[1, 1, 2, 3], [1, 1, 2, "two"]])
@pytest.mark.parametrize(
    "keys", [{"slices": "x"}, {"columns": {"group": "x"}}, {"columns": {"fold": "x"}}]
)
def test_files_must_agree_on_the_design(write, keys, other):
    files = write(csv(**FOUR, x=[1, 1, 2, 2])), write(csv(**FOUR, x=other), "b.csv")
    assert f"1 row of 4: line 5 has “2” and “{other[-1]}”" in refusal(*files, **keys)


def test_weights_groups_and_folds_are_read_only_when_named(write):
    file = write(csv(**FOUR, weight=[0.5, 0, 2, 1], group=["07", "07", 7, 8], fold=[10, 10, 2, 2]))
    rows = rows_of(read(file))
    # The column is kept only to be searched for dependence.
    assert (rows.weight, list(rows.attributes)) == (None, [other_column("group")])
    got = read(file, columns={role: role for role in ("weight", "group", "fold")})
    rows = rows_of(got)
    assert rows.weight.tolist() == [0.5, 0, 2, 1]
    assert (rows.attributes["group"].dtype, pd.factorize(rows.attributes["group"])[0].tolist()) == (
        "int64",
        [0, 0, 1, 2],
    )
    assert (got.design.folds, rows.attributes["fold"].tolist()) == (("2", "10"), [1, 1, 0, 0])


@pytest.mark.parametrize(
    ("roles", "values", "says"),
    [
        (["weight"], [1, -1, 1, 1], "line 3, column “x”: “-1” is not a weight"),
        (["weight"], [1, "inf", 1, 1], "line 3, column “x”: “inf” is not finite"),
        (["weight"], [0, 0, 0, 0], "Every weight for a.csv is 0"),
        (["weight", "fold"], [0, 0, 1, 1], "Every weight in the fold “0” is 0"),
        (["fold"], [3, 3, 3, 3], "the single fold “3”"),
        *(
            ([role], [1, "", 2, 2], "line 3, column “x”: the value is missing")
            for role in ("weight", "group", "fold")
        ),
    ],
)
def test_bad_design_columns(write, roles, values, says):
    assert says in refusal(write(csv(**FOUR, x=values)), columns=dict.fromkeys(roles, "x"))


def test_dropped_rows_leave_no_empty_slice(write):
    file = write(csv(**FOUR, g=["a", "", "b", "b"], site="NESS"))
    got = read(file, columns={"group": "g"}, slices="site", missing="drop")
    rows = rows_of(got)
    assert (got.design.slices["site"], len(rows.attributes["group"])) == (("N", "S"), 3)


def test_a_group_may_not_span_folds(write):
    file = write(csv(**FOUR, g="abbc", f=[1, 1, 2, 2]))
    message = refusal(file, columns={"group": "g", "fold": "f"})
    assert "1 group spans folds, such as “b” in “1” and “2”" in message


def test_validation_files_carry_weights_and_groups_but_no_slices(write):
    held_out = {"y_true": [1, 0], "y_score": [0.7, 0.1], "w": [3, 4]}
    model = {
        "file": write(csv(**FOUR, w=[1] * 4, g=[1, 1, 2, 2], site="NNSS")),
        "validation": "v.csv",
    }
    keys = RECALL | {"columns": {"weight": "w", "group": "g"}, "slices": "site"}
    write(csv(**held_out, g=[3, 4]), "v.csv")
    rows = listed(read(model, **keys).models[0].validation)
    assert (rows.weight.tolist(), rows.attributes["group"].tolist(), list(rows.attributes)) == (
        [3, 4],
        [3, 4],
        ["group"],
    )
    write(csv(**held_out, g=["x", 2]), "v.csv")
    assert "shares 1 group with the test rows, such as “2”" in refusal(model, **keys)
    write(csv(**held_out), "v.csv")
    assert "v.csv has no column “g”" in refusal(model, **keys)


def test_one_model_is_not_weighted_alone(write):
    weighted = {"file": write(csv(**FOUR, w=[1, 2, 3, 4])), "columns": {"weight": "w"}}
    assert "but not for b.csv" in refusal(weighted, write(csv(**FOUR), "b.csv"), paired=False)


def test_runs_share_their_rows(write):
    write(csv(id="ab", y_true=[1, 0], y_score=[0.9, 0.1]), "v2/seed2.csv")
    write(csv(id="ba", y_true=[0, 1], y_score=[0.2, 0.8]), "v2/seed10.csv")
    got = read({"runs": "v2/seed*.csv"}, {"name": "one", "file": "v2/seed2.csv"})
    runs = got.models[0].runs
    assert (got.models[0].name, list(runs)) == ("v2", ["seed2", "seed10"])
    assert listed(runs["seed10"]).output["scores"].tolist() == [0.8, 0.2]
    assert runs["seed2"].test_set is runs["seed10"].test_set is run_of(got, 1).test_set
    assert "same file twice" in refusal({"runs": ["v2/seed2.csv", "v2/*.csv"]})


def test_runs_may_be_frames_but_not_confusion_matrices():
    frames = [pd.DataFrame(FOUR | {"n": [1, 2, 3, 4]}) for _ in range(2)]
    assert list(read({"runs": frames}).models[0].runs) == ["run 1", "run 2"]
    assert "`runs` cannot be combined" in refusal({"runs": frames}, columns={"count": "n"})


@pytest.mark.parametrize("named", [{}, {"id": [1, 2]}])
def test_folds_are_stacked_and_paired_by_name(write, named):
    for model in (1, 2):
        for fold in (1, 2):
            own = [model / 10 + fold / 100, 0.5]
            write(
                csv(**named, y_true=[1, 0], y_score=own, s=[fold, "x" * (fold - 1)]),
                f"v{model}_fold{fold}.csv",
            )
    got = read({"folds": "v1_*.csv"}, {"folds": ["v2_fold2.csv", "v2_fold1.csv"]}, slices="s")
    rows = rows_of(got)
    assert [model.name for model in got.models] == ["v1", "v2"]
    assert scores(got, 1) == pytest.approx([0.21, 0.5, 0.22, 0.5])
    assert (rows.attributes["fold"].tolist(), len(set(rows.keys))) == ([0, 0, 1, 1], 4)
    assert spelled_out(slice_of(got, "s")) == ["1", "(blank)", "2", "x"]
    assert run_of(got).test_set is run_of(got, 1).test_set


def test_folds_take_their_rows_from_a_truth_file(write):
    truth = write(csv(id="abcd", y_true=[1, 0, 0, 1], g="xyyx"), "truth.csv")
    files = [write(csv(id=own, y_score=[0.1, 0.2]), f"{own}.csv") for own in ("da", "bc")]
    got = read({"folds": files}, truth=truth, columns={"group": "g"})
    assert (ids(got), actual(got), scores(got)) == (
        list("adbc"),
        list("1100"),
        [0.2, 0.1, 0.1, 0.2],
    )


def test_folds_that_do_not_match_are_refused(write):
    for fold in range(3):
        write(csv(**FOUR, g="aabb"), f"f{fold}.csv")
    write(csv(y_true=FOUR["y_true"], y_pred=FOUR["y_true"]), "labels.csv")
    assert "a single fold" in refusal({"folds": "f0.csv"})
    assert "same folds" in refusal({"name": "a", "folds": "f[01].csv"}, {"folds": "f[12].csv"})
    assert "Only some folds have" in refusal({"folds": ["f0.csv", "labels.csv"]})
    assert "2 groups span folds" in refusal({"folds": "f*.csv"}, columns={"group": "g"})
