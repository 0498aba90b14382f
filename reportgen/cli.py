"""Commands and their arguments. Each imports what it needs, so that --help is quick."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from reportgen.commands.pdf_worker import pdf_worker
from reportgen.errors import ReportgenError
from reportgen.words import FORMATS, did_you_mean, printable, quote

NOT_CLEARED, STOPPED, INTERRUPTED = 1, 2, 130


class NotCleared(Exception):
    """Holds the text of each requirement that did not pass."""


app = Typer(
    help="Compare machine-learning models, and say which to choose.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Files = Annotated[list[str], Argument(metavar="FILE...", help="One result file a model.")]
Folder = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="The folder for the report.")
]
NewFile = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The config to write.")]
Formats = Annotated[str, Option("--formats", "-f", metavar="LIST", help="The formats to write.")]
Check = Annotated[bool, Option("--check", help="Exit with 1 unless every requirement passes.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors.")]
Task = Annotated[str | None, Option(metavar="T", help="Such as binary, multiclass or regression.")]
Context = Annotated[
    str | None, Option(metavar="C", help="precision-first, recall-first or balanced.")
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The class to detect.")]
Truth = Annotated[str | None, Option(metavar="FILE", help="A file of the actual values.")]
Id = Annotated[str | None, Option("--id", metavar="COL", help="The column of row ids.")]
Actual = Annotated[str | None, Option(metavar="COL", help="The column of actual values.")]
Predicted = Annotated[str | None, Option(metavar="COL", help="The column of predictions.")]
Score = Annotated[str | None, Option(metavar="COL", help="The positive class's score.")]
Slices = Annotated[
    list[str] | None, Option("--slice", metavar="COL", help="Compare in each of its values.")
]
ALL_FORMATS = ",".join(FORMATS)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"reportgen {version('reportgen')}")
        raise Exit


Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
]


@app.callback()
def options(version: Version = False) -> None:
    pass


def _formats(written: str) -> list[str]:
    names = [name.strip().lower() for name in written.split(",")]
    for name in names:
        if name not in FORMATS:
            raise ReportgenError(f"{quote(name)} is not a format. {did_you_mean(name, FORMATS)}")
    return list(dict.fromkeys(names))


@app.command()
def build(
    config: Annotated[Path, Argument(help="A YAML config.")],
    output: Folder = None,
    formats: Formats = ALL_FORMATS,
    check: Check = False,
    quiet: Quiet = False,
) -> None:
    """Write the report that a config describes."""
    wanted = _formats(formats)
    with pdf_worker(wanted) as make_pdf:
        from reportgen.commands.reporting import write_report
        from reportgen.config.loading import load_config
        from reportgen.tasks.registry import vocabulary

        settings = load_config(config, vocabulary())
        configured = settings.output and settings.folder / settings.output.expanduser()
        if check and not settings.require:
            raise ReportgenError(f"--check has nothing to check. Add `require` to {config}.")
        folder = output or configured or Path("reports", config.stem)
        judged = write_report(settings, folder, wanted, make_pdf, quiet).requirements
    if check and (blocking := [result.text for result in judged if result.blocks]):
        raise NotCleared(*blocking)


@app.command()
def compare(
    files: Files,
    output: Folder = None,
    formats: Formats = ALL_FORMATS,
    task: Task = None,
    context: Context = None,
    positive: Positive = None,
    truth: Truth = None,
    id_column: Id = None,
    actual: Actual = None,
    predicted: Predicted = None,
    score: Score = None,
    slices: Slices = None,
    quiet: Quiet = False,
) -> None:
    """Compare result files, with no config. The first is the baseline."""
    columns = {"id": id_column, "actual": actual, "predicted": predicted, "score": score}
    keys = {"task": task, "context": context, "positive": positive, "truth": truth}
    wanted = _formats(formats)
    with pdf_worker(wanted) as make_pdf:
        from reportgen.commands.reporting import write_report
        from reportgen.config.loading import make_config
        from reportgen.tasks.registry import vocabulary

        given = {"models": files, "columns": columns, "slices": slices, **keys}
        settings = make_config(given, vocabulary())
        write_report(settings, output or Path("reports", "compare"), wanted, make_pdf, quiet)


@app.command()
def init(
    files: Files,
    output: NewFile = Path("reportgen.yaml"),
    task: Task = None,
    context: Context = None,
    positive: Positive = None,
    truth: Truth = None,
    id_column: Id = None,
    actual: Actual = None,
    predicted: Predicted = None,
    score: Score = None,
) -> None:
    """Write a commented config for these files. It never overwrites one."""
    from reportgen.commands.starter import write_starter
    from reportgen.config.loading import make_config
    from reportgen.tasks.registry import vocabulary

    columns = {"id": id_column, "actual": actual, "predicted": predicted, "score": score}
    keys = {"task": task, "context": context, "positive": positive, "truth": truth}
    write_starter(make_config({"models": files, "columns": columns, **keys}, vocabulary()), output)


@app.command()
def metrics() -> None:
    """List the metrics: name, task, direction and meaning."""
    from reportgen.commands.listing import print_metrics

    print_metrics()


@app.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    import json

    from reportgen.config.loading import json_schema
    from reportgen.tasks.registry import vocabulary

    print(json.dumps(json_schema(vocabulary()), indent=2))


def _tune_process() -> None:
    # Models are evaluated in threads already, and OpenBLAS's own would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly every object lives to the end, so searching often for garbage is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main() -> None:
    _tune_process()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        app()
    except NotCleared as unmet:
        print(*(f"Not met: {printable(text)}" for text in unmet.args), sep="\n", file=sys.stderr)
        sys.exit(NOT_CLEARED)
    except ReportgenError as error:
        lines = map(printable, str(error).split("\n"))
        print("Error:", "\n".join(lines), file=sys.stderr)
        sys.exit(STOPPED)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            print("Interrupted.", file=sys.stderr, flush=True)
            os._exit(INTERRUPTED)  # A usual exit would wait for the threads that are still at work.
        # Typer and rich exit with 1 on a closed pipe, and 1 must have one meaning.
        sys.exit(STOPPED if stop.code == 1 else stop.code)
    except Exception:
        import traceback

        traceback.print_exc()
        print("Error: this is a fault in reportgen. Please report the text above.", file=sys.stderr)
        sys.exit(STOPPED)
