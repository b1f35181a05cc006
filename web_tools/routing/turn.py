"""One provider's turn in a call: its key, pacing, deadline, retries and line in the trail."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tenacity import AsyncRetrying, RetryCallState

from web_tools._common.text import one_line
from web_tools.errors import (
    BadReplyError,
    DeadlineError,
    NetworkError,
    ProviderError,
    RateLimitError,
    WebError,
)
from web_tools.models.trail import Attempt
from web_tools.net.connections import Connections
from web_tools.net.http import Http
from web_tools.providers import Provider
from web_tools.routing.health import Health

P = TypeVar("P", bound=Provider, covariant=True)
T = TypeVar("T")

_DETAIL_CHARS = 700
_SECONDS_OF_A_HANG = 1  # a wire that takes longer to fail is too dear to try again at once
# What reading a reply of the wrong shape raises, so that providers need not check each field.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)


@dataclass(frozen=True, eq=False)
class Member(Generic[P]):
    """A provider at its place in a chain, with the seconds that each try may take."""

    provider: P
    position: int
    timeout: float
    health: Health = field(default_factory=Health)

    def skipped_because(self, reason: str) -> Attempt:
        return Attempt(
            provider=self.provider.name, position=self.position, outcome="skipped", detail=reason
        )

    @property
    def cooldown_reason(self) -> str | None:
        """Why it should not be asked now, if so."""
        left, cause = self.health.cooldown_left, self.health.cooldown_cause
        return (
            f"resting for {math.ceil(left)} s more after {cause.code}" if left and cause else None
        )


class Turn(Generic[P]):
    """Asks one provider, and remembers how it went.

    Args:
        is_last: Whether no other provider is left, which makes waiting and retrying worthwhile.
        deadline: When, on the monotonic clock, the turn must have ended.

    Attributes:
        asked: When pacing lets the first request go.
    """

    def __init__(
        self, member: Member[P], connections: Connections, deadline: float, *, is_last: bool
    ) -> None:
        self.member = member
        self.outcome = "cancelled"
        self.detail: str | None = "another answered first"
        self.error: WebError | None = None
        self.tries = 0
        self.started = self.ended = time.monotonic()
        self._is_last = is_last
        provider = member.provider
        self._http = Http(
            connections=connections,
            route=provider.route(),
            diagnose=provider.diagnose,
            secrets=provider.secrets,
        )
        # Booked now, not when the turn first runs, so that calls made together see each other.
        rate = provider.pace(is_last=True)
        self.pause = member.health.wait_to_keep(rate)
        self.asked = self.started + self.pause
        # Retries must leave the next provider its time.
        self._deadline = deadline if is_last else min(deadline, self.asked + member.timeout)
        if rate and self.asked < deadline:
            member.health.reserve(rate, self.pause)
        self._generation = member.health.began()

    async def take(self, ask: Callable[[Http], Awaitable[T]]) -> T | None:
        """What `ask` returns, or None with `error` set."""
        try:
            await self._keep_pace()
            retrying = AsyncRetrying(retry=self._plan_retry, wait=self._planned_wait)
            answer: T = await retrying(self._try, ask)
        except Exception as error:
            self.error = self._safe_to_show(error)
            self.outcome, self.detail = self.error.code, str(self.error)
            return None
        finally:
            self.ended = time.monotonic()
        self.outcome, self.detail = "ok", None
        self.member.health.succeeded(self._generation)
        return answer

    def record_failure(self, error: WebError) -> None:
        """Count `error` against the provider, which may rest it."""
        if isinstance(error, NetworkError) and self.ended - self.asked > _SECONDS_OF_A_HANG:
            error = DeadlineError(str(error))
        if self.tries:
            self.member.health.failed(self._generation, error)

    def attempt(self, call_started: float) -> Attempt:
        return Attempt(
            provider=self.member.provider.name,
            position=self.member.position,
            outcome=self.outcome,
            detail=self.detail,
            endpoint=self._http.endpoint,
            credential=self._http.key_source,
            started=self.started - call_started,
            seconds=self.ended - self.started,
            tries=self.tries,
        )

    async def _keep_pace(self) -> None:
        if self.pause and self.asked >= self._deadline:
            raise RateLimitError(
                "Too many calls at once for its rate limit. Wait, or add another provider.",
                retry_after=self.pause,
            )
        if self.pause:
            await asyncio.sleep(self.pause)

    async def _try(self, ask: Callable[[Http], Awaitable[T]]) -> T:
        self.tries += 1
        seconds = min(self.member.timeout, self._deadline - time.monotonic())
        try:
            async with asyncio.timeout(seconds):
                if self.tries == 1:
                    credential = await self.member.provider.credential()
                    self._http.key, self._http.key_source = credential
                return await ask(self._http)
        except TimeoutError:
            raise DeadlineError(
                f"No answer came within {max(seconds, 0):.3g} s. Try again, or allow more time."
            ) from None

    def _plan_retry(self, state: RetryCallState) -> bool:
        error = state.outcome and state.outcome.exception()
        if not isinstance(error, WebError):
            return False
        wait = self.member.provider.retry_wait(error, self.tries, is_last=self._is_last)
        self._wait = wait or 0.0
        return wait is not None and time.monotonic() + wait < self._deadline

    def _planned_wait(self, _state: RetryCallState) -> float:
        return self._wait

    def _safe_to_show(self, error: Exception) -> WebError:
        """`error` as a `WebError` of one clean line, with no secret in it or chained to it."""
        if isinstance(error, _WRONG_SHAPE) and not isinstance(error, WebError):
            error = BadReplyError(f"The reply is not as documented ({_describe(error)}).")
        elif not isinstance(error, WebError):
            error = ProviderError(f"The provider's own code failed ({_describe(error)}).")
        error.args = (one_line(self._http.redact(str(error)), _DETAIL_CHARS) or error.code,)
        if error.provider_code:
            error.provider_code = one_line(self._http.redact(error.provider_code), _DETAIL_CHARS)
        error.__cause__ = error.__context__ = None
        return error.with_traceback(None)


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
