"""One client across threads, event loops, forks, pickles and the end of the process."""

import asyncio
import copy
import gc
import pickle
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.extraction.pdfs import pdf_of, slow_pdf
from tests.rig.server import Response, hang
from tests.rig.waiting import wait_until
from web_tools import InvalidRequestError, SearchResults, WebClient
from web_tools.providers import SearchProvider
from web_tools.tools import WebTools


def start_script(site, body):
    prelude = f"""
        from tests.rig import tripwire
        tripwire.install(); tripwire.open_ports.add({site.server.port})
        import asyncio, atexit, os, signal, sys, threading, time, warnings
        from tests.rig.waiting import is_running, wait_until
        from web_tools import WebClient, WebError
        warnings.simplefilter("ignore", DeprecationWarning)  # 3.12 warns of fork with threads
        os.register_at_fork(after_in_child=lambda: signal.alarm(20))  # so none outlives its test
        web, url = WebClient(allow_networks=["127.0.0.0/8"]), {site.tides!r}
    """
    code = textwrap.dedent(prelude) + textwrap.dedent(body)
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", code], stdout=pipe, stderr=pipe, text=True)


def test_one_connection_serves_many_event_loops_and_sync_calls(site):
    web = site.client()

    async def blocking_inside_a_loop():  # as in a notebook cell
        return web.fetch(site.tides)

    pages = [asyncio.run(web.afetch(site.tides)) for _ in range(3)]
    pages.append(asyncio.run(blocking_inside_a_loop()))
    assert {page.title for page in pages} == {"Tides"}
    assert len({request.client_port for request in site.server.requests}) == 1


def test_threads_share_a_client(site):
    with site.client() as web, ThreadPoolExecutor(8) as pool:
        urls = [f"{site.tides}?{number}" for number in range(40)]
        assert [page.url for page in pool.map(web.fetch, urls)] == urls


async def test_closing_or_dropping_a_client_closes_its_connections(site):
    async with site.client() as web:
        await web.afetch(site.tides)
        assert site.server.connections
    wait_until(lambda: not site.server.connections)
    assert web.fetch(site.tides).ok
    del web
    wait_until(lambda: gc.collect() >= 0 and not site.server.connections)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda web: pickle.loads(pickle.dumps(web))])
def test_a_used_client_can_be_copied(site, clone):
    web = site.client()
    web.search("tides")
    assert clone(web).search("tides")[0].url == site.handbook


async def test_cancelling_the_caller_drops_the_connection(site):
    web = site.client()
    task = asyncio.create_task(web.afetch(site.server.add("/slow", hang)))
    await asyncio.to_thread(wait_until, lambda: site.server.requests)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    wait_until(lambda: not site.server.connections)


def test_a_blocking_call_from_a_provider_raises_and_does_not_hang():
    class Nested(SearchProvider):
        name = "nested"

        async def search(self, query, http):
            WebClient().fetch("not a URL")
            return SearchResults()

    with pytest.raises(InvalidRequestError, match="async twin"):
        WebClient(search=Nested()).search("anything")


def test_a_fork_a_late_thread_and_an_unclosed_client_all_end_cleanly(site):
    script = """
        web.fetch(url)
        if not os.fork():
            print("child", web.fetch(url).title, flush=True)
            os._exit(0)
        os.wait()
        print("parent", web.fetch(url).title)

        def after_main():
            threading.main_thread().join()
            print("late", web.fetch(url).title)

        threading.Thread(target=after_main).start()
    """
    out, err = start_script(site, script).communicate(timeout=30)
    assert (out.splitlines(), err) == (["child Tides", "parent Tides", "late Tides"], "")


def test_a_fork_with_calls_in_flight_and_locks_held_harms_neither_side(site):
    html = site.server.add("/html", "<title>Html</title><p>" + "The tide turns. " * 50)
    pdf = site.server.add("/pdf", pdf_of(*[["The tide turns."] * 40] * 30, title="Pdf"))
    gate = threading.Event()
    site.server.add("/open", lambda request: gate.set() or Response(b"Open."))
    held = site.server.add("/held", lambda request: gate.wait(30) and Response(b"Held."))
    script = f"""
        def fork(in_child):
            if not (child := os.fork()):
                print(in_child(), flush=True)
                sys.exit()  # a full exit, which collects whatever was inherited
            os.waitpid(child, 0)

        def step():
            try:
                next(run)
            except WebError as error:
                return error.code

        run = web.fetch_many([url, {held!r}])
        next(run)
        for busy, module in (({html!r}, "numpy"), ({pdf!r}, "psutil")):
            (thread := threading.Thread(target=web.fetch, args=[busy])).start()
            # Its import has only begun. A worker that ends soon enough is never measured.
            wait_until(lambda: module in sys.modules or not thread.is_alive(), 20)
            fork(lambda: web.fetch(busy).title)
            thread.join()
        fork(step)
        web.fetch({site.server.url + "/open"!r})
        print(next(run).page.markdown)
    """
    out, err = start_script(site, script).communicate(timeout=60)
    assert (out.splitlines(), err) == (["Html", "Pdf", "invalid_request", "Held."], "")


@pytest.mark.parametrize(
    ("body", "under_way"),
    [
        (lambda: "<p>The <b>tide</b> turns.</p>" * 4500, "is_running('read_html')"),
        (slow_pdf, "'psutil' in sys.modules"),  # which measures a worker that is busy
    ],
    ids=["thread", "worker"],
)
def test_the_program_can_exit_in_the_middle_of_an_extraction(site, body, under_way):
    urls = [site.server.add("/large", body()), site.server.add("/slow", hang)]
    script = f"""
        atexit.register(time.sleep, 0.1)  # runs after the libraries' own, while threads go on
        run = web.fetch_many({urls!r}, processes=0)
        threading.Thread(target=next, args=[run], daemon=True).start()
        wait_until(lambda: {under_way}, 20)
    """
    process = start_script(site, script)
    assert (*process.communicate(timeout=30), process.returncode) == ("", "", 0)


@pytest.mark.parametrize("error", [SystemExit, KeyboardInterrupt, StopIteration])
def test_no_exception_from_a_users_function_stops_later_calls(site, error):
    def reranker(query, texts):
        raise error

    web = site.client()
    with suppress(SystemExit, KeyboardInterrupt):
        assert WebTools(web, reranker=reranker).fetch.call(site.handbook, "boat").is_error
    assert web.fetch(site.tides).ok


def test_ctrl_c_interrupts_a_call_and_leaves_the_client_usable(site):
    slow = site.server.add("/slow", hang)
    script = f"""
        batch, in_a_loop = lambda u: list(web.fetch_many([u])), lambda u: asyncio.run(web.afetch(u))
        for call in (web.fetch, batch, in_a_loop):
            try:
                call({slow!r})
            except KeyboardInterrupt:
                print(web.fetch(url).title)
    """
    process = start_script(site, script)
    for count in (1, 2, 3):
        wait_until(lambda count=count: len(site.requests_for("/slow")) == count, seconds=20)
        process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=10) == ("Tides\n" * 3, "")


def test_importing_the_package_and_searching_load_nothing_heavy(site):
    script = """
        from web_tools.providers import SearXNG
        WebClient(search=SearXNG(base_url=url.removesuffix("/tides"))).search("tides")
        heavy = {"numpy", "turbohtml", "lxml", "pypdfium2", "pydantic", "psutil", "langchain_core"}
        print(sorted(heavy & sys.modules.keys()))
    """
    assert start_script(site, script).communicate(timeout=30)[0] == "[]\n"
