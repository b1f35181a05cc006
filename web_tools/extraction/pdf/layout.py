"""The only caller of liteparse: each page's spans, its rules, and its blocks in reading order.

Its blocks are taken as opinions on order and kind. The text comes from the spans, so that each is
written exactly once, whatever it was taken for.
"""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

# The class that `liteparse.LiteParse` wraps. The wrapper copies every word: a third more time.
from liteparse._liteparse import LiteParse
from msgspec import Struct

from web_tools.errors import UnreadableError
from web_tools.extraction.pdf.blocks import put_in_order
from web_tools.extraction.pdf.rules import find_rules
from web_tools.extraction.pdf.spans import DESCENT, TURNED, Layout, Span

_SETTINGS = {
    "ocr_enabled": False,  # Its own OCR would download language data.
    "quiet": True,
    "image_mode": "off",
    "max_pages": 1_000_000,
    "keep_headers_footers": True,
    "preserve_very_small_text": True,
    "emit_word_boxes": True,
    "extract_text_metadata": True,
    "extract_blocks": True,
    "extract_vector_graphics": True,
    "extract_annotations": True,
    "extract_form_fields": True,
}
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|(cm|sf|ec)(sl|i)?tt", re.I)
_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|(cm|sf|ec)(ss)?bx|cmb\d|[-.]bd?$", re.I)
_NOT_BOLD = re.compile(r"regu|roman|light|book|medium|italic", re.I)
_LONGEST_SCRIPT = 8
_FOOT = 0.75  # Of the page's height. Margins can be wide, and the next row tall.
_WEB_ADDRESS = re.compile(r"(?i)https?://[^\x00-\x20\x7f]+")
_UNSAFE_IN_ADDRESS = re.compile(r"[()<>\\|]")


class _Target(Struct, gc=False):
    """The area of a link."""

    left: float
    top: float
    right: float
    bottom: float
    url: str


def parse(content: bytes, numbers: Sequence[int], *, links: bool) -> dict[int, Layout]:
    """The pages with these numbers, from 1. One that is set sideways is turned upright."""
    pages = _pages(content, numbers)
    if turns := {number: turn for number, (_, items) in pages.items() if (turn := _turn(items))}:
        pages |= _pages(content, list(turns), page_orientation_corrections=list(turns.items()))
    return {
        number: _layout(*pages.pop(number), links=links)._replace(turn=turns.get(number, 0))
        for number in numbers
    }


def clipped_too(content: bytes, turns: dict[int, int]) -> dict[int, list[Span]]:
    """The spans of some pages, each with its turn, and with those that a clipping path hides."""
    settings = {"keep_clipped_text": True, "page_orientation_corrections": list(turns.items())}
    pages = _pages(content, list(turns), **settings) if turns else {}
    return {number: _layout(*page, links=False).spans for number, page in pages.items()}


def _pages(content: bytes, numbers: Sequence[int], **settings: Any) -> dict[int, tuple[Any, Any]]:
    # It hands what it does not take for a PDF to LibreOffice, and refuses Illustrator's PDFs.
    content = content[content.index(b"%PDF-") :].replace(b"AIPrivateData", b"AIPrivateDat_")
    parser = LiteParse(**_SETTINGS, **settings, target_pages=",".join(map(str, numbers)))
    try:
        pages = parser.parse_bytes(content).pages
    except RuntimeError as error:
        raise UnreadableError("The PDF is damaged or cut short. Try another copy.") from error
    return {page.page_num: (page, page.text_items) for page in pages}


def _turn(items: list[Any]) -> int:
    """The right angle by which most of a page's text is turned."""
    if not any(map(attrgetter("rotation"), items)):
        return 0
    turns: Counter[int] = Counter()
    for item in items:
        turns[round(item.rotation / 90) * 90 % 360] += len(item.text)
    turn, count = turns.most_common(1)[0]
    return turn if count > 0.6 * turns.total() else 0


def _layout(page: Any, items: list[Any], *, links: bool) -> Layout:
    blocks = page.blocks or []
    places = {index: at for at, block in enumerate(blocks) for index in block.text_item_indices}
    boxes = _boxes(blocks) if len(places) < len(items) else []
    targets = list(_links(page.annotations or ())) if links else []
    spans: list[Span] = []
    for index, item in enumerate(items):
        if not (span := _span(item)):
            continue
        if span.block != TURNED:  # A block does not list all of its items, as in a table.
            span.block = places[index] if index in places else _nearest(boxes, span)
        if targets and (over := _targets_over(span, targets)):
            spans += _with_links(span, over)
        elif _has_scripts(span):
            spans += span.by_word()
        else:
            spans.append(span)
    _add_tick_boxes(spans, page.form_fields or ())
    _join_drop_caps(spans)
    _attach_scripts(spans)
    kinds = put_in_order(spans, [block.kind for block in blocks])
    return Layout(spans, kinds, *find_rules(page.vector_graphics), foot=_FOOT * page.height)


def _has_scripts(span: Span) -> bool:
    """Raised or lowered text is a word of its own, with no space before it."""
    return len(span.words) > span.text.count(" ") + 1


def _targets_over(span: Span, targets: list[_Target]) -> list[_Target]:
    y, left, right = span.middle, span.left, span.right
    return [t for t in targets if t.top < y < t.bottom and t.left < right and left < t.right]


def _with_links(span: Span, targets: list[_Target]) -> list[Span]:
    is_within = targets[0].left < span.left + 1 and span.right - 1 < targets[0].right
    words = [span] if is_within and not _has_scripts(span) else span.by_word()
    for word in words:
        word.url = next((t.url for t in targets if t.left < word.centre < t.right), None)
    return words


def _add_tick_boxes(spans: list[Span], fields: Iterable[Any]) -> None:
    """A form's tick is a drawing, or a letter of a symbol font that may read as `4`."""
    for field in fields:
        if (is_ticked := field.checked) is None or not (box := field.rect):
            continue
        if not math.isfinite(box.x + box.y + box.width + box.height):
            continue
        y = box.y + box.height / 2
        tick = Span("☒" if is_ticked else "☐", box.x, box.x + box.width, y + 3, 10)
        spans[:] = [
            span
            for span in spans
            if len(span.text) > 1
            or not (tick.left < span.centre < tick.right and abs(span.middle - y) < box.height / 2)
        ]
        label = tick.nearest(spans)
        if abs(label.y - tick.y) < label.size:
            tick.y, tick.size = label.y, label.size
        tick.block = label.block
        spans.append(tick)


def _join_drop_caps(spans: list[Span]) -> None:
    for cap in [span for span in spans if span.size > 18 and len(span.text) == 1]:
        beside = [
            span
            for span in spans
            if -2 < span.left - cap.right < span.size < cap.size / 2
            and cap.y - cap.size < span.y < cap.y - span.size / 2
        ]
        if cap.text.isupper() and (first := min(beside, key=attrgetter("y"), default=None)):
            first.text, first.words = cap.text + first.text, ()
            spans.remove(cap)


def _attach_scripts(spans: list[Span]) -> None:
    """Put raised and lowered text on the line of its base, so that it is no line of its own."""
    by_end = sorted(spans, key=attrgetter("right"))
    ends = [span.right for span in by_end]
    for span in spans:
        if len(span.text) <= _LONGEST_SCRIPT and not span.rise:
            left = round(span.left)
            for base in by_end[bisect(ends, left - 2.5) : bisect(ends, left + 1.5)]:
                if span.size < 0.85 * base.size and abs(base.y - span.y) < 0.6 * base.size:
                    span.rise, span.y, span.block = base.y - span.y, base.y, base.block
                    break


def _span(item: Any) -> Span | None:
    text, left, top, width, height = item.text.strip(), item.x, item.y, item.width, item.height
    size, rotation = abs(item.font_height or height), item.rotation
    if not text or not math.isfinite(left + top + height + size + width):
        return None
    if not 0.2 * height < size < 3 * height and not rotation:  # Type 3 fonts state any size.
        size = height
    y = top + (1 - DESCENT) * height
    if height > 1.7 * size and (ascent := item.font_ascent) and (descent := item.font_descent):
        y = top + height * abs(ascent) / (abs(ascent) + abs(descent))
    font, rounded, bold, monospaced = _style(item.font_name, size, item.font_weight)
    words = item.words
    if monospaced and len(words) > 1:  # The font is that of the first letter alone.
        pitches = [word.width / (len(word.text) or 1) for word in words]
        monospaced = max(pitches) - min(pitches) < 0.07 * size
    span = Span(text, left, left + width, y, rounded, 0, bold, monospaced, font, None, words)
    if rotation and 20 < rotation % 360 < 340:
        span.block, span.words, span.y = TURNED, (), top + height / 2
    return span


@lru_cache(256)
def _style(name: str | None, size: float, weight: int | None) -> tuple[str, float, bool, bool]:
    """A font's name and size, and whether it is bold and monospaced. Its weight is only a guess."""
    name = (name or "").rpartition("+")[2]
    bold = bool(_BOLD.search(name)) or ((weight or 0) >= 690 and not _NOT_BOLD.search(name))
    return name, max(round(size, 1), 1), bold, bool(_MONOSPACED.search(name))


def _boxes(blocks: list[Any]) -> list[tuple[float, float, float, float, int]]:
    """The blocks of text, smallest first."""
    boxes = [
        (box.x, box.y, box.x + box.width, box.y + box.height, at)
        for at, block in enumerate(blocks)
        if block.kind not in ("rule", "figure") and (box := block.bbox)
    ]
    return sorted(boxes, key=lambda box: (box[2] - box[0]) * (box[3] - box[1])) or [(0, 0, 0, 0, 0)]


def _nearest(boxes: list[tuple[float, float, float, float, int]], span: Span) -> int:
    x, y = span.centre, span.middle
    for left, top, right, bottom, place in boxes:
        if top <= y <= bottom and left <= x <= right:
            return place
    return min(boxes, key=lambda b: max(b[0] - x, x - b[2], 0) + max(b[1] - y, y - b[3], 0))[4]


def _links(annotations: Iterable[Any]) -> Iterator[_Target]:
    for annotation in annotations:
        if (url := annotation.uri) and _WEB_ADDRESS.fullmatch(url) and annotation.rect:
            url = _UNSAFE_IN_ADDRESS.sub(lambda sign: f"%{ord(sign[0]):02X}", url)
            for box in annotation.quadpoint_rects or [annotation.rect]:
                yield _Target(box.x, box.y, box.x + box.width, box.y + box.height, url)
