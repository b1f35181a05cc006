"""One provider's turn in a call: its key, pacing, deadline, retries and line in the trail."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Generic, TypeVar

from web_tools._common.text import one_line
from web_tools._runtime import progress, tracing
from web_tools.errors import (
    BadReplyError,
    DeadlineError,
    NetworkError,
    PaidLimitError,
    ProviderError,
    RateLimitError,
    WebError,
)
from web_tools.models.trail import Attempt
from web_tools.net.connections import Connections
from web_tools.net.http import Http
from web_tools.net.secrets import fingerprint
from web_tools.providers import Provider
from web_tools.routing.health import Health
from web_tools.routing.keys import credential_of
from web_tools.routing.paid import PaidLimit
from web_tools.routing.retry import RetryPolicy

P = TypeVar("P", bound=Provider, covariant=True)
T = TypeVar("T")

_DETAIL_CHARS = 700
_SECONDS_OF_A_HANG = 1  # a wire that takes longer to fail is too costly to try again at once
# What reading a reply of the wrong shape raises, so that providers need not check each field.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)


@dataclass(frozen=True, eq=False)
class Member(Generic[P]):
    """A provider at its place in a chain, with the seconds that each try may take."""

    provider: P
    position: int
    timeout: float
    health: Health
    paid_limit: PaidLimit | None = None

    def skipped_because(self, reason: str) -> Attempt:
        return Attempt(
            provider=self.provider.name, position=self.position, outcome="skipped", detail=reason
        )

    @property
    def cooldown_reason(self) -> str | None:
        return self.health.cooldown_reason


class _KeyInCooldownError(ProviderError):
    """A key function gave a key that the service has just refused."""


class Turn(Generic[P]):
    """Asks one provider, and remembers how it went.

    Args:
        is_last: Whether no other provider is left, which makes waiting and retrying worthwhile.
        deadline: When, on the monotonic clock, the turn must have ended.
        in_run: Whether this is a batch or a crawl. The clock then runs only during requests.

    Attributes:
        asked: When pacing lets the first request go.
    """

    def __init__(
        self,
        member: Member[P],
        connections: Connections,
        deadline: float,
        *,
        is_last: bool,
        in_run: bool = False,
    ) -> None:
        self.member = member
        self.outcome = "cancelled"
        self.detail: str | None = "another answered first"
        self.error: WebError | None = None
        self.tries = 0
        self.asked_again = False
        self.started = self.ended = time.monotonic()
        self._policy = RetryPolicy(member.provider, is_last, in_run)
        provider = member.provider
        self._http = Http(
            connections=connections,
            route=provider.route(),
            diagnose=provider.diagnose,
            secrets=provider.secrets,
        )
        self._paid_limit = member.paid_limit if member.paid_limit and provider.charges else None
        may_pay = not (self._paid_limit and self._paid_limit.is_reached)
        # Booked now, not when the turn first runs, so that calls made together see each other.
        rate = provider.pace(is_last=True) if may_pay else None
        self.pause = member.health.wait_to_keep(rate)
        self.asked = self.started + self.pause
        # Retries must leave the next provider its time.
        self._deadline = deadline if is_last else min(deadline, self.asked + member.timeout)
        if rate and self.asked < deadline:
            member.health.reserve(rate, self.pause)
        self._allowed = self._deadline - self.asked
        self._idle_since = self.started
        self._health, self._generation = member.health, member.health.began()
        self._has_key = False

    async def record(self, work: Awaitable[T]) -> T | None:
        """The result of `work`, which calls `ask`; or None, with `error` set."""
        name = self.member.provider.name
        with tracing.span("web_tools.attempt") as span, progress.step(f"Waiting for {name}"):
            try:
                return await self._record(work)
            finally:
                span.set(self._span_attributes)

    async def _record(self, work: Awaitable[T]) -> T | None:
        generation = self._generation
        try:
            answer = await work
        except Exception as error:
            self.error = self.safe_to_show(error)
            self.outcome, self.detail = self.error.code, str(self.error)
            if isinstance(error, _KeyInCooldownError):
                self.outcome = "skipped"
            return None
        finally:
            self.ended = time.monotonic()
        self.outcome, self.detail = "ok", None
        self.member.health.succeeded(generation)
        if self._health is not self.member.health:
            self._health.succeeded(self._generation)
        return answer

    def _span_attributes(self) -> tracing.Attributes:
        attempt = self.attempt(self.started)
        return {
            "web_tools.provider": attempt.provider,
            "web_tools.outcome": attempt.outcome,
            "web_tools.tries": attempt.tries,
            "url.full": attempt.endpoint,
            tracing.FAILURE: attempt.outcome if attempt.failed else None,
        }

    def record_failure(self, error: WebError) -> None:
        """Count `error` against the provider, which may start its cooldown."""
        if isinstance(error, NetworkError) and self.ended - self.asked > _SECONDS_OF_A_HANG:
            error = DeadlineError(str(error))
        if self.tries and self.outcome != "skipped":
            self._health.failed(self._generation, error, was_asked=self._has_key)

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
            tries=0 if self.outcome in ("skipped", PaidLimitError.code) else self.tries,
        )

    def time_left(self) -> float:
        return self._deadline - time.monotonic()

    async def ask(
        self,
        request: Callable[[Http], Awaitable[T]],
        slot: Callable[[], AbstractAsyncContextManager[None]] = nullcontext,
    ) -> T:
        """What `request` returns, within the deadline and after any retries, each in a `slot`."""
        if not self.tries:
            await self._keep_pace()

        async def attempt(is_retry: bool) -> T:
            async with slot():
                return await self._try(request, is_retry)

        return await self._policy.run(attempt, self.time_left)

    async def ask_again(self, request: Callable[[Http], Awaitable[T]]) -> T:
        """`ask`, for a further page: to the provider's rate limit, that is one more call."""
        self.asked_again = True
        rate = self.member.provider.pace(is_last=True)
        self.pause = self.member.health.wait_to_keep(rate)
        if rate and self.pause < self.time_left():
            self.member.health.reserve(rate, self.pause)
        await self._keep_pace()
        return await self.ask(request)

    async def _keep_pace(self) -> None:
        if self.pause and self.pause >= self.time_left():
            raise RateLimitError(
                "Too many calls at once for its rate limit. Wait, or add another provider.",
                retry_after=self.pause,
            )
        if self.pause:
            await asyncio.sleep(self.pause)

    async def _try(self, request: Callable[[Http], Awaitable[T]], is_retry: bool) -> T:
        is_first = not self.tries
        self.tries += is_first or is_retry  # following a redirect is no further try
        if self._policy.in_run:
            self._deadline += time.monotonic() - self._idle_since
        try:
            async with asyncio.timeout(min(self.member.timeout, self.time_left())):
                if is_first:
                    await self._get_key()
                if self._paid_limit and not is_retry:  # services do not charge for their failures
                    self._paid_limit.count_call()
                return await request(self._http)
        except TimeoutError:
            seconds = min(self.member.timeout, self._allowed)
            raise DeadlineError(
                f"No answer came within {max(seconds, 0):.3g} s. Try again, or allow more time."
            ) from None
        finally:
            self._idle_since = time.monotonic()

    async def _get_key(self) -> None:
        provider = self.member.provider
        self._http.key, self._http.key_source = await credential_of(provider)
        self._has_key = True
        if provider.has_key_function:  # only now is it known whose account this is
            health = self.member.health.for_account(fingerprint(self._http.key))
            if health.is_refused and not self._policy.is_last:
                raise _KeyInCooldownError(str(health.cooldown_reason))
            self._health, self._generation = health, health.began()

    def safe_to_show(self, error: Exception) -> WebError:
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
