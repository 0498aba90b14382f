"""What is written by hand for speed gives what the library gives."""

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from reportgen.metrics.distributions import bin_of, weight_in_bins
from reportgen.metrics.sums import SumTally
from reportgen.metrics.tally import Tallied
from reportgen.tasks.classification.analyses import _isotonic
from reportgen.tasks.classification.histograms import ScoreHistogram, bins_for


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_bins_are_those_of_a_binary_search(side, kind):
    noise = np.random.default_rng(0)
    values = noise.normal(size=120_000) * 10.0 ** noise.integers(-3, 3, 120_000)
    odd = [0.0, -0.0, 1e-50, -1e-50, 1e30, -1e30, np.inf, -np.inf]
    values = np.append(odd, values).astype(kind)
    for edges in (values[:60], values[8:60], [*values[8:60], 1e300, -1e-300]):
        edges = np.sort(bins_for(np.unique(edges).astype(float)))
        assert (bin_of(values, edges, side) == np.searchsorted(edges, values, side)).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_isotonic_fit_is_scipys(seed):
    noise = np.random.default_rng(seed)
    rows = noise.lognormal(0, 2, 2000)
    events = rows * (noise.random(2000) < np.linspace(0, 1, 2000) ** seed / 2)
    first, _, rates = _isotonic(ScoreHistogram(events, rows - events, np.arange(1999)))
    fitted = np.repeat(rates, np.diff(first, append=2000))
    assert fitted == pytest.approx(isotonic_regression(events / rows, weights=rows).x)


def test_a_sparse_tally_comes_back_whole():
    sums = np.random.default_rng(0).poisson(0.01, (400, 1000)).T * 0.5
    tallied = Tallied.from_blocks(SumTally(np.ones(1000), sums, None))
    assert (tallied.blocks.sums == sums).all()
    assert ((tallied + tallied).left_out.sums == 2 * (sums.sum(axis=0) - sums)).all()


@pytest.mark.parametrize("edges", [0, 1, 16_384, 16_385, 50_000])
def test_counts_in_bins_are_those_of_a_binary_search(edges):
    noise = np.random.default_rng(edges)
    values = noise.normal(size=30_000).round(3)
    edges = np.sort(np.append(noise.choice(values, edges), [np.inf, np.inf])[2:])
    expected = np.bincount(np.searchsorted(edges, values, "right"), minlength=len(edges) + 1)
    assert (weight_in_bins(values, None, edges) == expected).all()


@pytest.mark.parametrize("weight", [1, 1e-9, 1e12])
def test_blocks_that_are_alike_are_left_out_once(weight):
    noise = np.random.default_rng(0)
    counts = np.eye(40)[noise.integers(0, 40, 500)] * noise.integers(1, 3, (500, 1)) * weight
    positives, negatives = counts[:, None, :20], counts[:, None, 20:]
    tallied = Tallied.from_blocks(ScoreHistogram(positives, negatives, np.arange(19)))
    left_out, each = tallied.distinct_left_out()
    assert len(left_out.positives) == len(np.unique(counts, axis=0))
    assert (left_out.positives[each] == positives.sum(axis=0) - positives).all()
    assert (left_out.negatives[each] == negatives.sum(axis=0) - negatives).all()
