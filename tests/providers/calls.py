"""One provider, asked through a client of its own."""

from functools import cache

import pytest

from tests.rig.network import ScriptedNetwork
from web_tools import WebClient, WebError
from web_tools.providers import BY_NAME

PAGE = "https://example.com/"


@cache
def once(name):
    """The provider's class without retries, for tests that only look at its error."""
    return type(BY_NAME[name].__name__, (BY_NAME[name],), {"retry_wait": lambda *_, **__: None})


def search(provider, network=None, query="asyncio timeout", **options):
    with WebClient(search=provider, network=network) as web:
        return web.search(query, **options)


def fetch(provider, server, url=PAGE, **options):
    network = ScriptedNetwork(server, {"example.com": ["93.184.216.34"]})
    with WebClient(fetch=provider, network=network) as web:
        return web.fetch(url, **options)


def failure(call, *args, **options):
    with pytest.raises(WebError) as caught:
        call(*args, **options)
    return caught.value
