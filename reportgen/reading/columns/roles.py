"""Which column plays which role, from the config and the columns' names."""

from dataclasses import replace

from reportgen.config.columns import Columns, listed
from reportgen.config.schema import Config
from reportgen.data.quantiles import levels_in, quantile_role
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns import column_names, samples
from reportgen.reading.columns.class_scores import add_up, holds_lists
from reportgen.reading.columns.column_names import folded, value_role
from reportgen.reading.columns.guessing import encoded_classes, evidence, marked, suggestions
from reportgen.reading.columns.guessing.scores import with_evident_scores
from reportgen.reading.columns.guessing.submissions import as_submissions
from reportgen.reading.columns.result_file import FEW, SCORE_ROLES, ResultFile
from reportgen.reading.columns.stray_rows import refuse_stray_rows
from reportgen.reading.quantiles.roles import target_in, with_usual_quantiles
from reportgen.reading.table import Table
from reportgen.words import did_you_mean, quote

FLAGS = ("id", "actual", "predicted", "score", "fold", "value")


def setting_for(role: str) -> str:
    """How a user names a role's column, for messages."""
    return f"`columns.{role}`" + (f" (or --{role})" if role in FLAGS else "")


class MissingColumn(ReportgenError):
    def __init__(self, table: Table, role: str, name: str) -> None:
        super().__init__(
            f"{table.name} has no column {quote(name)} for `{role}`. "
            + did_you_mean(name, (n for n in table.names if n != column_names.PANDAS_INDEX))
        )
        self.role = role


def _usual(file: ResultFile, role: str) -> list[str]:
    """The columns of the highest tier that the file has, unless it has the role already."""
    if file.has(role):
        return []
    # Beside a column named False, one named True holds a class's scores.
    classes = {"true"} if _spare(file, "false") else set()
    tiers = [tier - classes for tier in column_names.tiers(role)]
    names = [name for name in dict.fromkeys(file.unused) if not _is_of_a_class(name, file)]
    return next(filter(None, ([name for name in names if folded(name) in t] for t in tiers)), [])


def _is_of_a_class(name: str, file: ResultFile) -> bool:
    """Beside prob_B, prob_A is the class A's, though it folds to "proba"."""
    prefix = column_names.CLASS_PREFIX.match(name)
    if not prefix or len(name) != prefix.end() + 1:
        return False
    return sum(other.startswith(prefix[0]) for other in file.table.names) > 1


def _with_usual(file: ResultFile, role: str) -> ResultFile:
    found = _usual(file, role)
    if len(found) > 1:
        raise suggestions.one_of_several(file, role, found)
    return file.guessing(role, found[0] if found else None)


def _spare(file: ResultFile, *names: str) -> str | None:
    return next((name for name in file.spare if folded(name) in names), None)


def find_column(table: Table, name: str) -> str | None:
    """The column of that name or, failing that, the only one that differs in case or spacing."""
    if name in table.names:
        return name
    alike = [other for other in table.names if other.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def _required(table: Table, role: str, name: str) -> str:
    found = find_column(table, name)
    if found is None:
        raise MissingColumn(table, role, name)
    return found


def _fields_of(table: Table, name: str) -> dict[str, str]:
    """A struct or a map is opened as a column for each key: probs.cat, probs.dog."""
    inner = (column for column in table.names if column.startswith(f"{name}."))
    return {} if name in table.names else {column[len(name) + 1 :]: column for column in inner}


def _as_named(table: Table, columns: Columns, slices: list[str], optional: set[str]) -> ResultFile:
    """With the roles that the config names, and an id."""
    roles: dict[str, str] = {}
    class_columns = {}
    for role, name in columns.model_dump(exclude_none=True).items():
        if role == "quantiles":
            roles |= {quantile_role(at): _required(table, role, own) for at, own in name.items()}
        elif isinstance(name, dict):
            class_columns = {
                label: _required(table, role, column) for label, column in name.items()
            }
        elif role == "value":
            found = (_required(table, role, each) for each in listed(name))
            roles |= {value_role(column): column for column in found}
        elif role == "scores" and (fields := _fields_of(table, name)):
            class_columns = fields
        elif role not in optional or find_column(table, name) is not None:
            roles[role] = _required(table, role, name)
    for role in ("predicted", *SCORE_ROLES):
        if role in roles and roles[role] == roles.get("actual") and "actual" in optional:
            del roles["actual"]  # A submission's column has the same name as the solution's.
        if role in roles and roles[role] == roles.get("actual"):
            raise ReportgenError(
                f"In {table.name}, {quote(roles[role])} is named as both `actual` and "
                f"`{role}`. Correct one of them."
            )
    sliced = {name: column for name in slices if (column := find_column(table, name)) is not None}
    return _with_id(ResultFile(table, roles, class_columns=class_columns, slices=sliced))


def _with_id(file: ResultFile) -> ResultFile:
    row = _spare(file, "row")
    if not file.has("id") and row and (row == ".row" or _spare(file, "config")):
        return file.guessing("id", row)  # tidymodels calls its resample `id`.
    file = _with_usual(file, "id")
    if file.has("id") or len(file.table.names) < 2:
        return file
    numbers = _spare(file, *column_names.ROW_NUMBERS)
    return replace(file.guessing("id", numbers), only_row_numbers=numbers is not None)


def truth_roles(table: Table, columns: Columns, slices: list[str]) -> ResultFile:
    """It may lack the role `actual` until it is seen `side_by_side` with the models' files."""
    outputs = dict.fromkeys(("predicted", "quantiles", "value", *SCORE_ROLES))
    optional = set(Columns.model_fields) - ({"actual"} if len(table.names) > 1 else set())
    file = _as_named(table, columns.model_copy(update=outputs), slices, optional - {"id"})
    file = _with_usual(file, "actual")
    if not file.has("actual") and len(file.spare) == 1:
        file = file.guessing("actual", file.spare[0])
    return replace(file, is_truth=True)


def model_roles(
    table: Table,
    columns: Columns,
    slices: list[str],
    elsewhere: set[str],
    truth: ResultFile | None = None,
) -> ResultFile:
    """The model's own file need not have the roles that are `elsewhere`, in a truth file."""
    file = _as_named(table, columns, slices, elsewhere - {"id"})
    if columns.value:
        return file
    scores_known, has_truth = file.scored or file.is_weka, "actual" in elsewhere
    file = with_usual_quantiles(file, has_truth, target_in(truth))
    if file.is_weka and not file.scored:
        file = encoded_classes.with_weka_distribution(file)
    file = _with_labels(file, has_truth)
    if not scores_known:
        file = _with_usual(file, "score")
        file = file if file.has("score") else _with_usual(file, "confidence")
    if not (file.has("predicted") or scores_known):
        file = marked.with_marked_prediction(file)
    if not (file.has("actual") or has_truth):
        file = _with_other_actual(file)
    predicts = file.has("predicted") or levels_in(file.roles)
    return file if predicts else _with_prediction(file, has_truth)


def _with_labels(file: ResultFile, has_truth: bool) -> ResultFile:
    """The actual and predicted columns, where usual names or a pair of names show them."""
    actuals, predictions = _usual(file, "actual"), _usual(file, "predicted")
    if not (file.has("actual") or file.has("predicted")):
        plain = any(folded(name) in column_names.tiers("actual")[0] for name in actuals)
        if predictions:
            file = marked.with_recoded_pair(file, actuals, predictions)
        elif not (plain or has_truth or file.scored):
            file = marked.with_marked_pair(file)
    _check_actual_is_no_feature(file)
    file = _with_usual(file, "actual")
    if len(predictions := _usual(file, "predicted")) == 2:
        # One may hold the scores from which the other's labels were made.
        for labels, scores in (predictions, predictions[::-1]):
            if evidence.flagged_by(file.table, labels, scores):
                return file.guessing("predicted", labels)
    return _with_usual(file, "predicted")


def _check_actual_is_no_feature(file: ResultFile) -> None:
    found, target = _usual(file, "actual"), _spare(file, "target", "y")
    if len(found) == 1 and target and folded(found[0]) in column_names.COULD_BE_A_FEATURE:
        both = samples.matrix_of(file.table, [*found, target])
        if both is not None and (both[:, 0] != both[:, 1]).any() and len(set(both[:, 0])) > FEW:
            cause = f"In {file.name}, {quote(found[0])} and {quote(target)} could each be the "
            raise suggestions.naming(cause + "`actual` column.", "actual", target)


def _with_other_actual(file: ResultFile) -> ResultFile:
    """For a file in which no column has an actual value's usual name."""
    classes = marked.marked_as(file, "actual")
    if encoded_classes.are_indicators(file.table, classes) and add_up(file.table, classes):
        return encoded_classes.with_one_hot_columns(file, classes)
    return marked.with_marked_actual(file)


def _with_prediction(file: ResultFile, has_truth: bool) -> ResultFile:
    """For a file in which no column has a prediction's usual name."""
    actual = file.roles.get("actual", "") if "actual" in file.guessed else ""
    vague = folded(actual) in column_names.COULD_BE_OUTPUT
    if has_truth and actual and (vague or not (file.scored or file.spare)):
        return file.recast("actual", "predicted")
    if vague and "score" in file.guessed and folded(file.roles["score"]) == "score":
        raise NeedsSettings(
            f"In {file.name}, {quote(actual)} beside {quote(file.roles['score'])} could be the "
            "actual value or the model's own label. Beside a model's own labels, give the actual "
            "values with `truth` (--truth).",
            "it is the actual value",
            {"columns.actual": actual},
        )
    label = _spare(file, "label", "labels")
    return file.guessing("predicted", None if label and _is_no_output(file, label) else label)


def _is_no_output(file: ResultFile, label: str) -> bool:
    """Beside scores, `label` may be the actual class once more, or the row's caption."""
    if not (file.has("actual") and file.has("score")):
        return False
    table = file.table
    if samples.class_count(table, label) > FEW >= samples.class_count(table, file.roles["actual"]):
        return True
    restated = evidence.restates(table, label, file.roles["actual"])
    return restated and not evidence.flagged_by(table, label, file.roles["score"])


def loaded(file: ResultFile) -> ResultFile:
    """Read its columns in one pass, and settle the roles that only their values show."""
    naming = [file.roles[role] for role in ("id", "group", "fold") if file.has(role)]
    naming += file.slices.values()
    file.table.keep_as_written(naming)
    used = [*file.roles.values(), *file.class_columns.values(), *naming]
    file.table.load([*used, *file.table.first_column])
    for role in ("predicted", "score"):
        if file.has(role) and not file.has("scores") and holds_lists(file.column(role)):
            file = file.recast(role, "scores")
    suggestions.check_actual_suits_prediction(file)
    return file if file.is_truth else with_evident_scores(file)


def beside_truth(files: list[ResultFile]) -> list[ResultFile]:
    """With the roles that take a file of actual values to see, if the first is one."""
    if not (files and files[0].is_truth):
        return files
    settled = zip(files, as_submissions(files[0], files[1:]), strict=True)
    return [given if file is given else loaded(file) for given, file in settled]


def side_by_side(config: Config, files: list[ResultFile]) -> list[ResultFile]:
    """With classes that are written as a place or in a list decoded."""
    settled = beside_truth(files)
    for given, file in zip(files, settled, strict=True):
        if file is not given:
            refuse_stray_rows(config, file)
    settled = [encoded_classes.with_mljar_classes(file, config) for file in settled]
    settled = [encoded_classes.without_lists(file, "actual", config) for file in settled]
    labelled = next((file for file in settled if file.has("actual")), None)
    if labelled and samples.class_count(labelled.table, labelled.roles["actual"]) > 2:
        settled = list(map(encoded_classes.with_lone_value_as_prediction, settled))
    return [encoded_classes.without_lists(file, "predicted", config) for file in settled]
