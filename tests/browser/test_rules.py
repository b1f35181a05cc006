"""The guard, domain lists, credentials, proxies and limits hold for all that a page does."""

import gzip
import ssl
import threading
import time
from urllib.parse import urlsplit

import pytest
import trustme

from tests.rig.apps import app, data, paragraphs, paths, prose, script
from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import Response, hang, in_turn, redirect
from web_tools import AddressRefusedError, DomainRefusedError, TooLargeError, TooManyRedirectsError
from web_tools.providers import Local

SECRET = "s3cr3t-0f-the-harbour"


def hosts_asked(server):
    return {(request.headers["host"], request.path) for request in server.requests}


def test_a_script_cannot_redirect_to_a_forbidden_address(client, serve, server):
    forbidden = serve(paragraphs("inner room"), host="127.0.0.3")
    url = server.add("/", app(f"location = '{forbidden.url}/'"))
    with pytest.raises(AddressRefusedError):
        client().fetch(url)
    assert not forbidden.requests
    page = client(allow_networks=["127.0.0.0/8"]).fetch(url)
    assert (page.url, page.redirected) == (f"{forbidden.url}/", "refresh")


def test_the_address_that_was_checked_is_dialled_and_no_error_page_is_content(client, server):
    answers = in_turn([PUBLIC], ["127.0.0.3"])
    network = ScriptedNetwork(server, {"b.test": lambda: answers(None)})
    server.add("/", app("await load('http://b.test/data'); location = 'http://b.test:81/'"))
    server.add("/data", data("first answer"))
    with pytest.raises(AddressRefusedError, match=r"b\.test"):
        client(network=network).fetch("http://a.test/")
    assert ("b.test", "/data") in hosts_asked(server)
    assert {address for address, _ in network.dials} == {PUBLIC}


def test_domain_lists_bind_frames_and_belong_to_each_tenant(client, server):
    frames = '<iframe src="http://b.test/frame"></iframe><iframe src="/to-b"></iframe>'
    server.add("/", app("load('http://b.test/data'); load('http://c.test/data')", frames))
    server.add("/frame", paragraphs("framed part"))
    server.add("/to-b", redirect("http://b.test/frame"))
    server.add("/data", data("shared script"))
    server.add("/leave", app("location = 'http://b.test/frame'"))
    web = client(network=ScriptedNetwork(server, {"c.test": [PUBLIC]}))
    tenant = web.with_options(allow_domains=["a.test"], block_domains=["c.test"])
    page = tenant.fetch("http://a.test/")
    assert prose("shared script") in page.markdown and "refused" in page.notes
    with pytest.raises(DomainRefusedError):
        tenant.fetch("http://a.test/leave")
    refused = {("b.test", "/frame"), ("c.test", "/data")}
    assert not refused & hosts_asked(server)
    assert prose("framed part") in web.fetch("http://a.test/").markdown
    assert refused <= hosts_asked(server)


def test_credentials_go_to_their_origin_only_and_never_for_a_stranger(client, serve, server):
    other = serve(data("other origin"))
    steps = f"""say("jar " + document.cookie); await load("/echo"); await load("/away");
        await fetch("/post", {{method: "POST", body: "a=1"}}); await load("{other.url}/direct")"""
    framed = other.add("/framed", f"<script src='{server.url}/from-frame'></script>")
    url = server.add("/", redirect("/app", **{"set-cookie": "hop=1"}))
    server.add("/app", app(steps, f'<iframe src="{framed}"></iframe>'))
    server.add("/echo", lambda request: data(request.headers["x-key"]))
    server.add("/away", redirect(f"{other.url}/redirected"))
    signed_in = Local(headers={server.url: {"X-Key": SECRET}}, cookies={server.url: {"sid": "own"}})
    web = client(signed_in)
    page = web.fetch(url)
    assert prose("jar hop=1") in page.markdown and prose("other origin") in page.markdown
    assert SECRET not in page.markdown
    [post] = [request for request in server.requests if request.path == "/post"]
    assert (post.body, post.headers["x-key"], post.headers["cookie"]) == (
        b"a=1",
        SECRET,
        "sid=own; hop=1",
    )
    assert {"/direct", "/redirected"} <= set(paths(other))
    assert not any(SECRET in str(r.headers) or "sid=" in str(r.headers) for r in other.requests)

    server.add("/probe", data("signed out"))
    stranger = other.add("/", app(f"load('{server.url}/probe')"))
    assert prose("signed out") in web.fetch(stranger).markdown
    sent = {request.path: request.headers for request in server.requests}
    assert sent["/from-frame"]["x-key"] is None
    # Nor is anything left of the fetch before.
    assert (sent["/probe"]["x-key"], sent["/probe"]["cookie"]) == (None, None)


@pytest.mark.parametrize(
    "feint",
    ["location = OWN + '/empty'", "location = OWN + '/slow'; await fetch('/wait'); stop()"],
    ids=["to no content", "that is stopped"],
)
def test_a_stranger_gains_no_credentials_by_a_move_that_it_never_makes(
    client, serve, server, feint
):
    other = serve(data("", 0.3))
    server.add("/empty", Response("", 204))
    server.add("/slow", lambda _: time.sleep(0.4) or Response(paragraphs("own"), 202))
    code = f"""const OWN = "{server.url}"; say("stranger"); await fetch("/wait"); {feint};
        await fetch("/wait"); await fetch(OWN + "/probe", {{mode: "no-cors"}})"""
    web = client(browser={"headers": {server.url: {"X-Key": SECRET}}})
    assert web.fetch(other.add("/", app(code))).status == 200
    assert [r.headers["x-key"] for r in server.requests if r.path == "/probe"] == [None]


def test_the_page_that_a_stranger_leads_to_is_signed_in(client, serve, server):
    server.add("/", app(head="<script src=/first.js></script>", main=paragraphs("own")))
    web = client(browser={"headers": {server.url: {"X-Key": SECRET}}})
    web.fetch(serve().add("/", app(f"location = '{server.url}/'")))
    assert [r.headers["x-key"] for r in server.requests if r.path == "/first.js"] == [SECRET]


def test_a_proxy_carries_everything(client, serve, server):
    code = "new WebSocket('ws://a.test/'); fetch('/hang', {signal: AbortSignal.timeout(300)}); load('/data')"
    pages = {"/": app(code), "/data": data("by proxy"), "/hang": lambda r: hang(r) or ended.set()}
    ended = threading.Event()
    proxy = serve(lambda request: pages.get(urlsplit(request.target).path, Response(status=404)))
    network = ScriptedNetwork(server)
    page = client(Local(proxy=proxy.url), network=network).fetch("http://a.test/")
    assert prose("by proxy") in page.markdown
    assert {port for _, port in network.dials} == {proxy.port}
    assert ended.wait(5)  # no request outlives its fetch


def test_a_private_ca_is_trusted_only_when_it_is_named(client, serve, server, tmp_path):
    ca, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(tls)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    secure = serve(data("over TLS"), tls=tls)
    code = f"load('{secure.url}/data').catch(() => say('not trusted'))"
    page = client(Local(ca_bundle=tmp_path / "ca.pem")).fetch(secure.add("/", app(code)))
    assert prose("over TLS") in page.markdown
    assert prose("not trusted") in client().fetch(server.add("/", app(code))).markdown


def test_no_file_download_or_permission(client, server, tmp_path):
    (tmp_path / "own.html").write_text(paragraphs("local file"))
    file = (tmp_path / "own.html").as_uri()
    code = f"""say("location " + await new Promise((end) => navigator.geolocation.getCurrentPosition(
        () => end("given"), (error) => end(error.code === 1 ? "denied" : "given"))));
        await load("{file}").catch(() => say("no file")); save.click(); location = "{file}" """
    main = f'<iframe src="{file}"></iframe><a id=save download href="data:text/plain,x"></a>'
    page = client().fetch(server.add("/", app(code, main)))
    assert prose("location denied") in page.markdown and prose("no file") in page.markdown
    assert "local file" not in page.markdown


BOMB = Response(gzip.compress(bytes(5_000_000)), headers={"content-encoding": "gzip"})


@pytest.mark.parametrize(
    "code",
    [
        "await load('/bomb')",
        "new Worker('/worker.js').onmessage = () => say('unpacked')",
        "for (let n = 0; n < 9; n++) await (await fetch('/part?' + n)).text()",
        "for (let n = 0; n < 2000; n++) say('again')",
    ],
    ids=["after decompression", "in a worker", "all parts together", "the rendered page"],
)
def test_byte_limits_hold(client, server, code):
    server.add("/bomb", BOMB)
    server.add(
        "/worker.js", script("fetch('/bomb').then((r) => r.text()).then(() => postMessage(1))")
    )
    server.add("/part", bytes(90_000))
    with pytest.raises(TooLargeError, match="limit"):
        client(browser={"max_bytes": 100_000}).fetch(server.add("/", app(code)))


def test_redirects_by_scripts_are_counted(client, server):
    server.add("/go.js", script("location = '/?' + Math.random()"))
    with pytest.raises(TooManyRedirectsError):
        client(browser={"max_redirects": 2}).fetch(server.add("/", "<script src=go.js></script>"))
