"""Finding the versions at which a history got worse."""

import numpy as np
import pytest

from reportgen.inference.evidence import Evidence
from reportgen.inference.tracking.errors_by_block import errors_by_block
from reportgen.inference.tracking.regressions import find_regressions, usual_retraining
from reportgen.inference.variance import Variance
from tests.tracking.simulated import gains_of, mean_of, right_or_wrong

LEAST = usual_retraining(0.85, "0 to 1")


def search(accuracies, seed=0, **design):
    return find_regressions(
        gains_of(np.random.default_rng(seed), accuracies, **design), 0.05, LEAST
    )


def flagged(accuracies, seed=0, **design):
    return [each.version for each in search(accuracies, seed, **design).found]


def test_errors_by_block_give_the_covariance_of_means():
    right = right_or_wrong(np.random.default_rng(0), [0.7, 0.8, 0.9], rows=100)
    errors = errors_by_block([mean_of(each) for each in right])
    assert errors @ errors.T == pytest.approx(np.cov(right) / 100)


@pytest.mark.parametrize(
    ("accuracies", "versions"),
    [
        ([0.85, 0.85, 0.8], [2]),
        ([0.85] * 7 + [0.81] * 5, [7]),
        ([0.85] * 10 + [0.81] * 10 + [0.77] * 10, [10, 20]),
        ([0.85] * 8 + [0.8] * 2 + [0.85] * 4, [8]),
        ([0.7, 0.72, 0.74, 0.76, 0.78, 0.8, 0.75, 0.77, 0.79, 0.81, 0.83, 0.85], [6]),
        ([0.85] * 199 + [0.8], [199]),
        (np.linspace(0.7, 0.9, 30), []),
    ],
)
def test_breaks_are_put_at_their_versions(accuracies, versions):
    assert flagged(accuracies) == versions


def test_a_break_has_its_size_and_is_not_gradual():
    (found,) = search([0.85] * 7 + [0.81] * 5).found
    assert (found.fall, found.gradual) == (pytest.approx(0.04, abs=0.012), False)


def test_slow_drift_is_found_though_no_step_shows_it():
    gains = gains_of(np.random.default_rng(0), np.linspace(0.85, 0.83, 40), retraining=0.001)
    assert min(gain.value for gain in gains) > -0.015
    assert find_regressions(gains, 0.05).found


def test_an_even_decline_is_gradual():
    noise = mean_of(np.tile([0.04, -0.04, 0, 0], 25)).jackknife
    found = find_regressions([Evidence(-0.004, jackknife=noise * 0.1)] * 5, 0.05, 0.003).found
    assert [(each.first, each.version, each.last, each.gradual) for each in found] == [
        (0, 3, 5, True)
    ]


def test_no_window_spans_a_step_with_no_shared_rows():
    gains = gains_of(np.random.default_rng(0), [0.85] * 6 + [0.7] * 4 + [0.65] * 4)
    gains[5] = None
    (found,) = find_regressions(gains, 0.05).found
    assert (found.version, found.first >= 6) == (10, True)


def test_repeated_versions_do_not_hide_the_noise_of_retraining():
    gains = gains_of(np.random.default_rng(0), [0.85] * 14 + [0.75], retraining=0.01)
    same = mean_of(np.zeros(3000))
    padded = find_regressions([step for gain in gains for step in (same, same, gain)], 0.05)
    assert padded.retraining == find_regressions(gains, 0.05).retraining > 0.004
    assert [each.version for each in padded.found] == [42]


@pytest.mark.parametrize(
    "gains", [[], [None], [Evidence(-0.3)], [Evidence(np.nan)], [mean_of(np.zeros(100))]]
)
def test_nothing_is_claimed_without_evidence(gains):
    assert find_regressions(gains, 0.05).found == []


def test_retraining_noise_is_assumed_under_ten_versions_and_else_estimated():
    few, many = search([0.85] * 9, rows=50_000), search([0.85] * 100, retraining=0.01)
    assert (few.assumed, few.retraining) == (True, pytest.approx(LEAST))
    assert (many.assumed, many.retraining) == (False, pytest.approx(0.01, rel=0.3))


def test_seeds_show_the_noise_of_retraining():
    gain = Evidence(-0.03, jackknife=np.tile([1e-4, -1e-4], 50), seeds=Variance(0.03, 8))
    assert find_regressions([gain], 0.05).found == []


@pytest.mark.slow
@pytest.mark.parametrize("versions", [5, 12, 30])
def test_error_rates(versions):
    flat, place = np.full(versions, 0.85), np.arange(versions)
    for changed_at in (None, versions // 2):
        false = [bool(flagged(flat, seed, changed_at=changed_at)) for seed in range(200)]
        assert np.mean(false) <= 0.06
    drops = {seed: 1 + seed % (versions - 1) for seed in range(100)}
    exact = [flagged(flat - 0.04 * (place >= at), seed) == [at] for seed, at in drops.items()]
    assert np.mean(exact) >= 0.9
