"""A page as pieces: the sentences, rows and runs of code that are scored and picked singly."""

import re

from web_tools.reading.cutting import LINE, SENTENCE_END, WORD
from web_tools.reading.layout import FIELD, Block, Kind, Layout

NO_PARENT = -1

_SHORTEST = 30
_LONGEST_SENTENCE = 450
_LONGEST_ROW = 1200
_WHOLE_CODE = 600
_CODE_RUN = 200
_PASSAGE = 500
_LONGEST_PASSAGE = 1000

_PROSE_END = re.compile(
    r"(?=[\n.!?;؟।。！？；])(?:"
    r"\n(?:\s*\n|(?=[ \t>]*+(?:[-*+]|\d+[.)]) ))"
    # Not after an initial or a list number, before a small letter, or inside a link's text.
    rf"|(?<![ \n][A-Z])(?<!\n\d)(?:{SENTENCE_END})(?![a-z]|[^\[\]\n]{{0,120}}+\]\()(?:\s*\n)?)"
)
_NOT_BLANK = re.compile(r"\S")


class Pieces:
    """Ranges that cover a text, as parallel lists.

    Attributes:
        edges: Where each piece starts, and then where the last one ends.
        parents: The piece that each is read under: its table's header, else its term or heading.
        markers: The piece that holds each one's page marker.
        passages: The first piece of each passage, a paragraph or so within one section.
        titles: The pieces that are headings, terms, table headers or page markers.
    """

    def __init__(self, layout: Layout, visible: str) -> None:
        self.edges: list[int] = []
        self.parents: list[int] = []
        self.markers: list[int] = []
        self.passages: list[int] = []
        self.titles: list[int] = []
        self._text = visible
        self._headings: list[tuple[int, int]] = [(0, NO_PARENT)]
        self._marker = NO_PARENT
        position = 0
        for block in layout.blocks:
            self._add_prose(position, block.start)
            self._add_block(block)
            position = block.end
        self._add_prose(position, len(visible))
        self.edges.append(len(visible))

    def __len__(self) -> int:
        return len(self.parents)

    def passage_range(self, passage: int) -> range:
        last = passage + 1 == len(self.passages)
        return range(self.passages[passage], len(self) if last else self.passages[passage + 1])

    def with_context(self, piece: int) -> list[int]:
        """A piece, and the header, headings and page marker that it is read under."""
        chain = [self.markers[piece]] if self.markers[piece] not in (NO_PARENT, piece) else []
        while piece != NO_PARENT:
            chain.append(piece)
            piece = self.parents[piece]
        return chain

    def _add_block(self, block: Block) -> None:
        piece = len(self)
        if block.kind is Kind.CODE:
            self._add(block.start)
            if block.end - block.start > _WHOLE_CODE:
                second = self._end(block.body, block.body_end, LINE.next, _CODE_RUN, _WHOLE_CODE)
                self._add_run(second, block.body_end, LINE.next, _CODE_RUN, _WHOLE_CODE)
            return
        if block.kind is Kind.TABLE:
            self._add(block.start)
            self._headings.append((0, piece))
            self._add_run(block.body, block.end, LINE.next, _SHORTEST, _LONGEST_ROW)
            self._headings.pop()
        elif block.kind is Kind.PAGE:
            self._marker = piece
            self._add(block.start, opens=True)
        else:
            while self._headings[-1][0] >= block.number:
                self._headings.pop()
            self._add(block.start, opens=block.number != FIELD)
            self._headings.append((block.number, piece))
        self.titles.append(piece)

    def _add_prose(self, start: int, stop: int) -> None:
        if first := _NOT_BLANK.search(self._text, start, stop):
            start = max(start, self._text.rfind("\n", start, first.start()) + 1)
            self._add_run(start, stop, _PROSE_END, _SHORTEST, _LONGEST_SENTENCE)

    def _add_run(
        self, start: int, stop: int, ending: re.Pattern[str], shortest: int, longest: int
    ) -> None:
        while start < stop:
            self._add(start)
            start = self._end(start, stop, ending, shortest, longest)

    def _end(
        self, start: int, stop: int, ending: re.Pattern[str], shortest: int, longest: int
    ) -> int:
        if found := ending.search(self._text, start + shortest, min(stop, start + longest)):
            return found.end()
        if stop - start <= longest:
            return stop
        # No sentence ends here: Thai, minified data, or one very long row.
        for boundary in (LINE, WORD):
            if found := boundary.next.search(self._text, start + longest // 3, start + longest):
                return found.end()
        return start + longest

    def _add(self, start: int, *, opens: bool = False) -> None:
        piece = len(self.parents)
        if piece == 0:
            opens = True
        elif opens:  # Titles in a row share the passage of the text that follows them.
            opens = not self.titles or self.titles[-1] != piece - 1 or self._is_long(start)
        else:
            opens = self._is_long(start)
        if opens:
            self.passages.append(piece)
        self.edges.append(start)
        self.parents.append(self._headings[-1][1])
        self.markers.append(self._marker)

    def _is_long(self, end: int) -> bool:
        size = end - self.edges[self.passages[-1]]
        return size > _LONGEST_PASSAGE or (size > _PASSAGE and self._text[end - 1] == "\n")
