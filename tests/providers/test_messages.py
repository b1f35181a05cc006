"""MiniMax, and the two presets of the same code."""

import pytest

from tests.providers.calls import failure, once, search
from tests.rig.server import Response, hang
from tests.rig.standins import KEY
from web_tools import WebClient
from web_tools.providers import Anthropic, MiniMax

HOST = "api.minimax.io"
ROW = {"type": "web_search_result", "url": "https://a.example/", "title": "A"}
PROSE = {"type": "text", "text": "See https://invented.example/ for more."}


def turn(*blocks, stop="end_turn"):
    return {"type": "message", "stop_reason": stop, "content": list(blocks)}


def found(content):
    return {"type": "web_search_tool_result", "content": content}


def tool_error(code):
    return {"type": "web_search_tool_result_error", "error_code": code}


def coded(code, status):
    return Response({"type": "error", "error": {"message": f"It failed ({code})"}}, status)


def test_settings_reach_the_wire(internet):
    search(MiniMax(api_key=KEY), internet)
    chosen = {"model": "M4", "max_tokens": 9, "thinking": {"type": "adaptive"}}
    search(MiniMax(api_key=KEY, api_version="2027-01-01", max_uses=1, **chosen), internet)
    usual, custom = internet.requests
    tool = {"type": "web_search_20250305", "name": "web_search"}
    prompt = {"messages": usual.fields["messages"]}
    assert usual.fields == prompt | {
        "model": "MiniMax-M3",
        "max_tokens": 4096,
        "tools": [tool | {"max_uses": 5}],
    }
    assert custom.fields == prompt | chosen | {"tools": [tool | {"max_uses": 1}]}
    assert [r.headers["anthropic-version"] for r in (usual, custom)] == ["2023-06-01", "2027-01-01"]


@pytest.mark.parametrize(
    ("variable", "settings", "host"),
    [
        ("MINIMAX_API_KEY", {}, HOST),
        ("MINIMAX_CN_API_KEY", {}, "api.minimaxi.com"),
        ("CN_KEY", {"api_key_env": "CN_KEY"}, "api.minimaxi.com"),
        ("MINIMAX_CN_API_KEY", {"base_url": f"https://{HOST}/anthropic/v1"}, HOST),
    ],
)
def test_the_key_variable_chooses_the_default_url(variable, settings, host, internet, monkeypatch):
    monkeypatch.setenv(variable, KEY)
    search(MiniMax(**settings), internet)
    assert internet.asked == [host]


FAILURES = [
    (coded(1008, 500), "quota"),
    (coded(2056, 429), "quota"),
    (coded(2049, 401), "auth"),
    (coded(2013, 400), "invalid_request"),
    ({"base_resp": {"status_code": 1002, "status_msg": "slow down"}}, "rate_limited"),
    (Response("<h1>Bad gateway</h1>", 502), "server_error"),
    (turn(PROSE), "bad_reply"),
    (turn(found(tool_error("too_many_requests"))), "rate_limited"),
    (turn(found([tool_error("query_too_long")])), "invalid_request"),
    (turn(found([]), PROSE), "empty"),
    (hang, "timeout"),
]


@pytest.mark.parametrize(("reply", "outcome"), FAILURES)
def test_it_falls_back_and_records_why(reply, outcome, internet):
    internet.hosts[HOST] = reply
    minimax = MiniMax(api_key=KEY, timeout=0.2 if reply is hang else 45)
    results = search([minimax, "duckduckgo"], internet)
    assert [attempt.outcome for attempt in results.attempts] == [outcome, "ok"]


def test_with_no_key_it_falls_back_and_alone_shows_its_own_error(internet):
    assert search(["minimax", "duckduckgo"], internet).attempts[0].outcome == "missing_key"
    assert failure(search, ["minimax"], internet).code == "missing_key"


def test_one_error_names_both_causes(internet):
    internet.hosts |= {HOST: coded(1008, 500), "html.duckduckgo.com": "<p>A new layout</p>"}
    web = WebClient(search=[MiniMax(api_key=KEY), "duckduckgo"], network=internet)
    _, first, second = str(failure(web.search, "asyncio")).splitlines()
    assert first.startswith("1. minimax: quota")
    assert second.startswith("2. duckduckgo: bad_reply")


def test_results_come_from_every_block_and_never_from_prose(serve):
    other = ROW | {"url": "https://b.example/", "content": "Its own text"}
    cited = PROSE | {"citations": [{"url": ROW["url"], "cited_text": "Cited text"}]}
    blocks = [found([ROW]), PROSE, found([other, ROW]), found(tool_error("max_uses_exceeded"))]
    server = serve(turn({"type": "thinking"}, *blocks, cited))
    results = search(once("deepseek")(base_url=server.url, api_key=KEY))
    assert [result.snippet for result in results] == ["Cited text", "Its own text"]
    assert results.answer == PROSE["text"]


@pytest.mark.parametrize("stop", ["pause_turn", "max_tokens"])
def test_an_unfinished_turn_gives_its_results_and_no_answer(stop, serve):
    server = serve(turn(found([ROW]), PROSE, stop=stop))
    results = search(Anthropic(base_url=server.url, api_key=KEY))
    assert (len(results), results.answer, len(server.requests)) == (1, None, 1)


def test_anthropic_is_given_domains_and_a_location(internet):
    search(Anthropic(api_key=KEY), internet, exclude_domains=["example.net"], region="de")
    (tool,) = internet.requests[0].fields["tools"]
    assert (tool["blocked_domains"], tool["user_location"]["country"]) == (["example.net"], "DE")
