"""Cuts short texts into bags of tokens, all at once. A token is a word's first eight bytes."""

from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.uint64]

START_OF_BAG = 0
"""The token that opens each bag. No text holds its NUL, which the parser never lets through."""

_GAP, _START, _DIGIT, _LOWER, _UPPER = range(5)
_SHORTEST_OF_CLASS = np.array([np.iinfo(np.intp).max, 1, 3, 3, 3])
_CLASSES = np.full(256, _GAP, dtype=np.uint8)
_CLASSES[0] = _START
_CLASSES[list(digits.encode())] = _DIGIT
_CLASSES[list(f"{ascii_lowercase}<".encode())] = _CLASSES[128:] = _LOWER
_CLASSES[list(ascii_uppercase.encode())] = _UPPER
_FOLD = bytes.maketrans((ascii_uppercase + digits).encode(), (ascii_lowercase + "0" * 10).encode())
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype=np.uint64)


def tokenise(texts: Iterable[str]) -> Tokens:
    """Each text's words of three bytes or more, with camelCase split and digits as zeros."""
    raw = (" \0 " + " \0 ".join(texts) + " " * 8).encode(errors="replace")
    classes = np.frombuffer(raw.translate(_CLASSES.data), dtype=np.uint8)
    before, after = classes[:-1], classes[1:]
    edges = ((before != after) & ((before != _UPPER) | (after != _LOWER))).nonzero()[0] + 1
    starts = edges[:-1]
    lengths, kinds = edges[1:] - starts, classes.take(starts)
    wanted = (lengths >= _SHORTEST_OF_CLASS.take(kinds)).nonzero()[0]
    # A view in which item `i` is the eight bytes that start at byte `i`.
    windows: Tokens = np.ndarray(len(raw) - 7, "<u8", raw.translate(_FOLD), strides=(1,))
    return np.asarray(windows[starts[wanted]] & _FIRST_BYTES.take(lengths[wanted], mode="clip"))


def token(word: str) -> int:
    """The token of one lower-case word."""
    return int.from_bytes(word.encode()[:8], "little")


def vocabulary(words: Iterable[str]) -> Tokens:
    """The sorted tokens of some lower-case words."""
    return np.array(sorted(map(token, words)), dtype=np.uint64)


def rows_in(known: Tokens, tokens: Tokens) -> NDArray[np.intp]:
    """Each token's place in a sorted vocabulary, leaving out those that it lacks."""
    rows = known.searchsorted(tokens)
    return np.asarray(rows[known.take(rows, mode="clip") == tokens])
