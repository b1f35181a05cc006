"""`web-tools mcp`."""

import logging
import signal
import sys
from typing import Any

import click

from web_tools.cli.console import note
from web_tools.cli.options import client_options, take_config
from web_tools.client import WebClient


@click.command()
@client_options
def mcp(**options: Any) -> None:
    """Serve web_search and web_fetch to an MCP host, over stdio."""
    from mcp_web_tools import create_server, serve_stdio

    config = take_config(options)
    server = create_server(WebClient(**config.client), **config.tools)
    logging.basicConfig(format="%(levelname)s %(message)s")  # hosts keep stderr as the log
    # The SDK reads stdin on a thread that Ctrl-C cannot wake, and there is nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.stdin.isatty():
        note("Waiting for an MCP host on stdin. Ctrl-C stops it.")
    serve_stdio(server)
