"""Worker processes: what they shield the host from, and the hosts that they work in."""

import asyncio
import pickle
import sys
import time
import tracemalloc
from contextlib import suppress

import psutil
import pytest

from tests.extraction.pdfs import nested_forms, pdf_of, slow_pdf
from tests.rig.network import ScriptedNetwork
from tests.rig.server import Response
from tests.rig.site import LOOPBACK
from tests.rig.sites import any_page, output_of, soon, start_script
from web_tools import DeadlineError, Page, UnreadableError, WebClient, extract
from web_tools._runtime import loop, processes
from web_tools.extraction import ExtractOptions
from web_tools.extraction.extractors import Extractors
from web_tools.extraction.replies import decode_reply
from web_tools.providers import FetchProvider

GOOD, SLOW = pdf_of(["High water."], title="Good"), slow_pdf()
HUGE = {
    "text/html": b"<html>" + b"<p>x" * 2_400_000,
    "text/csv": b"a,b\n" * 2_400_000,
    "text/xml": b"<r>" + b"<a/>" * 2_400_000 + b"</r>",
}


@pytest.fixture
def files(serve):
    server = serve(any_page)
    server.routes |= {"/good": GOOD, "/slow": SLOW, "/bomb": nested_forms(8)}
    return server


@pytest.fixture
def script(files, tmp_path):
    (tmp_path / "good.pdf").write_bytes(GOOD)
    prelude = "import os, psutil, sys, threading, time\nPDF = open('good.pdf', 'rb').read()\n"
    return lambda code: start_script(tmp_path, files, prelude + code)


def workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] if "web_tools._runtime.worker" in child.cmdline() else []
    return found


def busy_workers():
    found = []
    for worker in workers():
        with suppress(psutil.Error):
            found += [worker] if worker.status() == psutil.STATUS_RUNNING else []
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap that is enforced")
def test_a_pdf_that_eats_memory_is_a_typed_error_and_the_next_is_read(script):
    code = """
import resource
from web_tools._runtime import processes
from web_tools.tools import WebTools
print(extract(PDF).title, WebTools(web).fetch.call(URL + "/good").is_error)

def cap_workers(most):
    for worker in psutil.Process().children():
        worker.rlimit(resource.RLIMIT_AS, (most, most))

cap_workers(300_000_000)  # PDFium aborts
print(*sorted(o.error.code if o.error else "ok" for o in
    web.fetch_many([URL + "/bomb", URL + "/good"], processes=0, concurrency=1)))
cap_workers(2_000_000_000)
processes.MAX_MEMORY = 100_000_000
try:
    web.fetch(URL + "/bomb")
except TooLargeError as error:
    print("memory" in str(error), web.fetch(URL + "/good").title)
print("pypdfium2" in sys.modules)
"""
    assert output_of(script(code)).split("\n") == [
        "Good False",
        "ok unreadable",
        "True Good",
        "False",
    ]


async def test_a_worker_is_killed_at_the_deadline_and_on_cancellation(files, web):
    with pytest.raises(DeadlineError):
        extract(SLOW, timeout=0.3)
    with pytest.raises(DeadlineError):
        await WebClient(allow_networks=LOOPBACK, fetch_timeout=0.3).afetch(files.url + "/slow")
    assert soon(lambda: not busy_workers())
    call = asyncio.create_task(web.afetch(files.url + "/slow"))
    assert await asyncio.to_thread(soon, busy_workers)
    call.cancel()
    assert await asyncio.to_thread(soon, lambda: not busy_workers())
    assert extract(GOOD).title == "Good"


async def test_slow_pages_of_any_format_hold_up_no_other_call(files, web):
    urls = [f"{files.url}/slow?{number}" for number in range(4)]
    for kind, body in HUGE.items():
        urls.append(files.add(f"/{kind}", Response(body, headers={"content-type": kind})))
    slow = [asyncio.create_task(web.afetch(url)) for url in urls]

    def all_have_begun():  # a huge page may end before the last worker has started
        return len(busy_workers()) + sum(call.done() for call in slow) >= len(urls)

    try:
        assert await asyncio.to_thread(soon, all_have_begun, 20)
        other = WebClient(allow_networks=LOOPBACK)
        pages = await asyncio.gather(*(other.afetch(files.url + p) for p in ("/1", "/good")))
        assert [page.title for page in pages] == ["page 1", "Good"]
        assert not any(call.done() for call in slow[:4])
    finally:
        for call in slow:
            call.cancel()
    assert await asyncio.to_thread(soon, lambda: not busy_workers())


def test_a_small_page_that_reopens_a_huge_link_takes_little_memory():
    page = f"<html><p><a href='/{'a' * 200_000}'>" + "<p>x" * 300
    extract("<html><p>This loads the extractor.")
    tracemalloc.start()
    try:
        extract(page, url="https://a.test/")
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


def test_small_pages_start_no_process_unless_slow_ones_hold_the_threads(script):
    code = """
from web_tools.extraction.html import reader
web.fetch(URL + "/1"), list(web.fetch_many([f"{URL}/{n}" for n in range(10)]))
print(psutil.Process().children())
stuck = threading.Semaphore(0)
reader.read_html = lambda *_, **__: stuck.release() or time.sleep(600)
for number in range(2):
    threading.Thread(target=web.fetch, args=[f"{URL}/{number}"], daemon=True).start()
    stuck.acquire()
print(web.fetch(URL + "/3").title)
"""
    assert output_of(script(code)) == "[]\npage 3"


def test_a_megabyte_of_text_goes_to_a_worker_and_one_of_scripts_does_not(script, files):
    files.add("/scripts", f"<script>{' ' * 1_100_000}</script><p>Tides.")
    files.add("/text", f"<script></script><p>Tides.{' ' * 1_100_000}")
    code = """
for path in ("/scripts", "/text"):
    print(web.fetch(URL + path).markdown, len(psutil.Process().children()))
"""
    assert output_of(script(code)) == "Tides. 0\nTides. 1"


def test_a_large_run_moves_to_workers_in_a_script_with_no_main_guard(script):
    code = """
from web_tools.extraction.html import reader
print("top")
reader.read_html = lambda *_, url, **__: time.sleep(0.02) or Page(url=url, markdown=url)
run = web.fetch_many([f"{URL}/{n}" for n in range(3000)], processes=1)
while not (title := next(run).page.title):
    pass
print(title.split()[0])
print(len(psutil.Process().children()))
"""
    assert output_of(script(code)).split() == ["top", "page", "1"]


def test_a_long_batch_loads_no_parser_in_the_host(script):
    code = """
run = web.fetch_many([f"{URL}/{n}" for n in range(3000)], processes=1)
print(next(run).page.title.split()[0], "turbohtml" in sys.modules)
"""
    assert output_of(script(code)) == "page False"


def test_a_page_from_a_worker_is_the_page_that_a_thread_reads(web, server):
    head = '<html lang=de><meta property="article:published_time" content="2026-03-04T09:00+02:00">'
    text = "<title>Süd</title><p>Die <a href=/a>Brücke</a> ist offen.</p>"
    padding = f"<!--{' ' * 4_100_000}-->"
    small, large = (web.fetch(server.add("/", head + text + end)) for end in ("", padding))
    assert small.to_dict() | {"attempts": 0} == large.to_dict() | {"attempts": 0}
    assert workers()


def test_daemons_forks_and_late_threads_read_pdfs(script):
    code = """
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)  # 3.12 warns of fork with threads

def title(_=None):
    return extract(PDF).title

def after_main():
    threading.main_thread().join()
    print(title(), web.fetch(URL + "/good").title)

if __name__ == "__main__":
    print(title())
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(title))
    threading.Thread(target=after_main).start()
"""
    assert output_of(script(code)).split() == ["Good"] * 5


def test_workers_do_not_outlive_a_killed_parent_though_its_fork_lives(script):
    code = """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
threading.Thread(target=web.fetch, args=[URL + "/slow"], daemon=True).start()
while not any(sum(c.cpu_times()) > 0.4 for c in psutil.Process().children()):
    time.sleep(0.01)
extract(PDF)
pids = [child.pid for child in psutil.Process().children()]
print(os.fork() or time.sleep(20) or os._exit(0), *pids, flush=True)
time.sleep(20)
"""
    with script(code) as parent:
        fork, *left = (psutil.Process(int(pid)) for pid in parent.stdout.readline().split())
        parent.kill()

    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        assert len(left) == 2
        assert soon(lambda: all(map(is_gone, left)))
    finally:
        fork.kill()


def test_a_worker_gets_no_secret_is_replaced_if_killed_and_stops_when_idle(monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "a-secret")
    extract(GOOD)
    for worker in (old := workers()):
        worker.kill()
    assert soon(lambda: not workers())
    monkeypatch.setattr(processes, "_IDLE_SECONDS", 0.2)
    monkeypatch.setattr(processes, "_LAST_IDLE_SECONDS", 0.6)
    assert extract(GOOD).title == "Good"
    (new,) = workers()
    assert new not in old
    assert "a-secret" not in str(new.environ())
    assert soon(lambda: not new.is_running())


def test_a_worker_starts_while_its_file_downloads_and_the_last_one_waits(files, script):
    files.add("/a.pdf", lambda _: time.sleep(0.2) or Response(GOOD))
    code = """
from web_tools._runtime import processes
processes._IDLE_SECONDS = 0.05
children = psutil.Process().children
print(web.fetch(URL + "/1").status, len(children()))
try:
    WebClient(allow_networks=["127.0.0.1"], fetch_timeout=0.1).fetch(URL + "/a.pdf")
except WebError:
    while not (early := children()):
        time.sleep(0.01)
web.fetch(URL + "/a.pdf")
time.sleep(0.3)
print(children() == early)
"""
    assert output_of(script(code)).split() == ["200", "0", "True"]


@pytest.mark.parametrize(
    "reply", [pickle.dumps(Page(url="", markdown="")), b"{}", b'{"found": 1}', b'{"code": "open"}']
)
def test_whatever_a_worker_sends_is_only_data(reply):
    with pytest.raises(UnreadableError):
        decode_reply(reply)


def test_where_no_process_can_start_a_pdf_says_so_and_other_pages_are_read(files, script):
    files.add("/large", "<title>Large</title><p>Text." + " " * 4_100_000)
    code = """
sys.frozen = True
print(web.fetch(URL + "/large").title, sum(not o.error for o in web.fetch_many(
    [f"{URL}/{n}" for n in range(60)], processes=1)))
try:
    extract(PDF)
except ConfigError as error:
    print("frozen" in str(error))
"""
    assert output_of(script(code)) == "Large 60\nTrue"


def test_a_provider_may_extract_a_pdf_on_the_loop(server):
    class Reader(FetchProvider):
        name = "reader"

        async def fetch(self, request, http):
            return extract(GOOD, url=request.url)

    web = WebClient(fetch=Reader(), network=ScriptedNetwork(server))
    assert web.fetch("https://a.test/").title == "Good"


def test_a_page_that_others_wait_for_goes_to_the_front_of_the_queue():
    async def read_all():
        extractors, ended = Extractors(processes=1, pages_expected=1000), []

        async def read(url, is_urgent=False):
            options = {"content_type": None, "options": ExtractOptions(), "seconds": 30}
            await extractors.read(b"<p>Tides.", url=url, is_urgent=is_urgent, **options)
            ended.append(url)

        await asyncio.gather(*map(read, "abcde"), read("probe", is_urgent=True))
        return ended

    assert loop.run(read_all()) == ["a", "b", "probe", "c", "d", "e"]
