"""An entry of a domain list means one domain, or is refused."""

import pytest

from tests.rig.network import ScriptedNetwork
from web_tools import ConfigError, DomainRefusedError, WebClient


@pytest.mark.parametrize("entry", ["https://a.test/", " .A.test ", "*.a.test", "ａ.test"])
def test_the_usual_ways_to_write_a_domain_block_it(server, entry):
    web = WebClient(network=ScriptedNetwork(server), block_domains=[entry])
    with pytest.raises(DomainRefusedError, match="in block_domains"):
        web.fetch("http://www.a.test/")


@pytest.mark.parametrize(
    "entry",
    ["a.test/docs", "a.test:8080", "a.*.test", "", "me@a.test", "https://a.test/?to=http://b.test"],
)
def test_what_is_more_or_less_than_a_domain_is_refused(entry):
    with pytest.raises(ConfigError, match="allow_domains: entry 2 "):
        WebClient(allow_domains=["b.test", entry])


def test_a_refusal_names_the_list(server):
    web = WebClient(network=ScriptedNetwork(server), allow_domains=["b.test"])
    with pytest.raises(DomainRefusedError, match="outside allow_domains"):
        web.fetch("http://a.test/")
