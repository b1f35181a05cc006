"""Ties the life of shared connections to that of the clients which use them."""

from __future__ import annotations

import asyncio
import weakref
from typing import TYPE_CHECKING

from web_tools._runtime import loop
from web_tools.settings.client import ClientSettings

if TYPE_CHECKING:
    from web_tools.client.engine import Shared


class Family:
    """A client and all that are derived from it. Their connections close with the last of them."""

    _live: tuple[asyncio.AbstractEventLoop, Shared] | None = None

    def shared(self, settings: ClientSettings) -> Shared:
        """Made on the loop at first use, and again after a fork."""
        home = asyncio.get_running_loop()
        if self._live is None or self._live[0] is not home:
            from web_tools.client.engine import Shared

            self._live = home, Shared(settings)
            closing = weakref.finalize(
                self, loop.start_soon, home, self._live[1].connections.aclose
            )
            closing.atexit = False
        return self._live[1]
