"""Finds elements by their class names. One index costs what three selectors would."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from re import Pattern

from turbohtml import Element, Node


class ClassIndex:
    """The elements of a tree, grouped by their `class`. Some may since have left the tree.

    Attributes:
        names: Every name, in lower case.
    """

    def __init__(self, root: Node) -> None:
        groups: defaultdict[str, list[Element]] = defaultdict(list)
        for element in root.select("[class]"):
            groups[element.attr("class") or ""].append(element)
        self._groups = list(groups.values())
        # A line for each group. The parser lets no NUL into an attribute.
        self._text = (
            " {} \0".format(" \0 ".join(groups)).lower().replace("\n", " ").replace("\t", " ")
        )
        self.names = set(self._text.split(" "))
        self._all_names = " {} ".format(" ".join(self.names))

    def has(self, stem: str) -> bool:
        """Whether `having` would find any element with `stem`."""
        return stem in self._all_names

    def having(self, stems: Iterable[str], pattern: Pattern[str] | None = None) -> list[Element]:
        """Those whose names, in lower case, hold one of `stems` and match `pattern`.

        A space in a stem stands for the start or the end of a name.
        """
        return self._find([stem for stem in stems if stem in self._all_names], pattern)

    def named(self, *names: str) -> list[Element]:
        """Those that have one of `names`, which are in lower case."""
        return self._find([f" {name} " for name in names if name in self.names], None)

    def _find(self, stems: list[str], pattern: Pattern[str] | None) -> list[Element]:
        if not stems:
            return []
        lines = dict(line for stem in stems for line in self._lines_with(stem))
        return [
            element
            for number, line in sorted(lines.items())
            if pattern is None or pattern.search(line)
            for element in self._groups[number]
        ]

    def _lines_with(self, stem: str) -> Iterator[tuple[int, str]]:
        text, number, end = self._text, 0, 0
        while (at := text.find(stem, end)) >= 0:
            number += text.count("\0", end, at)
            start, end = text.rfind("\0", end, at) + 1, text.find("\0", at)
            yield number, text[start:end]
