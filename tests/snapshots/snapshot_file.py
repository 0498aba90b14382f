"""Expected text, kept in a plain file under a `=== name` line for each case.

After a change of wording that is meant, rewrite the files and read their diff:

    REPORTGEN_UPDATE_SNAPSHOTS=1 pytest tests/snapshots
"""

import os
import re
from pathlib import Path

import pytest

UPDATING = os.environ.get("REPORTGEN_UPDATE_SNAPSHOTS") == "1"
HINT = "If this is meant, run again with REPORTGEN_UPDATE_SNAPSHOTS=1 and read the diff."


class SnapshotFile:
    def __init__(self, name, cases, text_of):
        self.path = Path(__file__).with_name(name)
        self.cases = cases
        self.text_of = text_of

    def read(self):
        _, *pieces = re.split(r"^=== (.+)\n", self.path.read_text("utf-8"), flags=re.MULTILINE)
        return [(name, text.strip()) for name, text in zip(pieces[::2], pieces[1::2], strict=True)]

    def check(self, name):
        if UPDATING:
            pytest.skip("the snapshots are being rewritten")
        expected = dict(self.read()).get(name)
        assert expected is not None, f"{self.path.name} has no snapshot “{name}”. {HINT}"
        found = self.text_of(self.cases[name])
        assert found == expected, f"{HINT}\nWas:\n{expected}\nIs:\n{found}"

    def check_names(self):
        # One test writes the whole file, so that parallel workers cannot undo each other's work.
        if UPDATING:
            texts = [f"=== {name}\n{self.text_of(case)}\n" for name, case in self.cases.items()]
            self.path.write_text("\n".join(texts), "utf-8", newline="\n")
        names = [name for name, _ in self.read()]
        unmatched = sorted(set(names) ^ set(self.cases))
        assert sorted(names) == sorted(self.cases), f"Unmatched: {unmatched}. {HINT}"
