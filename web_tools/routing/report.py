"""How a call ends: its trail goes to the log, and its failures become one error."""

import logging
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from web_tools._runtime.tracing import Attributes
from web_tools.errors import AllFailedError, PaidLimitError, RefusedError, WebError
from web_tools.models.page import Page
from web_tools.models.results import SearchResults
from web_tools.models.trail import Attempt
from web_tools.net.secrets import url_for_logs
from web_tools.net.urls import URL, as_url

T = TypeVar("T", SearchResults, Page)

log = logging.getLogger("web_tools")
log.addHandler(logging.NullHandler())


def finish_trail(
    job: str, attempts: Iterable[Attempt], page: URL | None = None
) -> tuple[Attempt, ...]:
    """Put `attempts` in the order of the chain, and log them, with the `page` of a fetch."""
    trail = tuple(sorted(attempts, key=lambda attempt: attempt.position))
    for attempt in trail:
        if log.isEnabledFor(level := logging.WARNING if attempt.failed else logging.INFO):
            url = url_for_logs(page) if page else attempt.endpoint
            fields = _fields(job, url, attempt.provider, attempt.outcome, attempt.seconds)
            log.log(level, "%s: %s", job, attempt, extra=fields)
    return trail


def log_refusal(url: URL, error: RefusedError) -> None:
    """For a fetch that ends before its first attempt."""
    log.warning("fetch: %s", error, extra=_fields("fetch", url_for_logs(url), None, error.code, 0))


def _fields(*values: object) -> dict[str, object]:
    return dict(zip(("job", "url", "provider", "outcome", "seconds"), values, strict=True))


def as_reused(job: str, answer: T, how: str) -> T:
    """`answer`, with a trail of those who gave it and none of the first call's failures."""
    sources = [attempt for attempt in answer.attempts if attempt.outcome == "ok"] or [
        attempt for attempt in answer.attempts if attempt.provider == answer.provider
    ]
    attempts = (
        replace(attempt, outcome="cached", detail=how, started=0.0, seconds=0.0, tries=0)
        for attempt in sources
    )
    page = as_url(answer.url) if isinstance(answer, Page) else None
    return replace(answer, attempts=finish_trail(job, attempts, page))


def span_attributes(answer: SearchResults | Page) -> Attributes:
    """What a call's span says of its answer. Queries and text stay out of traces."""
    facts: dict[str, str | int | None] = {
        "web_tools.provider": answer.provider,
        "web_tools.cached": any(attempt.outcome == "cached" for attempt in answer.attempts),
    }
    if isinstance(answer, SearchResults):
        return facts | {"web_tools.results": len(answer)}
    return facts | {
        "http.response.status_code": answer.status,
        "web_tools.chars": len(answer.markdown),
    }


def total_failure(
    job: str,
    errors: Sequence[WebError],
    attempts: Sequence[Attempt],
    *,
    unnamed: Container[int] = (),
) -> WebError:
    """A lone provider's own error, or one that has a line for each attempt.

    Args:
        unnamed: The positions of fetchers that run here, whose errors are the page's own.
    """
    if len(errors) == 1 or {type(error) for error in errors} == {PaidLimitError}:
        error = errors[0]
        culprit = next((attempt for attempt in attempts if attempt.failed), None)
        if culprit and culprit.position not in unnamed:
            error.args = (f"{culprit.provider}: {error}",)
    else:
        lines = "\n".join(map(str, attempts))
        error = AllFailedError(f"Every {job} provider failed:\n{lines}")
        error.transient = any(cause.transient for cause in errors)
    error.attempts = tuple(attempts)
    return error
