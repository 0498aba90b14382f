"""What a reviewer finds on page one, and what is kept off it."""

import html
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.rendering.formats.markup import with_models
from reportgen.rendering.short_names import ShortNames
from tests.helpers import amounts, flagging, said, scored, table

HOUSE = Path(__file__).parents[1] / "released" / "house"


@pytest.fixture
def page(tmp_path):
    def save(models, sections=("summary",), **config):
        report = reportgen.compare(models, sections=list(sections), **config)
        text = report.save(tmp_path / "report.html").read_text("utf-8")
        return re.sub(r'src="[^"]*"', "", text.partition("<body")[2])

    return save


def plain(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def row(markup, label):
    rows = re.findall(r"<tr.*?</tr>", markup, re.DOTALL)
    return next(own for own in rows if plain(own).startswith(label))


def bold(markup):
    return re.findall(r"<b>([^<]*)</b>", markup)


def pair():
    return {"old": flagging(60, 30), "new": flagging(85, 20)}


def test_the_action_leads_after_what_was_tested_and_counts_in_the_unit(page):
    about = {"dataset": "Claims", "author": "Risk team", "date": "2026-10-01", "unit": "claim"}
    markup = page(pair(), **about)
    assert re.search(r'<h2>Switch to <b class="name model-2">new</b>', markup)
    before = plain(markup.partition("<h2>Switch")[0])
    assert "Claims · 2 models on the same 200 claims · 100 are positive (50.0%)" in before
    assert "Risk team, 2026-10-01" in before
    assert "25 more caught, of 100 10 fewer false alarms, of 100" in plain(markup)
    assert "“1”" not in markup


def test_the_default_threshold_is_stated(page):
    assert "· threshold 0.5" in page({"a": scored(1, 1), "b": scored(2, 2)})


def test_labels_with_no_threshold_are_said_to_have_none(page):
    assert "· the files give labels, not a threshold" in page(pair())


def test_no_gain_is_in_large_type_under_a_gate_that_blocks(page):
    assert "key-figures" in page(pair(), require=[{"metric": "recall", "min": 0.5}])
    assert "key-figures" not in page(pair(), require=[{"metric": "recall", "min": 0.99}])


def test_the_picture_shows_a_lead_vanish_at_equal_flags(page):
    old = scored(2.0, 1, rows=2000)
    new = old.assign(y_score=old.y_score**0.25)
    old, new = (rows.assign(y_score=rows.y_score**4) for rows in (old, new))
    recalls = [(rows.y_score[rows.y_true == 1] >= 0.5).mean() for rows in (old, new)]
    alt = re.search(r'alt="Change from old to new[^"]*', page({"old": old, "new": new}))[0]
    assert f"Recall +{100 * (recalls[1] - recalls[0]):.1f};" in alt
    assert alt.endswith(f"Recall if each flags {(old.y_score >= 0.5).sum()} 0.0")


def test_the_trivial_models_rounding_error_prints_as_zero(page):
    markup = page({"a": amounts(2.0, 1), "b": amounts(1.0, 2)})
    for metric in ("Bias", "R²"):
        assert re.fullmatch(r"0(\.0+)?", plain(row(markup, metric)).split()[-1])


def test_only_the_deciding_metric_and_the_best_values_are_bold(page):
    models = {"old": flagging(60, 5), "new": flagging(90, 30)}
    markup = page(models, metrics=["f1", "precision", "selection_rate", "error_rate"])
    assert bold(row(markup, "F1")) == ["F1", f"{180 / 220:.3f}"]
    assert bold(row(markup, "Precision")) == [f"{60 / 65:.3f}"]
    assert bold(row(markup, "Error rate")) == ["0.200"]
    assert bold(row(markup, "Selection rate")) == bold(row(markup, "Missed")) == []


def test_advice_and_codes_are_for_the_appendix(page):
    models = {"old": flagging(60, 30), "new": flagging(85, 20), "twin": flagging(85, 20)}
    first, appendix = page(models, ["summary", "appendix"]).split('<section id="appendix">')
    assert "give the same results on every row" in first
    for for_the_author in ("Check that one file", "identical-models"):
        assert for_the_author not in first
        assert for_the_author in appendix


def test_many_models_are_drawn_before_any_table_and_the_candidate_is_among_them(page):
    models = {f"v{n}": flagging(40 + 2 * n, 10) for n in range(20)}
    markup = page(models, candidate="v1", require=[{"metric": "recall", "min": 0.9}])
    assert markup.index("<img") < markup.index("<table")
    assert "Ranked: 14 of 20 models" in markup
    assert re.search(r'alt="The F1 of each model. Best first: v19, [^"]* v1 and v0', markup)
    assert "v1 under review" in plain(markup)


def test_the_caption_names_the_best_though_they_are_listed_last(page):
    weak = {name: scored(0.3, seed) for seed, name in enumerate("abc")}
    strong = scored(3.0, 7)
    labels = strong.assign(y_pred=strong.y_true).drop(columns="y_score")
    text = plain(page(weak | {"best": strong, "labels": labels}, decide_by="roc_auc"))
    assert "best and labels may be the best." in text
    assert "in the running" not in text


def test_measures_are_in_the_table_and_drawn_against_quality(page):
    latencies = {"old": 41, "new": 58.5, "slow": 190}
    files = pair() | {"slow": flagging(70, 30)}
    models = {n: {"file": files[n], "measures": {"latency_ms": ms}} for n, ms in latencies.items()}
    markup = page(models, prefer="latency_ms")
    assert "41 58.5 190" in plain(row(markup, "latency_ms"))
    assert bold(row(markup, "latency_ms")) == ["41"]
    assert "Nothing beats old or new (dotted line) on both F1 and latency_ms" in markup


def test_marks_under_a_gap_that_cannot_be_told_are_explained(page):
    text = plain(page({"old": flagging(60, 5), "new": flagging(75, 32)}))
    assert "new is clearly worse on precision" in text.partition("Side by side")[0]


def sliced(noise_by_slice, rows_each, names):
    site = np.repeat(names, rows_each)
    new = amounts(np.repeat(noise_by_slice, rows_each), 2, len(site))
    return {"old": amounts(2.0, 1, len(site)).assign(site=site), "new": new}


def test_the_largest_loss_in_a_slice_comes_first_though_another_is_surer(page):
    models = sliced([0.1, 2.6, 4.5], [6000, 2000, 60], ["most", "mild", "worst"])
    box, _, rest = page(models, slices="site").partition("Before you decide")
    findings, picture = rest.split("<img")
    assert "“worst”" in box.partition("key-figures")[2]
    for part in (findings, picture):
        assert part.index("“worst”") < part.index("“mild”")


def test_of_equal_months_a_loss_and_the_latest_are_shown_in_order(page):
    months = [f"{2024 + n // 12}-{n % 12 + 1:02d}" for n in range(31)]
    models = sliced([6.0 if n == 3 else 1.0 for n in range(31)], 60, months)
    text = plain(page(models, ["slices"], slices="site"))
    assert re.findall(r"\d{4}-\d\d", text.split("Largest gaps")[0]) == [months[3], *months[-11:]]
    assert "Shown: 12 of 31 values" in text
    assert "pooled" not in text


def test_a_small_error_keeps_its_digits_beside_a_large_one(page):
    actual = np.linspace(0, 5000, 200) + 0.5
    error = np.repeat([0.009, 100], 100) * np.tile([0.8, -1.2], 100)
    rows = table(actual, actual + error, site=np.repeat(["fine", "coarse"], 100))
    rmse = np.sqrt(np.mean(error[:100] ** 2))
    markup = page({"a": rows}, ["slices"], slices="site", decide_by="rmse")
    assert float(plain(row(markup, "fine")).split("RMSE ")[1].split()[0]) == pytest.approx(
        rmse, 0.02
    )
    models = {"a": table(actual, actual + error * 1e4), "b": table(actual, actual + error / 1e4)}
    shown = bold(row(page(models, decide_by="rmse"), "RMSE"))[1]
    assert float(shown) == pytest.approx(np.sqrt(np.mean(error**2)) / 1e4, 0.1)


def test_the_one_parameter_that_tells_two_versions_apart_is_listed(tmp_path):
    params = [{f"p{k}": min(n, 3) for k in range(12)} | {"last": n == 4} for n in range(6)]
    models = {f"v{n}": {"file": flagging(50 + n, 9), "params": params[n]} for n in range(6)}
    text = reportgen.compare(models, candidate="v1").save(tmp_path / "report.md").read_text()
    assert "last = " in text


def test_the_example_of_miscalibration_goes_the_way_that_most_bins_do():
    stated = np.repeat(np.arange(10) / 10 + 0.05, [3000, *[200] * 9])
    chance = np.where(stated < 0.1, 0.2, stated - 0.12)
    actual = (np.random.default_rng(0).random(len(stated)) < chance).astype(int)
    text = said(reportgen.compare({"a": table(actual, score=stated)}).to_dict(), "miscalibrated")
    promised, seen = map(float, re.findall(r"([\d.]+)%", text))
    assert seen < promised


STEM = "gradient-boosting_features-all_resampled-weekly"


@pytest.mark.parametrize(
    ("names", "short"),
    [
        ([f"{STEM}_0021", f"{STEM}_0022"], ["weekly 0021", "weekly 0022"]),
        ([f"{STEM}_lr-1e-3_adam", f"{STEM}_lr-1e-4_sgd"], ["lr 1e-3 adam", "lr 1e-4 sgd"]),
        ([STEM, "skittish-zebra-900"], ["gradient boosting features all", "skittish-zebra-900"]),
        (["a" * 40, "b" * 40], ["model 1", "model 2"]),
    ],
)
def test_short_names_are_whole_words(names, short):
    assert list(map(ShortNames.of(names), names)) == short


def test_a_name_is_coloured_only_where_it_is_one():
    names = {name: name for name in ("v1", "v12", "a", "wide")}
    cells = with_models("v12 is a loss beside v1 where site is “wide”, worldwide.", names)
    assert [cell.model for cell in cells if cell.model] == ["v12", "v1"]


@pytest.mark.parametrize("copied", ["macros.html", "base.html", "sections/summary.html"])
def test_any_one_released_template_works_beside_the_new_ones(page, tmp_path, copied):
    (tmp_path / "house/sections").mkdir(parents=True)
    shutil.copy(HOUSE / copied, tmp_path / "house" / copied)
    models = {name: {"file": rows, "measures": {"mb": len(name)}} for name, rows in pair().items()}
    assert "Switch to new" in plain(page(models, templates=tmp_path / "house"))
