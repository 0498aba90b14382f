"""A competition's solution among its submissions, as the shell's `*.csv` lists it."""

from collections.abc import Callable
from pathlib import Path

from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.roles import model_roles
from reportgen.reading.formats.trec import QRELS
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.table import Table

TRUTH_NAMES = {"solution", "solutions", "truth", "groundtruth", "answers", "testlabels", "ytest"}


def without_solution(
    config: Config, models: list[ModelSource], open_table: Callable[[ModelSource, str], Table]
) -> list[ModelSource]:
    """The `truth` file is no model, unless it holds predictions too."""

    def is_solution(model: ModelSource) -> bool:
        path = model.entry.file
        if not isinstance(path, Path) or model.revision or len(models) < 2:
            return False
        if config.truth is None:
            named = folded(path.name.partition(".")[0]) in TRUTH_NAMES
        else:
            named = isinstance(config.truth, Path) and (
                (config.folder / path).resolve() == (config.folder / config.truth).resolve()
            )
        if not (named or (config.truth is None and "qrel" in path.name.lower())):
            return False
        table = open_table(model, model.name)
        if table.names == list(QRELS) or not named or len(table.names) > 2:
            return table.names == list(QRELS)
        return not model_roles(table, Columns(), [], set()).answers

    solution = next(filter(is_solution, models), None)
    if solution and config.truth is None:
        path = str(solution.entry.file)
        cause = f"{path} is among the models’ files, but has no predictions beside actual values."
        raise NeedsSettings(cause, "it holds the actual values", {"truth": path})
    return [model for model in models if model is not solution]
