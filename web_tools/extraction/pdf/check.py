"""liteparse's text against PDFium's own: words that it lost, split or misspelt are put right."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.spans import Layout, Span, in_lines

_WORD = re.compile(r"[^\W_]+")
_MOST_PIECES = 20
# Fewer lost letters than these are ligatures and symbols, which the two spell differently.
_FEWEST_LOST_LETTERS = 4


def compare(layout: Layout, text: str) -> bool:
    """Mend the words that are split, and say whether `text` has others that `layout` lacks."""
    theirs = Counter(text.replace("\ufffe", "- ").split())
    ours = Counter(" ".join([span.text for span in layout.spans]).split())
    differing = {token for token, _ in theirs.items() ^ ours.items()}
    missing, extra = (
        Counter(_WORD.findall(" ".join([f"{t} " * (one[t] - two[t]) for t in differing])))
        for one, two in ((theirs, ours), (ours, theirs))
    )
    missing, extra = missing - extra, extra - missing
    if not missing:
        return False
    words = {word for word in missing if word.isalpha()}
    pieces = {word for word in extra if word.isalpha()}
    for span in layout.spans if words and pieces else ():
        if " " in span.text and not pieces.isdisjoint(span.text.split()):
            span.text = _rejoined(span.text.split(" "), words)
    lost = Counter("".join(missing.elements())) - Counter("".join(extra.elements()))
    return lost.total() >= _FEWEST_LOST_LETTERS or any(map(str.isdecimal, lost))


def _rejoined(pieces: list[str], words: set[str]) -> str:
    """Letter spacing turns `PRICE` into `PR ICE`."""
    found, start = [], 0
    while start < len(pieces):
        word, end, joined = pieces[start], start + 1, pieces[start]
        for at in range(start + 1, min(start + _MOST_PIECES, len(pieces))):
            if not joined.isalpha():
                break
            joined += pieces[at]
            if (match := _WORD.match(joined)) and match.end() > len(word) and match[0] in words:
                word, end = joined, at + 1
        found.append(word)
        start = end
    return " ".join(found)


def restore(layout: Layout, visible: list[Span], clipped_too: Callable[[], list[Span]]) -> None:
    """Add the `visible` words that no span stands for, unless a clipping path hides them."""
    if lost := _uncovered([word for word in visible if _WORD.search(word.text)], layout.spans):
        layout.spans.extend(_in_blocks(_uncovered(lost, clipped_too()), layout.spans))


def respell(layout: Layout, visible: list[Span]) -> None:
    """Take the lines that hold Arabic or Hebrew from the `visible` words."""
    spans = layout.spans
    blocks = {span.block for span in spans if RIGHT_TO_LEFT.search(span.text)}
    kept = [span for span in spans if span.block not in blocks]
    spans[:] = kept + _in_blocks(_uncovered(visible, kept), spans)


def _in_blocks(words: list[Span], spans: list[Span]) -> list[Span]:
    """Each run of words in the block of the span that is nearest to it."""
    by_height = _by_height(spans)
    placed = []
    for line in in_lines(words):
        near = [span for step in range(-4, 5) for span in by_height.get(_step(line[0]) + step, ())]
        for at, word in enumerate(line):
            if not at or word.left - line[at - 1].right > 0.8 * word.size:
                nearest = min(near or spans[-1:] or line, key=partial(_distance, word))
            placed.append(replace(word, block=nearest.block, bold=nearest.bold))
    return placed


def _uncovered(words: list[Span], spans: list[Span]) -> list[Span]:
    by_height = _by_height(spans)
    return [
        word
        for word in words
        if not any(
            _stands_for(span, word)
            for step in range(-3, 4)
            for span in by_height.get(_step(word) + step, ())
        )
    ]


def _stands_for(span: Span, word: Span) -> bool:
    """By its place alone where it is level, since liteparse mends the text of broken fonts."""
    if not span.left - 1 < word.centre < span.right + 1:
        return False
    return abs(span.y - word.y) < 0.6 * min(span.size, word.size) or word.text in span.text


def _by_height(spans: list[Span]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = {}
    for span in spans:
        found.setdefault(_step(span), []).append(span)
    return found


def _step(span: Span) -> int:
    return int(span.y // 8)


def _distance(one: Span, two: Span) -> float:
    return max(one.left - two.right, two.left - one.right, 0) + 3 * abs(one.y - two.y)
