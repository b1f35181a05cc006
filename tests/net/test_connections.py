"""Connections are reused while they are sound, and closed when they are not."""

import asyncio
import logging
import ssl
import sys
import time
from contextlib import suppress
from ipaddress import ip_address
from types import SimpleNamespace

import pytest
import trustme

from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import Response, in_turn, reset
from tests.rig.site import LOOPBACK, markdown
from tests.rig.waiting import wait_until
from web_tools import ConfigError, NetworkError, TLSError, WebClient
from web_tools._runtime import loop
from web_tools.net import connections
from web_tools.providers import Local


@pytest.fixture(params=["http", "https"])
def origin(request, serve, tmp_path):
    """A server, and a client that trusts it."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = serve(markdown("Hello."), tls=context if request.param == "https" else None)
    return server, WebClient(fetch=Local(ca_bundle=tmp_path / "ca.pem"), allow_networks=LOOPBACK)


def test_no_moment_of_cancellation_strands_a_connection(origin, caplog):
    server, web = origin

    async def cancel_after(turns):
        call = asyncio.create_task(web.afetch(server.url, fresh=True))
        for _ in range(turns):
            await asyncio.sleep(0.0002 if turns > 20 else 0)
        while call.cancel():  # again and again, so that its clean-up is cancelled too
            await asyncio.sleep(0)

    for turns in (*range(20), *range(20, 40, 3)):
        loop.run(cancel_after(turns))
        assert web.fetch(server.url).markdown == "Hello."
        wait_until(lambda: len(server.connections) == 1)
        web.close()
    assert not [record for record in caplog.records if record.name == "asyncio"]


@pytest.mark.parametrize("host", ["a.test", "[2606:4700::1]"])
def test_tls_runs_inside_a_tunnel_to_a_tls_proxy(serve, tmp_path, host):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", host.strip("[]")).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def play_the_far_end(request):
        request.connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        inner = context.wrap_bio(incoming, outgoing, server_side=True)
        while data := request.connection.recv(65536):
            incoming.write(data)
            with suppress(ssl.SSLWantReadError):
                inner.read()
                inner.write(markdown("Sealed twice.").encode())
            request.connection.sendall(outgoing.read())

    proxy = serve(play_the_far_end, tls=context)
    local = Local(proxy=proxy.url, ca_bundle=tmp_path / "ca.pem")
    web = WebClient(fetch=local, network=ScriptedNetwork(proxy))
    assert web.fetch(f"https://{host}/").markdown == "Sealed twice."
    assert proxy.requests[0].target == f"{host}:443"
    proxy.default = markdown("Sealed once.")
    assert web.fetch(f"http://{host}/").markdown == "Sealed once."


def test_a_large_body_that_only_the_connections_end_delimits_comes_whole(origin):
    server, web = origin
    head = b"HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\n\r\n"
    server.default = lambda request: request.connection.sendall(head + b"tide " * 1_000_000)
    assert len(web.fetch(server.url).markdown) == 5_000_000


def test_a_reset_does_not_pass_for_the_end_of_such_a_body(origin):
    server, web = origin
    start = b"HTTP/1.1 200 OK\r\n\r\nThe start"

    def cut(request):
        request.connection.sendall(start)
        reset(request)

    with pytest.raises(NetworkError):
        web.fetch(server.add("/", cut))


def test_a_connection_that_the_server_closed_is_not_used_again(origin):
    server, web = origin
    server.default = lambda request: request.connection.sendall(Response(b"Hi.").encode())
    for _ in range(3):
        assert web.fetch(server.url).attempts[0].tries == 1
        wait_until(lambda: not server.connections)


def test_idle_connections_are_few_and_expire(server, monkeypatch):
    monkeypatch.setattr(connections, "_MOST_IDLE", 3)
    names = {f"{number}.test": [PUBLIC] for number in range(6)}
    web = WebClient(network=ScriptedNetwork(server, names))
    for name in names:
        web.fetch(f"http://{name}/")
    wait_until(lambda: len(server.connections) == 3)
    monkeypatch.setattr(connections, "_IDLE_SECONDS", 0.01)
    web.fetch("http://5.test/")
    wait_until(lambda: len(server.connections) == 2)


def test_a_connection_that_is_in_use_again_does_not_expire(server, web, monkeypatch, caplog):
    monkeypatch.setattr(connections, "_IDLE_SECONDS", 0.1)
    server.default = in_turn(markdown("Quick."), lambda _: time.sleep(0.2) or markdown("Slow."))
    assert [web.fetch(server.url).markdown for _ in range(2)] == ["Quick.", "Slow."]
    assert not [record for record in caplog.records if record.name == "asyncio"]


def test_a_server_that_is_down_is_named_with_the_cause(server, web):
    server.close()
    with pytest.raises(NetworkError, match=f":{server.port}: connection refused"):
        web.fetch(server.url)


def test_the_roots_follow_ssl_cert_file_when_it_changes(origin, tmp_path, monkeypatch):
    server, _ = origin
    web = WebClient(allow_networks=LOOPBACK)
    with suppress(TLSError):
        web.fetch(server.url)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert web.fetch(server.url).markdown == "Hello."


def test_a_bundle_with_no_certificate_is_named(server, tmp_path):
    (bundle := tmp_path / "empty.pem").write_text("No certificate.")
    with pytest.raises(ConfigError, match=r"empty\.pem"):
        WebClient(fetch=Local(ca_bundle=bundle), network=ScriptedNetwork(server)).fetch(
            "https://a.test/"
        )


@pytest.mark.parametrize(("scheme", "cure"), [("ftp", "http, https"), ("socks5", "pip install")])
def test_an_unusable_proxy_variable_is_named(server, monkeypatch, scheme, cure):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{server.port}")
    with pytest.raises(ConfigError, match=cure):
        WebClient(network=ScriptedNetwork(server)).fetch("http://a.test/")


def test_httpcore_logs_for_the_host_program_and_not_for_us(server, caplog):
    caplog.set_level(logging.DEBUG)
    WebClient(fetch=Local(proxy=server.url), network=ScriptedNetwork(server)).fetch(
        "http://a.test/"
    )
    logging.getLogger("httpcore.http11").debug("The host's own.")
    assert [r.message for r in caplog.records if "httpcore" in r.name] == ["The host's own."]


@pytest.mark.parametrize("host", ["a.test", "2606:4700::1"])
def test_a_socks_proxy_gets_the_host_and_its_password_is_not_logged(serve, caplog, host):
    caplog.set_level(logging.DEBUG)
    proxy, heard = serve(markdown("By SOCKS.")), []

    def greet(connection, **_):  # in place of TLS: what comes before the HTTP
        for reply in (b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6)):
            heard.append(connection.recv(1024))
            connection.sendall(reply)
        return connection

    proxy.tls = SimpleNamespace(wrap_socket=greet)
    local = Local(proxy=f"socks5://me:hunter2@127.0.0.1:{proxy.port}")
    web = WebClient(fetch=local, network=ScriptedNetwork(proxy))
    url, sent = (f"[{host}]", ip_address(host).packed) if ":" in host else (host, host.encode())
    assert web.fetch(f"http://{url}/").markdown == "By SOCKS."
    assert b"hunter2" in heard[1]
    assert heard[2].endswith(sent + b"\0\x50")
    assert "hunter2" not in caplog.text
