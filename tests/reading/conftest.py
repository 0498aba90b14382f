from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves text or bytes under a fresh current folder, and returns the file's name."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="a.csv"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save
