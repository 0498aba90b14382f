"""Ways to spoil a file. Each takes a `random.Random` and a text."""

import json
import re

import yaml

from reportgen.config.columns import Columns
from reportgen.config.requirements import Requirement
from reportgen.config.schema import Config, ModelEntry

EXTREMES = (5e-324, 1e-310, 1e-300, 1e-200, 1e-160, 1e-100, 1e-30, 1e20, 1e69, 1e160, 1e308)
NUMBERS = (
    *("0", "-0", "-1", "1", "2", "0.5", "nan", "inf", "-inf", "1e999", "1e-999", "1e+99"),
    *("9" * 19, "9" * 400, "9" * 5000, "0." + "9" * 20, "1,5", "50%", "−3", "²", "٣", "1_0"),
    *map(repr, EXTREMES),
    *(repr(-extreme) for extreme in EXTREMES),
)
WORDS = (
    *("", " ", "NA", "null", "true", "a", "é", "עברית", "$x$", "<b>", "{test_set}", "*", "~$", "."),
    *("id", "y_true", "y_pred", "score", "model", "seed", "fold", "split", "train", "test", "All"),
    *("epoch", "loss", "accuracy", "rmse", "all", "metric", "value", "weight", "count", "a.csv"),
    *("0000-00-00", "9999-12-31 99:99", "0001-01-01", "2024-W54", "idna", "utf-16", "hex"),
)
MARKS = (*"\"',;|\t\n\r\0\\[]{}:#&!%-\x1f\x85\u2028\ufeff\udce9", "\\ud800", "\\0", "\r\n", "**")
VALUES = (None, True, [], {}, [[]], [None], {"": {}}, {"a": 1}, [1, "a"], "\ud800", "\0", 10**400)
KEYS = [key for own in (Config, ModelEntry, Columns, Requirement) for key in own.model_fields]
# These would start a process, or open a connection.
OUTSIDE = ("scheduler", "mlflow", "revision", "revisions")
TOKEN = re.compile(r"[\w.+-]+")
NUMBER = re.compile(r"(?<![\w.])\d+(\.\d+)?(?![\w.])")
FRACTION = re.compile(r"(?<!\d)\d++\.\d+")


def _one_of(pattern, random, text, change):
    """Headers and first rows steer a parser, so they are picked more often."""
    if not (found := list(pattern.finditer(text))):
        return text
    one = random.choice(found[: random.choice([8, None, None])])
    return text[: one.start()] + change(one[0]) + text[one.end() :]


def word(random, text):
    return _one_of(TOKEN, random, text, lambda _: random.choice(WORDS + NUMBERS))


def number(random, text):
    return _one_of(NUMBER, random, text, lambda _: random.choice(NUMBERS))


def everywhere(random, text):
    old, new = random.choice(TOKEN.findall(text) or [""]), random.choice(WORDS + NUMBERS)
    return TOKEN.sub(lambda found: new if found[0] == old else found[0], text)


def mark(random, text):
    place = random.randint(0, len(text))
    return text[:place] + random.choice(MARKS) + text[place + random.randint(0, 1) :]


def stretch(random, text):
    """A long run of one thing finds a pattern that backtracks, or a function that recurses."""
    run = random.choice(["1", " ", "a", "1 ", "[", ",", "\n", "a_", "0.5 ", "(", "-"])
    run = run * random.choice([900, 60_000]) + random.choice(["", "x"])
    return _one_of(TOKEN, random, text, lambda old: random.choice([old + run, run + old]))


def cut(random, text):
    start = random.randint(0, len(text))
    return text[:start] + text[start + random.choice([1, 5, 50, len(text)]) :]


def lines(random, text):
    own = text.splitlines(keepends=True) or [""]
    place = random.randrange(len(own))
    above, line, below = own[:place], own[place], own[place + 1 :]
    choices = above + below, [*above, line, line, *below], [line, *above, *below], own[:2], own[:3]
    return "".join(random.choice([*choices, below, own * 2, own[:1] + [line] * 30]))


def column(random, text):
    """Every value of one column becomes the same, or the column is repeated or lost."""
    rows = [line.split(",") for line in text.split("\n")]
    place, same = random.randrange(len(rows[0])), random.choice(WORDS + NUMBERS)
    copies = random.choice([0, 2, None, None])
    for line, row in enumerate(rows):
        if place < len(row) and row != [""] and (line or copies is not None):
            row[place : place + 1] = [same] if copies is None else [row[place]] * copies
    return "\n".join(map(",".join, rows))


def structure(random, text):
    """One value of a JSON or YAML document is replaced or lost, or gains a neighbour."""
    is_json = text.startswith(("{", "["))
    documents = list(map(json.loads, text.splitlines())) if is_json else [yaml.safe_load(text)]
    holder, key = documents, random.randrange(len(documents))
    while isinstance(inner := holder[key], dict | list) and inner and random.random() < 0.8:
        holder, key = (
            inner,
            random.choice(list(inner if type(inner) is dict else range(len(inner)))),
        )
    new = random.choice(random.choice([VALUES, WORDS, EXTREMES, (0, 1, 2, 0.5, True, "a", "id")]))
    action = random.choice(["replace", "replace", "remove", "nest", "add"])
    if action == "remove":
        del holder[key]
    elif action == "add" and isinstance(holder, dict):
        holder[random.choice(WORDS if is_json else [k for k in KEYS if k not in OUTSIDE])] = new
    else:
        holder[key] = "NESTED" if action == "nest" else new
    depth, (start, end) = random.choice([1, 30, 400, 900]), random.choice(["[]", ('{"a": ', "}")])
    texts = (json.dumps(own) if is_json else yaml.safe_dump(own) for own in documents)
    return re.sub('"?NESTED"?', f"{start * depth}1{end * depth}", "\n".join(texts))


def scaled(text, factor):
    return FRACTION.sub(lambda found: repr(float(found[0]) * factor), text)


def outlier(random, text):
    """In the last field of a line, which in most samples is the prediction."""
    last = re.compile(r"(?<![\d.])[\d.]++(e[-+]\d++)?(?=\n|\})")
    return _one_of(
        last, random, text, lambda _: repr(random.choice(EXTREMES) * random.choice([1, -1]))
    )


def spoil_bytes(random, content):
    place = random.choice([random.randrange(len(content)), len(content) - random.randint(1, 80)])
    return content[:place] + random.choice([b"", random.randbytes(1) + content[place + 1 :]])


OF_TEXT = (word, number, everywhere, mark, stretch, cut, lines, column, outlier)
