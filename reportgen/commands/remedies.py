"""From a refusal to all the settings that it takes to read the files."""

from reportgen.commands.credentials import LEFT_OUT
from reportgen.commands.flags import Request
from reportgen.config.loading import make_config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.pipeline.run import read_in_memory
from reportgen.tasks.registry import vocabulary
from reportgen.words import join

MOST_TRIES = 6


def with_command(error: NeedsSettings, request: Request, name: str) -> ReportgenError:
    """The files are read again with each suggestion, so that one command answers every question.

    Those for a cluster are not, since they may not fit in this process.
    """
    assumptions, then = [error.assumption], ""
    request = request.with_settings(error.settings)
    for _ in range(MOST_TRIES):
        try:
            config = make_config(request.config_keys(), vocabulary())
            if not config.scheduler:
                read_in_memory(config)
        except NeedsSettings as further:
            if (settled := request.with_settings(further.settings)) != request:
                request = settled
                assumptions.append(further.assumption)
                continue
            then = f"\nThere is also this to settle: {further.cause}"
        except ReportgenError as further:
            then = f"\nThere is also this to settle: {further}"
        break
    if request.public() != request:
        then += f"\n{LEFT_OUT}"
    given = join(dict.fromkeys(assumptions), most=MOST_TRIES + 1)
    return ReportgenError(f"{error.cause}{then}\nIf {given}, run:\n{request.command(name)}")
