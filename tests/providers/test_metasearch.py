"""What SearXNG and degoog say, and leave unsaid, about their engines."""

from functools import partial

import pytest

from tests.providers.calls import failure, search
from tests.rig.scripted import client, outcomes, provider
from tests.rig.server import Response, hang, reset
from tests.rig.standins import NOTHING, SERVICES
from tests.rig.standins.metasearch import Engine
from web_tools.providers import BY_NAME, SearXNG, searxng_server

both = pytest.mark.parametrize("name", ["searxng", "degoog"])
ALIVE, DEAD = Engine("alpha"), Engine("beta", failure="CAPTCHA")


@pytest.fixture
def running(server):
    def start(*engines, name="searxng", **settings):
        server.default = partial(SERVICES[name], engines=engines)
        return BY_NAME[name](base_url=server.url, **settings)

    return start


@both
def test_no_hits_names_the_failed_engines_and_starts_no_cooldown(name, running):
    web = client(running(ALIVE, DEAD, name=name), provider("next", []))
    for _ in range(4):
        results = web.search(NOTHING)
        assert outcomes(results) == ["empty", "empty"]
    assert [entry.lower() for entry in results.failed_engines] == ["beta: captcha"]
    assert "beta" in results.attempts[0].detail
    found = web.search("asyncio")
    assert (found.provider, found.failed_engines) == (name, results.failed_engines)


@both
def test_it_is_an_outage_when_every_engine_asked_failed(name, running):
    error = failure(search, running(DEAD, Engine("gamma", "news"), name=name))
    assert (error.code, "beta: captcha" in str(error).lower()) == ("server_error", True)


@pytest.mark.parametrize(
    ("other", "settings", "options"),
    [
        (Engine("alpha", enabled=False), {}, {}),
        (Engine("alpha", time_range=False), {}, {"time_range": "day"}),
        (ALIVE, {"engines": ["beta"]}, {}),
    ],
)
def test_an_engine_that_was_not_asked_is_no_sign_of_life(other, settings, options, running):
    assert failure(search, running(DEAD, other, **settings), **options).code == "server_error"


@pytest.mark.parametrize("config", [Response(status=403), "<html>", {"engines": [1]}, reset, hang])
def test_with_no_config_only_named_engines_are_known_to_have_failed(
    config, running, server, monkeypatch
):
    monkeypatch.setattr(searxng_server, "_SECONDS_FOR_CONFIG", 0.05)
    server.add("/config", config)
    results = search(running(DEAD))
    assert (len(results), results.failed_engines) == (0, ("beta: CAPTCHA",))
    assert results.attempts[0].endpoint.endswith("/search")
    assert failure(search, running(DEAD, engines=["beta"])).code == "server_error"
    assert search(running(ALIVE), time_range="day")


def test_config_is_read_once_and_only_when_needed(running, server):
    web = client(running(ALIVE, DEAD))
    web.search("asyncio")
    assert len(server.requests) == 1
    for _ in range(2):
        web.search(NOTHING)
    assert [request.path for request in server.requests].count("/config") == 1


@pytest.mark.parametrize(
    ("engines", "settings", "options", "ignored"),
    [
        ([Engine("a", time_range=False)], {}, {"time_range": "day"}, "time_range"),
        ([Engine("a", time_range=False), ALIVE], {}, {"time_range": "day"}, ""),
        ([Engine("a", safesearch=False)], {}, {"safesearch": "strict"}, "safesearch"),
        ([Engine("a", safesearch=False)], {}, {"safesearch": "off"}, ""),
        ([ALIVE], {}, {"news": True}, "news"),
        ([ALIVE, Engine("n", "news", enabled=False)], {}, {"news": True}, "news"),
        ([ALIVE], {"name": "degoog"}, {"news": True}, "news"),
        ([ALIVE], {"engines": ["alpha", "ddg"]}, {}, "engines"),
        ([ALIVE], {"categories": ["sience"]}, {}, "categories"),
        ([Engine("a", enabled=False)], {"engines": ["a"]}, {}, ""),
    ],
)
def test_a_filter_that_no_engine_applies_is_reported(engines, settings, options, ignored, running):
    results = search(running(*engines, **settings), **options)
    assert (bool(results), results.ignored_filters) == (True, tuple(ignored.split()))


def test_suggestions_are_cleaned_and_outlast_an_empty_answer_from_another(serve):
    odd = ["same", "a\x1b\nb", 7, "x" * 500, *"cdefg"]
    server = serve({"results": [], "suggestions": odd, "corrections": ["same"]})
    results = client(provider("first", []), SearXNG(base_url=server.url)).search("q")
    assert results.suggestions == ("same", "a b", "x" * 99 + "…", "c", "d")
