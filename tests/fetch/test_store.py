import itertools
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.rig.network import ScriptedNetwork
from tests.rig.server import Response, hang, redirect
from tests.rig.site import LOOPBACK, markdown
from tests.rig.sites import html, numbered, output_of, paths, soon, start_script, tagged
from web_tools import StoreError, WebClient
from web_tools.providers import Local

MONDAY = "Mon, 04 Jan 2021 00:00:00 GMT"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "pages.db"


def sql(store, statement):
    with closing(sqlite3.connect(store)) as db, db:
        return db.execute(statement).fetchall()


def dated(request):
    if request.headers.get("if-modified-since") == MONDAY:
        return Response(status=304)
    return Response(html("dated"), headers={"last-modified": MONDAY})


def test_a_second_run_revalidates_and_extracts_nothing(web, server, store, monkeypatch):
    published = '<meta property="article:published_time" content="2020-02-03T04:05:06+02:00">'
    urls = [
        server.add("/tagged", tagged),
        server.add("/dated", dated),
        server.add("/plain", html("no validator", head=published)),
        server.add("/moved", redirect("/tagged")),
    ]

    def pages():
        run = web.fetch_many(urls, store=store)
        return {o.url: o.page.to_dict() | {"attempts": None} for o in run}, run.summary.unchanged

    first, unchanged = pages()
    assert unchanged == 0
    server.requests.clear()
    monkeypatch.setattr("web_tools.extraction.extractors.read_body", None)
    assert pages() == (first, 4)
    names = ("if-none-match", "if-modified-since")
    conditional = [r.path for r in server.requests if any(map(r.headers.get, names))]
    assert sorted(conditional) == ["/dated", "/tagged", "/tagged"]


def test_a_page_that_changes_or_goes_is_not_served_from_the_store(web, server, store):
    def again(answer):
        [outcome] = web.fetch_many(server.add("/", answer), store=store)
        return outcome

    again(lambda request: tagged(request, html("old")))
    changed = again(lambda request: tagged(request, html("new")))
    assert (changed.page.title, changed.unchanged) == ("new", False)
    assert again(Response(html("new"), 404)).error.status == 404


def test_entries_are_keyed_by_the_extraction_settings(web, serve, store):
    url = serve(tagged).url
    full = WebClient(allow_networks=["127.0.0.1"], extractor="full")
    short = WebClient(allow_networks=["127.0.0.1"], max_chars=5)
    runs = [(short, {}), (web, {"links": False}), (full, {}), (web, {}), (web, {})]
    outcomes = [o for client, more in runs for o in client.fetch_many(url, store=store, **more)]
    assert [o.unchanged for o in outcomes] == [False, False, False, False, True]
    assert not outcomes[-1].page.truncated


def test_an_interrupted_run_resumes_and_the_next_revalidates(web, serve, store):
    server = serve(tagged)
    urls = numbered(server, 10)
    done = {o.url for o in itertools.islice(web.fetch_many(urls, store=store, per_host=1), 4)}
    time.sleep(0.1)
    server.requests.clear()
    assert sorted(o.page.url for o in web.fetch_many(urls, store=store)) == urls
    assert done.isdisjoint(server.url + request.path for request in server.requests)
    server.requests.clear()
    assert all(o.unchanged for o in list(web.fetch_many(urls, store=store)))
    assert len(paths(server)) == 10


def test_resuming_gets_round_no_guard_login_or_change_of_long_ago(web, serve, store):
    def user(name):
        local = Local(cookies={server.url: {"user": name}})
        return WebClient(fetch=[local], allow_networks=["127.0.0.0/8"])

    def interrupted(client):
        return next(client.fetch_many([server.url.replace("127.0.0.1", host), stuck], store=store))

    server = serve(lambda request: html(request.headers.get("cookie", "nobody")))
    host, stuck = "localhost", serve(hang).url
    assert interrupted(web).page
    assert interrupted(WebClient()).error.code == "address_refused"
    host = "127.0.0.1"
    titles = [interrupted(client).page.title for client in (user("ann"), user("bob"), web)]
    assert titles == ["user=ann", "user=bob", "nobody"]
    server.default = html("changed")
    sql(store, "UPDATE unfinished_runs SET seen = seen - 7200")
    assert interrupted(web).page.title == "changed"


def test_a_page_checked_over_a_day_ago_is_not_resumed(web, serve, store):
    server = serve(tagged)
    next(web.fetch_many([server.url, serve(hang).url], store=store))
    server.default = html("changed")
    sql(store, "UPDATE pages SET checked = checked - 90000")
    assert next(web.fetch_many(server.url, store=store)).page.title == "changed"


@pytest.mark.parametrize("users", [("ann", "bob"), ("ann", None), (None, "bob")])
def test_a_date_never_vouches_for_a_signed_in_page(server, store, users):
    def by_user(request):
        if "if-modified-since" in request.headers:
            return Response(status=304)
        return Response(
            html(request.headers["x-user"] or "None"), headers={"last-modified": MONDAY}
        )

    for user in users:
        local = Local(headers={server.url: {"x-user": user}} if user else {})
        web = WebClient(fetch=[local], allow_networks=LOOPBACK)
        [outcome] = web.fetch_many(server.add("/", by_user), store=store)
        assert outcome.page.title == str(user)


def test_validators_go_only_to_the_url_that_they_came_from(web, server, store):
    server.add("/a", dated)
    server.add(
        "/b", lambda r: Response(status=304) if r.headers["if-modified-since"] else html("b")
    )
    for target, title in (("/a", "dated"), ("/b", "b")):
        [outcome] = web.fetch_many(server.add("/", redirect(target)), store=store)
        assert outcome.page.title == title


@pytest.mark.parametrize("fails_at", [0, 7])
def test_a_consumer_that_skips_unchanged_pages_and_fails_once_misses_none(
    web, serve, store, fails_at
):
    server, indexed = serve(), set()
    urls = [server.add(f"/{number}", tagged) for number in range(30)]
    start = server.add("/", html("home", *urls))

    def ingest(fails_at=None):
        for count, outcome in enumerate(web.crawl(start, store=store)):
            if count == fails_at:
                assert soon(lambda: len(paths(server)) > 30)
                raise ConnectionError
            if not outcome.unchanged:
                indexed.add(outcome.url)

    with pytest.raises(ConnectionError):
        ingest(fails_at)
    ingest()
    assert indexed == {start, *urls}
    assert all(o.unchanged for o in web.crawl(start, store=store))


def test_unchanged_compares_with_what_was_last_given(web, server, store):
    answers = [html("a"), html("a", head="<!-- a new build -->"), Response(status=404), html("a")]
    answers += [html("b"), html("a"), html("a")]
    runs = (web.fetch_many(server.add("/", answer), store=store) for answer in answers)
    assert [next(run).unchanged for run in runs] == [False, True, *[False] * 4, True]


def test_a_change_that_was_given_but_not_dealt_with_is_not_forgotten(web, serve, store):
    server, stuck = serve(html("a")), serve(hang).url
    list(web.fetch_many(server.url, store=store))
    server.default = html("b")
    next(web.fetch_many([server.url, stuck], store=store))
    server.default = html("a")
    sql(store, "DELETE FROM unfinished_runs")
    assert not next(web.fetch_many(server.url, store=store)).unchanged


@pytest.mark.parametrize("source", ["list", "generator", "crawl"])
@pytest.mark.parametrize(
    "take",
    [lambda run: [next(run) for _ in range(3)], lambda run: list(zip(range(3), run, strict=False))],
    ids=["next", "zip"],
)
def test_taking_every_outcome_is_no_interruption(web, server, store, source, take):
    urls = [
        server.add("/", html("home", "/a", "/b")),
        *(server.add(p, tagged) for p in ("/a", "/b")),
    ]

    def start():
        if source == "crawl":
            return web.crawl(urls[0], store=store)
        return web.fetch_many(urls if source == "list" else iter(urls), store=store)

    take(run := start())
    assert run.summary.complete
    server.add("/a", html("changed"))
    assert [o.page.title for o in start() if not o.unchanged] == ["changed"]


def test_another_versions_entry_is_replaced_and_not_served(web, serve, store, monkeypatch):
    server = serve(tagged)
    with monkeypatch.context() as patch:
        patch.setattr("web_tools.fetch.store.version", lambda _name: "0.0.9")
        next(web.fetch_many([server.url, serve(hang).url], store=store))
    list(web.fetch_many(server.url, store=store))
    assert [request.headers["if-none-match"] for request in server.requests] == [None, None]
    list(web.fetch_many(server.url, store=store, links=False))
    assert sql(store, "SELECT settings LIKE '0.0.9%' FROM pages") == [(0,), (0,)]


def test_a_store_of_version_0_1_opens_whole(serve, store):
    with closing(sqlite3.connect(store)) as db:
        db.executescript(Path(__file__).with_name("store_0.1.0.sql").read_text())
    before = sql(store, "SELECT * FROM pages")
    web = WebClient(network=ScriptedNetwork(serve(tagged)))
    list(web.fetch_many([], store=store))
    assert sql(store, "SELECT * FROM pages") == before
    assert [next(web.fetch_many("http://a.test/1", store=store)).unchanged for _ in "ab"] == [
        False,
        True,
    ]
    assert sorted(sql(store, "SELECT url FROM pages")) == [
        ("http://a.test/1",),
        ("http://a.test/2",),
    ]
    assert sql(store, "PRAGMA user_version") == [(1,)]


def test_the_same_bytes_are_another_page_at_another_url_or_type(web, server, store):
    for path in ("/a/", "/b/"):
        server.add(path, markdown("[next](next)"))
        [outcome] = web.fetch_many(server.add("/", redirect(path)), store=store)
        assert outcome.page.markdown == f"[next]({server.url}{path}next)"
    server.add("/b/", Response(b"[next](next)", headers={"content-type": "text/plain"}))
    assert next(web.fetch_many(server.url + "/", store=store)).page.markdown == "[next](next)"


def test_one_runs_end_does_not_end_anothers_resuming(web, serve, tmp_path):
    server, store = serve(tagged), tmp_path / "new/folder/pages.db"
    next(web.fetch_many([server.url, serve(hang).url], store=store))
    list(web.fetch_many(serve(tagged).url, store=store))
    assert next(web.fetch_many(server.url, store=store)).page
    assert len(server.requests) == 1


def test_a_run_lets_go_of_the_file_and_does_not_block_readers(web, serve, store):
    list(web.fetch_many(serve(tagged).url, store=store))
    assert str(store) not in [file.path for file in psutil.Process().open_files()]
    assert sql(store, "PRAGMA journal_mode") == [("wal",)]


def test_an_end_that_is_slow_to_show_is_no_interruption(web, server, store):
    def urls():
        yield server.url + "/a"
        time.sleep(0.3)

    server.add("/", html("home", "/a", "/old"))
    server.add("/old", lambda _: time.sleep(0.3) or redirect("/a", 301))
    for title in ("first", "second"):
        server.add("/a", html(title))
        assert next(web.fetch_many(urls(), store=store)).page.title == title
        assert list(itertools.islice(web.crawl(server.url, store=store), 2))[1].page.title == title


def test_a_stored_page_that_nothing_leads_to_is_asked_for_until_it_is_gone(web, server, store):
    def titles():
        return [o.page and o.page.title for o in web.crawl(server.url, store=store)]

    server.add("/", html("home", "/hub"))
    server.add("/hub", html("hub", "/leaf"))
    server.add("/leaf", html("leaf"))
    assert titles() == ["home", "hub", "leaf"]
    server.add("/hub", Response(status=404))
    assert titles() == ["home", None, "leaf"]
    server.add("/leaf", Response(status=404))
    assert [titles(), titles()] == [["home", None, None], ["home", None]]


def test_a_crawl_follows_the_links_of_stored_pages(web, server, store):
    server.add("/", lambda request: tagged(request, html("home", "/a")))
    server.add("/a", tagged)
    runs = [[o.unchanged for o in web.crawl(server.url, store=store)] for _ in range(2)]
    assert runs == [[False, False], [True, True]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda store: sql(store, "PRAGMA user_version = 2"), "format 2"),
        (lambda store: sql(store, "PRAGMA application_id = 7"), "another program"),
        (lambda store: store.write_text("My notes.\n" * 50), "not a database"),
    ],
)
def test_another_kind_of_file_is_refused_and_left_as_it_is(web, store, spoil, message):
    list(web.fetch_many([], store=store))
    spoil(store)
    before = store.read_bytes()
    with pytest.raises(StoreError, match=message):
        list(web.fetch_many([], store=store))
    assert store.read_bytes() == before


def test_a_damaged_entry_is_fetched_again(web, serve, store):
    url = serve(tagged).url
    list(web.fetch_many(url, store=store))
    sql(store, "UPDATE pages SET entry = x'c1'")
    assert [o.page.title for o in web.fetch_many(url, store=store)] == ["page"]


def plain_text(request):
    return Response(f"{request.path} word ".encode() * 5000, headers={"content-type": "text/plain"})


def test_kill_9_during_a_write_loses_only_that_write(web, serve, store, tmp_path):
    server = serve(plain_text)
    code = """
import os, sqlite3
connect, writes = sqlite3.connect, []

def die_before_the_sixth_commit(statement):
    writes.extend([1] * ("INTO unfinished_runs" in statement))
    if len(writes) == 6:
        os.kill(os.getpid(), 9)

def traced(*args, **kwargs):
    db = connect(*args, **kwargs)
    db.execute("PRAGMA cache_size = 1")  # so that half a transaction reaches the file
    db.set_trace_callback(die_before_the_sixth_commit)
    return db

sqlite3.connect = traced
list(web.fetch_many([f"{URL}/{n}" for n in range(10)], store="pages.db"))
"""
    with start_script(tmp_path, server, code) as process:
        assert process.wait(60) == -signal.SIGKILL
    assert soon(lambda: not server.connections)
    server.requests.clear()
    outcomes = list(web.fetch_many(numbered(server, 10), store=store))
    assert [o.page.markdown.count("word") for o in outcomes] == [5000] * 10
    assert len(paths(server)) == 5
    assert sql(store, "PRAGMA integrity_check") == [("ok",)]


def test_several_processes_share_one_new_store(serve, store, tmp_path):
    server = serve(plain_text)
    server.add("/go", lambda request: soon(lambda: len(server.requests) >= 3, 60) and b"go")
    code = """
web.fetch(URL + "/go")
urls = [f"{URL}/{n}" for n in range(FIRST, FIRST + 20)]
print(sum(bool(o.page) for o in web.fetch_many(urls, store="pages.db")))
"""
    processes = [
        start_script(tmp_path, server, code.replace("FIRST", n)) for n in ("0", "10", "20")
    ]
    assert list(map(output_of, processes)) == ["20"] * 3
    assert sql(store, "SELECT count(*) FROM pages") == [(40,)]


def test_a_full_disk_ends_the_run_and_keeps_what_was_stored(web, serve, store, monkeypatch):
    connect = sqlite3.connect

    def on_a_small_disk(*args, **kwargs):
        db = connect(*args, **kwargs)
        db.execute("PRAGMA max_page_count = 50")
        return db

    urls = numbered(serve(plain_text), 10)
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="disk is full"):
        patch.setattr(sqlite3, "connect", on_a_small_disk)
        list(web.fetch_many(urls, store=store))
    [(kept,)] = sql(store, "SELECT count(*) FROM pages")
    outcomes = list(web.fetch_many(urls, store=store))
    assert all(o.page for o in outcomes)
    assert sum(not o.page.attempts for o in outcomes) == kept > 0
