"""liteparse's text against PDFium's own: words that it lost, split or misspelt are put right."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.spans import Layout, Span, in_lines

_WORD = re.compile(r"[^\W_]+")
# As liteparse writes them. U+FFFE is PDFium's mark for a hyphen that ends a line.
_PLAIN_SIGNS = (
    (re.compile("[‘’‚′]"), "'"),
    (re.compile("[“”„″]"), '"'),
    (re.compile("[‐‑‒–—―−]"), "-"),
    (re.compile("\ufffe"), "- "),
)
_BEFORE_DASH = re.compile(r"(?<!\S)\S+—(?= ?\r)")
_MOST_PIECES = 16
# Fewer lost letters than these are ligatures and symbols, which the two spell differently.
_FEWEST_LOST_LETTERS = 4


def compare(layout: Layout, text: str) -> bool:
    """Mend the words that are misspelt, and say whether `text` has others that `layout` lacks."""
    dashes = {_plain(word): word for word in _BEFORE_DASH.findall(text)} if "—" in text else {}
    theirs = Counter(_plain(text).split())
    ours = Counter(" ".join([span.text for span in layout.spans]).split())
    differing = {word for word, _ in theirs.items() ^ ours.items()}
    missing = Counter({word: theirs[word] - ours[word] for word in differing})
    missing, extra = +missing, -missing
    for span in layout.spans if missing and extra else ():
        if not extra.keys().isdisjoint(pieces := span.text.split(" ")):
            span.text = " ".join(_completed(w, extra, missing) for w in _rejoined(pieces, missing))
    for span in layout.spans if dashes else ():  # At a line's end, it must not pass for a hyphen.
        if span.text[-1] == "-" and span.text.rpartition(" ")[2].strip() in dashes:
            span.text = f"{span.text[:-1]}—"
    lost = Counter("".join(missing.elements())) - Counter("".join(extra.elements()))
    letters = sum(count for sign, count in lost.items() if sign.isalpha())
    return letters >= _FEWEST_LOST_LETTERS or any(map(str.isdecimal, lost))


def _plain(text: str) -> str:
    for signs, plain in _PLAIN_SIGNS:
        text = signs.sub(plain, text)
    return text


def _rejoined(pieces: list[str], words: Counter[str]) -> Iterator[str]:
    """Letter spacing turns `PRICE` into `PR ICE`, and `117` into `1 17`."""
    start = 0
    while start < len(pieces):
        ends = range(min(start + _MOST_PIECES, len(pieces)), start + 1, -1)
        end = next((end for end in ends if "".join(pieces[start:end]) in words), start + 1)
        yield "".join(pieces[start:end])
        start = end


def _completed(word: str, extra: Counter[str], missing: Counter[str]) -> str:
    """A ligature at the start of a word may lose its first letter, as in `The`."""
    if word not in extra or len(word) < 2 or not word.isalpha():
        return word
    return next((f"{first}{word}" for first in "Tf" if f"{first}{word}" in missing), word)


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
