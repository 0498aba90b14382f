"""The HTML as a tagged PDF, with report.json attached."""

import contextlib
import io
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from reportgen.errors import MissingFont, NoPdfLibrary, ReportgenError
from reportgen.plots import fonts
from reportgen.processes import GLOBAL_SETTINGS
from reportgen.words import quote

LINKED = (
    "A template links to a file or an address, and a report loads neither. Put the file in the "
    "`templates` folder and embed it with asset()."
)
INSTALL_PANGO = {
    "darwin": "brew install weasyprint",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango harfbuzz-subset",
}


def _install_command() -> str:
    import platform

    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next((INSTALL_PANGO[s] for s in systems if s in INSTALL_PANGO), INSTALL_PANGO["debian"])


def _load_weasyprint() -> Any:
    try:
        # Without Pango the import prints a banner, and raises OSError.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            # The report brings its own.
            warnings.filterwarnings("ignore", "No fonts configured|FontConfig")
            import weasyprint
    except OSError:
        raise NoPdfLibrary(
            f"The PDF needs the Pango library. Install it with: {_install_command()}"
        ) from None
    return weasyprint


@contextlib.contextmanager
def _logged() -> Iterator[list[str]]:
    """WeasyPrint only logs a picture that it drops, or a character that it cannot set."""
    messages: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        messages.append(record.getMessage())
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(keep)
    try:
        yield messages
    finally:
        logger.removeFilter(keep)


class _Unsplit(str):
    def __iter__(self) -> Iterator[str]:
        yield str(self)


@contextlib.contextmanager
def _plot_labels_set_whole() -> Iterator[None]:
    """WeasyPrint sets SVG text letter by letter: that is slow, reverses Hebrew and unjoins Arabic.

    It has no setting for this: https://github.com/Kozea/WeasyPrint/issues/2249
    """
    from weasyprint.svg import Node

    usual = Node.text

    def text(node: Any) -> Any:
        # A team's logo may give each letter a place of its own.
        in_plot = node.get("font-family") == fonts.CSS_FAMILIES
        written = usual.fget(node)
        return _Unsplit(written) if in_plot and written else written

    Node.text = property(text)
    try:
        yield
    finally:
        Node.text = usual


def _font_faces() -> str:
    return "".join(
        f'@font-face {{ font-family: "{fonts.FAMILY}"; font-weight: {weight}; '
        f'src: url("{path.as_uri()}"); }}'
        for weight, path in fonts.FILES.items()
    )


def to_pdf(html: str, report_json: bytes) -> bytes:
    with GLOBAL_SETTINGS:
        weasyprint = _load_weasyprint()
        with _plot_labels_set_whole():
            return _printed(weasyprint, html, report_json)


def _printed(weasyprint: Any, html: str, report_json: bytes) -> bytes:
    from reportgen.rendering.formats.stamp import stamp  # --help need not wait for hashlib.

    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    moment = datetime.fromtimestamp(int(epoch) if epoch.isdecimal() else 0, UTC)
    attachment = weasyprint.Attachment(
        file_obj=io.BytesIO(report_json),
        name="report.json",
        description="Every figure in this report, at full precision",
        created=moment,
        modified=moment,
        relationship="Data",
    )
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    try:
        with _logged() as messages:
            fonts = weasyprint.text.fonts.FontConfiguration()
            files = weasyprint.URLFetcher(allowed_protocols={"file"}, fail_on_errors=True)
            faces = weasyprint.CSS(string=_font_faces(), url_fetcher=files, font_config=fonts)
            page = weasyprint.HTML(string=html, url_fetcher=fetcher)
            document = page.render(fonts, stylesheets=[faces], pdf_tags=True)
            pdf: bytes = document.write_pdf(
                attachments=[attachment], pdf_tags=True, pdf_identifier=stamp(report_json)
            )
    except weasyprint.urls.FatalURLFetchingError:
        raise ReportgenError(LINKED) from None
    for message in messages:
        if "Relative URI" in message:
            raise ReportgenError(LINKED)
        if message.startswith("Failed to"):
            raise ReportgenError(f"The PDF would lack a picture: {message[:120]}")
    _warn_of_missing_glyphs(messages)
    return pdf


def _warn_of_missing_glyphs(messages: list[str]) -> None:
    points = re.findall(r"\(U\+([0-9A-F]+)\)", "".join(m for m in messages if ".notdef" in m))
    if missing := "".join(dict.fromkeys(chr(int(point, 16)) for point in points)):
        warnings.warn(
            f"No installed font has {quote(missing[:12])}, so the PDF shows boxes there. Install "
            "Noto Sans for that script (Debian: fonts-noto-core, fonts-noto-cjk, "
            "fonts-noto-color-emoji).",
            MissingFont,
            stacklevel=2,
        )
