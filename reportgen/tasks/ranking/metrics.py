"""The metrics of a ranking, and each query's value of one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.metric import Metric
from reportgen.tasks.items.metrics import item_mean


@dataclass(frozen=True, eq=False)
class Hits:
    """The judged items of some lists, in order of query and then of rank. Ranks count from 1."""

    query: Array
    rank: Array
    grade: Array
    # The length of each query's list.
    lengths: Array

    def total(self, values: Array, depth: float) -> Array:
        return np.bincount(self.query, np.where(self.rank <= depth, values, 0), len(self.lengths))

    @cached_property
    def relevant(self) -> Array:
        return np.asarray(self.grade > 0)

    @cached_property
    def relevant_so_far(self) -> Array:
        running = np.cumsum(self.relevant)
        return np.asarray(running - (running - self.relevant)[self.query.searchsorted(self.query)])

    def gain(self, depth: float) -> Array:
        return self.total(self.grade.clip(0) / np.log2(self.rank + 1), depth)


# From a run's hits, those of the ideal ranking, and the depth.
Formula = Callable[[Hits, Hits, float], Array]


def _of_all_relevant(values: Array, ideal: Hits) -> Array:
    return ratio(values, ideal.total(ideal.relevant, np.inf))


def _average_precision(run: Hits, ideal: Hits, depth: float) -> Array:
    return _of_all_relevant(run.total(run.relevant * run.relevant_so_far / run.rank, depth), ideal)


def _reciprocal_rank(run: Hits, ideal: Hits, depth: float) -> Array:
    return run.total((run.relevant & (run.relevant_so_far == 1)) / run.rank, depth)


def _judged(run: Hits, ideal: Hits, depth: float) -> Array:
    return ratio(run.total(np.ones(len(run.rank)), depth), np.minimum(run.lengths, depth))


class Family(NamedTuple):
    label: str
    # With {} for the results that count.
    meaning: str
    formula: Formula
    needs_depth: bool = True


FAMILIES = {
    "ndcg": Family(
        "nDCG",
        "The relevance of {}, with the top counting most, as a share of the best possible.",
        lambda run, ideal, depth: ratio(run.gain(depth), ideal.gain(depth)),
        needs_depth=False,
    ),
    "precision": Family(
        "Precision",
        "The share of {} that are relevant.",
        lambda run, ideal, depth: run.total(run.relevant, depth) / depth,
    ),
    "recall": Family(
        "Recall",
        "The share of all relevant items that are among {}.",
        lambda run, ideal, depth: _of_all_relevant(run.total(run.relevant, depth), ideal),
    ),
    "map": Family(
        "MAP",
        "The precision at each relevant item among {}, averaged over all relevant items.",
        _average_precision,
        needs_depth=False,
    ),
    "mrr": Family(
        "MRR",
        "One over the rank of the first relevant item among {}.",
        _reciprocal_rank,
        needs_depth=False,
    ),
    "judged": Family("Judged", "The share of {} that anyone has judged.", _judged),
}
_SPELLINGS = {"p": "precision", "r": "recall", "ndcg_cut": "ndcg", "recip_rank": "mrr"}
_NAME = re.compile(r"(?P<family>[a-z_]+?)(?:_?(?:@|_at)_?(?P<depth>[1-9]\d{0,5}))?")


def family_and_depth(name: str) -> tuple[str, int | None]:
    family, _, depth = name.partition("@")
    return family, int(depth) if depth else None


def per_query(name: str, run: Hits, ideal: Hits) -> Array:
    """A query with nothing relevant, or with no list, scores 0."""
    family, depth = family_and_depth(name)
    return np.nan_to_num(FAMILIES[family].formula(run, ideal, depth or np.inf)).clip(0, 1)


def at_any_depth(written: str) -> Metric | None:
    found = _NAME.fullmatch(re.sub(r"^(ndcg_cut|p)[_.](?=\d)", r"\1@", written))
    name = found and _SPELLINGS.get(found["family"], found["family"])
    if not (found and name in FAMILIES) or (FAMILIES[name].needs_depth and not found["depth"]):
        return None
    at, family = f"@{found['depth']}" if found["depth"] else "", FAMILIES[name]
    meaning = family.meaning.format(f"the first {found['depth']} results" if at else "the results")
    metric = item_mean(name + at, label=family.label + at, meaning=meaning)
    return replace(metric, better="neither") if name == "judged" else metric


_USUAL = "ndcg@10", "precision@10", "recall@100", "map", "mrr", "judged@10"
CATALOGUE = Catalogue.of("ranking", filter(None, map(at_any_depth, _USUAL)), at_any_depth)
