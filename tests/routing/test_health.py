"""Hedging, cooldowns and pacing."""

import time
from collections import Counter
from types import SimpleNamespace

import pytest

from tests.rig.scripted import HANG, after, client, outcomes, provider, together
from tests.rig.server import hang
from tests.rig.standins import StandIns
from web_tools import (
    AllFailedError,
    AuthError,
    BadReplyError,
    InvalidRequestError,
    QuotaError,
    RateLimitError,
    WebClient,
)
from web_tools.providers import MiniMax, SearXNG
from web_tools.routing import health

SOON = 0.03


@pytest.fixture
def pass_time(monkeypatch):
    """Moves the clock that cooldowns are measured by."""
    skipped = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(skipped))
    monkeypatch.setattr(health, "time", clock)
    return skipped.append


def test_a_hanging_provider_is_overtaken_cancelled_and_then_passed_over():
    hanging = provider("a", HANG, hedge_after=SOON)
    web = client(hanging, provider("b"))
    assert outcomes(web.search("q")) == ["cancelled", "ok"]
    assert hanging.cancelled
    assert outcomes(web.search("q")) == ["skipped", "ok"]


def test_a_slow_provider_can_still_win_and_its_hedge_has_not_failed():
    web = client(provider("a", 0.1, AuthError("No."), hedge_after=SOON), provider("b", HANG, 0))
    assert outcomes(web.search("q")) == ["ok", "cancelled"]
    assert outcomes(web.search("q")) == ["auth", "ok"]


def test_a_hedge_that_fails_or_hangs_brings_in_the_next():
    chain = [provider(name, HANG, hedge_after=SOON) for name in "ab"]
    web = client(*chain, provider("c", AuthError("No.")), provider("d"))
    assert outcomes(web.search("q")) == ["cancelled", "cancelled", "auth", "ok"]


def test_slow_means_slower_than_is_usual_for_it():
    web = client(provider("a", 0, HANG, hedge_after=60), provider("b"))
    web.search("q")
    assert outcomes(web.search("q")) == ["cancelled", "ok"]


def test_a_provider_that_is_always_a_little_slow_wins_its_place_back(pass_time):
    web = client(provider("a", 0.17, hedge_after=0.1), provider("b"))
    winners = []
    for _ in range(4):
        winners.append(web.search("q").provider)
        pass_time(300)
    assert (winners[0], winners[-1]) == ("b", "a")


@pytest.mark.parametrize(
    ("first", "second", "settings"),
    [
        ({"hedge_after": SOON}, {}, {"hedge": False}),
        ({"hedge_after": None}, {}, {}),
        ({"hedge_after": SOON}, {"api_key": "paid-for"}, {}),
    ],
    ids=["turned off", "slow by nature", "the next one charges"],
)
def test_no_hedge(first, second, settings):
    web = client(provider("a", 0.1, **first), provider("b", **second), **settings)
    assert outcomes(web.search("q")) == ["ok"]


def test_a_model_turn_and_a_pass_over_servers_are_slow_by_nature():
    servers = ["http://a.example", "http://b.example"]
    assert MiniMax().hedge_after is SearXNG(base_urls=servers).hedge_after is None


def test_a_paid_provider_is_passed_over_as_a_hedge_but_still_takes_over():
    paid = provider("paid", api_key="paid-for")
    results = client(provider("a", HANG, hedge_after=SOON), paid, provider("c")).search("q")
    assert "charges" in results.attempts[1].detail
    assert not paid.queries
    web = client(provider("a", HANG, hedge_after=SOON, timeout=0.1), paid)
    assert outcomes(web.search("q")) == ["timeout", "ok"]


def test_a_provider_that_said_to_wait_is_no_hedge():
    limited = provider("a", RateLimitError("Slow down.", retry_after=10))
    web = client(limited, provider("b", 0.05, hedge_after=0.01))
    assert outcomes(web.search("q")) == ["rate_limited", "ok"]
    assert len(limited.queries) == 1


@pytest.mark.parametrize(
    ("step", "seconds"),
    [
        (RateLimitError("Slow down.", retry_after=1800), 1800),
        (RateLimitError("Slow down."), 15),
        (QuotaError("Spent."), 3600),
        (AuthError("No."), 300),
        (HANG, 15),
    ],
)
def test_a_cooldown_lasts_as_long_as_the_cause_suggests(step, seconds, pass_time):
    web = client(provider("a", step, 0, timeout=0.05), provider("b"))
    cause = web.search("q").attempts[0].outcome
    pass_time(seconds - 2)
    assert web.search("q").attempts[0].detail.endswith(f"s more after {cause}")
    pass_time(2)
    assert [web.search("q").provider for _ in range(2)] == ["a", "a"]


def test_a_server_that_hangs_cools_down_though_its_error_is_a_network_one(serve):
    web = client(SearXNG(base_url=serve(hang).url, timeout=1.1), provider("b"))
    assert [outcomes(web.search("q"))[0] for _ in range(2)] == ["network", "skipped"]


def test_a_failed_probe_doubles_the_cooldown(pass_time):
    web = client(provider("a", RateLimitError("Slow down.")), provider("b"))
    web.search("q")
    pass_time(15)
    web.search("q")
    assert " 30 s more" in web.search("q").attempts[0].detail


def test_three_odd_faults_in_a_row_start_a_cooldown_and_bad_requests_never():
    chain = provider("a", BadReplyError("Odd.")), provider("b", InvalidRequestError("Too long."))
    web = client(*chain, provider("c"))
    trails = [outcomes(web.search("q"))[:2] for _ in range(4)]
    assert trails == [["bad_reply", "invalid_request"]] * 3 + [["skipped", "invalid_request"]]


async def test_one_call_probes_and_the_others_stay_away(pass_time):
    web = client(provider("a", QuotaError("Spent."), 0.1), provider("b"))
    await web.asearch("q")
    pass_time(3600)
    assert Counter(results.provider for results in await together(web, 5)) == {"a": 1, "b": 4}


async def test_one_call_probes_a_provider_that_was_overtaken(pass_time):
    slow = provider("a", HANG, 0.01, hedge_after=0.1)
    web = client(slow, provider("b"))
    await web.asearch("q")
    pass_time(15)
    await together(web, 5)
    assert len(slow.queries) == 2


async def test_calls_that_fail_together_count_as_one_failure():
    web = client(provider("a", after(0.1, RateLimitError("Slow down."))), provider("b"))
    await together(web, 10)
    assert " 15 s more" in (await web.asearch("q")).attempts[0].detail


async def test_a_success_that_was_already_under_way_ends_no_cooldown():
    web = client(provider("a", 0.1, QuotaError("Spent.")), provider("b"))
    await together(web, 2)
    assert outcomes(await web.asearch("q")) == ["skipped", "ok"]


def test_if_all_are_in_cooldown_the_likeliest_is_tried_first():
    chain = provider("a", QuotaError("Spent.")), provider("b", AuthError("No."), 0)
    web = client(*chain)
    with pytest.raises(AllFailedError):
        web.search("q")
    assert outcomes(web.search("q")) == ["skipped", "ok"]


def test_nothing_found_is_no_reason_to_ask_one_in_cooldown():
    web = client(provider("a", QuotaError("Spent.")), provider("b", []))
    web.search("q")
    assert outcomes(web.search("q")) == ["skipped", "empty"]


async def test_ten_parallel_calls_spread_over_the_default_chain():
    with StandIns() as internet:
        answers = await together(WebClient(network=internet), 10)
    assert Counter(internet.asked) == {"mcp.exa.ai": 2, "api.keenable.ai": 8}
    assert "paced" in answers[-1].attempts[0].detail


async def test_when_all_are_paced_calls_queue_where_the_wait_is_shortest():
    chain = [provider(name, rate_limit=(1, 0.3)) for name in "ab"]
    await together(client(*chain), 4)
    for first, second in (own.times for own in chain):
        assert second - first > 0.25


async def test_a_queue_past_the_budget_is_refused_at_once():
    answers = await together(client(provider("a", rate_limit=(2, 60))), 3)
    assert [isinstance(answer, RateLimitError) for answer in answers] == [False, False, True]
    assert answers[2].retry_after == pytest.approx(60, abs=5)


def test_a_paced_provider_hedges_once_its_pause_is_over_but_is_left_out_of_a_fusion():
    web = client(provider("a", [], HANG, hedge_after=SOON), provider("b", rate_limit=(1, 0.9)))
    web.search("q")
    assert outcomes(web.search("q")) == ["cancelled", "ok"]
    web = client(provider("a"), provider("b", rate_limit=(1, 10)))
    assert [web.search("q", fuse=True).provider for _ in range(2)] == ["a+b", "a"]
