"""Predictions written as parts, and evaluated both ways."""

from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from tests.helpers import close, refused, report

SHARES_THE_CLUSTER = pytest.mark.xdist_group("cluster")
OF_THE_ENGINE = ("inputs", "scheduler")
PARTITIONS = 3


def write_parts(folder, frame, parts=2, seed=None):
    """In the frame's order or, given a seed, shuffled."""
    folder.mkdir(parents=True)
    rows = np.arange(len(frame))
    rows = rows if seed is None else np.random.default_rng(seed).permutation(rows)
    for number, own in enumerate(np.array_split(rows, parts)):
        path = folder / f"part.{number}.parquet"
        frame.iloc[own].to_parquet(path, index=False, row_group_size=max(len(own) // 3, 1))
    return folder


def in_partitions(count=PARTITIONS):
    """A context in which a cluster makes so many, however few the rows."""
    return mock.patch("reportgen.reading.parts.join.partitions_for", return_value=count)


@dataclass
class Runner:
    address: str
    folder: Path
    partitions: int = PARTITIONS

    def written(self, frames):
        """Each model gets its own row order and number of parts. The first keeps its order."""
        return {
            name: write_parts(self.folder / name, frame, 2 + place % 2, place or None)
            for place, (name, frame) in enumerate(frames.items())
        }

    def cluster(self, models, **config):
        with in_partitions(self.partitions):
            return report(models, scheduler=self.address, **config)

    def both(self, models, **config):
        """The cluster's report, and the one made in memory."""
        return self.cluster(models, **config), report(models, **config)

    def refusal(self, models, **config):
        return str(refused(self.cluster, models, **config))


def leaves(value, path=()):
    if not isinstance(value, dict | list) or not value:
        return {path: value}
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, own in inner for place, leaf in leaves(own, (*path, key)).items()}


def assert_same_report(ours, expected):
    """The whole JSON, but for the scheduler and the hashes of the inputs."""
    found, wanted = (leaves(_comparable(result)) for result in (ours, expected))
    assert found.keys() == wanted.keys(), found.keys() ^ wanted.keys()
    numbers = {path: close(own, 1e-7) for path, own in wanted.items() if isinstance(own, float)}
    wanted |= numbers
    unlike = {path: (own, wanted[path]) for path, own in found.items() if own != wanted[path]}
    assert not unlike, unlike


def _comparable(value):
    if isinstance(value, dict):
        return {key: _comparable(own) for key, own in value.items() if key not in OF_THE_ENGINE}
    if isinstance(value, list):
        return list(map(_comparable, value))
    return value
