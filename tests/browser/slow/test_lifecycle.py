"""The browser's process: when it starts, what ends it, and what it leaves."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.rig.apps import app, data, prose
from tests.rig.waiting import wait_until
from web_tools import UnreadableError
from web_tools.providers.browser import pool

SANDBOX = os.geteuid() != 0
PROGRAM = """
{before}
import faulthandler, os, sys, time
faulthandler.dump_traceback_later(90, exit=True)
from web_tools import WebClient
from web_tools.providers import Browser
web = WebClient(fetch=Browser(sandbox={sandbox}), allow_networks=["127.0.0.1"])
def fetch(): print(web.fetch(sys.argv[1]).markdown.strip(), flush=True)
fetch()
{after}
"""


def processes(pid=None):
    return [each for each in psutil.Process(pid).children(recursive=True) if is_alive(each)]


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def having(word, but="--type="):
    """Those of our processes whose command has `word`."""
    found = []
    for process in processes():
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            found += [process] * (word in command and but not in command)
    return found


def browsers():
    return having("--remote-debugging-pipe")


@pytest.fixture
def url(server):
    server.add("/data", data("keel"))
    return server.add("/", app("localStorage.kept = 1; load('/data')"))


@pytest.fixture
def web(client):
    client().close()
    with client() as web:
        yield web


@pytest.fixture
def tmp_path():
    """Short enough for the browser to keep its socket there, where the tests look."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture
def start(url, tmp_path):
    """Starts a program that has fetched a page, with empty folders for a home and for scratch."""
    started = []

    def start(after="time.sleep(600)", before=""):
        folders = dict.fromkeys(("HOME", "TMPDIR"), str(tmp_path))
        code = PROGRAM.format(before=before, after=after, sandbox=SANDBOX)
        program = subprocess.Popen(
            [sys.executable, "-c", code, url],
            env=os.environ | folders | {"OWN_API_KEY": "hunter2"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        started.append(program)
        assert program.stdout.readline().strip() == prose("keel"), program.stderr.read()
        return program

    yield start
    for program in started:
        with suppress(ProcessLookupError):
            os.killpg(program.pid, signal.SIGKILL)
        program.communicate()


@pytest.mark.parametrize(
    "end", ["exit", "kill", "kill the group", "kill with a forked child alive"]
)
def test_nothing_outlives_the_program_or_stays_on_disk(start, tmp_path, end):
    fork = "os.fork() or time.sleep(600)" if "fork" in end else ""
    program = start(f"{fork}\nprint(flush=True); input()")
    program.stdout.readline()
    helpers = [each for each in processes(program.pid) if "python" not in each.name()]
    assert len(helpers) > 2 and list(tmp_path.iterdir())
    if end == "exit":
        assert program.communicate("\n") == ("", "")
    else:
        (os.killpg if "group" in end else os.kill)(program.pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, helpers)), 20)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"before": "from gevent import monkey; monkey.patch_all()", "after": "fetch()"},
        {"after": "os.wait() if os.fork() else (fetch(), os._exit(0))"},
        {"after": "try: os.killpg(0, 2); time.sleep(9)\nexcept KeyboardInterrupt: fetch()"},
    ],
    ids=["under gevent", "in a forked child", "after Ctrl-C"],
)
def test_it_works(start, settings):
    assert start(**settings).stdout.readline().strip() == prose("keel")


def test_it_is_sandboxed_with_no_port_and_no_secret(web, url, server, monkeypatch):
    monkeypatch.setenv("OWN_API_KEY", "hunter2")
    seen = {}

    def look(_request):
        [browser], [renderer] = browsers(), having("--type=renderer", "--extension")
        everyone = [psutil.Process(), *processes()]
        seen["ports"] = listening(everyone)
        seen["unsandboxed"] = "--no-sandbox" in " ".join(browser.cmdline())
        seen["secret"] = "hunter2" in str(browser.environ())
        with open(f"/proc/{renderer.pid}/status") as status:  # noqa: PTH123
            seen["filters"] = status.read()
        return data("keel")

    def listening(among):
        ids = {each.pid for each in among}
        return {
            c.laddr for c in psutil.net_connections("tcp") if c.status == "LISTEN" and c.pid in ids
        }

    before = listening([psutil.Process()])
    server.add("/data", look)
    web.fetch(url)
    [listener] = seen["ports"] - before
    assert listener.ip == "127.0.0.1" and listening([psutil.Process(), *processes()]) == before
    assert (seen["unsandboxed"], seen["secret"]) == (not SANDBOX, False)
    assert not SANDBOX or "Seccomp:\t2" in seen["filters"]


def test_under_root_the_error_names_the_setting(url):
    as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
    if subprocess.run([*as_root, "true"]).returncode:
        pytest.skip("this user cannot pass for root")
    code = PROGRAM.format(before="", after="", sandbox=True)
    ended = subprocess.run(
        [*as_root, sys.executable, "-c", code, url], capture_output=True, text=True
    )
    assert "ConfigError" in ended.stderr and "Browser(sandbox=False)" in ended.stderr


@pytest.mark.parametrize(
    "victim", [browsers, lambda: having("run-driver")], ids=["browser", "driver"]
)
@pytest.mark.parametrize("when", ["between pages", "during a page"])
def test_it_is_replaced_when_it_dies(web, url, server, victim, when):
    web.fetch(url)
    [first] = browsers()

    def kill(_request=None):
        server.add("/data", data("keel"))
        victim()[0].kill()

    server.add("/data", kill) if when == "during a page" else kill()
    assert prose("keel") in web.fetch(url).markdown
    wait_until(lambda: not is_alive(first), 10)


def test_it_is_shared_then_replaced_when_grown_and_stopped_when_idle(web, client, url, monkeypatch):
    assert not browsers()
    web.fetch(url)
    [first] = browsers()
    client(block_domains=["other.test"]).fetch(url)
    assert browsers() == [first]
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_GROWN_BYTES", 1)
        assert prose("keel") in web.fetch(url).markdown
        wait_until(lambda: not is_alive(first), 10)
    web.fetch(url)
    assert browsers()
    monkeypatch.setattr(pool, "_IDLE_SECONDS", 0)
    wait_until(lambda: not browsers() and not having("run-driver"), 10)


def test_a_page_that_takes_too_much_memory_fails_alone(web, url, server, monkeypatch):
    monkeypatch.setattr(pool, "_PAGE_BYTES", 400_000_000)
    code = "window.kept = new Uint8Array(5e8).fill(1); for (;;) await fetch('/data')"
    with pytest.raises(UnreadableError, match="memory"):
        web.fetch(server.add("/greedy", app(code)))
    assert prose("keel") in web.fetch(url).markdown


def test_a_batch_queues_for_a_bounded_number_of_pages(web, url, server):
    most = min(2 * pool.usable_cores(), 8)
    lock, counts = threading.Lock(), [0]

    def counted(_request):
        for change in (1, -1):
            with lock:
                counts.append(counts[-1] + change)
            time.sleep(2 * (change > 0))
        return data("keel")

    server.add("/data", counted)
    urls = [
        server.add(f"/{n}", app(f"say('page {n}'); load('/data')")) for n in range(2 * most + 1)
    ]
    outcomes = list(web.fetch_many(urls, per_host=32))
    assert all(prose("keel") in outcome.page.markdown for outcome in outcomes)
    assert 1 < max(counts) <= most


async def test_a_cancelled_fetch_leaves_no_page_open(web, url, server):
    stuck = server.add("/stuck", app("for (;;);"))
    for seconds in (0.05, 0.1, 0.2, 0.4, 0.8, 1.5):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(web.afetch(stuck), seconds)
    assert prose("keel") in (await web.afetch(url)).markdown
    wait_until(lambda: not having("--type=renderer", "--extension"), 20)


def test_the_command_and_doctor(url, tmp_path):
    def run(*words, executable=""):
        settings = f'fetch = ["local", "browser"]\nsearch = []\n[providers.browser]\nsandbox = {str(SANDBOX).lower()}\n'
        (tmp_path / "web.toml").write_text(settings + executable)
        options = ["--config", tmp_path / "web.toml", "--allow-network", "127.0.0.1"]
        command = [sys.executable, "-m", "web_tools.cli", *words, *options]
        return subprocess.run(command, capture_output=True, text=True).stdout

    assert prose("keel") in run("fetch", url)
    assert json.loads(run("doctor", "--json", "--url", url))["probes"][1]["outcome"] == "ok"
    assert "playwright install" in run(
        "doctor", "--url", "http://127.0.0.3/", executable="executable = 'absent'"
    )


async def test_the_mcp_server(client, url):
    from mcp import Client

    from mcp_web_tools import create_server

    async with Client(create_server(client=client("local"))) as host:
        result = await host.call_tool("web_fetch", {"url": url})
    assert prose("keel") in result.content[0].text


def test_it_starts_where_the_folder_for_scratch_has_a_long_path(start, tmp_path):
    (folder := tmp_path / ("deep" * 20)).mkdir()
    program = start(after="", before=f"import os; os.environ['TMPDIR'] = {str(folder)!r}")
    assert program.wait(30) == 0
