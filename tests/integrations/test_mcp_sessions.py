"""The MCP server over HTTP, its conversations and its progress."""

import re
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner
from mcp import Client

from mcp_web_tools import create_server
from tests.rig import tripwire
from tests.rig.server import Server
from tests.rig.site import Site, markdown
from web_tools.cli import main
from web_tools.tools import find_unsupported

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The command's URL and the site that it searches, with known URLs on."""
    site = Site(Server())
    config = tmp_path_factory.mktemp("mcp") / "web.toml"
    config.write_text(
        f"""
        search = "searxng"
        allow_networks = ["127.0.0.0/8"]
        providers.searxng.base_url = "{site.server.url}"
        tools.known_urls = []
        """
    )
    script = (
        "from tests.rig import tripwire; from web_tools.cli import main;"
        f"tripwire.install(); tripwire.open_ports.add({site.server.port}); main()"
    )
    command = [sys.executable, "-c", script, "mcp", "--http", "--port", "0", "--config", config]
    command += ["--allow-host", "mcp.test", "--allow-origin", "https://app.test"]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=root) as process:
        try:
            said = (re.search(r"http://([\d.]+):(\d+)", line) for line in process.stderr)
            url, address, port = next(filter(None, said)).group(0, 1, 2)
            assert address == "127.0.0.1"
            tripwire.open_ports.add(int(port))
            yield f"{url}/mcp", site
        finally:
            process.kill()
            site.server.close()


@pytest.mark.parametrize("version", ["2025-06-18", "2026-07-28"])
@pytest.mark.parametrize(
    ("headers", "refusal"),
    [
        ({}, None),
        ({"host": "localhost:9", "origin": "http://localhost:5173"}, None),
        ({"host": "mcp.test", "origin": "https://app.test"}, None),
        ({"host": "other.test"}, 421),
        ({"host": "localhost.other.test:80"}, 421),
        ({"origin": "https://other.test"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(served, headers, refusal, version):
    sent = {"accept": "application/json, text/event-stream", "mcp-protocol-version": version}
    status = httpx.post(served[0], json=HELLO, headers=sent | headers, verify=False).status_code
    assert status == (refusal or (200 if version < "2026" else 400))  # it has no `initialize`


async def may_fetch(client, url, **meta):
    meta = {f"agent-web-tools/{name}": value for name, value in meta.items()}
    return not (await client.call_tool("web_fetch", {"url": url}, meta=meta)).is_error


@pytest.mark.parametrize("transport", ["http", "in process"])
async def test_each_session_has_its_own_known_urls(served, transport):
    url, site = served
    server = url if transport == "http" else create_server(site.client(), known_urls=[])
    async with Client(server) as ann, Client(server) as bob:
        await ann.call_tool("web_search", {"query": "tides"})
        assert [await may_fetch(user, site.tides) for user in (ann, bob)] == [True, False]


@pytest.mark.parametrize("mode", ["auto", "2026-07-28"])
async def test_a_host_can_name_conversations_and_bring_their_urls_back(served, mode):
    url, site = served
    async with Client(url, mode=mode) as host:
        named = {"agent-web-tools/conversation": "ann"}
        found = await host.call_tool("web_search", {"query": "tides"}, meta=named)
        assert await may_fetch(host, site.tides, conversation="ann")
        assert not await may_fetch(host, site.tides, conversation="bob")
        assert not await may_fetch(host, site.tides)
        saved = found.meta["agent-web-tools/data"]["known_urls"]
        assert await may_fetch(host, site.tides, conversation="restored", known_urls=saved)
    assert find_unsupported([found], f"{site.tides} https://c.test/").urls == ["https://c.test/"]


async def test_with_no_session_and_no_name_nothing_is_shared(served):
    url, site = served
    async with Client(url, mode="2026-07-28") as ann, Client(url, mode="2026-07-28") as bob:
        assert not (await ann.call_tool("web_search", {"query": "tides"})).is_error
        assert not await may_fetch(bob, site.tides)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_slow_call_reports_its_progress(site, mode, quick_progress):
    seen, reports = threading.Event(), []
    url = site.server.add("/slow", lambda _: seen.wait(30) and markdown("At last."))

    async def receive(progress, _total, message):
        reports.append(progress)
        if message == "Waiting for local" and len(reports) > 2:
            seen.set()

    async with Client(create_server(site.client()), mode=mode) as client:
        result = await client.call_tool("web_fetch", {"url": url}, progress_callback=receive)
    assert "At last." in result.content[0].text
    assert reports == sorted(set(reports))  # the protocol wants it to rise


def test_a_port_in_use_is_a_failure(server):
    command = [sys.executable, "-m", "web_tools.cli", "mcp", "--http", "--port", str(server.port)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, "in use" in ended.stderr) == (1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--port 9000", "need --http"),
        ("--http --host 0.0.0.0", "--allow-host NAME"),
        ("--http --allow-host *", "one name"),
        ("--http --allow-origin app.test", "has a scheme"),
    ],
)
def test_a_doubtful_option_starts_no_server(options, message, monkeypatch):
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("a server was started"))
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    result = CliRunner().invoke(main, ["mcp", *options.split()])
    assert (result.exit_code, message in result.output) == (2, True)
