"""The classifier alone: these addresses are data, and nothing here opens a socket."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import pytest

from web_tools.net.addresses import is_allowed

REFUSED_V4 = [
    ip_network(block)
    for block in (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16"),
        *("172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16"),
        *("198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/4", "240.0.0.0/4"),
    )
]
METADATA = ["169.254.169.254", "169.254.0.1", "100.100.100.200", "192.0.0.192", "168.63.129.16"]
EVERYTHING = [ip_network("0.0.0.0/0"), ip_network("::/0")]


def wrapped(ipv4):
    a, b, c, d = (f"{byte:02x}" for byte in IPv4Address(ipv4).packed)
    return [
        ip_address(text)
        for text in (
            f"::ffff:{ipv4}",
            f"::{ipv4}",
            f"64:ff9b::{ipv4}",
            f"64:ff9b:1::{ipv4}",
            f"64:ff9b:1:{a}{b}:00{c}:{d}00::",
            f"64:ff9b:1:{a}:00{b}:{c}{d}::",
            f"64:ff9b:1:7:00{a}:{b}{c}:{d}00:0",
            f"2002:{a}{b}:{c}{d}::1",
            f"2600::5efe:{ipv4}",
            f"2600::200:5efe:{ipv4}",
        )
    ]


@pytest.mark.parametrize("block", REFUSED_V4, ids=str)
def test_each_range_is_refused_to_its_edges_and_no_further(block):
    assert not is_allowed(block[0])
    assert not is_allowed(block[-1])
    for number in {max(int(block[0]) - 1, 0), min(int(block[-1]) + 1, 2**32 - 1)}:
        neighbour = IPv4Address(number)
        assert is_allowed(neighbour) == all(neighbour not in other for other in REFUSED_V4)


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        *((a, False) for a in ("::", "::1", "fe80::1", "fec0::1", "fc00::1", "ff02::1", "4000::")),
        *((a, False) for a in ("1fff:ffff::1", "2001::1", "2001:0:ffff::1", "2001:db8::1")),
        *((a, True) for a in ("2000::", "2001:db7::1", "2001:db9::1", "2606:4700::1111")),
    ],
)
def test_only_global_unicast_ipv6_is_allowed(address, allowed):
    assert is_allowed(ip_address(address)) is allowed


def test_wrapped_ipv4_is_judged_by_what_is_inside():
    assert all(map(is_allowed, wrapped("93.184.216.34")))
    assert not any(map(is_allowed, wrapped("10.1.2.3") + wrapped("127.1.2.3")))
    assert all(is_allowed(a, [ip_network("10.0.0.0/8")]) for a in wrapped("10.1.2.3"))


def test_a_suffix_cannot_hide_a_private_address_behind_a_short_nat64_prefix():
    assert not is_allowed(ip_address("64:ff9b:1:a00:0:100:808:808"))  # 10.0.0.1, then 8.8.8.8
    assert is_allowed(ip_address("64:ff9b:1:fffe::93.184.216.34"))


def test_cloud_metadata_stays_refused_when_everything_is_opened():
    own_v6 = ["fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254", "fd00:42::42", "fd00:ec2::254%eth0"]
    addresses = [*map(ip_address, METADATA), *map(IPv6Address, own_v6)]
    addresses += [form for address in METADATA for form in wrapped(address)]
    assert [address for address in addresses if is_allowed(address, EVERYTHING)] == []
    assert is_allowed(ip_address("fd00:ec2::253"), EVERYTHING)
