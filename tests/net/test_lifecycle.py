"""One client across threads, event loops, forks, pickles and the end of the process."""

import asyncio
import copy
import gc
import pickle
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig.server import hang
from tests.rig.waiting import wait_until
from web_tools import InvalidRequestError, SearchResults, WebClient
from web_tools.providers import SearchProvider


def start_script(site, body):
    prelude = f"""
        from tests.rig import tripwire
        tripwire.install(); tripwire.open_ports.add({site.server.port})
        from web_tools import WebClient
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
        import os, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # 3.12 warns of fork with threads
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


def test_ctrl_c_interrupts_a_call_and_leaves_the_client_usable(site):
    slow = site.server.add("/slow", hang)
    script = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            web.fetch({slow!r})
        except KeyboardInterrupt:
            print(web.fetch(url).title)
    """
    process = start_script(site, script)
    wait_until(lambda: site.server.requests, seconds=20)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=10) == ("Tides\n", "")


def test_importing_the_package_loads_nothing_heavy(site):
    script = """
        import sys
        heavy = {"numpy", "turbohtml", "lxml", "pypdfium2", "pydantic", "loky", "langchain_core"}
        print(sorted(heavy & sys.modules.keys()))
    """
    assert start_script(site, script).communicate(timeout=30)[0] == "[]\n"
