"""Brings a user's URLs to the loop, from an iterable that may block or belong to another loop."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from concurrent.futures import CancelledError, Future
from contextlib import suppress

from web_tools.net import loop

_END = object()


async def from_iterable(urls: Iterable[object]) -> AsyncGenerator[object]:
    """Steps through `urls` on one thread of its own, unless it is a list that cannot block."""
    if type(urls) in (list, tuple):
        for url in urls:
            yield url
        return
    handover = _Handover()

    def pump() -> None:
        with suppress(CancelledError):
            try:
                for url in urls:
                    handover.offer(url).result()
            except CancelledError:
                raise
            except BaseException as error:
                handover.error = error
            handover.offer(_END).result()

    threading.Thread(target=pump, name="web-tools-urls", daemon=True).start()
    try:
        while (url := await handover.take()) is not _END:
            yield url
    finally:
        handover.close()


async def from_async_iterable(
    urls: AsyncIterable[object], home: asyncio.AbstractEventLoop
) -> AsyncGenerator[object]:
    """Steps through `urls` on `home`, the caller's loop, to which its queues and sockets belong."""
    handover = _Handover()

    async def pump() -> None:
        try:
            async for url in urls:
                await asyncio.wrap_future(handover.offer(url))
        except Exception as error:
            handover.error = error
        await asyncio.wrap_future(handover.offer(_END))

    pumping = asyncio.run_coroutine_threadsafe(pump(), home)
    try:
        while (url := await handover.take()) is not _END:
            yield url
    finally:
        pumping.cancel()


class _Handover:
    """Passes one item at a time from any thread to the loop."""

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self._offers: asyncio.Queue[tuple[object, Future[None]]] = asyncio.Queue()
        self._closed = False

    def offer(self, item: object) -> Future[None]:
        """A future that is done once `item` is taken, or cancelled if it never will be."""
        taken: Future[None] = Future()
        loop.current().call_soon_threadsafe(self._arrive, item, taken)
        return taken

    async def take(self) -> object:
        item, taken = await self._offers.get()
        if taken.set_running_or_notify_cancel():
            taken.set_result(None)
        if item is _END and self.error:
            raise self.error
        return item

    def close(self) -> None:
        self._closed = True
        while not self._offers.empty():
            self._offers.get_nowait()[1].cancel()

    def _arrive(self, item: object, taken: Future[None]) -> None:
        if self._closed:
            taken.cancel()
        else:
            self._offers.put_nowait((item, taken))
