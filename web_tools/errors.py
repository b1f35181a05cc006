"""Every failure is a `WebError`: a stable `code`, and a sentence with the cause and the cure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from web_tools.models.page import Page
    from web_tools.models.sync_report import SyncReport
    from web_tools.models.trail import Attempt


class WebError(Exception):
    """The base of every error that this library raises.

    Attributes:
        code: A stable name for the kind of failure.
        transient: Whether the same call may well work later.
        status: The HTTP status behind the failure, if there was one.
        retry_after: Seconds that the other side asked us to wait.
        provider_code: The service's own name for the failure.
        attempts: The trail of the call that failed.
    """

    code: ClassVar[str] = "web_error"
    transient: bool = False

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        provider_code: str | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.provider_code = provider_code
        self.attempts: tuple[Attempt, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """This error as plain JSON data."""
        return {
            "code": self.code,
            "message": str(self),
            "transient": self.transient,
            "status": self.status,
            "attempts": [attempt.to_dict() for attempt in self.attempts],
        }


# The caller's mistakes.


class ConfigError(WebError, ValueError):
    """A setting is unknown, of the wrong type, or contradicts another."""

    code = "invalid_config"


class InvalidRequestError(WebError, ValueError):
    """An argument is wrong, or a service rejected the request as malformed."""

    code = "invalid_request"


class InvalidURLError(InvalidRequestError):
    """A URL is malformed, too long, not http(s), or holds credentials."""

    code = "invalid_url"


# Refused on this side.


class RefusedError(WebError):
    """A rule forbids fetching this URL."""

    code = "refused"


class AddressRefusedError(RefusedError):
    """The host is on a private, reserved or cloud-metadata address."""

    code = "address_refused"


class DomainRefusedError(RefusedError):
    """The host is outside `allow_domains` or inside `block_domains`."""

    code = "domain_refused"


class RobotsRefusedError(RefusedError):
    """The site's robots.txt closes this URL to crawlers."""

    code = "robots_refused"


class PaidLimitError(WebError):
    """A provider that charges was not asked, since `max_paid_calls` is reached."""

    code = "paid_limit"


# The wire.


class NetworkError(WebError):
    """No whole HTTP reply arrived: a failed lookup or connection, or a body cut short."""

    code = "network"
    transient = True


class TLSError(NetworkError):
    """The server's certificate could not be trusted."""

    code = "tls"
    transient = False


class ProtocolError(NetworkError):
    """The server speaks no HTTP or TLS that this client can read."""

    code = "protocol"
    transient = False


class DeadlineError(WebError, TimeoutError):
    """The time allowed ran out."""

    code = "timeout"
    transient = True


class TooLargeError(WebError):
    """The input is past a stated limit."""

    code = "too_large"


class TooManyRedirectsError(WebError):
    """The redirects did not end."""

    code = "too_many_redirects"


# A service.


class ProviderError(WebError):
    """A search or fetch service failed."""

    code = "provider_error"


class AuthError(ProviderError):
    """The service rejected the credential."""

    code = "auth"


class MissingKeyError(AuthError):
    """The service needs a key and none was found."""

    code = "missing_key"


class QuotaError(ProviderError):
    """The account's credit or allowance is spent."""

    code = "quota"


class RateLimitError(ProviderError):
    """Too many requests for now."""

    code = "rate_limited"
    transient = True


class ServerError(ProviderError):
    """The service reported a fault of its own."""

    code = "server_error"
    transient = True


class BadReplyError(ProviderError):
    """The reply is not in the shape that the service documents."""

    code = "bad_reply"


# A page.

USE_A_BROWSER = (
    'Use a browser: fetch=["local", "browser"] runs one here, and "jina" is a service that does.'
)


class PageError(WebError):
    """The page could not be turned into text."""

    code = "page_error"


class BlockedError(PageError):
    """A bot challenge or a refusal came in place of the content."""

    code = "blocked"


class NeedsJavaScriptError(PageError):
    """The page is an empty shell that a browser would fill."""

    code = "needs_javascript"


class UnsupportedTypeError(PageError):
    """The body is of a type that holds no text we can read."""

    code = "unsupported_type"


class UnreadableError(PageError):
    """The body is of a known type, but empty, damaged, encrypted or only pictures."""

    code = "unreadable"


class StatusError(PageError):
    """A page's status is not 2xx, where only good pages will do."""

    code = "http_status"


class PlaceholderError(PageError):
    """A sign-in, maintenance or "not found" page came with a 200, in a batch or a crawl.

    Attributes:
        page: What came.
    """

    code = "placeholder"
    page: Page


class RedirectError(PageError):
    """A temporary redirect leads out of the crawl, or to a page that is gone."""

    code = "redirected"


# The whole job.


class AllFailedError(WebError):
    """Every provider in the chain, or every URL in the run, failed."""

    code = "all_failed"


class SyncRefusedError(WebError):
    """A sync would remove or overwrite a large share of its pages, and did neither.

    Attributes:
        report: What it did. The pages that it held back are in `doubts`.
    """

    code = "sync_refused"
    report: SyncReport


class StoreError(WebError):
    """The page store could not be opened, read or written."""

    code = "store"
