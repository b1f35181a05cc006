"""What the developer, and never the model, decides about the tools."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

import msgspec

from web_tools._common.checks import UNCHECKED, Settings, Whole
from web_tools.errors import ConfigError
from web_tools.models.request import MAX_RESULTS, SafeSearch, TimeRange
from web_tools.reading import Reranker
from web_tools.search.read import check_filters, check_reranker
from web_tools.tools.arguments import MOST_READ

_SMALLEST_BUDGET = 500  # below this, the notes around a page would leave no room for it


class ToolOptions(TypedDict, total=False):
    """The keywords that every toolkit takes. `WebTools` explains each."""

    max_chars: int
    max_results: int
    read: int | None
    max_read: int
    reranker: Reranker | None
    known_urls: Sequence[str] | None
    time_range: TimeRange | None
    language: str | None
    region: str | None
    safesearch: SafeSearch | None
    news: bool
    fuse: bool


@dataclass(frozen=True, kw_only=True)
class ToolSettings(Settings):
    max_chars: Annotated[int, msgspec.Meta(ge=_SMALLEST_BUDGET)] = 12_000
    max_results: Annotated[int, msgspec.Meta(ge=1, le=MAX_RESULTS)] = 8
    read: Whole | None = None
    max_read: Annotated[int, msgspec.Meta(ge=0, le=MOST_READ)] = MOST_READ
    reranker: Reranker | None = field(default=None, metadata=UNCHECKED)
    known_urls: Sequence[str] | None = field(default=None, repr=False)
    time_range: TimeRange | None = None
    language: str | None = None
    region: str | None = None
    safesearch: SafeSearch | None = None
    news: bool = False
    fuse: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.read is not None and self.max_read != MOST_READ:
            raise ConfigError("Give read, which fixes the count, or max_read, which caps it.")
        check_reranker(self.reranker)
        check_filters({"language": self.language, "region": self.region})
