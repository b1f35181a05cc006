"""Measures each block's text, in shares and sizes that mean the same in any language."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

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
_GRAM_SLOTS = 1 << 16
# With the space after it, a count of its characters fits in a byte.
_LONGEST_HEAD = 254
_LONGEST_PRICE_LINE = 120
_CURRENCY = (
    r"(?:[$€£¥₹₩₽₺₪₫฿円元]|\b(?:USD|EUR|GBP|CHF|[CA][AU]D|[SND][EOK]K|PLN|Rs|kr|zł|Kč|руб)\b)"
)
_PRICE = re.compile(rf"(?=[^a-jl-y\s])(?:{_CURRENCY}\.? ?\d|\d(?:[.,]-)? ?{_CURRENCY})")
_RUNNING, _MENU, _SET_OUT = range(3)
_LINKS_WITHIN = IMAGE << 1


@dataclass(frozen=True, slots=True)
class Measures:
    """An entry for each block.

    Attributes:
        linked: The share of its text that is in links.
        headings: Its level, or 0.
        is_set_out: Whether it is a listing or a table of data.
        is_sentence: Whether it ends in a full stop or the like.
        links_within: Whether it has a link to a place on the same page.
        in_description: The share of its text that the page's description repeats.
        headline_likeness: From 0 to 1.5, by its tag and by how much of the title it repeats.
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
        ends = counts.cumsum()
        self._starts, self._counts = (ends - counts)[:-1], counts[:-2].astype(np.float32)
        codes = np.frombuffer(f"{' '.join(heads)} ".encode("utf-32-le", "replace"), np.uint32)

        kinds = _character_kinds().take(codes, mode="clip")
        self.kinds = self._sums(kinds).view(np.uint8).reshape(-1, 8).T / self._counts
        self.is_sentence: Flags = kinds.take(ends[:-2] - 2) == 1 << 8 * _STOP

        title, description = ends[-3:-1].tolist()
        fours = _doubled(_doubled(codes | np.uint32(32), 1, 8191), 2, 524287)
        self.in_title = self._shared(_slots(fours), slice(title, description))
        eights = _slots(_doubled(fours, 4, 2147483629))
        self.in_description = self._shared(eights, slice(description, None))

        owners = np.arange(len(heads), dtype=np.uint16).repeat(counts)
        first_owners = np.empty(_GRAM_SLOTS, dtype=np.uint16)
        first_owners[eights[::-1]] = owners[::-1]
        self.echoed = (
            self._sums((first_owners.take(eights) != owners).view(np.uint8)) / self._counts
        )

    def _shared(self, slots: Indices, hint: slice) -> Floats:
        present = np.zeros(_GRAM_SLOTS, dtype=np.uint8)
        present[slots[hint]] = 1
        return np.asarray(self._sums(present.take(slots)) / self._counts)

    def _sums(self, values: NDArray[np.unsignedinteger]) -> NDArray[np.unsignedinteger]:
        return np.add.reduceat(values, self._starts, dtype=values.dtype)[:-1]


def measure(blocks: list[TextBlock], hints: Hints) -> Measures:
    """Measure each of `blocks`."""
    texts = list(map(block_text, blocks))
    lengths = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
    in_links, marks, headings, forms, pictures, breaks = _read(blocks)
    heads = _Heads(texts, hints)
    kinds = heads.kinds
    sizes = lengths.astype(np.float32) * (1 + (_WIDE_CHARACTER - 1) * kinds[_WIDE])
    linked = np.minimum(in_links / lengths, 1, dtype=np.float32)
    is_prose = sizes * (1 - linked) > _PROSE_SIZE
    has_digit = kinds[_DIGIT] > 0
    is_price = matching(_PRICE, texts, has_digit & (lengths < _LONGEST_PRICE_LINE))
    is_h1, is_set_out, has_code = headings == 1, forms == _SET_OUT, marks & CODE > 0
    _, numbers = numbered(texts)
    is_repeated, is_copy = np.bincount(numbers).take(numbers) > 1, np.zeros(len(texts), dtype=bool)
    is_copy[1:] = numbers[1:] <= np.maximum.accumulate(numbers)[:-1]

    spread = np.sqrt(kinds[:_WIDE])
    # Words are spaced, and letters cased, in some scripts only: measure against the page's norm.
    spread[:_DIGIT] -= (spread[:_DIGIT] @ sizes / sizes.sum())[:, None]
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
        forms == _MENU,
        is_repeated,
        is_copy,
        has_code,
        marks & STRONG,
        np.minimum(pictures, 2),
        breaks,
        *spread,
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
        links_within=marks & _LINKS_WITHIN > 0,
        in_description=heads.in_description,
        headline_likeness=likeness + is_h1 * np.float32(0.5),
        shares=np.array(rows, dtype=np.float32),
    )


def _read(blocks: list[TextBlock]) -> Indices:
    """A row for each number that `measure` needs of the blocks' markup."""
    numbers: list[int] = []
    for block in blocks:
        linked, marks, form = 0, 0, _RUNNING
        for part, style in block.runs:
            marks |= style.marks
            if (href := style.href) is not None and type(part) is str:
                linked += len(part.strip()) + 1
                if href[:1] == "#":
                    marks |= _LINKS_WITHIN
        if (whole := block.whole) is not None:
            form = _MENU if block.is_menu else _SET_OUT
            if whole.tag == "pre":
                marks = CODE
            else:
                linked = sum([len(link.text.strip()) + 1 for link in whole.iter_elements("a")])
        level = block.place.heading
        numbers += (linked, marks, level, form, block.pictures_before, block.follows_break)
    return np.fromiter(numbers, np.intp, len(numbers)).reshape(len(blocks), -1).T.copy()


def numbered(texts: list[str]) -> tuple[list[str], Indices]:
    """The distinct `texts`, and each one's place among them."""
    places: dict[str, int] = {}
    numbers = [places.setdefault(text, len(places)) for text in texts]
    return list(places), np.fromiter(numbers, np.intp, len(numbers))


def matching(pattern: re.Pattern[str], texts: list[str], candidates: Flags) -> Flags:
    """Those of the `candidates` in whose text `pattern` is found."""
    found = np.zeros(len(texts), dtype=bool)
    found[[at for at in candidates.nonzero()[0].tolist() if pattern.search(texts[at])]] = True
    return found


def _doubled(hashes: NDArray[np.uint32], length: int, factor: int) -> NDArray[np.uint32]:
    """From hashes of the `length` characters that end at each place, those of twice as many."""
    hashes[length:] += hashes[:-length] * np.uint32(factor)
    return hashes


def _slots(hashes: NDArray[np.uint32]) -> Indices:
    return (hashes * np.uint32(2654435761) >> 16).astype(np.intp)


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
