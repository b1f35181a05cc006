"""An MCP server over Streamable HTTP, closed to the pages in a user's browser."""

from collections.abc import Sequence
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings

from web_tools import ConfigError

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_EVERY_ADDRESS = ("", "0.0.0.0", "::")


def serve_http(
    server: Server[Any],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_hosts: Sequence[str] = (),
    allow_origins: Sequence[str] = (),
) -> None:
    """Serve at `/mcp` until stopped. There is no sign-in, so anyone who can connect is served.

    Args:
        host: The address to listen on.
        allow_hosts: The names that clients use for this server, beside `host` and loopback.
        allow_origins: The web pages that may call it, beside those on loopback.
    """
    if host in _EVERY_ADDRESS and not allow_hosts:
        raise ConfigError(
            "On every address, the server needs the name that clients use: --allow-host NAME."
        )
    if any("/" in name or "*" in name for name in allow_hosts):
        raise ConfigError("An allowed host is one name, such as mcp.example.org.")
    if any("://" not in origin for origin in allow_origins):
        raise ConfigError("An allowed origin has a scheme, such as https://app.example.org.")
    own = [] if host in _EVERY_ADDRESS else [f"[{host}]" if ":" in host else host]
    # The SDK by itself checks nothing on any address but loopback.
    security = TransportSecuritySettings(
        allowed_hosts=_on_any_port([*_LOOPBACK, *own, *allow_hosts]),
        allowed_origins=[
            *_on_any_port([f"http://{name}" for name in _LOOPBACK]),
            *(origin.rstrip("/") for origin in allow_origins),
        ],
    )
    app = server.streamable_http_app(transport_security=security)
    uvicorn.run(app, host=host, port=port, access_log=False, timeout_graceful_shutdown=2)


def _on_any_port(names: Sequence[str]) -> list[str]:
    return [f"{name}{port}" for name in names for port in ("", ":*")]
