"""What a search returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import datetime
from typing import Any, overload

from web_tools._common.plain import as_dict, to_dataframe
from web_tools._common.text import clip
from web_tools.models.citation import Citation
from web_tools.models.displayed import Displayed
from web_tools.models.trail import Attempt


@dataclass(frozen=True, repr=False)
class SearchResult:
    """One result. A field that the service did not send is None.

    Attributes:
        published: When the page was published; UTC where the service named no zone.
        found_by: The providers that returned it; several only in a fused search.
        passages: The parts of the page that answer the query, if `read=` could get them.
        citations: Those parts one by one, each with the link to its section.
        read_error: Why `read=` could not.
    """

    url: str
    _: KW_ONLY
    title: str | None = None
    snippet: str | None = None
    published: datetime | None = None
    found_by: tuple[str, ...] = ()
    passages: str | None = None
    citations: tuple[Citation, ...] = ()
    read_error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """This result as plain JSON data."""
        return as_dict(self)

    def __repr__(self) -> str:
        return f"<SearchResult {clip(self.url, 100)!r} {self.title and clip(self.title, 60)!r}>"


@dataclass(frozen=True, repr=False)
class SearchResults(Displayed, Sequence[SearchResult]):
    """A sequence of results, with how they were found. Empty means that nothing was found.

    Attributes:
        answer: The provider's own answer line, if it sent one.
        provider: Who answered; names joined by `+` in a fused search.
        attempts: The trail: each provider that was asked or passed over, and how it went.
        ignored_filters: The filters asked for that could not be applied.
        failed_engines: The engines of a metasearch server that gave no answer, as `name: reason`.
        suggestions: Other queries that the provider proposes, spelling corrections first.
        incomplete: Why there may be more results than these: a page failed, or was not asked for.
    """

    items: Sequence[SearchResult] = ()
    _: KW_ONLY
    query: str = ""
    answer: str | None = None
    provider: str | None = None
    attempts: tuple[Attempt, ...] = ()
    ignored_filters: tuple[str, ...] = ()
    failed_engines: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    incomplete: str | None = None

    @overload
    def __getitem__(self, index: int) -> SearchResult: ...
    @overload
    def __getitem__(self, index: slice) -> SearchResults: ...
    def __getitem__(self, index: int | slice) -> SearchResult | SearchResults:
        if isinstance(index, slice):
            return replace(self, items=self.items[index])
        return self.items[index]

    def __iter__(self) -> Iterator[SearchResult]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def to_dict(self) -> dict[str, Any]:
        """The results and their trail as plain JSON data."""
        data = as_dict(self)
        return {"results": data.pop("items"), **data}

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each result."""
        return to_dataframe(self)

    def __repr__(self) -> str:
        return f"<SearchResults {clip(self.query, 60)!r}: {len(self)} from {self.provider}>"
