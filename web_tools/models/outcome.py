"""What became of one URL, and of a whole run."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from web_tools._common.text import one_line
from web_tools.errors import (
    InvalidURLError,
    NeedsJavaScriptError,
    PageError,
    UnsupportedTypeError,
    WebError,
)
from web_tools.models.displayed import Displayed
from web_tools.models.page import GONE_STATUSES, Page
from web_tools.net.links import MAX_MODEL_URL_LENGTH
from web_tools.net.urls import parse_url

# Up to the last @, since a password that breaks the URL may itself hold a slash or an @.
_CREDENTIALS = re.compile(r"\A(\s*[a-z][a-z0-9+.-]*://)?.*@", re.IGNORECASE | re.DOTALL)
_PAGE_FIELDS = (
    "status",
    "title",
    "author",
    "published",
    "language",
    "markdown",
    "truncated",
    "next_url",
    "notes",
)
_FAILURES_SHOWN = 10
_DOUBTS_SHOWN = 3
_RECENT_SKIPS = 100
_SEARCH_FORM = re.compile(r"/search(\.html?|/)?\Z")
_LINE_CHARS = 300
_FILE_NAME = re.compile(r"\.(?!s?html?|php|aspx?|jsp|pdf|md|txt)[a-z]\w{0,7}\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Outcome:
    """What became of one URL. Exactly one of `page` and `error` is None.

    Attributes:
        url: The URL as it was given, with any password hidden. `page.url` is the final one.
        page: A page with text and a good status.
        error: Why there is no page. `error.transient` says whether a later run may get it.
        unchanged: Whether the page is the same as the one that a run with this store last gave.
    """

    url: str
    page: Page | None = None
    error: WebError | None = None
    unchanged: bool = False

    def to_dict(self) -> dict[str, Any]:
        """One flat record of plain JSON data, with the same keys for a page and for a failure."""
        page = self.page.to_dict() if self.page else {"status": self.error and self.error.status}
        return {
            "url": self.url,
            "final_url": page.get("url"),
            **{name: page.get(name) for name in _PAGE_FIELDS},
            "unchanged": self.unchanged,
            "error_code": self.error and self.error.code,
            "error": self.error and str(self.error),
        }


@dataclass(repr=False)
class Summary(Displayed):
    """How a batch or a crawl has gone so far. `str` gives a short report.

    Attributes:
        pages: How many pages were read.
        unchanged: How many of those are the same as when they were last given.
        failures: The outcome of each URL that failed.
        skipped: How many URLs a crawl passed over, by reason.
        skipped_pages: The reason for each that was within the crawl, or that it fetched.
        limit: What kept a crawl from pages that it knew of: `max_pages`, `max_depth` or
            `sitemaps`. None if nothing did.
        doubts: The URLs, failed or not, that may stand for pages that this run did not give;
            each with the reason.
        finished: Whether the run reached its end, rather than being left early.
    """

    pages: int = 0
    unchanged: int = 0
    failures: list[Outcome] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    skipped_pages: dict[str, str] = field(default_factory=dict)
    limit: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)
    finished: bool = False
    seconds: float = 0.0

    @property
    def failed(self) -> int:
        """How many URLs failed."""
        return len(self.failures)

    @property
    def complete(self) -> bool:
        """Whether a page that this run did not give is really gone, and may leave an index.

        Only if the run reached its end below `max_pages`, gave pages, and has no `doubts`.
        """
        is_whole = self.finished and self.limit in (None, "max_depth")
        return is_whole and self.pages > 0 and not self.doubts

    def add(self, outcome: Outcome) -> None:
        """Count one more outcome."""
        if outcome.error:
            self.failures.append(outcome)
            if not _is_no_page(outcome.url, outcome.error):
                self.doubts[outcome.url] = str(outcome.error)
        else:
            self.pages += 1
            self.unchanged += outcome.unchanged

    def skip(self, url: str, reason: str) -> None:
        """Count a URL that is passed over, and keep its reason."""
        self.skipped[reason] += 1
        self.skipped_pages[url] = reason

    def progress(self) -> str:
        """What a progress bar says after its count."""
        # Pages before links, since a narrow terminal cuts the line's end.
        first = dict.fromkeys(islice(reversed(self.skipped_pages.values()), _RECENT_SKIPS))
        reasons = sorted(self.skipped, key=lambda why: (why not in first, -self.skipped[why]))
        skipped = ", ".join(f"{self.skipped[why]:,} {why}" for why in reasons)
        return f"{self.failed:,} failed" + f"; skipped {skipped}" * bool(skipped)

    def headlines(self) -> list[str]:
        """The counts, then any limit that was reached and what was skipped."""
        line = f"{self.pages:,} {'page' if self.pages == 1 else 'pages'} read"
        if self.unchanged:
            line += f" ({self.unchanged:,} unchanged)"
        line += f", {self.failed:,} failed"
        if self.failures:
            line += f" ({_tally(Counter(f.error.code for f in self.failures if f.error))})"
        lines = [f"{line}, in {self.seconds:.1f} s{'' if self.finished else '; not finished'}."]
        if self.limit:
            lines.append(f"The {self.limit} limit was reached, so the site has more pages.")
        if self.skipped:
            lines.append(f"Skipped: {_tally(self.skipped)}.")
        if self.doubts:
            lines.append(f"{len(self.doubts):,} in doubt, so pages may be missing from this run.")
            failed = {bad.url for bad in self.failures}
            others = (f"{url}: {why}" for url, why in self.doubts.items() if url not in failed)
            lines += [f"  {one_line(each, _LINE_CHARS)}" for each in islice(others, _DOUBTS_SHOWN)]
        return lines

    def __str__(self) -> str:
        lines = self.headlines()
        for bad in self.failures[:_FAILURES_SHOWN]:
            url, why = (one_line(str(part), _LINE_CHARS) for part in (bad.url, bad.error))
            lines.append(f"  {url or '(empty)'}: {why}")
        if self.failed > _FAILURES_SHOWN:
            lines.append(f"  and {self.failed - _FAILURES_SHOWN:,} more")
        return "\n".join(lines)

    __repr__ = __str__


def _is_no_page(url: str, error: WebError) -> bool:
    """Whether a failure proves that `url` has no page to index. Any other may pass."""
    try:
        path = parse_url(url).path
    except InvalidURLError:
        return True
    if isinstance(error, UnsupportedTypeError) and _FILE_NAME.search(path):
        return True  # a download, as its name says
    if isinstance(error, NeedsJavaScriptError) and _SEARCH_FORM.search(path):
        return True  # most generated manuals link to one
    return is_gone(error)


def is_gone(error: WebError) -> bool:
    """Whether the page itself answered 404 or 410."""
    return isinstance(error, PageError) and error.status in GONE_STATUSES


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())


def safe_to_show(given: object) -> str:
    """What was given as a URL, with no password or control character."""
    if not isinstance(given, str):
        return f"<{type(given).__name__}>"
    try:
        parse_url(given)
    except InvalidURLError:
        return one_line(_CREDENTIALS.sub(r"\1***@", given), MAX_MODEL_URL_LENGTH) or ""
    return given


def failure(given: object, error: WebError) -> Outcome:
    """A failed outcome that can be kept: the error's frames would hold a body, or a password."""
    error.__cause__ = error.__context__ = None
    return Outcome(safe_to_show(given), error=error.with_traceback(None))
