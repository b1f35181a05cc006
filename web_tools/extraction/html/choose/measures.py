"""Measures each block's text, in shares and sizes that mean the same in any language."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from web_tools.extraction.html.choose.tree import Flags, Floats, Indices
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import TextBlock, block_text
from web_tools.extraction.html.runs import CODE, IMAGE, STRONG

_UPPER, _SPACE, _DIGIT, _STOP, _COMMA, _COLON, _SIGN, _WIDE = range(8)
_PUNCTUATION = {
    _STOP: ".!?…。！？।؟",
    _COMMA: ",;，、；،",
    _COLON: ":：",
    _SIGN: "|/©®·•›→$€£¥%@#",
}
# A Chinese, Japanese or Korean character says about as much as this many letters.
_WIDE_CHARACTER = 3
_PROSE_SIZE = 80
_HEADLINE_SIZE = 40
# Any heading wins against the same words in a navigation bar.
_LIKENESS_OF_LEVEL = np.array([0, 0.53, 0.03, 0.03, 0.03, 0.03, 0.03], dtype=np.float32)
_GRAM_SLOTS, _MIXER = 1 << 16, np.uint64(0x9E3779B99E3779B1)
# With the space after it, a count of its characters fits in a byte.
_LONGEST_HEAD = 254
_LONGEST_PRICE_LINE = 120
_SYMBOLS = "$€£¥₹₩₽₺₪₫฿円元"
_CODES = "USD EUR GBP CHF CAD AUD SEK NOK DKK PLN Rs kr zł Kč руб".split()  # noqa: SIM905
_CURRENCY = rf"(?:[{_SYMBOLS}]|\b(?:{'|'.join(_CODES)})\b)"
_PRICE = re.compile(rf"{_CURRENCY}\.? ?\d|\d(?:[.,]-)? ?{_CURRENCY}")
# A search for nothing but literals is ten times as quick, and most lines with a digit have none.
_ANY_CURRENCY = re.compile("|".join([*map(re.escape, _SYMBOLS), *_CODES]))
_LINKS_WITHIN, _MENU, _SET_OUT = IMAGE << 1, IMAGE << 2, IMAGE << 3
_MARKS = np.array([[STRONG], [CODE], [_LINKS_WITHIN], [_MENU], [_SET_OUT]])


@dataclass(slots=True)
class Measures:
    """An entry for each block.

    Attributes:
        linked: The share of its text that is in links.
        headings: Its level, or 0.
        is_set_out: Whether it is a listing or a table of data.
        is_sentence: Whether it ends in a full stop or the like.
        links_within: Whether it has a link to a place on the same page.
        in_description: The share of its text that the page's description repeats.
        headline_likeness: From 0 to about 1.5, by its tag and by how much of the title it repeats.
        shares: A row for each measure that makes sense as an average over several blocks.
    """

    texts: list[str]
    sizes: Floats
    linked: Floats
    headings: Indices
    is_prose: Flags
    is_price: Flags
    has_digit: Flags
    has_colon: Flags
    is_set_out: Flags
    is_sentence: Flags
    is_repeated: Flags
    has_code: Flags
    links_within: Flags
    in_description: Floats
    headline_likeness: Floats
    shares: Floats


class _Heads:
    """The start of every block's text, end to end, so that NumPy reads them all in one go.

    Attributes:
        kinds: A row for each kind of character, with its share of each block.
        in_title, in_description, echoed: The share of each block that is also in the title, the
            description, or an earlier block.
    """

    def __init__(self, texts: list[str], hints: Hints) -> None:
        heads = [text[:_LONGEST_HEAD] for text in (*texts, hints.title, hints.description)]
        counts = np.fromiter(map(len, heads), np.intp, len(heads)) + 1
        ends = np.add.accumulate(counts)
        starts = (ends - counts)[:-1]
        codes = np.frombuffer(f"{' '.join(heads)} ".encode("utf-32-le", "replace"), np.uint32)
        kinds = _character_kinds().take(codes, mode="clip")
        self.is_sentence: Flags = kinds[ends[:-2] - 2] == 1 << 8 * _STOP

        fours, eights = _grams(codes)
        title, description = ends[-3:-1].tolist()
        owners = np.arange(len(heads), dtype=np.uint16).repeat(counts)
        first_owners = np.empty(_GRAM_SLOTS, dtype=np.uint16)
        first_owners[eights[::-1]] = owners[::-1]
        found = (
            _among(fours, fours[title:description]),
            _among(eights, eights[description:]),
            (first_owners.take(eights) != owners).view(np.uint8),
            kinds,
        )
        sums = np.concatenate([_byte_sums(each, starts) for each in found], dtype=np.float32)
        shares = sums[:, :-1] / counts[:-2].astype(np.float32)
        self.in_title, self.in_description, self.echoed = shares[0], shares[1], shares[2]
        self.kinds = shares[3:]


def measure(blocks: list[TextBlock], hints: Hints) -> Measures:
    """Measure each of `blocks`."""
    texts = list(map(block_text, blocks))
    lengths = np.fromiter(map(len, texts), np.float32, len(texts)) + 1
    in_links, marks, headings, pictures, breaks = _read(blocks)
    heads = _Heads(texts, hints)
    kinds = heads.kinds
    sizes = lengths * (1 + (_WIDE_CHARACTER - 1) * kinds[_WIDE])
    linked = np.minimum(in_links.astype(np.float32) / lengths, 1)
    is_prose = sizes - sizes * linked > _PROSE_SIZE
    has_digit = kinds[_DIGIT] > 0
    is_price = np.zeros(len(texts), dtype=bool)
    for at in (has_digit & (lengths < _LONGEST_PRICE_LINE)).nonzero()[0].tolist():
        if _ANY_CURRENCY.search(texts[at]) and _PRICE.search(texts[at]):
            is_price[at] = True
    is_strong, has_code, links_within, is_menu, is_set_out = marks & _MARKS > 0
    is_h1, firsts = headings == 1, first_places(texts)
    is_repeated = np.bincount(firsts)[firsts] > 1

    spread = np.sqrt(kinds[:_WIDE])
    # Words are spaced, and letters cased, in some scripts only: measure against the page's norm.
    spread[:_DIGIT] -= np.add.reduce(spread[:_DIGIT] * sizes, 1)[:, None] / np.add.reduce(sizes)
    rows = [
        linked,
        heads.in_title,
        heads.in_description,
        heads.echoed,
        heads.is_sentence,
        is_h1,
        headings > 1,
        is_prose,
        is_price,
        is_set_out,
        is_menu,
        is_repeated,
        firsts < np.arange(len(texts)),
        has_code,
        is_strong,
        np.minimum(pictures, 2),
        breaks,
    ]
    likeness = heads.in_title * np.minimum(sizes / _HEADLINE_SIZE, 1) * (1 - linked / 2)
    return Measures(
        texts=texts,
        sizes=sizes,
        linked=linked,
        headings=headings,
        is_prose=is_prose,
        is_price=is_price,
        has_digit=has_digit,
        has_colon=kinds[_COLON] > 0,
        is_set_out=is_set_out,
        is_sentence=heads.is_sentence,
        is_repeated=is_repeated,
        has_code=has_code,
        links_within=links_within,
        in_description=heads.in_description,
        headline_likeness=likeness + _LIKENESS_OF_LEVEL[headings],
        shares=np.concatenate([np.array(rows, dtype=np.float32), spread]),
    )


def _read(blocks: list[TextBlock]) -> Indices:
    """A row for each number that `measure` needs of the blocks' markup."""
    numbers: list[int] = []
    for block in blocks:
        linked = marks = 0
        for part, style in block.runs:
            marks |= style.marks
            if style.href is not None and type(part) is str:
                linked += len(part.strip()) + 1
                if style.href[:1] == "#":
                    marks |= _LINKS_WITHIN
        if block.whole is not None:
            linked, marks = _read_whole(block, block.whole)
        numbers += linked, marks, block.place.heading, block.pictures_before, block.follows_break
    return np.fromiter(numbers, np.intp, len(numbers)).reshape(len(blocks), -1).T


def _read_whole(block: TextBlock, element: Element) -> tuple[int, int]:
    """The length of the links in a menu, a listing or a table, and its marks."""
    if block.is_menu:
        return len(block_text(block)) + 1, _MENU
    if element.tag == "pre":
        return 0, _SET_OUT | CODE
    return sum([len(link.text.strip()) + 1 for link in element.iter_elements("a")]), _SET_OUT


def first_places(values: Sequence[Hashable]) -> Indices:
    """For each of `values`, the place of the first that equals it."""
    places: dict[Hashable, int] = {}
    return np.fromiter(map(places.setdefault, values, count()), np.intp, len(values))


def _byte_sums(values: NDArray[np.unsignedinteger], starts: Indices) -> NDArray[np.uint8]:
    """A row for each byte of `values`, with its sum from each of `starts` to the next."""
    sums = np.add.reduceat(values, starts, dtype=values.dtype)
    return sums.view(np.uint8).reshape(len(starts), -1).T


def _grams(codes: NDArray[np.uint32]) -> tuple[Indices, Indices]:
    """Hashes of the four, and of the eight, characters that end at each place."""
    # The low byte of each character tells texts apart well enough, and bit 5 is its case.
    letters = b"       %b    " % (codes.astype(np.uint8) | 32).tobytes()
    mixed = np.ndarray(len(codes) + 4, "<u8", letters, strides=(1,)) * _MIXER
    # The low half of a product depends on the low halves of its factors alone.
    quarters = mixed.view(np.uint16).reshape(-1, 4)
    return quarters[4:, 1].astype(np.intp), quarters[:-4, 3].astype(np.intp)


def _among(slots: Indices, wanted: Indices) -> NDArray[np.uint8]:
    present = np.zeros(_GRAM_SLOTS, dtype=np.uint8)
    present[wanted] = 1
    return present.take(slots)


@cache
def _character_kinds() -> NDArray[np.uint64]:
    """For each character of the Basic Multilingual Plane, a 1 in the byte of its kind.

    So one sum counts all eight kinds.
    """
    kinds = np.zeros((0x10000, 8), dtype=np.uint8)
    kinds[0x3040:0xA000, _WIDE] = kinds[0xAC00:0xD7A4, _WIDE] = 1
    categories = np.array([unicodedata.category(chr(code)) for code in range(0x700)])
    for kind, category in ((_UPPER, "Lu"), (_DIGIT, "Nd"), (_SPACE, "Zs")):
        kinds[:0x700, kind] = categories == category
    for kind, characters in _PUNCTUATION.items():
        kinds[list(map(ord, characters)), kind] = 1
    return kinds.view("<u8").ravel()
