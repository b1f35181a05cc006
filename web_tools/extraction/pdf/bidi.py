"""Arabic and Hebrew, put in spoken order from where each letter stands.

Files hold such text in any order, and PDFium and liteparse each turn some words backward.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_SCRIPTS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_SCRIPTS}]")
_LEFT_TO_RIGHT = rf"[^\W{_SCRIPTS}]"
_RUN = re.compile(rf"[{_SCRIPTS}]+|{_LEFT_TO_RIGHT}(?:[-.,:/@٫٬]*{_LEFT_TO_RIGHT})*|.")
_OPENING = re.compile(r"(?<!\S)\)(?=\S)")
_CLOSING = re.compile(r"(?<=\S)\((?![^\s.,،؛:])")


class Letter(NamedTuple):
    text: str
    left: float
    right: float


def runs(word: list[Letter]) -> Iterator[Letter]:
    """A word's runs of one direction, from the left; each is spelled as it is spoken."""
    bases = [letter for letter in word if not unicodedata.combining(letter.text[0])] or word

    def place(letter: Letter) -> tuple[float, bool]:
        centre = letter.left + letter.right
        base = min(bases, key=lambda base: abs(base.left + base.right - centre))
        return base.left + base.right, not unicodedata.combining(letter.text[0])

    # The letters of a ligature such as lam-alef share a box. PDFium turns them with the word.
    own = [letter for letter in bases if RIGHT_TO_LEFT.match(letter.text)] or bases
    is_turned = own[0].left >= own[-1].left
    shown = sorted(word if is_turned else reversed(word), key=place)
    for run in _RUN.finditer("".join(letter.text for letter in shown)):
        letters = shown[run.start() : run.end()]
        text = run[0][::-1] if RIGHT_TO_LEFT.match(run[0]) else run[0]
        yield Letter(text, min(x.left for x in letters), max(x.right for x in letters))


def spoken_order(texts: list[str]) -> list[int]:
    """The order in which to read the runs of a line, which are given from the left."""
    line = "".join(texts)
    is_from_right = 2 * len(RIGHT_TO_LEFT.findall(line)) > sum(map(str.isalpha, line))
    order = list(range(len(texts)))[:: -1 if is_from_right else 1]
    against: list[int] = []
    for at, index in enumerate([*order, None]):
        text = "" if index is None else texts[index]
        is_own = bool(RIGHT_TO_LEFT.search(text)) == is_from_right
        if not is_own and any(map(str.isalpha, text)):
            against.append(at)
        elif against and is_from_right and text.strip().isalnum() and not is_own:
            against.append(at)  # A figure goes with the Latin words beside it.
        elif against and (index is None or any(map(str.isalpha, text))):
            start, end = against[0], against[-1] + 1
            order[start:end], against = order[start:end][::-1], []
    return order


def with_brackets_facing_in(text: str) -> str:
    """A bracket is drawn mirrored, and a file may name either its shape or its meaning."""
    return _CLOSING.sub(")", _OPENING.sub("(", text))
