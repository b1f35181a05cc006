"""The best pieces of a page as one text: in page order, under their headings, with gaps marked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from web_tools.reading.cutting import Cutter
from web_tools.reading.layout import Kind, Layout
from web_tools.reading.pieces import Pieces

GAP = "[…]"
_BETWEEN = f"\n\n{GAP}\n\n"
_SKIPPED_ROWS = f"\n| {GAP} |\n"
# After this many pieces in a row that do not fit, the text is as full as it will get.
_MOST_MISSES = 25


@dataclass(frozen=True, slots=True)
class Excerpt:
    """What a text has to say on a query.

    Attributes:
        text: The parts, in page order under their headings, with gaps marked.
        ranges: The `(start, end)` in the Markdown of each part that `text` shows, in order.
        is_miss: Whether nothing matched.
        strength: How much of the query the best passage holds, from 0 to 1. It does not depend on
            the rest of the text, so it compares between two documents.
    """

    text: str
    ranges: tuple[tuple[int, int], ...]
    is_miss: bool
    strength: float


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph or so that bears on a query.

    Attributes:
        text: Markdown that is valid on its own.
        headings: The headings that it stands under, outermost first.
        score: How well it matches, from 0 to 1.
        start: Its offset in the page's Markdown.
    """

    text: str
    headings: tuple[str, ...]
    score: float
    start: int


class ExcerptWriter:
    """Chooses pieces within `limit` characters, and writes them out."""

    def __init__(self, layout: Layout, pieces: Pieces, limit: int) -> None:
        self._layout = layout
        self._pieces = pieces
        self._limit = limit
        self._cutter = Cutter(layout, limit)

    def write(self, best_first: Iterable[int]) -> tuple[str, tuple[tuple[int, int], ...]]:
        """As many of the pieces as fit, and their ranges. Empty if the best one does not."""
        groups = self._choose(best_first)
        while True:
            ranges = tuple(self._ranges(sorted(piece for group in groups for piece in group)))
            if len(text := self._render(ranges)) <= self._limit:
                return text, ranges
            groups.pop()

    def _choose(self, best_first: Iterable[int]) -> list[list[int]]:
        chosen: set[int] = set()
        groups: list[list[int]] = []
        room, misses = self._limit - len(GAP), 0
        edges = self._pieces.edges
        for piece in best_first:
            if edges[piece + 1] - edges[piece] <= room + len(_BETWEEN):
                group = [part for part in self._pieces.with_context(piece) if part not in chosen]
                cost = 0
                for part in group:
                    cost += self._cost(part, chosen)
                    chosen.add(part)
                if cost <= room:
                    room, misses = room - cost, 0
                    groups.append(group)
                    continue
                chosen.difference_update(group)
            misses += 1
            if not groups or misses == _MOST_MISSES:
                break
        return groups

    def _cost(self, piece: int, chosen: set[int]) -> int:
        """The characters that a piece adds: its own, and those of the gaps it opens or closes."""
        start, end = self._pieces.edges[piece : piece + 2]
        cost = end - start
        for neighbour, edge in ((piece - 1, start), (piece + 1, end)):
            block = self._layout.block_around(edge)
            frame = len(block.opening) + len(block.closing) if block and block.closing else 0
            half_gap = (len(_BETWEEN) + frame + 1) // 2
            cost += -half_gap if neighbour in chosen else half_gap
        return cost

    def _render(self, ranges: Iterable[tuple[int, int]]) -> str:
        parts: list[str] = []
        previous = self._pieces.edges[0]
        for start, end in ranges:
            block = self._layout.block_around(start)
            in_table = block and block.kind is Kind.TABLE and previous > block.start
            if in_table and self._layout.text[start - 1] == "\n":
                parts += [_SKIPPED_ROWS, self._layout.text[start:end].rstrip()]
                if (last := self._layout.block_around(end)) and last.closing:
                    parts.append(f"\n{last.closing}")
            else:
                gap = _BETWEEN if start > previous else ""
                parts += [gap, self._cutter.render(start, end).rstrip()]
            previous = end
        if parts and previous < len(self._layout.text):
            parts.append(_BETWEEN)
        return "".join(parts).strip("\n")

    def _ranges(self, pieces: list[int]) -> Iterator[tuple[int, int]]:
        edges = self._pieces.edges
        first = 0
        for index, piece in enumerate(pieces):
            if index + 1 == len(pieces) or pieces[index + 1] != piece + 1:
                yield edges[pieces[first]], edges[piece + 1]
                first = index + 1
