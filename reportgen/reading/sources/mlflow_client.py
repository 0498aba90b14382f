"""What the worker's modules share. Like them, it runs in the worker's process."""

from collections.abc import Callable, Iterator
from typing import Any


class Refusal(Exception):
    """Its arguments are a kind that mlflow_runs.py has words for, and the names to list."""


def pages(search: Callable[..., Any]) -> Iterator[Any]:
    page = search()
    yield from page
    while page.token:
        page = search(page_token=page.token)
        yield from page
