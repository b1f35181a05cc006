"""Statuses that mislead, and failures inside a 200."""

import pytest

from tests.providers.calls import failure, fetch, once, search
from tests.rig.server import Response
from tests.rig.standins import KEY
from tests.rig.standins.engines import anysearch_quota
from tests.rig.standins.readers import exa_event


def brave(status, code, **headers):
    return Response({"type": "ErrorResponse", "error": {"code": code}}, status, headers)


def engines(*statuses):
    return {"results": [], "engineTimings": [{"name": "A", "status": s} for s in statuses]}


RPC_ERROR = {"id": None, "error": {"code": -32000, "message": "Too many"}}
SPEND_LIMIT = "You have reached your specified workspace API usage limits."
SEARCH_FAILURES = [
    ("anysearch", anysearch_quota(402), "quota", None),
    ("anysearch", anysearch_quota(200), "quota", None),
    ("anysearch", Response({"code": -1, "error_code": "expired_api_key"}, 403), "auth", None),
    ("anysearch", Response({"code": -1}, 429, {"retry-after": 9}), "rate_limited", 9),
    ("anysearch", {"code": -1, "data": {"results": []}}, "provider_error", None),
    ("anthropic", Response({"error": {"message": SPEND_LIMIT}}, 400), "quota", None),
    ("brave", brave(422, "VALIDATION"), "invalid_request", None),
    ("brave", brave(429, "QUOTA_LIMITED"), "quota", None),
    ("brave", brave(429, "RATE_LIMITED", **{"x-ratelimit-reset": "1, 90000"}), "rate_limited", 1),
    ("brave", {"unrelated": True}, "bad_reply", None),
    ("degoog", engines("captcha", "timeout"), "server_error", None),
    ("degoog", engines(), "server_error", None),
    ("exa", Response(RPC_ERROR, 429, {"retry-after": 30000}), "rate_limited", 30000),
    ("exa", RPC_ERROR, "server_error", None),
    ("exa", exa_event("Get a key", _meta={"ai.exa/rateLimited": True}), "rate_limited", None),
    ("exa", exa_event("You've hit Exa's free MCP rate limit", isError=True), "rate_limited", None),
    ("exa", exa_event("web_search_exa error (503): busy", isError=True), "server_error", None),
    ("exa", exa_event("a new layout"), "bad_reply", None),
    ("firecrawl", Response({"error": "Payment required"}, 402), "quota", None),
    ("firecrawl", {"success": False, "error": "Oops"}, "server_error", None),
    ("keenable", Response({"error": "x", "retry_after_seconds": 1800}, 429), "rate_limited", 1800),
    ("keenable", Response({"error": "x", "message": "Agents: MARKER"}, 402), "quota", None),
    ("keenable", Response("<h1>Overloaded</h1>", 529), "server_error", None),
    ("keenable", "<h1>Sign in to the Wi-Fi</h1>", "bad_reply", None),
    ("serper", Response({"message": "Not enough credits", "statusCode": 400}, 400), "quota", None),
    ("serper", {"message": "Oops", "statusCode": 500}, "provider_error", None),
    ("tavily", Response({"detail": {"error": "Plan limit"}}, 432), "quota", None),
    ("tavily", Response({"detail": [{"msg": "Too long"}]}, 400), "invalid_request", None),
    ("tavily", {"error": {"code": "limit", "retry_after_seconds": 60}}, "rate_limited", 60),
]


@pytest.mark.parametrize(("name", "reply", "code", "wait"), SEARCH_FAILURES)
def test_a_failed_search_has_its_true_cause(name, reply, code, wait, serve):
    provider = once(name)(base_url=serve(reply).url, api_key=None if name == "exa" else KEY)
    error = failure(search, provider)
    assert (error.code, error.retry_after) == (code, wait)
    assert str(error).startswith(f"{name}: ")
    assert "MARKER" not in f"{error} {vars(error)}"


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("anysearch", {"code": 0, "data": {"results": None}}),
        ("degoog", engines("ok", "timeout")),
        ("duckduckgo", Response(status=303)),
        ("exa", exa_event('{"requestId": "0"}')),
        ("firecrawl", {"success": True, "data": {"web": []}}),
    ],
)
def test_other_ways_to_say_that_nothing_was_found(name, reply, serve):
    assert len(search(once(name)(base_url=serve(reply).url))) == 0


def test_exas_events_are_split_only_at_line_ends(serve):
    event = exa_event('{"results": [{"url": "https://a.example/", "text": "one\u2028two"}]}')
    event.body = b'event: message\r\ndata: {"method": "progress"}\r\n\r\n' + event.body
    assert search(once("exa")(base_url=serve(event).url))[0].snippet == "one two"


def firecrawl(status, code, said="Failed"):
    return Response({"success": False, "code": code, "error": said}, status)


def jina(warning, content="Text"):
    return {"code": 200, "data": {"content": content, "warning": warning}}


BUSY = "CONCURRENCY_QUEUE_TIMEOUT"
FETCH_FAILURES = [
    ("firecrawl", firecrawl(200, "SCRAPE_DNS_ERROR"), "unreadable", "SCRAPE_DNS_ERROR"),
    ("firecrawl", firecrawl(403, "UNSUPPORTED_SITE"), "blocked", "UNSUPPORTED_SITE"),
    ("firecrawl", firecrawl(403, None, "We do not support this site"), "blocked", None),
    ("firecrawl", firecrawl(403, None, "Your plan lacks this"), "auth", None),
    ("firecrawl", firecrawl(408, "SCRAPE_TIMEOUT"), "unreadable", "SCRAPE_TIMEOUT"),
    ("firecrawl", firecrawl(408, None), "unreadable", None),
    ("firecrawl", firecrawl(408, BUSY), "rate_limited", BUSY),
    ("firecrawl", firecrawl(500, "UNKNOWN_ERROR"), "server_error", "UNKNOWN_ERROR"),
    ("firecrawl", {"success": True, "data": {}}, "unreadable", None),
    ("jina", Response({"name": "Security"}, 451), "blocked", "Security"),
    ("jina", Response({"name": "NoBalance"}, 402), "quota", "NoBalance"),
    ("jina", jina("This page maybe requiring CAPTCHA", ""), "blocked", None),
    ("jina", jina("maybe requiring CAPTCHA", "Verify you are human"), "blocked", None),
    ("jina", jina("Target URL returned error 403\nmaybe requiring CAPTCHA"), "blocked", None),
    ("exa", Response({"tag": "ACCESS_DENIED"}, 403), "auth", "ACCESS_DENIED"),
    ("exa", Response({"tag": "PROHIBITED_CONTENT"}, 403), "blocked", "PROHIBITED_CONTENT"),
    ("exa", exa_event("Error fetching URL(s): u: TAG", isError=True), "unreadable", "TAG"),
    ("exa", exa_event("No content found for the provided URL(s)."), "unreadable", None),
]


@pytest.mark.parametrize(("name", "reply", "code", "provider_code"), FETCH_FAILURES)
def test_a_failed_fetch_tells_the_page_from_the_service(name, reply, code, provider_code, serve):
    server = serve(reply)
    error = failure(fetch, once(name)(base_url=server.url), server)
    assert (error.code, error.provider_code) == (code, provider_code)


@pytest.mark.parametrize(
    ("warning", "status", "truncated"),
    [
        ("Target URL returned error 404: Not Found\nmaybe requiring CAPTCHA", 404, False),
        ("This page maybe not yet fully loaded", None, True),
    ],
)
def test_jinas_warnings_are_facts_about_the_page(warning, status, truncated, serve):
    server = serve(jina(warning))
    page = fetch(once("jina")(base_url=server.url), server)
    assert (page.status, page.truncated) == (status, truncated)


@pytest.mark.parametrize(("length", "truncated"), [(5000, False), (2_000_000, True)])
def test_exa_is_asked_for_the_whole_page_and_a_cut_is_marked(length, truncated, serve):
    def cut_as_asked(request):
        chars = request.fields["params"]["arguments"].get("maxCharacters", 3000)
        return exa_event("# (no title)\nURL: https://example.com/\n\n" + ("x" * length)[:chars])

    server = serve(cut_as_asked)
    page = fetch(once("exa")(base_url=server.url), server)
    assert (len(page.markdown) < length, page.truncated, page.title) == (truncated, truncated, None)
