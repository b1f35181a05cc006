"""What a client remembers about one provider: its cooldown, its usual speed and its pace."""

import time
from collections import deque

from web_tools.errors import (
    AuthError,
    BlockedError,
    ConfigError,
    DeadlineError,
    InvalidRequestError,
    MissingKeyError,
    QuotaError,
    RateLimitError,
    RefusedError,
    WebError,
)
from web_tools.providers.base import Rate

_NOT_THE_SERVICE = (ConfigError, InvalidRequestError, MissingKeyError, RefusedError)
_LONG_COOLDOWNS = ((QuotaError, 3600), (BlockedError, 600), (AuthError, 300))
_SHORT_COOLDOWNS = (15, 30, 60, 120, 300)
_LONGEST_COOLDOWN = 86_400
_FAULTS_BEFORE_A_COOLDOWN = 2
_SECONDS_FOR_A_PROBE = 5

_LATENCIES_KEPT = 20
_SLOW_FACTOR = 1.5
_NEVER_SLOW_UNDER = 0.5
_MOST_EXTENSIONS = 2


class SlowError(DeadlineError):
    """A search was given up as slow before its timeout. That is no failure, so no cooldown."""


class Health:
    """Lives on the loop thread, so it needs no lock.

    Each failure starts a new generation, and a call belongs to the one in which it began. So a
    success that was already under way ends no cooldown, and calls that fail together count once.
    """

    def __init__(self) -> None:
        self.cooldown_cause: WebError | None = None
        self._cooldown_until = 0.0
        self._slow_until = 0.0
        self._generation = 0
        self._failures = 0
        self._starts: deque[float] = deque()
        self._latencies: deque[float] = deque(maxlen=_LATENCIES_KEPT)

    @property
    def cooldown_left(self) -> float:
        return max(0.0, self._cooldown_until - time.monotonic())

    @property
    def slow_left(self) -> float:
        """Seconds for which other providers go first, after a `SlowError`."""
        return max(0.0, self._slow_until - time.monotonic())

    @property
    def may_be_asked(self) -> bool:
        """False while the service itself has refused us, or has said how long to wait."""
        cause = self.cooldown_cause
        return not (self.cooldown_left and cause) or (cause.transient and not cause.retry_after)

    def began(self) -> int:
        """The generation of a call that begins now. One call probes; the others stay away."""
        if self.cooldown_cause and not self.cooldown_left:
            self._cooldown_until = time.monotonic() + _SECONDS_FOR_A_PROBE
        if self._slow_until and not self.slow_left:
            self._slow_until = time.monotonic() + _SECONDS_FOR_A_PROBE
        return self._generation

    def succeeded(self, generation: int) -> None:
        if generation == self._generation:
            self.cooldown_cause, self._failures = None, 0
            self._cooldown_until = self._slow_until = 0.0

    def failed(self, generation: int, error: WebError) -> None:
        if isinstance(error, _NOT_THE_SERVICE):
            return
        is_current = generation == self._generation
        if is_current:
            self._generation += 1
            self._failures += 1
        cooldown = self._cooldown_after(error)
        if isinstance(error, SlowError):
            self._slow_until = time.monotonic() + cooldown
        elif cooldown and (is_current or cooldown > self.cooldown_left):
            self.cooldown_cause, self._cooldown_until = error, time.monotonic() + cooldown

    def _cooldown_after(self, error: WebError) -> float:
        """As long as the cause suggests."""
        if error.retry_after:
            return min(error.retry_after, _LONGEST_COOLDOWN)
        for kind, seconds in _LONG_COOLDOWNS:
            if isinstance(error, kind):
                return seconds
        at_once = isinstance(error, RateLimitError | DeadlineError)
        cooldowns = (0,) * (0 if at_once else _FAULTS_BEFORE_A_COOLDOWN) + _SHORT_COOLDOWNS
        return cooldowns[min(max(self._failures, 1), len(cooldowns)) - 1]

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
        return seconds * _SLOW_FACTOR ** min(self._failures, _MOST_EXTENSIONS)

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
