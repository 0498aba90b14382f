"""A PDF read back with PDFium, which had no part in writing it."""

from dataclasses import dataclass

import pypdfium2

MM = 72 / 25.4
SIDE, TOP, BOTTOM = 18 * MM, 14 * MM, 16 * MM


@dataclass
class Sheet:
    width: float
    height: float
    text: str
    # Left, bottom, right and top of each run of text above the footer.
    boxes: list
    last_line: str

    @property
    def filled(self):
        lowest = min(box[1] for box in self.boxes)
        return (self.height - TOP - lowest) / (self.height - TOP - BOTTOM)


@dataclass
class Pdf:
    sheets: list
    bookmarks: list
    attachments: dict
    title: str
    tagged: bool

    @property
    def text(self):
        return " ".join(sheet.text for sheet in self.sheets)


def _sheet(page):
    text = page.get_textpage()
    boxes = [text.get_rect(index) for index in range(text.count_rects())]
    body = [box for box in boxes if box[3] > BOTTOM - 12]
    lowest = min(body, key=lambda box: box[1])
    last_line = text.get_text_bounded(0, lowest[1], page.get_width(), lowest[3])
    return Sheet(*page.get_size(), " ".join(text.get_text_range().split()), body, last_line.strip())


def read_pdf(source):
    with pypdfium2.PdfDocument(source) as document:
        files = map(document.get_attachment, range(document.count_attachments()))
        return Pdf(
            sheets=[_sheet(page) for page in document],
            bookmarks=[mark.get_title() for mark in document.get_toc()],
            attachments={file.get_name(): bytes(file.get_data()) for file in files},
            title=document.get_metadata_value("Title"),
            tagged=document.is_tagged(),
        )


def unbroken(text):
    """Without the spaces that wrapping adds, and PDFium's mark for a hyphen at a line's end."""
    return "".join(text.split()).replace("\ufffe", "-").replace("\x02", "-")
