"""A crawl finds the pages that its user meant, and passes over a generator's copies of them."""

import gzip
import random
import threading

import pytest

from tests.ingest.test_crawl import build, read, urlset
from tests.rig.server import Response, in_turn, redirect
from tests.rig.sites import any_page, html, paths

NOINDEX = '<meta name="robots" content="noindex, follow">'
CODE = "<pre>" + "".join(f"def step_{n}():\n    return {n}\n" for n in range(99)) + "</pre>"


def prose(name, count=4):
    return "".join(
        f"<p>Paragraph {n} of {name} says what no other does{', at length' * n}.</p>"
        for n in range(count)
    )


def page(title, body, *links, head=""):
    menu = "".join(f'<a href="{link}">more</a>' for link in links)
    return f"<title>{title}</title>{head}<nav>{menu}</nav><main><h1>{title}</h1>{body}</main>"


@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_print_view_is_known_by_its_text_wherever_it_is_linked(web, server, place):
    links = list("abcd")
    for name in links:
        server.add(f"/{name}", page(name, prose(name)))
    links.insert(place, "all")
    server.add("/", page("Book", prose("the preface"), *links))
    whole = "".join(f"<h2>{name}</h2>{prose(name)}" for name in ["the preface", *"abcd"])
    copy = server.add("/all", page("Book", whole))
    run = web.crawl(server.url + "/")
    assert read(run, server) == ["/", "/a", "/b", "/c", "/d"]
    assert run.summary.skipped_pages == {copy: "copies of other pages"}
    assert run.summary.complete and "1 copies of other pages" in run.summary.progress()
    assert "/all" in read(web.crawl(server.url + "/", copies=True), server)

    server.add("/all", page("Book", whole + prose("an appendix")))
    assert "/all" in read(web.crawl(server.url + "/"), server)


def test_a_print_view_whose_links_lead_within_itself_is_known_too(web, server):
    def linking(name, target):
        return prose(name).replace("no other", f'<a href="{target}">no other</a>')

    for name in "abcd":
        server.add(f"/{name}", page(name, linking(name, "/")))
    server.add("/all", page("Book", "".join(linking(name, "#home") for name in "abcd")))
    run = web.crawl(server.add("/", html("home", *"abcd", "all")))
    assert "/all" not in read(run, server)


def test_pages_that_share_most_of_their_text_are_all_read(web, server):
    shared = [prose(f"trait {n}", 9) for n in range(4)]
    for n in range(4):
        server.add(f"/{n}", page(f"Type {n}", "".join(shared[: n + 1])))
    server.add("/4", page("Type 4", "".join(shared) + "<p>Its own line.</p>"))
    assert len(read(web.crawl(server.add("/", html("home", *"01234"))), server)) == 6


def test_a_near_copy_goes_if_it_names_its_original(web, server):
    canonical = '<link rel="canonical" href="/a">'
    server.add("/a", page("a", prose("a", 9)))
    server.add("/print", page("a", prose("a", 9) + "<p>Printed today.</p>", head=canonical))
    server.add("/other", page("other", prose("other"), head=canonical))
    run = web.crawl(server.add("/", html("home", "a", "print", "other")))
    assert read(run, server) == ["/", "/a", "/other"]


def test_noindex_is_heeded_unless_the_start_has_it_too(web, server):
    server.add("/tag", html("tag", "behind", head=NOINDEX))
    server.add("/header", Response(html("header"), headers={"x-robots-tag": "NOINDEX"}))
    server.add("/for-one", Response(html("one"), headers={"x-robots-tag": "otherbot: noindex"}))
    server.add("/behind", html("behind"))
    run = web.crawl(server.add("/", html("home", "tag", "header", "for-one")))
    assert read(run, server) == ["/", "/for-one", "/behind"]
    assert run.summary.skipped == {"marked noindex": 2}
    staging = server.add("/", html("home", "tag", "header", head=NOINDEX))
    assert len(read(web.crawl(staging), server)) == 4


def test_a_source_listing_needs_both_its_name_and_its_code(web, server):
    listings = ["/_modules/a.html", "/a_8h_source.html", "/src/a/lib.rs.html"]
    for path in [*listings, "/example.html"]:
        server.add(path, page(path, CODE))
    menu = "".join(f'<li><a href="/example.html">Chapter {n}</a></li>' for n in range(9))
    server.add(
        listings[0], page("Source code for a", f"<pre>one = 1\ntwo = 2</pre><ul>{menu}</ul>")
    )
    server.add("/data_source.html", html("data"))
    links = *listings, "/example.html", "/data_source.html", "/_sources/a.rst.txt"
    run = web.crawl(server.add("/", html("home", *links)))
    assert read(run, server) == ["/", "/example.html", "/data_source.html"]
    assert run.summary.skipped == {"source listings": 3, "copies of other pages": 1}


LLMS = b"""# Acme\n\n> Tools.\n\n- [A](/docs/a.md): the first\n- [B](b)
- [All](llms-full.txt)\n- [Them](https://other.test/)\n"""


@pytest.mark.parametrize("kind", ["text/plain", "text/markdown"])
def test_llms_txt_is_a_map_at_the_start_or_behind_a_link(web, server, kind):
    build(server, {"/docs/": "a llms.txt", "/docs/a": "", "/docs/b": "c", "/docs/c": ""})
    server.add("/docs/a.md", Response(b"# A\n\nText.", headers={"content-type": "text/markdown"}))
    start = server.add("/docs/llms.txt", Response(LLMS, headers={"content-type": kind}))
    run = web.crawl(start)
    assert (read(run, server), run.summary.complete) == (["/docs/a.md", "/docs/b"], True)
    linked = web.crawl(server.url + "/docs/")
    assert read(linked, server) == ["/docs/", "/docs/a", "/docs/b", "/docs/c"]
    assert read(web.crawl(server.url + "/docs/", max_depth=1), server) == ["/docs/", "/docs/a"]
    assert "/docs/llms-full.txt" not in paths(server)


def test_a_dead_link_to_llms_txt_is_no_fault_but_a_page_in_its_place_is(web, server):
    build(server, {"/": "a llms.txt", "/a": ""})
    run = web.crawl(server.url + "/")
    assert (read(run, server), run.summary.complete) == (["/", "/a"], True)
    [outcome] = web.crawl(server.add("/llms.txt", f"<!doctype html>{html('sign in', 'a')}"))
    assert outcome.error.code == "unreadable"


def test_frames_are_followed(web, server):
    frames = '<frameset><frame src="menu"><frame src="a"></frameset>'
    server.add("/", f"<html><head><title>Manual</title></head>{frames}</html>")
    build(server, {"/menu": "b", "/b": "", "/c": ""})
    server.add("/a", html("a", body='<iframe src="c"></iframe>'))
    assert read(web.crawl(server.url + "/"), server) == ["/", "/menu", "/a", "/b", "/c"]


@pytest.mark.parametrize("start", ["/docs/intro", "/docs/setup/", "/docs/deep/leaf", "/moved"])
def test_a_leaf_stands_for_the_folder_that_it_is_in(web, server, start):
    pages = ["/docs/deep/leaf", "/docs/intro", "/docs/setup/"]
    build(server, dict.fromkeys(pages, f"{' '.join(pages)} /blog /docs/intro/logo.png"))
    server.add("/moved", redirect("/docs/intro", 301))
    run = web.crawl(server.url + start)
    assert sorted(read(run, server)) == pages
    assert "/blog" not in paths(server)


def test_a_start_with_pages_below_it_in_the_sitemap_alone_is_no_leaf(web, server):
    build(server, {"/docs": "/blog", "/docs/a": "", "/blog": ""})
    server.add("/sitemap.xml", urlset(server, *["/blog"] * 999, "/docs/a"))
    assert read(web.crawl(server.url + "/docs"), server) == ["/docs", "/docs/a"]


def test_a_hub_that_has_lost_its_links_does_not_pass_for_a_leaf(web, server):
    build(server, {"/docs/": "/blog", "/blog": ""})
    run = web.crawl(server.url + "/docs/")
    assert list(run) and not run.summary.complete


def test_pages_come_while_a_sitemap_is_still_being_read(web, server):
    taken = threading.Event()
    build(server, {"/": "a", "/a": "deep", "/deep": "", "/b": "", "/c": ""})
    server.add("/sitemap.xml", urlset(server, "/1.xml", "/2.xml", root="sitemapindex"))
    server.add("/1.xml", urlset(server, "/b"))
    server.add("/2.xml", lambda _: taken.wait(10) and urlset(server, "/c"))
    run = web.crawl(server.url + "/")
    assert read([next(run) for _ in range(3)], server) == ["/", "/a", "/b"]
    taken.set()
    assert read(run, server) == ["/c", "/deep"]


@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
@pytest.mark.parametrize("form", ["xml", "gzip", "text"])
@pytest.mark.parametrize("is_whole", [True, False])
def test_pages_come_while_a_sitemap_is_still_being_sent(web, server, start, form, is_whole):
    def slowly(request):
        request.connection.sendall(reply[:-100])
        if taken.wait(10) and is_whole:
            request.connection.sendall(reply[-100:])

    names = random.Random(0)
    listed = ["/a", *(f"/{names.randbytes(200).hex()}.png" for _ in range(99)), "/b"]
    text = "\n".join(server.url + path for path in listed).encode()
    body = text if form == "text" else urlset(server, *listed)
    reply = Response(gzip.compress(body) if form == "gzip" else body).encode()
    taken = threading.Event()
    build(server, {"/": "", "/a": "", "/b": ""})
    server.add("/sitemap.xml", slowly)
    run = web.crawl(server.url + start)
    early = ["/", "/a"] if start == "/" else ["/a"]
    assert read([next(run) for _ in early], server) == early
    taken.set()
    assert [each.url for each in run if each.page] == [f"{server.url}/b"] * is_whole
    assert (run.summary.complete, run.summary.failed) == (is_whole, not is_whole)


def test_a_sitemap_that_breaks_off_and_is_then_missing_is_a_doubt(web, server):
    def cut(request):
        request.connection.sendall(Response(urlset(server, *["/a"] * 999, "/b")).encode()[:-100])

    build(server, {"/": "/a", "/a": "", "/b": ""})
    sitemap = server.add("/sitemap.xml", in_turn(cut, Response(status=404)))
    run = web.crawl(server.url + "/")
    list(run)
    assert list(run.summary.doubts) == [sitemap]


@pytest.mark.parametrize("form", ["/b", "//{host}/b"])
def test_a_sitemap_may_leave_out_the_scheme_or_the_host(web, server, form):
    build(server, {"/": "/a", "/a": "", "/b": ""})
    listed = form.format(host=server.url.removeprefix("http://"))
    server.add("/sitemap.xml", f"<urlset><url><loc>{listed}</loc></url></urlset>".encode())
    assert read(web.crawl(server.url + "/"), server) == ["/", "/a", "/b"]


def test_a_limit_that_cuts_a_sitemap_short_is_reported(web, serve):
    server = serve(any_page)
    start = server.add("/sitemap.xml", urlset(server, *(f"/{n}" for n in range(5))))
    for most, limit in [(4, "max_pages"), (5, None)]:
        run = web.crawl(start, max_pages=most, robots=False)
        assert (len(list(run)), run.summary.limit) == (most, limit)


def test_a_page_in_place_of_robots_txt_or_a_sitemap_is_downloaded_once(web, serve):
    server = serve(html("nothing here"))
    build(server, {"/": "a", "/a": ""})
    run = web.crawl(server.url + "/")
    assert (len(list(run)), run.summary.complete) == (2, True)
    assert sorted(paths(server)) == ["/", "/a", "/robots.txt", "/sitemap.xml"]
