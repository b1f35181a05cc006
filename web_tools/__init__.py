"""web_search and web_fetch for Python agents.

from web_tools import WebClient

web = WebClient()
results = web.search("python asyncio timeout")
print(web.fetch(results[0].url).markdown)
"""

from web_tools._common.plain import to_dataframe
from web_tools.client import WebClient
from web_tools.display import views  # noqa: F401 (gives the values their notebook views)
from web_tools.errors import (
    AddressRefusedError,
    AllFailedError,
    AuthError,
    BadReplyError,
    BlockedError,
    ConfigError,
    DeadlineError,
    DomainRefusedError,
    InvalidRequestError,
    InvalidURLError,
    MissingKeyError,
    NeedsJavaScriptError,
    NetworkError,
    PageError,
    PaidLimitError,
    PlaceholderError,
    ProtocolError,
    ProviderError,
    QuotaError,
    RateLimitError,
    RedirectError,
    RefusedError,
    RobotsRefusedError,
    ServerError,
    StatusError,
    StoreError,
    SyncRefusedError,
    TLSError,
    TooLargeError,
    TooManyRedirectsError,
    UnreadableError,
    UnsupportedTypeError,
    WebError,
)
from web_tools.extraction import extract
from web_tools.ingest import AsyncRun, Outcome, Run, Summary
from web_tools.models.citation import Citation
from web_tools.models.links import Link
from web_tools.models.page import Page
from web_tools.models.results import SearchResult, SearchResults
from web_tools.models.sync_report import SyncReport
from web_tools.models.trail import Attempt
from web_tools.net.network import Network
from web_tools.reading import Chunk
from web_tools.search.read import SourcedPassage

__all__ = [
    "AddressRefusedError",
    "AllFailedError",
    "AsyncRun",
    "Attempt",
    "AuthError",
    "BadReplyError",
    "BlockedError",
    "Chunk",
    "Citation",
    "ConfigError",
    "DeadlineError",
    "DomainRefusedError",
    "InvalidRequestError",
    "InvalidURLError",
    "Link",
    "MissingKeyError",
    "NeedsJavaScriptError",
    "Network",
    "NetworkError",
    "Outcome",
    "Page",
    "PageError",
    "PaidLimitError",
    "PlaceholderError",
    "ProtocolError",
    "ProviderError",
    "QuotaError",
    "RateLimitError",
    "RedirectError",
    "RefusedError",
    "RobotsRefusedError",
    "Run",
    "SearchResult",
    "SearchResults",
    "ServerError",
    "SourcedPassage",
    "StatusError",
    "StoreError",
    "Summary",
    "SyncRefusedError",
    "SyncReport",
    "TLSError",
    "TooLargeError",
    "TooManyRedirectsError",
    "UnreadableError",
    "UnsupportedTypeError",
    "WebClient",
    "WebError",
    "extract",
    "to_dataframe",
]
