"""Commands and their arguments. Each imports what it needs, so that --help is quick."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from reportgen.commands.exits import NotCleared, run
from reportgen.commands.flags import Request, with_config_flags
from reportgen.commands.memory_caps import check_memory_caps
from reportgen.commands.ordering import order_warning
from reportgen.commands.render_worker import render_worker
from reportgen.commands.streams import output_failure
from reportgen.commands.tuning import tune_process
from reportgen.config.address import Address, is_url
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.words import FORMATS, did_you_mean, quote

app = Typer(
    help="Compare machine-learning models, and say which to choose.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Files = Annotated[
    list[str], Argument(metavar="FILE...", help="Result files, of one model or several.")
]
Folder = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="The folder for the report.")
]
NewFile = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The config to write.")]
Formats = Annotated[str, Option("--formats", "-f", metavar="LIST", help="Any of html,pdf,json,md.")]
Check = Annotated[bool, Option("--check", help="Exit with 1 unless every requirement passes.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors and warnings.")]
ALL_FORMATS = ",".join(FORMATS)


def _check_printed() -> None:
    """For a command whose result is what it prints."""
    if failure := output_failure():
        raise ReportgenError(f"Cannot write to standard output: {failure.strerror}.")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"reportgen {version('reportgen')}")
        _check_printed()
        raise Exit


Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
]


@app.callback()
def options(version: Version = False) -> None:
    check_memory_caps()


def _formats(written: str) -> list[str]:
    names = [name.strip().lower() for name in written.split(",")]
    for name in names:
        if name not in FORMATS:
            raise ReportgenError(f"{quote(name)} is not a format. {did_you_mean(name, FORMATS)}")
    return list(dict.fromkeys(names))


def _config_path(written: str) -> Path:
    if is_url(written):
        raise ReportgenError(f"{Address(written)} is a URL. Save the config, and give its path.")
    return Path(written)


@app.command()
def build(
    config: Annotated[Path, Argument(help="A YAML config.", parser=_config_path)],
    output: Folder = None,
    formats: Formats = ALL_FORMATS,
    check: Check = False,
    quiet: Quiet = False,
) -> None:
    """Write the report that a config describes."""
    wanted = _formats(formats)
    with render_worker(wanted) as start:
        from reportgen.commands.reporting import write_report
        from reportgen.config.fields import expand_home
        from reportgen.config.loading import load_config
        from reportgen.tasks.registry import vocabulary

        settings = load_config(config, vocabulary())
        configured = settings.output and settings.folder / expand_home(settings.output)
        if check and not settings.require:
            raise ReportgenError(f"--check has nothing to check. Add `require` to {config}.")
        folder = output or configured or Path("reports", config.stem)
        judged = write_report(settings, folder, wanted, start, quiet).requirements
    if check and (blocking := [result.text for result in judged if result.blocks]):
        raise NotCleared(*blocking)


@app.command()
@with_config_flags
def compare(
    files: Files,
    output: Folder = None,
    formats: Formats = ALL_FORMATS,
    quiet: Quiet = False,
    **flags: Any,
) -> None:
    """Compare result files, with no config. The first is the baseline."""
    wanted = _formats(formats)
    others = ["-o", str(output)] if output else []
    others += ["-f", formats] * (formats != ALL_FORMATS) + ["-q"] * quiet
    request = Request.from_flags(files, flags, *others)
    with render_worker(wanted) as start:
        from reportgen.commands.remedies import with_command
        from reportgen.commands.reporting import warn, write_report
        from reportgen.config.loading import make_config
        from reportgen.tasks.registry import vocabulary

        settings = make_config(request.config_keys(), vocabulary())
        try:
            write_report(settings, output or Path("reports", "compare"), wanted, start, quiet)
        except NeedsSettings as error:
            raise with_command(error, request, "compare") from None
        if warning := order_warning(files):
            warn(warning)


@app.command()
@with_config_flags
def init(files: Files, output: NewFile = Path("reportgen.yaml"), **flags: Any) -> None:
    """Write a commented config for these files. It never overwrites one."""
    from reportgen.commands.starter import write_starter

    write_starter(Request.from_flags(files, flags), output)


@app.command()
def metrics() -> None:
    """List the metrics: name, task, direction and meaning."""
    from reportgen.commands.listing import print_metrics

    print_metrics()
    _check_printed()


@app.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    import json

    from reportgen.config.json_schema import json_schema
    from reportgen.tasks.registry import vocabulary

    print(json.dumps(json_schema(vocabulary()), indent=2))
    _check_printed()


def command() -> None:
    tune_process()
    app()


def main() -> None:
    run(command)
