import pytest

from reportgen.engine.cluster import local_cluster
from tests.cluster.support import Runner


@pytest.fixture(scope="session")
def cluster():
    """A real scheduler with two worker processes, on loopback."""
    with local_cluster(workers=2) as started:
        yield started


@pytest.fixture
def on(cluster, tmp_path):
    return Runner(cluster.scheduler_address, tmp_path)
