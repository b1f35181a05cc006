"""The local fetcher: this process downloads the page, through the guard, and extracts it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from web_tools._common.checks import Count, Whole
from web_tools.errors import (
    BlockedError,
    ConfigError,
    InvalidURLError,
    NeedsJavaScriptError,
    NetworkError,
    PageError,
    RefusedError,
    WebError,
)
from web_tools.extraction import (
    MAX_BYTES,
    MAX_PDF_BYTES,
    ExtractOptions,
    Refresh,
    is_pdf,
    read_body,
)
from web_tools.models.page import Page
from web_tools.models.request import Errand, PageRequest
from web_tools.net.body import ACCEPT_ENCODING
from web_tools.net.connections import Connections, Route
from web_tools.net.http import Http, check_headers
from web_tools.net.secrets import credentials_among, hide, unmistakable
from web_tools.net.urls import URL, origin_of, parse_url
from web_tools.net.visit import BROWSER_AGENT, Visit
from web_tools.providers.base import Provider

_HEADERS = {
    "accept": "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8",
    "accept-language": "en-US,en;q=0.9,*;q=0.5",
    "accept-encoding": ACCEPT_ENCODING,
}

ByOrigin = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, kw_only=True)
class Local(Provider):
    """Fetches from this machine. It runs no JavaScript, and tells no third party the URL.

    Attributes:
        headers: Extra headers by origin, such as `{"https://wiki.example": {"X-Key": "..."}}`.
            They go to that scheme, host and port alone, and its pages never go to a service.
        cookies: Cookies by origin, bound in the same way.
        max_bytes: The largest body, after decompression. A larger one is refused.
        max_pdf_bytes: The same for a PDF.
        max_redirects: The most redirects and meta refreshes in one fetch.
        timeout: Seconds for the whole fetch; the client's `fetch_timeout` where None.
    """

    name = "local"

    user_agent: str = BROWSER_AGENT
    headers: ByOrigin = field(default_factory=dict, repr=False)
    cookies: ByOrigin = field(default_factory=dict, repr=False)
    max_bytes: Count = MAX_BYTES
    max_pdf_bytes: Count = MAX_PDF_BYTES
    max_redirects: Whole = 10

    def __post_init__(self) -> None:
        for name in ("headers", "cookies"):
            given = getattr(self, name)
            if isinstance(given, Mapping) and any(isinstance(v, str) for v in given.values()):
                raise ConfigError(
                    f"{name} must be bound to an origin, so that no other site gets them: "
                    f'{name}={{"https://example.org": {{...}}}}.'
                )
        super().__post_init__()
        check_headers("user_agent", {"user-agent": self.user_agent})
        for name in ("headers", "cookies"):
            bound = {_origin(name, key): pairs for key, pairs in getattr(self, name).items()}
            for pairs in bound.values():
                check_headers(name, pairs)
            self._set(name, bound)

    async def fetch(self, request: PageRequest, http: Http) -> Page:
        """Download and read the page, following redirects and meta refreshes."""
        visit = self.visit(request.url, http.connections, request.errand)
        while isinstance(found := await self._read(visit, request), Refresh):
            await visit.hop(found.url)
        return found

    def visit(self, url: str, connections: Connections, errand: Errand) -> Visit:
        """A trip to `url` under these settings."""
        return Visit(
            url=connections.guard.check(url),
            connections=connections,
            route=self.route(),
            headers_for=partial(self._headers_for, errand),
            before_hop=partial(self._before_hop, errand),
            limit_for=lambda head: self.max_pdf_bytes if is_pdf(head) else self.max_bytes,
            max_hops=self.max_redirects,
        )

    def signs_in_to(self, url: URL) -> bool:
        """Whether `url` gets headers or cookies of its own, which makes its pages private."""
        return any(origin_of(url) in bound for bound in (self.headers, self.cookies))

    async def _read(self, visit: Visit, request: PageRequest) -> Page | Refresh:
        reply = await visit.get()
        # A site's pages, and a proxy's error pages, may echo what they were sent.
        secrets = self._credentials() if self.signs_in_to(visit.url) else set()
        secrets.update(() if reply.ok else visit.route.secrets())
        content_type = reply.headers.get("content-type")
        facts = (reply.body, content_type, reply.status, str(visit.url), request.options)
        extract = partial(_extract, *facts, unmistakable(secrets))
        return await request.errand.read(reply, visit.url, extract)

    async def _before_hop(self, errand: Errand, url: URL) -> None:
        foreign = {*self._credentials(), *self.route().secrets()} - self._credentials(url)
        if hide(str(url), unmistakable(foreign)) != str(url):
            raise RefusedError("The page redirects to another site with a credential in the URL.")
        await errand.before_hop(url)

    def _credentials(self, url: URL | None = None) -> set[str]:
        """Those that are sent to `url`, or else to any origin."""
        return {
            credential
            for origin, pairs in (*self.headers.items(), *self.cookies.items())
            if url is None or origin == origin_of(url)
            for credential in credentials_among(pairs)
        }

    def _headers_for(self, errand: Errand, url: URL) -> dict[str, str]:
        origin = origin_of(url)
        headers = {"user-agent": self.user_agent, **_HEADERS, **errand.headers_for(url)}
        headers |= {name.lower(): value for name, value in self.headers.get(origin, {}).items()}
        if cookies := self.cookies.get(origin):
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return headers

    def route(self) -> Route:
        return replace(super().route(), guarded=True)

    def secrets(self) -> Iterator[str]:
        for pairs in (*self.headers.values(), *self.cookies.values()):
            yield from (*pairs.values(), *credentials_among(pairs))

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> float | None:
        # Once, and at once: servers close kept-alive connections without notice.
        return 0 if tries == 1 and isinstance(error, NetworkError) and error.transient else None


def _extract(
    body: bytes,
    content_type: str | None,
    status: int,
    url: str,
    options: ExtractOptions,
    secrets: tuple[str, ...],
) -> Page | Refresh:
    if secrets and not is_pdf(body):
        body = hide(body.decode("latin-1"), secrets).encode("latin-1")
    url, content_type = hide(url, secrets), content_type and hide(content_type, secrets)
    ok = 200 <= status < 300
    try:
        found = read_body(body, url=url, content_type=content_type, options=options)
    except PageError as error:
        error.status = status
        if ok or isinstance(error, BlockedError | NeedsJavaScriptError):
            raise
        found = Page(url=url, markdown="")  # a 404 is a 404, though its body be a picture
    if isinstance(found, Refresh):
        if ok:
            return found
        found = found.page
    return replace(found, status=status)


def _origin(setting: str, text: str) -> str:
    try:
        url = parse_url(text)
    except InvalidURLError:
        url = None
    if url is None or url.raw_path != b"/":
        raise ConfigError(f"{setting}: each key must be an origin, such as https://example.org.")
    return origin_of(url)
