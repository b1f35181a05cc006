"""What a page is still waiting for from the network."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from web_tools.providers.browser.tab import Event, Tab

_AWAITED = ("Document", "Script", "Stylesheet", "XHR", "Fetch", "EventSource")
_SHAPE_THE_PAGE = ("Document", "Stylesheet")
_SECONDS_FOR_THE_NEXT_MESSAGE = 0.6
_REPEATS_OF_A_POLL = 3
_NUMBERS = re.compile(r"\d+")


@dataclass
class _Wait:
    """For a reply, or for a stream's next message. Requests that are alike share a `key`."""

    key: int
    kind: str
    since: float
    is_repeat: bool
    has_answer: bool = False


class Activity:
    """Follows a tab's requests. What repeats while the text does not grow is polling.

    Attributes:
        events: How many requests have ended and messages have come.
    """

    def __init__(self, tab: Tab, max_bytes: int, on_too_large: Callable[[], None]) -> None:
        self.events = 0
        self._max_bytes, self._on_too_large = max_bytes, on_too_large
        self._waits: dict[str, _Wait] = {}
        self._answered = Counter[int]()
        self._sizes = Counter[str]()
        self._changed = asyncio.Event()
        for name, handler in {
            "requestWillBeSent": self._requested,
            "dataReceived": self._received,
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
        return any(count >= _REPEATS_OF_A_POLL for count in self._answered.values())

    @property
    def is_unanswered(self) -> bool:
        """Whether a request is still open. Streams are meant to be."""
        return any(wait.kind not in ("WebSocket", "EventSource") for wait in self._waits.values())

    @property
    def is_unstyled(self) -> bool:
        return any(wait.kind in _SHAPE_THE_PAGE for wait in self._waits.values())

    def text_grew(self) -> None:
        self._answered.clear()

    def seconds_to_wait(self, patience: float, *, for_polls: bool) -> float:
        """How long until nothing is worth waiting for, if each reply gets `patience` seconds."""
        ends = [
            wait.since + (_SECONDS_FOR_THE_NEXT_MESSAGE if wait.has_answer else patience)
            for wait in self._waits.values()
            if for_polls or not wait.is_repeat
        ]
        return max(0, max(ends, default=0) - time.monotonic())

    async def wait(self, left: Callable[[], float], at_most: float) -> None:
        """Until no seconds are `left`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                while seconds := left():
                    self._changed.clear()
                    with suppress(TimeoutError):
                        async with asyncio.timeout(seconds):
                            await self._changed.wait()

    def _expect(self, name: str, key: int, kind: str, *, has_answer: bool = False) -> None:
        is_repeat = self._answered[key] >= _REPEATS_OF_A_POLL and kind in (
            "XHR",
            "Fetch",
            "WebSocket",
            "EventSource",
        )
        self._waits[name] = _Wait(key, kind, time.monotonic(), is_repeat, has_answer)

    def _requested(self, event: Event) -> None:
        request, kind = event["request"], event.get("type", "")
        # A worker's script has no loader, and only the worker is told of its end.
        if kind in _AWAITED and event["loaderId"]:
            key = hash(_NUMBERS.sub("", request["url"] + request.get("postData", "")))
            self._expect(
                event["requestId"], key if kind != "Script" else hash(request["url"]), kind
            )

    def _received(self, event: Event) -> None:
        name = event["requestId"]
        self._sizes[name] += event["dataLength"]  # after decompression
        if self._sizes[name] > self._max_bytes:
            self._on_too_large()
        if (wait := self._waits.get(name)) and wait.kind != "EventSource":
            wait.since = time.monotonic()

    def _ended(self, event: Event) -> None:
        self._sizes.pop(event["requestId"], None)
        if wait := self._waits.pop(event["requestId"], None):
            self._count(wait.key)

    def _message_sent(self, event: Event) -> None:
        self._expect(event["requestId"], hash(event["requestId"]), "WebSocket")

    def _message_came(self, event: Event) -> None:
        name = event["requestId"]
        self._count(hash(name))
        self._expect(name, hash(name), "WebSocket", has_answer=True)

    def _count(self, key: int) -> None:
        self._answered[key] += 1
        self.events += 1
        self._changed.set()

    def _navigated(self, event: Event) -> None:
        if "parentId" not in event["frame"]:
            current = event["frame"]["loaderId"]
            self._waits = {name: wait for name, wait in self._waits.items() if name == current}
            self._answered.clear()
