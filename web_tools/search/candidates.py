"""Who is asked next in one search, and why anyone was passed over."""

from collections.abc import Iterable, Sequence

from web_tools.models.trail import Attempt
from web_tools.providers import SearchProvider
from web_tools.routing.turn import Member

Searcher = Member[SearchProvider]

# A provider that pacing would hold up for longer is passed over for one that is free.
_SHORT_PAUSE = 0.25


class Candidates:
    """The providers that one search has not asked yet."""

    def __init__(self, members: Sequence[Searcher]) -> None:
        self.waiting = list(members)
        self._passed_over: dict[Searcher, str] = {}

    @property
    def healthy(self) -> list[Searcher]:
        return [member for member in self.waiting if not member.cooldown_reason]

    @property
    def ready(self) -> list[Searcher]:
        return [member for member in self.healthy if not _is_paced(member)]

    def next_to_rely_on(self, *, wake: bool) -> Searcher | None:
        """The likeliest to answer soon. A resting one comes last, and only if we may `wake` it."""
        return _likeliest(self.waiting if wake else self.healthy)

    def next_hedge(self) -> Searcher | None:
        """A hedge is a guess, so it must cost neither money nor a service's goodwill."""
        return _likeliest(
            member
            for member in self.waiting
            if member.health.may_be_asked and not (member.provider.charges or _is_paced(member))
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
    def rank(member: Searcher) -> tuple[float, bool, float]:
        paced = _is_paced(member)
        return member.health.cooldown_left, paced, paced * _pause(member, is_last=True)

    return min(members, key=rank, default=None)  # among equals, the first in the chain


def _why_not(member: Searcher) -> str:
    if _is_paced(member):
        return "paced, to stay under its rate limit"
    return "it charges, so it is not started as a hedge"


def _is_paced(member: Searcher) -> bool:
    return _pause(member, is_last=False) > _SHORT_PAUSE


def _pause(member: Searcher, *, is_last: bool) -> float:
    return member.health.wait_to_keep(member.provider.pace(is_last=is_last))
