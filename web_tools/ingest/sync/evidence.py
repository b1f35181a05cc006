"""What a run has shown of the pages that it did not give."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import NamedTuple

from web_tools.ingest.admission import CLOSED
from web_tools.ingest.copies import COPY, DUPLICATE, LISTING, NOINDEX
from web_tools.ingest.crawl import MOVED
from web_tools.ingest.frontier import parse_link
from web_tools.ingest.scope import ELSEWHERE, OUTSIDE, PATTERN
from web_tools.models.outcome import Summary, is_gone
from web_tools.net.urls import as_url, complete_url, page_key, url_key, without_anchor

_CLOSED = "robots.txt closes it."


class Fate(IntEnum):
    """Where two findings differ, the higher one holds."""

    GONE = 1
    """Its own answer is a 404, a 410 or a move."""
    UNWANTED = 2
    """It may be there, but no longer for this sync: the crawl skips it, or its alias is gone."""
    LEFT_OUT = 3
    """The list or the crawl's settings no longer take it in."""
    IN_DOUBT = 4


class Finding(NamedTuple):
    fate: Fate
    reason: str


def address_of(link: str) -> str:
    """The source that a page at `link` has. A mistyped link stands for the one that was meant."""
    url = parse_link(link) or parse_link(complete_url(link.lstrip("\ufeff")))
    return without_anchor(str(url)) if url else link


def are_one_page(sources: list[str]) -> bool:
    """Versions of a manual repeat a text under one name, and a book's home is its first chapter."""
    keys = {page_key(as_url(source)) for source in sources}
    folders = {key.rpartition("/")[0] + "?" for key in keys}
    return len({key.rpartition("/")[2] for key in keys - folders}) <= 1


def key_of(source: str) -> str:
    """What the spellings of one URL share."""
    return url_key(url) if (url := parse_link(source)) else source


class Evidence:
    """The findings of a run that has ended. Each holds for one spelling of one URL.

    Args:
        start: Of the crawl; None for a list.
        redirected: The URLs that gave a page at another address.

    Attributes:
        urls: Those that were asked for, and gave no page of their own.
    """

    def __init__(self, summary: Summary, start: str | None, redirected: Iterable[str]) -> None:
        self._findings: dict[str, Finding] = {}
        self.urls: list[str] = []
        # The start settles the folder. Without it, a page outside may well belong.
        unread = [*summary.doubts, *(bad.url for bad in summary.failures)]
        knows_scope = address_of(start or "") not in map(address_of, unread)
        for url, reason in summary.skipped_pages.items():
            if reason == MOVED:
                self._add(url, Fate.GONE, reason)
            elif reason == DUPLICATE:
                self._add(url, Fate.UNWANTED, "it has moved to another page, or repeats one")
            elif reason in (COPY, LISTING, NOINDEX):
                self._add(url, Fate.UNWANTED, reason)
            elif reason == PATTERN or (knows_scope and reason.startswith((OUTSIDE, ELSEWHERE))):
                self._add(url, Fate.LEFT_OUT, reason)
            else:
                why = _CLOSED if reason == CLOSED else f"It was skipped: {reason}."
                self._add(url, Fate.IN_DOUBT, why)
        for url in redirected:
            self._add(url, Fate.GONE, "moved")
        for bad in summary.failures:
            is_proof = bad.error and is_gone(bad.error)
            self._add(bad.url, Fate.GONE if is_proof else Fate.IN_DOUBT, str(bad.error))
        for url, reason in summary.doubts.items():
            self._add(url, Fate.IN_DOUBT, reason)
        if start is None:
            self._otherwise = Finding(Fate.LEFT_OUT, "not in this list")
        else:
            cause = f": the {summary.limit} limit was reached" if summary.limit else ""
            self._otherwise = Finding(Fate.IN_DOUBT, f"It gave no answer of its own{cause}.")

    def about(self, source: str, details: Collection[str]) -> Finding:
        """What was found of a page, given the `details` of its notes."""
        of_aliases = [self._findings[url] for url in details if url in self._findings]
        if own := self._findings.get(address_of(source)):
            return max([own, *(each for each in of_aliases if each.fate == Fate.IN_DOUBT)])
        if not of_aliases:
            return self._otherwise
        # An alias cannot prove the page gone, nor speak for a list that names the page itself.
        fate, reason = max([*of_aliases, self._otherwise] if "" in details else of_aliases)
        return Finding(max(fate, Fate.UNWANTED), reason)

    def _add(self, url: str, fate: Fate, reason: str) -> None:
        finding, address = Finding(fate, reason), address_of(url)
        self._findings[address] = max(finding, self._findings.get(address, finding))
        if fate != Fate.LEFT_OUT and reason != _CLOSED:
            self.urls.append(address)
