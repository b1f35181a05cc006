"""Which providers a client uses."""

import pytest

from tests.rig.scripted import outcomes
from tests.rig.server import Response
from tests.rig.standins import KEY, SERVICES, StandIns
from web_tools import AllFailedError, ConfigError, ServerError, WebClient


def test_the_keyless_chain_in_order_and_no_key_brings_in_another(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    monkeypatch.setenv("MINIMAX_API_KEY", KEY)
    with StandIns() as internet, pytest.raises(AllFailedError) as caught:
        internet.hosts = dict.fromkeys(internet.hosts, Response({}, 402))
        WebClient(network=internet).search("asyncio")
    hosts = ["mcp.exa.ai", "api.keenable.ai", "html.duckduckgo.com", "api.anysearch.com"]
    assert internet.asked == hosts
    assert outcomes(caught.value) == ["quota"] * 4


@pytest.mark.parametrize("variable", ["SEARXNG_URL", "SEARXNG_BASE_URL", "SEARX_HOST"])
def test_with_searxng_set_no_query_falls_through_to_a_vendor(variable, monkeypatch):
    monkeypatch.setenv(variable, "http://searx.test")
    with StandIns({"searx.test": Response({}, 500)}) as internet, pytest.raises(ServerError):
        WebClient(network=internet).search("asyncio")
    assert internet.asked == ["searx.test"]


def test_the_argument_wins_over_the_variable_which_wins_over_searxng(monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", "http://searx.test")
    monkeypatch.setenv("WEB_TOOLS_SEARCH", " Tavily, exa ")
    with StandIns({"searx.test": SERVICES["searxng"]}) as internet:
        assert WebClient(network=internet).search("asyncio").provider == "tavily"
        assert WebClient(search=["keenable"], network=internet).search("a").provider == "keenable"


@pytest.mark.parametrize(
    ("chain", "message"),
    [(["duckduckgoo"], "Did you mean 'duckduckgo'"), (["jina"], "Unknown"), ([5], "not int")],
)
def test_an_unknown_provider_fails_at_construction(chain, message):
    with pytest.raises(ConfigError, match=message):
        WebClient(search=chain)
