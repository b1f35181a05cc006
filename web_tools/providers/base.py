"""What every provider is: settings, and knowledge of its own vendor only.

Deadlines, retries, pacing, failover, clean-up of results and redaction are done above, once.
"""

import copy
import os
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal, Self

from web_tools._common.checks import UNCHECKED, Count, Seconds, Settings
from web_tools._runtime.loop import call_user
from web_tools.errors import (
    ConfigError,
    DeadlineError,
    InvalidURLError,
    MissingKeyError,
    RateLimitError,
    TooManyRedirectsError,
    WebError,
)
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query, RenderRequest
from web_tools.models.results import SearchResults
from web_tools.net.connections import Route
from web_tools.net.download import Download
from web_tools.net.http import Http, check_headers
from web_tools.net.reply import Reply
from web_tools.net.secrets import fingerprint, passwords_in
from web_tools.net.urls import URL, parse_url
from web_tools.providers.wire import reply_error

Rate = tuple[Count, Seconds]

MAX_REDIRECTS = 10
_TRIES_WHEN_LAST = 3


@dataclass(frozen=True, kw_only=True)
class Provider(Settings):
    """The settings and hooks that all providers share, the local fetcher included.

    Attributes:
        timeout: Seconds for each try; the client's own setting where None.
        proxy: A proxy URL, in place of the proxy variables.
        ca_bundle: A PEM file of further certificates to trust.
    """

    name: ClassVar[str]

    timeout: Seconds | None = None
    proxy: str | None = field(default=None, repr=False)
    ca_bundle: str | Path | None = field(default=None, metadata=UNCHECKED)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.proxy is not None and "://" not in self.proxy:
            raise ConfigError("proxy must be a URL, such as http://127.0.0.1:3128.")
        if self.ca_bundle is not None and not Path(str(self.ca_bundle)).is_file():
            raise ConfigError(f"ca_bundle: there is no file at {self.ca_bundle}.")

    @property
    def charges(self) -> bool:
        """Whether a call may cost money. Such a provider is asked only when others fail."""
        return False

    @property
    def has_key_function(self) -> bool:
        """Whether its key may differ from one caller to the next."""
        return False

    @property
    def account(self) -> str:
        """Tells its credentials from others. A refusal of one account says nothing of the rest."""
        return ""

    def route(self) -> Route:
        """How this provider's requests travel."""
        return Route(guarded=False, proxy=self.proxy, ca_bundle=self.ca_bundle)

    async def credential(self) -> tuple[str | None, str | None]:
        """The key for one call, and where it came from."""
        return None, None

    def secrets(self) -> Iterator[str]:
        """What must be hidden from messages, besides the key."""
        return iter(())

    def diagnose(self, reply: Reply) -> WebError | None:
        """The failure that `reply` stands for, if any. Override it where statuses mislead."""
        return None if reply.ok else reply_error(reply)

    def seconds_allowed(self, default: float, *, last: bool) -> float:
        """The time for one try. `last` is whether this provider ends its chain."""
        return self.timeout or default

    def pace(self, *, is_last: bool) -> Rate | None:
        """At most so many calls in so many seconds."""
        return None

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> float | None:
        """Seconds to wait before asking again, or None to give up.

        While another provider waits, only one quick retry is worth the user's time.
        """
        if not error.transient or isinstance(error, DeadlineError):
            return None
        jitter = random.uniform(0.5, 1)
        if is_last and tries < _TRIES_WHEN_LAST:
            return (error.retry_after or 0) + jitter * 0.4 * tries
        told_to_wait = isinstance(error, RateLimitError) or error.retry_after
        return jitter * 0.1 if tries == 1 and not told_to_wait else None


@dataclass(frozen=True, kw_only=True)
class Service(Provider):
    """A provider that is reached over HTTP, with or without a key.

    Attributes:
        base_url: Where the service is. A path and a password in it are kept secret.
        api_key: The key, or a function that returns it at each call.
        api_key_env: The environment variable that holds the key, in place of the usual one.
        rate_limit: `(calls, seconds)` to keep under; None for no pacing.
    """

    default_url: ClassVar[str] = ""
    key_env: ClassVar[tuple[str, ...]] = ()
    needs_key: ClassVar[bool] = False
    self_hosted: ClassVar[bool] = False
    known_rate: ClassVar[Rate | None] = None

    base_url: str | None = field(default=None, repr=False)
    api_key: str | Callable[[], str | None] | None = field(
        default=None, repr=False, metadata=UNCHECKED
    )
    api_key_env: str | None = None
    rate_limit: Rate | Literal["known"] | None = "known"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.api_key, str | None) and not callable(self.api_key):
            raise ConfigError("api_key must be a string, or a function that returns one.")
        if self.api_key is not None and self.api_key_env is not None:
            raise ConfigError("Give api_key or api_key_env, not both.")
        if self.api_key_env is not None and not self.api_key_env.isidentifier():
            raise ConfigError("api_key_env must be the name of a variable, not the key itself.")
        if self.base_url is not None:
            self._set("base_url", normal_base_url("base_url", self.base_url))

    def url(self, path: str) -> str:
        """`path` under the base URL."""
        return (self.base_url or self.default_url) + path

    @property
    def key_source(self) -> str | None:
        """Where a key would come from now. Finding out costs no request and calls no function."""
        if self.api_key:
            return "the api_key function" if callable(self.api_key) else "the api_key setting"
        return next(
            (f"${name}" for name in self._key_variables if os.getenv(name, "").strip()), None
        )

    @property
    def _key_variables(self) -> tuple[str, ...]:
        return (self.api_key_env,) if self.api_key_env else self.key_env

    @property
    def charges(self) -> bool:
        return not self.self_hosted and self.key_source is not None

    @property
    def has_key_function(self) -> bool:
        return callable(self.api_key)

    @property
    def account(self) -> str:
        key = f"function {id(self.api_key)}" if callable(self.api_key) else self.api_key
        return fingerprint(key, self.api_key_env, *self.secrets())

    def with_key(self, api_key: str | Callable[[], str | None]) -> Self:
        """The same provider, with another key."""
        keyed = copy.copy(self)
        keyed._set("api_key", api_key)
        keyed._set("api_key_env", None)
        return keyed

    async def credential(self) -> tuple[str | None, str | None]:
        source = self.key_source
        if callable(self.api_key):
            key = await call_user(partial(_call_for_key, self.api_key))  # it may block on a vault
        else:
            key = self.api_key or (source and os.getenv(source.removeprefix("$")))
        if key := (key or "").strip():
            check_headers(f"The key from {source}", {"key": key})
            return key, source
        if self.needs_key or self.api_key_env:
            cures = [*self._key_variables, f"{type(self).__name__}(api_key=...)"]
            raise MissingKeyError(f"No key was found. Set {' or '.join(cures)}.")
        return None, None

    def secrets(self) -> Iterator[str]:
        if self.base_url:
            yield from url_secrets(self.base_url, public_path=URL(self.default_url).path)

    def route(self) -> Route:
        return replace(super().route(), trust_env=not self.self_hosted)

    def pace(self, *, is_last: bool) -> Rate | None:
        return self.known_rate if self.rate_limit == "known" else self.rate_limit


@dataclass(frozen=True, kw_only=True)
class SearchProvider(Service, ABC):
    """The base of a search provider: set `name` and write `search`.

    Attributes:
        max_snippet_chars: This provider's snippet cap, in place of the client's.
    """

    filters: ClassVar[frozenset[str]] = frozenset()
    """Which of time_range, language, region, safesearch and news the service applies."""
    page_size: ClassVar[int | None] = None
    """About how many results a full page has, if further pages can be asked for safely."""
    sends_excerpts: ClassVar[bool] = False
    """Whether its snippets are the page's own passages on the query, fit to spare a download."""

    max_snippet_chars: Count | None = None

    @abstractmethod
    async def search(self, query: Query, http: Http) -> SearchResults:
        """Ask the service. The rows are cleaned, filtered by domain and cut afterwards."""

    def with_defaults(self, query: Query) -> Query:
        """`query`, with this provider's settings where the caller gave none."""
        return query

    def ignored_filters(self, query: Query) -> list[str]:
        """The filters of `query` that will have no effect."""
        return [name for name in query.filters if name not in self.filters]

    @property
    def hedge_after(self) -> float | None:
        """Seconds until it counts as slow, while its usual time is unknown. None: never."""
        return 2.0


@dataclass(frozen=True, kw_only=True)
class Fetcher(Provider, ABC):
    """Gets pages. The pipeline goes by what a fetcher declares, never by its class or name."""

    runs_here: ClassVar[bool] = False
    """Whether no third party learns the URL. It then gets private URLs, and is never cached."""
    runs_scripts: ClassVar[bool] = True
    """Whether it is worth asking for a page that needs JavaScript."""
    downloads: ClassVar[bool] = False
    """Whether it returns a site's reply as it came, which robots.txt and sitemaps need."""

    @abstractmethod
    async def fetch(self, request: PageRequest, http: Http) -> Page | Download:
        """The page; or one reply, which the pipeline follows or extracts."""

    def renders(self, reply: Download) -> bool:
        """Whether it has a second step for this reply of its own: `render`."""
        return False

    def render_slot(self) -> AbstractAsyncContextManager[None]:
        """Held around `render`. In a run, the wait for it counts against no deadline."""
        return nullcontext()

    async def render(self, request: RenderRequest, http: Http) -> Download:
        """The reply once its scripts have run."""
        return request.replies[-1]

    async def start(self) -> None:
        """Start any program that it needs, or raise the reason why not. Fetching does so too."""

    async def stop(self) -> None:
        """Stop that program, unless it is in use."""

    def after(self, earlier: Sequence["Fetcher"]) -> Self:
        """This fetcher, as it should be in a chain that has `earlier` before it."""
        return self

    @property
    def renders_here(self) -> bool:
        return self.runs_here and self.runs_scripts

    @property
    def identity(self) -> str:
        """The User-Agent that sites see."""
        return ""

    def signs_in_to(self, url: URL) -> bool:
        """Whether `url` gets the user's own headers or cookies, which makes its pages private."""
        return False

    def check_redirect(self, url: URL, count: int) -> None:
        """Raise to refuse the redirect to `url`, which is number `count` of its fetch."""
        limit_redirects(count, MAX_REDIRECTS)


@dataclass(frozen=True, kw_only=True)
class FetchProvider(Service, Fetcher):
    """The base of a remote fetcher: set `name` and write `fetch`. It sees only public URLs."""

    @abstractmethod
    async def fetch(self, request: PageRequest, http: Http) -> Page:
        """Ask the service. Raise a `PageError` where the page, not the service, is at fault."""


def limit_redirects(count: int, most: int) -> None:
    if count > most:
        raise TooManyRedirectsError(
            f"The page redirected more than {most} times. Use another source."
        )


def _call_for_key(function: Callable[[], str | None]) -> str | None:
    try:
        key = function()
    except Exception as error:  # its message is left out: it may quote the secret
        raise MissingKeyError(f"The api_key function raised {type(error).__name__}.") from None
    if not isinstance(key, str | None):
        raise ConfigError(f"The api_key function must return a str, not {type(key).__name__}.")
    return key


def normal_base_url(setting: str, text: str) -> str:
    try:
        url = parse_url(text, credentials=True)
    except InvalidURLError as error:
        raise ConfigError(f"{setting}: {error}") from None
    if "?" in text or "#" in text:
        raise ConfigError(f"{setting} cannot have a query or a fragment.")
    return str(url).rstrip("/")


def url_secrets(base_url: str, public_path: str = "/") -> Iterator[str]:
    """The password and the path of a base URL: owners hide their servers behind both."""
    url = URL(base_url)
    yield from passwords_in(url)
    if url.path not in ("/", public_path):
        yield from (url.path, url.raw_path.decode())
