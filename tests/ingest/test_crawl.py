import gzip
import itertools
import random
import time

import pytest

from tests.ingest.test_batch import Renderer
from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import Response, hang, redirect
from tests.rig.site import LOOPBACK
from tests.rig.sites import any_page, html, paths, soon
from web_tools import ConfigError, WebClient
from web_tools.providers import Local


def build(server, links):
    for path, targets in links.items():
        server.add(path, html(path, *targets.split()))


def read(run, server):
    return [o.page.url.removeprefix(server.url) for o in run if o.page]


def urlset(server, *listed, root="urlset"):
    entries = "".join(f"<url><loc>\n {server.url}{path} </loc></url>" for path in listed)
    return f'<?xml version="1.0"?><{root} xmlns="x">{entries}</{root}>'.encode()


@pytest.fixture
def site(server):
    build(
        server,
        {
            "/docs/": "a b.html /blog/post /docs-old/x http://other.test/ logo.png mailto:a@b.test",
            "/docs/a": "deep /docs/ a#top a?utm_source=x",
            "/docs/b.html": "a gone",
            "/docs/deep": "",
            "/blog/post": "",
        },
    )
    server.add("/docs", redirect("/docs/"))
    return server


@pytest.mark.parametrize("start", ["/docs/", "/docs", "/docs/b.html"])
def test_a_crawl_keeps_to_the_starts_site_and_folder(web, site, start):
    run = web.crawl(site.url + start)
    assert sorted(read(run, site)) == ["/docs/", "/docs/a", "/docs/b.html", "/docs/deep"]
    assert [bad.url for bad in run.summary.failures] == [site.url + "/docs/gone"]
    assert run.summary.skipped == {"outside /docs/": 2, "on other sites": 1, "not text": 1}
    assert len(paths(site)) == len(set(paths(site)))
    assert run.summary.complete


@pytest.mark.parametrize(
    ("options", "pages", "limit"),
    [
        ({"exclude": "*.html"}, ["/docs/", "/docs/a", "/docs/deep"], None),
        ({"include": ["/blog"]}, ["/blog/post"], None),
        (
            {"include": "/*", "exclude": ["/docs/a", "*?*"]},
            ["/docs/", "/docs/b.html", "/blog/post"],
            None,
        ),
        ({"max_depth": 0}, ["/docs/"], "max_depth"),
        ({"max_depth": 1}, ["/docs/", "/docs/a", "/docs/b.html"], "max_depth"),
        ({"max_pages": 2}, ["/docs/", "/docs/a"], "max_pages"),
        ({"max_pages": 5}, ["/docs/", "/docs/a", "/docs/b.html", "/docs/deep"], None),
    ],
)
async def test_patterns_and_limits(web, site, options, pages, limit):
    run = web.acrawl(site.url + "/docs/", **options)
    assert read([o async for o in run], site) == pages
    assert run.summary.limit == limit


def test_bad_settings_fail_at_the_call(web):
    with pytest.raises(ConfigError, match="pattern"):
        web.crawl("http://a.test/", include=r"^/docs/.*$")
    with pytest.raises(ConfigError, match="local"):
        WebClient(fetch=[Renderer()]).crawl("http://a.test/")


def test_a_calendar_ends_at_the_limit_with_the_same_pages_each_time(web, serve):
    def month(request):
        time.sleep(random.random() / 200)
        number = int(request.fields.get("month", 1))
        return html(f"month {number}", *(f"/?month={3 * number + step}" for step in range(3)))

    server = serve(month)
    runs = [web.crawl(server.url + "/", max_pages=25, processes=0) for _ in range(2)]
    first, second = (read(run, server) for run in runs)
    assert first == second
    assert len(first) == 25
    assert "max_pages limit" in str(runs[0].summary)
    assert not runs[0].summary.complete


def test_a_trap_of_duplicates_ends(web, serve):
    sessions = itertools.count()
    canonical = '<link rel="canonical" href="/">'
    server = serve()
    server.add("/", lambda _: html("same", f"/?session={next(sessions)}", head=canonical))
    run = web.crawl(server.url + "/", max_pages=2)
    assert read(run, server) == ["/"]
    assert run.summary.limit == "max_pages"


def test_duplicates_go_but_a_wrong_canonical_link_loses_no_page(web, server):
    home = '<link rel="canonical" href="/">'
    server.add("/", html("home", "/old", "/new", "/index.html", "/print", "/other", "/new/"))
    server.add("/old", redirect("/new"))
    server.add("/new", html("new"))
    server.add("/new/", html("new"))
    server.add("/index.html", html("home"))
    server.add("/print", html("home", head=home))
    server.add("/other", html("other", head=home))
    run = web.crawl(server.url + "/")
    assert read(run, server) == ["/", "/new", "/other"]
    assert run.summary.skipped == {"duplicates": 4}


def test_the_start_may_move_elsewhere_but_no_later_page(web, serve):
    old, new, third = serve(), serve(), serve(any_page)
    build(new, {"/en/": "a away", "/en/a": ""})
    new.add("/en/away", redirect(third.url, 301))
    run = web.crawl(old.add("/", redirect(new.url + "/en/", 301)))
    assert read(run, new) == ["/en/", "/en/a"]
    assert (run.summary.failed, third.requests) == (0, [])


def test_robots_txt_holds_for_links_and_redirects(web, server):
    server.add("/robots.txt", b"User-agent: *\nDisallow: /private\nAllow: /private/open$\n")
    build(server, {"/": "/private/a /private/open /door", "/private/a": "", "/private/open": ""})
    server.add("/door", redirect("/private/a", 308))
    run = web.crawl(server.url + "/")
    assert read(run, server) == ["/", "/private/open"]
    assert run.summary.skipped == {"closed by robots.txt": 1, "moved out of the crawl": 1}
    assert [o.error.code for o in web.crawl(server.url + "/private/a")] == ["robots_refused"]
    assert "/private/a" not in paths(server)
    assert "/private/a" in read(web.crawl(server.url + "/", robots=False), server)


@pytest.mark.parametrize(
    "robots",
    [
        Response(status=500),
        b"User-agent: *\nCrawl-delay: 9999",
        b"User-agent: agent-web-tools\nDisallow: /",
    ],
)
def test_robots_txt_can_close_the_site(web, server, robots):
    server.add("/robots.txt", robots)
    assert [o.error.code for o in web.crawl(server.url)] == ["robots_refused"]
    assert paths(server) == ["/robots.txt"]


@pytest.mark.parametrize(
    ("user_agent", "group", "obeyed"),
    [
        (None, "agent-web-tools/1.0", True),
        (None, "Agent-Web-Tools", True),
        (None, "Agent", False),
        (None, "Mozilla", False),
        ("Mozilla/5.0 (compatible; docsbot/1.0; +https://a.test/bot)", "docsbot", True),
        ("Mozilla/5.0 (compatible; docsbot/1.0)", "Mozilla", False),
        ("Mozilla/5.0 (X11; Linux) Gecko/20100101 Firefox/140.0", "agent-web-tools", True),
        ("docs-bot/1.0", "docs-bot", True),
        ("docs-bot/1.0", "bot", False),
        ("docs-bot/1.0", "agent-web-tools", False),
    ],
)
def test_a_group_binds_the_product_token_that_the_site_sees(server, user_agent, group, obeyed):
    server.add("/robots.txt", f"User-agent: {group}\rDisallow: /\r".encode())
    web = WebClient(
        fetch=Local(user_agent=user_agent) if user_agent else "local", allow_networks=LOOPBACK
    )
    [outcome] = web.crawl(server.add("/", html("home")))
    assert (outcome.page is None) == obeyed
    if obeyed:
        assert group.partition("/")[0].lower() in server.requests[0].headers["user-agent"]


@pytest.mark.parametrize(
    ("robots", "path"),
    [("", "/docs/sitemap.xml"), ("Sitemap: /maps/1", "/maps/1"), ("Sitemap: m.xml", "/m.xml")],
)
def test_a_sitemap_is_found_in_the_folder_or_by_a_relative_line(web, server, robots, path):
    build(server, {"/docs/": "", "/docs/orphan": ""})
    server.add("/robots.txt", robots.encode())
    server.add(path, urlset(server, "/docs/orphan"))
    run = web.crawl(server.url + "/docs/")
    assert (read(run, server), run.summary.complete) == (["/docs/", "/docs/orphan"], True)


def test_crawl_delay_spaces_the_requests(web, server):
    server.add("/robots.txt", b"User-agent: *\nCrawl-delay: 0.1")
    build(server, {"/": "a b c", "/a": "", "/b": "", "/c": ""})
    web.fetch(server.url)
    run = web.crawl(server.url, sitemaps=False)
    assert len(list(run)) == 4
    assert run.summary.seconds >= 0.3


def test_sitemaps_are_found_through_robots_txt(web, server):
    server.add("/robots.txt", f"Sitemap: {server.url}/maps/all.xml".encode())
    server.add("/maps/all.xml", urlset(server, "/maps/1.gz", "/maps/all.xml", root="sitemapindex"))
    server.add("/maps/1.gz", gzip.compress(urlset(server, "/docs/orphan?a=1&amp;copy=2", "/shop")))
    build(server, {"/docs/": "", "/docs/orphan": "", "/shop": ""})
    assert read(web.crawl(server.url + "/docs/"), server) == ["/docs/", "/docs/orphan?a=1&copy=2"]
    assert read(web.crawl(server.url + "/docs/", sitemaps=False), server) == ["/docs/"]
    assert len(read(web.crawl(server.url + "/maps/all.xml"), server)) == 2


@pytest.mark.parametrize(
    "sitemap",
    [
        "\ufeff<urlset><url><loc><![CDATA[URL/a]]></loc><image:loc>URL/b</image:loc></urlset>",
        "<!-- <loc>URL/b</loc> --><s:urlset xmlns:s='x'><s:loc>URL/a</s:loc></s:urlset>",
        '<!DOCTYPE x [<!ENTITY e "URL/b">]><urlset><loc>&e;</loc><loc>URL/a</loc></urlset>',
        "<rss><channel><item><title>b</title><link>URL/a</link></item></channel></rss>",
        "<feed><link rel='self' href='URL/b'/><entry><link href='/a'/></entry></feed>",
        "URL/a\r\n\r\nhttp://other.test/b\r\n",
    ],
)
def test_a_sitemap_gives_only_the_pages_that_it_lists(web, server, sitemap):
    build(server, {"/a": "b", "/b": ""})
    run = web.crawl(server.add("/sitemap.xml", sitemap.replace("URL", server.url).encode()))
    assert read(run, server) == ["/a"]
    assert run.summary.complete


def test_a_sitemap_that_cannot_be_read_is_a_failure(web, server):
    build(server, {"/a": ""})
    server.add("/1.xml", urlset(server, "/a"))
    server.add("/2.xml", Response(status=500))
    server.add("/3.xml", gzip.compress(bytes(53_000_000), 1))
    run = web.crawl(
        server.add("/x.xml", urlset(server, "/1.xml", "/2.xml", "/3.xml", root="sitemapindex"))
    )
    assert [o.error and o.error.code for o in run] == [None, "http_status", "too_large"]
    assert not run.summary.complete
    assert next(web.crawl(server.add("/empty.xml", urlset(server)))).error.code == "unreadable"


def test_robots_txt_and_sitemaps_go_through_the_guard(server):
    network = ScriptedNetwork(server, {"inner.test": ["10.0.0.1"]})
    web = WebClient(network=network)
    inner = "<sitemapindex><loc>http://inner.test/s.xml</loc><loc>file:///s.xml</loc>"
    inner += "</sitemapindex>"
    server.add("/sitemap.xml", inner.encode())
    codes = [o.error.code for o in web.crawl("http://a.test/sitemap.xml")]
    assert codes == ["address_refused", "invalid_url"]
    server.add("/robots.txt", redirect("http://inner.test/robots.txt"))
    assert [o.error.code for o in web.crawl("http://a.test/")] == ["address_refused"]
    assert "10.0.0.1" not in dict(network.dials)


def test_the_domain_lists_hold_within_a_site(server):
    network = ScriptedNetwork(server, {"www.a.test": [PUBLIC]})
    server.add("/", html("home", "http://www.a.test/b"))
    run = WebClient(network=network, block_domains=["www.a.test"]).crawl(
        "http://a.test/", robots=False
    )
    assert [o.error and o.error.code for o in run] == [None, "domain_refused"]


def test_a_crawl_follows_the_links_of_a_page_that_a_service_read(server):
    class Linking(Renderer):
        async def fetch(self, request, http):
            page = await super().fetch(request, http)
            return type(page)(url=page.url, markdown="See [a](/a).")

    server.add("/", Response("<p>No.</p>", 403))
    server.add("/a", html("a"))
    web = WebClient(fetch=["local", Linking()], network=ScriptedNetwork(server))
    outcomes = web.crawl("http://a.test/", links=False)
    assert [o.page.provider for o in outcomes] == ["renderer", "local"]


def test_leaving_a_crawl_cancels_the_rest(web, serve):
    server = serve(lambda request: hang if request.path[1:].isdecimal() else Response(status=404))
    server.add("/", html("home", "/a", *(f"/{n}" for n in range(30))))
    server.add("/a", lambda _: soon(lambda: len(paths(server)) == 7) and html("a"))
    assert len(list(itertools.islice(web.crawl(server.url, robots=False, sitemaps=False), 2))) == 2
    assert soon(lambda: len(server.connections) <= 1)
    assert len(paths(server)) <= 8
