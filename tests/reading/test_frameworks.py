"""Samples written after each framework's conventions."""

import pytest

from tests.reading.support import (
    actual,
    ids,
    positive,
    predicted,
    read,
    refusal,
    rows_of,
    scores,
)


def test_h2o_keeps_its_own_threshold(write):
    got = read(write("predict,p0,p1\n1,0.64,0.36\n0,0.9,0.1\n"), truth=write("1\n0\n", "y.txt"))
    assert (predicted(got), scores(got)) == (["1", "0"], [0.36, 0.1])


def test_hugging_face(write):
    file = write("index\tprediction\n0\tneutral\n1\tentailment\n2\tneutral\n", "mnli.txt")
    truth = write("idx,label\n0,neutral\n1,contradiction\n2,entailment\n")
    got = read(file, truth=truth)
    assert predicted(got) == ["neutral", "entailment", "neutral"]
    assert actual(got) == ["neutral", "contradiction", "entailment"]


def test_weka(write):
    text = (
        "\n=== Predictions on test data ===\n\ninst#,actual,predicted,error,prediction\n"
        "1,2:1,2:1,,0.9\n2,1:0,1:0,,0.8\n3,2:1,1:0,+,0.6\n"
    )
    got = read(write(text))
    assert (actual(got), scores(got)) == (["1", "0", "1"], [0.9, 0.2, 0.4])
    assert "line 8, column “actual”: the value is missing" in refusal(write(text + "4,1:?,1:0,,1"))


def test_pycaret_raw_scores(write):
    text = (
        "age,target,prediction_label,prediction_score_0,prediction_score_1\n"
        "31,1,1,0.1234,0.8766\n45,0,0,0.7,0.3\n"
    )
    assert scores(read(write(text))) == [0.8766, 0.3]


def test_tidymodels(write):
    text = (
        "id,.pred_no,.pred_yes,.row,.pred_class,churn,.config\n"
        "Fold1,0.2,0.8,4,yes,yes,Model1\nFold1,0.7,0.3,9,no,no,Model1\n"
        "Fold2,0.6,0.4,2,no,yes,Model1\n"
    )
    got = read(write(text), columns={"actual": "churn"})
    assert (ids(got), scores(got), predicted(got)) == (
        [4, 9, 2],
        [0.8, 0.3, 0.4],
        ["yes", "no", "no"],
    )
    again = "".join(text.splitlines(keepends=True)[1:]).replace("Model1", "Model2")
    tuned = read(write(text + again.replace("0.2,0.8", "0.1,0.9")), columns={"actual": "churn"})
    assert [model.name for model in tuned.models] == ["Model1", "Model2"]
    assert [sorted(scores(tuned, at)) for at in (0, 1)] == [[0.3, 0.4, 0.8], [0.3, 0.4, 0.9]]


def test_caret(write):
    text = (
        '"","pred","obs","M","R","rowIndex","mtry","Resample"\n'
        '"1","M","M",0.8,0.2,7,2,"Fold1"\n"2","R","M",0.4,0.6,3,2,"Fold1"\n'
        '"3","R","R",0.1,0.9,5,2,"Fold2"\n'
    )
    got = read(write(text), positive="R")
    assert (ids(got), scores(got)) == ([7, 3, 5], [0.2, 0.6, 0.9])
    assert "duplicate id" in refusal(
        write(text + '"4","M","M",0.7,0.3,7,9,"Fold1"\n'), positive="R"
    )


def test_r_leaves_row_names_out_of_the_header(write):
    got = read(write('"obs"\t"pred"\n"7"\t1\t0\n"3"\t0\t1\n', "a.tsv"))
    assert (ids(got), actual(got), predicted(got)) == ([7, 3], ["1", "0"], ["0", "1"])


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("False", "True"), (" <=50K", " >50K")])
def test_autogluon(write, no, yes):
    file = write(f"{no},{yes}\n0.3,0.7\n0.9,0.1\n")
    got = read(file, truth=write(f"class\n{yes}\n{no}\n", "y.csv"), positive=yes)
    assert (positive(got), scores(got)) == (yes.strip(), [0.7, 0.1])
    assert rows_of(got).output.probabilities
