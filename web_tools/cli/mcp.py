"""`web-tools mcp`."""

from typing import Any

import click

from web_tools.cli.options import client_options, take_config
from web_tools.client import WebClient


@click.command()
@client_options
def mcp(**options: Any) -> None:
    """Serve web_search and web_fetch to an MCP host, over stdio."""
    from mcp_web_tools import create_server, serve_stdio

    config = take_config(options)
    serve_stdio(create_server(WebClient(**config.client), **config.tools))
