"""What clients remember about a provider: its cooldown, its usual speed and its pace."""

import copy
import math
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Self

from cachetools import LRUCache

from web_tools.errors import (
    AuthError,
    BlockedError,
    ConfigError,
    DeadlineError,
    InvalidRequestError,
    MissingKeyError,
    NetworkError,
    PaidLimitError,
    QuotaError,
    RateLimitError,
    RefusedError,
    ServerError,
    WebError,
)
from web_tools.providers.base import Provider, Rate

Generation = tuple[int, int]

_NOT_THE_SERVICE = (ConfigError, InvalidRequestError, MissingKeyError, PaidLimitError, RefusedError)
_OUTAGES = (DeadlineError, NetworkError, ServerError)
_LONG_COOLDOWNS = ((QuotaError, 3600), (BlockedError, 600), (AuthError, 300))
_SHORT_COOLDOWNS = (15, 30, 60, 120, 300)
_LONGEST_COOLDOWN = 86_400
_FAULTS_BEFORE_A_COOLDOWN = 2
_SECONDS_FOR_A_PROBE = 5

_LATENCIES_KEPT = 20
_SLOW_FACTOR = 1.5
_NEVER_SLOW_UNDER = 0.5
_MOST_EXTENSIONS = 2

_SERVICES_KEPT = 1000
_ACCOUNTS_KEPT = 10_000


class SlowError(DeadlineError):
    """A search was given up as slow before its timeout. That is no failure, so no cooldown."""


class _Failures:
    """The failures in a row of a service, or of one account with it, and their cooldown.

    Each failure starts a new generation, and a call belongs to the one in which it began. So a
    success that was already under way ends no cooldown, and calls that fail together count once.
    """

    def __init__(self) -> None:
        self.cause: WebError | None = None
        self.count = 0
        self._cooldown_until = 0.0
        self._slow_until = 0.0
        self._generation = 0

    @property
    def cooldown_left(self) -> float:
        return max(0.0, self._cooldown_until - time.monotonic())

    @property
    def slow_left(self) -> float:
        return max(0.0, self._slow_until - time.monotonic())

    @property
    def may_be_asked(self) -> bool:
        cause = self.cause
        return not (self.cooldown_left and cause) or (cause.transient and not cause.retry_after)

    def began(self) -> int:
        if self.cause and not self.cooldown_left:
            self._cooldown_until = time.monotonic() + _SECONDS_FOR_A_PROBE
        if self._slow_until and not self.slow_left:
            self._slow_until = time.monotonic() + _SECONDS_FOR_A_PROBE
        return self._generation

    def succeeded(self, generation: int) -> None:
        if generation == self._generation:
            self.cause, self.count = None, 0
            self._cooldown_until = self._slow_until = 0.0

    def failed(self, generation: int, error: WebError) -> None:
        is_current = generation == self._generation
        if is_current:
            self._generation += 1
            self.count += 1
        cooldown = self._cooldown_after(error)
        if isinstance(error, SlowError):
            self._slow_until = time.monotonic() + cooldown
        elif cooldown and (is_current or cooldown > self.cooldown_left):
            self.cause, self._cooldown_until = error, time.monotonic() + cooldown

    def _cooldown_after(self, error: WebError) -> float:
        """As long as the cause suggests."""
        if error.retry_after:
            return min(error.retry_after, _LONGEST_COOLDOWN)
        for kind, seconds in _LONG_COOLDOWNS:
            if isinstance(error, kind):
                return seconds
        at_once = isinstance(error, RateLimitError | DeadlineError)
        cooldowns = (0,) * (0 if at_once else _FAULTS_BEFORE_A_COOLDOWN) + _SHORT_COOLDOWNS
        return cooldowns[min(max(self.count, 1), len(cooldowns)) - 1]


class Health:
    """A service as one account sees it. It lives on the loop thread, so it needs no lock.

    Outages, speed and pace are the same for all accounts. A refusal, such as a bad key, a spent
    quota or a rate limit, counts only against the account that got it.
    """

    def __init__(self) -> None:
        self._outages = _Failures()
        self._refusals = _Failures()
        self._accounts: LRUCache[str, _Failures] = LRUCache(_ACCOUNTS_KEPT)
        self._starts: deque[float] = deque()
        self._latencies: deque[float] = deque(maxlen=_LATENCIES_KEPT)

    def for_account(self, account: str) -> Self:
        view = copy.copy(self)
        view._refusals = self._accounts.setdefault(account, _Failures())
        return view

    @property
    def cooldown_left(self) -> float:
        return max(self._outages.cooldown_left, self._refusals.cooldown_left)

    @property
    def cooldown_cause(self) -> WebError | None:
        if self._outages.cooldown_left > self._refusals.cooldown_left:
            return self._outages.cause
        return self._refusals.cause or self._outages.cause

    @property
    def cooldown_reason(self) -> str | None:
        """Why it should not be asked now, if so."""
        if (left := self.cooldown_left) and (cause := self.cooldown_cause):
            return f"in cooldown for {math.ceil(left)} s more after {cause.code}"
        return None

    @property
    def is_refused(self) -> bool:
        """Whether this account has a cooldown of its own."""
        return bool(self._refusals.cooldown_left)

    @property
    def slow_left(self) -> float:
        """Seconds for which other providers go first, after a `SlowError`."""
        return max(self._outages.slow_left, self._refusals.slow_left)

    @property
    def may_be_asked(self) -> bool:
        """False while the service itself has refused us, or has said how long to wait."""
        return self._outages.may_be_asked and self._refusals.may_be_asked

    def began(self) -> Generation:
        """The generation of a call that begins now. One call probes; the others stay away."""
        return self._outages.began(), self._refusals.began()

    def succeeded(self, generation: Generation) -> None:
        self._outages.succeeded(generation[0])
        self._refusals.succeeded(generation[1])

    def failed(self, generation: Generation, error: WebError, *, was_asked: bool) -> None:
        """`was_asked` is false if the call got no further than its key function."""
        if isinstance(error, _NOT_THE_SERVICE):
            return
        if was_asked and isinstance(error, _OUTAGES):
            self._outages.failed(generation[0], error)
        else:
            self._refusals.failed(generation[1], error)

    def answered_in(self, seconds: float) -> None:
        self._latencies.append(seconds)

    def slow_after(self, until_known: float) -> float:
        """Seconds after which a search is slower than is usual for this provider.

        It grows with failures in a row. Else a provider that has merely become slower would be
        overtaken every time, and its new speed never learnt.
        """
        seconds = until_known
        if self._latencies:
            nine_in_ten = sorted(self._latencies)[len(self._latencies) * 9 // 10]
            seconds = max(_NEVER_SLOW_UNDER, nine_in_ten * _SLOW_FACTOR)
        failures = self._outages.count + self._refusals.count
        return seconds * _SLOW_FACTOR ** min(failures, _MOST_EXTENSIONS)

    def wait_to_keep(self, rate: Rate | None) -> float:
        """Seconds until one more call would stay within `rate`."""
        if rate is None or len(self._starts) < rate[0]:
            return 0.0
        calls, period = rate
        return max(0.0, self._starts[-calls] + period - time.monotonic())

    def reserve(self, rate: Rate, wait: float) -> None:
        self._starts.append(time.monotonic() + wait)
        while len(self._starts) > rate[0]:
            self._starts.popleft()


class HealthRecords:
    """The health of each service that a client, or one derived from it, has in a chain."""

    def __init__(self) -> None:
        self._services: LRUCache[object, Health] = LRUCache(_SERVICES_KEPT)

    def of_chain(self, providers: Iterable[Provider]) -> Iterator[Health]:
        seen: Counter[object] = Counter()  # a service listed twice, with two keys, has two paces
        for provider in providers:
            service = type(provider), getattr(provider, "base_url", None), provider.proxy
            seen[service] += 1
            key = service, seen[service]
            health = self._services.get(key) or self._services.setdefault(key, Health())
            yield health.for_account(provider.account)
