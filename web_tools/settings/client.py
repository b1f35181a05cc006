"""A client's settings, checked: which providers, in what order, under which rules."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_network
from typing import Annotated, Any, Literal

import msgspec

from web_tools._common.checks import UNCHECKED, Count, Seconds, Settings, reject_unknown
from web_tools.errors import ConfigError
from web_tools.extraction import ExtractOptions
from web_tools.net.addresses import Range
from web_tools.net.domains import DomainPolicy, parse_domains
from web_tools.net.guard import Guard
from web_tools.net.network import Network
from web_tools.providers import BY_NAME, FetchProvider, Local, Provider, SearchProvider
from web_tools.providers.searxng import URL_VARIABLES

Chain = str | Provider | Sequence[str | Provider]

KEYLESS_CHAIN = ("exa", "keenable", "duckduckgo", "anysearch")
_USUAL_BUDGET = 15


@dataclass(frozen=True, kw_only=True)
class ClientSettings(Settings):
    """`WebClient`'s arguments; its docstring explains them. The environment is read once, here."""

    search: Any = field(metadata=UNCHECKED)
    fetch: Any = field(metadata=UNCHECKED)
    allow_networks: Sequence[str] | None
    allow_domains: Sequence[str] | None
    block_domains: Sequence[str] | None
    links: bool
    images: bool
    extractor: Literal["auto", "readability", "full"]
    max_chars: Count | None
    max_snippet_chars: Count
    search_timeout: Seconds
    search_budget: Seconds | None
    fetch_timeout: Seconds
    hedge: bool
    cache_seconds: Annotated[float, msgspec.Meta(ge=0)]
    network: Network | None = field(metadata=UNCHECKED)

    searchers: tuple[SearchProvider, ...] = field(init=False, default=(), metadata=UNCHECKED)
    fetchers: tuple[Local | FetchProvider, ...] = field(init=False, default=(), metadata=UNCHECKED)
    search_reason: str = field(init=False, default="")
    fetch_reason: str = field(init=False, default="")
    guard: Guard = field(init=False, default_factory=Guard, metadata=UNCHECKED)

    def __post_init__(self) -> None:
        super().__post_init__()
        named: dict[str, Provider] = {}  # a name in both chains is one provider, with one quota
        search, search_reason = choose_chain("search", self.search)
        fetch, fetch_reason = choose_chain("fetch", self.fetch)
        self._set("searchers", _build("search", search, (SearchProvider,), named))
        self._set("fetchers", _build("fetch", fetch, (Local, FetchProvider), named))
        self._set("search_reason", search_reason)
        self._set("fetch_reason", fetch_reason)
        if not isinstance(self.network, Network | None):
            raise ConfigError("network must be a web_tools.Network.")
        self._set("guard", Guard(self._opened(), self._domains(), self.network or Network()))

    @property
    def local(self) -> Local | None:
        return next((fetcher for fetcher in self.fetchers if isinstance(fetcher, Local)), None)

    @property
    def extraction(self) -> ExtractOptions:
        return ExtractOptions(extractor=self.extractor, links=self.links, images=self.images)

    @property
    def search_timeouts(self) -> list[float]:
        return [
            provider.seconds_allowed(self.search_timeout, last=place == len(self.searchers))
            for place, provider in enumerate(self.searchers, 1)
        ]

    @property
    def budget(self) -> float:
        """Unless set: room for each slow provider's whole turn and for one ordinary turn."""
        slow = [seconds for seconds in self.search_timeouts if seconds > self.search_timeout]
        ordinary = self.search_timeout if len(slow) < len(self.searchers) else 0
        return self.search_budget or max(_USUAL_BUDGET, sum(slow) + ordinary)

    def require_fetching(self) -> None:
        if not self.fetchers:
            raise ConfigError(f"Fetching is turned off by {self.fetch_reason}.")

    def _opened(self) -> tuple[Range, ...]:
        setting, entries = "allow_networks", self.allow_networks
        if entries is None:
            setting = "WEB_TOOLS_ALLOW_NETWORKS"
            entries = _split(os.getenv(setting, ""))
        try:
            return tuple(ip_network(entry.strip()) for entry in entries)
        except ValueError as error:
            raise ConfigError(f"{setting}: {error}. Write a range like 10.0.0.0/8.") from None

    def _domains(self) -> DomainPolicy:
        block = parse_domains("block_domains", self.block_domains or (), ConfigError)
        if self.allow_domains is None:
            return DomainPolicy(None, block)
        policy = DomainPolicy(
            parse_domains("allow_domains", self.allow_domains, ConfigError), block
        )
        if not any(map(policy.admits, policy.allow or ())):
            raise ConfigError(
                "allow_domains is empty or wholly blocked, so nothing could be read. "
                "Use None to allow every domain."
            )
        return policy


def choose_chain(job: str, given: Chain | None) -> tuple[Sequence[str | Provider], str]:
    """The entries of the `search` or `fetch` chain, and why those."""
    variable = f"WEB_TOOLS_{job.upper()}"
    reason = f"the {job} setting"
    if given is None:
        given, reason = os.getenv(variable, "").strip(), f"${variable}"
        if not given:
            return _default_search() if job == "search" else (["local"], "the default")
    if isinstance(given, str):
        return ([] if given.lower() == "none" else _split(given)), reason
    return (given if isinstance(given, Sequence) else [given]), reason


def _default_search() -> tuple[Sequence[str], str]:
    # Alone: someone who runs SearXNG for privacy must never have a query fall through to a vendor.
    if variable := next(filter(os.getenv, URL_VARIABLES), None):
        return ["searxng"], f"${variable} is set"
    return KEYLESS_CHAIN, "the keyless default"


def _build(
    job: str,
    entries: Sequence[object],
    kinds: tuple[type[Provider], ...],
    named: dict[str, Provider],
) -> tuple[Provider, ...]:
    able = {name: cls for name, cls in BY_NAME.items() if issubclass(cls, kinds)}
    providers = []
    for entry in entries:
        if isinstance(entry, str):
            name = entry.strip().lower()
            reject_unknown(f"{job} provider", [name], able)
            entry = named[name] = named.get(name) or able[name]()
        if not isinstance(entry, kinds):
            raise ConfigError(
                f"{job}: each entry must be a name or an instance of a {job} provider, "
                f"not {type(entry).__name__}."
            )
        if not isinstance(getattr(entry, "name", None), str):
            raise ConfigError(f'{type(entry).__name__} needs a name, such as name = "acme".')
        providers.append(entry)
    return tuple(providers)


def _split(text: str) -> list[str]:
    return text.replace(",", " ").split()
