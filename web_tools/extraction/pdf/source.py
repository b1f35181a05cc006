"""What we ask of PDFium: a file's metadata, and each page's bare text and picture.

It runs in a worker process alone, since PDFium may crash and is not thread-safe.
"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from ctypes import POINTER, c_double, c_int, c_ushort, cast, create_string_buffer
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from web_tools.errors import TooLargeError, UnreadableError
from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT, Letter, runs
from web_tools.extraction.pdf.layers import leave_out, split_by_layers
from web_tools.extraction.pdf.spans import Span

MAX_PAGES = 2000
MAX_CHARACTERS = 10_000_000

# A scan may bear a stamp or a page number as text.
_MOST_CHARACTERS_ON_A_SCAN = 150
_SCANNED_AREA = 0.8
_DOTS_PER_POINT = 300 / 72
_MOST_DOTS = 25_000_000
_STEPS_PER_POINT = 16
_INVISIBLE = pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
_LINE_END_HYPHEN = "\ufffe"
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_WITHIN_NUMBER = re.compile(r"(?<=\d)(?=[-−]?\d)")
_LONGEST_WORD = 100


class BarePage(NamedTuple):
    """A page's text as it is drawn. It is a picture if it draws something, and little is text."""

    text: str
    is_picture: bool
    has_hidden_text: bool


class PdfFile:
    """An open file. Pages are numbered from 1."""

    def __init__(self, content: bytes, *, has_layers: bool = False) -> None:
        self._has_layers = has_layers
        self._content = content  # PDFium reads from it until the file is closed.
        self._handle = pdfium.FPDF_LoadMemDocument64(content, len(content), None)
        if not self._handle:
            raise _unreadable(pdfium.FPDF_GetLastError())
        self.pages: int = pdfium.FPDF_GetPageCount(self._handle)
        self._characters = 0
        if self.pages > MAX_PAGES:
            self.close()
            raise TooLargeError(
                f"The PDF has {self.pages:,} pages; the limit is {MAX_PAGES:,}. Split it."
            )

    def close(self) -> None:
        pdfium.FPDF_CloseDocument(self._handle)

    def metadata(self, key: bytes) -> str:
        buffer = create_string_buffer(pdfium.FPDF_GetMetaText(self._handle, key, None, 0))
        pdfium.FPDF_GetMetaText(self._handle, key, buffer, len(buffer))
        return " ".join(buffer.raw.decode("utf-16-le", "ignore").replace("\0", "").split())

    def bare(self, number: int) -> BarePage:
        with self._page(number) as page:
            has_hidden_text = self._leave_out_layers(page)
            with _text_of(page) as text_page:
                count = max(pdfium.FPDFText_CountChars(text_page), 0)
                self._characters += count
                check_length(self._characters)
                text = _text(text_page)
            if not text.strip():
                return BarePage("", pdfium.FPDFPage_CountObjects(page) > 0, has_hidden_text)
            is_picture = count <= _MOST_CHARACTERS_ON_A_SCAN and _is_one_image(page)
            return BarePage(text, is_picture, has_hidden_text)

    def visible_words(self, number: int, turn: int, wanted: Callable[[str], object]) -> list[Span]:
        """The `wanted` words that are drawn in ink within the page, once `turn` is undone."""
        with self._page(number) as page:
            self._leave_out_layers(page)
            return _words(page, turn, wanted)

    def hidden_words(self, number: int, turn: int) -> list[Span]:
        """Those on layers that are switched off."""
        with self._page(number) as page:
            _, others = split_by_layers(self._handle, page)
            leave_out(others)
            return _words(page, turn, bool)

    def picture(self, number: int) -> tuple[bytes, int]:
        """A page as a grey image in the PGM format, and its dots per inch."""
        with self._page(number) as page:
            size = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
            scale = min(_DOTS_PER_POINT, math.sqrt(_MOST_DOTS / max(size[0] * size[1], 1)))
            width, height = (min(max(round(side * scale), 1), 30_000) for side in size)
            with closing(
                pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_Gray)
            ) as to:
                pdfium.FPDFBitmap_FillRect(to, 0, 0, width, height, 0xFFFFFFFF)
                pdfium.FPDF_RenderPageBitmap(to, page, 0, 0, width, height, 0, pdfium.FPDF_ANNOT)
                return b"P5 %d %d 255\n%b" % (width, height, bytes(to.buffer)), round(72 * scale)

    def _leave_out_layers(self, page: Any) -> bool:
        """Those that are switched off. Returns whether they have text."""
        hidden, _ = split_by_layers(self._handle, page) if self._has_layers else ([], [])
        leave_out(hidden)
        return bool(hidden)

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        if not (page := pdfium.FPDF_LoadPage(self._handle, number - 1)):
            raise UnreadableError(f"Page {number} of the PDF is damaged. Try another copy.")
        try:
            yield page
        finally:
            pdfium.FPDF_ClosePage(page)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TooLargeError(f"The PDF holds over {MAX_CHARACTERS:,} characters. Split it.")


def _unreadable(code: int) -> UnreadableError:
    if code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
        return UnreadableError("The PDF is encrypted and needs a password. Use a decrypted copy.")
    return UnreadableError("The PDF is damaged or cut short. Try another copy.")


@contextmanager
def _text_of(page: Any) -> Iterator[Any]:
    text_page = pdfium.FPDFText_LoadPage(page)
    try:
        yield text_page
    finally:
        pdfium.FPDFText_ClosePage(text_page)


def _text(text_page: Any) -> str:
    if (count := pdfium.FPDFText_CountChars(text_page)) <= 0:
        return ""
    buffer = create_string_buffer(4 * count + 2)
    units = pdfium.FPDFText_GetText(text_page, 0, count, cast(buffer, POINTER(c_ushort)))
    return buffer.raw[: 2 * units - 2].decode("utf-16-le", "replace")


def _words(page: Any, turn: int, wanted: Callable[[str], object]) -> list[Span]:
    with _text_of(page) as text_page:
        return list(_Letters(page, text_page, turn).words(wanted))


def _is_one_image(page: Any) -> bool:
    area = pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page)
    matrix, covered = pdfium.FS_MATRIX(), 0.0
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        drawn = pdfium.FPDFPage_GetObject(page, index)
        is_image = pdfium.FPDFPageObj_GetType(drawn) == pdfium.FPDF_PAGEOBJ_IMAGE
        if is_image and pdfium.FPDFPageObj_GetMatrix(drawn, matrix):
            covered += abs(matrix.a * matrix.d - matrix.b * matrix.c)
    return bool(covered >= _SCANNED_AREA * area)


class _Letters:
    """Measures single words and letters, which is slow: for the few pages that need it."""

    def __init__(self, page: Any, text_page: Any, turn: int) -> None:
        self._text_page = text_page
        self._is_scan = _is_one_image(page)  # whose invisible text is what it shows
        size = [
            min(pdfium.FPDF_GetPageWidthF(page), 1e6),
            min(pdfium.FPDF_GetPageHeightF(page), 1e6),
        ]
        self._width, self._height = size[:: -1 if turn % 180 else 1]
        # From the file's own space to the page as it is cropped and rotated, as complex numbers.
        x, y, corners = c_int(), c_int(), []
        view = (0, 0, round(self._width * _STEPS_PER_POINT), round(self._height * _STEPS_PER_POINT))
        for corner in ((0, 0), (1000, 0), (0, 1000)):
            pdfium.FPDF_PageToDevice(page, *view, -turn // 90 % 4, *corner, x, y)
            corners.append(complex(x.value, y.value) / _STEPS_PER_POINT)
        self._origin = corners[0]
        self._along, self._up = ((corner - corners[0]) / 1000 for corner in corners[1:])

    def words(self, wanted: Callable[[str], object]) -> Iterator[Span]:
        text = self._characters()
        is_mixed = bool(RIGHT_TO_LEFT.search(text))
        for word in _WORD.finditer(text):
            start, end = word.span()
            if not wanted(word[0].replace(_LINE_END_HYPHEN, "-")) or not (found := self._at(start)):
                continue
            if is_mixed and end - start <= _LONGEST_WORD:
                parts = list(runs([self._letter(text[at], at, at) for at in range(start, end)]))
            else:
                parts = [self._letter(self._with_scripts(word), start, end - 1)]
            for part, left, right in parts:
                # PDFium gives a character beyond U+FFFF as two halves.
                part = part.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                if math.isfinite(left + right):
                    yield Span(part.replace(_LINE_END_HYPHEN, "-"), left, right, *found)

    def _with_scripts(self, word: re.Match[str]) -> str:
        """A power or a note's mark must not join a number."""

        def mark(joint: re.Match[str]) -> str:
            at = word.start() + joint.end()
            before, after = self._at(at - 1), self._at(at)
            if not before or not after or before[1] == after[1]:
                return ""
            return " " if after[1] > before[1] else "^" if after[0] < before[0] else "_"

        return _WITHIN_NUMBER.sub(mark, word[0])

    def _characters(self) -> str:
        """The page's text, with each character at PDFium's index for it."""
        count = pdfium.FPDFText_CountChars(self._text_page)
        if len(text := _text(self._text_page)) == count:
            return text
        codes = (pdfium.FPDFText_GetUnicode(self._text_page, index) for index in range(count))
        return "".join(_LINE_END_HYPHEN if n == 2 else chr(min(n, 0x10FFFF)) for n in codes)

    def _at(self, index: int) -> tuple[float, float] | None:
        """A letter's baseline and size, unless it is invisible or off the page."""
        handle, x, y, matrix = self._text_page, c_double(), c_double(), pdfium.FS_MATRIX()
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        origin = self._shown(x.value, y.value)
        if not (0 <= origin.real < self._width and 0 < origin.imag <= self._height):
            return None
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(handle, index))
        pdfium.FPDFText_GetMatrix(handle, index, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(size) or (mode == _INVISIBLE and not self._is_scan):
            return None
        return origin.imag, max(round(size, 1), 1)

    def _letter(self, text: str, first: int, last: int) -> Letter:
        box, xs = pdfium.FS_RECTF(), []
        for index in {first, last}:
            pdfium.FPDFText_GetLooseCharBox(self._text_page, index, box)
            xs += [self._shown(box.left, box.top).real, self._shown(box.right, box.bottom).real]
        return Letter(text, min(xs), max(xs))

    def _shown(self, x: float, y: float) -> complex:
        return self._origin + x * self._along + y * self._up
