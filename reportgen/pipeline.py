"""From a config to its evaluation, in memory or on a cluster."""

from collections.abc import Callable

from reportgen.config.schema import Config
from reportgen.evaluation.evaluator import evaluate
from reportgen.evaluation.results import Evaluation
from reportgen.reading.assembly import read_predictions


def evaluated(config: Config, progress: Callable[[str], None] | None = None) -> Evaluation:
    """Read and evaluate the models. `progress` is told of each step in a few words."""
    tell = progress or (lambda status: None)
    tell("Reading")
    predictions = read_predictions(config)
    tell("Evaluating")
    return evaluate(config, predictions)
