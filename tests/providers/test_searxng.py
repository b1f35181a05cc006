import logging
from contextlib import suppress

import pytest

from tests.providers.calls import failure, search
from tests.rig.server import Response, hang, in_turn, reset
from tests.rig.standins import SERVICES
from web_tools import AuthError, ConfigError, WebClient
from web_tools.providers import SearXNG

WORKS = SERVICES["searxng"]


def client(servers, **settings):
    return WebClient(search=SearXNG(base_urls=[server.url for server in servers], **settings))


def counts(servers):
    return [len(server.requests) for server in servers]


def test_the_default_server_is_on_port_8080(internet):
    assert search(SearXNG(), internet).attempts[0].endpoint == "http://127.0.0.1:8080/search"


def test_the_list_wins_over_the_single_url(serve):
    single, listed = serve(WORKS), serve(WORKS)
    search(SearXNG(base_url=single.url, base_urls=[listed.url]))
    assert counts([single, listed]) == [0, 1]


@pytest.mark.parametrize("fault", [reset, hang])
def test_the_list_sticks_to_the_server_that_worked_and_wraps_round(fault, serve):
    servers = [serve(in_turn(fault, WORKS)), serve(in_turn(WORKS, WORKS, fault))]
    web = client(servers, timeout=0.3)
    endpoints = [web.search(f"query {n}").attempts[0].endpoint for n in range(4)]
    assert endpoints == [f"{servers[place].url}/search" for place in (1, 1, 0, 0)]
    assert counts(servers) == [3, 3]


def test_an_http_answer_is_surfaced_and_is_where_the_next_call_starts(serve):
    servers = [serve(reset), serve(Response({"error": "search error"}, 500)), serve(WORKS)]
    web = client(servers)
    assert [failure(web.search, "asyncio").status for _ in range(2)] == [500, 500]
    assert counts(servers) == [1, 2, 0]


def test_one_pass_ends_in_one_network_error_that_names_each_server(serve):
    servers = [serve(reset), serve(hang), serve(reset)]
    error = failure(client(servers, timeout=0.2).search, "asyncio")
    assert (error.code, counts(servers)) == ("network", [1, 1, 1])
    assert all(str(server.port) in str(error) for server in servers)


def test_an_ipv6_literal(serve):
    try:
        server = serve(WORKS, host="::1")
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    assert search(SearXNG(base_url=server.url))
    assert server.requests[0].headers["host"] == f"[::1]:{server.port}"


def test_no_secret_is_shown(serve, caplog):
    caplog.set_level(logging.DEBUG)
    server = serve(
        lambda r: Response(
            {"error": f"{r.path} {r.headers['x-k']} {r.headers['authorization']}"}, 400
        )
    )
    provider = SearXNG(
        base_url=f"{server.url}/MARKER-path/",
        headers={"X-K": "MARKER-header"},
        basic_auth=("me", "MARKER"),
    )
    error = failure(search, provider)
    assert server.requests[0].path == "/MARKER-path/search"
    assert error.attempts[0].endpoint == f"{server.url}/***/search"
    shown = f"{error} {error.attempts} {provider!r} {caplog.text}"
    assert "MARKER" not in shown
    assert server.requests[0].headers["authorization"].split()[1] not in shown


@pytest.mark.parametrize(
    "settings",
    [
        {"basic_auth": ("me", "pw"), "headers": {"AUTHORIZATION": "Bearer x"}},
        {"basic_auth": ("me", "pw"), "base_url": "http://me:pw@searx.example"},
        {"base_urls": "http://searx.example"},
        {"headers": {"x": "a\nb"}},
        {"language": "English"},
        {"time_range": "hour"},
    ],
)
def test_a_contradictory_setting_fails_at_construction(settings):
    with pytest.raises(ConfigError):
        SearXNG(**settings)


def test_defaults_apply_until_the_call_sets_its_own(serve):
    server = serve(WORKS)
    provider = SearXNG(
        base_url=server.url,
        language="all",
        safesearch="strict",
        time_range="year",
        categories=["it", "science"],
        engines=["alpha"],
    )
    search(provider, query="q")
    search(provider, query="q", language="pt_br", safesearch="off", time_range="day", news=True)
    always = {"q": "q", "format": "json"}
    assert [request.fields for request in server.requests if request.path == "/search"] == [
        always
        | {"language": "all", "safesearch": "2", "time_range": "year"}
        | {"categories": "it,science", "engines": "alpha"},
        always
        | {"language": "pt-BR", "safesearch": "0", "time_range": "day", "categories": "news"},
    ]


@pytest.mark.parametrize("answer", [WORKS, Response("<h1>Forbidden</h1>", 403)])
def test_the_query_stays_out_of_the_url_and_so_out_of_access_logs(answer, serve):
    server = serve(answer)
    with suppress(AuthError):
        search(SearXNG(base_url=server.url), query="private")
    assert server.requests[0].fields["q"] == "private"
    assert not [request for request in server.requests if "private" in request.target]


def test_commands_in_a_query_stay_search_text(serve):
    server = serve(WORKS)
    assert search(SearXNG(base_url=server.url), query="!!g what is :de !wp <3")
    assert server.requests[0].fields["q"] == '"!!g" what is ":de" "!wp" "<3"'


@pytest.mark.parametrize(
    ("reply", "code", "cure"),
    [
        (Response("<h1>Forbidden</h1>", 403), "auth", "search.formats"),
        (Response(b"Too Many Requests", 429), "rate_limited", "limiter"),
    ],
)
def test_a_failure_names_its_cure_and_is_not_retried(reply, code, cure, serve):
    server = serve(reply)
    error = failure(search, SearXNG(base_url=server.url))
    assert (error.code, sum("q" in r.fields for r in server.requests)) == (code, 1)
    assert cure in str(error)


def test_an_older_servers_bare_answer_is_kept(serve):
    server = serve({"results": [], "answers": ["42"]})
    assert search(SearXNG(base_url=server.url)).answer == "42"


def test_only_its_own_proxy_setting_counts(serve, monkeypatch):
    servers = direct, by_variable, by_setting = [serve(WORKS) for _ in range(3)]
    monkeypatch.setenv("http_proxy", by_variable.url)
    search(SearXNG(base_url=direct.url))
    assert counts(servers) == [1, 0, 0]
    search(SearXNG(base_url=direct.url, proxy=by_setting.url))
    assert counts(servers) == [1, 0, 1]
