"""Brings a user's URLs to the loop, from an iterable that may block or belong to another loop."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager

from web_tools._runtime import loop
from web_tools.errors import InvalidRequestError

_END = object()


async def from_iterable(urls: Iterable[object]) -> AsyncGenerator[object]:
    """Steps through `urls` on one thread of its own, unless it is a list and cannot block."""
    if type(urls) in (list, tuple):
        for url in urls:
            yield url
        return

    def pump() -> None:
        with handover.filling():
            for url in urls:
                if not handover.offer(url).result():
                    break

    with closing(_Handover()) as handover:
        threading.Thread(target=pump, name="web-tools-urls", daemon=True).start()
        while (url := await handover.take()) is not _END:
            yield url


async def from_async_iterable(
    urls: AsyncIterable[object], home: asyncio.AbstractEventLoop
) -> AsyncGenerator[object]:
    """Steps through `urls` on `home`, the caller's loop, to which its queues and sockets belong."""
    handover = _Handover()

    async def pump() -> None:
        with handover.filling():
            async for url in urls:
                await asyncio.wrap_future(handover.offer(url))

    pumping = asyncio.run_coroutine_threadsafe(pump(), home)
    try:
        while (url := await handover.take()) is not _END:
            yield url
    finally:
        if not home.is_closed():
            pumping.cancel()


class _Handover:
    """Passes one item at a time from any thread to the loop."""

    def __init__(self) -> None:
        self._offers: asyncio.Queue[tuple[object, Future[bool]]] = asyncio.Queue()
        self._error: Exception | None = None
        self._closed = False

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Passes on the end of the block, and its error."""
        try:
            yield
        except Exception as error:
            self._error = error
        except BaseException as error:  # raised on the loop, SystemExit would stop it for good
            self._error = InvalidRequestError(f"The iterable of URLs ended with {error!r}.")
        self.offer(_END)

    def offer(self, item: object) -> Future[bool]:
        """A future that says whether `item` was taken."""
        taken: Future[bool] = Future()
        taken.set_running_or_notify_cancel()
        loop.current().call_soon_threadsafe(self._arrive, item, taken)
        return taken

    async def take(self) -> object:
        item, taken = await self._offers.get()
        taken.set_result(True)
        if item is _END and self._error:
            raise self._error
        return item

    def close(self) -> None:
        self._closed = True
        while not self._offers.empty():
            self._offers.get_nowait()[1].set_result(False)

    def _arrive(self, item: object, taken: Future[bool]) -> None:
        if self._closed:
            taken.set_result(False)
        else:
            self._offers.put_nowait((item, taken))
