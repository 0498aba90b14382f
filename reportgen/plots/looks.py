"""A model's colour, marker and line style. All three differ, so that grey print works."""

from dataclasses import dataclass

INK, MUTED, RULE, FAINT = "#1b2028", "#586170", "#9aa3af", "#e9ecf0"
TINT, BAD, BAD_TINT = "#e3eef7", "#b3261e", "#fbeceb"
OUTLINES = {
    "s": "M-3.2-3.2H3.2V3.2H-3.2Z",
    "o": "M-3.6 0A3.6 3.6 0 0 0 3.6 0A3.6 3.6 0 0 0-3.6 0Z",
    "D": "M0-4.4L4.4 0L0 4.4L-4.4 0Z",
    "P": "M-1.4-4H1.4V-1.4H4V1.4H1.4V4H-1.4V1.4H-4V-1.4H-1.4Z",
    "X": "M-2-4L0-2L2-4L4-2L2 0L4 2L2 4L0 2L-2 4L-4 2L-2 0L-4-2Z",
    "p": "M0-4.2L4-1.3L2.5 3.4H-2.5L-4-1.3Z",
    "h": "M0-4.2L3.6-2.1V2.1L0 4.2L-3.6 2.1V-2.1Z",
}


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dashes: tuple[float, ...]

    @property
    def outline(self) -> str:
        """The marker as an SVG path, ten units across."""
        return OUTLINES[self.marker]


BASELINE = Look("#5f6875", "s", (3.5, 1.6))
# For the models that plots have no colour left for.
CROWD = Look("#737c89", "o", ())
# Okabe and Ito's colours, darkened where they would be too faint on white.
OTHERS = (
    Look("#0067a5", "o", ()),
    Look("#b44900", "D", (5, 1.4, 1, 1.4)),
    Look("#007a58", "P", (1, 1.3)),
    Look("#a8497f", "X", (7, 2)),
    Look("#806500", "p", (4, 1.2, 1, 1.2, 1, 1.2)),
    Look("#1b2028", "h", (2, 2.6)),
)


def assign_looks(names: list[str], baseline: str) -> dict[str, Look]:
    others = iter(OTHERS)
    return {name: BASELINE if name == baseline and names[1:] else next(others) for name in names}
