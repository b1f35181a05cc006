"""The local fetcher: this process downloads the page, through the guard."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from web_tools._common.checks import Count, Whole
from web_tools._runtime.loop import compute
from web_tools.errors import (
    ConfigError,
    InvalidURLError,
    NetworkError,
    RefusedError,
    WebError,
)
from web_tools.extraction import (
    MAX_BYTES,
    MAX_DOCUMENT_BYTES,
    by_signature,
    is_document,
)
from web_tools.models.request import HTML_FIRST, PageRequest
from web_tools.net.body import ACCEPT_ENCODING
from web_tools.net.connections import Route
from web_tools.net.download import BROWSER_AGENT, Download, download
from web_tools.net.http import Http, check_headers
from web_tools.net.secrets import credentials_among, hide, hide_in_body, unmistakable
from web_tools.net.urls import URL, as_url, origin_of, parse_url
from web_tools.providers.base import MAX_REDIRECTS, Fetcher, limit_redirects

_HEADERS = {
    "accept": "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8",
    "accept-language": "en-US,en;q=0.9,*;q=0.5",
    "accept-encoding": ACCEPT_ENCODING,
}

ByOrigin = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True, kw_only=True)
class Local(Fetcher):
    """Fetches from this machine. It runs no JavaScript, and tells no third party the URL.

    Attributes:
        headers: Extra headers by origin, such as `{"https://wiki.example": {"X-Key": "..."}}`.
            They go to that scheme, host and port alone, and its pages never go to a service.
        cookies: Cookies by origin, bound in the same way.
        max_bytes: The largest body, after decompression. A larger one is refused.
        max_pdf_bytes: The same for a PDF, an Office file, an e-book or a notebook.
        max_redirects: The most redirects and meta refreshes in one fetch.
        timeout: Seconds for the whole fetch; the client's `fetch_timeout` where None.
    """

    name = "local"
    runs_here = downloads = True
    runs_scripts = False

    user_agent: str = BROWSER_AGENT
    headers: ByOrigin = field(default_factory=dict, repr=False)
    cookies: ByOrigin = field(default_factory=dict, repr=False)
    max_bytes: Count = MAX_BYTES
    max_pdf_bytes: Count = MAX_DOCUMENT_BYTES
    max_redirects: Whole = MAX_REDIRECTS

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

    async def fetch(self, request: PageRequest, http: Http) -> Download:
        """Send one request, through the guard."""
        url = as_url(request.url)
        # Selectors need HTML, from a site that could also send Markdown.
        accept = {"accept": HTML_FIRST} if request.options.select or request.options.drop else {}
        reply = await download(
            url,
            http.connections,
            self.route(),
            headers=self._headers_for(url, {**accept, **request.headers}),
            cookies=request.cookies,
            limit_for=lambda head: request.max_bytes or self._limit_for(head),
            watch=None if self.signs_in_to(url) else request.watch,  # it is not masked yet
        )
        return await self.masked(reply)

    async def masked(self, reply: Download) -> Download:
        """A site's pages, and a proxy's error pages, may echo what they were sent."""
        secrets = self._credentials() if self.signs_in_to(as_url(reply.url)) else set()
        secrets.update(() if reply.ok else self.route().secrets())
        if reply.location is None and (hidden := unmistakable(secrets)):
            return await compute(partial(_masked, reply, hidden))
        return reply

    @property
    def identity(self) -> str:
        return self.user_agent

    def signs_in_to(self, url: URL) -> bool:
        origin = origin_of(url)
        return origin in self.headers or origin in self.cookies

    def check_redirect(self, url: URL, count: int) -> None:
        limit_redirects(count, self.max_redirects)
        foreign = {*self._credentials(), *self.route().secrets()} - self._credentials(url)
        if hide(str(url), unmistakable(foreign)) != str(url):
            raise RefusedError("The page redirects to another site with a credential in the URL.")

    def _limit_for(self, head: bytes) -> int:
        return self.max_pdf_bytes if is_document(head) else self.max_bytes

    def _credentials(self, url: URL | None = None) -> set[str]:
        """Those that are sent to `url`, or else to any origin."""
        return {
            credential
            for origin, pairs in (*self.headers.items(), *self.cookies.items())
            if url is None or origin == origin_of(url)
            for credential in credentials_among(pairs)
        }

    def _headers_for(self, url: URL, extra: Mapping[str, str]) -> dict[str, str]:
        return {"user-agent": self.user_agent, **_HEADERS, **extra, **self.bound_headers(url)}

    def bound_headers(self, url: URL) -> dict[str, str]:
        """The user's own headers and cookies for the origin of `url`."""
        origin = origin_of(url)
        headers = {name.lower(): value for name, value in self.headers.get(origin, {}).items()}
        if cookies := self.cookies.get(origin):
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return headers

    def route(self) -> Route:
        return Route(guarded=True, proxy=self.proxy, ca_bundle=self.ca_bundle)

    def secrets(self) -> Iterator[str]:
        for pairs in (*self.headers.values(), *self.cookies.values()):
            yield from (*pairs.values(), *credentials_among(pairs))

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> float | None:
        # Once, and at once: servers close kept-alive connections without notice.
        return 0 if tries == 1 and isinstance(error, NetworkError) and error.transient else None


def _masked(reply: Download, secrets: tuple[str, ...]) -> Download:
    body = reply.body if by_signature(reply.body) else hide_in_body(reply.body, secrets)
    headers = {name: hide(value, secrets) for name, value in reply.headers.items()}
    url = hide(reply.url, secrets)
    return replace(reply, url=url, headers=headers, body=body, secrets=secrets, unmasked=reply)


def _origin(setting: str, text: str) -> str:
    try:
        url = parse_url(text)
    except InvalidURLError:
        url = None
    if url is None or url.raw_path != b"/":
        raise ConfigError(f"{setting}: each key must be an origin, such as https://example.org.")
    return origin_of(url)
