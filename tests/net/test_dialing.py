"""A dead address costs a moment, and no connection that lost the race stays open."""

import asyncio
from contextlib import suppress

import pytest

from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.site import markdown
from tests.rig.waiting import wait_until
from web_tools import DeadlineError, NetworkError, WebClient
from web_tools.net import dialing
from web_tools.providers import SearXNG

V4 = [f"93.184.216.{number}" for number in range(1, 9)]
V6 = ["2606:4700::1", "2606:4700::2"]


class SlowNetwork(ScriptedNetwork):
    """Addresses in `silent` never answer; those in `late` connect just as they are given up."""

    def __init__(self, server, addresses, silent=(), late=()):
        server.default = markdown("Hello.")
        super().__init__(server, {"a.test": addresses})
        self.silent, self.late = silent, late
        self.tried, self.streams = [], []
        self.waiting = self.most_waiting = 0

    async def dial(self, address, port):
        self.tried.append(address)
        if address in self.silent:
            self.waiting += 1
            self.most_waiting = max(self.most_waiting, self.waiting)
            try:
                await asyncio.Event().wait()
            finally:
                self.waiting -= 1
        self.streams.append(stream := await super().dial(address, port))
        if address in self.late:
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
        return stream


@pytest.fixture
def short_wait(monkeypatch):
    monkeypatch.setattr(dialing, "_SECONDS_BEFORE_NEXT_ADDRESS", 0.005)


def test_a_silent_first_address_does_not_use_up_the_deadline(server):
    network = SlowNetwork(server, [V4[0], PUBLIC], silent=V4)
    assert WebClient(network=network, fetch_timeout=2.5).fetch("http://a.test/").ok
    wait_until(lambda: not network.waiting)


def test_a_first_address_that_answers_is_the_only_one_tried(server, monkeypatch):
    monkeypatch.setattr(dialing, "_SECONDS_BEFORE_NEXT_ADDRESS", 60)
    network = SlowNetwork(server, V4)
    WebClient(network=network).fetch("http://a.test/")
    assert network.tried == V4[:1]


def test_the_families_take_turns_and_the_cause_is_named(server):
    network = SlowNetwork(server, [*V6, *V4[:3]])
    network.dead = {*V6, *V4}
    with pytest.raises(NetworkError, match=r"Could not connect to a\.test"):
        WebClient(network=network).fetch("http://a.test/")
    assert network.tried[:5] == [V4[0], V6[0], V4[1], V6[1], V4[2]]


@pytest.mark.usefixtures("short_wait")
def test_few_addresses_are_tried_at_once(server):
    network = SlowNetwork(server, [*V4, PUBLIC], silent=V4)
    assert WebClient(network=network).fetch("http://a.test/").ok
    assert network.most_waiting == 4


@pytest.mark.usefixtures("short_wait")
def test_a_connection_that_loses_is_closed(server):
    network = SlowNetwork(server, [V4[0], PUBLIC], late=V4)
    with WebClient(network=network) as web:
        web.fetch("http://a.test/")
        wait_until(lambda: len(server.connections) == 1)


@pytest.mark.usefixtures("short_wait")
def test_a_cancelled_call_closes_them_all(server):
    network = SlowNetwork(server, V4[:3], silent=V4[2:], late=V4)
    with pytest.raises(DeadlineError):
        WebClient(network=network, fetch_timeout=0.2).fetch("http://a.test/")
    assert network.streams
    wait_until(lambda: not server.connections and not network.waiting)


def test_a_search_server_that_never_connects_is_left_for_the_next(server):
    network = SlowNetwork(server, V4[:1], silent=V4)
    server.default = {"results": [{"url": "http://b.test/"}]}
    searxng = SearXNG(base_urls=["http://a.test", "http://b.test"], connect_timeout=0.05)
    assert WebClient(search=searxng, network=network).search("tides")[0].url == "http://b.test/"
