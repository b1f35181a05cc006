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
_POLLS, _POLLS_FOR_A_GAP = 3, 7
_SHRUNK = 0.75


class Waiter:
    """Takes snapshots of a tab until it is done.

    Attributes:
        latest: The last snapshot.
    """

    def __init__(
        self, tab: Tab, activity: Activity, snapshot: Callable[[], Awaitable[Snapshot | None]]
    ) -> None:
        self.latest: Snapshot | None = None
        self._fullest: Snapshot | None = None
        self._tab, self._activity, self._snapshot = tab, activity, snapshot
        self._most_letters = self._scrolls = 0
        self._answers_seen = -1
        self._may_skip = True

    @property
    def taken_away(self) -> Snapshot | None:
        """An earlier snapshot, if the page has since lost much of its text."""
        best, now = self._fullest, self.latest
        if not (best and now) or now.letters_in_flow >= _SHRUNK * best.letters_in_flow:
            return None
        return None if best.is_stub and best.document != now.document else best

    async def until_done(self, has_left: Callable[[], object]) -> str | None:
        """Returns what the page was still doing at the end, if anything.

        Args:
            has_left: Whether the page has tried to go elsewhere, so that no text is due.
        """
        activity = self._activity
        while True:
            await activity.wait(self._seconds_to_wait, at_most=_SECONDS_BETWEEN_SNAPSHOTS)
            if (await self._tab.ask("settle") or self._has_news) and not await self.look():
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            elif not (self._is_busy or await self._step() or self._is_busy):
                is_silent = has_left() or time.monotonic() - activity.grew_at > _SECONDS_OF_SILENCE
                if not self._looks_unfinished or (is_silent and not activity.is_polling):
                    break
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        if self._scrolls == _MOST_SCROLLS:
            return "loading more as it was scrolled"
        if activity.is_unanswered or activity.is_polling:
            return "asking its server for more"
        return "showing a spinner" if self.latest and self.latest.has_placeholder else None

    async def look(self) -> bool:
        """Take a snapshot. False if the document was replaced meanwhile."""
        is_styled, before = not self._activity.is_unstyled, self.latest
        answers, self._answers_seen = self._activity.answers, -1
        if not (now := await self._snapshot()):
            return False
        self.latest, self._answers_seen = now, answers
        if before and now.document != before.document:
            self._most_letters = self._scrolls = 0
            self._may_skip &= before.is_stub  # else a page that reloads itself would never end
        elif before and self._scrolls:  # some pages put the part in view into their address
            now.url = before.url
        if now.letters > self._most_letters:
            self._most_letters = now.letters
            self._activity.text_grew()
        is_fullest = not self._fullest or now.letters_in_flow >= self._fullest.letters_in_flow
        if is_fullest and is_styled and now.has_text and not now.has_placeholder:
            self._fullest = now
        return True

    async def _step(self) -> bool:
        """Scroll on, or else run timers early. False if there is neither to do."""
        if self._scrolls < _MOST_SCROLLS and await self._tab.ask("scroll"):
            self._scrolls += 1
            return True
        return self._may_skip and await self._tab.ask("skip", self._most_polls)

    @property
    def _most_polls(self) -> float:
        """How often a timer may ask the server for nothing, and still be run early."""
        if self._looks_unfinished:
            return math.inf
        return _POLLS_FOR_A_GAP if self.latest and self.latest.has_gap else _POLLS

    @property
    def _has_news(self) -> bool:
        return self._answers_seen != self._activity.answers

    @property
    def _is_busy(self) -> bool:
        return self._has_news or self._seconds_to_wait() > 0

    @property
    def _looks_unfinished(self) -> bool:
        return not self.latest or self.latest.is_empty or self.latest.has_placeholder

    def _seconds_to_wait(self) -> float:
        page = self.latest
        if not page or page.is_empty:
            patience = math.inf
        elif page.has_placeholder or page.has_gap:
            patience = _SECONDS_FOR_A_REPLY_TO_A_GAP
        else:
            patience = _SECONDS_FOR_A_REPLY
        return self._activity.seconds_to_wait(patience, for_polls=self._looks_unfinished)
