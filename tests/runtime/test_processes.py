"""Extraction in worker processes, wherever a batch may be started from."""

import asyncio
import multiprocessing
import os
from functools import partial
from pathlib import Path

import pytest

from tests.rig.sites import any_page, output_of, soon, start_script
from web_tools import UnreadableError
from web_tools.extraction.extractors import Extractors

# Reads until a page has been extracted by a worker: the parent's extractor marks its own.
UNTIL_A_WORKER_HELPS = """
import itertools, multiprocessing, os, time
from web_tools.extraction import extractors

def here(body, *, url, parent=os.getpid(), **_):
    if os.getpid() != parent:
        return extract(body)
    time.sleep(0.02)
    return Page(url=url, markdown=url, title="here")

def until_a_worker_helps(most=3000):
    extractors.read_body = here
    run = web.fetch_many([f"{URL}/{n}" for n in range(most)], processes=1)
    while (outcome := next(run, None)) and outcome.page.title == "here":
        pass
    return run, outcome
"""


def test_a_script_needs_no_main_guard(serve, tmp_path):
    code = """
print("top")
multiprocessing.set_start_method("spawn")
run, outcome = until_a_worker_helps()
print(outcome.page.title.split()[0])
"""
    process = start_script(tmp_path, serve(any_page), UNTIL_A_WORKER_HELPS + code)
    assert output_of(process).split() == ["top", "page"]


def test_a_run_on_a_thread_outlives_the_main_one(serve, tmp_path):
    code = """
import threading
run, _ = until_a_worker_helps(200)
finish = lambda: print(threading.main_thread().join(), any(o.error for o in run))
threading.Thread(target=finish).start()
"""
    process = start_script(tmp_path, serve(any_page), UNTIL_A_WORKER_HELPS + code)
    assert output_of(process) == "None False"


def test_a_spawned_daemon_which_may_have_no_children_uses_threads(serve, tmp_path):
    code = """
def work(_client):
    return until_a_worker_helps(60)[0].summary.pages

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(work, (web,)))
"""
    assert output_of(start_script(tmp_path, serve(any_page), UNTIL_A_WORKER_HELPS + code)) == "60"


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="reads the state of a process from /proc")
def test_workers_do_not_outlive_a_killed_parent(serve, tmp_path):
    code = """
run, _ = until_a_worker_helps()
print(multiprocessing.active_children()[0].pid, flush=True)
time.sleep(60)
"""
    with start_script(tmp_path, serve(any_page), UNTIL_A_WORKER_HELPS + code) as process:
        status = Path(f"/proc/{int(process.stdout.readline())}/status")
        process.kill()

    def is_gone():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    assert soon(is_gone)


async def test_a_crash_fails_only_the_page_that_caused_it():
    extractors = Extractors(1)

    async def run(work):
        async with extractors.seat():
            return await extractors.run(work)

    async with asyncio.timeout(60):
        while set(await asyncio.gather(*(run(os.getpid) for _ in range(8)))) == {os.getpid()}:
            await asyncio.sleep(0.02)
    jobs = [partial(os._exit, 1), os.getpid]
    culprit, bystander = await asyncio.gather(*map(run, jobs), return_exceptions=True)
    assert isinstance(culprit, UnreadableError)
    assert isinstance(bystander, int)
    assert await run(os.getpid) != os.getpid()
    extractors.close()
    assert await asyncio.to_thread(soon, lambda: not multiprocessing.active_children())
