"""One search over a chain of providers: failover, hedging and fusion, inside a budget."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from web_tools.errors import DeadlineError, RateLimitError
from web_tools.models.results import SearchResults
from web_tools.net.connections import Connections
from web_tools.providers import Query, SearchProvider
from web_tools.routing.health import SlowError
from web_tools.routing.report import finish_trail, total_failure
from web_tools.routing.turn import Turn
from web_tools.search.candidates import Candidates, Searcher
from web_tools.search.paging import ask_for_pages
from web_tools.search.rows import fuse, with_notes_of

_SECONDS_TO_LOOK_AGAIN = 0.25  # at providers' health and pace, which other calls change
_SECONDS_TO_CLOSE_SOCKETS = 0.25
_QUEUE_FULL = (
    "Too many searches at once for its rate limit, which is no reason to ask a provider that "
    "charges. Wait, raise search_budget, or put that provider first."
)


@dataclass(frozen=True)
class SearchChain:
    """A client's search providers, in order, and the seconds that one search may take."""

    members: Sequence[Searcher]
    connections: Connections
    budget: float
    hedge: bool | Literal["all"]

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
        self._candidates = Candidates(chain.members, pays_for_speed=chain.hedge == "all")
        self._running: set[asyncio.Task[None]] = set()
        self._turns: list[Turn[SearchProvider]] = []
        self._slow_from: dict[Turn[SearchProvider], float] = {}  # of the turns still running
        self._answers: dict[Searcher, SearchResults] = {}

    async def run(self) -> SearchResults:
        try:
            if self._fused:
                await self._ask_all()
            while not self._found and (self._running or self._fail_over()):
                await self._wait_or_hedge()
        finally:
            for task in self._running:
                task.cancel()
        if self._running:
            for turn, slow_from in self._slow_from.items():
                _record_if_slow(turn, slow_from)
            await asyncio.wait(self._running, timeout=_SECONDS_TO_CLOSE_SOCKETS)
        return self._conclude()

    @property
    def _found(self) -> bool:
        return any(self._answers.values())

    @property
    def _out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    async def _ask_all(self) -> None:
        for member in self._candidates.ready:
            self._start(member)
        self._candidates.pass_over(self._candidates.waiting)
        await asyncio.gather(*self._running)
        self._running.clear()

    def _fail_over(self) -> bool:
        """Start the next provider, if there is one and time is left."""
        # "Nothing found" is an answer, and no reason to cut a cooldown short.
        member = self._candidates.next_fallback(even_in_cooldown=not self._answers)
        if member and not self._out_of_time:
            self._start(member)
            return True
        spent = f"the budget of {self._chain.budget:g} s was spent" if self._out_of_time else None
        self._candidates.pass_over(self._candidates.waiting, spent)
        return False

    async def _wait_or_hedge(self) -> None:
        """Wait for a turn to end; but once every running turn is slow, start one more."""
        now = time.monotonic()
        hedge_at = max(now, *self._slow_from.values()) if self._slow_from else math.inf
        timeout = None
        if self._chain.hedge and self._candidates.waiting and hedge_at < self._deadline:
            if hedge_at == now and (member := self._candidates.next_hedge()):
                self._start(member)
                return
            timeout = hedge_at - now or _SECONDS_TO_LOOK_AGAIN
        ended, self._running = await asyncio.wait(
            self._running, timeout=timeout, return_when=asyncio.FIRST_COMPLETED
        )
        for task in ended:
            task.result()

    def _start(self, member: Searcher) -> None:
        self._candidates.take(member)
        is_last = not (self._candidates.healthy or (self._fused and self._turns))
        turn = Turn(member, self._chain.connections, self._deadline, is_last=is_last)
        at_first = member.provider.hedge_after
        slow_after = math.inf if at_first is None else member.health.slow_after(at_first)
        self._slow_from[turn] = turn.asked + slow_after
        self._turns.append(turn)
        self._running.add(asyncio.create_task(self._take(turn)))

    async def _take(self, turn: Turn[SearchProvider]) -> None:
        member, paced = turn.member, bool(turn.pause)
        may_ask = await self._wait_in_queue(turn)
        results = await turn.record(self._ask(turn)) if may_ask else None
        slow_from = self._slow_from.pop(turn)
        if results is not None:
            self._answers[member] = results
            turn.outcome = "ok" if results else "empty"
            if not results and results.failed_engines:
                turn.detail = f"these engines failed: {', '.join(results.failed_engines)}"
            turn.detail = results.incomplete or turn.detail
            if turn.tries == 1 and not turn.asked_again:
                member.health.answered_in(turn.ended - turn.asked)
        elif not turn.error:
            turn.outcome, turn.detail = "skipped", member.cooldown_reason
        elif not turn.tries:
            self._note_full_queue(turn)
        elif turn.ended < self._deadline:
            turn.record_failure(turn.error)
        elif paced or turn is not self._turns[0]:  # it had only the end of the budget
            _record_if_slow(turn, slow_from)
        elif not turn.ended < slow_from < math.inf:  # else the budget is below its usual time
            turn.record_failure(turn.error)

    async def _wait_in_queue(self, turn: Turn[SearchProvider]) -> bool:
        """Wait out pacing. False as soon as the provider fails other calls, if another is left."""
        health = turn.member.health
        known_cause = health.cooldown_cause
        while turn.pause and turn.asked < self._deadline:
            await asyncio.sleep(min(turn.asked - time.monotonic(), _SECONDS_TO_LOOK_AGAIN))
            if health.cooldown_cause not in (None, known_cause) and self._candidates.healthy:
                return False
            turn.pause = max(0.0, turn.asked - time.monotonic())
        return True

    def _note_full_queue(self, turn: Turn[SearchProvider]) -> None:
        candidates = self._candidates
        candidates.queue_full.append(turn.member)
        if any(map(candidates.is_too_early_to_pay, candidates.healthy)):
            turn.error = RateLimitError(_QUEUE_FULL, retry_after=turn.pause)
            turn.detail = _QUEUE_FULL

    async def _ask(self, turn: Turn[SearchProvider]) -> SearchResults:
        allowance = self._slow_from[turn] - turn.asked

        def on_page() -> None:  # each page is slow, or not, by itself
            self._slow_from[turn] = time.monotonic() + allowance

        policy = self._chain.connections.guard.domains
        return await ask_for_pages(turn, self._query, policy, on_page)

    def _conclude(self) -> SearchResults:
        attempts = [turn.attempt(self._started) for turn in self._turns]
        trail = finish_trail("search", attempts + self._candidates.skipped())
        answers = [self._answers[m] for m in self._chain.members if m in self._answers]
        if not answers:
            errors = [turn.error for turn in self._turns if turn.error]
            if self._out_of_time:
                errors += [DeadlineError("The budget was spent.") for _ in self._candidates.waiting]
            raise total_failure("search", errors, trail)
        found = [results for results in answers if results]
        if not found:
            results = with_notes_of(answers, max(answers, key=lambda empty: bool(empty.answer)))
        elif self._fused:
            results = fuse(found, self._query.max_results)
        else:
            results = max(found, key=lambda results: bool(results.answer))
        return replace(results, attempts=trail)


def _record_if_slow(turn: Turn[SearchProvider], slow_from: float) -> None:
    if slow_from <= time.monotonic():
        turn.record_failure(SlowError("It was slower than is usual for it."))
