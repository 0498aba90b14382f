"""Which column plays which role, from the config and the columns' names."""

from dataclasses import dataclass, field

from reportgen.config.schema import Columns
from reportgen.errors import ReportgenError
from reportgen.reading.columns import column_names
from reportgen.reading.columns.column_names import folded
from reportgen.reading.table import Table
from reportgen.words import did_you_mean, quote, quote_all

SCORE_ROLES = ("score", "scores", "confidence")
FLAGS = ("id", "actual", "predicted", "score")


def setting_for(role: str) -> str:
    """How a user names a role's column, for messages."""
    return f"`columns.{role}`" + (f" (or --{role})" if role in FLAGS else "")


class MissingColumn(ReportgenError):
    def __init__(self, table: Table, role: str, name: str) -> None:
        super().__init__(
            f"{table.name} has no column {quote(name)} for `{role}`. "
            + did_you_mean(name, table.names)
        )
        self.role = role


@dataclass
class Layout:
    table: Table
    roles: dict[str, str] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    class_columns: dict[str, str] = field(default_factory=dict)
    only_row_numbers: bool = False
    # The config's name for each slice that this file has, and its column.
    slices: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def with_slices(table: Table, slices: list[str]) -> "Layout":
        found = {name: own for name in slices if (own := find_column(table, name)) is not None}
        return Layout(table, slices=found)

    @property
    def unused(self) -> list[str]:
        used = {*self.roles.values(), *self.class_columns.values()}
        return [name for name in self.table.names if name not in used]

    @property
    def spare(self) -> list[str]:
        """A slice may also play a role that it is plainly named for, but no other."""
        return [name for name in self.unused if name not in self.slices.values()]

    def guess(self, role: str, name: str | None) -> None:
        if name is not None:
            self.roles[role] = name
            self.guessed.add(role)

    def recast(self, role: str, as_role: str) -> None:
        self.guess(as_role, self.roles.pop(role))

    def usual(self, role: str) -> str | None:
        # Beside a column named False, one named True holds a class's scores.
        classes = {"true"} if self.among_unused(("false",)) else set()
        for tier in column_names.tiers(role):
            found = list(dict.fromkeys(n for n in self.unused if folded(n) in tier - classes))
            if len(found) > 1:
                raise ReportgenError(
                    f"In {self.table.name}, {quote_all(found)} could each be the `{role}` column. "
                    f"Choose with {setting_for(role)}."
                )
            if found:
                return found[0]
        return None

    def among_unused(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in self.spare if folded(name) in names), None)


def find_column(table: Table, name: str) -> str | None:
    """The column of that name or, failing that, the only one that differs in case or spacing."""
    if name in table.names:
        return name
    alike = [own for own in table.names if own.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def _required(table: Table, role: str, name: str) -> str:
    found = find_column(table, name)
    if found is None:
        raise MissingColumn(table, role, name)
    return found


def _name_columns(layout: Layout, columns: Columns, optional: set[str]) -> None:
    table = layout.table
    for role, name in columns.model_dump(exclude_none=True).items():
        if isinstance(name, dict):
            layout.class_columns = {c: _required(table, role, own) for c, own in name.items()}
        elif role not in optional or find_column(table, name) is not None:
            layout.roles[role] = _required(table, role, name)
    for role in ("predicted", *SCORE_ROLES):
        if role in layout.roles and layout.roles[role] == layout.roles.get("actual"):
            raise ReportgenError(
                f"In {table.name}, {quote(layout.roles[role])} is named as both `actual` and "
                f"`{role}`. Correct one of them."
            )


def _guess_id(layout: Layout) -> None:
    if "id" in layout.roles:
        return
    if layout.among_unused(("config",)) and (row := layout.among_unused(("row",))):
        layout.guess("id", row)  # tidymodels calls its resample `id`.
        return
    layout.guess("id", layout.usual("id"))
    if "id" not in layout.roles and len(layout.table.names) > 1:
        layout.guess("id", layout.among_unused(column_names.ROW_NUMBERS))
        layout.only_row_numbers = "id" in layout.roles


def truth_layout(table: Table, columns: Columns, slices: list[str]) -> Layout:
    layout = Layout.with_slices(table, slices)
    outputs = dict.fromkeys(("predicted", *SCORE_ROLES))
    optional = set(Columns.model_fields) - ({"actual"} if len(table.names) > 1 else set())
    _name_columns(layout, columns.model_copy(update=outputs), optional - {"id"})
    _guess_id(layout)
    if "actual" not in layout.roles:
        only = layout.spare[0] if len(layout.spare) == 1 else None
        layout.guess("actual", layout.usual("actual") or only)
    _require_actual(layout)
    return layout


def model_layout(table: Table, columns: Columns, slices: list[str], elsewhere: set[str]) -> Layout:
    """The model's own file need not have the roles that are `elsewhere`, in a truth file."""
    layout = Layout.with_slices(table, slices)
    has_truth = "actual" in elsewhere
    _name_columns(layout, columns, elsewhere - {"id"})
    _guess_id(layout)
    named_scores = bool(layout.class_columns or layout.roles.keys() & set(SCORE_ROLES))
    if is_weka(table) and not named_scores:
        layout.guess("confidence", layout.among_unused(("prediction",)))
        named_scores = True
    if "actual" not in layout.roles:
        layout.guess("actual", layout.usual("actual"))
    if "predicted" not in layout.roles:
        layout.guess("predicted", layout.usual("predicted"))
    if not named_scores:
        layout.guess("score", layout.usual("score"))
        if "score" not in layout.roles:
            layout.guess("confidence", layout.usual("confidence"))
    if "predicted" not in layout.roles:
        _find_unnamed_prediction(layout, has_truth)
    if not has_truth:
        _require_actual(layout)
    return layout


def is_weka(table: Table) -> bool:
    return tuple(map(folded, table.names[:5])) == column_names.WEKA_HEADER


def _find_unnamed_prediction(layout: Layout, has_truth: bool) -> None:
    actual = layout.roles.get("actual", "") if "actual" in layout.guessed else ""
    scored = layout.class_columns or layout.roles.keys() & set(SCORE_ROLES)
    vague = folded(actual) in column_names.COULD_BE_OUTPUT
    if has_truth and actual and (vague or not (scored or layout.spare)):
        layout.recast("actual", "predicted")
    elif vague and "score" in layout.guessed and folded(layout.roles["score"]) == "score":
        raise ReportgenError(
            f"In {layout.table.name}, {quote(actual)} beside {quote(layout.roles['score'])} could "
            f"be the actual value or the model's own label. If it is the actual value, name it "
            f"with {setting_for('actual')}; if not, give the actual values with `truth` (--truth)."
        )
    elif label := layout.among_unused(("label", "labels")):
        layout.guess("predicted", label)
    elif has_truth and not scored and len(layout.spare) == 1:
        layout.guess("predicted", layout.spare[0])


def _require_actual(layout: Layout) -> None:
    if "actual" not in layout.roles:
        raise ReportgenError(
            f"{layout.table.name} has no column that is plainly the actual values; it has "
            f"{quote_all(layout.table.names)}. Name one with {setting_for('actual')}, or give "
            "a file of them with `truth` (--truth)."
        )
