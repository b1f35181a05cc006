"""How a call ends: its trail goes to the log, and its failures become one error."""

import logging
from collections.abc import Iterable, Sequence

from web_tools.errors import AllFailedError, WebError
from web_tools.models.trail import Attempt
from web_tools.providers import Local

log = logging.getLogger("web_tools")
log.addHandler(logging.NullHandler())


def finish_trail(job: str, attempts: Iterable[Attempt]) -> tuple[Attempt, ...]:
    """Put `attempts` in the order of the chain, and log them."""
    trail = tuple(sorted(attempts, key=lambda attempt: attempt.position))
    for attempt in trail:
        log.log(logging.WARNING if attempt.failed else logging.INFO, "%s: %s", job, attempt)
    return trail


def total_failure(job: str, errors: Sequence[WebError], attempts: Sequence[Attempt]) -> WebError:
    """A lone provider's own error, or one that has a line for each attempt."""
    if len(errors) == 1:
        error = errors[0]
        culprit = next((attempt for attempt in attempts if attempt.failed), None)
        if culprit and culprit.provider != Local.name:  # else it reads as the page's own failure
            error.args = (f"{culprit.provider}: {error}",)
    else:
        lines = "\n".join(map(str, attempts))
        error = AllFailedError(f"Every {job} provider failed:\n{lines}")
        error.transient = any(cause.transient for cause in errors)
    error.attempts = tuple(attempts)
    return error
