"""From a refusal to all the settings that it takes to read the files."""

from reportgen.commands.flags import Request
from reportgen.config.loading import make_config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.test_sets.reader import read_test_sets
from reportgen.tasks.registry import TASKS, vocabulary
from reportgen.words import join

MOST_TRIES = 6


def with_command(error: NeedsSettings, request: Request, name: str) -> ReportgenError:
    """The files are read again with each suggestion, so that one command answers every question."""
    assumptions, then = [error.assumption], ""
    request = request.with_settings(error.settings)
    for _ in range(MOST_TRIES):
        try:
            read_test_sets(make_config(request.config_keys(), vocabulary()), TASKS)
        except NeedsSettings as further:
            if (settled := request.with_settings(further.settings)) != request:
                request = settled
                assumptions.append(further.assumption)
                continue
            then = f"\nThere is also this to settle: {further.cause}"
        except ReportgenError as further:
            then = f"\nThere is also this to settle: {further}"
        break
    given = join(dict.fromkeys(assumptions), most=MOST_TRIES + 1)
    return ReportgenError(f"{error.cause}{then}\nIf {given}, run:\n{request.command(name)}")
