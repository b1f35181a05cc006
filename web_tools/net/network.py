"""Name lookups and sockets: the bottom of the stack, and the one part that can be swapped."""

import socket
from collections.abc import Sequence
from typing import TYPE_CHECKING

from web_tools._runtime.greenlets import original
from web_tools._runtime.loop import in_thread

if TYPE_CHECKING:
    import httpcore


class Network:
    """The operating system's resolver and sockets.

    Subclass it for another resolver, or to lead connections to a test server. The address guard
    sits above it: `dial` is only ever given an address that `resolve` gave and the guard passed.
    """

    async def resolve(self, host: str) -> Sequence[str]:
        """The IP addresses of `host`. Raises `OSError` if it has none."""
        look_up = original("socket", "getaddrinfo")  # gevent's would start threads of its own
        answers = await in_thread(lambda: look_up(host, None, type=socket.SOCK_STREAM))
        return list(dict.fromkeys(str(answer[4][0]) for answer in answers))

    async def dial(self, address: str, port: int) -> "httpcore.AsyncNetworkStream":
        """Open a TCP connection. Raises `OSError` if that fails."""
        from web_tools.net.stream import SocketStream  # httpcore is heavy

        return await SocketStream.connect(address, port)
