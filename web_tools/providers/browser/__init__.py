"""The browser fetcher: a page that was downloaded the plain way has its scripts run here."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

from web_tools._common.checks import UNCHECKED
from web_tools.errors import ConfigError, ProviderError, WebError
from web_tools.extraction.sniff import is_html
from web_tools.models.request import HTML_FIRST, PageRequest, RenderRequest
from web_tools.net.download import Download
from web_tools.net.http import Http
from web_tools.providers.base import Fetcher
from web_tools.providers.browser import pool
from web_tools.providers.browser.launch import Launch
from web_tools.providers.local import Local


@dataclass(frozen=True, kw_only=True)
class Browser(Local):
    """Renders pages in Chrome, Chromium or Edge on this machine. It needs the `browser` extra.

    It has the settings of `Local`. Those that are not set are taken from the `Local` before it.

    Attributes:
        executable: The browser's path or command. Where None, an installed one is found.
        sandbox: Whether pages run in the browser's sandbox, which cannot start under root.
    """

    name = "browser"
    runs_scripts = True

    executable: str | Path | None = field(default=None, metadata=UNCHECKED)
    sandbox: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.executable, str | Path | None):
            raise ConfigError("executable must be the path of Chrome, Chromium or Edge.")

    def after(self, earlier: Sequence[Fetcher]) -> Self:
        # Else a page would be rendered signed out, or around the proxy.
        given: Self = vars(self).get("_given", self)  # without what another chain gave it
        unset = Local()
        source = next((each for each in earlier if each.downloads), unset)
        taken = {
            name: getattr(source, name)
            for name in (each.name for each in fields(Local) if each.name != "timeout")
            if getattr(given, name) == getattr(unset, name) != getattr(source, name, None)
            and hasattr(source, name)
        }
        if not taken:
            return given
        joined = replace(given, **taken)
        joined._set("_given", given)
        return joined

    async def fetch(self, request: PageRequest, http: Http) -> Download:
        headers = {"accept": HTML_FIRST, **request.headers}
        return await super().fetch(replace(request, headers=headers), http)

    def renders(self, reply: Download) -> bool:
        return is_html(reply.body, reply.headers.get("content-type"), reply.url)

    def render_slot(self) -> AbstractAsyncContextManager[None]:
        return pool.of(self._launch).slot()

    async def render(self, request: RenderRequest, http: Http) -> Download:
        from web_tools.providers.browser.rendering import render  # httpcore is heavy

        reply = await render(pool.of(self._launch), self, request, http.connections)
        return await self.masked(reply)

    def retry_wait(self, error: WebError, tries: int, *, is_last: bool) -> float | None:
        if tries == 1 and isinstance(error, ProviderError) and error.transient:
            return 0  # the browser died, and the next try starts another
        return super().retry_wait(error, tries, is_last=is_last)

    async def start(self) -> None:
        await pool.of(self._launch).start()

    async def stop(self) -> None:
        await pool.of(self._launch).stop_if_idle()

    @property
    def _launch(self) -> Launch:
        return Launch(str(self.executable) if self.executable else None, self.sandbox)
