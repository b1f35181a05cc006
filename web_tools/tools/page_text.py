"""A page as a model reads it: whole, a slice with the way on, or the passages for a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from web_tools._common.text import clip
from web_tools.errors import InvalidRequestError
from web_tools.models.citation import Citation
from web_tools.models.page import Page
from web_tools.reading import (
    SHORT_PAGE,
    Heading,
    Reranker,
    Window,
    rank,
    without_links,
    write_outline,
)
from web_tools.tools.untrusted import MARK_CHARS, mark

_TRUNCATED = "This is only the first part of the page."
_FOCUSED = (
    "\n[Passages from a page of {size} characters. To read it in order, leave out the query.]"
)
_MISSED = '\n[{size} characters. Try other words, an offset, or view="links" for another page.]'
_CUT = "\n[{left} of {size} characters left. Read on with {how}offset={end}, or pass a query.]"
_SECTION = "This is the part at the #fragment. For the page's start, leave that out.\n"
_MORE = '\n[view="full" adds {chars} characters from around this text; view="links" lists links.]'
_OUTSIDE = '\nAlso, from outside the main text (view="full" has it all):\n'
_OUTLINE = "\nHeadings ahead, by offset:\n"
_WORD = re.compile(r"[^\W_]+")
_OUTLINE_SHARE = 0.2
_OUTLINE_CHARS = 800
_HEADING_CHARS = 60
_FACT_SHARE = 0.08
_LEAST_ROOM = 150  # for a line of the page and the way on; its title and URL give way to that
_LEAST_SECTION = 200  # a shorter one may be a bare heading, or one of several names for a thing
_LEAST_DROPPED = 200
_OUTSIDE_SHARE = 0.25
_OUTSIDE_PASSAGES = 3


@dataclass(frozen=True)
class Shown:
    """The text for the model, its passages, and their range in the Markdown if they are one."""

    text: str
    citations: Sequence[Citation]
    start: int | None = None
    end: int | None = None


class PageText:
    """Writes one page in at most `max_chars`. Whatever the page wrote is marked as untrusted.

    Args:
        notes: Our own words, which go first.
        dropped: What the page has outside this view, if that is known.
    """

    def __init__(
        self, page: Page, max_chars: int, *, view: str, notes: list[str], dropped: Page | None
    ) -> None:
        self._page, self._dropped = page, dropped
        self._size = len(page.markdown)
        self._max_chars = max_chars
        self._how = "" if view == "main" else f'view="{view}", '
        self._notes = "".join(f"{note}\n" for note in _notes(page, view, notes))
        room = max_chars - len(self._notes) - MARK_CHARS
        facts = _facts(page, int(max_chars * _FACT_SHARE))
        self._facts = facts if room - len(_lines(facts)) >= _LEAST_ROOM else {}
        self._room = room - len(_lines(self._facts))

    def focused(self, query: str, reranker: Reranker | None) -> Shown:
        """The passages that answer `query`, from outside the main text too."""
        outside = self._outside(query)
        tail = _OUTSIDE + mark("\n\n".join(each.text for each in outside)) if outside else ""
        if self._size <= min(self._room - len(tail), SHORT_PAGE):
            whole = self._whole(tail)
            return Shown(whole.text, [*whole.citations, *outside], 0, self._size)
        found, missed = (form.format(size=self._size) for form in (_FOCUSED, _MISSED))
        room = self._room - max(len(found), len(missed)) - len(tail)
        excerpt = self._page.document.excerpt(query, room, reranker)
        text = self._frame(excerpt.text) + (missed if excerpt.is_miss else found) + tail
        return Shown(text, [*self._page.cite(excerpt.ranges), *outside])

    def section(self, start: int) -> Shown:
        """The section or definition at `start`, and the way on."""
        stop = self._page.document.section_end(start)
        while stop - start < _LEAST_SECTION and stop < self._size:
            stop = self._page.document.section_end(stop)
        lead = _SECTION if self._room - len(_SECTION) >= _LEAST_ROOM else ""
        return self._slice(start, stop, lead)

    def from_offset(self, offset: int) -> Shown:
        """As much as fits, and the way on."""
        if offset and offset >= self._size:
            raise InvalidRequestError(
                f"{self._notes}offset={offset} is past the end of the {self._size} characters."
            )
        if not offset and self._size <= self._room:
            return self._whole()
        return self._slice(offset, self._size)

    def _whole(self, tail: str = "") -> Shown:
        more = len(self._dropped.markdown) if self._dropped and not tail else 0
        if (
            more >= _LEAST_DROPPED
            and self._size + len(hint := _MORE.format(chars=more)) <= self._room
        ):
            tail = hint
        citations = self._page.cite([(0, self._size)])
        return Shown(self._frame(self._page.markdown) + tail, citations, 0, self._size)

    def _slice(self, start: int, stop: int, lead: str = "") -> Shown:
        room, footer = self._room - len(lead), ""
        window = self._page.document.window(start, room, stop)
        if window.end < self._size:
            outline_room = self._outline_room()
            room -= len(self._way_on(Window("", 0, self._size), self._size)) + outline_room
            window = self._page.document.window(start, max(room, 1), stop)
            footer = self._way_on(window, self._size - window.end)
            if window.end < stop:
                ahead = [h for h in self._page.document.outline if window.end <= h.offset < stop]
                footer += _outline(ahead, outline_room)
        citations = self._page.cite([(window.start, window.end)])
        return Shown(lead + self._frame(window.text) + footer, citations, window.start, window.end)

    def _way_on(self, window: Window, left: int) -> str:
        return _CUT.format(left=left, size=self._size, how=self._how, end=window.end)

    def _outside(self, query: str) -> list[Citation]:
        """The dropped passages that are among the page's best, as far as they fit."""
        if not self._dropped or not self._dropped.markdown:
            return []
        room = int(self._room * _OUTSIDE_SHARE) - len(_OUTSIDE) - MARK_CHARS
        documents = [self._page.document, self._dropped.document]
        inside, outside = (document.excerpt(query) for document in documents)
        if outside.is_miss or outside.strength < inside.strength:
            return []
        found = []
        for is_dropped, passage in rank(query, documents, _OUTSIDE_PASSAGES):
            if is_dropped and (room := room - len(passage.text) - 2) >= 0:
                found.append(Citation(self._page.url, passage.text))
        return found

    def _outline_room(self) -> int:
        room = min(_OUTLINE_CHARS, int(self._max_chars * _OUTLINE_SHARE))
        useful = room >= len(_OUTLINE) + MARK_CHARS + _HEADING_CHARS
        return room if useful and self._page.document.outline else 0

    def _frame(self, body: str) -> str:
        facts = dict(self._facts)
        if _is_headline(body.lstrip().partition("\n")[0], self._page.title):
            facts.pop("Title", None)
        return self._notes + mark(_lines(facts) + body.rstrip())


def _notes(page: Page, view: str, given: list[str]) -> list[str]:
    notes = [
        not page.ok and f"HTTP {page.status}: this is an error page, not what was asked for.",
        *given,
        page.truncated and _TRUNCATED,
        view != "links" and not page.markdown.strip() and "The page has no text.",
    ]
    return [note for note in notes if note]


def _facts(page: Page, longest: int) -> dict[str, str]:
    date = page.published and f"{page.published:%Y-%m-%d}"
    facts = {"URL": page.url, "Title": page.title, "Published": date}
    # These quote the page, so they go inside the marks.
    facts |= {f"Note ({code})": note for code, note in page.notes.items()}
    return {name: clip(fact, longest) for name, fact in facts.items() if fact}


def _lines(facts: dict[str, str]) -> str:
    return "".join(f"{name}: {fact}\n" for name, fact in facts.items()) + "\n" * bool(facts)


def _is_headline(line: str, title: str | None) -> bool:
    if not title or not line.startswith("#"):
        return False
    shown, stated = (_WORD.findall(text.casefold()) for text in (without_links(line), title))
    return shown == stated


def _outline(headings: Sequence[Heading], room: int) -> str:
    lines = write_outline(headings, room - len(_OUTLINE) - MARK_CHARS)
    return _OUTLINE + mark(lines) if lines else ""
