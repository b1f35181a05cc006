"""The one retry policy: for searches, pages, robots.txt and sitemaps, in a call or in a run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from web_tools.errors import RateLimitError, WebError
from web_tools.providers import Provider

T = TypeVar("T")

TRIES_WHILE_BUSY = 4
# Someone is waiting, and a site that refuses twice is most often a wall against bots.
_TRIES_IN_A_SINGLE_FETCH = 2
LONGEST_WAIT = 120
_WAIT_FOR_A_SERVICE = 10


class SiteBusyError(RateLimitError):
    """A site answered 429 or 503; or, with no `status`, has done so too often to be asked.

    The host's slot does the waiting, for all of its URLs.
    """


@dataclass(frozen=True)
class RetryPolicy:
    """When to ask a provider again.

    Attributes:
        is_last: Whether no other provider is left, which makes waiting worthwhile.
        in_run: Whether this is a batch or a crawl, which can outrun a rate limit and has no hurry.
    """

    provider: Provider
    is_last: bool
    in_run: bool

    async def run(
        self, attempt: Callable[[bool], Awaitable[T]], time_left: Callable[[], float]
    ) -> T:
        """What `attempt(is_retry)` returns, or its last error as it is."""
        try:
            return await attempt(False)  # most succeed, and tenacity is slow to load and set up
        except WebError as error:
            first = [error]
        from tenacity import AsyncRetrying, RetryCallState

        wait: float | None = None

        async def retry() -> T:
            if first:
                raise first.pop()
            return await attempt(True)

        def should_retry(state: RetryCallState) -> bool:
            nonlocal wait
            error = state.outcome and state.outcome.exception()
            if not isinstance(error, WebError):
                return False
            wait = self._wait(error, state.attempt_number, time_left())
            return wait is not None

        return await AsyncRetrying(retry=should_retry, wait=lambda _state: wait or 0)(retry)

    def _wait(self, error: WebError, tries: int, time_left: float) -> float | None:
        longest = LONGEST_WAIT if self.in_run else time_left
        most_tries = TRIES_WHILE_BUSY if self.in_run else _TRIES_IN_A_SINGLE_FETCH
        from_site = isinstance(error, SiteBusyError)
        if from_site and not error.status:
            return None
        if from_site or (isinstance(error, RateLimitError) and self.in_run and self.is_last):
            wait = _WAIT_FOR_A_SERVICE if error.retry_after is None else error.retry_after
            if tries >= most_tries or wait > longest:
                return None
            return 0 if from_site else wait
        own = self.provider.retry_wait(error, tries, is_last=self.is_last)
        return own if own is not None and own < time_left else None
