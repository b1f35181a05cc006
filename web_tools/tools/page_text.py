"""A page as a model reads it: whole, a slice with the way on, or the passages for a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from web_tools._common.text import clip
from web_tools.errors import InvalidRequestError
from web_tools.models.page import Page
from web_tools.reading import Heading, Reranker, without_links
from web_tools.tools.untrusted import MARK_CHARS, mark

_CHANGED = "The page was fetched again and has changed, so earlier offsets may be wrong."
_TRUNCATED = "This is only the first part of the page."
_QUERY_UNUSED = "The query was not used. To search the page, leave out the offset."
_FOCUSED = (
    "\n[Passages from a page of {size} characters. To read it in order, leave out the query.]"
)
_CUT = "\n[{left} of {size} characters left. Read on with offset={end}, or pass a query.]"
_OUTLINE = "\nHeadings ahead, by offset:\n"
_WORD = re.compile(r"[^\W_]+")
_OUTLINE_SHARE = 0.2
_OUTLINE_CHARS = 800
_HEADING_CHARS = 60
_FACT_SHARE = 0.08
_LEAST_ROOM = 150  # for a line of the page and the way on; its title and URL give way to that


@dataclass(frozen=True)
class View:
    """The text for the model, and the part of the page's Markdown that it shows, if one range."""

    text: str
    start: int | None = None
    end: int | None = None


class PageText:
    """Writes one page in at most `max_chars`. Whatever the page wrote is marked as untrusted."""

    def __init__(self, page: Page, max_chars: int, *, changed: bool, query_unused: bool) -> None:
        self._page = page
        self._size = len(page.markdown)
        self._max_chars = max_chars
        self._notes = "".join(f"{note}\n" for note in _notes(page, changed, query_unused))
        room = max_chars - len(self._notes) - MARK_CHARS
        facts = _facts(page, int(max_chars * _FACT_SHARE))
        self._facts = facts if room - len(_lines(facts)) >= _LEAST_ROOM else {}
        self._room = room - len(_lines(self._facts))
        self.fits = self._size <= self._room

    def focused(self, query: str, reranker: Reranker | None) -> View:
        if self.fits:
            return self.from_offset(0)
        footer = _FOCUSED.format(size=self._size)
        return View(
            self._frame(self._page.focus(query, self._room - len(footer), reranker)) + footer
        )

    def from_offset(self, offset: int) -> View:
        if offset and offset >= self._size:
            raise InvalidRequestError(
                f"{self._notes}offset={offset} is past the end of the {self._size} characters."
            )
        if not offset and self.fits:
            return View(self._frame(self._page.markdown), 0, self._size)
        document = self._page.document
        window = document.window(offset, self._room)
        footer = ""
        if window.end < self._size:
            outline_room = self._outline_room()
            longest_note = len(_CUT.format(left=self._size, size=self._size, end=self._size))
            window = document.window(offset, self._room - longest_note - outline_room)
            footer = _CUT.format(left=self._size - window.end, size=self._size, end=window.end)
            ahead = [heading for heading in document.outline if heading.offset >= window.end]
            footer += _outline(ahead, outline_room)
        return View(self._frame(window.text) + footer, window.start, window.end)

    def _outline_room(self) -> int:
        room = min(_OUTLINE_CHARS, int(self._max_chars * _OUTLINE_SHARE))
        useful = room >= len(_OUTLINE) + MARK_CHARS + _HEADING_CHARS
        return room if useful and self._page.document.outline else 0

    def _frame(self, body: str) -> str:
        facts = dict(self._facts)
        if _is_headline(body.lstrip().partition("\n")[0], self._page.title):
            facts.pop("Title", None)
        return self._notes + mark(_lines(facts) + body.rstrip())


def _notes(page: Page, changed: bool, query_unused: bool) -> list[str]:
    notes = [
        not page.ok and f"HTTP {page.status}: this is an error page, not what was asked for.",
        changed and _CHANGED,
        query_unused and _QUERY_UNUSED,
        page.truncated and _TRUNCATED,
        not page.markdown.strip() and "The page has no text.",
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
    """As many headings as fit: the outermost levels, spread over what is left of the page."""
    room -= len(_OUTLINE) + MARK_CHARS
    if not headings or room <= 0:
        return ""
    chosen: list[Heading] = []
    for level in sorted({heading.level for heading in headings}):
        peers = [heading for heading in headings if heading.level == level]
        cost = sum(len(_line(heading)) + 1 for heading in peers)
        step = -(-cost // room) if room > 0 else len(peers)
        for heading in peers[::step]:
            if (room := room - len(_line(heading)) - 1) >= 0:
                chosen.append(heading)
        if step > 1 or room <= 0:
            break
    lines = map(_line, sorted(chosen, key=lambda heading: heading.offset))
    return _OUTLINE + mark("\n".join(lines)) if chosen else ""


def _line(heading: Heading) -> str:
    return f"{heading.offset} {'#' * heading.level} {clip(heading.text, _HEADING_CHARS)}"
