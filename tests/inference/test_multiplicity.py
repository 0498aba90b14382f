import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from reportgen.inference.multiplicity import benjamini_hochberg, holm
from tests.helpers import seeded

# No such p-value lies exactly on a cut-off.
P_VALUES = st.lists(
    st.integers(0, 100).map(lambda step: step / 1000 + 1e-7), min_size=1, max_size=8
)


@pytest.mark.parametrize(("ours", "method"), [(holm, "holm"), (benjamini_hochberg, "fdr_bh")])
@seeded(15)
@given(p_values=P_VALUES)
def test_against_statsmodels(ours, method, p_values):
    assert ours(p_values, 0.05) == multipletests(p_values, 0.05, method)[0].tolist()
