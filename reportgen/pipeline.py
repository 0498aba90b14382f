"""From a config to its evaluation, in memory or on a cluster."""

from collections.abc import Callable
from importlib.util import find_spec

from reportgen.cluster.capacity import INSTALL, check_fits, out_of_memory
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.evaluation.evaluator import evaluate
from reportgen.evaluation.results import Evaluation
from reportgen.reading.assembly import read_predictions

Progress = Callable[[str], None]


def evaluated(config: Config, progress: Progress | None = None) -> Evaluation:
    """Read and evaluate the models. `progress` is told of each step in a few words."""
    tell = progress or (lambda status: None)
    if config.scheduler and any(model.file is not None for model in config.models):
        return _on_cluster(config, tell)
    check_fits(config)
    try:
        return _in_memory(config, tell)
    except (MemoryError, ReportgenError) as error:
        # Arrow's lack of memory arrives as a file that could not be read.
        if isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError):
            raise out_of_memory() from None
        raise


def _in_memory(config: Config, tell: Progress) -> Evaluation:
    tell("Reading")
    predictions = read_predictions(config)
    tell("Evaluating")
    return evaluate(config, predictions)


def _on_cluster(config: Config, tell: Progress) -> Evaluation:
    if not all(map(find_spec, ("distributed", "fsspec"))):
        raise config.mistake(("scheduler",), f"`scheduler` needs Dask. {INSTALL}")
    from reportgen.cluster.assembly import read_parts
    from reportgen.cluster.engine import connected

    assert config.scheduler is not None
    with connected(config.scheduler, tell) as engine:
        return evaluate(config, *read_parts(engine, config))
