"""Finds elements by their class names. One index costs what three selectors would."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import accumulate
from re import Pattern

from turbohtml import Element, Node


class ClassIndex:
    """The elements of a tree, grouped by their `class`. Some may since have left the tree."""

    def __init__(self, root: Node) -> None:
        groups: dict[str | None, list[Element]] = {}
        for element in root.select("[class]"):
            groups.setdefault(element.attr("class"), []).append(element)
        self._groups = list(groups.values())
        self._lines = [f" {' '.join((names or '').lower().split())} " for names in groups]
        self._starts = [0, *accumulate(map(len, self._lines))]
        self._text = "".join(self._lines)

    def having(self, stems: Iterable[str], pattern: Pattern[str] | None = None) -> list[Element]:
        """Those whose names, in lower case, hold one of `stems` and match `pattern`.

        A space in a stem stands for the start or the end of a name.
        """
        lines = sorted({line for stem in stems for line in self._lines_with(stem)})
        return [
            element
            for line in lines
            if pattern is None or pattern.search(self._lines[line])
            for element in self._groups[line]
        ]

    def named(self, *names: str) -> list[Element]:
        """Those that have one of `names`, which are in lower case."""
        return self.having([f" {name} " for name in names])

    def names(self) -> set[str]:
        """Every name, in lower case."""
        return set(self._text.split())

    def _lines_with(self, stem: str) -> Iterator[int]:
        at = self._text.find(stem)
        while at >= 0:
            line = bisect(self._starts, at)
            yield line - 1
            at = self._text.find(stem, self._starts[line])
