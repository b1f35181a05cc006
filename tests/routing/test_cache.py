"""Single flight and the cache."""

import asyncio
import time

import pytest

from tests.rig.scripted import HANG, after, outcomes, provider
from tests.rig.waiting import wait_until
from web_tools import AuthError, WebClient


async def test_identical_calls_in_flight_are_made_once():
    own = provider("p", 0.1)
    web = WebClient(search=own, cache_seconds=0)
    answers = await asyncio.gather(*(web.asearch("q") for _ in range(3)))
    assert [outcomes(answer) for answer in answers] == [["ok"], ["cached"], ["cached"]]
    assert "in flight" in answers[1].attempts[0].detail
    assert len(own.queries) == 1


async def test_a_failure_is_shared_but_not_kept():
    web = WebClient(search=provider("p", after(0.1, AuthError("No.")), 0))
    answers = await asyncio.gather(web.asearch("q"), web.asearch("q"), return_exceptions=True)
    assert [answer.code for answer in answers] == ["auth", "auth"]
    assert await web.asearch("q")


async def test_a_shared_call_ends_only_when_its_last_caller_leaves():
    own = provider("p", 0.2, HANG)
    web = WebClient(search=own)
    leaving, staying = asyncio.wait_for(web.asearch("q"), 0.05), web.asearch("q")
    left, results = await asyncio.gather(leaving, staying, return_exceptions=True)
    assert isinstance(left, TimeoutError)
    assert (results.provider, own.cancelled) == ("p", [])
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(web.asearch("other"), 0.05)
    wait_until(lambda: own.cancelled)


def test_the_cache_answers_a_repeat_and_the_trail_says_so():
    web = WebClient(search=[provider("a", AuthError("No.")), provider("b")])
    first, again = web.search("some words"), web.search(" some  words\n")
    assert list(again) == list(first)
    assert [(a.provider, a.outcome, a.tries) for a in again.attempts] == [("b", "cached", 0)]


@pytest.mark.parametrize("option", [{"max_results": 3}, {"news": True}, {"fuse": True}])
def test_another_option_is_another_search(option):
    web = WebClient(search=provider("p"))
    web.search("q")
    assert outcomes(web.search("q", **option)) == ["ok"]


def test_fresh_goes_past_the_cache_and_renews_it():
    web = WebClient(search=provider("p", ["https://old.example/"], ["https://new.example/"]))
    answers = [web.search("q", fresh=fresh)[0].url for fresh in (False, True, False)]
    assert answers == ["https://old.example/", "https://new.example/", "https://new.example/"]


def test_an_empty_result_is_not_kept():
    web = WebClient(search=provider("p", [], 0))
    assert [len(web.search("q")) for _ in range(2)] == [0, 1]


def test_the_cache_is_short_and_bounded():
    web = WebClient(search=provider("p"), cache_seconds=0.02)
    web.search("q")
    time.sleep(0.03)
    assert outcomes(web.search("q")) == ["ok"]
    web = WebClient(search=provider("p"))
    for number in range(300):
        web.search(f"q{number}")
    assert [outcomes(web.search(query)) for query in ("q0", "q299")] == [["ok"], ["cached"]]
