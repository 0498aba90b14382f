import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


def _needed(found, what):
    if not found:
        # CI installs these, so a skip there would hide a broken set-up.
        (pytest.fail if os.environ.get("REPORTGEN_ALL_TESTS") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="module")
def browser():
    chromium = _needed(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def axe():
    script = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")
    _needed(script.exists(), "axe-core: run `make axe`")
    return script.read_text()


@pytest.fixture
def every_font():
    for character in "故펌🔥":
        query = ["fc-list", f":charset={ord(character):x}"]
        found = shutil.which("fc-list") and subprocess.check_output(query)
        _needed(found, f"a font with {character}")
