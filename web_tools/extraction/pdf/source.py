"""The only caller of PDFium: a file's metadata, and the lines of each page.

It runs in a worker process alone, since PDFium may crash and is not thread-safe.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from ctypes import POINTER, c_double, c_int, c_ushort, cast, create_string_buffer
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from web_tools.errors import TooLargeError, UnreadableError
from web_tools.extraction.pdf.lines import LINE_END_HYPHEN, RIGHT_TO_LEFT, Line

MAX_PAGES = 2000
MAX_CHARACTERS = 10_000_000

_LINE = re.compile(rf"\S(?:[^\r\n{LINE_END_HYPHEN}]*[^\s{LINE_END_HYPHEN}])?{LINE_END_HYPHEN}?")
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|typewriter|(cm|sf|ec)(sl|i)?tt", re.I)
_RIGHT_TO_LEFT_WORD = re.compile(rf"(?:{RIGHT_TO_LEFT.pattern}(?<=[^\W\d])){{2,}}")
_WIDE_GAP = 1.1  # In font sizes: wider than any space between words.


class Sheet(NamedTuple):
    """One page. It is a picture if it draws something, yet has no text."""

    lines: list[Line]
    is_picture: bool = False


class PdfFile(NamedTuple):
    sheets: list[Sheet]
    title: str
    author: str
    subject: str


def load(content: bytes) -> PdfFile:
    """Read a whole file."""
    document = pdfium.FPDF_LoadMemDocument64(content, len(content), None)
    if not document:
        raise _unreadable(pdfium.FPDF_GetLastError())
    try:
        count = pdfium.FPDF_GetPageCount(document)
        if count > MAX_PAGES:
            raise TooLargeError(
                f"The PDF has {count:,} pages; the limit is {MAX_PAGES:,}. Split it."
            )
        sheets, room = [], MAX_CHARACTERS
        for number in range(count):
            sheets.append(_read_sheet(document, number, room))
            room -= sum(len(line.text) for line in sheets[-1].lines)
        about = (_metadata(document, key) for key in (b"Title", b"Author", b"Subject"))
        return PdfFile(sheets, *about)
    finally:
        pdfium.FPDF_CloseDocument(document)


def _unreadable(code: int) -> UnreadableError:
    if code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
        return UnreadableError("The PDF is encrypted and needs a password. Use a decrypted copy.")
    return UnreadableError("The PDF is damaged or cut short. Try another copy.")


def _metadata(document: Any, key: bytes) -> str:
    buffer = create_string_buffer(pdfium.FPDF_GetMetaText(document, key, None, 0))
    pdfium.FPDF_GetMetaText(document, key, buffer, len(buffer))
    return " ".join(buffer.raw.decode("utf-16-le", "ignore").replace("\0", "").split())


def _read_sheet(document: Any, number: int, room: int) -> Sheet:
    page = pdfium.FPDF_LoadPage(document, number)
    if not page:
        raise UnreadableError(f"Page {number + 1} of the PDF is damaged. Try another copy.")
    text_page = pdfium.FPDFText_LoadPage(page)
    try:
        count = pdfium.FPDFText_CountChars(text_page)
        if count > room:
            raise TooLargeError(f"The PDF holds over {MAX_CHARACTERS:,} characters. Split it.")
        lines = list(_TextPage(text_page, count).lines()) if count > 0 else []
        return Sheet(lines, not lines and pdfium.FPDFPage_CountObjects(page) > 0)
    finally:
        pdfium.FPDFText_ClosePage(text_page)
        pdfium.FPDF_ClosePage(page)


class _TextPage:
    """Measures the ends of lines only: a call for every character would cost ten times as much."""

    def __init__(self, handle: Any, count: int) -> None:
        self._handle = handle
        self._numbers = [c_double() for _ in range(4)]
        self._matrix = pdfium.FS_MATRIX()
        self._font = create_string_buffer(256)
        self._flags = c_int()
        # Measure along the writing, so that a page set sideways reads like any other.
        angle = sorted(pdfium.FPDFText_GetCharAngle(handle, count * n // 6) for n in range(6))[3]
        quarter = round(angle / (math.pi / 2)) * math.pi / 2
        self._cos, self._sin = round(math.cos(quarter)), -round(math.sin(quarter))
        self._text = _RIGHT_TO_LEFT_WORD.sub(self._in_spoken_order, self._characters(count))

    def lines(self) -> Iterator[Line]:
        for match in _LINE.finditer(self._text):
            start, end = match.span()
            size = self._size(start, end)
            for first, last in pairwise([start, *self._gaps(start, end, size), end]):
                if text := self._text[first:last].rstrip():
                    yield self._line(text, first, first + len(text) - 1, size)

    def _characters(self, count: int) -> str:
        """The page's text, with each character at PDFium's index for it."""
        buffer = create_string_buffer(4 * count + 2)
        units = pdfium.FPDFText_GetText(self._handle, 0, count, cast(buffer, POINTER(c_ushort)))
        text = buffer.raw[: 2 * units - 2].decode("utf-16-le", "replace")
        if len(text) == count:
            return text
        # Some were left out or paired, which shifts the rest.
        codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(LINE_END_HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)

    def _in_spoken_order(self, word: re.Match[str]) -> str:
        """PDFium gives some Arabic and Hebrew words from the left, which spells them backward."""
        is_backward = self._box(word.start())[0] < self._box(word.end() - 1)[0]
        return word[0][::-1] if is_backward else word[0]

    def _size(self, start: int, end: int) -> float:
        """The size of a line's middle letter; its ends are often a bullet or a footnote mark."""
        index = (start + end) // 2
        while index > start and not self._text[index].isalnum():
            index -= 1
        pdfium.FPDFText_GetMatrix(self._handle, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        size: float = abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * scale
        return max(round(size, 1), 1.0) if math.isfinite(size) else 1.0

    def _gaps(self, start: int, end: int, size: float) -> Iterator[int]:
        """Where a line jumps to another cell or column."""
        boxes = pdfium.FPDFText_CountRects(self._handle, start, end - start)
        if boxes < 2:
            return
        left, top, right, bottom = self._numbers
        reached = math.inf
        for box in range(boxes):
            pdfium.FPDFText_GetRect(self._handle, box, left, top, right, bottom)
            low, high = self._extent(left.value, right.value, bottom.value, top.value)
            if low - reached > _WIDE_GAP * size:
                middle = (low + reached) / 2
                start += bisect_left(range(start, end), middle, key=self._start_of_letter)
                while start < end and self._text[start].isspace():
                    start += 1
                yield start
            reached = max(reached, high) if box else high

    def _start_of_letter(self, index: int) -> float:
        return self._box(index - (self._text[index] == " "))[0]

    def _line(self, text: str, first: int, last: int, size: float) -> Line:
        ends = (*self._box(first), *self._box(last))
        x, y = self._numbers[:2]
        pdfium.FPDFText_GetCharOrigin(self._handle, first, x, y)
        depth = x.value * self._sin - y.value * self._cos
        monospaced = self._is_monospaced(first) and all(
            self._is_monospaced(index - (self._text[index] == " "))
            for index in ((first + last) // 2, last)
        )
        return Line(text, min(ends), max(ends), depth, size, monospaced)

    def _box(self, index: int) -> tuple[float, float]:
        left, right, bottom, top = self._numbers
        pdfium.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
        return self._extent(left.value, right.value, bottom.value, top.value)

    def _extent(self, left: float, right: float, bottom: float, top: float) -> tuple[float, float]:
        one, other = left * self._cos + bottom * self._sin, right * self._cos + top * self._sin
        return (one, other) if one < other else (other, one)

    def _is_monospaced(self, index: int) -> bool:
        size = pdfium.FPDFText_GetFontInfo(
            self._handle, index, self._font, len(self._font), self._flags
        )
        return bool(0 < size <= len(self._font) and _MONOSPACED.search(self._font.value))
