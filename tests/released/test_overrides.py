"""Templates that users wrote for the release still render.

house/ is a copy of the released templates, as a user who restyled them would have. When a test
here fails, mend the product: users' folders will not follow an edit to these.
"""

import html
import re
from pathlib import Path

import pytest

from tests.released.cases import full_report

HERE = Path(__file__).parent
SECTIONS = {
    "binary": "summary confusion classes curves thresholds calibration changes slices appendix",
    "multiclass": "summary confusion classes curves calibration changes slices appendix",
    "regression": "summary fit residuals changes slices appendix",
}
BLOCKS = "logo header contents before_sections section after_sections footer"
OBJECTS = "Look Table Row Cell Figure Panel Points Point Together"
COLOURS = "--ink --muted --rule --accent --tint --good --bad"


def text_of(report, folder):
    return html.unescape(report.save(folder / "report.html").read_text("utf-8"))


@pytest.mark.parametrize("task", SECTIONS)
def test_a_copy_of_the_released_templates_renders(task, tmp_path):
    report = full_report(task, templates=HERE / "house")
    page = text_of(report, tmp_path)
    assert (HERE / "house/style.css").read_text("utf-8").strip() in page
    assert not set(SECTIONS[task].split()) - set(re.findall(r'<section id="(\w+)">', page))
    assert f"<h2>{report.verdict.headline}</h2>" in page
    for shown in ('<div class="requirements">', "south", "unit-", '<img src="data:image/'):
        assert shown in page


def test_the_documented_blocks_fields_and_colours_are_there(tmp_path):
    page = text_of(full_report("binary", templates=HERE / "every_field"), tmp_path)
    assert not {*BLOCKS.split(), *OBJECTS.split()} - set(re.findall(r"\[(\w+)\]", page))
    assert not set(COLOURS.split()) - set(re.findall(r"var\((--\w+)", page))
