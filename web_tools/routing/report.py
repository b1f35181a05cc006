"""How a call ends: its trail goes to the log, and its failures become one error."""

import logging
from collections.abc import Sequence

from web_tools.errors import AllFailedError, WebError
from web_tools.trail import Attempt

log = logging.getLogger("web_tools")
log.addHandler(logging.NullHandler())


def log_trail(job: str, attempts: Sequence[Attempt]) -> None:
    for attempt in attempts:
        log.log(logging.WARNING if attempt.failed else logging.INFO, "%s: %s", job, attempt)


def total_failure(job: str, errors: Sequence[WebError], attempts: Sequence[Attempt]) -> WebError:
    """A lone provider's own error, or one that has a line for each attempt."""
    if len(errors) == 1:
        error = errors[0]
    else:
        lines = "\n".join(map(str, attempts))
        error = AllFailedError(f"Every {job} provider failed:\n{lines}")
        error.transient = any(cause.transient for cause in errors)
    error.attempts = tuple(attempts)
    return error
