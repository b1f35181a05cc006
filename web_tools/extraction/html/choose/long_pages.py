"""Reads a page of any length in one walk, with a bounded number of blocks in memory.

The classifier judges the start and the end, which are the whole of nearly every page. What lies
between them is content, unless its markup is that of something dropped at the start.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, compress, islice, takewhile

from turbohtml import Element, Node

from web_tools.extraction.html.outline import BlockRange, Outline, TextBlock, walk

Chooser = Callable[[Outline], list[bool]]

_START, _END = 2000, 400
_BATCH = 50  # So few that their objects do not start the garbage collector.
_RANGES_PER_BLOCK = 8
_FEWEST_DROPS, _DROPS_PER_KEEP = 3, 10


class PageBlocks:
    """A tree's blocks.

    Attributes:
        start: The outline of the first blocks.
        goes_on: Whether `rest` has more.
    """

    def __init__(self, root: Element, *, images: bool) -> None:
        self._root = root
        self._ended: list[BlockRange] = []
        found = walk(root, images=images, ranges=self._ended)
        blocks = list(islice(found, _START))
        # Reading one more block ends the elements of the one before.
        ahead = list(islice(found, 1))
        self._walk, self.goes_on = chain(ahead, found), bool(ahead)
        ranges = self._ended.copy()
        self._ended.clear()
        while ranges and ranges[-1][1] > _START:
            ranges.pop()
        self._open = _still_open(root, ranges, len(blocks)) if self.goes_on else []
        self.start = Outline(blocks, ranges + self._open)

    def rest(self, kept: list[bool], choose: Chooser | None) -> Iterator[TextBlock]:
        """The content past `start`, whose verdicts are `kept`. With no chooser, every block."""
        return chain.from_iterable(self._content(kept, choose) if self.goes_on else ())

    def _batches(self) -> Iterator[Outline]:
        """The next few blocks, and the ranges that have ended meanwhile."""
        while (blocks := list(islice(self._walk, _BATCH))) or self._ended:
            yield Outline(blocks, self._ended)
            self._ended.clear()

    def _content(self, kept: list[bool], choose: Chooser | None) -> Iterator[Iterable[TextBlock]]:
        if choose is None:
            yield from (batch.blocks for batch in self._batches())
            return
        unwanted, cut_off = self._unwanted(kept), self._dropped_and_open(kept)
        if cut_off is not None:
            unwanted.add(cut_off)
        ranges: deque[BlockRange] = deque(maxlen=_END * _RANGES_PER_BLOCK)
        # A block waits here until the elements around it have ended, or until the page has.
        waiting: list[TextBlock] = []
        wanted: list[bool] = []
        index = len(kept)
        for batch in self._batches():
            waiting += batch.blocks
            wanted += [cut_off is None] * len(batch.blocks)
            ranges += batch.ranges
            for start, end, element in batch.ranges if unwanted else ():
                if element in unwanted:
                    first, last = max(start - index, 0), end - index
                    if element == cut_off:
                        cut_off, wanted[last:] = None, [True] * (len(wanted) - last)
                    wanted[first:last] = [False] * (last - first)
            if (ready := len(waiting) - _END) > 0:
                yield compress(waiting[:ready], wanted[:ready])
                del waiting[:ready], wanted[:ready]
                index += ready
        yield compress(waiting, choose(self._abridged(waiting, ranges, index))[_END:])

    def _unwanted(self, kept: list[bool]) -> set[Element]:
        """Menus, and the elements with the markup of what has been dropped."""
        markup = _dropped_markup(self.start, kept)
        named = self._root.select("[class]") if markup else ()
        return {*self._root.select("nav"), *(each for each in named if _markup(each) in markup)}

    def _dropped_and_open(self, kept: list[bool]) -> Element | None:
        """The widest element that goes on and has been dropped so far, as comments are."""
        for start, _, element in reversed(self._open):
            is_dropped = len(kept) - start > _END and True not in kept[start:]
            if is_dropped and next(element.iter_elements(("h1", "main")), None) is None:
                return element
        return None

    def _abridged(self, last: list[TextBlock], ranges: deque[BlockRange], at: int) -> Outline:
        """The page with its middle cut out. The `last` blocks start at index `at`."""

        def moved(index: int) -> int:
            return min(index, _END) + max(index - at, 0)

        ending = {element for _, _, element in ranges}
        early = (each for each in self.start.ranges if each[2] not in ending)
        spans = [(moved(start), moved(end), element) for start, end, element in (*early, *ranges)]
        return Outline([*self.start.blocks[:_END], *last], [s for s in spans if s[0] < s[1]])


def _still_open(root: Element, ranges: list[BlockRange], end: int) -> list[BlockRange]:
    """Ranges, so far, for the elements that the walk is in."""
    starts: dict[Node | None, int] = {}
    for start, _, element in ranges:
        starts.setdefault(element.parent, start)
    found, start = [], end - 1
    for node in takewhile(lambda each: each != root, ranges[-1][2].ancestors if ranges else ()):
        if isinstance(node, Element):
            start = min(start, starts.get(node, start))
            found.append((start, end, node))
    return [*found, (0, end, root)]


def _dropped_markup(outline: Outline, kept: list[bool]) -> set[tuple[str, str | None]]:
    """The tags and classes of elements that were dropped again and again, and hardly ever kept."""
    totals = [0, *accumulate(kept)]
    balance: Counter[tuple[str, str | None]] = Counter()
    for start, end, element in outline.ranges:
        if element.attr("class"):
            balance[_markup(element)] += 1 if totals[start] == totals[end] else -_DROPS_PER_KEEP
    return {markup for markup, drops in balance.items() if drops >= _FEWEST_DROPS}


def _markup(element: Element) -> tuple[str, str | None]:
    return element.tag, element.attr("class")
