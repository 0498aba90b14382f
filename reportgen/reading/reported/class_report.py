"""scikit-learn's classification_report: as a map, as the text that it prints, or as a table."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from reportgen.config.limits import check_names
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.column_names import POSITIVE_OF_PAIR
from reportgen.reading.columns.labels import is_number, spelling
from reportgen.reading.reported.figures import PREFERRED, Reported, is_unknown
from reportgen.reading.reported.names import FILLERS, split_named, split_within, words_of
from reportgen.reading.reported.nested import from_keys, leaves
from reportgen.words import did_you_mean, quote

HEADINGS = ("precision", "recall", "f1-score", "support")
METRICS = ("precision", "recall", "f1", "support")
AVERAGE_ROWS = ("macro avg", "weighted avg", "micro avg", "samples avg", "avg / total")
_HEADER = re.compile(r"^.*precision\s+recall\s+f1-score\s+support\s*$", re.MULTILINE)
_NUMBER = re.compile(r"\d++\.?\d*|nan")
# How many lines above a report its title may be, past a rule or a line of figures.
TITLE_LINES = 4


def is_class_report(data: dict[Any, Any]) -> bool:
    rows = _class_rows(data).values()
    return bool(rows) and all(row.keys() == set(HEADINGS) for row in rows)


def printed_report(file: str, text: str) -> dict[str, Any] | None:
    """As the map that `output_dict` gives. Of several, the one that is titled as the test's."""
    above, *bodies = _HEADER.split(text)
    by_split = defaultdict(list)
    for body in bodies:
        report, below = _rows(body.splitlines())
        by_split[split_within(_title(above))].append(report)
        above = below
    if not by_split:
        return None
    chosen = next((by_split[split] for split in PREFERRED if split in by_split), None)
    if chosen is None:
        raise ReportgenError(
            f"By its title, {file} has only a report on training rows, which does not say how a "
            "model does on new rows. Give the test rows’ report."
        )
    if len(chosen) > 1:
        raise ReportgenError(
            f"{file} holds {len(chosen)} classification reports. Save each in a file of its own."
        )
    return chosen[0]


def _title(above: str) -> str:
    """The nearest line that names a split as a heading does, and not as `Training took 3 s`."""
    lines = [line for line in above.splitlines() if line.strip()]
    for line in reversed(lines[-TITLE_LINES:]):
        heading = FILLERS.intersection(words_of(line)) and not re.search(r"\d\W*$", line)
        if split_named(line) or (heading and split_within(line) != "unmarked"):
            return line
    return ""


def _rows(lines: list[str]) -> tuple[dict[str, Any], str]:
    """The report's rows, and the text that follows them."""
    report: dict[str, Any] = {}
    for place, line in enumerate(lines):
        label, *cells = line.strip().rsplit(maxsplit=len(HEADINGS)) or [""]
        numbers = len(cells) if all(map(_NUMBER.fullmatch, cells)) else 0
        if label == "accuracy" and numbers == 2:
            report[label] = cells[0]
        elif numbers == len(HEADINGS):
            report[label] = dict(zip(HEADINGS, cells, strict=True))
        elif line.strip():
            return report, "\n".join(lines[place:])
    return report, ""


def from_class_report(
    file: str, report: dict[str, Any], config: Config, known: Catalogue
) -> Reported:
    rows = _class_rows(report)
    check_names(rows, "class", file)
    classes = {
        label: {
            metric: float(str(row[heading]))
            for metric, heading in zip(METRICS, HEADINGS, strict=True)
            if is_number(str(row[heading])) and not is_unknown(str(row[heading]))
        }
        for label, row in rows.items()
    }
    found = from_keys(file, leaves(summarised(file, report, config)), known)
    if not found:
        raise ReportgenError(
            f"{file} has figures for each class, but no averages. Save the whole report, or name "
            "a class with `positive` (or --positive)."
        )
    positive = _positive(file, list(rows), config)
    meaning = "" if positive is None else f" Its positive class is {quote(positive)}."
    note = f"{file} is a classification report of {len(rows):,} classes.{meaning}"
    return replace(found[0], classes=classes, notes=(note, *found[0].notes))


def _class_rows(report: dict[Any, Any]) -> dict[str, dict[str, Any]]:
    return {
        spelling(str(label)): row
        for label, row in report.items()
        if isinstance(row, dict) and label not in (*AVERAGE_ROWS, "accuracy")
    }


def summarised(file: str, data: dict[Any, Any], config: Config) -> dict[Any, Any]:
    """With each report in it cut down to its averages and the positive class's figures."""
    if not is_class_report(data):
        maps = {key: value for key, value in data.items() if isinstance(value, dict)}
        return data | {key: summarised(file, value, config) for key, value in maps.items()}
    rows = _class_rows(data)
    overall = {key: value for key, value in data.items() if spelling(str(key)) not in rows}
    # A DataFrame of the report repeats the accuracy in every column.
    if isinstance(overall.get("accuracy"), dict):
        overall["accuracy"] = overall["accuracy"].get("f1-score")
    overall.pop("samples avg", None)
    if "avg / total" in overall:
        overall["weighted avg"] = overall.pop("avg / total")
    positive = _positive(file, list(rows), config)
    return overall if positive is None else rows[positive] | overall


def _positive(file: str, labels: list[str], config: Config) -> str | None:
    if config.positive is None:
        usual = POSITIVE_OF_PAIR.get(frozenset(label.lower() for label in labels))
        return next((label for label in labels if label.lower() == usual), None)
    named = spelling(config.positive)
    # A report may use the display names, where the predictions beside it use the values.
    pairs = [(spelling(value), spelling(name)) for value, name in (config.labels or {}).items()]
    twins = [label for pair in pairs if named in pair for label in pair]
    if found := [label for label in (named, *twins) if label in labels]:
        return found[0]
    problem = f"{file} has no class {quote(named)}. {did_you_mean(named, labels)}"
    raise config.mistake(("positive",), problem)
