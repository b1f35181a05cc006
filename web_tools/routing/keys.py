"""Which keys a call used. A key function may give each caller another."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from web_tools.errors import WebError
from web_tools.net.secrets import fingerprint
from web_tools.providers import Provider

Keys = set[tuple[str, str]]
"""The name of each provider whose key function was called, with the fingerprint of its key."""

_SECONDS_FOR_A_KEY = 5
_records: ContextVar[tuple[Keys, ...]] = ContextVar("web_tools_keys", default=())


@contextmanager
def recording_keys() -> Iterator[Keys]:
    """Collects what key functions give within the block, and in the tasks that it starts."""
    keys: Keys = set()
    token = _records.set((*_records.get(), keys))
    try:
        yield keys
    finally:
        _records.reset(token)


async def credential_of(provider: Provider) -> tuple[str | None, str | None]:
    """`provider.credential()`, recorded."""
    key, source = await provider.credential()
    if provider.has_key_function:
        for keys in _records.get():
            keys.add((provider.name, fingerprint(key)))
    return key, source


async def caller_has(keys: Keys, providers: Iterable[Provider]) -> bool:
    """Whether the key functions give this caller `keys` too."""
    if not keys:
        return True
    names = {name for name, _ in keys}
    with recording_keys() as own, suppress(WebError, TimeoutError):
        async with asyncio.timeout(_SECONDS_FOR_A_KEY):
            for provider in providers:
                if provider.name in names:
                    await credential_of(provider)
    return keys <= own
