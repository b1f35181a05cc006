"""Fonts whose letters are not what they seem: in Symbol, the `m` of `5 mg` shows as µ."""

import re

_SYMBOL = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY-£¥¬®³´·¸¹º»Öå",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ−≤∞←→≥×•÷≠≡≈√∑",
)
# Files store such a font's characters from U+F000 on. These are more often the bullets and boxes
# of Wingdings.
_WINGDINGS = str.maketrans("lnoqv§Ø¨àûüýþ", "•▪☐☐•▪•☐→✗✓☒☑")
_FIRST_CODE = 0xF000
_PRIVATE = re.compile("[\uf020-\uf0ff]")


def in_symbol_font(text: str) -> str:
    """What `text` shows in the Symbol font."""
    return _PRIVATE.sub(_letter, text).translate(_SYMBOL)


def with_symbols(text: str) -> str:
    """`text` with the characters of symbol fonts as they most likely show."""
    return _PRIVATE.sub(lambda match: _likeliest(_letter(match)) or match[0], text)


def _letter(match: re.Match[str]) -> str:
    return chr(ord(match[0]) - _FIRST_CODE)


def _likeliest(letter: str) -> str | None:
    shown = letter.translate(_WINGDINGS).translate(_SYMBOL)
    return shown if shown != letter or letter in "°±+=<>%" else None
