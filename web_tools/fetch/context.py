"""What the fetches of one call, or of one batch or crawl, have in common."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from web_tools.extraction.extractors import Extractors
from web_tools.fetch.hosts import Hosts
from web_tools.models.page import Redirect
from web_tools.net.urls import URL

Admit = Callable[[URL, Redirect | None], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class FetchContext:
    """The only way in which one use of the pipeline differs from another.

    Attributes:
        in_run: Whether this is a batch or a crawl. Time spent waiting for a busy host, a rate
            limit or an extractor then counts against no deadline.
        revalidates: Whether pages need their validators, for a store.
        is_probe: Whether other pages wait for this one's answer. It then goes first to the
            extractors, and a 429 or 503 is neither retried nor pauses its host.
        headers: Sent with each request to a site.
        admit: Raises to refuse the URL that a redirect leads to.
        is_closed: Whether robots.txt forbids a URL that a rendered page asks for.
    """

    extractors: Extractors
    hosts: Hosts = field(default_factory=lambda: Hosts(1))
    in_run: bool = False
    revalidates: bool = False
    is_probe: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)
    admit: Admit | None = None
    is_closed: Callable[[URL], Awaitable[bool]] | None = None
