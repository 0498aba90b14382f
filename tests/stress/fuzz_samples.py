"""Small inputs that give a report, one or more for each parser. Each has the config c.yaml."""

import gzip
import io
import json
import zipfile
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import yaml
from sklearn.metrics import classification_report

from tests.helpers import amounts, animals, scored

RESULTS = Path(__file__).parents[2] / "configs/results"
ROWS = 40
TIME = "2024-05-01T10-00-00.000000"
LABELS = [0, 1, 1, 0, 1, 0, 1, 1], [0, 1, 0, 0, 1, 1, 1, 1]


def example(path, rows=ROWS):
    return "".join((RESULTS / path).read_text().splitlines(keepends=True)[: rows + 1])


def csv(frame, **options):
    return frame.round(4).to_csv(index=False, **options)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def written(write):
    write(content := io.BytesIO())
    return content.getvalue()


def workbook(frame, **cells):
    """Its members, without the time of writing."""
    book = openpyxl.Workbook()
    for row in (frame.columns, *frame.itertuples(index=False)):
        book.active.append(list(row))
    for address, value in cells.items():
        book.active[address] = value
    with zipfile.ZipFile(io.BytesIO(written(book.save))) as archive:
        return {n: archive.read(n).decode() for n in archive.namelist() if "docProps" not in n}


def packed(name, content):
    """A sample's file is bytes, text, or the members of an archive."""
    if isinstance(content, dict):
        return zipped({member: packed(member, own) for member, own in content.items()})
    if isinstance(content, bytes):
        return content
    encoded = content.encode(errors="surrogateescape")
    return gzip.compress(encoded, mtime=0) if name.endswith(".gz") else encoded


def sample(files, **keys):
    return files | {"c.yaml": yaml.safe_dump({"models": list(files)} | keys, sort_keys=False)}


def pair(make, change=lambda frame: frame, **keys):
    frames = {f"{name}.csv": make(seed + 1, seed, ROWS) for seed, name in enumerate("ab")}
    # Amounts that are scaled up are whole numbers, which could be classes.
    task = {"task": "regression"} if make is amounts else {}
    return sample({name: csv(change(frame)) for name, frame in frames.items()}, **task | keys)


def timed(form):
    times = [datetime(2023, 1, 13) + timedelta(days=32 * n, hours=n) for n in range(ROWS)]
    when = [time.strftime(form) for time in times]
    return pair(amounts, lambda frame: frame.assign(when=when), columns={"time": "when"})


def tables():
    binary, classes, row = scored(rows=ROWS), animals(rows=ROWS), np.arange(ROWS)
    other = amounts(2, 1, ROWS)
    long = [amounts(1 + n // 2, n, 12).assign(model="ab"[n // 2], seed=n % 2) for n in range(4)]
    nested = [{"id": n, "y_true": n % 2, "probs": {"0": 0.3, "1": 0.7}} for n in range(12)]
    return {
        "classes": sample({"a.csv": example("digits/tree.csv", 30)}),
        "semicolons": sample({"a.csv": "sep=;\nResults\n\n" + csv(other, sep=";", decimal=",")}),
        "quoted": sample({"a.tsv.gz": csv(classes, sep="\t", quoting=1)}),
        "zip": sample({"a.csv.zip": {"a.csv": csv(binary)}}),
        "utf-16": sample({"a.csv": csv(binary).encode("utf-16")}, encoding="utf-16"),
        "lone": sample(
            {"a.txt": "cat\ndog\n" * 9, "t.txt": "cat\ndog\nfox\n" * 6},
            models=["a.txt"],
            truth="t.txt",
        ),
        "long": sample({"a.csv": csv(long[0]) + "".join(csv(f, header=False) for f in long[1:])}),
        "wide": sample({"a.csv": csv(other.assign(y_pred_b=row + 0.5))}),
        "lists": sample({"a.csv": "y_true,probs\n" + '0,"[0.7, 0.2, 0.1]"\n1,"[0.1, 0.8, 0.1]"\n'
                         '2,"[0.3, 0.3, 0.4]"\n' * 4}),
        "json lines": sample({"a.jsonl": json_lines(nested)}),
        **{
            f"json {orient}": sample({"a.json": binary[:12].to_json(orient=orient)})
            for orient in ("records", "columns", "split")
        },
        "workbook": sample({"a.xlsx": workbook(binary[:12])}),
        "sparse workbook": sample({"a.xlsx": workbook(binary[:12], XFD99="note")}),
        "numpy": sample(
            {"a.npy": written(lambda to: np.save(to, row % 3)), "t.txt": "1\n2\n0\n0\n" * 10},
            models=["a.npy"],
            truth="t.txt",
        ),
        "parts": sample({f"a/part-0000{n}.csv": csv(other[n::2]) for n in (0, 1)}, models=["a"]),
        "dates": timed("%Y-%m-%d"),
        "times": timed("%d/%m/%Y %I:%M:%S %p +01:00"),
        "months": timed("%b %Y"),
    }  # fmt: skip


def designs():
    row = np.arange(ROWS)
    visits = {f"{name}.csv": example(f"visits/{name}.csv", 80) for name in ("v1", "v2")}
    requirements = [
        {"metric": "recall", "min": 0.5, "max": 1.0},
        {"metric": "f1", "max_drop": 0.02, "slice": "health"},
        {"metric": "accuracy", "max_gap": 0.1, "slice": "health"},
        {"measure": "ms", "max": 20},
    ]
    models = [{"file": name, "measures": {"ms": 12.5}, "params": {"depth": 3}} for name in visits]
    versions = [{"file": f"{name}.csv", "date": f"2024-0{n}-15"} for n, name in enumerate("ab", 1)]
    sets = {"test_set": "part"}
    return {
        "amounts": pair(amounts, metrics="all", matters=0.5, examples=3),
        "weights": pair(amounts, lambda f: f.assign(w=row + 1.5), columns={"weight": "w"}),
        "weighted scores": pair(scored, lambda f: f.assign(w=row + 1.5), columns={"weight": "w"}),
        "groups": pair(scored, lambda f: f.assign(g=row // 3), columns={"group": "g"}),
        "folds": pair(amounts, lambda f: f.assign(fold=row % 4), columns={"fold": "fold"}),
        "slices": pair(amounts, lambda f: f.assign(x=row / 7), slices=["x"], find_slices=True),
        "test sets": pair(amounts, lambda f: f.assign(part=row % 2), columns=sets),
        "seeds": pair(amounts, models=[{"name": "m", "runs": ["a.csv", "b.csv"]}]),
        "history": pair(amounts, models=versions, history=True),
        "costs": pair(scored, costs={"false_negative": 5, "false_positive": 1}, prevalence=0.1),
        "target": pair(scored, threshold_for={"recall": 0.8}, labels={0: "no", 1: "yes"}),
        "requirements": sample(visits, models=models, require=requirements, prefer="ms"),
        "items": pair(
            amounts, lambda frame: frame[["id", "y_pred"]].rename(columns={"y_pred": "reward"}),
            columns={"value": "reward"}, task="scores",
        ),
    }  # fmt: skip


def figures():
    nested = {"a": {"test": {"rmse": 3.5, "mae": 2.1}, "params": {"k": 3}}, "b": {"rmse": 4.25}}
    history = [{"step": n, "loss": 1 / n, "eval_loss": 2 / n} for n in range(1, 7)]
    runs = "Name,State,Runtime,lr,val_loss,val_accuracy\n"
    runs += "".join(f"r{n},finished,12,0.0{n},0.{n}5,0.8{n}\n" for n in range(1, 10))
    return {
        "figures": sample({"a.json": json.dumps(nested)}),
        "yaml figures": sample({"a.yaml": yaml.safe_dump(nested)}),
        "named values": sample({"a.txt": "accuracy: 91.5%\nf1 = 0.88 ± 0.02\n"}),
        "row a model": sample({"a.md": "|model|rmse|r2|\n|-|-|-|\n|a|1.5|0.9|\n|b|2.5|0.8|\n"}),
        "row a metric": sample({"a.csv": "metric,a,b\naccuracy,0.91,0.85\nlog_loss,0.3,0.4\n"}),
        "printed report": sample({"a.txt": classification_report(*LABELS)}),
        "report": sample({"a.json": json.dumps(classification_report(*LABELS, output_dict=True))}),
        "grid": sample({"a.csv": "actual,no,yes,All\nno,40,5,45\nyes,7,48,55\nAll,47,53,100\n"}),
        "bare grid": sample({"a.txt": "[[40  5  1]\n [ 7 48  2]\n [ 0  3 30]]\n"}),
        "search": sample({"a.csv": example("search.csv", 10)}, models=[{"table": "a.csv"}]),
        "runs": sample({"a.csv": runs}),
        "keras": sample({"a.log": example("versions/v9.log", 12)}),
        "trainer": sample({"trainer_state.json": json.dumps({"log_history": history})}),
        "tracker": sample(
            {"a.jsonl": json_lines({"run": "r", "step": n // 2, "value": 9.5 - n,
                                    "key": ("loss", "val_loss")[n % 2]} for n in range(8))},
            models=[{"log": "a.jsonl"}],
        ),
    }  # fmt: skip


def harness(model, right):
    results = {
        "model_name": model,
        "results": {"sums": {"acc,none": 0.5}},
        "configs": {"sums": {"metric_list": [{"metric": "acc", "aggregation": "mean"}]}},
        "higher_is_better": {"sums": {"acc": True}},
        "n-samples": {"sums": {"effective": 8}},
    }
    shared = {"filter": "none", "metrics": ["acc"], "filtered_resps": ["4"], "prompt_hash": "p"}
    records = (
        {"doc_id": n, "doc": {"q": f"{n} + 2"}, "doc_hash": f"h{n}", "acc": float(n < right)}
        | shared
        for n in range(8)
    )
    return {
        f"{model}/results_{TIME}.json": json.dumps(results),
        f"{model}/samples_sums_{TIME}.jsonl": json_lines(records),
    }


def inspect_log(model, right):
    about = {"task": "sums", "model": model, "created": "2024-05-01T10:00:00", "config": {}}
    samples = [
        {"id": n // 2, "epoch": n % 2 + 1, "input": [{"content": "2 + 2"}], "target": "4"}
        | {"scores": {"match": {"value": "IC"[n < right], "answer": "4"}}, "metadata": {"k": 1}}
        for n in range(12)
    ]
    return {"version": 2, "status": "success", "eval": about}, samples


def evaluations():
    (header, samples), (other, theirs) = inspect_log("a", 5), inspect_log("b", 9)
    archive = {"header.json": json.dumps(header), "summaries.json": json.dumps(samples)}
    pairs = [(query, item) for query in range(6) for item in range(4)]
    run = "".join(f"q{q} Q0 d{d} {d + 1} {9.5 - d} bm25\n" for q, d in pairs)
    qrels = "".join(f"q{q} 0 d{d} {(q + d) % 3}\n" for q, d in pairs)
    return {
        "harness": sample(harness("a", 3) | harness("b", 6), models=["a", "b"]),
        "inspect": sample({"a.eval": archive, "b.json": json.dumps(other | {"samples": theirs})}),
        "trec": sample({"a.run": run, "qrels": qrels}, models=["a.run"], truth="qrels"),
    }


@cache
def samples():
    return tables() | designs() | figures() | evaluations()
