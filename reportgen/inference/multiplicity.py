"""Corrections for asking many questions of the same data."""

from collections.abc import Sequence

import numpy as np


def holm(p_values: Sequence[float], alpha: float) -> list[bool]:
    """Which tests pass, with at most alpha's chance of any false one."""
    passed = [False] * len(p_values)
    for rank, index in enumerate(np.argsort(p_values)):
        if p_values[index] >= alpha / (len(p_values) - rank):
            break
        passed[index] = True
    return passed


def benjamini_hochberg(p_values: Sequence[float], alpha: float) -> list[bool]:
    """Which tests pass, with false ones expected to be at most alpha of them."""
    ascending = np.sort(p_values)
    passing = ascending[ascending < alpha * np.arange(1, len(p_values) + 1) / max(len(p_values), 1)]
    return [bool(len(passing) and p_value <= passing[-1]) for p_value in p_values]
