import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.rig.site import FACT


async def test_the_command_serves_both_tools_to_the_sdks_client(site, tmp_path):
    (tmp_path / "web.toml").write_text(
        f"""
        search = "searxng"
        allow_networks = ["127.0.0.0/8"]
        providers.searxng.base_url = "{site.server.url}"
        tools.max_chars = 1500
        """
    )
    command = (
        "from tests.rig import tripwire; from web_tools.cli import main;"
        f"tripwire.install(); tripwire.open_ports.add({site.server.port}); main(['mcp'])"
    )
    server = StdioServerParameters(
        command=sys.executable,
        args=["-c", command],
        env={"WEB_TOOLS_CONFIG": str(tmp_path / "web.toml")},
        cwd=Path(__file__).parents[2],
    )
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        found = await client.call_tool("web_search", {"query": "keeper", "count": "1"})
        read = await client.call_tool("web_fetch", {"url": site.handbook, "query": "keeper's boat"})
        refused = await client.call_tool("web_fetch", {"url": (tmp_path / "web.toml").as_uri()})
        with pytest.raises(MCPError, match="web_search"):
            await client.call_tool("web_crawl", {})

    assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
        ("web_search", True),
        ("web_fetch", True),
    ]
    assert [result.is_error for result in (found, read, refused)] == [False, False, True]
    assert found.meta["agent-web-tools/data"]["results"][0]["url"] == site.handbook
    assert FACT in read.content[0].text
    assert len(read.content[0].text) <= 1500
    assert "must start with http" in refused.content[0].text


def test_ctrl_c_stops_the_server_while_stdin_is_open():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "web_tools.cli", "mcp"], **pipes) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (-signal.SIGINT, b"")
