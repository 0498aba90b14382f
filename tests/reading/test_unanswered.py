"""Dropped rows that a model should have predicted."""

import pytest

import reportgen
from tests.reading.support import csv, read, refusal


def unanswered(*models, **keys):
    return [model.unanswered for model in read(*models, missing="drop", **keys).models]


def test_absent_rows_and_blank_predictions_count_where_the_actual_value_is_known(write):
    first = write("id,y_true,y_pred\na,1,1\nb,0,0\nc,1,\nd,1,0\ne,,\nf,,1\n")
    second = write("id,y_true,y_pred\nb,0,0\na,1,1\nc,,1\ng,0,0\nh,1,\n", "b.csv")
    # The first lacks c, g and h; the second d and h. Nobody knows e or f.
    assert unanswered(first, second) == [3, 2]
    assert unanswered(second, first) == [2, 3]


def test_by_position(write):
    truth = write(csv(y_true=[1, 0, 1, "NaN"], site="NNSS"), "truth.csv")
    first = write(csv(y_score=[0.9, 0.1, "NaN", "NaN"]))
    second = write(csv(y_pred=[1, 0, 1, "NaN"]), "b.csv")
    assert unanswered(first, second, truth=truth) == [1, 0]


def test_a_row_counts_once_however_many_seeds_lack_it(write):
    truth = write(csv(id="abcde", y_true=[1, 0, 1, 0, 1]), "truth.csv")
    seeds = [write(csv(id=own, y_pred=[1, 0, 1]), f"{own}.csv") for own in ("abc", "abd")]
    assert unanswered({"runs": seeds}, truth=truth) == [3]


def test_a_blank_id_hides_no_row(write):
    first = write("id,y_true,y_pred\na,1,1\nb,0,0\n")
    second = write("id,y_true,y_pred\na,1,1\nb,0,0\n,1,0\n", "b.csv")
    assert unanswered(first, second) == [1, 0]


def test_truth_rows_in_no_fold_are_absent_rows(write):
    truth = write(csv(id="abcdefg", y_true=[1, 0, 1, 0, 1, 1, ""]), "truth.csv")

    def folds(name, *parts):
        files = (
            write(csv(id=p, y_pred=[1] * len(p)), f"{name}/{n}.csv") for n, p in enumerate(parts)
        )
        return {"name": name, "folds": list(files)}

    short, longer = folds("short", "ab", "cd"), folds("longer", "ab", "cde")
    assert unanswered(short, longer, truth=truth) == [2, 1]
    assert read(short, longer, truth=truth, missing="drop").dropped_rows == 3
    write(csv(id="abcde", y_true=[1, 0, 1, 0, 1]), truth)
    assert "No fold has 1 id that truth.csv has, such as “e”" in refusal(short, truth=truth)


@pytest.mark.parametrize(("deleted", "status"), [(0, "pass"), (20, "inconclusive")])
def test_a_candidate_with_its_misses_deleted_does_not_pass(write, deleted, status):
    rows = [f"{n},{int(n < 200)},{int(20 <= n < 200)}\n" for n in range(300)]
    baseline = write("id,y_true,y_pred\n" + "".join(rows))
    candidate = write("id,y_true,y_pred\n" + "".join(rows[deleted:]), "b.csv")
    require = [{"metric": "recall", "min": 0.8}]
    report = reportgen.compare([baseline, candidate], missing="drop", require=require)
    assert report.to_dict()["requirements"][0]["status"] == status


@pytest.mark.parametrize("ids", [{}, {"id": "abc"}])
@pytest.mark.parametrize("column", ["y_true", "w"])
def test_any_blank_in_a_models_own_file_counts_against_it(write, ids, column):
    whole = {**ids, "y_true": [1, 0, 1], "y_pred": [1, 0, 0], "w": [1, 1, 1]}
    files = (
        write(csv(**whole)),
        write(csv(**whole | {column: [*whole[column][:2], "NaN"]}), "b.csv"),
    )
    assert unanswered(*files, columns={"weight": "w"}) == [0, 1]
