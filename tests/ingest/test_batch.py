import asyncio
import itertools
import json
import logging
import queue
import time
from dataclasses import dataclass

import pytest

from tests.rig.network import ScriptedNetwork
from tests.rig.server import Response, hang, in_turn, redirect, reset
from tests.rig.sites import Gauge, any_page, html, numbered, paths, soon
from tests.rig.waiting import is_running
from web_tools import ConfigError, InvalidRequestError, Page, WebClient
from web_tools.providers import FetchProvider


@dataclass(frozen=True, kw_only=True)
class Renderer(FetchProvider):
    name = "renderer"

    async def fetch(self, request, http):
        return Page(url=request.url, markdown=f"Rendered {request.url}.", status=200)


def test_every_url_has_exactly_one_outcome(server):
    web = WebClient(allow_networks=["127.0.0.1"], fetch_timeout=1)
    web.fetch(server.add("/warm", html("warm")))
    expected = {
        server.add("/good", html("good")): None,
        server.add("/moved", redirect("/good")): None,
        server.url + "/missing": "http_status",
        server.add("/hang", hang): "timeout",
        server.add("/reset", reset): "network",
        server.add("/binary", b"\x89PNG\r\n\x1a\n" + bytes(99)): "unsupported_type",
        server.add("/loop", redirect("/loop")): "too_many_redirects",
        server.add("/empty", ""): "unreadable",
        "not a url": "invalid_url",
    }
    run = web.fetch_many(expected)
    outcomes = list(run)
    assert len(outcomes) == len(expected)
    assert {o.url: o.error and o.error.code for o in outcomes} == expected
    assert all((o.page is None) != (o.error is None) for o in outcomes)
    assert (run.summary.pages, run.summary.failed, run.summary.finished) == (2, 7, True)
    assert f"{server.url}/missing: The page answered HTTP 404." in str(run.summary)
    rows = {o.url: json.loads(json.dumps(o.to_dict())) for o in outcomes}
    assert rows[server.url + "/moved"]["final_url"] == server.url + "/good"
    assert rows[server.url + "/missing"]["status"] == 404


def test_one_string_is_one_url_and_no_url_is_no_outcome(web, server):
    assert [o.page.title for o in web.fetch_many(server.add("/", html("one")))] == ["one"]
    assert list(web.fetch_many([])) == []


@pytest.mark.parametrize(
    "options", [{"concurency": 2}, {"per_host": 0}, {"store": 5}, {"links": "no"}, {"max_pages": 1}]
)
def test_bad_options_fail_at_the_call(web, options):
    with pytest.raises(ConfigError, match=next(iter(options))):
        web.fetch_many([], **options)


@pytest.mark.parametrize("urls", [None, 5, b"https://a.test/"])
def test_what_is_no_list_of_urls_is_refused(web, urls):
    with pytest.raises(InvalidRequestError):
        web.fetch_many(urls)


def test_the_clients_settings_hold(server):
    url = server.add("/", html("t", body='<p>See <a href="/next">the next page</a> too.</p>'))
    web = WebClient(allow_networks=["127.0.0.1"], extractor="full")
    assert "/next" in next(web.fetch_many(url)).page.markdown
    assert "/next" not in next(web.fetch_many(url, links=False)).page.markdown
    web = WebClient(allow_networks=["127.0.0.1"], max_chars=10)
    assert next(web.fetch_many(url)).page.truncated
    assert next(WebClient().fetch_many(url)).error.code == "address_refused"


def test_concurrency_is_limited_per_host_and_overall(web, serve):
    one = Gauge()
    assert len(list(web.fetch_many(numbered(serve(one), 12), per_host=3))) == 12
    shared = Gauge()
    urls = [url for _ in range(4) for url in numbered(serve(shared), 4)]
    assert len(list(web.fetch_many(urls, concurrency=5))) == 16
    assert 1 < one.most <= 3
    assert 3 < shared.most <= 5


def test_a_slow_host_does_not_hold_up_the_others(web, serve):
    slow, fast = serve(hang), serve(any_page)
    run = web.fetch_many(numbered(slow, 1000) + numbered(fast, 5))
    assert {o.url for o in itertools.islice(run, 5)} == set(numbered(fast, 5))


@pytest.mark.parametrize("given", [list, iter])
def test_many_hung_hosts_do_not_take_every_slot(web, serve, given):
    hung = [url for _ in range(11) for url in numbered(serve(hang), 60)]
    healthy = numbered(serve(any_page), 20)
    run = web.fetch_many(given(hung + healthy))
    assert {o.url for o in itertools.islice(run, 20)} == set(healthy)


def test_an_endless_iterable_is_read_only_so_far_ahead(web, serve):
    server, counter = serve(any_page), itertools.count()
    run = web.fetch_many(f"{server.url}/{number}" for number in counter)
    next(run)
    time.sleep(0.4)
    assert len(paths(server)) <= 8
    run.close()
    assert next(counter) < 520
    assert soon(lambda: not is_running("pump"))


def test_a_blocking_iterable_stalls_nothing(web, serve):
    server, waiting = serve(any_page), queue.Queue()
    waiting.put(server.url + "/0")
    titles = []
    for outcome in web.fetch_many(iter(waiting.get, None)):
        titles.append(outcome.page.title)
        assert web.fetch(server.url).ok
        waiting.put(server.url + "/1" if len(titles) == 1 else None)
    assert titles == ["page 0", "page 1"]


async def test_an_async_iterable_runs_on_the_callers_loop(web, serve):
    server, home = serve(any_page), asyncio.get_running_loop()

    async def urls():
        for url in numbered(server, 3):
            assert asyncio.get_running_loop() is home
            yield url

    run = web.afetch_many(urls())
    assert sorted([o.url async for o in run]) == numbered(server, 3)
    assert run.summary.pages == 3
    with pytest.raises(InvalidRequestError, match="afetch_many"):
        list(web.fetch_many(urls()))


@pytest.mark.parametrize(
    ("raised", "seen"), [(KeyError, KeyError), (SystemExit, InvalidRequestError)]
)
def test_an_error_of_the_iterable_comes_after_the_outcomes(web, serve, raised, seen):
    def urls():
        yield from numbered(serve(any_page), 3)
        raise raised("mine")

    run = web.fetch_many(urls())
    with pytest.raises(seen, match="mine"):
        list(run)
    assert (run.summary.pages, run.summary.finished) == (3, False)


def test_leaving_the_loop_cancels_the_rest(web, serve):
    slow, fast = serve(hang), serve(lambda _: soon(lambda: len(slow.requests) == 6) and html("x"))
    run = web.fetch_many([*numbered(slow, 50), fast.url])
    for _ in run:
        break
    assert soon(lambda: not slow.connections)
    assert len(slow.requests) == 6
    assert "not finished" in str(run.summary)
    with pytest.raises(InvalidRequestError, match="was left"):
        list(run)


@pytest.mark.parametrize("how", ["break", "cancel"])
async def test_leaving_an_async_loop_cancels_the_rest(web, serve, how):
    slow, fast = serve(hang), serve(lambda _: soon(lambda: len(slow.requests) == 6) and html("x"))
    run = web.afetch_many([*numbered(slow, 50), fast.url])
    got_one = asyncio.Event()

    async def consume():
        async for _ in run:
            got_one.set()
            if how == "break":
                break

    task = asyncio.create_task(consume())
    await got_one.wait()
    task.cancel()
    assert await asyncio.to_thread(soon, lambda: not slow.connections)
    assert len(slow.requests) == 6


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_host_is_left_alone_and_then_retried(web, server, short_pauses, status):
    times = []
    answers = in_turn(Response(status=status, headers={"retry-after": "0.2"}), html("a"))
    urls = [
        server.add(path, lambda r: times.append(time.monotonic()) or answers)
        for path in ("/a", "/b")
    ]
    assert all(o.page for o in web.fetch_many(urls, per_host=1))
    assert paths(server) == ["/a", "/a", "/b"]
    assert times[1] - times[0] >= 0.2


def test_a_host_that_allows_two_at_once_is_read_whole(web, serve, monkeypatch):
    monkeypatch.setattr("web_tools.fetch.hosts._FIRST_PAUSE", 0.05)
    gauge = Gauge(0.01)
    server = serve(lambda request: Response(status=429) if gauge.now >= 2 else gauge(request))
    assert sum(bool(o.page) for o in web.fetch_many(numbered(server, 30))) == 30


def test_a_few_broken_urls_do_not_close_their_host(web, serve, short_pauses):
    server = serve(lambda r: Response(status=503) if int(r.path[1:]) < 5 else any_page(r))
    assert sum(bool(o.page) for o in web.fetch_many(numbered(server, 20))) == 15


@pytest.mark.parametrize(("headers", "most_requests"), [({}, 150), ({"retry-after": "3600"}, 6)])
def test_a_host_that_stays_busy_is_given_up(web, serve, short_pauses, headers, most_requests):
    server = serve(Response(status=429, headers=headers))
    outcomes = list(web.fetch_many(numbered(server, 200)))
    assert len(outcomes) == 200
    assert all(o.error.transient for o in outcomes)
    assert len(server.requests) <= most_requests


def test_a_batch_escalates_along_the_chain_after_its_own_retries(server, short_pauses):
    server.add("/wall", Response("<p>No.</p>", 403))
    server.add("/once", in_turn(Response(status=429), html("once")))
    server.add("/always", Response(status=429))
    web = WebClient(fetch=["local", Renderer()], network=ScriptedNetwork(server))
    urls = [f"http://a.test/{name}" for name in ("wall", "once", "always")]
    providers = {o.url: o.page.provider for o in web.fetch_many(urls)}
    assert [providers[url] for url in urls] == ["renderer", "local", "renderer"]


def test_a_batch_waits_for_a_services_rate_limit(server):
    web = WebClient(
        fetch=[Renderer(rate_limit=(2, 0.1), timeout=0.25)], network=ScriptedNetwork(server)
    )
    run = web.fetch_many([f"http://a.test/{number}" for number in range(12)], per_host=12)
    assert [o.error for o in run] == [None] * 12


def test_time_spent_behind_other_pages_fails_no_page(serve, monkeypatch):
    def slowly(_body, *, url, **_):
        time.sleep(0.15)
        return Page(url=url, markdown=url)

    monkeypatch.setattr("web_tools.extraction.extractors.read_body", slowly)
    web = WebClient(allow_networks=["127.0.0.1"], fetch_timeout=0.6)
    run = web.fetch_many(numbered(serve(any_page), 12), per_host=12, processes=0)
    assert [o.error for o in run] == [None] * 12


def test_passwords_reach_no_log_summary_or_store(web, server, tmp_path, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    host = server.url.removeprefix("http://")
    urls = [
        f"http://me:hunter2@{host}/",
        f"me:hunter2@{host}",
        f"http://me:hunter2/x@y@{host}/",
        f"ftp://me:hunter2@{host}/\x1b[2J",
        server.add("/on", redirect(f"http://me:hunter2@{host}/")),
        server.add("/good", html("good", f"http://me:hunter2@{host}/")),
    ]
    batch = web.fetch_many(urls, store=tmp_path / "pages.db", progress=True)
    crawl = web.crawl(urls[-1], include="/*", store=tmp_path / "pages.db")
    shown = repr([o.to_dict() for o in [*batch, *crawl]]) + f"{batch.summary} {crawl.summary}"
    shown += caplog.text + capsys.readouterr().err
    assert batch.summary.failed == 5
    assert "hunter2" not in shown
    assert "\x1b[2J" not in shown
    assert all(b"hunter2" not in file.read_bytes() for file in tmp_path.iterdir())


def test_the_bar_shows_only_where_someone_watches(web, serve, capsys, monkeypatch):
    urls = numbered(serve(any_page), 2)
    list(web.fetch_many(urls))
    assert not capsys.readouterr().err
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    list(web.fetch_many(urls))
    assert "0/2" in capsys.readouterr().err
