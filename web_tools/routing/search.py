"""One search over a chain of providers: failover, hedging and fusion, inside a budget."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from web_tools.errors import DeadlineError
from web_tools.net.connections import Connections
from web_tools.net.http import Http
from web_tools.providers import Query, SearchProvider
from web_tools.results import SearchResults
from web_tools.routing.report import log_trail, total_failure
from web_tools.routing.rows import fuse, normalise
from web_tools.routing.turn import Member, Turn
from web_tools.trail import Attempt

Searcher = Member[SearchProvider]

_SLOW_FACTOR = 1.5
_EARLIEST_HEDGE = 0.5
# A provider that pacing would hold up for longer is passed over for one that is free.
_SHORT_PAUSE = 0.25
# A provider is disturbed for a mere hedge only if its rest is nearly over anyway.
_SHORT_REST = 30


@dataclass(frozen=True)
class SearchChain:
    """A client's search providers, in order, and the seconds that one search may take."""

    members: Sequence[Searcher]
    connections: Connections
    budget: float
    hedge: bool

    async def search(self, query: Query, *, fused: bool = False) -> SearchResults:
        """The first answer with a result or, if `fused`, all the answers merged."""
        narrowed = self.connections.guard.domains.narrow(query.include_domains)
        if narrowed != query.include_domains:
            query = replace(query, include_domains=narrowed)
        return await _Search(self, query, fused).run()


class _Search:
    def __init__(self, chain: SearchChain, query: Query, fused: bool) -> None:
        self._chain = chain
        self._query = query
        self._fused = fused
        self._started = time.monotonic()
        self._deadline = self._started + chain.budget
        # The resting go last, soonest awake first: they are the likeliest to answer.
        self._waiting = sorted(chain.members, key=lambda member: member.health.rest_left)
        self._running: dict[asyncio.Task[None], Turn[SearchProvider]] = {}
        self._turns: list[Turn[SearchProvider]] = []
        self._answers: dict[Searcher, SearchResults] = {}

    async def run(self) -> SearchResults:
        try:
            await self._race()
        finally:
            for task in self._running:
                task.cancel()
        if self._running:
            self._note_overtaken()
            await asyncio.wait(self._running, timeout=_SHORT_PAUSE)  # they close their sockets
        return self._conclude()

    async def _race(self) -> None:
        if self._fused:
            for member in self._awake():
                self._start(member)
        while not self._found or (self._fused and self._running):
            next_up = self._choose() if time.monotonic() < self._deadline else None
            delay = self._seconds_until_hedge() if next_up else math.inf
            if next_up and delay <= 0:
                self._start(next_up)
            elif self._running:
                done, _ = await asyncio.wait(
                    self._running,
                    timeout=None if delay == math.inf else delay,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                for task in done:
                    del self._running[task]
                    task.result()
            else:
                return

    @property
    def _found(self) -> bool:
        return any(self._answers.values())

    def _awake(self) -> list[Searcher]:
        return [member for member in self._waiting if not member.health.rest_left]

    def _choose(self) -> Searcher | None:
        """Who goes next: as a hedge while another runs, else as the one that is relied on."""
        # "Nothing found" is an answer, and no reason to wake anyone.
        candidates = self._awake() if self._answers else self._waiting
        if self._running:
            candidates = [
                member
                for member in candidates
                if not member.provider.charges and member.health.rest_left <= _SHORT_REST
            ]
        awake = [member for member in candidates if not member.health.rest_left]
        if len(awake) <= 1:
            return next(iter(awake or candidates), None)
        free = (member for member in awake if _pause(member, last_hope=False) <= _SHORT_PAUSE)
        return next(free, None) or min(awake, key=lambda member: _pause(member, last_hope=True))

    def _seconds_until_hedge(self) -> float:
        if self._running and (self._fused or not self._chain.hedge):
            return math.inf
        return max(map(_slow_from, self._running.values()), default=0) - time.monotonic()

    def _start(self, member: Searcher) -> None:
        self._waiting.remove(member)
        last_hope = not (self._fused or self._awake())
        turn = Turn(member, self._chain.connections, self._deadline, last_hope=last_hope)
        self._turns.append(turn)
        self._running[asyncio.create_task(self._take(turn))] = turn

    async def _take(self, turn: Turn[SearchProvider]) -> None:
        member = turn.member
        results = await turn.take(lambda http: self._ask(member.provider, http))
        if results is not None:
            self._answers[member] = results
            turn.outcome = "ok" if results else "empty"
            member.health.succeeded()
            if turn.tries == 1:
                member.health.answered_in(turn.ended - turn.started - turn.pause)
        elif turn.error and turn.tries and not self._cut_short(turn):
            member.health.failed(turn.error)

    async def _ask(self, provider: SearchProvider, http: Http) -> SearchResults:
        query = provider.with_defaults(self._query)
        if provider.max_snippet_chars:
            query = replace(query, max_snippet_chars=provider.max_snippet_chars)
        sent = await provider.search(query, http)
        results = normalise(sent, query, provider.name, self._chain.connections.guard.domains)
        return replace(results, ignored_filters=tuple(provider.ignored_filters(query)))

    def _cut_short(self, turn: Turn[SearchProvider]) -> bool:
        """Whether the budget ran out before the provider had had a fair chance."""
        return turn.ended >= self._deadline and turn.ended < _slow_from(turn) < math.inf

    def _note_overtaken(self) -> None:
        for turn in self._running.values():
            if _slow_from(turn) <= time.monotonic():
                turn.member.health.failed(DeadlineError("It was slower than is usual for it."))

    def _conclude(self) -> SearchResults:
        trail = self._trail()
        log_trail("search", trail)
        answers = [self._answers[m] for m in self._chain.members if m in self._answers]
        if not answers:
            errors = [turn.error for turn in self._turns if turn.error]
            errors += [DeadlineError("The budget was spent.") for _ in self._waiting]
            raise total_failure("search", errors, trail)
        if self._fused and self._found:
            results = fuse([results for results in answers if results], self._query.max_results)
        else:
            results = max(answers, key=lambda results: (bool(results), bool(results.answer)))
        return replace(results, attempts=trail)

    def _trail(self) -> tuple[Attempt, ...]:
        attempts = [
            turn.attempt(
                self._started, "another answered first" if turn.outcome == "cancelled" else None
            )
            for turn in self._turns
        ]
        furthest = max((turn.member.position for turn in self._turns), default=0)
        attempts += [
            member.passed_over(self._why_not(member))
            for member in self._waiting
            if member.position < furthest or self._fused or not self._found
        ]
        return tuple(sorted(attempts, key=lambda attempt: attempt.position))

    def _why_not(self, member: Searcher) -> str:
        if member.resting:
            return member.resting
        if time.monotonic() >= self._deadline:
            return f"the budget of {self._chain.budget:g} s was spent"
        if member.provider.charges and not _pause(member, last_hope=False):
            return "it charges, so it is not started as a hedge"
        return "paced, to stay under its rate limit"


def _pause(member: Searcher, *, last_hope: bool) -> float:
    return member.health.wait_to_keep(member.provider.pace(last_hope=last_hope))


def _slow_from(turn: Turn[SearchProvider]) -> float:
    """The moment from which a turn is slower than is usual for its provider."""
    patience = turn.member.provider.hedge_after
    if patience is None:
        return math.inf
    if usual := turn.member.health.usual_seconds:
        patience = max(_EARLIEST_HEDGE, usual * _SLOW_FACTOR)
    return turn.started + turn.pause + patience
