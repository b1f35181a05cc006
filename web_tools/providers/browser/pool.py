"""The browser process that all clients share: started on first use, replaced, stopped when idle."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from web_tools._runtime.system import usable_cores
from web_tools.errors import ProviderError, WebError
from web_tools.providers.browser.launch import Launch, start_browser, start_driver

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, CDPSession

OnDeath = Callable[[], None]

_MOST_PAGES = 8
_IDLE_SECONDS = 30
_SECONDS_BETWEEN_CHECKS = 0.5
_SECONDS_TO_ANSWER = 10
_PAGE_BYTES = 1_500_000_000
_GROWN_BYTES = 1_500_000_000  # of the processes that outlast a page


def of(launch: Launch) -> "Pool":
    return _pool(asyncio.get_running_loop(), launch)


@cache
def _pool(_loop: asyncio.AbstractEventLoop, launch: Launch) -> "Pool":
    """By loop, so that a forked child has its own."""
    return Pool(launch)


class Pool:
    """Lends fresh contexts of one browser. One that is replaced finishes its pages first."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._slots = asyncio.Semaphore(min(2 * usable_cores(), _MOST_PAGES))
        self._process: _Process | None = None

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            yield

    async def start(self) -> None:
        await self._current().browser()

    async def stop_if_idle(self) -> None:
        if self._process and not self._process.pages:
            await self._process.stop()

    @asynccontextmanager
    async def context(self, on_death: OnDeath, **options: Any) -> AsyncIterator["BrowserContext"]:
        """A context with no cookies, cache or storage, which is kept in memory only."""
        async with self._current().context(on_death, options) as context:
            yield context

    def _current(self) -> "_Process":
        if self._process is None or self._process.is_retired:
            self._process = _Process(self._launch)
        return self._process


class _Process:
    """One browser, from its start to its end. No caller's cancellation interrupts either."""

    def __init__(self, launch: Launch) -> None:
        self.pages: set[OnDeath] = set()
        self.is_retired = False
        self._last_used = time.monotonic()
        self._wake = asyncio.Event()
        self._started: asyncio.Future[Browser] = asyncio.get_running_loop().create_future()
        self._life = _in_background(self._live(launch))

    async def browser(self) -> "Browser":
        return await asyncio.shield(self._started)

    async def stop(self) -> None:
        self._retire()
        await asyncio.shield(self._life)

    @asynccontextmanager
    async def context(
        self, on_death: OnDeath, options: dict[str, Any]
    ) -> AsyncIterator["BrowserContext"]:
        self.pages.add(on_death)
        opening = _in_background(self._open(options))
        try:
            yield await asyncio.shield(opening)
        except Exception as error:
            if isinstance(error, ProviderError) or not isinstance(error, WebError):
                self._retire()  # the fault is not the page's
            raise
        finally:
            self.pages.discard(on_death)
            self._last_used = time.monotonic()
            _in_background(self._close(opening))

    async def _open(self, options: dict[str, Any]) -> "BrowserContext":
        browser = await self.browser()
        return await asyncio.wait_for(browser.new_context(**options), _SECONDS_TO_ANSWER)

    async def _close(self, opening: "asyncio.Task[BrowserContext]") -> None:
        try:
            await asyncio.wait_for((await opening).close(), _SECONDS_TO_ANSWER)
        except Exception:
            self._retire()

    def _retire(self) -> None:
        self.is_retired = True
        self._wake.set()

    async def _live(self, launch: Launch) -> None:
        with suppress(Exception):  # a browser that has died cannot be closed
            async with AsyncExitStack() as stack:
                try:
                    driver = await start_driver()
                    stack.push_async_callback(driver.stop)
                    browser = await start_browser(driver, launch)
                    browser.on("disconnected", lambda _: self._retire())
                    self._started.set_result(browser)
                    await self._watch(await browser.new_browser_cdp_session())
                except Exception as error:
                    if not self._started.done():
                        self._started.set_exception(error)
                finally:
                    self._retire()
                    for on_death in self.pages if self._started.exception() is None else ():
                        on_death()

    async def _watch(self, session: "CDPSession") -> None:
        while self.pages or not self.is_retired:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _SECONDS_BETWEEN_CHECKS)
            self._wake.clear()
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
            has_grown = _limit_memory(listed) > _GROWN_BYTES
            is_idle = not self.pages and time.monotonic() - self._last_used > _IDLE_SECONDS
            self.is_retired |= has_grown or is_idle


def _limit_memory(listed: list[dict[str, Any]]) -> int:
    """Kill each page's process that is past its limit. Returns the memory of all other kinds."""
    import psutil

    rest = 0
    for entry in listed:
        with suppress(psutil.Error):
            process = psutil.Process(entry["id"])
            size = process.memory_info().rss
            if entry["type"] != "renderer":
                rest += size
            # A browser in a container of its own has ids that mean other processes here.
            elif size > _PAGE_BYTES and psutil.Process() in process.parents():
                process.kill()
    return rest


_background: set[asyncio.Task[Any]] = set()  # the loop holds its tasks only weakly


def _in_background(work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_background.discard)
    return task
