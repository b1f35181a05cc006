"""Lists of domains to keep to and to keep out."""

from collections.abc import Iterable
from dataclasses import dataclass

from web_tools.errors import DomainRefusedError, InvalidURLError, WebError
from web_tools.net.urls import host_of, parse_url


def parse_domains(setting: str, entries: Iterable[str], error: type[WebError]) -> tuple[str, ...]:
    """Each entry as a host name. `*.example.org` and `https://example.org/` are accepted too."""
    domains = []
    for number, entry in enumerate(entries, 1):
        bare = entry.strip().split("://", 1)[-1].removeprefix("*").removeprefix(".")
        try:
            url = parse_url(f"http://{bare}")
        except InvalidURLError:
            url = None
        if url is None or url.port or url.raw_path != b"/":
            raise error(
                f"{setting}: entry {number} is not a domain. "
                "Write it like example.org, with no port or path."
            )
        domains.append(host_of(url))
    return tuple(dict.fromkeys(domains))


def is_under(host: str, domains: Iterable[str]) -> bool:
    """Whether `host` is one of `domains` or a subdomain of one."""
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


@dataclass(frozen=True)
class DomainPolicy:
    """`allow` of None admits every host; `block` wins over `allow`."""

    allow: tuple[str, ...] | None = None
    block: tuple[str, ...] = ()

    def admits(self, host: str) -> bool:
        return (self.allow is None or is_under(host, self.allow)) and not is_under(host, self.block)

    def check(self, host: str) -> None:
        if not self.admits(host):
            rule = "in block_domains" if is_under(host, self.block) else "outside allow_domains"
            raise DomainRefusedError(f"{host} is {rule}. Use another source.")

    def check_not_blocked(self, host: str) -> None:
        """For a page's scripts and data, which come from domains that nobody could list."""
        if is_under(host, self.block):
            self.check(host)

    def within(self, outer: "DomainPolicy") -> "DomainPolicy":
        """The policy that admits only what both do."""
        allow = outer.allow if self.allow is None else self.allow
        if self.allow is not None and outer.allow is not None:
            both = [domain for domain in self.allow if is_under(domain, outer.allow)]
            both += [domain for domain in outer.allow if is_under(domain, self.allow)]
            allow = tuple(dict.fromkeys(both))
        return DomainPolicy(allow, tuple(dict.fromkeys(outer.block + self.block)))

    def narrow(self, include: tuple[str, ...]) -> tuple[str, ...]:
        """The domains that are both in `include` (if any) and allowed."""
        if not include and self.allow is None:
            return ()
        wanted, allowed = include or self.allow or (), self.allow or ()
        both = [*wanted, *(domain for domain in allowed if is_under(domain, wanted))]
        if kept := tuple(dict.fromkeys(filter(self.admits, both))):
            return kept
        cure = f"Search within: {', '.join(allowed)}." if allowed else "Search elsewhere."
        raise DomainRefusedError(f"None of those domains may be searched. {cure}")
