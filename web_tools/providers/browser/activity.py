"""What a page is still waiting for from the network."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from web_tools.providers.browser.tab import Event, Tab

_FILES = ("Document", "Stylesheet", "Script", "Image")
_STREAMS = ("EventSource", "WebSocket")
_AWAITED = (*_FILES, *_STREAMS, "XHR", "Fetch")
_SHAPE_THE_PAGE = ("Document", "Stylesheet")
_SECONDS_FOR_A_SECOND_MESSAGE = 1
_SECONDS_FOR_A_LATER_MESSAGE = 2
_ROUNDS_OF_A_POLL = 3
_MOST_ROUNDS = 10
_NUMBERS = re.compile(r"\d+")


@dataclass
class _Wait:
    """For a reply, or for a stream's next message.

    Attributes:
        key: The same for requests that differ only in their numbers.
        rounds: How many with that key were answered in a row before it.
        seconds: How long it is waited for, if not as long as a reply.
    """

    key: int
    kind: str
    since: float
    rounds: int
    seconds: float | None


class Activity:
    """Follows a tab's requests. What repeats while the text does not grow is polling.

    Attributes:
        answers: How many replies and messages have come, apart from polls.
        grew_at: When the text last grew.
    """

    def __init__(self, tab: Tab, max_bytes: int, on_too_large: Callable[[], None]) -> None:
        self.answers = 0
        self.grew_at = time.monotonic()
        self._max_bytes, self._on_too_large = max_bytes, on_too_large
        self._waits: dict[str, _Wait] = {}
        self._rounds = Counter[int]()
        self._sizes = Counter[str]()
        self._changed = asyncio.Event()
        for name, handler in {
            "requestWillBeSent": self._requested,
            "dataReceived": self.received,
            "loadingFinished": self._ended,
            "loadingFailed": self._ended,
            "eventSourceMessageReceived": self._message_came,
            "webSocketCreated": self._message_sent,
            "webSocketFrameSent": self._message_sent,
            "webSocketFrameReceived": self._message_came,
            "webSocketClosed": self._ended,
        }.items():
            tab.on(f"Network.{name}", handler)
        tab.on("Page.frameNavigated", self._navigated)

    @property
    def is_polling(self) -> bool:
        return any(count >= _ROUNDS_OF_A_POLL for count in self._rounds.values())

    @property
    def is_unanswered(self) -> bool:
        """Whether a request is still open. Streams are meant to be."""
        return any(wait.kind not in _STREAMS for wait in self._waits.values())

    @property
    def is_unstyled(self) -> bool:
        return any(wait.kind in _SHAPE_THE_PAGE for wait in self._waits.values())

    def text_grew(self) -> None:
        self.grew_at = time.monotonic()
        self._rounds.clear()
        for wait in self._waits.values():
            wait.rounds = 0

    def seconds_to_wait(self, patience: float, *, for_polls: bool) -> float:
        """How long until nothing is worth waiting for, if each reply gets `patience` seconds."""
        ends = [0.0]
        for wait in self._waits.values():
            end = wait.since + (wait.seconds or patience)
            if for_polls or wait.rounds < _ROUNDS_OF_A_POLL:
                ends.append(end)
            elif wait.rounds < _MOST_ROUNDS:
                ends.append(min(end, self.grew_at + patience))
        return max(0, max(ends) - time.monotonic())

    async def wait(self, left: Callable[[], float], at_most: float) -> None:
        """Until no seconds are `left`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                while seconds := left():
                    self._changed.clear()
                    with suppress(TimeoutError):
                        async with asyncio.timeout(seconds):
                            await self._changed.wait()

    def _expect(self, name: str, key: int, kind: str, seconds: float | None = None) -> None:
        self._waits[name] = _Wait(key, kind, time.monotonic(), self._rounds[key], seconds)

    def _requested(self, event: Event) -> None:
        name, request, kind = event["requestId"], event["request"], event.get("type", "")
        # A worker's script has no loader, and only the worker is told of its end.
        if kind in _AWAITED and event["loaderId"]:
            alike = _NUMBERS.sub("", request["url"] + request.get("postData", ""))
            self._expect(name, hash(name if kind in _FILES else alike), kind)

    def received(self, event: Event) -> None:
        """Count a piece of a body."""
        name = event["requestId"]
        self._sizes[name] += event["dataLength"]  # after decompression
        if self._sizes[name] > self._max_bytes:
            self._on_too_large()
        if (wait := self._waits.get(name)) and wait.kind not in _STREAMS:
            wait.since = time.monotonic()

    def _ended(self, event: Event) -> None:
        self._sizes.pop(event["requestId"], None)
        self._answered(event["requestId"])

    def _message_sent(self, event: Event) -> None:
        self._expect(event["requestId"], hash(event["requestId"]), "WebSocket")

    def _message_came(self, event: Event) -> None:
        name = event["requestId"]
        is_first = not ((wait := self._answered(name)) and wait.seconds)
        seconds = _SECONDS_FOR_A_SECOND_MESSAGE if is_first else _SECONDS_FOR_A_LATER_MESSAGE
        self._expect(name, hash(name), "WebSocket", seconds)

    def _answered(self, name: str) -> _Wait | None:
        if wait := self._waits.pop(name, None):
            self._rounds[wait.key] = max(self._rounds[wait.key], wait.rounds + 1)
            self.answers += wait.rounds < _ROUNDS_OF_A_POLL
            self._changed.set()
        return wait

    def _navigated(self, event: Event) -> None:
        if "parentId" not in event["frame"]:
            own = event["frame"]["loaderId"]
            self._waits = {name: wait for name, wait in self._waits.items() if name == own}
            self.text_grew()
