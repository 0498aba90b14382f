"""The bundled font."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from fontTools.ttLib import TTFont

from reportgen.plots import fonts
from reportgen.rendering.page import SYMBOLS

SAVE = """
import sys
from tests.released.cases import full_report
full_report("binary", title="Évaluation Ωμέγα Оценка").save(sys.argv[1])
"""


@pytest.mark.parametrize("path", fonts.FILES.values())
def test_it_has_three_alphabets_and_every_sign_that_we_print(path):
    wanted = "".join(SYMBOLS.values()) + "−–·…“”’²←→×±≥€ éßłğệ αΩάς жЯїґ"
    with TTFont(path) as read:
        assert [letter for letter in wanted if ord(letter) not in read.getBestCmap()] == []
    assert "SIL OPEN FONT LICENSE" in (path.parent / "OFL.txt").read_text()


@pytest.mark.slow
def test_the_pdf_is_the_same_on_a_machine_with_no_fonts(tmp_path):
    (tmp_path / "fonts.conf").write_text(
        f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    pictures = []
    for settings in ({}, {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}):
        command = [sys.executable, "-W", "error", "-c", SAVE, tmp_path / "report.pdf"]
        subprocess.run(
            command, env=os.environ | settings, cwd=Path(__file__).parents[2], check=True
        )
        with pypdfium2.PdfDocument(tmp_path / "report.pdf") as document:
            pictures.append([page.render().to_numpy().copy() for page in document])
            texts = [own for page in document for own in page.get_objects() if own.type == 1]
            names = {own.get_font().get_base_name() for own in texts}
        assert {re.sub(r"^\w+\+", "", name) for name in names} == {
            "Reportgen-Sans",
            "Reportgen-Sans-Bold",
        }
    assert all(np.array_equal(*pair) for pair in zip(*pictures, strict=True))
