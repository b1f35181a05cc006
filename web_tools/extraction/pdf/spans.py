"""Text and rules as they lie on a page. Lengths are in points, and `y` grows downward."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise, starmap
from operator import attrgetter, itemgetter
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT, spoken_order, with_brackets_facing_in

# The share of a line's height that lies below its baseline.
DESCENT = 0.22
# The block of text that runs another way than the page's: a stamp, or the label of an axis.
TURNED = 1_000_000
_SCRIPT_SIZE = 0.85
_MARKUP = re.compile(r"^(?=#{1,6} |```|~~~|<!--|[-=]{3,}$)", re.MULTILINE)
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

    def distance_to(self, other: "Span") -> float:
        """Counted so that the next word is nearer than the next line."""
        across = max(self.left - other.right, other.left - self.right, 0)
        return across + 3 * abs(self.y - other.y)

    def by_word(self) -> list["Span"]:
        """A span for each word. Only those clearly smaller get a size and a rise of their own."""
        if len(self.words) < 2:
            return [self]
        words = [(word.text, word.x, word.y, word.width, word.height) for word in self.words]
        # The tallest word, passing over the oversized boxes of symbols.
        usual = max(words, key=lambda word: word[4] * (word[4] < 1.7 * self.size))
        tall, base = usual[4] or 1, usual[2] + usual[4]
        spans, end = [], 0
        for text, x, y, width, height in words:
            start = self.text.find(text, end)
            if start < 0 or self.text[end:start].strip():
                return [self]
            span = replace(self, text=" " * (start > end) + text, left=x, right=x + width, words=())
            if height < _SCRIPT_SIZE * tall:
                span.size *= height / tall
                span.rise = base - DESCENT * tall - y - (1 - DESCENT) * height
            spans.append(span)
            end = start + len(text)
        return [self] if self.text[end:].strip() else spans


Gap = Callable[[Span, Span, float], str]


class Rule(NamedTuple):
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
        turn: The degrees by which its text was turned clockwise, which has been undone here.
    """

    spans: list[Span]
    kinds: Sequence[str] = ()
    across: Sequence[Rule] = ()
    down: Sequence[Rule] = ()
    shades: Sequence[Rule] = ()
    turn: int = 0

    def kind_of(self, span: Span) -> str:
        return self.kinds[span.block] if span.block < len(self.kinds) else ""


def by_block(spans: Iterable[Span]) -> dict[int, list[Span]]:
    blocks: dict[int, list[Span]] = {}
    for span in spans:
        blocks.setdefault(span.block, []).append(span)
    return blocks


def in_lines(spans: Iterable[Span]) -> list[list[Span]]:
    """The spans that are level with each other, from the top; each line from the left."""
    lines: list[list[Span]] = []
    main = Span("", 0, 0, -float("inf"), 0)
    for span in sorted(spans, key=attrgetter("y")):
        is_level = span.y - main.y < 0.5 * max(min(span.size, main.size), 0.6 * span.size) or (
            main.size < _SCRIPT_SIZE * span.size and span.y - main.y < 0.6 * span.size
        )
        # Two lines are not one, though each is level with a third that stands between them.
        if is_level and span.y - lines[-1][0].y < 0.75 * max(span.size, lines[-1][0].size):
            lines[-1].append(span)
            if span.size * _SCRIPT_SIZE > main.size:
                main = span
        else:
            lines.append([main := span])
    for line in lines:
        line.sort(key=attrgetter("left"))
    return lines


def joined(spans: Sequence[Span], wide_gap: Gap = lambda *_: " ") -> Span:
    """Neighbours on a line as one span, in the style of most of their text.

    A link over all of them stays its `url`. Other links are written into the text.
    `wide_gap` gives the text for a gap, from the spans on either side and its width.
    """
    main = spans[0]
    if len(spans) == 1:
        return replace(main, text=main.text.strip()) if main.text[0] == " " else main
    main = max(spans, key=lambda span: len(span.text) * span.size**2)
    is_mixed = any(RIGHT_TO_LEFT.search(span.text) for span in spans if not span.text.isascii())
    spoken = spans
    if is_mixed:
        spoken = [spans[at] for at in spoken_order([span.text for span in spans])]
    parts = [
        ("".join([piece for piece, _ in pieces]), url)
        for url, pieces in groupby(
            _pieces(spoken, main.size, wide_gap, is_mixed=is_mixed), key=itemgetter(1)
        )
    ]
    text, url = parts[0] if len(parts) == 1 else ("".join(starmap(linked, parts)), None)
    return replace(
        main,
        text=(with_brackets_facing_in(text) if is_mixed else text).strip(),
        left=spans[0].left,
        right=max(span.right for span in spans),
        block=min(span.block for span in spans),
        bold=main.bold and all(span.bold or len(span.text) < 4 for span in spans),
        monospaced=all(span.monospaced for span in spans),
        url=url,
        words=(),
    )


def escaped(text: str) -> str:
    """Lines that cannot open a heading, a code fence or a page marker."""
    return _MARKUP.sub(r"\\", text)


def linked(text: str, url: str | None) -> str:
    """`text` as a link. An address that is spelled out, or a piece of one, needs none."""
    if not url or not (label := text.strip().rstrip(".,;:")):
        return text
    if "/" in label and label.strip("()<>'\"") in url:
        return text
    return text.replace(label, f"[{label.translate(_ESCAPED_IN_LABEL)}]({url})", 1)


def _pieces(
    spans: Sequence[Span], size: float, wide_gap: Gap, *, is_mixed: bool
) -> list[tuple[str, str | None]]:
    """Each span's text and link, with the space before it, and `^` where it is raised."""
    pieces = [(spans[0].text, spans[0].url)]
    for before, span in pairwise(spans):
        text, gap = span.text, max(span.left - before.right, before.left - span.right)
        if gap > size and not (is_mixed and _has_text_between(before, span, spans)):
            text = wide_gap(before, span, gap) + text.lstrip()
        elif text[0] != " ":
            is_apart = gap > 0.14 * size or abs(span.y - before.y) > size / 2
            if is_apart or _is_note_number(before, span, first=len(pieces) == 1):
                text = f" {text}"
            elif span.size < _SCRIPT_SIZE * before.size:
                text = _script(text, (before.y - span.y + span.rise) / before.size, before.text[-1])
        pieces.append((text, span.url))
    return pieces


def _has_text_between(one: Span, two: Span, spans: Sequence[Span]) -> bool:
    left, right = sorted((one.centre, two.centre))
    return any(left < span.centre < right for span in spans)


def _is_note_number(span: Span, following: Span, *, first: bool) -> bool:
    is_raised = span.size < _SCRIPT_SIZE * following.size and span.y - span.rise < following.y - 1
    return first and is_raised and span.text.strip().isdigit()


def _script(text: str, rise: float, base: str) -> str:
    """Mark raised and lowered text where it would fuse with its base: 10^7, but 1st and H2O."""
    if not any(map(str.isalnum, text)) or (base.isdigit() and text in _ORDINALS):
        return text
    sign = "^" if rise > 0.15 else "_" if rise < -0.05 and base.isdigit() else ""
    return sign + (text if text.isalnum() else f"{{{text}}}") if sign else text
