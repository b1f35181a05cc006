"""What a run has shown of the pages that it did not give."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from web_tools.ingest.admission import CLOSED
from web_tools.ingest.copies import COPY, DUPLICATE, LISTING, NOINDEX
from web_tools.ingest.crawl import MOVED
from web_tools.ingest.frontier import parse_link
from web_tools.ingest.scope import ELSEWHERE, OUTSIDE, PATTERN
from web_tools.models.outcome import Summary, is_gone
from web_tools.net.urls import url_key

_CLOSED = "robots.txt closes it."


class Fate(IntEnum):
    """Where two findings differ, the higher one holds."""

    GONE = 1
    """Its own answer is a 404, a 410 or a move."""
    UNWANTED = 2
    """It is there, and its own answer has the crawl skip it."""
    LEFT_OUT = 3
    """The list or the crawl's settings no longer take it in."""
    IN_DOUBT = 4


class Finding(NamedTuple):
    fate: Fate
    reason: str


def key_of(link: str) -> str:
    """What the spellings of one URL share."""
    return url_key(url) if (url := parse_link(link)) else link


class Evidence:
    """The findings of a run that has ended.

    Args:
        start: Of the crawl; None for a list.
        redirected: The URLs that gave a page at another address.

    Attributes:
        otherwise: For a page of which nothing was found.
        urls: Those that were asked for, and gave no page of their own.
    """

    def __init__(self, summary: Summary, start: str | None, redirected: Iterable[str]) -> None:
        self._findings: dict[str, Finding] = {}
        self.urls: list[str] = []
        # The start settles the folder. Without it, a page outside may well belong.
        unread = [*summary.doubts, *(bad.url for bad in summary.failures)]
        knows_scope = key_of(start or "") not in map(key_of, unread)
        for url, reason in summary.skipped_pages.items():
            if reason == MOVED:
                self._add(url, Fate.GONE, reason)
            elif reason in (DUPLICATE, COPY, LISTING, NOINDEX):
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
            self.otherwise = Finding(Fate.LEFT_OUT, "not in this list")
        else:
            cause = f": the {summary.limit} limit was reached" if summary.limit else ""
            self.otherwise = Finding(Fate.IN_DOUBT, f"It gave no answer of its own{cause}.")

    def about(self, urls: Iterable[str]) -> Finding | None:
        """What was found of the page that all of `urls` have stood for, if any was asked for."""
        return max(filter(None, (self._findings.get(key_of(url)) for url in urls)), default=None)

    def _add(self, url: str, fate: Fate, reason: str) -> None:
        finding, key = Finding(fate, reason), key_of(url)
        self._findings[key] = max(finding, self._findings.get(key, finding))
        if fate != Fate.LEFT_OUT and reason != _CLOSED:
            self.urls.append(url)
