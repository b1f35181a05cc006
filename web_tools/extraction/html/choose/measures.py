"""Measures each block's text, in shares and sizes that mean the same in any language."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from web_tools.extraction.html.choose.tree import Flags, Floats, Indices
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import CODE, EMPHASIS, STRONG, TextBlock

_KINDS = ("other", "upper", "digit", "space", "stop", "comma", "colon", "quote", "sign", "wide")
_PUNCTUATION = {
    "stop": ".!?…。！？।؟",
    "comma": ",;，、；،",
    "colon": ":：",
    "quote": '"“”„«»「」',
    "sign": "|/©®·•›→$€£¥%@#",
}
# A Chinese, Japanese or Korean character says about as much as this many letters.
_WIDE_CHARACTER = 3
_PROSE_SIZE = 80
_HEADLINE_SIZE = 40
_GRAM_SLOTS = 1 << 16
_LONGEST_TEXT = 600
_LONGEST_HINT = 3000
_LONGEST_PRICE_LINE = 120
_CURRENCY = (
    r"(?:[$€£¥₹₩₽₺₪₫฿円元]|\b(?:USD|EUR|GBP|CHF|[CA][AU]D|[SND][EOK]K|PLN|Rs|kr|zł|Kč|руб)\b)"
)
_PAIR = re.compile(r"^[^\d:：]{2,30}(?:: |：)\S")
_PRICE = re.compile(rf"(?=[^a-jl-y\s])(?:{_CURRENCY}\.? ?\d|\d(?:[.,]-)? ?{_CURRENCY})")


@dataclass(frozen=True, slots=True)
class Measures:
    """An entry for each block.

    Attributes:
        linked: The share of its text that is in links.
        headings: Its level, or 0.
        is_pair: Whether it is a name, a colon and a value.
        is_set_out: Whether it is a listing or a table of data.
        in_description: The share of its text that the page's description repeats.
        headline_likeness: From 0 to 1.5, by its tag and by how much of the title it repeats.
        shares: A row of everything that makes sense as an average over several blocks.
    """

    sizes: Floats
    linked: Floats
    headings: Indices
    is_prose: Flags
    is_price: Flags
    is_pair: Flags
    is_set_out: Flags
    is_repeated: Flags
    has_code: bool
    in_description: Floats
    headline_likeness: Floats
    shares: Floats


class _Characters:
    """The start of every block's text, end to end, so that NumPy reads them all in one go."""

    def __init__(self, texts: list[str]) -> None:
        heads = [text[:_LONGEST_TEXT] + " " for text in texts]
        self._counts = np.array([len(head) for head in heads])
        self._starts = np.cumsum(self._counts) - self._counts
        codes = _code_points("".join(heads))
        self._kinds = _character_kinds().take(codes, mode="clip")
        self._grams = _grams(codes)

    def kind_shares(self) -> dict[str, NDArray[Any]]:
        blocks, kinds = len(self._counts), len(_KINDS)
        slots = np.repeat(np.arange(blocks) * kinds, self._counts) + self._kinds
        counts = np.bincount(slots, minlength=blocks * kinds).reshape(blocks, kinds)
        return dict(zip(_KINDS, counts.T / self._counts, strict=True))

    def ends_in(self, kind: str) -> NDArray[Any]:
        return np.asarray(self._kinds[self._starts + self._counts - 2] == _KINDS.index(kind))

    def shared_with(self, text: str, gram: int) -> NDArray[Any]:
        if not text:
            return np.zeros(len(self._counts))
        present = np.zeros(_GRAM_SLOTS, dtype=bool)
        present[_grams(_code_points(text[:_LONGEST_HINT] + " "))[gram]] = True
        return self._share(present.take(self._grams[gram]))

    def echoed_in(self, blocks: Flags) -> NDArray[Any]:
        grams, chosen = self._grams[8], np.repeat(blocks, self._counts)
        return self._share(np.bincount(grams[chosen], minlength=_GRAM_SLOTS).take(grams) > chosen)

    def _share(self, flags: Flags) -> NDArray[Any]:
        return np.asarray(np.add.reduceat(flags, self._starts, dtype=np.int32) / self._counts)


def measure(blocks: list[TextBlock], texts: list[str], hints: Hints) -> Measures:
    """Measure `blocks`, whose plain texts are `texts`."""
    characters = _Characters(texts)
    kinds = characters.kind_shares()
    lengths = np.array([len(text) + 1 for text in texts])
    sizes = lengths * (1 + (_WIDE_CHARACTER - 1) * kinds["wide"])
    styles = np.fromiter(chain.from_iterable(map(_styled_lengths, blocks)), np.intp)
    linked, *styled = np.minimum(styles.reshape(len(blocks), -1).T / lengths, 1)
    is_prose = sizes * (1 - linked) > _PROSE_SIZE
    in_title = characters.shared_with(hints.title, 4)
    headings = np.array([block.place.heading for block in blocks])
    in_description = characters.shared_with(hints.description, 8)
    is_price = _matching(_PRICE, texts, (kinds["digit"] > 0) & (lengths < _LONGEST_PRICE_LINE))
    wholes = ["" if block.whole is None else block.whole.tag for block in blocks]
    is_whole = np.array(list(map(bool, wholes)))
    is_set_out = is_whole.copy()
    is_set_out[is_whole] = [not block.is_menu for block in compress(blocks, wholes)]
    uses = Counter(texts)
    is_repeated = np.array([uses[text] > 1 for text in texts])
    first_use = dict(zip(texts[::-1], range(len(texts))[::-1], strict=True))

    spread = {kind: np.sqrt(kinds[kind]) for kind in _KINDS if kind not in ("other", "wide")}
    # Words are spaced, and letters cased, in some scripts only: measure against the page's norm.
    for kind in ("upper", "space"):
        spread[kind] -= np.dot(spread[kind], sizes) / sizes.sum()
    columns = [
        linked,
        in_title,
        headings == 1,
        is_prose,
        headings > 1,
        in_description,
        is_price,
        is_set_out,
        characters.shared_with(hints.summary, 8),
        np.minimum([block.pictures_before for block in blocks], 2),
        np.minimum([block.inputs_before for block in blocks], 2),
        characters.echoed_in(is_prose),
        is_repeated,
        [first_use[text] < index for index, text in enumerate(texts)],
        [block.follows_break for block in blocks],
        is_whole,
        [text.endswith(("...", "…", "…]", "...]")) for text in texts],
        *map(characters.ends_in, ("stop", "colon", "quote", "digit")),
        *styled,
        *spread.values(),
    ]
    likeness = in_title * np.minimum(sizes / _HEADLINE_SIZE, 1) * (1 - linked / 2)
    return Measures(
        sizes=sizes.astype(np.float32),
        linked=linked.astype(np.float32),
        headings=headings,
        is_prose=is_prose,
        is_price=is_price,
        is_pair=_matching(_PAIR, texts, (kinds["colon"] > 0) & ~is_prose),
        is_set_out=is_set_out,
        is_repeated=is_repeated,
        has_code=bool(styled[-1].any()) or "pre" in wholes,
        in_description=in_description.astype(np.float32),
        headline_likeness=(likeness + (headings == 1) / 2).astype(np.float32),
        shares=np.array(columns, dtype=np.float32).T,
    )


def _matching(pattern: re.Pattern[str], texts: list[str], candidates: Flags) -> Flags:
    """Those of the `candidates` in whose text `pattern` is found."""
    found = candidates.copy()
    found[candidates] = [bool(pattern.search(texts[at])) for at in candidates.nonzero()[0].tolist()]
    return found


def _styled_lengths(block: TextBlock) -> tuple[int, ...]:
    """The characters in links, links within the page, absolute links, bold, italic and code."""
    linked = within = absolute = strong = emphasis = code = 0
    if block.whole is not None and block.whole.tag != "pre":
        linked = sum([len(link.text.strip()) + 1 for link in block.whole.iter_elements("a")])
    for text, (marks, href) in block.runs:
        if (marks or href is not None) and isinstance(text, str):
            length = len(text.strip()) + 1
            if href is not None:
                linked += length
                if href.startswith(("#", "javascript")):
                    within += length
                elif href.startswith("http"):
                    absolute += length
            if marks & STRONG:
                strong += length
            if marks & EMPHASIS:
                emphasis += length
            if marks & CODE:
                code += length
    return linked, within, absolute, strong, emphasis, code


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), dtype=np.uint32)


def _grams(codes: NDArray[np.uint32]) -> dict[int, Indices]:
    """Hashes of the four and of the eight characters that end at each position, blind to case."""
    hashes, found = codes | 32, []
    for distance, factor in ((1, 8191), (2, 524287), (4, 2147483629)):
        hashes[distance:] += hashes[:-distance] * np.uint32(factor)
        found.append(hashes * np.uint32(2654435761) >> 16)
    return {4: found[1].astype(np.intp), 8: found[2].astype(np.intp)}


@cache
def _character_kinds() -> NDArray[np.uint8]:
    """The index in `_KINDS` of each character of the Basic Multilingual Plane."""
    kinds = np.zeros(0x10000, dtype=np.uint8)
    kinds[0x3040:0xA000] = kinds[0xAC00:0xD7A4] = _KINDS.index("wide")
    by_category = {"Lu": "upper", "Nd": "digit", "Zs": "space"}
    for code in range(0x700):
        kinds[code] = _KINDS.index(by_category.get(unicodedata.category(chr(code)), "other"))
    for kind, characters in _PUNCTUATION.items():
        kinds[list(map(ord, characters))] = _KINDS.index(kind)
    return kinds
