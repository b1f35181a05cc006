"""Brings a user's URLs to the loop, from an iterable that may block or belong to another loop."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator
from contextlib import closing, contextmanager

from web_tools._runtime import loop
from web_tools.errors import InvalidRequestError

_END = object()


async def from_iterable(urls: Iterable[object]) -> AsyncGenerator[object]:
    """Steps through `urls` on a thread or greenlet of its own, unless it is a plain list."""
    if type(urls) in (list, tuple):
        for url in urls:
            yield url
        return

    def pump() -> None:
        with handover.filling():
            for url in urls:
                if not loop.run(handover.offer(url)):
                    break

    with closing(_Handover()) as handover:
        loop.start_for_user(pump)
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
                await loop.arun(handover.offer(url))

    pumping = loop.Call(home, pump())
    try:
        while (url := await handover.take()) is not _END:
            yield url
    finally:
        pumping.cancel()


class _Handover:
    """Passes one item at a time to the loop."""

    def __init__(self) -> None:
        self._home = asyncio.get_running_loop()
        self._offers: asyncio.Queue[tuple[object, asyncio.Event]] = asyncio.Queue()
        self._error: Exception | None = None
        self._closed = False

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Passes on the end of the block, and its error, from any thread."""
        try:
            yield
        except Exception as error:
            self._error = error
        except BaseException as error:  # raised on the loop, SystemExit would stop it for good
            self._error = InvalidRequestError(f"The iterable of URLs ended with {error!r}.")
        self._home.call_soon_threadsafe(self._offers.put_nowait, (_END, asyncio.Event()))

    async def offer(self, item: object) -> bool:
        """Wait until `item` is taken. False if no more are wanted."""
        if not self._closed:
            self._offers.put_nowait((item, taken := asyncio.Event()))
            await taken.wait()
        return not self._closed

    async def take(self) -> object:
        item, taken = await self._offers.get()
        taken.set()
        if item is _END and self._error:
            raise self._error
        return item

    def close(self) -> None:
        self._closed = True
        while not self._offers.empty():
            self._offers.get_nowait()[1].set()
