"""liteparse's text against PDFium's own: words that it lost, split or misspelt are put right."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterator
from itertools import filterfalse, pairwise, takewhile

from msgspec.structs import replace

from web_tools._common.text import WORD
from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.spans import LEFT, TURNED, Layout, Span, in_lines, joined

# As liteparse writes them. U+FFFE is PDFium's mark for a hyphen that ends a line.
_PLAIN_SIGNS = {
    **dict.fromkeys("‘’‚′", "'"),
    **dict.fromkeys("“”„″", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "\ufffe": "- ",
}
_BEFORE_DASH = re.compile(r"(?<!\S)\S+—(?= ?\r)")
_FRACTION = re.compile(r"\\frac\{([A-Za-z0-9.,]+)\}\{([A-Za-z0-9.,]+)\}")
_PLAIN = re.compile(r" ?(?:-?[\d.,]+%?|[A-Z]?[a-z]+)")
_CAPITAL = re.compile("[A-Z][A-Za-z]")
_SURE_LENGTH = 20
_MOST_PIECES = 16
_WIDEST_SPACE = 0.45  # In font sizes.
_STEP = 8  # Points.
# Fewer lost letters than these are ligatures and symbols, which the two spell differently.
_FEWEST_LOST_LETTERS = 4


def check(
    layout: Layout, text: str, visible: Callable[[Callable[[str], object]], list[Span]]
) -> list[Span]:
    """Mend `layout` by the page's `text`, and return the words that it still lacks.

    `visible` gives those words on the page that its argument accepts, with their places. It is
    slow, and seldom needed.
    """
    spans = layout.spans
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        blocks = {span.block for span in spans if RIGHT_TO_LEFT.search(span.text)}
        _read_again(spans, lambda span: span.block in blocks, visible(bool))
        return []
    tokens = _plain(text).split()
    missing: Container[str] = ()
    if not _agree(spans, " ".join(tokens)):
        drawn = "".join(tokens)
        if false := [span for span in spans if _has_false_fraction(span.text, drawn)]:
            words = [word for word in visible(bool) if _is_near(word, false, 3)]
            _read_again(spans, lambda span: _is_near(span, false, 2), words)
        missing = _mend_spelling(spans, tokens)
        _find_places(spans, drawn.replace(".", ""))
    _mend_dashes(spans, text)
    if not missing:
        return []
    return _uncovered(visible(lambda word: _plain(word) in missing and WORD.search(word)), spans)


def remove(layout: Layout, hidden: list[Span], visible: list[Span]) -> None:
    """Take out the `hidden` words. A span may hold `visible` ones too, or lie under them."""
    hidden, visible = ([replace(w, text=_plain(w.text)) for w in ws] for ws in (hidden, visible))
    hidden_around, visible_around = _finder(hidden), _finder(visible)
    shown = "".join([word.text for word in visible])

    def is_faulty(span: Span) -> bool:
        text = span.text.replace(" ", "")
        if span.block == TURNED:  # as a watermark is; its place says little
            return text not in shown and any(word.text in text for word in hidden)
        if not any(_stands_for(span, word) for word in hidden_around(span, 3)):
            return False
        held = sorted([word for word in visible_around(span, 3) if _holds(span, word)], key=LEFT)
        return text != "".join([word.text for word in held])

    faulty = list(filter(is_faulty, layout.spans))
    left_out = {*map(id, faulty), *map(id, _uncovered(visible, faulty + hidden))}
    kept = [span for span in layout.spans if id(span) not in left_out]
    around = _finder(kept)
    words = [
        word
        for word in visible
        if id(word) not in left_out and not any(_holds(span, word) for span in around(word, 3))
    ]
    layout.spans[:] = kept + _in_blocks(_in_phrases(words), layout.spans)


def _holds(span: Span, word: Span) -> bool:
    if span.block == TURNED:
        return _stands_for(span, word)
    is_level = abs(span.y - word.y) < 0.6 * max(span.size, word.size)
    return is_level and span.left < word.centre < span.right


def _in_phrases(words: list[Span]) -> list[Span]:
    """A word alone is too short for `_find_places` to find."""
    phrases: list[list[Span]] = []
    for before, word in pairwise([*words[:1], *words]):
        is_level = (before.y, before.size) == (word.y, word.size)
        if not (is_level and 0 < word.left - before.right < _WIDEST_SPACE * word.size):
            phrases.append([])
        phrases[-1].append(word)
    return list(map(joined, phrases))


def restore(layout: Layout, lost: list[Span], clipped_too: list[Span]) -> None:
    """Add the `lost` words, but not those that liteparse left out because a clip hides them."""
    layout.spans.extend(_in_blocks(_uncovered(lost, clipped_too), layout.spans))


def _has_false_fraction(text: str, drawn: str) -> bool:
    """liteparse takes underlined text, and what is on the line below, for a fraction.

    The halves of a true one are drawn one after the other.
    """
    return "\\frac" in text and any(
        above + below not in drawn for above, below in _FRACTION.findall(text)
    )


def _is_near(span: Span, others: list[Span], reach: float) -> bool:
    return any(abs(span.y - other.y) < reach * other.size for other in others)


def _read_again(spans: list[Span], is_faulty: Callable[[Span], bool], words: list[Span]) -> None:
    """Put PDFium's `words` in the place of the faulty spans."""
    kept = list(filterfalse(is_faulty, spans))
    spans[:] = kept + _in_blocks(_uncovered(words, kept), spans)


def _agree(spans: list[Span], text: str) -> bool:
    """Whether the spans are all of `text`, in its order, as on most pages. If so, set `drawn`."""
    at = 0
    for span in spans:
        if not text.startswith(words := span.text.lstrip(), at):
            return False
        at += len(words)
        at += text.startswith(" ", at)
    if at < len(text):
        return False
    for place, span in enumerate(spans):
        span.drawn = place
    return True


def _find_places(spans: list[Span], text: str) -> None:
    """Set `drawn`. A short text that occurs twice takes its place from a span beside it."""
    next_free: dict[str, int] = {}
    keys = [span.text.replace(" ", "").replace(".", "") for span in spans]
    for span, key in zip(spans, keys, strict=True):
        at = text.find(key, next_free.get(key, 0)) if len(key) > 2 else -1
        if at >= 0 and (len(key) >= _SURE_LENGTH or text.find(key, at + len(key)) < 0):
            span.drawn, next_free[key] = at, at + 1
    level = [
        (one, key, two, other)
        for (one, key), (two, other) in pairwise(zip(spans, keys, strict=True))
        if (one.drawn < 0 or two.drawn < 0) and abs(one.y - two.y) < one.size / 2
    ]
    for one, key, two, other in level:
        if two.drawn < 0 <= one.drawn and text.startswith(other, one.drawn + len(key)):
            two.drawn = one.drawn + len(key)
    for one, key, two, _ in reversed(level):
        if one.drawn < 0 <= two.drawn and text.endswith(key, 0, two.drawn):
            one.drawn = two.drawn - len(key)


def _mend_dashes(spans: list[Span], text: str) -> None:
    """At a line's end, a dash must not pass for a hyphen."""
    if "—\r" in text or "— \r" in text:
        dashed = set(map(_plain, _BEFORE_DASH.findall(text)))
        for span in spans:
            if span.text.rpartition(" ")[2] in dashed:
                span.text = f"{span.text[:-1]}—"


def _mend_spelling(spans: list[Span], words: list[str]) -> Container[str]:
    """Returns the words that `spans` lack, if that is more than a matter of spelling."""
    theirs = Counter(words)
    ours = Counter(" ".join([span.text for span in spans]).split())
    differing = {word for word, _ in theirs.items() ^ ours.items()}
    balance = Counter({word: theirs[word] - ours[word] for word in differing})
    missing, extra = +balance, -balance
    lost = Counter("".join(missing.elements())) - Counter("".join(extra.elements()))
    restored = {word[1:]: word for word in missing if word[0] in lost and _CAPITAL.match(word)}
    for span in spans if missing and extra else ():
        pieces = span.text.split(" ")
        if (restored or len(pieces) > 1) and not extra.keys().isdisjoint(pieces):
            span.text = " ".join(_respelt(pieces, extra, missing, restored))
    for one, two in pairwise(spans) if restored else ():  # as in LaTeX's logo, with its raised A
        if len(start := one.text.strip()) == 1 and (word := restored.get(start + two.text)):
            one.text = one.text.replace(start, word[:2])
    letters = sum(count for sign, count in lost.items() if sign.isalpha())
    return missing if letters >= _FEWEST_LOST_LETTERS or any(map(str.isdecimal, lost)) else ()


def _plain(text: str) -> str:
    for sign, plain in () if text.isascii() else _PLAIN_SIGNS.items():
        if sign in text:
            text = text.replace(sign, plain)
    return text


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
    around = _finder(spans)
    placed = []
    for line in in_lines(words):
        near = around(line[0], 4)
        for at, word in enumerate(line):
            if not at or word.left - line[at - 1].right > 0.8 * word.size:
                nearest = word.nearest(near or spans[-1:] or line)
            placed.append(replace(word, block=nearest.block, bold=nearest.bold))
    return placed


def _uncovered(words: list[Span], spans: list[Span]) -> list[Span]:
    around = _finder(spans)
    return [word for word in words if not any(_stands_for(span, word) for span in around(word, 3))]


def _stands_for(span: Span, word: Span) -> bool:
    """By its place alone where it is level, since liteparse mends the text of broken fonts."""
    if word.right < span.left - 1 or span.right + 1 < word.left:
        return False
    drop = abs(span.y - word.y)
    is_on_a_line = span.block != TURNED and "$" not in span.text  # unlike a formula
    if is_on_a_line and drop > 0.95 * max(span.size, word.size) and _PLAIN.fullmatch(word.text):
        return False  # The same short word or number, on another line.
    if span.overlaps(word.left, word.right) and span.text.strip() in word.text:
        return True
    is_level = drop < 0.6 * min(span.size, word.size)
    start = min(word.centre, word.left + word.size / 3)
    return span.left - 1 < start < span.right + 1 and (is_level or word.text in span.text)


def _finder(spans: list[Span]) -> Callable[[Span, int], list[Span]]:
    """Finds those of `spans` that are within some steps above or below a word."""
    spans = sorted(spans, key=lambda span: span.y // _STEP)
    steps = [span.y // _STEP for span in spans]

    def around(word: Span, reach: int) -> list[Span]:
        step = word.y // _STEP
        return spans[bisect_left(steps, step - reach) : bisect_right(steps, step + reach)]

    return around
