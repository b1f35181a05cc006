"""Decides where a fetch may go. The model picks the URL, so nothing here trusts it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

from web_tools.errors import AddressRefusedError, NetworkError
from web_tools.net.addresses import Address, Range, is_allowed, is_cloud_metadata, literal_address
from web_tools.net.domains import DomainPolicy, is_under
from web_tools.net.network import Network
from web_tools.net.urls import URL, host_of, parse_url

_LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))
_FAKE_IP = ip_network("198.18.0.0/15")
_LOCAL_SUFFIXES = ("local", "localdomain", "internal", "intranet", "lan", "home", "corp", "arpa")


async def look_up(network: Network, host: str) -> Sequence[Address]:
    """The addresses of `host`, with no lookup where it spells one."""
    bare = host.rstrip(".")
    if address := literal_address(bare):
        return [address]
    if is_under(bare, ["localhost"]):
        return _LOOPBACK
    try:
        answers = [ip_address(answer.partition("%")[0]) for answer in await network.resolve(host)]
    except OSError:
        answers = []
    if not answers:
        error = NetworkError(f"The name {host} could not be resolved. Check it, and the network.")
        error.transient = False
        raise error
    return answers


@dataclass(frozen=True)
class Guard:
    """The domain lists and the address rules, for a first request and for every later hop."""

    opened: tuple[Range, ...] = ()
    domains: DomainPolicy = field(default_factory=DomainPolicy)
    network: Network = field(default_factory=Network)

    def check(self, text: str, base: URL | None = None) -> URL:
        """Parse a URL, and refuse it if that can be decided with no lookup."""
        url = parse_url(text, base=base)
        host = host_of(url)
        self.domains.check(host)
        if address := literal_address(host):
            self._admit(host, [address])
        return url

    async def addresses(self, host: str) -> Sequence[Address]:
        """Resolve `host` once. Only what this returns may be dialled."""
        answers = await look_up(self.network, host)
        if answers is _LOOPBACK:  # opening either loopback address opens the name
            answers = [a for a in answers if is_allowed(a, self.opened)] or answers
        self._admit(host, answers)
        return answers

    async def check_unpinned(self, url: URL) -> bool:
        """Check a URL that a proxy or a service will resolve for itself; True if it is public.

        A name unknown here passes, since a machine behind a proxy often has no outside DNS,
        unless it can only be a local one.
        """
        host = host_of(url)
        try:
            return all(map(is_allowed, await self.addresses(host)))
        except NetworkError:
            if "." not in host or is_under(host, _LOCAL_SUFFIXES):
                raise AddressRefusedError(
                    f"{host} is a local name. Only the public web can be fetched."
                ) from None
            return True

    def _admit(self, host: str, addresses: Sequence[Address]) -> None:
        for address in addresses:
            if not is_allowed(address, self.opened):
                raise AddressRefusedError(_refusal(host, address))


def _refusal(host: str, address: Address) -> str:
    if is_cloud_metadata(address):
        return f"{host} is a cloud metadata address, which is never fetched."
    if address in _FAKE_IP:
        return (
            f"{host} is in {_FAKE_IP}, a reserved range that fake-IP proxies use. Behind one, "
            f'the developer can set allow_networks=["{_FAKE_IP}"] or WEB_TOOLS_ALLOW_NETWORKS.'
        )
    return (
        f"{host} is on a private or reserved network. Only the developer can open one, "
        "with allow_networks or WEB_TOOLS_ALLOW_NETWORKS."
    )
