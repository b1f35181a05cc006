"""When a page is done: its requests are answered, its text is still, and no step brings more."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from web_tools.providers.browser.activity import Activity
from web_tools.providers.browser.tab import Snapshot, Tab

_SECONDS_FOR_A_REPLY = 4
_SECONDS_FOR_A_REPLY_TO_A_GAP = 10
_SECONDS_OF_SILENCE = 3  # for a page that looks unfinished, and waits for nothing that shows
_SECONDS_BETWEEN_SNAPSHOTS = 0.5
_SECONDS_BETWEEN_LOOKS = 0.1
_MOST_SCROLLS = 12
_LETTERS_OF_A_SHELL = 40
_LETTERS_OF_A_TEXT = 200
_SHRUNK = 0.75


class Waiter:
    """Takes snapshots of a tab until it is done.

    Attributes:
        latest: The last snapshot.
        fullest: An earlier one, if the page has since taken much of its text away.
    """

    def __init__(
        self, tab: Tab, activity: Activity, snapshot: Callable[[], Awaitable[Snapshot | None]]
    ) -> None:
        self.latest: Snapshot | None = None
        self._fullest: Snapshot | None = None
        self._tab, self._activity, self._snapshot = tab, activity, snapshot
        self._most_letters = self._scrolls = 0
        self._grew_at = time.monotonic()

    @property
    def fullest(self) -> Snapshot | None:
        best, now = self._fullest, self.latest.letters_in_flow if self.latest else 0
        return best if best and now < _SHRUNK * best.letters_in_flow else None

    async def until_done(self) -> str | None:
        """Returns what the page was still doing when it was left, if anything."""
        tab, activity = self._tab, self._activity
        events = -1
        while True:
            await activity.wait(self._seconds_to_wait, at_most=_SECONDS_BETWEEN_SNAPSHOTS)
            if await tab.ask("settle") or events != activity.events:
                events = activity.events
                if not await self.look():
                    events = -1
                    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                    continue
            if self._seconds_to_wait() or events != activity.events:
                continue
            if self._scrolls < _MOST_SCROLLS and await tab.ask("scroll"):
                self._scrolls += 1
                continue
            if await tab.ask("skip", self._looks_unfinished):
                continue
            if not self._looks_unfinished or (
                time.monotonic() - self._grew_at > _SECONDS_OF_SILENCE and not activity.is_polling
            ):
                break
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        if self._scrolls == _MOST_SCROLLS:
            return "loading more as it was scrolled"
        if activity.is_unanswered or activity.is_polling:
            return "asking its server for more"
        return (
            "showing that it was loading" if self.latest and self.latest.has_placeholder else None
        )

    async def look(self) -> bool:
        """Take a snapshot. False if the document was replaced meanwhile."""
        is_styled = not self._activity.is_unstyled
        if not (now := await self._snapshot()):
            return False
        if not self.latest or now.document != self.latest.document:
            self._most_letters = self._scrolls = 0
        elif self._scrolls:  # some pages put the part that is in view into their address
            now.url = self.latest.url
        self.latest = now
        if now.letters > self._most_letters:
            self._most_letters, self._grew_at = now.letters, time.monotonic()
            self._activity.text_grew()
        most = self._fullest.letters_in_flow if self._fullest else _LETTERS_OF_A_TEXT
        if is_styled and not self._looks_unfinished and now.letters_in_flow >= most:
            self._fullest = now
        return True

    @property
    def _is_empty(self) -> bool:
        page = self.latest
        return not page or not page.is_loaded or page.letters < _LETTERS_OF_A_SHELL

    @property
    def _looks_unfinished(self) -> bool:
        return self._is_empty or bool(self.latest and self.latest.has_placeholder)

    def _seconds_to_wait(self) -> float:
        if self._is_empty:
            patience = math.inf
        elif self._looks_unfinished or (self.latest and self.latest.has_gap):
            patience = _SECONDS_FOR_A_REPLY_TO_A_GAP
        else:
            patience = _SECONDS_FOR_A_REPLY
        return self._activity.seconds_to_wait(patience, for_polls=self._looks_unfinished)
