import pytest

from tests.providers.calls import failure, once, search
from tests.rig.server import Response, in_turn
from tests.rig.standins import ARTICLES, SERVICES
from tests.rig.standins.engines import DUCKDUCKGO_CHALLENGE
from web_tools import BlockedError, ConfigError, WebClient
from web_tools.providers import DuckDuckGo, duckduckgo

HOST = "html.duckduckgo.com"


def test_links_are_unwrapped_and_ads_dropped(internet):
    results = search("duckduckgo", internet)
    assert {(r.url, r.published) for r in results} == {(a.url, a.published) for a in ARTICLES}


def test_a_link_is_decoded_once_and_an_unmarked_ad_is_still_dropped(serve):
    links = [
        "//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2Fa%2520b%3Fx%3D1%2526&amp;rut=0",
        "//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad_domain%3Dad.example",
        "https://duckduckgo.com/y.js?ad_domain=ad.example",
        "https://b.example/l/?uddg=elsewhere",
    ]
    rows = "".join(f'<div class=result><a class=result__a href="{a}">T</a></div>' for a in links)
    results = search(DuckDuckGo(base_url=serve(f"<div id=links>{rows}</div>").url))
    assert [result.url for result in results] == ["https://a.example/a%20b?x=1%26", links[3]]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        *[(Response("<p>", status), "blocked") for status in (202, 403, 429)],
        (DUCKDUCKGO_CHALLENGE, "blocked"),
        ("<p>A new layout</p>", "bad_reply"),
    ],
)
def test_a_block_is_never_an_empty_result(reply, code, serve):
    assert failure(search, once("duckduckgo")(base_url=serve(reply).url)).code == code


@pytest.mark.parametrize("query", ["anomaly-modal challenge-form", "!g bang"])
def test_a_query_is_only_a_query(query, internet):
    assert search("duckduckgo", internet, query)


def test_a_block_moves_on_at_once_and_starts_a_cooldown_while_another_provider_waits(internet):
    internet.hosts[HOST] = Response(DUCKDUCKGO_CHALLENGE, 202)
    web = WebClient(search=[DuckDuckGo(rate_limit=None), "anysearch"], network=internet)
    assert [web.search(query).attempts[0].outcome for query in "ab"] == ["blocked", "skipped"]
    assert internet.asked.count(HOST) == 1


def test_as_the_last_provider_it_is_retried_twice(internet, monkeypatch):
    waits = [DuckDuckGo().retry_wait(BlockedError(""), n, is_last=True) for n in (1, 2, 3)]
    assert waits == [1.5, 5, None]
    monkeypatch.setattr(duckduckgo, "_WAITS_AFTER_BLOCK", (0.01, 0.02))
    blocked = Response(DUCKDUCKGO_CHALLENGE, 202)
    internet.hosts[HOST] = in_turn(blocked, blocked, SERVICES["duckduckgo"], blocked)
    assert search("duckduckgo", internet).attempts[0].tries == 3
    assert failure(search, "duckduckgo", internet).attempts[0].tries == 3


def test_a_second_search_soon_after_goes_to_the_next_provider(internet):
    web = WebClient(search=["duckduckgo", "anysearch"], network=internet)
    assert [web.search(query).provider for query in "ab"] == ["duckduckgo", "anysearch"]


@pytest.mark.parametrize(
    ("setting", "options", "code"),
    [
        ("ch-fr", {}, "ch-fr"),
        ("DE", {"region": "JP"}, "jp-jp"),
        (None, {"region": "CA", "language": "fr"}, "ca-fr"),
        (None, {"region": "SI"}, "sl-sl"),
        (None, {"region": "KE"}, None),
    ],
)
def test_regions(setting, options, code, internet):
    results = search(DuckDuckGo(region=setting), internet, **options)
    assert internet.requests[0].fields.get("kl") == code
    assert ("region" in results.ignored_filters) == (code is None)


def test_an_unknown_region_setting_fails_at_construction():
    with pytest.raises(ConfigError, match="no region"):
        DuckDuckGo(region="en-us")


@pytest.mark.parametrize("path", ["", "/html", "/html/"])
def test_the_endpoint_can_be_set(path, serve):
    server = serve(SERVICES["duckduckgo"])
    assert search(DuckDuckGo(base_url=server.url + path)).attempts[0].endpoint.endswith("/html/")
    assert server.requests[0].path == "/html/"


def test_it_gets_twenty_seconds_only_when_last():
    assert [DuckDuckGo().seconds_allowed(7, last=last) for last in (False, True)] == [7, 20]
    assert DuckDuckGo(timeout=3).seconds_allowed(7, last=True) == 3
