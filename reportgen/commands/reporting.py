"""From a config to the files on disk, with progress on a terminal."""

import warnings
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.errors import MissingFont, NoPdfLibrary
from reportgen.evaluation.results import Evaluation
from reportgen.pipeline.run import present, run_study
from reportgen.processes import Start
from reportgen.rendering.document import Document
from reportgen.rendering.formats.terminal import new_console, print_findings, print_summary, say
from reportgen.rendering.saving import check_not_among_parts, save_report


def warn(text: str) -> None:
    say(new_console(stderr=True), f"Warning: {text}", "yellow")


def write_report(
    config: Config, folder: Path, formats: list[str], start: Start, quiet: bool
) -> Evaluation:
    out, errors = new_console(quiet=quiet), new_console(stderr=True, quiet=quiet)
    check_not_among_parts(config, [folder / f"report.{suffix}" for suffix in formats])
    contents: dict[Path, bytes] = {}
    no_pdf = None
    with errors.status("Reading") as progress, warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", MissingFont)
        evaluation = run_study(config, progress.update)
        document = Document(present(evaluation), start)
        for suffix in formats:
            progress.update(f"Rendering report.{suffix}")
            try:
                contents[folder / f"report.{suffix}"] = document.render(suffix)
            except NoPdfLibrary as error:
                no_pdf = error
    unknown = save_report(document, folder, contents)
    print_summary(out, document.presenter)
    print_findings(errors, evaluation)
    for warning in warned:
        warn(str(warning.message))
    for path in contents:
        say(out, f"Wrote {path}")
    for path in unknown:
        warn(f"{path} is not of this report, and is left as it was.")
    if no_pdf:
        raise no_pdf
    return evaluation
