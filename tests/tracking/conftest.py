from tests.reading.conftest import write  # noqa: F401
