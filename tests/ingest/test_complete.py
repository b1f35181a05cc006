"""The manual's index recipe deletes only what is gone, and indexes only pages."""

import gzip
import uuid
from datetime import datetime

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.vectorstores import InMemoryVectorStore

from langchain_web_tools import WebLoader
from tests.rig.server import Response, hang, redirect, reset
from tests.rig.site import LOOPBACK
from tests.rig.sites import html, paths
from web_tools import AllFailedError, WebClient

pytestmark = pytest.mark.filterwarnings("ignore:Using SHA-1")

SIGN_IN = "<title>Sign in</title><h1>Sign in</h1><form>Use your company account.</form>"
MAINTENANCE = "<title>Acme</title><p>We are down for scheduled maintenance. Sorry!</p>"
# No list of words knows this one.
FINNISH = "<title>Acme</title><p>Palvelu on tilapäisesti pois käytöstä huoltotöiden vuoksi.</p>"
ALIAS = '<link rel="canonical" href="/docs/a"><meta http-equiv="refresh" content="0;url=/docs/a">'
SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
CHALLENGE = '<title>Just a moment...</title><form id="challenge-form"></form>'
SMALL_PRINT = (
    f"<p>{'Acme and its logo are marks of Acme, and your use is subject to terms. ' * 20}</p>"
)


def stamped(request):
    """A long notice that differs each time."""
    return f"{FINNISH}<p>{request.path} {uuid.uuid4()} {datetime.now():%X.%f}</p>{SMALL_PRINT}"


def sitemap(server, *listed):
    entries = "".join(f"<url><loc>{server.url}{path}</loc></url>" for path in listed)
    return f"<urlset>{entries}</urlset>".encode()


class Indexed:
    """A site with pages on its start, behind a hub and in its sitemap alone; and its index."""

    def __init__(self, web, server, as_list):
        self.web, self.server = web, server
        links = {"/docs/": ["a", "b", "hub"], "/docs/hub": ["c", "d"]}
        self.pages = [*links, *(f"/docs/{name}" for name in ("a", "b", "c", "d", "e", "f"))]
        for path in self.pages:
            server.add(path, html(path, *links.get(path, ())))
        server.add("/sitemap.xml", sitemap(server, "/docs/e", "/docs/f"))
        self.urls = [server.url + path for path in self.pages] if as_list else None
        self.vectors = InMemoryVectorStore(DeterministicFakeEmbedding(size=2))
        self.records = InMemoryRecordManager("docs")
        assert self.run().complete
        self.before = self.contents
        assert len(self.before) == 8

    @property
    def contents(self):
        return {row["metadata"]["source"]: row["text"] for row in self.vectors.store.values()}

    def run(self):
        loader = WebLoader(
            self.urls or self.server.url + "/docs/", crawl=not self.urls, client=self.web
        )
        try:
            documents = loader.load()
        except AllFailedError:
            return loader.summary
        cleanup = "full" if loader.summary.complete else "scoped_full"
        index(documents, self.records, self.vectors, cleanup=cleanup, source_id_key="source")
        return loader.summary

    def answer_everything_with(self, answer):
        self.server.routes.clear()
        self.server.default = answer

    def assert_unharmed(self):
        summary = self.run()
        assert self.contents == self.before
        assert not summary.complete
        assert "in doubt" in str(summary)
        return summary


@pytest.fixture
def crawled(web, server, short_pauses):
    return Indexed(web, server, as_list=False)


@pytest.fixture(params=["crawl", "list"])
def indexed(request, web, server):
    return Indexed(web, server, as_list=request.param == "list")


@pytest.mark.parametrize("notice", [SIGN_IN, FINNISH], ids=["known", "unknown"])
@pytest.mark.parametrize("where", ["in place", "/gate", "/docs/gate", "another host"])
def test_a_notice_for_every_page_changes_nothing(indexed, serve, notice, where):
    if where == "in place":
        indexed.answer_everything_with(notice)
    else:
        gate = serve(notice).url + "/gate" if where == "another host" else where
        indexed.answer_everything_with(lambda request: redirect(f"{gate}?next={request.path}"))
        indexed.server.add(where, notice)
    assert indexed.assert_unharmed().pages == 0


def test_nor_does_a_long_one_that_quotes_the_url_and_the_time(web, server):
    indexed = Indexed(web, server, as_list=True)
    indexed.answer_everything_with(stamped)
    assert indexed.assert_unharmed().pages == 0


@pytest.mark.parametrize(
    "notice",
    [SIGN_IN, MAINTENANCE, f"<h1>Maintenance</h1><p>We will be back soon.</p>{SMALL_PRINT}"],
    ids=["sign-in", "maintenance", "long"],
)
def test_nor_does_a_notice_on_a_site_that_still_knows_its_urls(indexed, notice):
    indexed.server.routes |= dict.fromkeys(indexed.pages, notice)
    [code] = {bad.error.code for bad in indexed.assert_unharmed().failures}
    assert code == "placeholder"


@pytest.mark.parametrize("notice", [FINNISH, stamped], ids=["short", "long"])
def test_an_unknown_notice_on_such_a_site_deletes_nothing(indexed, notice):
    indexed.server.routes |= dict.fromkeys(indexed.pages, notice)
    assert not indexed.run().complete
    assert indexed.contents.keys() == indexed.before.keys()
    assert sum("huoltotöiden" in text for text in indexed.contents.values()) <= 2


HUB_FAULTS = {
    "blank": "",
    "shell": SHELL,
    "loop": redirect("/docs/hub"),
    "bad gzip": Response(b"\x1f\x8b not gzip", headers={"content-encoding": "gzip"}),
    "binary": b"\x89PNG\r\n\x1a\n" + bytes(99),
    "reset": reset,
    "401": Response(status=401),
    "503": Response(status=503),
    "maintenance": MAINTENANCE,
    "not found, as a 200": "<h1>Page not found</h1>",
    "password form": "<h1>Welcome back</h1><p>Enter your email and password.</p>",
    "PHP": "<b>Fatal error</b>: Out of memory in <b>/var/www/hub.php</b> on line <b>12</b>",
    "301 to a sign-in": redirect("/login", 301),
    "302 to the start": redirect("/docs/"),
    "302 out of the folder": redirect("/status"),
    "302 to a 404": redirect("/docs/nothing"),
    "302 to a private address": redirect("http://10.0.0.1/"),
    "302 to no URL": redirect("ftp://a.test/"),
    "refresh": '<meta http-equiv="refresh" content="0;url=/docs/a">',
}


@pytest.mark.parametrize("fault", HUB_FAULTS)
def test_a_fault_of_a_hub_changes_nothing(crawled, fault):
    crawled.server.add("/docs/hub", HUB_FAULTS[fault])
    assert list(crawled.assert_unharmed().doubts) == [crawled.server.url + "/docs/hub"]


SITEMAP_FAULTS = {
    "403": lambda whole: Response(status=403),
    "500": lambda whole: Response(status=500),
    "challenge": lambda whole: CHALLENGE,
    "no bytes": lambda whole: b"",
    "no entries": lambda whole: b"<urlset></urlset>",
    "half written": lambda whole: whole[: len(whole) // 2 + 20],
    "half gzipped": lambda whole: gzip.compress(whole)[:-20],
    "a child is gone": lambda whole: b"<sitemapindex><loc>/part.xml</loc></sitemapindex>",
}


@pytest.mark.parametrize("fault", SITEMAP_FAULTS)
def test_a_fault_of_a_discovered_sitemap_changes_nothing(crawled, fault):
    server = crawled.server
    server.add("/sitemap.xml", SITEMAP_FAULTS[fault](server.routes["/sitemap.xml"]))
    assert crawled.assert_unharmed().failed == 1


@pytest.mark.parametrize("robots", [Response(status=403), CHALLENGE, b"Sitemap: /gone.xml"])
def test_nor_does_a_fault_of_the_robots_txt_that_names_it(crawled, robots):
    server = crawled.server
    server.add("/map.xml", server.routes.pop("/sitemap.xml"))
    server.add("/robots.txt", b"Sitemap: /map.xml")
    assert crawled.run().complete
    server.add("/robots.txt", robots)
    crawled.assert_unharmed()


@pytest.mark.parametrize(
    "answer", [Response(status=404), Response(status=410), redirect("/docs/a", 301), ALIAS]
)
def test_a_pages_own_404_410_or_permanent_move_removes_it(indexed, answer):
    gone = indexed.server.add("/docs/b", answer)
    assert indexed.run().complete
    assert indexed.contents.keys() == indexed.before.keys() - {gone}


@pytest.mark.parametrize(
    "unknown", [Response(b"<Code>AccessDenied</Code>", 403), FINNISH, SHELL, redirect("/docs/")]
)
def test_a_site_with_no_sitemap_is_complete_however_it_says_so(crawled, unknown):
    del crawled.server.routes["/sitemap.xml"]
    crawled.server.add("/docs/hub", html("hub", *"cdef"))
    crawled.server.default = unknown
    assert crawled.run().complete
    assert len(crawled.contents) == 8


@pytest.mark.parametrize("unknown", [Response(status=403), MAINTENANCE])
def test_an_outage_of_all_but_the_cached_pages_does_not_pass_for_that(crawled, unknown):
    del crawled.server.routes["/sitemap.xml"]
    crawled.server.default = unknown
    crawled.assert_unharmed()


def test_a_start_named_as_a_sitemap_must_be_one(web, server):
    [outcome] = web.crawl(server.add("/sitemap-1.xml", html("other", "/a")))
    assert outcome.error.code == "unreadable"


@pytest.mark.parametrize(
    "unknown",
    [
        redirect("/docs/hub", 301),
        redirect("/docs/a"),
        hang,
        Response(b"", 503, {"retry-after": "3600"}),
    ],
    ids=["301", "302", "hang", "503"],
)
def test_no_answer_to_a_made_up_url_costs_a_real_page(server, unknown):
    indexed = Indexed(WebClient(allow_networks=LOOPBACK, fetch_timeout=1), server, as_list=True)
    server.default = unknown
    assert indexed.run().pages == 8


def test_nor_does_a_site_that_ignores_the_name_after_an_id(web, serve):
    def by_id(request):
        number = request.path.split("/")[2]
        return html(f"topic {number}") if number.isdecimal() else Response(status=404)

    server = serve(by_id)
    assert all(o.page for o in web.fetch_many([f"{server.url}/kb/{n}/name" for n in range(4)]))


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/docs/extra.html", redirect("/docs/extra", 307)),
        ("/docs/extra/", redirect("/docs/extra/intro", 307)),
        ("/docs/download", redirect("/files/all.zip")),
        ("/docs/search.html", SHELL),
    ],
)
def test_what_documentation_hosts_always_do_is_no_doubt(crawled, path, answer):
    server = crawled.server
    server.add("/docs/extra", html("extra"))
    server.add("/docs/extra/intro", html("intro", body=SMALL_PRINT))
    server.add("/docs/a", html("a", server.add(path, answer)))
    assert crawled.run().complete


def test_a_start_that_only_refreshes_leads_to_its_site(web, crawled):
    start = crawled.server.add("/manual/", '<meta http-equiv="refresh" content="0;url=/docs/">')
    assert len([o for o in web.crawl(start) if o.page]) == 8


def test_a_sites_own_page_for_unknown_urls_is_no_document(indexed):
    del indexed.server.routes["/docs/b"]
    indexed.server.default = FINNISH
    [bad] = indexed.assert_unharmed().failures
    assert "huoltotöiden" in bad.error.page.markdown


def test_an_empty_list_or_a_lone_page_proves_nothing(web, server):
    for run in (web.fetch_many([]), web.crawl(server.add("/", html("alone")))):
        list(run)
        assert run.summary.finished and not run.summary.complete


def test_a_download_or_a_bad_line_is_no_doubt(web, server):
    download = server.add("/objects.inv", bytes(range(256)))
    run = web.fetch_many([server.add("/a", html("a")), download, "not a url"])
    list(run)
    assert (run.summary.failed, run.summary.complete) == (2, True)


def test_a_temporary_redirect_never_rescopes_a_crawl(web, server, serve):
    other = serve(html("other", "/more"))
    [outcome] = web.crawl(server.add("/docs/", redirect(other.url + "/?token=hunter2")))
    assert (outcome.error.code, other.requests) == ("redirected", [])
    assert other.url in str(outcome.error) and "hunter2" not in str(outcome.error)


def home_for_unknown_urls(request):
    name = request.path[1:-1]
    return html(name if name in ("a", "b") else "home", "a/", "b/")


def by_last_segment(request):
    name = request.path.split("/")[-2] or "home"
    return html(name, "a/", "b/") if name in ("home", "a", "b") else Response(status=404)


def looped_folders(request):
    known = set(request.path.split("/")) <= {"", "a", "b"}
    return by_last_segment(request) if known else Response(status=404)


@pytest.mark.parametrize(
    ("site", "most_pages"), [(home_for_unknown_urls, 3), (by_last_segment, 3), (looped_folders, 5)]
)
def test_a_catch_all_site_with_relative_links_ends_early(web, serve, site, most_pages):
    server = serve(site)
    run = web.crawl(server.url + "/", max_pages=100, sitemaps=False)
    titles = [o.page.title for o in run if o.page]
    assert titles[:3] == ["home", "a", "b"] and len(titles) <= most_pages
    assert run.summary.limit is None and len(paths(server)) < 15


@pytest.mark.parametrize("unknown", [Response(status=404), FINNISH], ids=["404", "200"])
def test_versions_of_a_manual_may_repeat_their_pages(web, server, unknown):
    server.default = unknown
    folders = ["/", "/v1/", "/v2/", "/v3/"]
    for folder in folders:
        server.add(folder, html("manual", "intro", "news", *folders))
        server.add(f"{folder}intro", html("intro"))
        server.add(f"{folder}news", html(f"news in {folder}"))
    run = web.crawl(server.url + "/")
    assert (len([o for o in run if o.page]), run.summary.complete) == (12, True)


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/login", SIGN_IN),
        ("/docs/maintenance", html("Maintenance")),
        ("/status/404", html("404 Not Found")),
        ("/cli", html("Log in to the CLI")),
        ("/guide", html("Sign in", body=f"<p>{'Each account has its own form. ' * 40}</p>")),
        ("/api", html("open", body="<p>Raises an error if the file is not found.</p>")),
        ("/thread", "<h1>Tides</h1><p>Noon.</p><p>You must be logged in to reply.</p>"),
    ],
)
def test_a_page_about_such_things_is_a_page(web, server, path, page):
    assert next(web.fetch_many(server.add(path, page))).page


def test_a_notice_is_not_kept_in_the_store(web, server, serve, tmp_path):
    def interrupted(answer):
        return next(web.fetch_many([server.add("/a", answer), stuck], store=tmp_path / "db"))

    stuck = serve(hang).url
    assert interrupted(SIGN_IN).error.code == "placeholder"
    assert interrupted(html("a")).page.title == "a"


def test_a_server_that_only_echoes_its_urls_gives_pages(web, serve):
    server = serve(lambda request: f"<p>This is the page at {request.path}.</p>")
    assert all(o.page for o in web.fetch_many([f"{server.url}/{n}" for n in range(6)]))
