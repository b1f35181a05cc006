"""Who is asked next in one search, and why anyone was passed over."""

import math
from collections.abc import Iterable, Sequence

from web_tools.models.trail import Attempt
from web_tools.providers import SearchProvider
from web_tools.routing.turn import Member

Searcher = Member[SearchProvider]

# A provider that pacing would hold up for longer gives way to one that costs nothing.
_SHORT_PAUSE = 0.25


class Candidates:
    """The providers that one search has not asked yet.

    Args:
        pays_for_speed: Whether a slow provider is reason enough to ask one that charges.

    Attributes:
        queue_full: Those that were chosen, but that pacing could not fit into the budget.
    """

    def __init__(self, members: Sequence[Searcher], *, pays_for_speed: bool) -> None:
        self._pays_for_speed = pays_for_speed
        self.waiting = list(members)
        self.queue_full: list[Searcher] = []
        self._passed_over: dict[Searcher, str] = {}

    @property
    def healthy(self) -> list[Searcher]:
        return [member for member in self.waiting if not member.cooldown_reason]

    @property
    def ready(self) -> list[Searcher]:
        return [m for m in self.healthy if not (m.health.slow_left or _is_paced(m))]

    def next_fallback(self, *, even_in_cooldown: bool) -> Searcher | None:
        """The likeliest to answer soon, of those that may be asked now."""
        members = self.waiting if even_in_cooldown else self.healthy
        return _likeliest(m for m in members if not self.is_too_early_to_pay(m))

    def next_hedge(self) -> Searcher | None:
        """A hedge is a guess, so it must not risk a block, nor cost money unasked."""
        return _likeliest(
            member
            for member in self.waiting
            if member.health.may_be_asked and not _is_paced(member)
            if self._pays_for_speed or not member.provider.charges
        )

    def is_too_early_to_pay(self, member: Searcher) -> bool:
        """Whether `member` charges, and one before it has neither failed nor been asked."""
        return member.provider.charges and any(
            other.position < member.position and not other.cooldown_reason
            for other in (*self.waiting, *self.queue_full)
            if not (self._pays_for_speed and other.health.slow_left)
        )

    def take(self, chosen: Searcher) -> None:
        """Take `chosen` out of the line, and note why those ahead of it were not."""
        self.pass_over(self.waiting[: self.waiting.index(chosen)])
        self.waiting.remove(chosen)

    def pass_over(self, members: Iterable[Searcher], otherwise: str | None = None) -> None:
        for member in members:
            reason = member.cooldown_reason or otherwise or _why_not(member)
            self._passed_over.setdefault(member, reason)

    def skipped(self) -> list[Attempt]:
        return [m.skipped_because(why) for m, why in self._passed_over.items() if m in self.waiting]


def _likeliest(members: Iterable[Searcher]) -> Searcher | None:
    def rank(member: Searcher) -> tuple[float, float, bool, float]:
        health, paced = member.health, _is_paced(member)
        return health.cooldown_left, health.slow_left, paced, paced * _pause(member, is_last=True)

    return min(members, key=rank, default=None)  # among equals, the first in the chain


def _why_not(member: Searcher) -> str:
    if left := member.health.slow_left:
        return f"it was slow, so others go first for {math.ceil(left)} s more"
    if _is_paced(member):
        return "paced, to stay under its rate limit"
    return "it charges, and one before it has not failed"


def _is_paced(member: Searcher) -> bool:
    return _pause(member, is_last=False) > _SHORT_PAUSE


def _pause(member: Searcher, *, is_last: bool) -> float:
    return member.health.wait_to_keep(member.provider.pace(is_last=is_last))
