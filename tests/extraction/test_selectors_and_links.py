"""`select=`, `drop=`, `Page.links` and notes, through each way in."""

import json
import pickle
from dataclasses import dataclass

import msgspec
import pytest
from click.testing import CliRunner

from langchain_web_tools import WebLoader
from tests.rig.network import ScriptedNetwork
from tests.rig.server import Response
from web_tools import ConfigError, Link, Page, WebClient, extract
from web_tools.cli import main
from web_tools.providers import Fetcher
from web_tools.tools import WebTools

URL = "https://a.example/docs/page"
HTML = """<title>Tides</title><link rel=next href=?page=2><nav><a href=/>Home</a></nav>
<main><h1>Tides</h1><p>High water is at six.</p><p class=ad>Buy boots.</p></main>
<aside class=box><div class=box>Low water is at noon.<i class=ad> Buy hats.</i></div></aside>"""
CHOSEN = {"select": ".box", "drop": ".ad"}
NOON = "Low water is at noon."


@pytest.fixture
def url(server):
    def answer(request):
        if request.headers["accept"].startswith("text/markdown") and "both" in request.path:
            return Response("# Tides", headers={"Content-Type": "text/markdown"})
        return Response(HTML, headers={"Content-Type": "text/html"})

    server.add("/both", answer)
    return server.add("/page", answer)


def test_select_keeps_each_match_once_less_what_is_dropped():
    page = extract(HTML, url=URL, **CHOSEN)
    assert (page.markdown, page.title, page.next_url) == (NOON, "Tides", f"{URL}?page=2")
    assert extract(HTML, select="h1, nav").markdown == "[Home](/)\n\n# Tides"
    assert "Buy" not in extract(HTML, drop=".ad", extractor="full").markdown


def test_a_selector_that_matches_nothing_falls_back_and_says_so():
    page = extract(HTML, select="#gone", drop=".gone")
    assert page.markdown == extract(HTML).markdown
    assert "#gone" in page.notes["select_unmatched"]
    assert ".gone" in page.notes["drop_unmatched"]


@pytest.mark.parametrize("selector", ["", "a[", "p::before", ["main"]])
@pytest.mark.parametrize("name", ["select", "drop"])
def test_a_bad_selector_fails_at_construction(web, name, selector):
    for build in (
        WebClient,
        lambda **how: extract(HTML, **how),
        lambda **how: web.fetch_many([URL], **how),
        lambda **how: web.crawl(URL, **how),
        lambda **how: WebLoader(URL, **how),
    ):
        with pytest.raises(ConfigError, match=name):
            build(**{name: selector})


def test_every_way_in_takes_selectors(web, url, tmp_path):
    settings = tmp_path / "web.toml"
    settings.write_text('select = ".box"\ndrop = ".ad"\nallow_networks = ["127.0.0.0/8"]')
    (tmp_path / "page.html").write_text(HTML)
    assert WebClient.from_file(settings).fetch(url.replace("page", "both")).markdown == NOON
    assert [each.page.markdown for each in web.fetch_many([url], **CHOSEN)] == [NOON]
    assert [each.page.markdown for each in web.crawl(url, max_pages=1, **CHOSEN)] == [NOON]
    (document,) = WebLoader(url, client=web, **CHOSEN).load()
    assert (document.page_content, document.metadata["notes"]) == (NOON, "continues")
    flags = ["--select", ".box", "--drop", ".ad", "--allow-network", "127.0.0.0/8"]
    for source in (url, str(tmp_path / "page.html")):
        assert CliRunner().invoke(main, ["fetch", source, *flags]).stdout.strip() == NOON


@dataclass(frozen=True, kw_only=True)
class Service(Fetcher):
    name = "service"

    async def fetch(self, request, http):
        return Page(url=request.url, markdown="See [the *tides*](/tides).")


def test_a_page_that_was_not_html_here_says_so_and_still_has_its_links(server):
    url = "http://a.test/page"
    how = {"select": "main", "links": False}
    markdown = extract("See [the *tides*](/tides).", url=url, content_type="text/markdown", **how)
    for page in (
        markdown,
        WebClient(fetch=[Service()], network=ScriptedNetwork(server), **how).fetch(url),
    ):
        assert (page.markdown, list(page.notes)) == ("See the *tides*.", ["selectors_unused"])
        assert page.links == (Link("http://a.test/tides", "the *tides*"),)


def test_links_are_all_there_and_survive_every_journey():
    html = """<nav hidden><a href=../a><b>Tide</b><i>tables</i></a></nav><p>Text.
    <a href=b><img alt=Map></a>
    <a href=/a>Again</a><a href=#top>Top</a><a href=javascript:x>Go</a>"""
    page = extract(html, url=URL, links=False)
    stored = msgspec.json.decode(msgspec.json.encode(page), type=Page)
    expected = (Link("https://a.example/a", "Tide tables"), Link("https://a.example/docs/b", "Map"))
    for copy in (page, stored, pickle.loads(pickle.dumps(page)), page.cut(1)):
        assert copy.links == expected
    assert hash(stored) == hash(page)
    assert "links" not in json.dumps(page.to_dict()).replace("outlinks", "")


def test_a_page_stored_without_the_new_fields_decodes():
    page = msgspec.json.decode(json.dumps({"url": URL, "markdown": "[a](b)"}), type=Page)
    assert (page.notes, page.links) == ({}, (Link("https://a.example/docs/b", "a"),))


@pytest.mark.parametrize(
    "start", ["https://", "//", " HTTP:\\\\", "ftp://", "ht\ttps:/\n/", "http:"]
)
def test_no_password_is_carried(start):
    href = f"{start}ann:hunter2@b.example/?page=2"
    html = f"<main><p>Tides.</p><iframe src='{href}'></iframe></main><link rel=next href='{href}'>"
    page = extract(f"{html}<nav><a href='{href}'>{href}</a></nav>", url=URL)
    assert [link.url.partition("//")[2] for link in page.links] == ["b.example/?page=2"]
    assert "hunter2" not in f"{page.links} {page.to_dict()}"


def test_notes_are_shown_and_the_title_is_said_once(web, url):
    note = f"The page goes on at {url}?page=2"
    text = WebTools(web).fetch.call(url=url).text
    assert note in text
    assert text.count("Tides") == 1
    (outcome,) = web.fetch_many([url])
    assert outcome.to_dict()["notes"] == {"continues": note}
    assert note in outcome.page._repr_html_()
