"""A page's layout to paragraphs: wrapped lines rejoined, and tables, lists and code kept apart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise

from msgspec.structs import replace

from web_tools.extraction.pdf.order import in_order
from web_tools.extraction.pdf.parts import Paragraph
from web_tools.extraction.pdf.spans import (
    TURNED,
    Layout,
    Span,
    escaped,
    joined,
    linked,
)
from web_tools.extraction.pdf.tables import find_tables
from web_tools.reading import fenced

_PARAGRAPH_GAP = 1.18  # Against the usual distance between lines.
# In font sizes:
_WIDEST_LEADING = 2.5
_CELL_GAP = 2.5
_NARROWEST_COLUMN = 13

_BULLET = re.compile(r"[•◦▪▫‣●○■□∙·\uf0a7\uf0b7]\s*(?:\| )?")
_ITEM = re.compile(r"(?:[-*]|\(?\d{1,2}[.)]|\(?[a-z]\)|\[\d{1,3}\]) ")
_SENTENCE_END = re.compile(r"""[.!?:。！？]["')\]]?(?:\^\w+)?$""")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]{2}")
_COMPOUND_STARTS = ("cross", "high", "long", "low", "non", "self", "short", "well")
_LAST_WORD = re.compile(r"[\w-]{1,40}$")
_FIRST_WORD = re.compile(r"\w*")
_HYPHENS = "-\u00ad"
_BREAK_IN_LINK = re.compile(r"\]\((http[^\s)]+)\)(\s)\[(?=[^]]{1,300}\]\(\1\))")
_LEADER = re.compile(r"(?: \|)? ?\.(?: ?\.){4,}+(?: \|)? ?")
# What cannot be printed; then ligatures, and the shapes of Arabic letters.
_ODD_SIGN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\ufffe\uffff\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc]"
)


class Typesetting:
    """What is usual on some pages of one document, from which the role of each line follows."""

    def __init__(self, layouts: list[Layout]) -> None:
        spans = [span for layout in layouts for span in layout.spans]
        # A report typed wholly in Courier is not code.
        code = sum([len(span.text) for span in spans if span.monospaced])
        if code and code > 19 * sum([len(span.text) for span in spans if not span.monospaced]):
            for span in spans:
                span.monospaced = False
        self._spans = spans
        self._urls = {span.url for span in spans}

    def paragraphs(self, layout: Layout) -> list[Paragraph]:
        """One page, in reading order."""
        tables, spans = find_tables(layout, self.unwrap)
        found: list[Paragraph] = []
        lines: list[Span] = []
        for item in [*in_order(tables, spans), None]:
            if isinstance(item, list):
                if row := _row(item):
                    lines.append(row)
                continue
            found += [self._paragraph(parts, layout) for parts in _paragraphs(lines)]
            found += [item.paragraph] if item else []
            lines = []
        for paragraph in found:
            if "](" in paragraph.text:
                paragraph.text = _BREAK_IN_LINK.sub(r"\2", paragraph.text)
            paragraph.text = _ODD_SIGN.sub(_printable, paragraph.text)
        return [paragraph for paragraph in found if paragraph.text.strip()]

    def unwrap(self, lines: Sequence[str]) -> str:
        """The lines of a cell or a paragraph as one."""
        if len(lines) < 2:
            return "".join(lines)
        return "".join([self._before_joining(*pair) for pair in pairwise(lines)]) + lines[-1]

    def _paragraph(self, parts: list[list[Span]], layout: Layout) -> Paragraph:
        lines = list(chain(*parts))
        first = lines[0]
        if first.monospaced and all(line.monospaced for line in lines):
            return Paragraph(_code(lines), first.y)
        lengths = [len(line.text) for line in lines]
        return Paragraph(
            "\n".join([escaped(self.unwrap([line.text for line in part])) for part in parts]),
            first.y,
            size=0 if first.block == TURNED else lines[lengths.index(max(lengths))].size,
            lines=len(lines),
            font=first.font,
            bold=first.bold and all(line.bold for line in lines),
            is_named_heading=layout.kind_of(first) == "heading"
            and all(layout.kind_of(line) == "heading" for line in lines),
        )

    def _before_joining(self, above: str, below: str) -> str:
        """A wrapped line, ready for the next: with a space, or with or without its hyphen."""
        if "/" in above and "/" in (last := above.rpartition(" ")[2]):
            address = (last + below.partition(" ")[0]).strip(".,;:()<>'\"")
            if address in self._urls or last.endswith("://"):
                return above
        if (end := above[-1]) not in _HYPHENS or not (word := _LAST_WORD.search(above[-41:-1])):
            is_unspaced = not end.isascii() and (end == "—" or _UNSPACED.match(end + below[0]))
            return above if is_unspaced else f"{above} "
        rest = following[0] if (following := _FIRST_WORD.match(below)) else ""
        is_one_word = word[0][-1].isalpha() and rest[:1].islower() and not word[0][1:].isupper()
        is_compound = "-" in word[0] or self._is_compound(word[0].lower(), rest)
        return above[:-1] if is_one_word and not is_compound else f"{above[:-1]}-"

    def _is_compound(self, first: str, second: str) -> bool:
        """By how the document spells it elsewhere; else, if each half is a word."""
        if f"{first}-{second}" in self._words or first + second in self._words:
            return f"{first}-{second}" in self._words
        return len(second) > 3 and (first in _COMPOUND_STARTS or self._are_words(first, second))

    def _are_words(self, first: str, second: str) -> bool:
        # The second half stands at the start of its line, so it is counted once already.
        return len(first) > 3 and first in self._words and self._words[second] > 1

    @cached_property
    def _words(self) -> Counter[str]:
        text = " ".join([span.text for span in self._spans]).lower()
        return Counter(text.replace(",", " ").replace(".", " ").split())


def _printable(sign: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", sign[0]) if "\ufb00" <= sign[0] <= "\ufefc" else ""


def _row(line: list[Span]) -> Span | None:
    """A line as one span, with a bar at each wide gap; or in code, with as many spaces."""
    is_code = line[0].monospaced and all(span.monospaced for span in line)
    row = joined(line, _gap_in_code if is_code else _gap_in_prose)
    text = linked(row.text, row.url) if row.url and not is_code else row.text
    if bullet := _BULLET.match(text):
        text = f"- {text[bullet.end() :]}"
    if not is_code and (". ." in text or "....." in text):  # A table of contents.
        text = _LEADER.sub(" | ", text).strip(" |")
    return row if text is row.text else replace(row, text=text) if text else None


def _gap_in_code(before: Span, span: Span, width: float) -> str:
    return " " * max(_columns_in(width, span), 1)


def _gap_in_prose(before: Span, span: Span, width: float) -> str:
    is_apart = width > _CELL_GAP * span.size and not _ITEM.fullmatch(f"{before.text} ")
    if span.text[0].islower() and before.text[-1].islower():  # justified in a narrow column
        is_apart = width > 2 * _CELL_GAP * span.size
    return " | " if is_apart else " "


def _paragraphs(lines: list[Span]) -> list[list[list[Span]]]:
    """Each paragraph in parts. A part is a line, and those into which it wraps."""
    leadings = [
        round(10 * leading) / 10
        for above, below in pairwise(lines)
        if below.text[0].islower()
        and not below.monospaced
        and 0.9 < (leading := (below.y - above.y) / below.size) < _WIDEST_LEADING
    ]
    usual = max(max(dict.fromkeys(leadings), key=leadings.count, default=1.3), 1.2)
    paragraphs = [[[line]] for line in lines[:1]]
    for at, (above, line) in enumerate(pairwise(lines)):
        if abs(line.size - above.size) > 0.1 * above.size or line.block == TURNED:
            paragraphs.append([[line]])
            continue
        is_full = _is_full(above, line, lines[at - 3 if at > 3 else 0 : at + 4])
        if not _continues(above, line, usual, is_full=is_full):
            paragraphs.append([[line]])
        elif not is_full or _ITEM.match(line.text) or " | " in above.text + line.text:
            paragraphs[-1].append([line])
        else:
            paragraphs[-1][-1].append(line)
    return paragraphs


def _is_full(line: Span, below: Span, near: list[Span]) -> bool:
    """Whether the next word would not have fitted on `line`."""
    if line.text[-1] in _HYPHENS:
        return True
    left, right, reach = line.left, line.right, 6 * line.size
    edge = left + _NARROWEST_COLUMN * line.size
    for other in near:
        if other.right > edge and other.left < right and abs(other.y - line.y) < reach:
            edge = other.right
    if (room := edge - right) < line.size:
        return True
    word = below.width * (len(below.text.partition(" ")[0]) + 1) / len(below.text)
    return room < word + line.size or (below.text[0].islower() and room < (edge - left) / 2)


def _continues(above: Span, line: Span, leading: float, *, is_full: bool) -> bool:
    """Whether a line of about the same size is in the paragraph above."""
    goes_on = line.text[0].islower()
    drop = (line.y - above.y) / (line.size if line.size > above.size else above.size)
    if above.monospaced and line.monospaced:
        return 0 < drop < 2 * _WIDEST_LEADING
    if goes_on and above.text[-1] in _HYPHENS:
        return True
    has_ended = bool(_SENTENCE_END.search(above.text[-8:]))
    if above.monospaced != line.monospaced and (has_ended or not is_full):
        return False
    if drop <= 0:  # The top of the next column.
        return goes_on and not has_ended and line.left > above.left
    if drop > leading * _PARAGRAPH_GAP or not line.overlaps(above.left, above.right):
        return False
    if above.bold != line.bold and not (is_full and (goes_on or not (has_ended or above.bold))):
        return False
    is_indented = line.left - above.left > 0.8 * line.size
    if has_ended and (is_indented or not is_full):
        return line.text.startswith("- ") or bool(_ITEM.match(above.text))
    return True


def _columns_in(distance: float, line: Span) -> int:
    if distance < 0.2 * line.size:
        return 0
    pitch = line.width / len(line.text) if line.text.isalnum() else 0.57 * line.size
    return round(min(distance / max(pitch, 0.4 * line.size), 80))


def _code(lines: list[Span]) -> str:
    margin = min([line.left for line in lines])
    return fenced("\n".join([" " * _columns_in(x.left - margin, x) + x.text for x in lines]))
