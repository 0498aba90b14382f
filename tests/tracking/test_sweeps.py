"""Which parameters matter, and what to expect of the leader."""

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import LinearRegression

from reportgen.inference.evidence import Evidence
from reportgen.inference.tracking.errors_by_block import errors_by_block
from reportgen.inference.tracking.importance import importances
from reportgen.inference.tracking.selection import expected_of_leader
from tests.tracking.simulated import (
    luck_shared_by_similar_runs,
    mean_of,
    random_search,
    right_or_wrong,
)


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def clear(values, parameters, errors=None):
    found = importances(np.asarray(values), parameters, 0.05, errors)
    return [each.name for each in found if each.clear]


def runs_of(generator, accuracies, **design):
    return [mean_of(right) for right in right_or_wrong(generator, accuracies, 2000, **design)]


def test_a_hump_on_a_log_scale_and_a_category(generator):
    search = random_search(generator, 60)
    hump = 0.05 * np.exp(-((np.log10(search["rate"]) + 2) ** 2))
    values = hump - 0.025 * (np.array(search["booster"]) == "dart") + generator.normal(0, 0.004, 60)
    assert clear(values, search) == ["rate", "booster"]


def test_importance_is_the_adjusted_r_squared_of_ranks(generator):
    depth = generator.uniform(size=30)
    values = depth + generator.normal(0, 0.2, 30)
    powers = np.vander(rankdata(depth), 4)
    r2 = LinearRegression().fit(powers, rankdata(values)).score(powers, rankdata(values))
    (found,) = importances(values, {"depth": depth.tolist()}, 0.05)
    assert found.importance == pytest.approx(1 - (1 - r2) * 29 / 26)


def test_numbers_mixed_with_words_and_blanks(generator):
    depth = [2.0, 4.0, 8.0, "None", None] * 6
    values = np.tile([0.7, 0.8, 0.85, 0.6, 0.9], 6) + generator.normal(0, 0.01, 30)
    assert clear(values, {"depth": depth}) == ["depth"]


def test_parameters_that_only_move_together_are_not_clear():
    size = np.arange(20.0)
    assert clear(size, {"width": size.tolist(), "depth": (2 * size).tolist()}) == []


def test_constants_and_paths_are_left_out_and_equal_values_explain_nothing():
    parameters = {"loss": ["l2"] * 8, "out": list("abcdefgh"), "depth": [1.0, 2.0] * 4}
    (found,) = importances(np.full(8, 0.9), parameters, 0.05)
    assert (found.name, found.importance, found.clear) == ("depth", 0, False)


def test_an_effect_that_one_fold_makes_is_not_clear():
    depth = np.arange(20.0)

    def clear_in(slopes):
        runs = [Evidence(np.mean(slopes) * d, folds=np.multiply(slopes, d)) for d in depth]
        return clear([run.value for run in runs], {"depth": depth.tolist()}, errors_by_block(runs))

    assert clear_in([5, -1, 0, 1, -1]) == []
    assert clear_in([5, 4, 5, 6, 5]) == ["depth"]


def test_a_leader_that_is_far_ahead_keeps_its_figure(generator):
    runs = runs_of(generator, [0.7] * 9 + [0.9])
    expected = expected_of_leader(runs, False, "0 to 1", 0.95)
    assert expected.value == pytest.approx(runs[-1].value, abs=0.001)
    assert expected.low < 0.9 < expected.high


def test_of_equal_errors_the_lowest_is_put_back_among_them(generator):
    runs = [mean_of(errors) for errors in generator.exponential(2, (40, 1000))]
    expected = expected_of_leader(runs, True, "0 and up", 0.95)
    assert min(run.value for run in runs) + 0.05 < expected.value
    assert expected.low < 2 < expected.high


@pytest.mark.slow
def test_error_rates_among_forty_equal_runs(generator):
    leaders, false = [], []
    for _ in range(200):
        search = random_search(generator, 40)
        own = luck_shared_by_similar_runs(generator, search, 2000)
        runs = runs_of(generator, np.full(40, 0.85), own=own)
        leaders.append(expected_of_leader(runs, False, "0 to 1", 0.95))
        false.append(bool(clear([run.value for run in runs], search, errors_by_block(runs))))
    assert np.mean([leader.value for leader in leaders]) == pytest.approx(0.85, abs=0.003)
    assert np.mean([leader.low <= 0.85 <= leader.high for leader in leaders]) >= 0.92
    assert np.mean(false) <= 0.06
