"""lm-evaluation-harness: a results_TIME.json, and a samples_TASK_TIME.jsonl for each task."""

import glob
import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.config.limits import check_depth
from reportgen.errors import ReportgenError
from reportgen.reading.formats.streams import TextFile
from reportgen.reading.formats.suites.log import Item, Log, as_text, understood
from reportgen.words import quote_all

TOOL = "lm-evaluation-harness"
_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.:-]*\d)"
SAMPLES, RESULTS = (
    re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl"),
    re.compile(rf"results_{_TIME}\.json"),
)
# What the harness logs for these is an input to a figure of all items, and no score.
NOT_MEANS = re.compile("perplexity|bits_per_byte")


def samples_at(path: Path, name: str) -> list[Path]:
    """The files of samples that a folder holds, or that a file stands for."""
    if path.is_dir():
        found = [file for file in path.rglob("samples_*.jsonl") if SAMPLES.fullmatch(file.name)]
        if not found and any(RESULTS.fullmatch(file.name) for file in path.rglob("results_*.json")):
            raise ReportgenError(
                f"{name} has results of {TOOL}, but no samples. Run it with --log_samples."
            )
        return found
    if results := RESULTS.fullmatch(path.name):
        return list(path.parent.glob(f"samples_*_{glob.escape(results['time'])}.jsonl"))
    if path.suffix != ".jsonl":
        return []
    with path.open("rb") as stream:
        first = stream.readline(2**24)
    return [path] * (b'"doc_id"' in first and b'"filtered_resps"' in first)


def read_samples(path: Path, name: str) -> Log:
    named = SAMPLES.fullmatch(path.name)
    task, time = (named["task"], named["time"]) if named else ("", "")
    beside = [file for file in [path.with_name(f"results_{time}.json")] if file.is_file()]
    with understood(name, TOOL):
        results = json.loads(beside[0].read_bytes()) if beside else {}
        lines = TextFile(path, name, "utf-8").lines()
        records = [json.loads(line) for line in lines if line.strip()]
        items, skipped = _items(records, results, task)
        higher = results.get("higher_is_better", {}).get(task, {})
        stated = results.get("n-samples", {}).get(task, {}).get("effective", len(items))
        notes = [f"Not read, as they are no means over items: {quote_all(skipped)}."] * bool(
            skipped
        )
        if stated != len(items):
            notes.append(
                f"The samples of {task} hold {len(items):,} of the {stated:,} items that were run."
            )
        check_depth([item.fields for item in items], name)
        names = {value for item in items for value in item.values}
        lower = frozenset(value for value in names if higher.get(value.partition(",")[0]) is False)
        model = results.get("model_name") or (path.resolve().parent.name if named else path.stem)
    return Log((path, *beside), str(model), task, time, items, lower, tuple(notes))


def _items(records: list[Any], results: Any, task: str) -> tuple[list[Item], list[str]]:
    """A document has a record for each filter. With several, a value is named `metric,filter`."""
    reported = results.get("results", {}).get(task, {})
    listed = list(dict.fromkeys(key.partition(",")[2] for key in reported if "," in key))
    turns: Counter[str] = Counter()
    filters = []
    for record in records:
        # Older versions do not name a record's filter, and log one after the other.
        turn = turns[str(record["doc_id"])]
        turns[str(record["doc_id"])] += 1
        filters.append(record.get("filter") or [*listed[turn:], f"filter {turn + 1}"][0])
    declared = results.get("configs", {}).get(task, {}).get("metric_list") or []
    pooled = {each["metric"] for each in declared if each.get("aggregation", "mean") != "mean"}
    items: dict[str, Item] = {}
    skipped: dict[str, None] = {}
    several = len(set(filters)) > 1
    for record, by in zip(records, filters, strict=True):
        item = items.setdefault(str(record["doc_id"]), _item(record))
        numbers = (
            k
            for k, v in record.items()
            if isinstance(v, int | float) and k not in ("doc_id", "target")
        )
        for metric in record.get("metrics") or numbers:
            value, column = record.get(metric), f"{metric},{by}" if several else metric
            if metric in pooled or NOT_MEANS.search(metric) or isinstance(value, list | dict | str):
                skipped[metric] = None
            elif column in item.values:
                raise ValueError(f"document {item.id} is there twice")
            else:
                item.values[column] = float("nan" if value is None else value)
    return list(items.values()), list(skipped)


def _item(record: Any) -> Item:
    doc, answers = record.get("doc"), record.get("filtered_resps") or [""]
    fields = doc if isinstance(doc, dict) else {"text": doc}
    texts = [value for value in fields.values() if isinstance(value, str)]
    item = Item(
        str(record["doc_id"]),
        {},
        hash=as_text(record.get("doc_hash") or ""),
        prompt_hash=as_text(record.get("prompt_hash") or ""),
        text=next((text for text in texts if " " in text), as_text(doc)),
        fields=fields,
    )
    if not isinstance(answers[0], str):  # They are the likelihoods of the choices.
        return item
    return replace(item, answer=answers[0], no_answer=answers[0].strip() in ("", "[invalid]"))
