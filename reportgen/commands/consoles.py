"""Standard output and standard error."""

from rich.console import Console

WIDTH_WHEN_PIPED = 160


def console(stderr: bool = False, quiet: bool = False) -> Console:
    made = Console(stderr=stderr, quiet=quiet, highlight=False)
    if not made.is_terminal:
        made.width = WIDTH_WHEN_PIPED
    return made
