"""What a client remembers about one provider: when to rest it, and how fast it may be asked."""

import time
from collections import deque

from web_tools.errors import (
    AuthError,
    BlockedError,
    DeadlineError,
    InvalidRequestError,
    MissingKeyError,
    QuotaError,
    RateLimitError,
    WebError,
)
from web_tools.providers.base import Rate

_LONG_RESTS: dict[type[WebError], float] = {QuotaError: 3600, BlockedError: 600, AuthError: 300}
_FIRST_SHORT_REST = 15
_LONGEST_SHORT_REST = 300
_LONGEST_REST = 86_400
_FAULTS_BEFORE_REST = 3
_SECONDS_FOR_A_PROBE = 5
_LATENCIES_KEPT = 20


class Health:
    """Lives on the loop thread, so it needs no lock."""

    def __init__(self) -> None:
        self.rest_reason: str | None = None
        self._rest_until = 0.0
        self._strikes = 0
        self._starts: deque[float] = deque()
        self._latencies: deque[float] = deque(maxlen=_LATENCIES_KEPT)

    @property
    def rest_left(self) -> float:
        return max(0.0, self._rest_until - time.monotonic())

    @property
    def usual_seconds(self) -> float | None:
        """The time within which nine in ten recent searches were answered."""
        return sorted(self._latencies)[len(self._latencies) * 9 // 10] if self._latencies else None

    def answered_in(self, seconds: float) -> None:
        self._latencies.append(seconds)

    def began(self) -> None:
        if self.rest_reason and not self.rest_left:  # one call probes; the others stay away
            self._rest_until = time.monotonic() + _SECONDS_FOR_A_PROBE

    def succeeded(self) -> None:
        self.rest_reason, self._rest_until, self._strikes = None, 0.0, 0

    def failed(self, error: WebError) -> None:
        """Rest for as long as the cause suggests."""
        if isinstance(error, InvalidRequestError | MissingKeyError):
            return  # these say nothing about the service
        self._strikes += 1
        rest = error.retry_after or _LONG_RESTS.get(type(error))
        if rest is None:
            if isinstance(error, RateLimitError | DeadlineError):
                rest = self._backoff(self._strikes - 1)
            elif self._strikes >= _FAULTS_BEFORE_REST:
                rest = self._backoff(self._strikes - _FAULTS_BEFORE_REST)
            else:
                return
        self.rest_reason = error.code
        self._rest_until = time.monotonic() + min(rest, _LONGEST_REST)

    @staticmethod
    def _backoff(repeats: int) -> float:
        return min(_FIRST_SHORT_REST * 2.0 ** min(repeats, 10), _LONGEST_SHORT_REST)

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
