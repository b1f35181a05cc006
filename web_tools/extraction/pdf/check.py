"""liteparse's text against PDFium's own: words that it lost, split or misspelt are put right."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from itertools import pairwise, takewhile

from msgspec.structs import replace

from web_tools._common.text import WORD
from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.spans import TURNED, Layout, Span, in_lines

# As liteparse writes them. U+FFFE is PDFium's mark for a hyphen that ends a line.
_PLAIN_SIGNS = {
    **dict.fromkeys("‘’‚′", "'"),
    **dict.fromkeys("“”„″", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "\ufffe": "- ",
}
_SIGN = re.compile(f"[{''.join(_PLAIN_SIGNS)}]")
_BEFORE_DASH = re.compile(r"(?<!\S)\S+—(?= ?\r)")
_FRACTION = re.compile(r"\\frac\{([A-Za-z0-9.,]+)\}\{([A-Za-z0-9.,]+)\}")
_PLAIN = re.compile(r" ?(?:-?[\d.,]+%?|[A-Z]?[a-z]+)")
_CAPITAL = re.compile("[A-Z][A-Za-z]")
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
    drawn = "".join(tokens)
    if false := [span for span in spans if _has_false_fraction(span.text, drawn)]:
        _read_again(spans, false, visible(bool))
    missing = _mend_spelling(spans, text, tokens)
    _find_places(spans, drawn.replace(".", ""))
    if missing:
        words = visible(lambda word: _plain(word) in missing and WORD.search(word))
        if lost := _uncovered(words, spans):
            spans += _in_blocks(_uncovered(lost, clipped_too()), spans)


def _has_false_fraction(text: str, drawn: str) -> bool:
    """liteparse takes underlined text, and what is on the line below, for a fraction.

    The halves of a true one are drawn one after the other.
    """
    return "\\frac" in text and any(
        above + below not in drawn for above, below in _FRACTION.findall(text)
    )


def _read_again(spans: list[Span], faulty: list[Span], words: list[Span]) -> None:
    """Put PDFium's `words` in the place of the lines around each faulty span."""

    def is_near(span: Span, reach: float) -> bool:
        return any(abs(span.y - other.y) < reach * other.size for other in faulty)

    kept = [span for span in spans if not is_near(span, 2)]
    spans[:] = kept + _in_blocks(_uncovered([w for w in words if is_near(w, 3)], kept), spans)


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
    lost = Counter("".join(missing.elements())) - Counter("".join(extra.elements()))
    restored = {word[1:]: word for word in missing if word[0] in lost and _CAPITAL.match(word)}
    for span in spans if missing and extra else ():
        if not extra.keys().isdisjoint(pieces := span.text.split(" ")):
            span.text = " ".join(_respelt(pieces, extra, missing, restored))
    for one, two in pairwise(spans) if restored else ():  # as in LaTeX's logo, with its raised A
        if len(start := one.text.strip()) == 1 and (word := restored.get(start + two.text)):
            one.text = one.text.replace(start, word[:2])
    for span in spans if dashed else ():
        if span.text.rpartition(" ")[2] in dashed:
            span.text = f"{span.text[:-1]}—"
    letters = sum(count for sign, count in lost.items() if sign.isalpha())
    return missing if letters >= _FEWEST_LOST_LETTERS or any(map(str.isdecimal, lost)) else ()


def _plain(text: str) -> str:
    return text if text.isascii() else _SIGN.sub(lambda sign: _PLAIN_SIGNS[sign[0]], text)


def _respelt(
    pieces: list[str], extra: Counter[str], missing: Counter[str], restored: dict[str, str]
) -> Iterator[str]:
    """Letter spacing turns `117` into `1 17`, and overlapping letters turn `The` into `he`."""
    start = 0
    while start < len(pieces):
        odd = list(takewhile(extra.__contains__, pieces[start : start + _MOST_PIECES]))
        count = next((n for n in range(len(odd), 1, -1) if "".join(odd[:n]) in missing), 1)
        word = "".join(pieces[start : start + count])
        yield restored.get(word, word) if odd and len(word) > 1 else word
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
    drop = abs(span.y - word.y)
    is_on_a_line = span.block != TURNED and "$" not in span.text  # unlike a formula
    if is_on_a_line and drop > 0.95 * max(span.size, word.size) and _PLAIN.fullmatch(word.text):
        return False  # The same short word or number, on another line.
    if span.overlaps(word.left, word.right) and span.text.strip() in word.text:
        return True
    is_level = drop < 0.6 * min(span.size, word.size)
    start = min(word.centre, word.left + word.size / 3)
    return span.left - 1 < start < span.right + 1 and (is_level or word.text in span.text)


def _by_height(spans: list[Span]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = {}
    for span in spans:
        found.setdefault(_step(span), []).append(span)
    return found


def _step(span: Span) -> int:
    return int(span.y // 8)
