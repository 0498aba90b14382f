"""Predictions written as parts, and evaluated both ways."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import reportgen
from tests.helpers import all_numbers, close, report

SHARES_THE_CLUSTER = pytest.mark.xdist_group("cluster")


def write_parts(folder, frame, parts=2, seed=None):
    """In the frame's order or, given a seed, shuffled."""
    folder.mkdir(parents=True)
    rows = np.arange(len(frame))
    rows = rows if seed is None else np.random.default_rng(seed).permutation(rows)
    for number, own in enumerate(np.array_split(rows, parts)):
        path = folder / f"part.{number}.parquet"
        frame.iloc[own].to_parquet(path, index=False, row_group_size=max(len(own) // 3, 1))
    return folder


@dataclass
class Runner:
    address: str
    folder: Path

    def written(self, frames):
        """Each model gets its own row order and number of parts. The first keeps its order."""
        return {
            name: write_parts(self.folder / name, frame, 2 + place % 2, place or None)
            for place, (name, frame) in enumerate(frames.items())
        }

    def cluster(self, models, **config):
        return report(models, scheduler=self.address, **config)

    def both(self, models, **config):
        """The cluster's report, and the one made in memory."""
        return self.cluster(models, **config), report(models, **config)

    def refusal(self, models, **config):
        with pytest.raises(reportgen.ReportgenError) as refused:
            self.cluster(models, **config)
        return str(refused.value)


def from_blocks(result):
    """Every figure, and every interval but those that need aligned rows."""
    needing_rows = {"tango", "delong"}
    skipped = {
        (own["name"], metric)
        for own in result["models"]
        for metric, figure in own["metrics"].items()
        if figure["method"] in needing_rows
    }
    skipped |= {
        (c["model"], c["against"], c["metric"])
        for c in result["comparisons"]
        if c["method"] in needing_rows
    }
    return {
        key: number
        for key, number in all_numbers(result).items()
        if key[-1] in ("value", "difference") or key[:-1] not in skipped
    }


def assert_same_numbers(ours, expected):
    wanted = from_blocks(expected)
    found = all_numbers(ours)
    assert {key: found[key] for key in wanted} == close(wanted, 1e-7)


def assert_same_report(ours, expected):
    assert_same_numbers(ours, expected)
    for key in ("task", "classes", "positive", "rows", "groups", "weighted", "paired"):
        assert ours[key] == expected[key]
    for key in ("slices", "target_ranges"):
        for part, wanted in zip(ours[key], expected[key], strict=True):
            assert [part[k] for k in ("value", "rows", "too_small")] == [
                wanted[k] for k in ("value", "rows", "too_small")
            ]
            assert_same_numbers(part, wanted)
    trivial = [{name: own["value"] for name, own in r["trivial"].items()} for r in (ours, expected)]
    assert trivial[0] == close(trivial[1])
    for own, wanted in zip(ours["models"], expected["models"], strict=True):
        assert own["threshold"] == wanted["threshold"]
        assert own["calibration"] == close(wanted["calibration"])
    for key in ("outcome", "leader", "best"):
        assert ours["verdict"][key] == expected["verdict"][key]
    assert findings(ours) == findings(expected)


def findings(result):
    by_join_or_bins = ("new-errors", "scores-binned")
    return [own["text"] for own in result["findings"] if own["code"] not in by_join_or_bins]
