"""`web-tools mcp`."""

import logging
import signal
import sys
from typing import Any

import click

from web_tools.cli.console import Exit, note
from web_tools.cli.options import client_options, given, number_option, take_config
from web_tools.client import WebClient


@click.command()
@click.option("--http", is_flag=True, help="Serve Streamable HTTP at /mcp, in place of stdio.")
@click.option("--host", metavar="ADDRESS", help="The address to listen on: 127.0.0.1.")
@number_option("--port", least=0, most=65535, help="The port to listen on: 8000.")
@click.option(
    "--allow-host",
    "allow_hosts",
    metavar="NAME",
    multiple=True,
    help="A further name that clients use for this server.",
)
@click.option(
    "--allow-origin",
    "allow_origins",
    metavar="ORIGIN",
    multiple=True,
    help="A web page that may call it: https://app.example.org.",
)
@client_options
def mcp(http: bool, **options: Any) -> None:
    """Serve web_search and web_fetch to an MCP host, over stdio or HTTP."""
    from mcp_web_tools import create_server, serve_http, serve_stdio

    config = take_config(options)
    if given(options) and not http:
        raise click.UsageError("--host, --port, --allow-host and --allow-origin need --http.")
    server = create_server(WebClient(**config.client), **config.tools)
    logging.basicConfig(format="%(levelname)s %(message)s")  # hosts keep stderr as the log
    if http:
        try:
            serve_http(server, **given(options))
        except SystemExit:  # uvicorn has said why. Its own status means something else here
            sys.exit(Exit.FAILED)
        return
    # The SDK reads stdin on a thread that Ctrl-C cannot wake, and there is nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.stdin.isatty():
        note("Waiting for an MCP host on stdin. Ctrl-C stops it.")
    serve_stdio(server)
