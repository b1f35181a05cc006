"""Finds elements by their class names and ids. One index costs what three selectors would."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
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
        self._root = root
        self._groups = list(groups.values())
        # A line for each group. The parser lets no NUL into an attribute.
        self._text = (
            " {} \0".format(" \0 ".join(groups)).lower().replace("\n", " ").replace("\t", " ")
        )
        self.names = set(self._text.split(" "))
        self._all_names = " {} ".format(" ".join(self.names))

    @cached_property
    def by_id(self) -> dict[str | None, Element]:
        """The last element with each id."""
        return {each.attr("id"): each for each in self._root.select("[id]")}

    def having(self, stems: Iterable[str], pattern: Pattern[str] | None = None) -> list[Element]:
        """Those whose names, in lower case, hold one of `stems` and match `pattern`.

        A space in a stem stands for the start or the end of a name.
        """
        present = list(filter(self._all_names.__contains__, stems))
        return self._find(present, pattern) if present else []

    def named(self, *names: str) -> list[Element]:
        """Those that have one of `names`, which are in lower case."""
        if self.names.isdisjoint(names):
            return []
        return self._find([f" {name} " for name in names if name in self.names], None)

    def _find(self, stems: list[str], pattern: Pattern[str] | None) -> list[Element]:
        text, numbers = self._text, set()
        for stem in stems:
            number = end = 0
            while (at := text.find(stem, end)) >= 0:
                number += text.count("\0", end, at)
                start, end = text.rfind("\0", end, at) + 1, text.find("\0", at)
                if pattern is None or pattern.search(text[start:end]):
                    numbers.add(number)
        return [element for number in sorted(numbers) for element in self._groups[number]]
