"""Files that are replaced whole or not at all."""

import os
from pathlib import Path

from reportgen.errors import ReportgenError


def write_all(contents: dict[Path, bytes]) -> None:
    """Every file is written beside its place before any takes it."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    written = []
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise ReportgenError(f"Cannot write {path}: it is a folder. Choose another place.")
            path.parent.mkdir(parents=True, exist_ok=True)
            written.append(draft)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise ReportgenError(
            f"Cannot write {path}: {error.strerror}. Close it, or choose another place."
        ) from None
    finally:
        for draft in written:
            draft.unlink(missing_ok=True)
