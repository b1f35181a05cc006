"""Lines in reading order to Markdown: paragraphs, headings, lists and code."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from web_tools.extraction.pdf.lines import LINE_END_HYPHEN, Line
from web_tools.extraction.pdf.order import Column
from web_tools.reading import fenced

_HEADING_SIZE = 1.14  # Against the body's.
_LONGEST_HEADING = 200
_DEEPEST_HEADING = 4
_PARAGRAPH_GAP = 1.18  # Against the usual distance between lines.
_WIDEST_LEADING = 2.5  # In font sizes: double spacing.
_CELL_GAP = 1.8
_NARROWEST_COLUMN = 13
_FULL_LINE = 0.85

_BULLET = re.compile(r"[•◦▪▫‣●○■□∙\uf0a7\uf0b7]\s*(?:\| )?")
_ITEM = re.compile(r"(?:[-–*]|\(?\d{1,2}[.)]|\([a-z]\)|\[\d{1,3}\]) ")
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)\]]?$""")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]{2}")
_COMPOUND = re.compile(r"-(?<=\w-)\w+")
_LAST_WORD = re.compile(r"[\w-]{1,40}$")
_FIRST_WORD = re.compile(r"\w*")
_HYPHENS = (LINE_END_HYPHEN, "-", "\u00ad", "\u2010")
_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|<!--|[-=]{3,}$)", re.MULTILINE)
_LEADER = re.compile(r"\.(?: ?\.){4,}+")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Where TeX's fonts keep their ligatures; older files map them to no letters.
_TEX_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_TEX_LIGATURE = re.compile("[\x1b-\x1f](?:(?=[a-z])|(?<=[a-z].))")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\uffff]")


class Typesetting:
    """What is usual in one document, from which the role of each line follows."""

    def __init__(self, pages: list[list[Line]]) -> None:
        lines = [line for page in pages for line in page]
        # A report typed wholly in Courier is not code.
        self._has_code = sum(line.monospaced for line in lines) < 0.8 * len(lines)
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text) * (not self._is_code(line))
        self.body_size = sizes.most_common(1)[0][0]
        larger = {round(size) for size in sizes if size >= self.body_size * _HEADING_SIZE}
        self._heading_sizes = sorted(larger, reverse=True)[:_DEEPEST_HEADING]
        leadings = Counter(
            round(leading, 1)
            for above, below in pairwise(lines)
            if 0.9 < (leading := (below.y - above.y) / below.size) < _WIDEST_LEADING
            and not below.monospaced
            and not _SENTENCE_END.search(above.text)
        )
        self._leading = leadings.most_common(1)[0][0] if leadings else 1.3
        self._compounds = {
            (word[0] + match[0]).lower()
            for line in lines
            for match in _COMPOUND.finditer(line.text)
            if (word := re.search(r"\w+$", line.text[max(0, match.start() - 40) : match.start()]))
        }

    def write(self, columns: list[Column]) -> str:
        """One page as Markdown."""
        text = "\n\n".join(self._block(rows) for rows in self._blocks(columns))
        text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = _TEX_LIGATURE.sub(lambda match: _TEX_LIGATURES[match[0]], text)
        text = _UNPRINTABLE.sub("", text).replace(LINE_END_HYPHEN, "-")
        # PDFium gives a character beyond U+FFFF as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _is_code(self, line: Line) -> bool:
        return line.monospaced and self._has_code

    def _blocks(self, columns: list[Column]) -> Iterator[list[tuple[Line, float]]]:
        """The rows of each paragraph, each with the share of its column's width that it fills."""
        block: list[tuple[Line, float]] = []
        for column in columns:
            rows = list(_rows(column))
            margin = min(row.left for row in rows)
            edge = sorted(row.right for row in rows)[len(rows) * 9 // 10]
            for row in rows:
                if block and not self._continues(*block[-1], row):
                    yield block
                    block = []
                width = max(edge - margin, _NARROWEST_COLUMN * row.size)
                block.append((row, (row.right - margin) / width))
        if block:
            yield block

    def _continues(self, above: Line, filled: float, row: Line) -> bool:
        is_full = filled >= _FULL_LINE
        ended = bool(_SENTENCE_END.search(above.text))
        if above.text.endswith(_HYPHENS) and row.text[0].islower() and above.size == row.size:
            return True
        drop = (row.y - above.y) / max(row.size, above.size)
        if self._is_code(above) and self._is_code(row):
            return 0 < drop < 2 * _WIDEST_LEADING
        if abs(row.size - above.size) > 0.1 * above.size:
            return False
        if self._is_code(above) != self._is_code(row) and (ended or not is_full):
            return False
        if drop <= 0 and row.left > above.left:  # The top of the next column.
            return not ended and row.text[0].islower()
        if not 0 < drop <= max(self._leading, 1.2) * _PARAGRAPH_GAP:
            return False
        is_indented = row.left - above.left > 0.8 * row.size
        is_item = row.text.startswith("- ") or bool(_ITEM.match(above.text))
        return is_item or not (ended and (is_indented or not is_full))

    def _block(self, rows: list[tuple[Line, float]]) -> str:
        first = rows[0][0]
        if all(self._is_code(row) for row, _ in rows):
            return _code([row for row, _ in rows])
        is_large = first.size >= self.body_size * _HEADING_SIZE
        parts = [first.text]
        for (above, filled), (row, _) in pairwise(rows):
            enough = _FULL_LINE / 2 if row.text[0].islower() else _FULL_LINE
            wrapped = filled >= enough or is_large or above.text.endswith(_HYPHENS)
            if not wrapped or _ITEM.match(row.text) or (" | " in row.text and " | " in above.text):
                parts += ["\n", row.text]
            else:
                parts[-1:] = [self._before_joining(above.text, row.text), row.text]
        text = "".join(parts)
        if is_large and len(text) <= _LONGEST_HEADING and any(map(str.isalpha, text)):
            level = 1 + sum(size > round(first.size) for size in self._heading_sizes)
            return f"{'#' * level} {' '.join(text.replace(' | ', ' ').split())}"
        return _MARKUP.sub(r"\\", text)

    def _before_joining(self, above: str, below: str) -> str:
        """A wrapped line, ready for the next: with a space, or with or without its hyphen."""
        if not above.endswith(_HYPHENS) or not (word := _LAST_WORD.search(above[-41:-1])):
            return above if _UNSPACED.fullmatch(above[-1] + below[0]) else f"{above} "
        rest = following[0] if (following := _FIRST_WORD.match(below)) else ""
        is_compound = "-" in word[0] or f"{word[0]}-{rest}".lower() in self._compounds
        is_one_word = word[0][-1].isalpha() and rest[:1].islower() and not word[0][1:].isupper()
        return above[:-1] if is_one_word and not is_compound else f"{above[:-1]}-"


def _rows(column: Column) -> Iterator[Line]:
    """Lines that are level with each other as one, with a bar between cells."""
    start = 0
    for end in range(1, len(column) + 1):
        if end < len(column) and column[end].is_level_with(column[end - 1]):
            continue
        cells, start = column[start:end], end
        row = cells[0]
        if len(cells) > 1:
            monospaced = all(cell.monospaced for cell in cells)
            text = row.text + "".join(
                _separator(before, cell, monospaced) + cell.text for before, cell in pairwise(cells)
            )
            size = max(cells, key=lambda cell: len(cell.text)).size
            row = Line(text, row.left, cells[-1].right, row.y, size, monospaced)
        if bullet := _BULLET.match(row.text):
            row = row._replace(text=f"- {row.text[bullet.end() :]}")
        if ". ." in row.text or "....." in row.text:  # The dots of a table of contents.
            row = row if row.monospaced else row._replace(text=_LEADER.sub(" | ", row.text))
        yield row


def _separator(before: Line, cell: Line, monospaced: bool) -> str:
    gap = cell.left - before.right
    if monospaced:
        return " " * max(1, _columns_in(gap, cell))
    return " | " if gap > _CELL_GAP * cell.size else " "


def _columns_in(distance: float, line: Line) -> int:
    return round(min(max(distance / (0.57 * line.size), 0), 80))


def _code(rows: list[Line]) -> str:
    margin = min(row.left for row in rows)
    return fenced("\n".join(" " * _columns_in(row.left - margin, row) + row.text for row in rows))
