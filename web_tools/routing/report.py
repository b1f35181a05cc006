"""How a call ends: its trail goes to the log, and its failures become one error."""

import logging
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from web_tools.errors import AllFailedError, WebError
from web_tools.models.page import Page
from web_tools.models.results import SearchResults
from web_tools.models.trail import Attempt

T = TypeVar("T", SearchResults, Page)

log = logging.getLogger("web_tools")
log.addHandler(logging.NullHandler())


def finish_trail(job: str, attempts: Iterable[Attempt]) -> tuple[Attempt, ...]:
    """Put `attempts` in the order of the chain, and log them."""
    trail = tuple(sorted(attempts, key=lambda attempt: attempt.position))
    for attempt in trail:
        log.log(logging.WARNING if attempt.failed else logging.INFO, "%s: %s", job, attempt)
    return trail


def as_reused(job: str, answer: T, how: str) -> T:
    """`answer`, with a trail of those who gave it and none of the first call's failures."""
    sources = [attempt for attempt in answer.attempts if attempt.outcome == "ok"] or [
        attempt for attempt in answer.attempts if attempt.provider == answer.provider
    ]
    attempts = (
        replace(attempt, outcome="cached", detail=how, started=0.0, seconds=0.0, tries=0)
        for attempt in sources
    )
    return replace(answer, attempts=finish_trail(job, attempts))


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
    if len(errors) == 1:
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
