"""A file's bytes or lines, whether it is compressed or not."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from reportgen.config.limits import LONGEST_LINE, check_unpacked_size
from reportgen.errors import ReportgenError
from reportgen.reading.table import unreadable
from reportgen.words import quote

ARROW_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
COMPRESSED = (*ARROW_CODECS, ".xz", ".zip")
BLOCK_BYTES = 1 << 20
SEGMENT_BYTES = 1 << 21
# Bytes that do not decode are kept as surrogates, so that a message can show where they are.
UNDECODED = re.compile("[\0\udc80-\udcff]")
# zipfile has no error of its own for an unknown version or method, nor for a garbled name.
DAMAGE = (
    *(OSError, EOFError, lzma.LZMAError, zlib.error),
    *(zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError),
)
_ENCRYPTED = 0x1


def uncompressed_name(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def arrow_file(path: Path) -> pa.NativeFile:
    """Given a path as text, Arrow opens only names that are in UTF-8."""
    return pa.OSFile(os.fsencode(path))


@contextmanager
def open_bytes(path: Path, name: str) -> Iterator[IO[bytes]]:
    suffix = path.suffix.lower()
    try:
        with ExitStack() as stack:
            if suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                check_zip(archive, path, name)
                yield stack.enter_context(archive.open(_only_member(archive, name)))
            elif suffix == ".xz":
                yield stack.enter_context(lzma.open(path))
            else:
                file = stack.enter_context(arrow_file(path))
                yield stack.enter_context(pa.input_stream(file, ARROW_CODECS.get(suffix)))
    except DAMAGE as error:
        raise unreadable(name, error) from None


def check_zip(archive: zipfile.ZipFile, path: Path, name: str) -> None:
    members = archive.infolist()
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise ReportgenError(f"{name} is locked with a password. Save it without one.")
    check_unpacked_size(sum(member.file_size for member in members), path.stat().st_size, name)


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

    def blocks(self) -> Iterator[bytes]:
        with open_bytes(self.path, self.name) as stream:
            packed, unpacked = self.path.stat().st_size, 0
            while block := stream.read(BLOCK_BYTES):
                unpacked += len(block)
                check_unpacked_size(unpacked, packed, self.name)
                yield block

    @cached_property
    def fewest_segments(self) -> int:
        return 1 + self.path.stat().st_size // SEGMENT_BYTES

    def segments(self) -> Iterator[bytes]:
        """In UTF-8, some whole lines at a time. Like Arrow's parser, it fails on a vast line."""
        with open_bytes(self.path, self.name) as stream:
            utf8 = pa.transcoding_input_stream(pa.input_stream(stream), self.encoding, "utf-8")
            rest = b""
            while block := _decoded_block(utf8):
                # A last \r may be half of \r\n.
                if end := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:
                    yield rest + memoryview(block)[:end]
                    rest = b""
                if len(rest := rest + block[end:]) > LONGEST_LINE:
                    raise pa.ArrowInvalid("a line is too long")
            if rest:
                yield rest

    @cached_property
    def line_count(self) -> int:
        """Less any blank lines at its end."""
        lines, last = 0, b""
        for last in self.blocks():
            lines += last.count(b"\n")
        return lines + 1 - last[len(last.rstrip()) :].count(b"\n")

    def lines(self) -> Generator[str, None, None]:
        """Line ends stay as they are. Check what is read against UNDECODED."""
        if self.path.suffix.lower() in COMPRESSED:
            # That pass refuses too large an archive before it is held.
            _ = self.line_count
        # A JSON document is usually written as one line, however many rows it has.
        is_document = uncompressed_name(self.path).suffix.lower() == ".json"
        longest = -1 if is_document else LONGEST_LINE + 1
        codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with (
            open_bytes(self.path, self.name) as stream,
            io.TextIOWrapper(stream, codec, "surrogateescape", newline="") as text,
        ):
            try:
                for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
                    if len(line) == longest:
                        raise ReportgenError(
                            f"{self.name}, line {number}: this is longer than the limit of "
                            f"{LONGEST_LINE:,} characters. Write each row on a line of its own."
                        )
                    yield line
            except UnicodeError:
                raise wrong_encoding(self.name, None, self.encoding) from None


def _decoded_block(utf8: pa.NativeFile) -> bytes:
    """A wrong encoding is no damage to the file, and `lines` can say where it shows."""
    try:
        return bytes(utf8.read(SEGMENT_BYTES))
    except UnicodeError as error:
        raise pa.ArrowInvalid(str(error)) from None


def wrong_encoding(where: str, text: str | None, encoding: str) -> ReportgenError:
    shown = "this" if text is None else quote(UNDECODED.sub("\ufffd", text))
    return ReportgenError(
        f"{where}: {shown} is not {encoding} text. Save the file as UTF-8, or name its encoding, "
        "such as `encoding: cp1252` or `encoding: utf-16`."
    )
