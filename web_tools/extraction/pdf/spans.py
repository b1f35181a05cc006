"""Text and rules as they lie on a page. Lengths are in points, and `y` grows downward."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT, spoken_order, with_brackets_facing_in

# The share of a line's height that lies below its baseline.
DESCENT = 0.22
# The block of text that runs another way than the page's: a stamp, or the label of an axis.
TURNED = 1_000_000
_SCRIPT_SIZE = 0.85
_MARKUP = re.compile(r"#{1,6} |```|~~~|<!--|[-=]{3,}$")
_ORDINALS = ("st", "nd", "rd", "th")
_ESCAPED_IN_LABEL = {ord(sign): f"\\{sign}" for sign in "[]\\"}


class Word(Protocol):
    text: str
    x: float
    y: float
    width: float
    height: float


class Span(Struct, gc=False):
    """Text on the baseline `y`, in one style. A space at its start parts it from the span before.

    Attributes:
        block: Its paragraph's place in the page's reading order.
        words: Its words, each with its box.
        drawn: Its place in the order in which the file draws its text, or -1.
        rise: How far it is raised above `y`.
    """

    text: str
    left: float
    right: float
    y: float
    size: float
    block: int = 0
    bold: bool = False
    monospaced: bool = False
    font: str = ""
    url: str | None = None
    words: Sequence[Word] = ()
    drawn: int = -1
    rise: float = 0

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        """The height of its middle."""
        return self.y - 0.3 * self.size

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right

    def nearest(self, others: Iterable["Span"]) -> "Span":
        """Itself if there are none. The next word counts as nearer than the next line."""
        found, least = self, math.inf
        for other in others:
            if (distance := 3 * abs(self.y - other.y)) < least:
                if other.right < self.left:
                    distance += self.left - other.right
                elif self.right < other.left:
                    distance += other.left - self.right
                if distance < least:
                    found, least = other, distance
        return found

    def by_word(self) -> list["Span"]:
        """A span for each word. Only those clearly smaller get a size and a rise of their own."""
        if len(self.words) < 2:
            return [self]
        # The tallest word, passing over the oversized boxes of symbols.
        heights, limit = [word.height for word in self.words], 1.7 * self.size
        tall = max([height for height in heights if height < limit] or heights[:1])
        base, tall = self.words[heights.index(tall)].y + tall, tall or 1
        spans, end = [], 0
        for word, height in zip(self.words, heights, strict=True):
            text, x = word.text, word.x
            start = self.text.find(text, end)
            if start < 0 or self.text[end:start].strip():
                return [self]
            spaced = f" {text}" if start > end else text
            span = replace(self, text=spaced, left=x, right=x + word.width, words=())
            if height < _SCRIPT_SIZE * tall:
                span.size *= height / tall
                span.rise = base - DESCENT * tall - word.y - (1 - DESCENT) * height
            spans.append(span)
            end = start + len(text)
        return [self] if self.text[end:].strip() else spans


Line = list[Span]
Gap = Callable[[Span, Span, float], str]

LEFT, _Y = attrgetter("left"), attrgetter("y")
_ABOVE_ALL = Span("", 0, 0, -math.inf, 0)


class Rule(Struct, frozen=True, order=True, gc=False):
    """A drawn line at the height `at`, from `start` to `end`; or the same turned upright."""

    at: float
    start: float
    end: float

    def covers(self, place: float) -> bool:
        return self.start <= place <= self.end


class Layout(NamedTuple):
    """One page.

    Attributes:
        kinds: What each block was taken for, such as `heading` or `table`.
        across: The horizontal rules, from the top.
        down: The vertical rules, from the left.
        shades: The top and bottom edges of shaded areas.
        foot: The height below which a table may end for lack of room.
        turn: The degrees by which its text was turned clockwise, which has been undone here.
    """

    spans: list[Span]
    kinds: Sequence[str] = ()
    across: Sequence[Rule] = ()
    down: Sequence[Rule] = ()
    shades: Sequence[Rule] = ()
    foot: float = 0
    turn: int = 0

    def kind_of(self, span: Span) -> str:
        return self.kinds[span.block] if span.block < len(self.kinds) else ""


def by_block(spans: Iterable[Span]) -> dict[int, list[Span]]:
    blocks = defaultdict(list)
    for span in spans:
        blocks[span.block].append(span)
    return blocks


def in_lines(spans: Iterable[Span]) -> list[Line]:
    """The spans that are level with each other, from the top; each line from the left."""
    lines: list[Line] = []
    first = main = _ABOVE_ALL
    for span in sorted(spans, key=_Y):
        y, size = span.y, span.size
        if y - first.y < 0.3 * size or (y - main.y < 0.6 * size and _is_level(span, first, main)):
            lines[-1].append(span)
            if size * _SCRIPT_SIZE > main.size:
                main = span
        else:
            lines.append([first := span])
            main = span
    for line in lines:
        if len(line) > 1:
            line.sort(key=LEFT)
    return lines


def _is_level(span: Span, first: Span, main: Span) -> bool:
    """Whether it is on the line a little above it, which has that `first` and largest span."""
    if span.y - first.y >= 0.75 * max(span.size, first.size):
        return False  # Two lines are not one, though each is level with a third between them.
    return main.size < _SCRIPT_SIZE * span.size or span.y - main.y < min(span.size, main.size) / 2


def joined(spans: Sequence[Span], wide_gap: Gap = lambda *_: " ") -> Span:
    """Neighbours on a line as one span, in the style of most of their text.

    A link over all of them stays its `url`. Other links are written into the text.
    `wide_gap` gives the text for a gap, from the spans on either side and its width.
    """
    main = first = spans[0]
    if len(spans) == 1:
        return replace(main, text=main.text.strip()) if main.text[0] == " " else main
    most, right, block = 0.0, first.right, first.block
    is_mixed = has_links = False
    for span in spans:
        if (area := len(span.text) * span.size * span.size) > most:
            main, most = span, area
        if span.right > right:
            right = span.right
        if span.block < block:
            block = span.block
        if span.url != first.url:
            has_links = True
        if not span.text.isascii() and RIGHT_TO_LEFT.search(span.text):
            is_mixed = True
    if is_mixed:
        spans = [spans[at] for at in spoken_order([span.text for span in spans])]
    pieces = _pieces(spans, main.size, wide_gap, is_mixed=is_mixed)
    if has_links:
        runs = groupby(zip(pieces, spans, strict=True), key=lambda pair: pair[1].url)
        pieces = [linked("".join([piece for piece, _ in run]), url) for url, run in runs]
    text = "".join(pieces)
    return replace(
        main,
        text=(with_brackets_facing_in(text) if is_mixed else text).strip(),
        left=first.left,
        right=right,
        block=block,
        bold=main.bold and all(span.bold or len(span.text) < 4 for span in spans),
        monospaced=main.monospaced and all(span.monospaced for span in spans),
        url=None if has_links else first.url,
        words=(),
    )


def escaped(line: str) -> str:
    """A line that cannot open a heading, a code fence or a page marker."""
    return f"\\{line}" if _MARKUP.match(line) else line


def linked(text: str, url: str | None) -> str:
    """`text` as a link. An address that is spelled out, or a piece of one, needs none."""
    if not url or not (label := text.strip().rstrip(".,;:")):
        return text
    if "/" in label and label.strip("()<>'\"") in url:
        return text
    return text.replace(label, f"[{label.translate(_ESCAPED_IN_LABEL)}]({url})", 1)


def _pieces(spans: Sequence[Span], size: float, wide_gap: Gap, *, is_mixed: bool) -> list[str]:
    """Each span's text, with the space before it, and `^` where it is raised."""
    pieces = [spans[0].text]
    for before, span in pairwise(spans):
        text, gap = span.text, span.left - before.right
        if gap < 0:
            gap = before.left - span.right
        if gap > size and not (is_mixed and _has_text_between(before, span, spans)):
            text = wide_gap(before, span, gap) + text.lstrip()
        elif text[0] != " ":
            drop = abs(span.y - before.y)  # Two lines of small text may be level with one of large.
            is_apart = gap > 0.14 * size or drop > size / 2 or span.size == before.size < drop
            if is_apart or (len(pieces) == 1 and _is_note_number(before, span)):
                text = f" {text}"
            elif span.size < _SCRIPT_SIZE * before.size:
                text = _script(text, (before.y - span.y + span.rise) / before.size, before.text[-1])
        pieces.append(text)
    return pieces


def _has_text_between(one: Span, two: Span, spans: Sequence[Span]) -> bool:
    left, right = sorted((one.centre, two.centre))
    return any(left < span.centre < right for span in spans)


def _is_note_number(span: Span, following: Span) -> bool:
    is_raised = span.size < _SCRIPT_SIZE * following.size and span.y - span.rise < following.y - 1
    return is_raised and span.text.strip().isdigit()


def _script(text: str, rise: float, base: str) -> str:
    """Mark raised and lowered text where it would fuse with its base: 10^7, but 1st and H2O."""
    if not any(map(str.isalnum, text)) or (base.isdigit() and text in _ORDINALS):
        return text
    sign = "^" if rise > 0.15 else "_" if rise < -0.05 and base.isdigit() else ""
    return sign + (text if text.isalnum() else f"{{{text}}}") if sign else text
