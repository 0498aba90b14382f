"""The fuzzer's property on fixed cases, and an input for each kind of fault that it has found."""

import json

import pytest

from tests.stress.fuzz_changes import scaled
from tests.stress.fuzz_run import case, outcome
from tests.stress.fuzz_samples import TIME, samples

LONG, DEEP = 60_000, "[" * 400 + "1" + "]" * 400


def test_every_sample_gives_a_report():
    assert [name for name, files in samples().items() if outcome(files, False) != "report"] == []


def test_spoilt_samples_give_a_report_or_a_message():
    outcomes = {outcome(case(number)[1], drawn=False) for number in range(80)}
    assert outcomes == {"report", "refused"}


def changed(title, name, old, new):
    files = samples()[title]
    assert old in files[name]
    return files | {name: files[name].replace(old, new, 1)}


HARNESS_RESULTS, HARNESS_SAMPLES = f"a/results_{TIME}.json", f"a/samples_sums_{TIME}.jsonl"
FOUND = {
    "a label of 5,000 digits": ("lone", "a.txt", "dog", "9" * 5000, "refused"),
    "digits, then a letter": ("lone", "a.txt", "dog", "9" * LONG + "x", "refused"),
    "spaces in a label": ("lone", "t.txt", "dog", f"d{' ' * LONG}og", "refused"),
    "a long id": ("groups", "a.csv", "\n3,", f"\n{'a' * 10 * LONG},", "refused"),
    "a deep cell": ("json records", "a.json", '"y_true":0', f'"y_true":{DEEP}', "refused"),
    "a deep figure": ("figures", "a.json", "3.5", DEEP, "refused"),
    "spaces in a value": ("named values", "a.txt", "0.88", f"0.88{' ' * LONG}x", "refused"),
    "spaces in a report": ("printed report", "a.txt", "macro", f"a{' ' * LONG}", "refused"),
    "a long curve": ("tracker", "a.jsonl", '"loss"', f'"{"-" * LONG}x"', "refused"),
    "a value with no key": ("tracker", "a.jsonl", ', "key": "loss"', "", "report"),
    "a huge support": ("report", "a.json", '"support": 3.0', f'"support": {10**400}', "report"),
    "a huge fold": ("search", "a.csv", "0.99167,0.99167", "1e308,1e308", "report"),
    "a huge loss": ("keras", "a.log", "0.67362,0.67469", "1e308,-1e308", "report"),
    "a long glob": ("trainer", "c.yaml", ".json", "[" * LONG, "refused"),
    "a null in a path": ("trainer", "c.yaml", "trainer_state.json", '"a\\0"', "refused"),
    "a broken array": ("numpy", "a.npy", b"}", b"(", "refused"),
    "a huge cost": ("costs", "c.yaml", "negative: 5", "negative: 1e308", "refused"),
    "a tiny prevalence": ("costs", "c.yaml", "0.1", "5e-324", "refused"),
    "no directions": ("harness", HARNESS_RESULTS, '{"acc": true}', "1", "refused"),
    "a list for a hash": ("harness", HARNESS_SAMPLES, '"p"', "[1]", "report"),
    "a number for a name": ("inspect", "b.json", '"model": "b"', '"model": 7', "report"),
}


@pytest.mark.parametrize("kind", FOUND)
def test_faults_that_were_found(kind):
    *change, expected = FOUND[kind]
    assert outcome(changed(*change), drawn=False) == expected


def test_measures_of_any_size_are_drawn():
    models = [{"file": f"{n}.csv", "measures": {"ms": m}} for n, m in (("a", 5e-324), ("b", 1e308))]
    config = json.dumps({"models": models, "prefer": "ms"})
    assert outcome(samples()["target"] | {"c.yaml": config}, drawn=True) == "report"


@pytest.mark.parametrize(
    ("title", "factor", "error", "drawn"),
    [
        ("amounts", 1e-300, 1e20, True),
        ("target", 1e20, 1e308, True),
        ("history", 1e-320, None, True),
        ("amounts", 1e68, None, False),
        ("folds", 1e-100, 1e60, False),
        ("items", 1e-160, 1e69, False),
        ("test sets", 1e-320, None, False),
    ],
)
def test_extreme_magnitudes_give_a_report(title, factor, error, drawn):
    files = {name: scaled(text, factor) for name, text in samples()[title].items()}
    files["c.yaml"] = samples()[title]["c.yaml"]
    if error:
        header, first, *others = files["b.csv"].splitlines()
        cells = first.split(",")
        cells[min(2, len(cells) - 1)] = repr(error)
        files["b.csv"] = "\n".join([header, ",".join(cells), *others])
    assert outcome(files, drawn) == "report"
