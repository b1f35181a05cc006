"""liteparse's text against PDFium's own: words that it lost, split or misspelt are put right."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from itertools import pairwise, takewhile

from msgspec.structs import replace

from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.spans import Layout, Span, in_lines

_WORD = re.compile(r"[^\W_]+")
# As liteparse writes them. U+FFFE is PDFium's mark for a hyphen that ends a line.
_PLAIN_SIGNS = {
    **dict.fromkeys("‘’‚′", "'"),
    **dict.fromkeys("“”„″", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "\ufffe": "- ",
}
_SIGN = re.compile(f"[{''.join(_PLAIN_SIGNS)}]")
_BEFORE_DASH = re.compile(r"(?<!\S)\S+—(?= ?\r)")
_SURE_LENGTH = 20
_MOST_PIECES = 16
# Fewer lost letters than these are ligatures and symbols, which the two spell differently.
_FEWEST_LOST_LETTERS = 4


def check(
    layout: Layout,
    text: str,
    visible: Callable[[Callable[[str], object]], list[Span]],
    clipped_too: Callable[[], list[Span]],
) -> None:
    """Mend `layout` by the page's `text`. The two calls are slow, and seldom needed.

    Args:
        visible: Gives those words on the page that its argument accepts, with their places.
        clipped_too: Gives liteparse's spans with those that a clipping path hides.
    """
    spans = layout.spans
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        blocks = {span.block for span in spans if RIGHT_TO_LEFT.search(span.text)}
        kept = [span for span in spans if span.block not in blocks]
        spans[:] = kept + _in_blocks(_uncovered(visible(bool), kept), spans)
        return
    tokens = _plain(text).split()
    missing = _mend_spelling(spans, text, tokens)
    _find_places(spans, "".join(tokens).replace(".", ""))
    if missing:
        words = visible(lambda word: _plain(word) in missing and _WORD.search(word))
        if lost := _uncovered(words, spans):
            spans += _in_blocks(_uncovered(lost, clipped_too()), spans)


def _find_places(spans: list[Span], text: str) -> None:
    """Set `drawn`. A short text that occurs twice takes its place from a span beside it."""
    next_free: dict[str, int] = {}
    keys = [span.text.replace(" ", "").replace(".", "").replace("—", "-") for span in spans]
    for span, key in zip(spans, keys, strict=True):
        at = text.find(key, next_free.get(key, 0)) if len(key) > 2 else -1
        if at >= 0 and (len(key) >= _SURE_LENGTH or text.count(key) == 1):
            span.drawn, next_free[key] = at, at + 1
    level = [
        (one, key, two, other)
        for (one, key), (two, other) in pairwise(zip(spans, keys, strict=True))
        if min(one.drawn, two.drawn) < 0 and abs(one.y - two.y) < one.size / 2
    ]
    for one, key, two, other in level:
        if two.drawn < 0 <= one.drawn and text.startswith(other, one.drawn + len(key)):
            two.drawn = one.drawn + len(key)
    for one, key, two, _ in reversed(level):
        if one.drawn < 0 <= two.drawn and text.endswith(key, 0, two.drawn):
            one.drawn = two.drawn - len(key)


def _mend_spelling(spans: list[Span], text: str, words: list[str]) -> Container[str]:
    """Returns the words that `spans` lack, if that is more than a matter of spelling."""
    if "—\r" in text or "— \r" in text:  # At a line's end, it must not pass for a hyphen.
        dashed = set(map(_plain, _BEFORE_DASH.findall(text)))
    else:
        dashed = set()
    theirs = Counter(words)
    ours = Counter(" ".join([span.text for span in spans]).split())
    differing = {word for word, _ in theirs.items() ^ ours.items()}
    balance = Counter({word: theirs[word] - ours[word] for word in differing})
    missing, extra = +balance, -balance
    for span in spans if missing and extra else ():
        if not extra.keys().isdisjoint(pieces := span.text.split(" ")):
            span.text = " ".join(_respelt(pieces, extra, missing))
    for span in spans if dashed else ():
        if span.text.rpartition(" ")[2] in dashed:
            span.text = f"{span.text[:-1]}—"
    lost = Counter("".join(missing.elements())) - Counter("".join(extra.elements()))
    letters = sum(count for sign, count in lost.items() if sign.isalpha())
    return missing if letters >= _FEWEST_LOST_LETTERS or any(map(str.isdecimal, lost)) else ()


def _plain(text: str) -> str:
    return text if text.isascii() else _SIGN.sub(lambda sign: _PLAIN_SIGNS[sign[0]], text)


def _respelt(pieces: list[str], extra: Counter[str], missing: Counter[str]) -> Iterator[str]:
    """Letter spacing turns `117` into `1 17`, and a ligature turns `The` into `he`."""
    start = 0
    while start < len(pieces):
        odd = list(takewhile(extra.__contains__, pieces[start : start + _MOST_PIECES]))
        count = next((n for n in range(len(odd), 1, -1) if "".join(odd[:n]) in missing), 1)
        word = "".join(pieces[start : start + count])
        yield f"T{word}" if odd and word[:1] == "h" and f"T{word}" in missing else word
        start += count


def _in_blocks(words: list[Span], spans: list[Span]) -> list[Span]:
    """Each run of words in the block of the span that is nearest to it."""
    by_height = _by_height(spans)
    placed = []
    for line in in_lines(words):
        near = [span for step in range(-4, 5) for span in by_height.get(_step(line[0]) + step, ())]
        for at, word in enumerate(line):
            if not at or word.left - line[at - 1].right > 0.8 * word.size:
                nearest = min(near or spans[-1:] or line, key=word.distance_to)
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
    if span.overlaps(word.left, word.right) and span.text.strip() in word.text:
        return True
    is_level = abs(span.y - word.y) < 0.6 * min(span.size, word.size)
    start = min(word.centre, word.left + word.size / 3)
    return span.left - 1 < start < span.right + 1 and (is_level or word.text in span.text)


def _by_height(spans: list[Span]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = {}
    for span in spans:
        found.setdefault(_step(span), []).append(span)
    return found


def _step(span: Span) -> int:
    return int(span.y // 8)
