"""One SearXNG server: how its gate takes a search, and which engines it asks.

A reply names only the engines that failed. Unknown names, and engines that lack a time range, are
passed over without a word. `/config` tells what the reply leaves out.
"""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from web_tools.errors import NetworkError, WebError
from web_tools.net.http import Http
from web_tools.net.reply import Reply

_JSON = {"format": "json"}
_GATE_STATUSES = (403, 404, 405, 501)
_SECONDS_FOR_CONFIG = 2
_SECONDS_TO_KEEP_CONFIG = 300


class Engine(msgspec.Struct):
    """An entry of `/config`."""

    name: str
    categories: list[str]
    enabled: bool = True
    safesearch: bool = True
    time_range_support: bool = True


@dataclass(frozen=True)
class EngineChoice:
    """The fields of a search that choose its engines."""

    engines: tuple[str, ...]
    categories: tuple[str, ...]
    time_range: str | None

    def asked(self, installed: list[Engine]) -> list[Engine]:
        """Named engines are added to the categories' own, and run even if not enabled."""
        names, categories = self._known(installed)
        if not names and not categories:
            categories = {"general"}
        return [
            engine
            for engine in installed
            if engine.name in names or (engine.enabled and categories & set(engine.categories))
            if engine.time_range_support or not self.time_range
        ]

    def unknown(self, installed: list[Engine]) -> list[str]:
        """Which of `engines` and `categories` holds a name that the server does not have."""
        fields = zip(("engines", "categories"), self._known(installed), strict=True)
        return [field for field, known in fields if known != set(getattr(self, field))]

    def _known(self, installed: list[Engine]) -> tuple[set[str], set[str]]:
        names = {engine.name for engine in installed}
        categories = {category for engine in installed for category in engine.categories}
        return names.intersection(self.engines), categories.intersection(self.categories)


class Server:
    """What a provider has learnt about the server at `base_url`."""

    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._takes_post = True
        self._engines: list[Engine] | None = None
        self._engines_expire = 0.0

    async def search(self, fields: Mapping[str, Any], http: Http, **options: Any) -> Reply:
        """By POST, which keeps the query out of access logs, unless the gate allows only GET."""
        url = f"{self._base_url}/search"
        if self._takes_post:
            try:
                return await http.post(url, params=_JSON, form=fields, **options)
            except WebError as error:
                if error.status not in _GATE_STATUSES or not await _takes_get(url, http, options):
                    raise
        reply = await http.get(url, params={**_JSON, **fields}, **options)
        self._takes_post = False
        return reply

    async def engines(self, http: Http, **options: Any) -> list[Engine] | None:
        """The installed engines, or None where `/config` cannot be read, as behind some gates."""
        if time.monotonic() >= self._engines_expire:
            endpoint = http.endpoint
            try:
                async with asyncio.timeout(_SECONDS_FOR_CONFIG):
                    reply = await http.get(f"{self._base_url}/config", **options)
                self._engines = msgspec.convert(reply.find("engines"), list[Engine])
            except (WebError, TimeoutError, msgspec.ValidationError):
                self._engines = None
            finally:
                http.endpoint = endpoint  # the trail names the search
            self._engines_expire = time.monotonic() + _SECONDS_TO_KEEP_CONFIG
        return self._engines


async def _takes_get(url: str, http: Http, options: Mapping[str, Any]) -> bool:
    """Asks with no query, so that none is logged in vain. SearXNG itself then answers 400."""
    try:
        await http.get(url, params=_JSON, **options)
    except NetworkError:
        return False
    except WebError as error:
        return error.status == 400
    return True
