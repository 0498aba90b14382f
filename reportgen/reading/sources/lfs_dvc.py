"""Git LFS and DVC keep a small pointer where the data would be."""

from pathlib import Path

import yaml

from reportgen.errors import ReportgenError
from reportgen.reading.table import unreadable

LFS_START = b"version https://git-lfs.github.com/spec/"


def refuse_pointers(location: Path, name: str, at_revision: bool) -> None:
    """Refuse a file that is a pointer, or a folder that holds one."""
    folder = location.is_dir()
    for file in filter(Path.is_file, location.rglob("*") if folder else [location]):
        subject = f"{file.name} in {name}" if folder else name
        if file.suffix == ".dvc":
            raise ReportgenError(
                f"{subject} is a DVC pointer, not the data. {dvc_remedy(at_revision)}"
            )
        try:
            with file.open("rb") as stream:
                start = stream.read(len(LFS_START))
        except OSError as error:
            raise unreadable(name, error) from None
        if start == LFS_START:
            remedy = (
                "In the config’s folder, save the data with `git cat-file --filters "
                "REVISION:./PATH > COPY`, and name the copy without `revision`."
                if at_revision
                else "Fetch it with `git lfs pull`."
            )
            raise ReportgenError(f"{subject} is a Git LFS pointer, not the data. {remedy}")


def dvc_remedy(at_revision: bool) -> str:
    if at_revision:
        return (
            "Save the data with `dvc get . PATH --rev REVISION -o COPY`, and name the copy "
            "without `revision`."
        )
    return "Fetch the data with `dvc pull`, and name the data file."


def dvc_outputs(lock_file: bytes) -> list[Path]:
    """What the stages in a dvc.lock write."""
    try:
        stages = yaml.load(lock_file, yaml.BaseLoader)["stages"].values()
        return [Path(output["path"]) for stage in stages for output in stage.get("outs", ())]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        return []
