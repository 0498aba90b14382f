"""Rows in time order, and dependence that the config does not declare."""

import numpy as np
import pandas as pd
import pytest
from scipy import fft, signal, stats

import reportgen
from reportgen import ReportgenError
from tests.helpers import all_numbers, close, codes, comparison, ends, figure, report, said, table

DAYS = pd.date_range("2023-01-02", periods=280)
TIME = {"columns": {"time": "date"}, "metrics": ["mae", "bias"]}


def forecast(seed, size=1.0, correlation=0.8, days=DAYS):
    shocks = np.random.default_rng(seed).normal(0, size, len(days))
    actual = 100.25 + 30 * np.sin(np.arange(len(days)) / 9)
    errors = signal.lfilter([1], [1, -correlation], shocks)
    return pd.DataFrame({"date": days, "y_true": actual, "y_pred": actual + errors})


def stores(seed, count=12):
    """Each store's own errors and bias, and a shock that all share."""
    days = DAYS[:40]
    shock = forecast(seed, days=days).eval("y_pred - y_true")
    bias = np.random.default_rng(seed).normal(0, 2, count)
    each = (forecast((seed, n), days=days).assign(store=f"s{n}") for n in range(count))
    return pd.concat(
        own.assign(y_true=own["y_true"] + n, y_pred=own["y_pred"] + n + shock + bias[n])
        for n, own in enumerate(each)
    ).reset_index(drop=True)


def cosine_interval(series, waves):
    spread = np.mean(fft.dct(np.asarray(series), norm="ortho")[1 : waves + 1] ** 2)
    return stats.t.interval(0.95, waves, np.mean(series), np.sqrt(spread / len(series)))


@pytest.mark.parametrize(("correlation", "waves"), [(0, 7), (0.95, 3)])
def test_the_interval_rests_on_the_slowest_waves(correlation, waves):
    frame = forecast(0, correlation=correlation)
    result = report(frame, **TIME)
    assert ends(figure(result, "bias")) == close(
        cosine_interval(frame.eval("y_pred - y_true"), waves)
    )
    assert ("few-examples" in codes(result)) == (waves == 3)


SPELLINGS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y%m%d", "%d %b %Y", "%B %d, %Y"]
SPELLINGS += ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+02:00", "%m/%d/%Y %I:%M %p", "%a %d-%b-%y"]
SPELLINGS += ["%d/%m/%y", "%d%m%Y", "%m%d%Y"]


@pytest.mark.parametrize(
    "times",
    [
        *(DAYS.strftime(spelling) for spelling in SPELLINGS),
        DAYS.date,
        DAYS.tz_localize("Asia/Tokyo"),
        np.arange(280),
        [f"week {number}" for number in range(280)],
        *(pd.period_range("1950", periods=280, freq=step).astype(str) for step in "MQW"),
        pd.period_range("1950", periods=280, freq="M"),
        *(pd.date_range("1990", periods=280, freq="MS").strftime(f) for f in ("%b %Y", "%m.%Y")),
        pd.date_range("2019", periods=280, freq="W").strftime("%G-W%V"),
    ],
    ids=lambda times: str(times[40]),
)
def test_any_spelling_and_order_gives_the_same_interval(times):
    frame = forecast(0, correlation=0)
    result = report(frame.assign(date=times).sample(frac=1, random_state=0), **TIME)
    assert ends(figure(result, "bias")) == close(cosine_interval(frame.eval("y_pred - y_true"), 7))


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "02/03/2024", "03/01/2024"], "day or the month first"),
        (["24-01-30", "24-01-31", "24-02-01"], "which number is the year"),
        (["Jan 30", "Jan 31", "Feb 01"], "which number is the year"),
        (["2024-01-01", "soon", "2024-01-03"], "“soon”.* is not a date"),
        (["2024-01-01", "2024-02-30", "2024-01-03"], "“2024-02-30”.* is not a date"),
        (["2024-01-01", None, "2024-01-03"], "missing: drop"),
    ],
)
def test_a_time_that_cannot_be_read_is_named(times, message):
    with pytest.raises(ReportgenError, match=message):
        report(forecast(0)[:3].assign(date=times), **TIME)


def test_the_rows_of_a_period_stay_together():
    frame = stores(0)
    by_day = frame.eval("y_pred - y_true").groupby(frame["date"]).mean()
    assert ends(figure(report(frame, **TIME), "bias")) == close(cosine_interval(by_day, 3))


def test_with_groups_the_two_variances_add():
    frame = stores(0)
    errors = frame.eval("y_pred - y_true")
    low, high = cosine_interval(errors.groupby(frame["date"]).mean(), 3)
    in_time = ((high - low) / 2 / stats.t.ppf(0.975, 3)) ** 2
    of_stores = errors.groupby(frame["store"]).mean().sem() ** 2
    freedom = (in_time + of_stores) ** 2 / (in_time**2 / 3 + of_stores**2 / 11)
    expected = stats.t.interval(0.95, freedom, errors.mean(), (in_time + of_stores) ** 0.5)
    result = report(frame, columns={"time": "date", "group": "store"}, metrics="bias")
    assert ends(figure(result, "bias")) == close(expected)


@pytest.mark.parametrize("series", ["group", "id"])
def test_files_in_different_orders_are_matched_by_series_and_time(series):
    config = {"columns": {"time": "date", series: "store"}, "metrics": "mae"}
    shuffled = report({"a": stores(0), "b": stores(1).sample(frac=1, random_state=0)}, **config)
    in_order = report({"a": stores(0), "b": stores(1)}, **config)
    assert all_numbers(shuffled) == close(all_numbers(in_order))


@pytest.mark.parametrize("slope", [0.03, 1])
def test_a_trend_does_not_hide_the_skill_of_its_forecasts(slope):
    trend = slope * np.arange(280)
    models = {
        name: own.assign(y_true=trend, y_pred=trend + own.eval("y_pred - y_true"))
        for name, own in {"a": forecast(0, 1), "b": forecast(1, 0.4)}.items()
    }
    assert report(models, columns={"time": "date"})["verdict"]["best"] == ["b"]


def test_the_figures_show_weekly_means_and_the_gap():
    a, b = forecast(0, 2), forecast(1)
    result = reportgen.compare({"a": a, "b": b}, **TIME)

    def drawn(name, points):
        lines = (line for axes in result.figure(name).axes for line in axes.lines)
        return [list(line.get_ydata()) for line in lines if len(line.get_ydata()) == points]

    weekly = [
        own.to_numpy().reshape(40, 7).mean(1) for own in (a["y_true"], a["y_pred"], b["y_pred"])
    ]
    assert drawn("over_time", 40) == [close(list(own)) for own in weekly]
    gap = b.eval("abs(y_pred - y_true)") - a.eval("abs(y_pred - y_true)")
    assert drawn("gap_over_time", 20)[0] == close(list(gap.to_numpy().reshape(20, 14).mean(1)))


@pytest.mark.parametrize(("size", "survives"), [(0.92, False), (4, True)])
def test_undeclared_time_says_whether_the_lead_survives(size, survives):
    models = {"a": forecast(0, size), "b": forecast(1)}
    result = report(models, metrics="mae")
    assert (comparison(report(models, **TIME), "mae")["high"] < 0) == survives
    outcome = "survives" if survives else "does not survive"
    assert f"The lead of b over a {outcome}" in said(result, "rows-dependent")
    assert result["decision"]["action"] == ("switch" if survives else "undecided")


@pytest.mark.parametrize(
    ("name", "raised"), [("week_no", True), ("t", True), ("hours_per_week", False), ("days", False)]
)
def test_numbers_are_periods_only_by_their_name(name, raised):
    models = {"a": forecast(0), "b": forecast(1)}
    numbered = {
        n: own.drop(columns="date").assign(**{name: range(280)}) for n, own in models.items()
    }
    assert ("rows-dependent" in codes(report(numbered))) == raised


def classified(seed, accuracy, **columns):
    actual = np.arange(1200) % 2
    right = np.random.default_rng(seed).random(1200) < accuracy
    return table(actual, np.where(right, actual, 1 - actual), **columns)


def test_an_undeclared_group_is_named_with_its_key():
    patient = np.arange(1200) // 40
    luck = np.random.default_rng(0).uniform(0.6, 1, (2, 30))[:, patient]
    models = {name: classified(n, luck[n], patient=patient) for n, name in enumerate("ab")}
    assert "`columns.group` (or --group) to “patient”" in said(report(models), "rows-dependent")
    assert "rows-dependent" not in codes(report(models, columns={"group": "patient"}))


def test_one_category_in_which_a_model_is_truly_worse_is_no_group():
    city = np.char.add("city ", (np.arange(1200) // 40).astype(str))
    models = {"a": classified(0, np.where(city == "city 3", 0.2, 0.9)), "b": classified(1, 0.9)}
    models["a"]["city"] = city
    assert "rows-dependent" not in codes(report(models))


@pytest.mark.parametrize(("shuffled", "raised"), [(False, False), (True, True)])
def test_numbers_in_a_csv_are_groups_unless_they_are_a_quantity(tmp_path, shuffled, raised):
    number = np.arange(1200) // 40
    accuracy = np.linspace(0.55, 1, 30)
    accuracy = np.random.default_rng(0).permutation(accuracy) if shuffled else accuracy
    classified(0, accuracy[number], x=number).to_csv(tmp_path / "a.csv", index=False)
    result = report({"a": tmp_path / "a.csv", "b": classified(1, 0.8)})
    assert ("rows-dependent" in codes(result)) == raised


def test_a_file_sorted_by_class_is_not_dependent_along_its_dates():
    actual = np.arange(1200) % 2
    a, b = classified(0, np.where(actual, 0.95, 0.7)), classified(1, np.where(actual, 0.7, 0.95))
    a = a.sort_values("y_true").assign(date=pd.date_range("2020", periods=1200))
    assert "rows-dependent" not in codes(report({"a": a, "b": b}))


def test_a_dozen_uneven_groups_can_show_a_large_gap():
    site = np.repeat(np.arange(12), [300, 250, 200, 120, 90, 70, 50, 40, 30, 20, 20, 10])
    models = {"a": classified(0, 0.8, site=site), "b": classified(1, 0.95, site=site)}
    assert report(models, columns={"group": "site"})["verdict"]["beats_baseline"] == ["b"]


@pytest.mark.slow
def test_the_order_of_many_rows_changes_nothing():
    generator = np.random.default_rng(0)
    actual = generator.normal([100, 900], 50, (100_000, 2)).ravel()
    a, b = (table(actual, generator.normal(actual)) for _ in range(2))
    interleaved, ordered = (report({"a": own, "b": b}) for own in (a, a.sort_values("y_true")))
    rows = [[part["rows"] for part in own["target_ranges"]] for own in (interleaved, ordered)]
    assert rows[0] == rows[1] == pytest.approx([40_000] * 5, abs=2000)


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("prediction_date", DAYS),
        ("time", np.arange(280) / 8),
        ("timestamp", np.arange(280) * 1.5 + 2e9),
    ],
)
def test_undeclared_time_may_be_named_like_an_output_or_have_fractions(name, times):
    models = {n: forecast(n).drop(columns="date").assign(**{name: times}) for n in range(2)}
    assert f"close in “{name}”" in said(report(list(models.values())), "rows-dependent")


def test_no_number_of_rows_is_planned_on_rows_that_are_not_independent():
    first = forecast(0)
    errors = first.eval("y_pred - y_true").to_numpy()
    models = {"a": first, "b": first.assign(y_pred=first["y_true"] + errors[::-1])}
    assert report(models)["decision"]["rows_needed"] is None
    undated = {name: own.drop(columns="date") for name, own in models.items()}
    assert report(undated)["decision"]["rows_needed"] > len(first)
