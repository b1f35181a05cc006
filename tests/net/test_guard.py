"""Where a fetch may go. The scripted dialer only ever connects to the test's own server."""

import socket
import ssl
from contextlib import suppress
from ipaddress import ip_network

import pytest
import trustme

from tests.rig import tripwire
from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import Response, in_turn, redirect
from tests.rig.site import markdown
from web_tools import (
    AddressRefusedError,
    ConfigError,
    DomainRefusedError,
    InvalidURLError,
    NetworkError,
    TLSError,
    TooManyRedirectsError,
    WebClient,
    WebError,
)
from web_tools.net.guard import Guard
from web_tools.providers import Jina, Local, SearXNG

ODD_SPELLINGS = [
    *("127.0.0.1", "2130706433", "0x7f000001", "127.1", "0", "0177.0.0.1", "127.0.0.1."),
    *(
        "LOCALHOST.",
        "a.localhost",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "[fe80::1%25eth0]",
        "127。0。0。1",
    ),
    *("012.1", "012.0.0.1.", "127.0.0.09.", "0x.0x.0", "１２７.０.０.１", "%31%32%37.0.0.1"),
    *("ⓛocalhost", "127.0.0.1\\@a.test", "127.0.0.1.."),
]
LOCAL_ENDINGS = ["local", "localdomain", "internal", "intranet", "lan", "home", "corp", "home.arpa"]


@pytest.fixture
def network(server):
    server.default = markdown("Hello.")
    return ScriptedNetwork(server, {"inside.test": ["10.0.0.5"]})


@pytest.fixture
def web(network):
    return WebClient(network=network)


def test_the_tripwire_stops_a_connection_to_a_server_that_no_fixture_opened():
    with socket.create_server(("127.0.0.1", 0)) as stranger, socket.socket() as caller:
        tripwire.open_ports.discard(stranger.getsockname()[1])
        with pytest.raises(PermissionError):
            caller.connect(stranger.getsockname())
    assert tripwire.trips.pop()[0] == "socket.connect"


@pytest.mark.parametrize(
    "url",
    [
        *("file:///notes.txt", "ftp://a.test/", "a.test/page", "", "http:///path", "http://a b/"),
        *("http://user:hunter2@a.test/", "http://a.test/\r\nX: y", "http://a.test/\x00"),
        *("http://a.test:99999/", "http://a.test:0/", "http://a.test:x/", "http://a..test/"),
        *("http://a.test/\tx", "http://a.test/" + "é" * 6000, None, b"http://a.test/"),
    ],
    ids=lambda url: repr(url)[:30],
)
def test_a_bad_url_is_refused_before_any_lookup(web, network, url):
    with pytest.raises(InvalidURLError) as caught:
        web.fetch(url)
    assert "hunter2" not in str(caught.value)
    assert network.lookups == network.dials == []


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize("host", [*ODD_SPELLINGS, "inside.test"])
def test_no_spelling_of_a_private_address_is_dialled(
    web, network, server, monkeypatch, host, proxied
):
    if proxied:
        monkeypatch.setenv("http_proxy", server.url)
    with pytest.raises((AddressRefusedError, InvalidURLError)):
        web.fetch(f"http://{host}/")
    assert network.dials == []


@pytest.mark.parametrize("host", ["10.0.0.5", "[fc00::5]", "[::ffff:10.0.0.5]"])
def test_a_private_address_is_refused_as_soon_as_its_url_is_read(network, host):
    with pytest.raises(AddressRefusedError):
        Guard(network=network).check(f"http://{host}/")


@pytest.mark.parametrize("host", ["10.0.0.5", "10.5", "fc00::5"])
async def test_it_is_refused_again_before_a_dial_whatever_a_resolver_says(network, host):
    network.names[host] = [PUBLIC]
    with pytest.raises(AddressRefusedError):
        await Guard(network=network).addresses(host)


def test_a_public_address_is_dialled_with_no_lookup(web, network):
    assert web.fetch(f"http://{PUBLIC}/").markdown == "Hello."
    assert (network.lookups, network.dials) == ([], [(PUBLIC, 80)])


def test_a_name_that_is_partly_in_an_opened_network_is_not_told_to_a_service(network, serve):
    service = serve({"data": {"content": "From the service"}})
    network.names["a.test"] = [PUBLIC, "10.0.0.5"]
    web = WebClient(
        fetch=Jina(base_url=service.url), network=network, allow_networks=["10.0.0.0/8"]
    )
    with pytest.raises(AddressRefusedError):
        web.fetch("http://a.test/")
    assert service.requests == []
    assert web.fetch("http://b.test/").markdown == "From the service"


def test_an_unknown_name_fails_for_good_but_a_service_may_be_asked_for_it(web, network, serve):
    with pytest.raises(NetworkError, match="could not be resolved") as caught:
        web.fetch("http://unknown-here.test/")
    assert not caught.value.transient
    jina = Jina(base_url=serve({"data": {"content": "From the service"}}).url)
    assert WebClient(fetch=jina, network=network).fetch("http://unknown-here.test/").ok


def test_the_refusal_of_cloud_metadata_offers_no_setting():
    everything = (ip_network("0.0.0.0/0"),)
    with pytest.raises(AddressRefusedError, match="never fetched"):
        Guard(everything).check("http://169.254.0.1/")  # which looks up and dials nothing


def test_one_private_answer_refuses_the_name(web, network):
    network.names["a.test"] = [PUBLIC, "192.168.1.1"]
    with pytest.raises(AddressRefusedError, match="allow_networks"):
        web.fetch("http://a.test/")
    assert network.dials == []


def test_a_name_is_resolved_once_and_that_answer_is_dialled(web, network):
    answers = in_turn([PUBLIC], ["127.0.0.1"])
    network.names["a.test"] = lambda: answers(None)
    web.fetch("http://a.test/")
    assert (network.lookups, network.dials) == (["a.test"], [(PUBLIC, 80)])


def test_the_next_address_is_tried_when_one_fails(web, network):
    network.names["a.test"] = ["93.184.216.1", PUBLIC]
    network.dead.add("93.184.216.1")
    assert web.fetch("http://a.test/").markdown == "Hello."
    assert [address for address, _ in network.dials] == ["93.184.216.1", PUBLIC]


def test_two_names_at_one_address_share_no_cookie_or_connection(web, server):
    server.add("/set", redirect("http://b.test/", **{"set-cookie": "id=1"}))
    web.fetch("http://a.test/set")
    first, second = server.requests
    assert (first.headers["host"], second.headers["host"]) == ("a.test", "b.test")
    assert "cookie" not in second.headers
    assert first.client_port != second.client_port


def refresh(target):
    return Response(f'<meta http-equiv="refresh" content="0;url={target}">')


@pytest.mark.parametrize("hop", [redirect, refresh])
def test_every_hop_is_checked(web, network, server, hop):
    server.add("/in", hop("http://inside.test/"))
    with pytest.raises(AddressRefusedError):
        web.fetch("http://a.test/in")
    assert {address for address, _ in network.dials} == {PUBLIC}


def test_a_redirect_to_another_scheme_is_refused(web, server):
    server.add("/file", redirect("file:///notes.txt"))
    with pytest.raises(InvalidURLError, match="redirects to"):
        web.fetch("http://a.test/file")


@pytest.mark.parametrize("hop", [redirect, refresh])
def test_ten_hops_pass_and_eleven_fail(web, server, hop):
    for step in range(1, 12):
        server.add(f"/{step}", hop(f"/{step - 1}"))
    assert web.fetch("http://a.test/10").url == "http://a.test/0"
    with pytest.raises(TooManyRedirectsError):
        web.fetch("http://a.test/11")


def test_a_fake_ip_proxy_is_named_and_can_be_opened_alone(web, network, monkeypatch):
    network.names["a.test"] = ["198.18.0.7"]
    with pytest.raises(AddressRefusedError, match=r'allow_networks=\["198.18.0.0/15"\]'):
        web.fetch("http://a.test/")
    monkeypatch.setenv("WEB_TOOLS_ALLOW_NETWORKS", "198.18.0.0/15")
    opened = WebClient(network=network)
    assert opened.fetch("http://a.test/").status == 200
    with pytest.raises(AddressRefusedError):
        opened.fetch("http://inside.test/")


def test_opening_loopback_opens_localhost(server):
    server.default = markdown("Here.")
    web = WebClient(allow_networks=["127.0.0.1"])
    assert web.fetch(f"http://localhost:{server.port}/").markdown == "Here."


def test_trust_in_a_private_search_server_does_not_reach_fetch(site):
    web = WebClient(search=SearXNG(base_url=site.server.url))
    results = web.search("tides", read=1)
    assert "private" in results[0].read_error
    with pytest.raises(AddressRefusedError):
        web.fetch(f"{site.server.url}/search")
    assert len(site.server.requests) == 1


def test_a_fetch_does_not_reuse_the_connection_to_a_private_search_server(network, server):
    server.default = {"results": [{"url": "http://a.test/", "title": "Tides"}]}
    web = WebClient(search=SearXNG(base_url="http://inside.test"), network=network)
    web.search("tides")
    assert len(server.connections) == 1  # kept open, and only the name tells that it is private
    with pytest.raises(AddressRefusedError):
        web.fetch("http://inside.test/config")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "policy", [{"allow_domains": ["A.test."]}, {"block_domains": ["*.b.test"]}], ids=str
)
@pytest.mark.parametrize("url", ["http://B.TEST./", "http://www.b.test/", "http://a.test/away"])
def test_domain_lists_bind_fetches_and_redirects(network, server, policy, url):
    server.add("/away", redirect("http://b.test/"))
    web = WebClient(network=network, **policy)
    assert web.fetch("http://a.test/").status == 200
    with pytest.raises(DomainRefusedError):
        web.fetch(url)
    assert set(network.lookups) == {"a.test"}


def test_a_domain_is_matched_by_whole_labels_in_any_script(network):
    web = WebClient(network=network, allow_domains=["a.test", "bücher.test"])
    network.names["xn--bcher-kva.test"] = [PUBLIC]
    assert web.fetch("http://BÜCHER.test/").status == 200
    with pytest.raises(DomainRefusedError):
        web.fetch("http://nota.test/")


class TestProxy:
    def test_the_variables_are_honoured_and_the_proxy_may_be_private(self, web, serve, monkeypatch):
        proxy = serve(markdown("By proxy."))
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//me:hunter2@"))
        assert web.fetch("http://unknown-here.test/x").markdown == "By proxy."
        assert proxy.requests[0].target == "http://unknown-here.test/x"
        assert proxy.requests[0].headers["proxy-authorization"] == "Basic bWU6aHVudGVyMg=="

    def test_one_with_no_scheme_is_http_and_keeps_its_password(self, web, serve, monkeypatch):
        proxy = serve(Response("<p>No way on for me:hunter2-hunter2.</p>", 502))
        monkeypatch.setenv("http_proxy", f"me:hunter2-hunter2@127.0.0.1:{proxy.port}")
        assert web.fetch("http://a.test/").markdown.startswith("No way on for me:")
        assert "hunter2" not in web.fetch("http://a.test/").markdown
        assert "hunter2" not in repr(Local(proxy="http://me:hunter2@a.test").route())

    def test_no_proxy_goes_direct_and_pinned(self, web, network, serve, monkeypatch):
        proxy = serve()
        monkeypatch.setenv("all_proxy", proxy.url)
        monkeypatch.setenv("NO_PROXY", "a.test")
        assert web.fetch("http://a.test/").markdown == "Hello."
        assert (proxy.requests, network.dials) == ([], [(PUBLIC, 80)])

    @pytest.mark.parametrize(
        ("entries", "host", "direct"),
        [
            *((e, "a.test", True) for e in ("*", "x.test, *", "A.test.", "a.test:80", "x a.test")),
            *((e, "www.a.test", True) for e in ("a.test", ".a.test", "*.a.test")),
            *((e, "a.test", False) for e in ("a.test:81", "ba.test", "", ",", "93.184.0.0/16")),
            *((e, PUBLIC, True) for e in (PUBLIC, "93.184.0.0/16", "93.184.216.1/24")),
            *((e, PUBLIC, False) for e in ("93.185.0.0/16", "216.34", "::/0", "93.184.0.0/x")),
            *((e, "[::1]", True) for e in ("::1", "[::1]", "[::1]:80", "0::1", "::/64")),
            ("::2", "[::1]", False),
        ],
    )
    def test_no_proxy_takes_names_addresses_and_ranges(
        self, network, server, monkeypatch, entries, host, direct
    ):
        network.names["www.a.test"] = [PUBLIC]
        monkeypatch.setenv("http_proxy", server.url)
        monkeypatch.setenv("no_proxy", entries)
        WebClient(network=network, allow_networks=["::1"]).fetch(f"http://{host}/")
        assert server.requests[0].target == ("/" if direct else f"http://{host}/")

    def test_a_name_that_passed_is_not_looked_up_for_every_fetch(self, network, server):
        web = WebClient(fetch=Local(proxy=server.url), network=network)
        for host in ("a.test", "unknown-here.test", "inside.test") * 2:
            with suppress(AddressRefusedError):
                web.fetch(f"http://{host}/")
        assert network.lookups == ["a.test", "unknown-here.test", "inside.test", "inside.test"]
        assert len(server.requests) == 4

    def test_but_it_is_looked_up_again_in_time(self, network, server, monkeypatch):
        monkeypatch.setattr("web_tools.net.connections._SECONDS_A_NAME_STAYS_CHECKED", 0)
        web = WebClient(fetch=Local(proxy=server.url), network=network)
        web.fetch("http://a.test/")
        network.names["a.test"] = ["10.0.0.5"]
        with pytest.raises(AddressRefusedError):
            web.fetch("http://a.test/")

    @pytest.mark.parametrize("host", ["printer", *(f"nas.{end}" for end in LOCAL_ENDINGS)])
    def test_a_local_name_is_not_handed_to_it(self, web, serve, monkeypatch, host):
        proxy = serve()
        monkeypatch.setenv("http_proxy", proxy.url)
        with pytest.raises(AddressRefusedError):
            web.fetch(f"http://{host}/")
        assert proxy.requests == []

    def test_its_demand_for_a_password_is_not_the_page(self, web, serve, monkeypatch):
        monkeypatch.setenv("http_proxy", serve(Response("Sign in.", 407)).url)
        with pytest.raises(WebError, match="HTTP 407"):
            web.fetch("http://a.test/")

    def test_https_is_tunnelled_and_a_refusal_keeps_the_password(self, web, serve, monkeypatch):
        proxy = serve(Response(status=407))
        monkeypatch.setenv("https_proxy", proxy.url.replace("//", "//me:hunter2@"))
        with pytest.raises(WebError, match="through the proxy") as caught:
            web.fetch("https://a.test/")
        assert (proxy.requests[0].method, proxy.requests[0].target) == ("CONNECT", "a.test:443")
        assert "hunter2" not in str(caught.value)


class TestPrivateSites:
    @pytest.fixture
    def tls(self, serve, tmp_path):
        authority = trustme.CA()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("a.test").configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        return serve(markdown("Sealed."), tls=context), tmp_path / "ca.pem"

    def test_a_custom_ca_is_trusted_for_the_right_name_only(self, tls):
        server, ca = tls
        network = ScriptedNetwork(server)
        web = WebClient(fetch=Local(ca_bundle=ca), network=network)
        assert web.fetch("https://a.test/").markdown == "Sealed."
        assert web.fetch("https://a.test./").markdown == "Sealed."
        with pytest.raises(TLSError, match=r"b\.test"):
            web.fetch("https://b.test/")
        with pytest.raises(TLSError, match="ca_bundle"):
            WebClient(network=network).fetch("https://a.test/")

    @pytest.mark.parametrize("elsewhere", ["http://b.test/", "http://a.test:81/", "http://a.test/"])
    def test_headers_and_cookies_stay_with_their_origin(self, tls, server, elsewhere):
        secure, ca = tls
        secure.default = redirect(elsewhere)
        network = ScriptedNetwork(server)
        network.ports[443] = secure.port
        local = Local(
            ca_bundle=ca,
            user_agent="docs-bot",
            headers={"https://A.test:443": {"X-Api-Key": "hunter2"}},
            cookies={"https://a.test/": {"session": "hunter3"}},
        )
        WebClient(fetch=local, network=network).fetch("https://a.test/")
        home, away = secure.requests[0].headers, server.requests[0].headers
        assert (home["x-api-key"], home["cookie"]) == ("hunter2", "session=hunter3")
        assert "hunter" not in f"{away} {local!r}"
        assert away["user-agent"] == "docs-bot"

    @pytest.mark.parametrize(
        "headers",
        [
            {"X-Key": "hunter2"},
            {"https://a.test/docs": {"X-Key": "hunter2"}},
            {"https://a.test": {"X-Key": "hunter2\r\nX: y"}},
        ],
    )
    def test_headers_that_are_unbound_or_unsendable_fail_at_construction(self, headers):
        with pytest.raises(ConfigError) as caught:
            Local(headers=headers)
        assert "hunter2" not in str(caught.value)
