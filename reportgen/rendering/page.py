"""What templates receive: text that is ready to print. docs/templates.md lists it."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from reportgen.plots.lettering import text_width
from reportgen.plots.looks import Look

Mark = Literal["better", "worse", "pass", "fail", "inconclusive"]
SYMBOLS: dict[Mark, str] = {
    "better": "▲",
    "worse": "▼",
    "pass": "●",
    "fail": "■",
    "inconclusive": "○",
}
Size = Literal["quarter", "third", "half", "full"]
# In points, across the 174 mm that A4 leaves between its margins.
WIDTHS: dict[Size, float] = {"quarter": 119, "third": 160, "half": 242, "full": 493}
IN_A_ROW: dict[Size, int] = {"quarter": 4, "third": 3, "half": 2, "full": 1}
# In ems.
PAGE_WIDTH, ROOM_FOR_WORDS, LONGEST_WORD, CELL_PADDING = 54, 10, 8, 0.85


@dataclass(frozen=True)
class Cell:
    text: str
    # In small type after the text: an interval, or a word such as "baseline".
    note: str = ""
    mark: Mark | None = None
    # The model whose colour and marker go with the text.
    model: str | None = None
    strong: bool = False
    muted: bool = False
    # Whether the note is the interval of an estimate.
    has_interval: bool = False

    @property
    def has_long_word(self) -> bool:
        return any(text_width(word, 1) > LONGEST_WORD for word in self.text.split())

    @property
    def symbol(self) -> str:
        return SYMBOLS[self.mark] if self.mark else ""


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    highlight: bool = False
    # It belongs with the row above, so no rule parts them.
    continues: bool = False


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    head: list[Cell]
    rows: list[Row]
    caption: str = ""
    # How many columns, from the left, hold words and not numbers.
    text_columns: int = 1
    heading: str = ""

    @property
    def dense(self) -> bool:
        return len(self.rows) > 12 or len(self.head) > 6

    @property
    def stacked(self) -> bool:
        """Whether intervals go under their values, since one line would be too wide."""
        width = 0.0
        for place, head in enumerate(self.head):
            column = [row.cells[place] for row in self.rows]
            widest = max(_width(cell) for cell in column)
            if place < self.text_columns:
                widest = min(widest, ROOM_FOR_WORDS)
            words = (min(text_width(word, 1), LONGEST_WORD) for word in head.text.split())
            width += max([widest, *words]) + CELL_PADDING
        return width * (0.9 if self.dense else 1) > PAGE_WIDTH


def _width(cell: Cell) -> float:
    keyed = bool(cell.mark or cell.model)
    return keyed + text_width(cell.text, 1) + text_width(f" {cell.note}".rstrip(), 0.76)


@dataclass(frozen=True)
class Panel:
    title: Cell | None
    alt: str
    # The place of its picture in `page.images`.
    image: int


@dataclass(frozen=True)
class Figure:
    kind: ClassVar[str] = "figure"
    panels: list[Panel]
    size: Size
    caption: str
    legend: list[Cell] = field(default_factory=list)
    heading: str = ""

    @property
    def rows(self) -> list[list[Panel]]:
        most = IN_A_ROW[self.size]
        return [self.panels[start : start + most] for start in range(0, len(self.panels), most)]


@dataclass(frozen=True)
class Point:
    lead: str
    text: str


@dataclass(frozen=True)
class Points:
    kind: ClassVar[str] = "points"
    points: list[Point]
    heading: str = ""
    caption: str = ""


@dataclass(frozen=True)
class Together:
    """Parts that no page break comes between."""

    kind: ClassVar[str] = "together"
    parts: list["Item"]
    heading: str = ""


Item = Table | Figure | Points | Together


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    parts: list[Item]


@dataclass(frozen=True)
class DecisionBox:
    """A sentence is a list of Cells, in which each model's name has one to itself."""

    action: str
    headline: list[Cell]
    sentences: list[list[Cell]]
    # A few changes, for large type. Each one's note says what it counts.
    figures: list[Cell]


@dataclass(frozen=True)
class Summary:
    facts: list[str]
    # Who ran the test, and when.
    byline: str
    decision: DecisionBox
    # These three give the verdict on the deciding metric, for templates older than `decision`.
    outcome: str
    headline: str
    paragraphs: list[str]
    tables: list[Table]
    findings: Points
    requirements: Table | None = None
    # With many models, the section's figures come before the requirements too.
    figures_first: bool = False


@dataclass(frozen=True)
class Page:
    title: str
    description: list[str]
    paper: str
    summary: Summary
    sections: list[Section]
    looks: dict[str, Look]
    images: list[str]
    # Each model, by the name that the page gives it.
    models: dict[str, str]
