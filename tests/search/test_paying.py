"""A provider that charges is asked only after those before it have failed or found nothing."""

import asyncio
import random

import pytest

from tests.rig.scripted import HANG, after, client, outcomes, provider, together
from tests.rig.standins import KEY, StandIns
from web_tools import AuthError, BlockedError, RateLimitError, WebClient
from web_tools.providers import DuckDuckGo, Serper, duckduckgo

SOON = 0.03
PACE = (1, 0.3)  # just over the pause for which a provider is passed over


def paid(name="paid", *script, **settings):
    return provider(name, *script, api_key="paid-for", **settings)


def test_searches_in_a_row_wait_for_duckduckgo(monkeypatch):
    assert [DuckDuckGo().pace(is_last=last) for last in (False, True)] == [(1, 10), (1, 2)]
    monkeypatch.setattr(duckduckgo, "_FASTEST_RATE", (1, 0.02))
    with StandIns() as internet:
        web = WebClient(search=["duckduckgo", Serper(api_key=KEY)], network=internet)
        assert {web.search(f"query {n}").provider for n in range(10)} == {"duckduckgo"}


@pytest.mark.parametrize("key", [None, "paid-for"], ids=["free first", "paid first"])
async def test_parallel_searches_queue(key):
    answers = await together(client(provider("a", rate_limit=PACE, api_key=key), paid()), 2)
    assert [results.provider for results in answers] == ["a", "a"]


async def test_a_paced_provider_still_gives_way_to_a_free_one():
    web = client(provider("a", rate_limit=(1, 5)), paid(), provider("c"))
    _, second = await together(web, 2)
    assert outcomes(second) == ["skipped", "skipped", "ok"]
    assert "charges" in second.attempts[1].detail


async def test_a_full_queue_is_an_error_and_not_a_bill():
    spare = paid()
    _, error = await together(client(provider("a", rate_limit=(1, 60)), spare), 2)
    assert isinstance(error, RateLimitError)
    assert (outcomes(error), spare.queries) == (["rate_limited", "skipped"], [])
    assert "search_budget" in str(error)
    assert "charges" in error.attempts[1].detail


async def test_the_queue_of_a_provider_that_fails_moves_on_at_once():
    blocked = provider("a", after(0.05, BlockedError("No.")), rate_limit=(1, 4))
    answers = await together(client(blocked, paid()), 4)
    assert [outcomes(results)[0] for results in answers] == ["blocked", *["skipped"] * 3]
    assert ({results.provider for results in answers}, len(blocked.queries)) == ({"paid"}, 1)


@pytest.mark.parametrize("hedge_after", [SOON, None])
def test_a_turn_that_pacing_left_too_little_time_is_no_failure(hedge_after):
    free = provider("a", 0, HANG, 0, rate_limit=PACE, hedge_after=hedge_after)
    web = client(free, paid(), search_budget=0.9 if hedge_after else 0.4)
    web.search("q")
    with pytest.raises(Exception, match="timeout"):
        web.search("q")
    assert web.search("q").provider == "a"


def test_a_hang_that_takes_the_whole_budget_is_a_failure():
    web = client(provider("a", HANG), paid(), search_budget=0.05)
    with pytest.raises(Exception, match="timeout"):
        web.search("q")
    assert web.search("q").provider == "paid"


@pytest.mark.parametrize("key", [None, "paid-for"], ids=["free first", "paid first"])
def test_being_overtaken_is_no_failure(key):
    slow = provider("a", HANG, 0, hedge_after=SOON, api_key=key)
    spare = paid()
    web = client(slow, spare, provider("c", 0, 0, []))
    assert [web.search("q").provider for _ in range(3)] == ["c", "c", "a"]
    assert not spare.queries


def test_it_takes_over_after_a_failure_an_empty_answer_or_during_a_cooldown():
    web = client(provider("a", AuthError("No.")), provider("b", []), paid())
    trails = [outcomes(web.search("q")) for _ in range(2)]
    assert trails == [["auth", "empty", "ok"], ["skipped", "empty", "ok"]]


async def test_whatever_the_chain_none_is_paid_while_one_before_it_works():
    async def run(seed):
        dice = random.Random(seed)
        steps = [dice.choice([0, 0.02, 0.08, [], AuthError("No.")]) for _ in range(4)]
        chain = [
            provider(
                name,
                step,
                hedge_after=dice.choice([None, 0.01]),
                rate_limit=dice.choice([None, PACE, (2, 60)]),
                api_key=dice.choice([None, "paid-for"]),
            )
            for name, step in zip("abcd", steps, strict=True)
        ]
        web = client(*chain)
        for _ in range(2):
            await together(web, 2)
        works = [isinstance(step, int | float) for step in steps]
        behind = chain[works.index(True) + 1 :] if any(works) else []
        assert not [own.name for own in behind if own.charges and own.queries], seed

    await asyncio.gather(*map(run, range(60)))


def test_hedge_all_starts_one_that_charges_when_the_first_is_slow():
    slow, spare = paid("first", HANG, hedge_after=SOON), paid()
    web = client(slow, spare, hedge="all")
    trails = [outcomes(web.search("q")) for _ in range(2)]
    assert trails == [["cancelled", "ok"], ["skipped", "ok"]]
    quick, spare = paid("first", hedge_after=5), paid()
    assert client(quick, spare, hedge="all").search("q").provider == "first"
    assert not spare.queries
