"""Text as hashed character n-grams, which need no stemmer, word splitter or model.

Scripts with spaces, and Thai, give runs of four letters, so that inflected forms and compounds
still meet. Chinese, Japanese and Korean give single characters and pairs.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Places = NDArray[np.intp]

SPACE = ord(" ")
_DROPPED = 0
_GRAM = 4
_MIX = np.uint32(0x9E3779B1)
DENSE_RANGES = ((0x3040, 0x9FFF), (0xAC00, 0xD7AF), (0x20000, 0x323AF))
_LIGATURES = range(0xFB00, 0xFB07)  # "fi" and the like, in text that was once typeset
_SAME_LETTER = {"ς": "σ", "ı": "i", "ة": "ه", "ى": "ي", "ß": "s"}
# Accents, Hebrew and Arabic vowel signs, and soft hyphens: writers use or omit them freely.
_OPTIONAL = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u200b-\u200d]")


class Folded(NamedTuple):
    """Lower-case, unaccented words between single spaces, with each character's source offset."""

    codes: Hashes
    offsets: Places

    @property
    def text(self) -> str:
        return self.codes.tobytes().decode("utf-32")


def fold(text: str) -> Folded:
    """Reduce `text` to what a search should tell apart. The result starts and ends in a space."""
    source = np.frombuffer(f" {text} ".encode("utf-32", "surrogatepass"), np.uint32)[1:]
    table = np.zeros(int(source.max()) + 1, np.uint32)
    table[source] = 1
    present = np.flatnonzero(table)
    table[present] = [_fold_character(code) for code in present.tolist()]
    codes = table[source]
    offsets = np.flatnonzero(codes != _DROPPED)
    codes = codes[offsets]
    for ligature in present[(present >= _LIGATURES.start) & (present < _LIGATURES.stop)].tolist():
        first, *rest = map(ord, unicodedata.normalize("NFKD", chr(ligature)))
        found = np.flatnonzero(codes == ligature)
        codes[found] = first
        after = np.repeat(found + 1, len(rest))
        codes = np.insert(codes, after, np.tile(rest, len(found)))
        offsets = np.insert(offsets, after, offsets[after - 1])
    keep = codes != SPACE
    keep[1:] |= keep[:-1].copy()
    keep[0] = True
    return Folded(codes[keep], offsets[keep] - 1)


def _is_dense(codes: Hashes) -> NDArray[np.bool_]:
    """Which characters are of a script where one or two make a word."""
    dense = np.zeros(len(codes), np.bool_)
    for low, high in DENSE_RANGES:
        dense |= (codes >= low) & (codes <= high)
    return dense


def grams(codes: Hashes) -> tuple[Hashes, Places]:
    """The hash of every n-gram, and the place in `codes` of a letter of it."""
    dense = _is_dense(codes)
    spaced = np.where(dense, np.uint32(SPACE), codes)
    letters = spaced != SPACE
    count = max(len(codes) - _GRAM + 1, 0)
    # A gram may start or end at a word's edge, but not span two words.
    inner = np.flatnonzero(letters[1 : count + 1] & letters[2 : count + 2])
    runs = _hash(*(spaced[shift : count + shift] for shift in range(_GRAM)))[inner]
    lone = np.flatnonzero(~letters[:-2] & letters[1:-1] & ~letters[2:]) + 1
    singles = np.concatenate([lone, np.flatnonzero(dense)])
    pairs = np.flatnonzero(dense[:-1] & dense[1:])
    hashes = [runs, _hash(codes[singles]), _hash(codes[pairs], codes[pairs + 1])]
    return np.concatenate(hashes), np.concatenate([inner + 1, singles, pairs])


def _hash(*columns: Hashes) -> Hashes:
    hashes = np.zeros(len(columns[0]), np.uint32)
    for column in columns:
        hashes ^= column
        hashes *= _MIX
        hashes ^= hashes >> 15
    return hashes


@lru_cache(maxsize=2**14)
def _fold_character(code: int) -> int:
    character = chr(code)
    if _OPTIONAL.match(character):
        return _DROPPED
    if unicodedata.category(character)[0] not in "LNM":
        return SPACE
    plain = _OPTIONAL.sub("", unicodedata.normalize("NFKD", character).lower())
    plain = unicodedata.normalize("NFC", plain)
    letter = plain if len(plain) == 1 else character.lower()[0]
    return ord(_SAME_LETTER.get(letter, letter))
