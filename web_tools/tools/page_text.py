"""A page as a model reads it: whole, a slice with the way on, or the passages for a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from web_tools._common.text import clip, folded_words
from web_tools.errors import InvalidRequestError
from web_tools.models.citation import Citation
from web_tools.models.page import Page
from web_tools.reading import SHORT_PAGE, Heading, Reranker, without_links, write_outline
from web_tools.tools.dropped import Dropped
from web_tools.tools.untrusted import MARK_CHARS, mark

_TRUNCATED = "This is only the first part of the page."
_NO_TEXT, _TRY_LINKS = "The page has no text.", ' Try view="links".'
_FOCUSED = (
    "\n[Passages from a page of {size} characters. To read it in order, leave out the query.]"
)
_MISSED = '\n[{size} characters. Try other words, an offset, or view="links" for another page.]'
_CUT = "\n[{left} of {size} characters left. Read on with {how}.]"
_SECTION = "This is the part at the #fragment. For the page's start, leave that out.\n"
_MORE = '\n[view="full" adds {chars} characters from around this text; view="links" lists links.]'
_OUTLINE = "\nHeadings ahead, by offset:\n"
_BARE_NAME = re.compile(r"#+ .*|\*\*.*\*\*")
_OUTLINE_SHARE = 0.2
_OUTLINE_CHARS = 800
_HEADING_CHARS = 60
_FACTS_SHARE = 0.3
_TITLE_SHARE = 0.08
_LEAST_ROOM = 150  # for a line of the page and the way on; its title and URL give way to that
_LEAST_SECTION = 200  # one block that is shorter may be only a name
_LEAST_DROPPED = 200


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
        view: The name of the view that `page` is.
        notes: Our own words, which go first.
        dropped: What the page has outside this view, if that is known.
        is_narrowed: Whether a query chose this view's lines, so that offsets hold only with it.
    """

    def __init__(
        self,
        page: Page,
        max_chars: int,
        *,
        view: str,
        notes: list[str],
        dropped: Dropped | None,
        is_narrowed: bool,
    ) -> None:
        self._page, self._dropped = page, dropped
        self._size = len(page.markdown)
        self._max_chars = max_chars
        self._how = f'view="{view}", ' * (view != "main") + (
            "the same query, offset={}" if is_narrowed else "offset={}, or pass a query"
        )
        self._notes = "".join(f"{note}\n" for note in _notes(page, view, notes))
        room = max_chars - len(self._notes) - MARK_CHARS
        for_facts = min(room - _LEAST_ROOM, int(max_chars * _FACTS_SHARE))
        self._facts = _facts(page, for_facts, int(max_chars * _TITLE_SHARE))
        self._room = room - len(_lines(self._facts))

    def focused(self, query: str, reranker: Reranker | None) -> Shown:
        """The passages that answer `query`, from outside the main text too."""
        wider = self._dropped and self._dropped.page_to_search(query)
        if not wider and self._size <= min(self._room, SHORT_PAGE):
            return self._whole()
        found, missed = (form.format(size=self._size) for form in (_FOCUSED, _MISSED))
        page, room = wider or self._page, self._room - max(len(found), len(missed))
        excerpt = page.document.excerpt(query, room, reranker)
        ranges = self._dropped.less_label(excerpt.ranges) if self._dropped else excerpt.ranges
        text = self._frame(excerpt.text) + (missed if excerpt.is_miss else found)
        return Shown(text, page.cite(ranges))

    def section(self, start: int) -> Shown:
        """The section or definition at `start`, and the way on."""
        last, stop = start, self._page.document.section_end(start)
        # A heading or a term alone is no answer, and several terms may share one definition.
        while stop < min(self._size, start + self._room):
            part = self._page.markdown[last:stop].strip()
            is_slight = stop - start < _LEAST_SECTION and "\n\n" not in part
            if not (is_slight or _BARE_NAME.fullmatch(part.rpartition("\n")[2])):
                break
            last, stop = stop, self._page.document.section_end(stop)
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

    def _whole(self) -> Shown:
        more = self._dropped.size if self._dropped else 0
        hint = _MORE.format(chars=more)
        is_worth_it = more >= _LEAST_DROPPED and self._size + len(hint) <= self._room
        text = self._frame(self._page.markdown) + hint * is_worth_it
        return Shown(text, self._page.cite([(0, self._size)]), 0, self._size)

    def _slice(self, start: int, stop: int, lead: str = "") -> Shown:
        room, footer = self._room - len(lead), ""
        window = self._page.document.window(start, room, stop)
        if window.end < self._size:
            outline_room = self._outline_room()
            room -= len(self._way_on(self._size, self._size)) + outline_room
            window = self._page.document.window(start, max(room, 1), stop)
            footer = self._way_on(window.end, self._size - window.end)
            if window.end < stop:
                ahead = [h for h in self._page.document.outline if window.end <= h.offset < stop]
                footer += _outline(ahead, outline_room)
        citations = self._page.cite([(window.start, window.end)])
        return Shown(lead + self._frame(window.text) + footer, citations, window.start, window.end)

    def _way_on(self, offset: int, left: int) -> str:
        return _CUT.format(left=left, size=self._size, how=self._how.format(offset))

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
        view != "links" and not page.markdown.strip() and _NO_TEXT + _TRY_LINKS * bool(page.links),
    ]
    return [note for note in notes if note]


def _facts(page: Page, room: int, longest_title: int) -> dict[str, str]:
    """Those that fit in `room`, notes first. None is cut but the title: half a URL misleads."""
    # Notes quote the page, so they go inside the marks too.
    notes = {f"Note ({code})": note for code, note in page.notes.items()}
    facts = {
        "URL": page.url,
        "Title": page.title and clip(page.title, longest_title),
        "Published": page.published and f"{page.published:%Y-%m-%d}",
    }
    kept: dict[str, str] = {}
    for name, fact in (notes | facts).items():
        if fact and len(_lines(kept | {name: fact})) <= room:
            kept[name] = fact
    return {name: kept[name] for name in facts | notes if name in kept}


def _lines(facts: dict[str, str]) -> str:
    return "".join(f"{name}: {fact}\n" for name, fact in facts.items()) + "\n" * bool(facts)


def _is_headline(line: str, title: str | None) -> bool:
    if not title or not line.startswith("#"):
        return False
    shown, stated = (folded_words(text) for text in (without_links(line), title))
    return shown == stated


def _outline(headings: Sequence[Heading], room: int) -> str:
    lines = write_outline(headings, room - len(_OUTLINE) - MARK_CHARS)
    return _OUTLINE + mark(lines) if lines else ""
