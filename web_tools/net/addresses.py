"""Which IP addresses a fetch may reach. Pure functions over our own table.

The standard library's `is_global` accepts multicast, and IPv6 wrappers of private IPv4.
"""

import socket
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address
Range = IPv4Network | IPv6Network


def _ranges(table: str) -> tuple[Range, ...]:
    return tuple(map(ip_network, table.split()))


_NOT_PUBLIC = _ranges("""
    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
    224.0.0.0/4 240.0.0.0/4
    ::/3 4000::/2 8000::/1 2001::/32 2001:db8::/32
""")
_CLOUD_METADATA = _ranges("""
    169.254.0.0/16 100.100.100.200 192.0.0.192 168.63.129.16
    fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fd00:42::42
""")
_IPV4_IN_LAST_BYTES = _ranges("::ffff:0:0/96 ::/96 64:ff9b::/96")
_LOCAL_NAT64 = ip_network("64:ff9b:1::/48")
_NO_HOST = _ranges("0.0.0.0/8 224.0.0.0/3")
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


def literal_address(host: str) -> Address | None:
    """The address that `host` spells, as the C library would read it; None for a name."""
    try:
        if ":" in host:
            return ip_address(host.partition("%")[0])
        return IPv4Address(socket.inet_aton(host))  # also 127.1, 0x7f000001 and 2130706433
    except (OSError, ValueError):
        return None


def is_cloud_metadata(address: Address) -> bool:
    return any(_within(target, _CLOUD_METADATA) for target in _destinations(address))


def is_allowed(address: Address, opened: Sequence[Range] = ()) -> bool:
    """Whether `address` is public or in an `opened` range. Cloud metadata never is."""
    return not is_cloud_metadata(address) and all(
        _within(target, opened) or not _within(target, _NOT_PUBLIC)
        for target in _destinations(address)
    )


def _within(address: Address, ranges: Iterable[Range]) -> bool:
    return any(address in block for block in ranges)


def _destinations(address: Address) -> list[Address]:
    """Where a packet to `address` may end up, once IPv4 is taken out of its IPv6 wrapper."""
    if isinstance(address, IPv4Address) or address.is_loopback:
        return [address]
    packed = address.packed
    if _within(address, _IPV4_IN_LAST_BYTES):
        return [IPv4Address(packed[12:])]
    if address in _LOCAL_NAT64:
        return _behind_local_nat64(packed)
    outer = address.sixtofour or address
    return [outer, IPv4Address(packed[12:])] if packed[8:12] in _ISATAP_MARKS else [outer]


def _behind_local_nat64(packed: bytes) -> list[Address]:
    # RFC 6052: the address follows a prefix of 48, 56, 64 or 96 bits, and skips byte 8. Zeros
    # should come after it, but a translator with a shorter prefix ignores whatever does.
    payload = packed[:8] + packed[9:]
    readings = {start: IPv4Address(payload[start : start + 4]) for start in (6, 7, 8, 11)}
    last = next(start for start in readings if not any(payload[start + 4 :]))
    return [
        reading
        for start, reading in readings.items()
        if start == last or (start < last and not _within(reading, _NO_HOST))
    ]
