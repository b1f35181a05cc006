"""The places in a text that a URL's fragment can name."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from urllib.parse import quote, unquote

from web_tools._common.text import ROUTE_MARKS, folded_words
from web_tools.reading.layout import Kind, Layout

_PDF_PAGE = re.compile(r"(?:^|&)page=0*(\d{1,9})(?:&|$)")
_LONGEST_LINE = 300
_MOST_TRIED = 8
# GitHub and GitLab put this before each id in a README, and their scripts look for it.
_USER_CONTENT = "user-content-"


class Anchors:
    """A page's ids by offset. A PDF's page markers count as `page=7`."""

    def __init__(self, layout: Layout, offsets: Mapping[str, int]) -> None:
        self._text = layout.text
        pages = (block for block in layout.blocks if block.kind is Kind.PAGE and not offsets)
        self._offsets = offsets or {f"page={block.number}": block.start for block in pages}
        self._are_pages = not offsets
        self._names: dict[int, list[str]] = {}
        for name, offset in self._offsets.items():
            self._names.setdefault(offset, []).append(name)
        self._places = sorted(self._names)
        self._defined: dict[int, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._places)

    def at(self, offset: int, section_starts: Sequence[int]) -> str | None:
        """The id to cite for `offset`, given where the sections around it start, outermost first.

        That is the last one in its section that spells its own line, as a definition's does; else
        its section's own; else the last one inside that section; else an outer section's.
        """
        before = bisect_right(self._places, offset)
        if not before:
            return None
        if self._are_pages:
            return self._names[self._places[before - 1]][0]
        *outer, own = section_starts or [0]
        inner = self._places[max(bisect_right(self._places, own), before - _MOST_TRIED) : before]
        defined = islice(filter(self._is_defined_at, reversed(inner)), 1)
        places = (*defined, own, *inner[-1:], *reversed(outer))
        return next((self._best_name(place) for place in places if place in self._names), None)

    def places_between(self, start: int, end: int) -> list[int]:
        return self._places[bisect_right(self._places, start) : bisect_left(self._places, end)]

    def end_at(self, offset: int, section_end: int, *, starts_section: bool) -> int:
        """Where the part at `offset` ends: a PDF's page, a section, or a definition inside one."""
        later = self.places_between(offset, len(self._text) if self._are_pages else section_end)
        if self._are_pages and self._places:
            return next(iter(later), len(self._text))
        return next(filter(self._is_defined_at, () if starts_section else later), section_end)

    def find(self, fragment: str, headings: Iterable[tuple[str, int]]) -> int | None:
        """The offset of the id in `fragment`; failing that, of the heading that it spells."""
        name = unquote(fragment := fragment.partition(":~:")[0])
        if self._are_pages and (page := _PDF_PAGE.search(name)):
            # A page with no text has no marker, so the next one stands for it.
            later = (at for each, at in self._offsets.items() if int(each[5:]) >= int(page[1]))
            return next(later, None)
        for each in (fragment, name, _USER_CONTENT + name):
            if each in self._offsets:
                return self._offsets[each]
        letters = "".join(folded_words(name))
        return next(
            (at for text, at in headings if letters and "".join(folded_words(text)) == letters),
            None,
        )

    def _best_name(self, place: int) -> str:
        """Of several, the one that spells its line: `index-3` changes with each build."""
        if len(names := self._names[place]) == 1:
            return names[0]
        line = self._line_words(place)
        return max(reversed(names), key=lambda name: _fit(folded_words(name), line))

    def _is_defined_at(self, place: int) -> bool:
        if place not in self._defined:
            words = folded_words(self._best_name(place))
            is_name = bool(words) and not words[-1].isdigit()
            self._defined[place] = is_name and self._line_words(place) >= set(words)
        return self._defined[place]

    def _line_words(self, place: int) -> set[str]:
        return set(folded_words(self._text[place : place + _LONGEST_LINE].partition("\n")[0]))


def deep_link(url: str, anchor: str | None) -> str:
    """The address that opens `url` at `anchor`. A single-page app's route has no room for one."""
    address, _, fragment = url.partition("#")
    if not anchor or fragment.startswith(ROUTE_MARKS):
        return url
    return f"{address}#{quote(anchor, safe='/?:@!$&*+,;=', errors='replace')}"


def _fit(words: list[str], line: set[str]) -> tuple[int, int]:
    shared = sum(word in line and not word.isdigit() for word in words)
    return shared, -sum(word.isdigit() for word in words)
