"""Finds the pages of a crawl that only repeat others: aliases, print views and source listings."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from web_tools.ingest.frontier import parse_link
from web_tools.ingest.placeholders import words_of
from web_tools.models.outcome import Outcome
from web_tools.models.page import Page
from web_tools.net.urls import URL, as_url, page_key, url_key

DUPLICATE = "duplicates"
COPY = "copies of other pages"
LISTING = "source listings"
NOINDEX = "marked noindex"

# The name alone proves nothing: `data_source.html` may be prose. The page must be code, too.
_NAMED_AS_SOURCE = re.compile(r"/(_modules|src-html)/|[_-]source\.html\Z|/src/.*\.\w+\.html\Z")
_CODE_BLOCK = re.compile(r"^(`{3,})[^`\n]*\n.*?(?:^\1$|\Z)", re.MULTILINE | re.DOTALL)
_HEADING_OR_LINK = re.compile(r"^(?:#.*| *- \[[^\]\n]*\]\(\S*\))$", re.MULTILINE)
_SHARE_OF_CODE = 0.7
# These are copies in another markup, so their lines match no page's.
_NAMED_AS_COPY = re.compile(r"/llms-(full|small|ctx[\w-]*)\.txt\Z|/_sources/.*\.txt\Z")

_SHARE_REPEATED = 0.9
_PAGES_IN_A_COMPILATION = 3
# Pages that share a template each hold the others' lines, but are not long enough to hold them all.
_ROOM_FOR_ITS_PAGES = 1.25
_LONG_CHARS, _TIMES_THE_MEAN = 20_000, 4
_MOST_HELD = 8
_TELLING_LINE_CHARS = 40
_BITS = 1 << 26  # one for each line seen, by its hash: 8 MB, however large the site

Verdict = tuple[Outcome, str | None]
"""An outcome, and the reason to skip it if there is one."""


class _Original(NamedTuple):
    key: int
    chars: int


@dataclass(frozen=True)
class _Text:
    """A page's lines, as their lengths by their hashes."""

    outcome: Outcome
    key: int
    canonical: int | None
    lines: dict[int, int]
    chars: int


class Copies:
    """One crawl's evidence. With `wanted`, only duplicates are skipped."""

    def __init__(self, *, wanted: bool) -> None:
        self._wanted = wanted
        self._urls: set[int] = set()
        self._keys: set[int] = set()
        self._texts: set[int] = set()
        self._heeds_noindex: bool | None = None
        self._lines_seen = bytearray(_BITS // 8)
        self._by_longest_line: dict[int, _Original] = {}
        self._pages = self._chars = 0
        self._held: list[_Text] = []

    def is_named_as_copy(self, url: URL) -> bool:
        """Whether `url` is, by a generator's convention, the raw text of pages that we read."""
        if self._wanted:
            return False
        if url.path.endswith(".md"):
            twin = url.copy_with(raw_path=url.raw_path.replace(b".md", b".html"))
            return hash(page_key(twin).replace(".html?", "?")) in self._keys
        return bool(_NAMED_AS_COPY.search(url.path))

    def judge(self, outcome: Outcome, page: Page) -> list[Verdict]:
        """The verdicts that are ready. A page that may hold pages yet to come waits for them."""
        url, is_first = as_url(page.url), self._heeds_noindex is None
        canonical = parse_link(page.canonical_url or "")
        if is_first:  # a site that marks even its start is a private one, or an old version
            self._heeds_noindex = not page.noindex
        if self._is_duplicate(page, url, canonical):
            return [(outcome, DUPLICATE)]
        if self._wanted:
            return [(outcome, None)]
        if not is_first and (reason := self._own_sign(page, url)):
            return [(outcome, reason)]
        # In a print view, a link to another page becomes plain text.
        words = words_of(page).replace("[", "").replace("]", "")
        lines = {
            crc32(line.encode(errors="replace")) % _BITS: len(line)
            for line in map(str.strip, words.splitlines())
            if line and not line.startswith("#")
        }
        key = hash(page_key(url))
        self._keys.add(key)
        named = hash(page_key(canonical)) if canonical else None
        text = _Text(outcome, key, named, lines, sum(lines.values()))
        if is_first or not self._may_be_compilation(text):
            return [self._verdict(text)]
        self._held.append(text)
        self._held.sort(key=lambda held: held.chars)
        return [self._verdict(self._held.pop(0))] if len(self._held) > _MOST_HELD else []

    def last_verdicts(self) -> list[Verdict]:
        """Of the pages that waited."""
        return list(map(self._verdict, self._held))

    def _is_duplicate(self, page: Page, url: URL, canonical: URL | None) -> bool:
        # A canonical link alone is not enough: many sites point every page at the home page.
        names = filter(None, [url, canonical])
        texts = {hash((page_key(name).lower(), page.markdown)) for name in names}
        repeated = hash(url_key(url)) in self._urls or not self._texts.isdisjoint(texts)
        self._urls.add(hash(url_key(url)))
        self._texts |= texts
        return repeated

    def _own_sign(self, page: Page, url: URL) -> str | None:
        if page.noindex and self._heeds_noindex:
            return NOINDEX
        if _NAMED_AS_SOURCE.search(url.path):
            rest = _CODE_BLOCK.sub("", page.markdown)
            code = len(page.markdown) - len(rest)
            prose = len(_HEADING_OR_LINK.sub("", rest).strip())
            if code > _SHARE_OF_CODE * (code + prose):
                return LISTING
        return COPY if self.is_named_as_copy(url) else None

    def _originals_in(self, text: _Text) -> list[_Original]:
        return list(filter(None, map(self._by_longest_line.get, text.lines)))

    def _may_be_compilation(self, text: _Text) -> bool:
        if text.chars >= max(_LONG_CHARS, _TIMES_THE_MEAN * self._chars / self._pages):
            return True
        return any(2 * each.chars <= text.chars for each in self._originals_in(text))

    def _verdict(self, text: _Text) -> Verdict:
        seen = self._lines_seen
        new = {at: chars for at, chars in text.lines.items() if not seen[at >> 3] >> (at & 7) & 1}
        if sum(new.values()) <= (1 - _SHARE_REPEATED) * text.chars:
            originals = self._originals_in(text)
            has_room = sum(each.chars for each in originals) <= _ROOM_FOR_ITS_PAGES * text.chars
            is_compilation = has_room and len(originals) >= _PAGES_IN_A_COMPILATION
            if is_compilation or any(each.key == text.canonical for each in originals):
                return text.outcome, COPY
        for at in new:
            seen[at >> 3] |= 1 << (at & 7)
        if new and new[longest := max(new, key=new.__getitem__)] >= _TELLING_LINE_CHARS:
            self._by_longest_line[longest] = _Original(text.key, text.chars)
        self._pages += 1
        self._chars += text.chars
        return text.outcome, None
