"""Compare machine-learning models and say which to choose."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.api import Report, build, compare
    from reportgen.tasks.user_metrics import metric

__all__ = ["Report", "ReportgenError", "build", "compare", "metric"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `reportgen --help` waits for no numerical library.
    if name in __all__:
        home = "reportgen.tasks.user_metrics" if name == "metric" else "reportgen.api"
        return getattr(import_module(home), name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
