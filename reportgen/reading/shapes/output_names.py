"""What a name such as `Prob_SVM` or `forest_pred` says: a role, and whose it is."""

import re
from typing import NamedTuple

_START = r"(?:^|(?<=[\W_])|(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[A-Z])(?=[A-Z][a-z]{3}))"
_END = r"(?:$|(?=[\W_\d])|(?<=[a-z])(?=[A-Z]))"


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_START}(?i:y?(?:{pattern})){_END}")


# The first that a name holds decides. A vague word may as well be in the name of a feature.
_MARKS = (
    ("score", False, _word("prob(a|as|s|ability|abilities)?|logits?")),
    ("confidence", True, _word("conf(idences?)?")),
    ("score", True, _word("scores?")),
    ("predicted", False, _word("pred(s|ict|icted|ictions?)?|hat|forecasts?|fcst")),
    ("actual", False, _word(r"true|(ground[\W_]?)?truth|actuals?|obs|observed|gt|measured|real")),
    ("predicted", True, _word("labels?|class|outputs?|estimated?|est")),
    ("score", True, re.compile(r"(?i)^p(?=[\W_])|(?<=[\W_])p$")),
)
_FILLER = re.compile(r"(?i)(?<![^\W_])(y|values?)(?![^\W_])")
_DERIVED = _word(
    "resid(uals?)?|err(ors?)?|diff(erence)?|delta|loss|correct|abs|ape|lower|upper|lo|hi|low|high|"
    r"std|stddev|sd|se|sigma|variance|uncertainty|interval|ci|min|max|[qp]\d\d|quantile|rank|time|"
    "date|latency|ms|id|train|training|val|valid|validation|threshold|entropy|margin|horizon|step|"
    "origin|period|day|month|year|count|length|tokens|reason|explanation|source|type|top_?[2-9]"
)
_NOT_A_MODEL = {"pos", "neg", "positive", "negative", "yes", "no", "false", "var", "raw", "name"}
MODEL_WORDS = re.compile(
    r"(?i)model|baseline|benchmark|ensemble|stack|regress|classif|forest|boost|tree|linear|logistic|"
    r"ridge|lasso|elastic|bayes|neighbou?r|arima|prophet|naive|bert|gpt|llama|transformer|resnet|"
    r"xgb|gbm|lstm|neural|(?<![a-z])(rf|lr|ols|glm|gam|sv[mrc]|knn|mlp|[acdr]?nn|gru|dt|nb|gb|lgb|"
    r"[lq]da|(auto)?(ets|theta|ces)|v\d+)(?![a-z])"
)


class Output(NamedTuple):
    column: str
    role: str | None
    # The name without the words that tell its role.
    stem: str
    vague: bool = False

    @property
    def words(self) -> set[str]:
        return set(words_of(self.stem))

    @property
    def is_derived(self) -> bool:
        """Such as a residual or the end of an interval."""
        return bool(_DERIVED.search(self.stem)) or self.stem.casefold() in _NOT_A_MODEL


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def read_name(column: str) -> Output:
    marks = [(role, vague) for role, vague, word in _MARKS if word.search(column)]
    if not marks:
        return Output(column, None, column)
    role, vague = marks[0]
    stem = column
    for word in (*(word for _, _, word in _MARKS), _FILLER):
        stem = word.sub("\0", stem)
    return Output(column, role, _tidied(stem), vague and ("predicted", False) not in marks)


def without_words(stem: str, words: set[str]) -> str:
    return _tidied(re.sub(r"[^\W_]+", lambda w: "\0" if w[0].casefold() in words else w[0], stem))


def _tidied(stem: str) -> str:
    """Each word that was taken out left a null, and the separators around it."""
    stem = re.sub(r"^[\W_]*\0[\W_]*|[\s_.:/(\[-]*\0[\W_]*$", "", stem)
    stem = re.sub(r"(?<=[\W_])\0[\W_]*|\0", "", stem)
    closing = stem[-1:] in ")]" and not re.search(r"[(\[]", stem)
    return stem[:-1] if closing else stem
