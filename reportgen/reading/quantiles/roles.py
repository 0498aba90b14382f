"""Which quantile columns are a model's own, and which models a wide file's quantiles name."""

from typing import Any

from reportgen.config.schema import Config
from reportgen.data.quantiles import levels_in, quantile_role
from reportgen.errors import ReportgenError
from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import folded, usual_role
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.quantiles.evidence import Target
from reportgen.reading.quantiles.names import Family, families_in, key_of
from reportgen.reading.shapes.output_names import MODEL_WORDS, read_name
from reportgen.reading.table import Table


def _is_prediction(name: str) -> bool:
    output = read_name(name)
    marked = output.role == "predicted" and not (output.vague or output.is_derived)
    return marked or usual_role(name) == "predicted"


def _is_like_a_model(name: str) -> bool:
    return bool(MODEL_WORDS.search(name)) and not read_name(name).is_derived


def _members(families: list[Family]) -> set[str]:
    return {name for family in families for name in family.columns.values()}


def target_in(truth: ResultFile | None) -> Target | None:
    return (
        Target(truth.table, truth.roles["actual"], False) if truth and truth.has("actual") else None
    )


def _is_forecast(table: Table, family: Family, target: Target | None, others: list[str]) -> bool:
    """Where no prediction vouches for it. The less its name says, the more its values must."""
    if target is None or (family.plain and not family.key):
        return True
    if target.is_no_amount:
        return False
    if family.stem and (not family.key or _is_like_a_model(family.stem)):
        return True
    if not target.is_near(table, family):
        return False
    rivals = [name for name in others if name not in (family.point, target.name)]
    in_step = target.is_in_step(table, family)
    if family.key in ("", key_of(target.name)):
        return in_step or not target.has_nearer(table, family, rivals)
    return in_step and not target.has_nearer(table, family, rivals)


def _goes_with(table: Table, family: Family, predicted: str, target: Target | None) -> bool:
    """Whether it is a forecast of what that prediction is of."""
    if predicted in (family.point, *family.columns.values()):
        return True
    point, deviation = Target(table, predicted), target.deviation if target else 0
    return any(
        own.is_near(table, family, deviation) and own.is_in_step(table, family)
        for own in (point, *([target] if target and target.same_rows else []))
    )


def with_usual_quantiles(file: ResultFile, has_truth: bool, truth: Target | None) -> ResultFile:
    """With roles for its prediction's quantiles or, if it has none, for its only quantiles."""
    if levels_in(file.roles) or file.scored:
        return file
    stated = file.roles.get("predicted")
    # The config may name one of the quantiles as the prediction.
    if not (families := families_in(file.table, filter(None, [*file.spare, stated]))):
        return file
    others = [name for name in file.spare if name not in _members(families)]
    predicted = stated or next(filter(_is_prediction, others), None)
    actuals = [file.roles["actual"]] if file.has("actual") else list(filter(_is_actual, others))
    family = _own_family(file.table, families, predicted, actuals)
    if family is None:
        return file
    marked = (name for name in others if read_name(name).role == "actual")
    actual = next(iter(actuals), None) or next(marked, None)
    # Beside a truth file, `label` or `target` may be the model's own answer.
    target = truth or (Target(file.table, actual) if actual else None)
    if predicted and not _goes_with(file.table, family, predicted, target):
        return file
    if not (predicted or _is_forecast(file.table, family, target, others)):
        return file
    for level, name in family.columns.items():
        file = file.guessing(quantile_role(level), name)
    if predicted or family.point is None or family.point in actuals:
        return file
    # `sales` beside `sales_p10` is the actual value, unless something else is.
    is_actual = family.point == family.stem and not _is_like_a_model(family.point)
    if is_actual and not (actuals or has_truth):
        return file.guessing("actual", family.point)
    is_copy = is_actual and has_truth and 0.5 in family.columns
    return file if is_copy else file.guessing("predicted", family.point)


def _is_actual(name: str) -> bool:
    return usual_role(name) == "actual"


def _own_family(
    table: Table, families: list[Family], predicted: str | None, actuals: list[str]
) -> Family | None:
    """Quantiles under any other name may be a feature, or another model's."""
    by_key = {family.key: family for family in families}
    if predicted is None:
        return families[0] if len(families) == 1 else by_key.get("")
    for family in families:
        if predicted in (family.point, *family.columns.values()) or family.key == key_of(predicted):
            return family
    hidden = set(table.whole.names) - set(table.names)
    rivals = [name for name in hidden if _is_prediction(name) or _is_rival(table.whole, name)]
    unnamed = (by_key.get(key) for key in ("", *map(key_of, actuals)))
    return None if rivals else next(filter(None, unnamed), None)


def _is_rival(table: Table, name: str) -> bool:
    """Whether a column holds another model's forecasts, and not a model's name or a seed."""
    return _is_like_a_model(name) and samples.has_fractions(table, name)


def _forecasts_in(table: Table, free: list[str], target: Target | None) -> list[Family]:
    """Beside one that plainly is a forecast, any on its scale is a rival, however poor."""
    families = families_in(table, free)
    others = [name for name in free if name not in _members(families)]
    points = {key_of(name): name for name in others if _is_prediction(name)}
    sure = [
        family
        for family in families
        if _is_forecast(table, family, target, others)
        or (family.key in points and _goes_with(table, family, points[family.key], target))
    ]
    if not (sure and target):
        return sure
    return [family for family in families if family in sure or target.is_near(table, family)]


def models_by_quantiles(
    table: Table, free: list[str], target: Target | None
) -> dict[str, dict[str, Any]] | None:
    """For each model, the keys of `columns` that pick it. None where quantiles name no model."""
    if not (families := _forecasts_in(table, free, target)):
        return None
    keys, taken = {family.key for family in families}, _members(families)
    others = [name for name in free if name not in taken and not _is_actual(name)]
    points = {key_of(name): name for name in others if _is_prediction(name)}
    bare = (name for name in others if _is_like_a_model(name) and folded(name) != "model")
    points = {key_of(n): n for n in bare if samples.numbers_in(table, n) is not None} | points
    points |= {
        family.key: family.point for family in families if family.point in others and family.point
    }
    if len(families) == 1 and (not families[0].key or points.keys() <= keys):
        return {} if len(points) < 2 else None
    if points and not (keys & points.keys() or any(map(_is_like_a_model, keys))):
        return None
    models: dict[str, dict[str, Any]] = {
        read_name(family.stem).stem or family.stem or "forecast": {
            "predicted": points.pop(family.key)
        }
        if family.key in points
        else {"quantiles": family.columns}
        for family in families
    }
    models |= {read_name(name).stem or name: {"predicted": name} for name in points.values()}

    def place(name: str) -> int:
        own = models[name]
        return table.names.index(own.get("predicted") or next(iter(own["quantiles"].values())))

    return {name: models[name] for name in sorted(models, key=place)}


def without_quantiles(config: Config, file: ResultFile) -> ResultFile:
    """The file without its quantiles' roles, for a task that has no use for them."""
    roles = list(map(quantile_role, levels_in(file.roles)))
    if config.task and set(roles) - file.guessed:
        raise ReportgenError(
            f"`columns.quantiles` is for forecasts of amounts, and this task is {config.task}. "
            "Remove it, or set `task` if the task is wrong."
        )
    return file.without(*roles) if roles else file
