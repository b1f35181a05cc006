"""Redirects and their cookies, as curl and browsers take them."""

import pytest

from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import Response, in_turn, redirect
from tests.rig.site import markdown
from tests.rig.sites import html
from web_tools import WebClient
from web_tools.providers import Local


@pytest.mark.parametrize(
    ("head", "target"),
    [
        (b"302 Found\r\nLocation: /b\r\nLocation: /b", "/b"),
        (b"302 Found\r\nLocation: /b\r\nLocation: /c", "/b"),
        (b"302 Found\r\nX-Name: caf\xe9\r\nLocation: /caf\xc3\xa9", "/caf%C3%A9"),
        (b"302 Found\r\nLocation: /caf\xe9", "/caf%E9"),
        (b"200 OK\r\nRefresh: 0; url=/b", "/b"),
        (b"200 OK\r\nRefresh: 2;URL='/b?c=d'", "/b?c=d"),
        (b"200 OK\r\nRefresh: 0, /b", "/b"),
    ],
)
def test_a_header_leads_where_a_browser_would_go(web, serve, head, target):
    server = serve(markdown("Arrived."))
    raw = b"HTTP/1.1 %s\r\nConnection: close\r\n\r\n" % head
    page = web.fetch(server.add("/a", lambda request: request.connection.sendall(raw)))
    assert (page.markdown, server.requests[-1].target) == ("Arrived.", target)


@pytest.mark.parametrize(
    ("body", "refresh"),
    [(html("scores"), "5; url=/b"), ("<p>1:0</p>", "30"), ("<p>1:0</p>", "30; url=/a")],
)
def test_a_refresh_leaves_no_page_that_has_content_or_only_reloads(web, server, body, refresh):
    url = server.add("/a", Response(body, headers={"refresh": refresh}))
    assert (web.fetch(url).url, len(server.requests)) == (url, 1)


@pytest.mark.parametrize(
    ("statuses", "kind"),
    [((), None), ((301, 308), "permanent"), ((302, 301), "temporary"), ((301, 307), "temporary")],
)
def test_a_page_says_how_it_was_reached(web, server, statuses, kind):
    hops = in_turn(*(redirect("/", status) for status in statuses), markdown("Arrived."))
    assert web.fetch(server.add("/", hops)).redirected == kind


@pytest.mark.parametrize(
    "local",
    [
        Local(cookies={"http://a.test": {"theme": "dark", "session": "old"}}),
        Local(headers={"http://a.test": {"Cookie": "theme=dark; session=old"}}),
    ],
)
@pytest.mark.parametrize(
    ("line", "sent"),
    [("session=new", "theme=dark; session=new"), ("session=; Max-Age=0", "theme=dark")],
)
def test_a_site_may_renew_or_end_the_users_own_cookie(server, local, line, sent):
    server.add("/", in_turn(redirect("/", **{"set-cookie": line}), markdown("In.")))
    WebClient(fetch=local, network=ScriptedNetwork(server)).fetch("http://a.test/")
    assert server.requests[1].headers["cookie"] == sent


@pytest.mark.parametrize(
    ("cookie", "target", "sent"),
    [
        ("id=1", "a.test", "id=1"),
        ("id=1", "sub.a.test", None),
        ("id=1; Domain=a.test", "sub.a.test", "id=1"),
        ("id=1; Domain=b.test", "b.test", None),
    ],
)
def test_a_cookie_goes_to_subdomains_only_if_it_names_a_domain(server, cookie, target, sent):
    server.add("/set", redirect(f"http://{target}/", **{"set-cookie": cookie}))
    WebClient(network=ScriptedNetwork(server, {"sub.a.test": [PUBLIC]})).fetch("http://a.test/set")
    assert server.requests[1].headers["cookie"] == sent
