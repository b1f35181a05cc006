"""Web search and fetch for any MCP host."""

from web_tools.adapters import needs_extra

with needs_extra("mcp"):
    from mcp_web_tools.http import serve_http
    from mcp_web_tools.server import create_server, serve_stdio

__all__ = ["create_server", "serve_http", "serve_stdio"]
