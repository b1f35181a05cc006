"""Connects to whichever of a host's addresses answers first ("happy eyeballs", RFC 8305)."""

import asyncio
from collections.abc import Sequence
from itertools import chain, zip_longest

import httpcore

from web_tools._runtime.loop import start_soon
from web_tools.net.addresses import Address
from web_tools.net.network import Network

_SECONDS_BEFORE_NEXT_ADDRESS = 0.25
_MOST_AT_ONCE = 4  # a name may have hundreds of dead addresses

_Dial = asyncio.Task[httpcore.AsyncNetworkStream]


async def dial_first(
    network: Network, addresses: Sequence[Address], port: int
) -> httpcore.AsyncNetworkStream:
    """The first connection made. Every other is closed, on cancellation too."""
    waiting = _in_order(addresses)
    if len(waiting) == 1:
        return await network.dial(waiting[0], port)
    dials: list[_Dial] = []
    errors: list[BaseException] = []
    try:
        while waiting or dials:
            if waiting:
                if len(dials) == _MOST_AT_ONCE:
                    _abandon(dials.pop(0))
                dials.append(asyncio.create_task(network.dial(waiting.pop(0), port)))
            pause = _SECONDS_BEFORE_NEXT_ADDRESS if waiting else None
            await asyncio.wait(dials, timeout=pause, return_when=asyncio.FIRST_COMPLETED)
            for dial in [dial for dial in dials if dial.done()]:
                dials.remove(dial)
                try:
                    return dial.result()
                except (httpcore.ConnectError, OSError) as error:
                    errors.append(error)
        raise errors[0]  # later ones tend to say only that there is no IPv6 here
    finally:
        for dial in dials:
            _abandon(dial)


def _in_order(addresses: Sequence[Address]) -> list[str]:
    # The two families take turns. IPv4 is first, as IPv6 is the more often broken.
    families = ([str(a) for a in addresses if a.version == version] for version in (4, 6))
    return list(filter(None, chain.from_iterable(zip_longest(*families))))


def _abandon(dial: _Dial) -> None:
    dial.cancel()
    dial.add_done_callback(_close_if_connected)


def _close_if_connected(dial: _Dial) -> None:
    if not dial.cancelled() and not dial.exception():
        start_soon(dial.get_loop(), dial.result().aclose)
