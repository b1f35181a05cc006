"""Numbers the items of an ordered list as a browser does."""

import re
from collections.abc import Iterator
from itertools import count

from turbohtml import Element

_INTEGER = re.compile(r"\d{1,8}")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LARGEST_LETTERED = 3999


class ItemCounter:
    """Is asked for items in their order. Those that are passed over count too."""

    def __init__(self, ordered: Element) -> None:
        self._labels = _labels(ordered)
        self._item: Element | None = None
        self._label: int | str = 1

    def label(self, item: Element) -> str:
        """The item's number or letters, with a stop and a space."""
        if item is not self._item:
            for each, label in self._labels:
                if each == item:
                    self._item, self._label = item, label
                    break
        return f"{self._label}. "


def _labels(ordered: Element) -> Iterator[tuple[Element, int | str]]:
    items = ordered.iter_elements("li")
    if ordered.select_one("ol, ul"):
        items = (item for item in items if item.closest("ol, ul") == ordered)
    if ordered.matches("[type], [reversed]") or ordered.select_one("li[value], li[type]"):
        return _set_labels(ordered, list(items))
    return zip(items, count(_integer(ordered.attr("start"), 1)))


def _set_labels(ordered: Element, items: list[Element]) -> Iterator[tuple[Element, int | str]]:
    """The labels of a list that counts down, skips numbers or has letters."""
    step = 1 if ordered.attr("reversed") is None else -1
    number = _integer(ordered.attr("start"), 1 if step > 0 else len(items))
    for item in items:
        number = _integer(item.attr("value"), number)
        kind = 0 < number <= _LARGEST_LETTERED and (item.attr("type") or ordered.attr("type"))
        yield item, _letters(number, kind) if kind and kind in ("a", "A", "i", "I") else number
        number += step if number or step > 0 else 0


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and _INTEGER.fullmatch(value) else default


def _letters(number: int, kind: str) -> str:
    """`number` as a list of the type `a`, `A`, `i` or `I` shows it."""
    text = ""
    if kind in "iI":
        for sign, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += sign * count
    while number:
        number, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) + text
    return text.upper() if kind.isupper() else text
