"""The pieces of a request and of a reply that most services share."""

from collections.abc import Sequence
from typing import Any

from web_tools._common.dates import parse_date_or_age
from web_tools.errors import (
    AuthError,
    BadReplyError,
    InvalidRequestError,
    PageError,
    ProviderError,
    QuotaError,
    RateLimitError,
    ServerError,
    WebError,
)
from web_tools.models.results import SearchResult
from web_tools.net.reply import Reply, as_seconds

_BY_STATUS: dict[int, type[WebError]] = {
    400: InvalidRequestError,
    401: AuthError,
    402: QuotaError,
    403: AuthError,
    408: ServerError,
    413: InvalidRequestError,
    414: InvalidRequestError,
    422: InvalidRequestError,
    429: RateLimitError,
}
_SENTENCES: dict[type[WebError], str] = {
    AuthError: "Access was refused ({}). Check the key, or add one.",
    QuotaError: "The quota is spent ({}). Add credit or a key, or wait for it to renew.",
    RateLimitError: "The rate limit was hit ({}). Wait, or add a key or another provider.",
    ServerError: "The service failed ({}). Try again later.",
    InvalidRequestError: "The request was rejected ({}). Change what was asked.",
    ProviderError: "The service answered unexpectedly ({}). Check the base URL.",
}
_MOST_ROWS = 1000  # ten times what may be asked for
_ABOUT_THE_PAGE = "The service could not read the page ({}). Use another source."
_MESSAGE_PATHS = (("error", "message"), ("error", "detail"), ("detail", "error"))


def kind_for_status(status: int) -> type[WebError]:
    return _BY_STATUS.get(status, ServerError if status >= 500 else ProviderError)


def reply_error(
    reply: Reply,
    kind: type[WebError] | None = None,
    *,
    said: object = None,
    code: object = None,
    wait: object = None,
) -> WebError:
    """The error for a failed reply.

    Args:
        kind: The error's class, where the status does not tell.
        said: The service's own words. By default they are looked for in the usual places;
            "" leaves them out.
        code: The service's own error code.
        wait: Seconds to wait, where the body says so and no `Retry-After` does.
    """
    kind = kind or kind_for_status(reply.status)
    if said is None:
        paths = (*_MESSAGE_PATHS, ("message",), ("error",), ("detail",))
        said = next((m for path in paths if isinstance(m := reply.find(*path), str)), None)
    provider_code = str(code) if isinstance(code, str | int) else None
    facts = [f"HTTP {reply.status}", provider_code, said if isinstance(said, str) else None]
    if 300 <= reply.status < 400:
        facts.append("redirects are not followed")
    cause = ", ".join(filter(None, facts))
    if issubclass(kind, PageError):  # the service's status and wait would pass for the site's
        return kind(_ABOUT_THE_PAGE.format(cause), provider_code=provider_code)
    return kind(
        _SENTENCES[kind].format(cause),
        status=reply.status,
        retry_after=reply.retry_after or as_seconds(wait),
        provider_code=provider_code,
    )


def within_limit(text: str, max_chars: int, max_words: int | None = None) -> str:
    """`text`, if the service takes a query so long. To cut it would change the question."""
    if len(text) > max_chars or (max_words and len(text.split()) > max_words):
        words = f" and {max_words} words" if max_words else ""
        raise InvalidRequestError(
            f"It takes a query of at most {max_chars} characters{words}. Use a shorter one."
        )
    return text


def bearer(key: str | None) -> dict[str, str | None]:
    return {"authorization": key and f"Bearer {key}"}


def read_rows(
    rows: Any, *, url: str = "url", snippet: str = "snippet", date: str = "date"
) -> list[SearchResult]:
    """Results from a JSON list of objects with these keys and `title`. Bad rows are passed over."""
    return [
        SearchResult(
            row.get(url, ""),
            title=row.get("title"),
            snippet=row.get(snippet),
            published=parse_date_or_age(row.get(date)),
        )
        for row in objects(rows)
    ]


def joined(excerpts: object) -> str | None:
    """A JSON list of a page's excerpts, as paragraphs."""
    parts = excerpts if isinstance(excerpts, list) else ()
    return "\n\n".join(part for part in parts if isinstance(part, str)) or None


def no_engine_answered(failed: Sequence[str]) -> ServerError:
    """A metasearch server's failure inside a 200. Failed engines stay suspended for a while."""
    reasons = ", ".join(failed) or "none is enabled"
    error = ServerError(f"No engine answered ({reasons}). Check the server's engines.")
    error.transient = False
    return error


def objects(rows: Any) -> list[dict[str, Any]]:
    """The objects in a JSON list."""
    if not isinstance(rows, list):
        raise BadReplyError("The reply has no list where one is documented.")
    return [row for row in rows[:_MOST_ROWS] if isinstance(row, dict)]
