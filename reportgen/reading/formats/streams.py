"""A file's bytes or lines, whether it is compressed or not."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.reading.table import unreadable
from reportgen.words import quote

ARROW_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
COMPRESSED = (*ARROW_CODECS, ".xz", ".zip")
MOST_UNPACKED = 4 * 10**9
# Bytes that do not decode are kept as surrogates, so that a message can show where they are.
UNDECODED = re.compile("[\0\udc80-\udcff]")
_DAMAGE = (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def uncompressed_name(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


@contextmanager
def open_bytes(path: Path, name: str) -> Iterator[IO[bytes]]:
    suffix = path.suffix.lower()
    try:
        with ExitStack() as stack:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                yield stack.enter_context(archive.open(_only_member(archive, name)))
            elif suffix == ".xz":
                yield stack.enter_context(lzma.open(path))
            else:
                yield stack.enter_context(pa.input_stream(path, ARROW_CODECS.get(suffix)))
    except _DAMAGE as error:
        raise unreadable(name, error) from None


def check_unpacked_size(size: int, name: str) -> None:
    if size > MOST_UNPACKED:
        raise ReportgenError(
            f"{name} unpacks to {size / 1e9:,.1f} GB, more than the limit of "
            f"{MOST_UNPACKED / 1e9:g} GB. Save the results in several files, or as Parquet."
        )


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    files = [member for member in archive.namelist() if not re.search("/$|^__MACOSX/", member)]
    if len(files) != 1:
        raise ReportgenError(f"{name} holds {len(files)} files. Unpack it, and name one.")
    return files[0]


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str

    def lines(self) -> Generator[str, None, None]:
        """Line ends stay as they are. Check what is read against UNDECODED."""
        codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        try:
            with (
                open_bytes(self.path, self.name) as stream,
                io.TextIOWrapper(stream, codec, "surrogateescape", newline="") as text,
            ):
                yield from text
        except UnicodeError:
            raise wrong_encoding(self.name, None, self.encoding) from None


def wrong_encoding(where: str, text: str | None, encoding: str) -> ReportgenError:
    shown = "this" if text is None else quote(UNDECODED.sub("\ufffd", text))
    return ReportgenError(
        f"{where}: {shown} is not {encoding} text. Save the file as UTF-8, or name its encoding, "
        "such as `encoding: cp1252` or `encoding: utf-16`."
    )
