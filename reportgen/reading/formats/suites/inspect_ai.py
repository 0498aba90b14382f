"""Inspect's logs: a .eval archive, or one JSON document."""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportgen.config.limits import check_depth, check_unpacked_size
from reportgen.errors import ReportgenError
from reportgen.reading.formats.suites.log import Item, Log, as_text, understood
from reportgen.words import quote, quote_all

# Correct, partial, incorrect and no answer, as Inspect counts them.
GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def logs_at(path: Path) -> list[Path]:
    """Those that a folder holds, or this one."""
    files = [*path.rglob("*.eval"), *path.rglob("*.json")] if path.is_dir() else [path]
    return list(filter(_is_log, files))


def _is_log(path: Path) -> bool:
    if path.suffix != ".json" or not path.is_file():
        return path.suffix == ".eval"
    with path.open("rb") as stream:
        start = stream.read(1000)
    return all(key in start for key in (b'"version"', b'"status"', b'"eval"', b'"task'))


def read_log(path: Path, name: str) -> Log:
    with understood(name, "Inspect"):
        log = _from_archive(path, name) if path.suffix == ".eval" else json.loads(path.read_bytes())
        about, skipped = log["eval"], set[str]()
        # A sample that was tried again is logged again.
        samples = {(str(each["id"]), each["epoch"]): each for each in log.get("samples") or ()}
        items = [_item(sample, skipped) for sample in samples.values()]
        notes = [
            f"Not read, as they are no numbers or grades: {quote_all(sorted(skipped))}."
        ] * bool(skipped)
        if (status := log.get("status", "started")) != "success":
            notes.append(f"The run did not finish: its status is {quote(status)}.")
        if set(reducers := about.get("config", {}).get("epochs_reducer") or ()) - {"mean"}:
            notes.append(f"Epochs are averaged here, and not reduced by {quote_all(reducers)}.")
        if not items:
            raise ReportgenError(f"{name} has no samples. Run Inspect without --no-log-samples.")
        check_depth([item.fields for item in items], name)
        model, task, time = (str(about[key]) for key in ("model", "task", "created"))
        return Log((path,), model, task, time, items, notes=tuple(notes))


def _from_archive(path: Path, name: str) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
            # A run that was cut short has neither a header nor summaries.
            first = "header.json" if "header.json" in members else "_journal/start.json"
            summarised = "summaries.json" in members
            each = [member for member in members if member.startswith("samples/")]
            wanted = [first, *(["summaries.json"] if summarised else each)]
            unpacked = sum(archive.getinfo(member).file_size for member in wanted)
            check_unpacked_size(unpacked, path.stat().st_size, name)
            header, *samples = (json.loads(archive.read(member)) for member in wanted)
            return {**header, "samples": samples[0] if summarised else samples}
    except (
        zipfile.BadZipFile,
        zlib.error,
        ZstdError,
        EOFError,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise ValueError(str(error)) from None


def _item(sample: Any, skipped: set[str]) -> Item:
    scores = {} if sample.get("error") else sample.get("scores") or {}
    written = dict(_values(scores))
    values = {
        name: number for name, value in written.items() if (number := _number(value)) is not None
    }
    skipped |= written.keys() - values.keys()
    prompt = sample.get("input", "")
    if isinstance(prompt, list) and prompt:  # Chat messages.
        prompt = prompt[-1].get("content", "")
    return Item(
        str(sample["id"]),
        values,
        int(sample["epoch"]),
        hash=as_text(sample.get("target", ""))[:100],
        prompt_hash=as_text(prompt)[:500],
        text=as_text(prompt),
        answer=next((str(own["answer"]) for own in scores.values() if own.get("answer")), ""),
        no_answer="N" in written.values(),
        fields={**(sample.get("metadata") or {})},
    )


def _values(scores: Any) -> Iterator[tuple[str, Any]]:
    for scorer, score in scores.items():
        if isinstance(value := score["value"], dict):
            yield from (
                (f"{scorer}/{key}" if len(scores) > 1 else key, v) for key, v in value.items()
            )
        else:
            yield scorer, value


def _number(value: Any) -> float | None:
    if value is None:
        return math.nan
    try:
        return float(GRADES.get(value, WORDS.get(str(value).lower(), value)))
    except (TypeError, ValueError):
        return None
