"""The bundled font: a subset of Arimo, made by scripts/subset_font.py. Its licence is beside it."""

from pathlib import Path

FAMILY = "Reportgen Sans"
FOLDER = Path(__file__).parent
# By weight.
FILES = {400: FOLDER / "ReportgenSans-Regular.ttf", 700: FOLDER / "ReportgenSans-Bold.ttf"}
# The HTML leaves the font out, to stay small. A browser takes one of these, which have its widths.
CSS_FAMILIES = f"{FAMILY},Arimo,Liberation Sans,Arial,Helvetica,sans-serif"
