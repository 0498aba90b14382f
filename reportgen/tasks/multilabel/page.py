"""What a multilabel report adds: the labels gained and lost, and each label's figures."""

from functools import partial

import numpy as np

from reportgen.evaluation.changes import Change
from reportgen.evaluation.results import ModelResult
from reportgen.inference.estimate import Estimate
from reportgen.plots import dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import Json, add_changes, count, estimate
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Point, Row, Table
from reportgen.rendering.presenter import Line, Presenter, SectionBuilder
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.tasks.classification.page import CONTEXTS, count_line
from reportgen.tasks.classification.wording import more_or_fewer, whole_gap
from reportgen.tasks.multilabel import analyses
from reportgen.tasks.multilabel.analyses import LabelChanges, LabelDetails
from reportgen.tasks.multilabel.metrics import CATALOGUE
from reportgen.text import phrases
from reportgen.words import counted, number, percent, whole

MOST_DRAWN, MOST_LISTED, FEW_LISTED, MOST_ROWS = 24, 20, 12, 48
COLUMNS: tuple[str, ...] = ("precision", "recall", "f1", "average_precision")
CELLS = ("tp", "fp", "fn", "tn")
TERMS = [
    Point("Missed label.", "One that a row has and is not given: a false negative."),
    Point("Wrong label.", "One that a row is given and does not have: a false positive."),
]


def _most_telling(changed: LabelChanges, most: int) -> list[int]:
    """Clear losses and gains share the room. Then come the changes that are nearest to clear."""
    gaps = {label: own for label, own in changed.differences.items() if own.value is not None}
    lost = changed.lost[: max(most // 2, most - len(changed.gained))]
    nearest = sorted(gaps, key=lambda label: (gaps[label].p_value or 1, label))
    kept = list(dict.fromkeys([*lost, *changed.gained, *nearest]))[:most]
    return sorted(kept, key=lambda label: gaps[label].value or 0)


def _reviewed(context: PageContext) -> tuple[str, LabelChanges] | None:
    changed = context.evaluation[analyses.label_changes]
    return next(((name, changed[name]) for name in context.by_interest if name in changed), None)


def _change_figure(context: PageContext) -> list[Item]:
    evaluation, actual = context.evaluation, context.evaluation[analyses.actual_labels]
    if not (actual and (reviewed := _reviewed(context))):
        return []
    (name, changed), baseline = reviewed, evaluation.baseline
    clear, rows = {*changed.gained, *changed.lost}, []
    for label in _most_telling(changed, MOST_DRAWN):
        drawn = dots.of(
            changed.differences[label], context.look(name), 100, hollow=label not in clear
        )
        rows.append(
            dots.Row(f"{evaluation.setting.names[label]} ({whole(actual.actual[label])})", drawn)
        )
    if not rows:
        return []
    metric, tested = phrases.spoken(changed.metric), len(changed.differences)
    draw = partial(dots.dot_rows, rows, f"Change in {metric}, in points", WIDTHS["full"], True)
    counts = (
        f"{whole(len(changed.gained))} clearly gained and {whole(len(changed.lost))} clearly lost"
    )
    title = Cell(f"{name}, change from {baseline}", f"of {counted(tested, 'label')}, {counts}")
    alt = f"Change in each label’s {metric} from {baseline} to {name}"
    caption = (
        f"In brackets, the {context.units} that have the label. Lines are {context.confidence} "
        "intervals. A hollow marker means that the change could be chance, given how many labels "
        "were compared."
    )
    if len(rows) < tested:
        caption += f" Shown: the {len(rows)} that changed most plainly; report.json has all."
    return [Figure([context.panel(title, alt, draw, "labels", counts)], "full", caption)]


def _listed(context: PageContext, details: dict[str, LabelDetails]) -> tuple[list[int], str]:
    """The labels that the table has room for, and a sentence on them if those are not all."""
    setting = context.evaluation.setting
    if setting.width <= MOST_LISTED:
        return list(range(setting.width)), ""
    name = next(name for name in context.by_interest if name in details)
    actual, counts = context.evaluation[analyses.actual_labels], details[name].counts
    assert actual is not None
    size, which = actual.actual, "commonest labels"
    if counts is not None:
        size, which = counts.fp + counts.fn, f"labels on which {name} makes the most errors"
    shown = np.argsort(-size, kind="stable")[:FEW_LISTED].tolist()
    return shown, f"Of {setting.width:,}, the {FEW_LISTED} {which}; report.json has all. "


def _label_table(context: PageContext) -> list[Item]:
    evaluation, actual = context.evaluation, context.evaluation[analyses.actual_labels]
    if not (actual and (details := evaluation[analyses.label_details])):
        return []
    shown, caption = _listed(context, details)
    most = max(MOST_ROWS // len(shown), 2)
    featured = context.featured_in(details, most)
    had = {name for own in featured.values() for name in own.estimates}
    metrics = [name for name in COLUMNS if name in had] + ["roc_auc"] * ("f1" not in had)
    rows = []
    for label in shown:
        for place, (name, own) in enumerate(featured.items()):
            first = Cell("" if place else evaluation.setting.names[label], strong=True)
            support = own.counts.support if own.counts else actual.actual
            size = (
                Cell("") if place and evaluation.design.paired else cells.count_cell(support[label])
            )
            values = [cells.estimate_cell(_of_label(own, metric, label), 2) for metric in metrics]
            errors = [cells.NOTHING] * 2 * ("f1" in had)
            if own.counts:
                errors = [cells.count_cell(cell[label]) for cell in (own.counts.fn, own.counts.fp)]
            line = [first, Cell(name, model=name), size, *values, *errors]
            rows.append(Row(line, continues=place > 0))
    head = ["Label", "Model", context.units.capitalize()]
    head += [
        *(CATALOGUE.by_name[name].label for name in metrics),
        *["Missed", "Wrong"] * ("f1" in had),
    ]
    caption += cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    caption += " All folds are pooled." * bool(evaluation.design.folds)
    return [Table(cells.words(*head), rows, caption + context.only(most), text_columns=2)]


def _of_label(details: LabelDetails, metric: str, label: int) -> Estimate:
    """A label that only other models predict has no scores."""
    each = details.estimates.get(metric, [])
    return each[label] if label < len(each) else Estimate(None, reason="the model does not give it")


def _labels(context: PageContext) -> list[Item]:
    return [*_change_figure(context), *_label_table(context)]


def _fixed_and_broken(change: Change) -> list[Cell]:
    return list(map(cells.count_cell, (change.fixed.sum(), change.broken.sum(), change.differ)))


def _gap_cell(gap: int, what: str) -> Cell:
    return Cell(more_or_fewer(gap), what.replace("labels", "label") if abs(gap) == 1 else what)


class MultilabelPresenter(Presenter):
    sections = (SectionBuilder("classes", "Label by label", _labels),)

    def trivial_name(self) -> str:
        return "a model giving no labels"

    def facts(self) -> list[str]:
        facts, evaluation = [], self.evaluation
        if actual := evaluation[analyses.actual_labels]:
            each = number(float(actual.actual.sum() / actual.rows), 1)
            known = evaluation.setting.known
            facts.append(f"{counted(known, 'label')}, {each} per {evaluation.config.unit[0]}")
            if actual.exact:
                facts.append(f"{percent(float(actual.exact / actual.rows))} have none")
            if (occurring := np.count_nonzero(actual.actual)) < known:
                facts.append(f"macro averages are over the {occurring:,} that occur")
        return facts + [text for key, text in CONTEXTS.items() if key == evaluation.config.context]

    def key_figures(self, model: str) -> list[Cell]:
        evaluation, details = self.evaluation, self.evaluation[analyses.label_details]
        if not (
            model in evaluation.on_baseline_rows and {model, evaluation.baseline} <= set(details)
        ):
            return []
        new, old = details[model].counts, details[evaluation.baseline].counts
        if not (new and old):
            return []
        found = f"labels found, of {whole(new.support.sum())}"
        return [
            _gap_cell(whole_gap(new.tp.sum(), old.tp.sum()), found),
            _gap_cell(whole_gap(new.fp.sum(), old.fp.sum()), "wrong labels"),
        ]

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        actual = self.evaluation[analyses.actual_labels]
        details = self.evaluation[analyses.label_details]
        counts = {name: own.counts for name, own in details.items() if own.counts}
        if not (actual and counts):
            return []
        missed = {name: own.fn.sum() for name, own in counts.items()}
        wrong = {name: own.fp.sum() for name, own in counts.items()}
        lines = [
            count_line(models, "Missed labels", missed, actual.actual.sum()),
            count_line(models, "Wrong labels", wrong, 0),
        ]
        cuts = [model.threshold and model.threshold.threshold for model in models]
        texts = [Cell(cut.text) if cut else cells.NOTHING for cut in cuts]
        return lines + [Line(Cell("Threshold"), [*texts, cells.NOTHING])] * any(cuts)

    def changes(self, context: PageContext) -> list[Item]:
        changes = self.evaluation[analyses.changes]
        caption = (
            f"{context.units.capitalize()} with fewer errors than {self.evaluation.baseline} "
            "makes, with more, and with other labels at all. An error is a missed or a wrong label."
        )
        head = ["Improved", "Made worse", "Differ"]
        table = changes_table(context, changes, head, _fixed_and_broken, caption)
        return [*table, *example_tables(context, changes)]

    def terms(self) -> list[Point]:
        return TERMS

    def add_to_json(self, report: Json) -> None:
        evaluation, names = self.evaluation, self.evaluation.setting.names
        report["classes"] = list(names)
        add_changes(report, evaluation[analyses.changes], ())
        for model, result in zip(report["models"], evaluation.models, strict=True):
            if cut := result.threshold and result.threshold.threshold:
                for own in (model, *(model["runs"] or ()), *(model["folds"] or ())):
                    own["threshold"] = cut.value
            if details := evaluation[analyses.label_details].get(model["name"]):
                model["per_class"] = {name: _record(details, at) for at, name in enumerate(names)}
            if changed := evaluation[analyses.label_changes].get(model["name"]):
                signs = dict.fromkeys(changed.gained, 1) | dict.fromkeys(changed.lost, -1)
                for label, gap in changed.differences.items():
                    record = model["per_class"][names[label]]
                    record |= {"change": estimate(gap), "change_in": changed.metric.name}
                    record["clear_change"] = signs.get(label, 0)


def _record(details: LabelDetails, label: int) -> Json:
    own = details.counts
    record: Json = {c: own and count(getattr(own, c)[label]) for c in ("support", *CELLS)}
    metrics = dict.fromkeys([*analyses.OF_LABELS, *details.estimates])
    return record | {metric: estimate(_of_label(details, metric, label)) for metric in metrics}
