import logging

import pytest

from tests.providers.calls import failure, search
from tests.rig.server import Response
from tests.rig.standins import KEY
from web_tools import ConfigError, WebClient
from web_tools.providers import Brave, Exa, Keenable


@pytest.mark.parametrize(
    ("settings", "variable", "source"),
    [
        ({"api_key": KEY}, None, "the api_key setting"),
        ({"api_key": lambda: KEY}, None, "the api_key function"),
        ({"api_key_env": "MY_KEY"}, "MY_KEY", "$MY_KEY"),
        ({}, "BRAVE_API_KEY", "$BRAVE_API_KEY"),
    ],
)
def test_the_trail_says_where_the_key_came_from(settings, variable, source, internet, monkeypatch):
    web = WebClient(search=Brave(**settings), network=internet)
    if variable:
        monkeypatch.setenv(variable, f" {KEY}\n")  # only now: it is read at call time
    assert web.search("asyncio").attempts[0].credential == source


def test_a_function_is_asked_at_each_call(internet):
    keys = iter(["expired", KEY])
    web = WebClient(search=Brave(api_key=lambda: next(keys)), network=internet)
    assert failure(web.search, "asyncio").code == "auth"
    assert web.search("asyncio")


def test_a_key_upgrades_a_keyless_provider(internet, monkeypatch):
    web = WebClient(network=internet)
    web.search("first")
    monkeypatch.setenv("EXA_API_KEY", KEY)
    web.search("second")
    assert internet.asked == ["mcp.exa.ai", "api.exa.ai"]


def vault_is_down():
    raise KeyError("s3cret")


@pytest.mark.parametrize(
    ("provider", "code", "cure"),
    [
        (Brave(), "missing_key", "BRAVE_API_KEY or Brave(api_key=...)"),
        (Exa(api_key_env="UNSET"), "missing_key", "Set UNSET"),
        (Brave(api_key=vault_is_down), "missing_key", "api_key function raised KeyError"),
        (Brave(api_key=lambda: b"s3cret"), "invalid_config", "must return a str"),
        (Brave(api_key="s3cret\r\nx-more: 1"), "invalid_config", "printable ASCII"),
    ],
)
def test_an_unusable_key_names_the_cure_and_sends_nothing(provider, code, cure, internet):
    error = failure(search, provider, internet)
    assert (error.code, internet.requests) == (code, [])
    assert cure in str(error)
    assert "s3cret" not in str(error)


def test_a_key_that_the_service_echoes_is_hidden(serve, caplog):
    caplog.set_level(logging.DEBUG)
    server = serve(Response({"error": "no key like s3cret-key", "code": "s3cret-key"}, 401))
    provider = Keenable(base_url=server.url, api_key="s3cret-key")
    error = failure(search, provider)
    assert "no key like ***" in caplog.text
    assert "s3cret" not in f"{error!r} {vars(error)} {provider!r} {caplog.text}"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_key": "a", "api_key_env": "B"}, "not both"),
        ({"api_key_env": "sk-the-key-itself"}, "name of a variable"),
        ({"api_key": 5}, "string"),
        ({"apikey": "a"}, "Did you mean 'api_key'"),
        ({"timeout": 0}, "timeout"),
        ({"base_url": "api.example"}, "http://"),
    ],
)
def test_a_bad_setting_fails_at_construction(settings, message):
    with pytest.raises(ConfigError, match=message):
        Brave(**settings)
