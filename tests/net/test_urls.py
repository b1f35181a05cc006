"""URLs and links mean what they mean to a browser, and what is checked is what is asked for."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import redirect
from tests.rig.site import markdown
from web_tools import InvalidURLError, WebClient, extract
from web_tools.net.links import LinkResolver
from web_tools.net.urls import parse_url
from web_tools.providers import Firecrawl, Local
from web_tools.tools import WebTools

BASE = "http://a.test/docs/page?v=1"
LINKS = {
    "sub\\page.html": "http://a.test/docs/sub/page.html",
    "a//b": "http://a.test/docs/a//b",
    "?": "http://a.test/docs/page?",
    "%2e%2e/up": "http://a.test/up",
    "../../../up": "http://a.test/up",
    "/\\b.test/x": "http://b.test/x",
    "///b.test/x": "http://b.test/x",
    "http:next": "http://a.test/docs/next",
    "HTTP://B.test:80/x": "http://b.test/x",
    "//ｂ.test/x": "http://b.test/x",
    "//😀.test/x": "http://xn--e28h.test/x",
    "//faß.test/x": "http://xn--fa-hia.test/x",
}


@pytest.fixture
def network(server):
    server.default = markdown("Hello.")
    return ScriptedNetwork(server, {"xn--e28h.test": [PUBLIC], "xn--fa-hia.test": [PUBLIC]})


@pytest.fixture
def web(network):
    return WebClient(network=network)


@pytest.mark.parametrize(("link", "url"), LINKS.items())
def test_a_link_leads_to_one_place_from_html_markdown_and_a_redirect(web, server, link, url):
    html = extract(f'<p>Read <a href="{link}">more</a> here.</p>', url=BASE)
    text = extract(f"Read [more]({link}) here.", url=BASE, content_type="text/markdown")
    assert html.markdown == text.markdown == f"Read [more]({url}) here."
    server.add("/docs/page", lambda r: redirect(link) if r.fields else markdown("Hello."))
    assert web.fetch(BASE).url == url
    assert f"http://{server.requests[-1].headers['host']}{server.requests[-1].target}" == url


def test_a_link_keeps_its_own_letters_and_markdowns_escapes_are_no_slashes():
    text = r"[a](潮汐/%E6%9C%88) [b](tide\_table\(1.md)"
    assert extract(text, url=BASE, content_type="text/markdown").markdown == (
        "[a](http://a.test/docs/潮汐/%E6%9C%88) [b](http://a.test/docs/tide_table%281.md)"
    )


def test_a_long_base_is_not_repeated_in_every_link():
    link, long = '<p>Read <a href="next">more</a> here.</p>', "x" * 5000
    assert "(http://a.test/next)" in extract(link, url=f"http://a.test/?sig={long}").markdown
    assert long not in extract(f'<html><base href="/{long}/">{link}', url=BASE).markdown


PARTS = ["http:", "https://", "/", "//", "\\", ".", "..", "%2e", "?", "#", "@", ":", "a", "é", " "]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PARTS, "b.test", "0x8.1", "81"]), min_size=1, max_size=7))
def test_links_and_redirects_agree_and_a_parsed_url_is_stable(parts):
    link, url = "".join(parts), None
    with suppress(InvalidURLError):
        url = parse_url(link, base=parse_url(BASE))
    if url and link.strip():
        for again in (parse_url(str(url)), parse_url(LinkResolver(BASE).resolve(link))):
            assert (again.scheme, again.netloc) == (url.scheme, url.netloc)
            assert again.raw_path == url.raw_path


@pytest.mark.parametrize(
    ("written", "checked"),
    [
        ("http://010.1/", "http://8.0.0.1/"),  # 10.0.0.1 to some resolvers
        ("http://a.test\\@10.0.0.1/", "http://a.test/@10.0.0.1/"),
    ],
)
def test_a_proxy_and_a_service_are_told_the_url_that_was_checked(network, serve, written, checked):
    proxy = serve(markdown("Hello."))
    service = serve({"success": True, "data": {"markdown": "Hello.", "metadata": {}}})
    for fetcher in (Local(proxy=proxy.url), Firecrawl(base_url=service.url)):
        web = WebClient(fetch=fetcher, network=network)
        web.fetch(written)
        list(web.fetch_many([written]))
    assert {request.target for request in proxy.requests} == {checked}
    assert {request.fields["url"] for request in service.requests} == {checked}


def test_a_bare_origin_comes_back_as_it_was_given(web):
    assert [web.fetch(url).url for url in ("http://a.test", "http://a.test/")] == [
        "http://a.test",
        "http://a.test/",
    ]


def test_a_signed_link_may_be_long(web, server):
    longest = "http://b.test/file?signature=".ljust(32_768, "x")
    server.add("/download", redirect(longest))
    assert web.fetch("http://a.test/download").url == web.fetch(longest).url == longest
    with pytest.raises(InvalidURLError, match="32,768"):
        web.fetch(longest + "x")


def test_a_url_that_a_model_writes_may_not(web, server):
    tool, longest = WebTools(web).fetch, "http://a.test/".ljust(2048, "x")
    assert "2,048" in tool.call(longest + "x").text
    assert server.requests == []
    assert not tool.call(longest).is_error


def test_a_model_can_read_a_page_behind_a_long_signed_link(web, server):
    server.add("/download", redirect("http://b.test/file?signature=" + "x" * 30_000))
    text = WebTools(web).fetch.call("http://a.test/download").text
    assert "Hello." in text
    assert len(text) < 3000
