"""Failover, the trail, retries, budgets and cancellation."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.rig.scripted import HANG, after, outcomes, provider
from tests.rig.server import Response, hang, in_turn, reset
from tests.rig.standins import KEY, SERVICES
from tests.rig.waiting import wait_until
from web_tools import (
    AllFailedError,
    AuthError,
    DeadlineError,
    QuotaError,
    RateLimitError,
    SearchResults,
    ServerError,
    WebClient,
    WebError,
)
from web_tools.providers import Keenable

WORKS = SERVICES["keenable"]


def test_the_first_provider_with_a_result_wins():
    chain = [provider("a", AuthError("No.")), provider("b", []), provider("c"), provider("d")]
    results = WebClient(search=chain).search("q")
    assert (results.provider, outcomes(results)) == ("c", ["auth", "empty", "ok"])
    assert not chain[3].queries


def test_nothing_found_is_not_a_failure_and_keeps_an_answer_line():
    chain = [provider("a", AuthError("No.")), provider("b", SearchResults(answer="42"))]
    results = WebClient(search=[*chain, provider("c", [])]).search("q")
    assert (len(results), results.answer) == (0, "42")


def test_total_failure_is_one_error_with_a_line_for_each_attempt():
    chain = [provider("a", QuotaError("Spent.")), provider("b", RuntimeError("A bug."))]
    with pytest.raises(AllFailedError) as caught:
        WebClient(search=chain).search("q")
    _, first, second = str(caught.value).splitlines()
    assert first.startswith("1. a: quota") and first.endswith("Spent.")
    assert second.startswith("2. b: provider_error") and "RuntimeError: A bug." in second
    assert not caught.value.transient


def test_the_trail_and_the_log(serve, caplog):
    caplog.set_level(logging.INFO, "web_tools")
    server = serve(WORKS)
    chain = [
        provider("a", after(0.05, AuthError("No."))),
        Keenable(base_url=server.url, api_key=KEY),
    ]
    failed, won = WebClient(search=chain).search("private words").attempts
    assert (failed.position, failed.detail, failed.tries) == (1, "No.", 1)
    assert 0.04 < failed.seconds <= won.started
    assert (won.position, won.provider, won.detail) == (2, "keenable", None)
    assert (won.endpoint, won.credential) == (f"{server.url}/v1/search", "the api_key setting")
    assert [(record.levelname, record.getMessage()) for record in caplog.records] == [
        ("WARNING", f"search: {failed}"),
        ("INFO", f"search: {won}"),
    ]
    assert "private words" not in caplog.text


@pytest.mark.parametrize("fault", [reset, Response({}, 503)])
def test_a_passing_fault_gets_one_quick_retry_while_another_provider_waits(fault, serve):
    server = serve(in_turn(fault, WORKS, fault))
    web = WebClient(search=[Keenable(base_url=server.url), provider("next")])
    assert [(a.outcome, a.tries) for a in web.search("first").attempts] == [("ok", 2)]
    assert [attempt.tries for attempt in web.search("second").attempts] == [2, 1]


@pytest.mark.parametrize("error", [AuthError("No."), QuotaError("Spent."), ValueError()])
def test_a_lasting_fault_is_never_retried(error):
    own = provider("p", error, 0)
    with pytest.raises(WebError, match=r"^p: "):
        WebClient(search=own).search("q")
    assert len(own.queries) == 1


def test_the_last_provider_waits_as_long_as_retry_after_says():
    own = provider("p", RateLimitError("Slow down.", retry_after=0.5), 0)
    assert WebClient(search=own).search("q").attempts[0].tries == 2
    assert own.times[1] - own.times[0] >= 0.5


@pytest.mark.parametrize("as_date", [False, True])
def test_a_wait_past_the_budget_is_not_begun(as_date, serve):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=600), usegmt=True)
    server = serve(Response({}, 429, {"retry-after": later if as_date else 600}))
    with pytest.raises(RateLimitError) as caught:
        WebClient(search=Keenable(base_url=server.url)).search("q")
    assert (caught.value.retry_after, len(server.requests)) == (pytest.approx(600, abs=10), 1)


def test_a_rate_limit_is_not_waited_out_while_another_provider_waits():
    limited = provider("a", RateLimitError("Slow down.", retry_after=0.01), 0)
    assert WebClient(search=[limited, provider("b")]).search("q").provider == "b"


def test_a_retry_leaves_the_next_provider_its_time():
    slow_to_fail = provider("a", after(0.3, ServerError("Oops.")), HANG, timeout=0.5)
    web = WebClient(search=[slow_to_fail, provider("b")], search_budget=0.8)
    assert web.search("q").provider == "b"


def test_each_try_has_a_timeout_the_providers_own_first():
    chain = [provider("a", HANG), provider("b", 0.1, timeout=5)]
    assert outcomes(WebClient(search=chain, search_timeout=0.02).search("q")) == ["timeout", "ok"]


def test_the_budget_ends_the_call():
    web = WebClient(search=[provider("a", HANG), provider("b")], search_budget=0.05)
    with pytest.raises(AllFailedError, match=r"budget of 0\.05 s was spent") as caught:
        web.search("q")
    assert (outcomes(caught.value), caught.value.transient) == (["timeout", "skipped"], True)


async def test_the_budget_grows_for_a_provider_that_needs_it():
    asks_for_twenty = RateLimitError("Slow down.", retry_after=20)
    with pytest.raises(RateLimitError):
        await WebClient(search=provider("usual", asks_for_twenty)).asearch("q")
    web = WebClient(search=provider("slow", asks_for_twenty, timeout=45))
    with pytest.raises(TimeoutError):  # it has the time, so it is still waiting
        await asyncio.wait_for(web.asearch("q"), 0.1)


def test_a_trickling_reply_meets_the_timeout(serve):
    def trickle(request):
        request.connection.sendall(b"HTTP/1.1 200 -\r\ncontent-length: 99\r\n\r\n{")
        hang(request)

    with pytest.raises(DeadlineError):
        WebClient(search=Keenable(base_url=serve(trickle).url, timeout=0.1)).search("q")


async def test_cancelling_closes_the_connection_and_asks_nobody_else(serve):
    server, second = serve(hang), provider("b")
    web = WebClient(search=[Keenable(base_url=server.url), second])
    call = asyncio.create_task(web.asearch("q"))
    await asyncio.to_thread(wait_until, lambda: server.requests)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    wait_until(lambda: not server.connections)
    server.default = WORKS
    assert (await web.asearch("q")).provider == "keenable"  # it has not failed
    assert not second.queries
