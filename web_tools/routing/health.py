"""What a client remembers about one provider: when to rest it, and how fast it may be asked."""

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
_LONG_RESTS = ((QuotaError, 3600), (BlockedError, 600), (AuthError, 300))
_SHORT_RESTS = (15, 30, 60, 120, 300)
_LONGEST_REST = 86_400
_FAULTS_LET_PASS = 2
_SECONDS_FOR_A_PROBE = 5

_LATENCIES_KEPT = 20
_SLOW_FACTOR = 1.5
_LEAST_PATIENCE = 0.5
_MOST_EXTENSIONS = 2


class Health:
    """Lives on the loop thread, so it needs no lock.

    A call takes a ticket when it begins. One that began before the latest failure brings old
    news: its success ends no rest, and ten calls that fail together count as one failure.
    """

    def __init__(self) -> None:
        self.rest_cause: WebError | None = None
        self._rest_until = 0.0
        self._ticket = 0
        self._strikes = 0
        self._starts: deque[float] = deque()
        self._latencies: deque[float] = deque(maxlen=_LATENCIES_KEPT)

    @property
    def rest_left(self) -> float:
        return max(0.0, self._rest_until - time.monotonic())

    @property
    def may_be_woken(self) -> bool:
        """False while the service itself has turned us away, or has said how long to wait."""
        cause = self.rest_cause
        return not (self.rest_left and cause) or (cause.transient and not cause.retry_after)

    def began(self) -> int:
        if self.rest_cause and not self.rest_left:  # one call probes; the others stay away
            self._rest_until = time.monotonic() + _SECONDS_FOR_A_PROBE
        return self._ticket

    def succeeded(self, ticket: int) -> None:
        if ticket == self._ticket:
            self.rest_cause, self._rest_until, self._strikes = None, 0.0, 0

    def failed(self, ticket: int, error: WebError) -> None:
        if isinstance(error, _NOT_THE_SERVICE):
            return
        is_news = ticket == self._ticket
        if is_news:
            self._ticket += 1
            self._strikes += 1
        rest = self._rest_after(error)
        if rest and (is_news or rest > self.rest_left):
            self.rest_cause, self._rest_until = error, time.monotonic() + rest

    def _rest_after(self, error: WebError) -> float:
        """As long as the cause suggests."""
        if error.retry_after:
            return min(error.retry_after, _LONGEST_REST)
        for kind, seconds in _LONG_RESTS:
            if isinstance(error, kind):
                return seconds
        let_pass = 0 if isinstance(error, RateLimitError | DeadlineError) else _FAULTS_LET_PASS
        rests = (0,) * let_pass + _SHORT_RESTS
        return rests[min(max(self._strikes, 1), len(rests)) - 1]

    def answered_in(self, seconds: float) -> None:
        self._latencies.append(seconds)

    def patience(self, until_known: float) -> float:
        """Seconds after which a search is slower than is usual for this provider.

        It grows with failures in a row. Else a provider that has merely become slower would be
        overtaken every time, and its new speed never learnt.
        """
        seconds = until_known
        if self._latencies:
            nine_in_ten = sorted(self._latencies)[len(self._latencies) * 9 // 10]
            seconds = max(_LEAST_PATIENCE, nine_in_ten * _SLOW_FACTOR)
        return seconds * _SLOW_FACTOR ** min(self._strikes, _MOST_EXTENSIONS)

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
