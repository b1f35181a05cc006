"""A client's settings, checked: which providers, in what order, under which rules."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from ipaddress import ip_network
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from web_tools._common.checks import UNCHECKED, Count, Seconds, Settings
from web_tools.errors import ConfigError
from web_tools.models.options import ExtractOptions, Extractor, check_selectors
from web_tools.models.request import SNIPPET_CHARS
from web_tools.net.addresses import Range
from web_tools.net.domains import DomainPolicy, parse_domains
from web_tools.net.guard import Guard
from web_tools.net.network import Network

if TYPE_CHECKING:
    from web_tools.providers import Fetcher, SearchProvider
    from web_tools.settings.chains import Chain
else:  # providers load with the first client, not with the package
    Chain = Fetcher = SearchProvider = Any

_USUAL_BUDGET = 15


@dataclass(frozen=True, kw_only=True)
class ClientSettings(Settings):
    """`WebClient`'s arguments; its docstring explains them. The environment is read once, here."""

    search: Chain | None = field(default=None, metadata=UNCHECKED)
    fetch: Chain | None = field(default=None, metadata=UNCHECKED)
    allow_networks: Sequence[str] | None = None
    allow_domains: Sequence[str] | None = None
    block_domains: Sequence[str] | None = None
    links: bool = True
    images: bool = False
    extractor: Extractor = "auto"
    select: str | None = None
    drop: str | None = None
    max_chars: Count | None = None
    max_snippet_chars: Count = SNIPPET_CHARS
    search_timeout: Seconds = 7
    search_budget: Seconds | None = None
    fetch_timeout: Seconds = 30
    hedge: bool = True
    cache_seconds: Annotated[float, msgspec.Meta(ge=0)] = 300
    network: Network | None = field(default=None, metadata=UNCHECKED)

    searchers: tuple[SearchProvider, ...] = field(init=False, default=(), metadata=UNCHECKED)
    fetchers: tuple[Fetcher, ...] = field(init=False, default=(), metadata=UNCHECKED)
    search_reason: str = field(init=False, default="")
    fetch_reason: str = field(init=False, default="")
    guard: Guard = field(init=False, default_factory=Guard, metadata=UNCHECKED)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_selectors(self.select, self.drop)
        from web_tools.settings.chains import build_chain, choose_chain

        named: dict[str, Any] = {}  # a name in both chains is one provider, with one quota
        for job in ("search", "fetch"):
            entries, reason = choose_chain(job, getattr(self, job))
            self._set(f"{job}ers", build_chain(job, entries, named))
            self._set(f"{job}_reason", reason)
        if not isinstance(self.network, Network | None):
            raise ConfigError("network must be a web_tools.Network.")
        self._set("guard", Guard(self._opened(), self._domains(), self.network or Network()))

    @classmethod
    def keywords(cls) -> list[str]:
        return [setting.name for setting in fields(cls) if setting.init]

    @property
    def extraction(self) -> ExtractOptions:
        return ExtractOptions(
            extractor=self.extractor,
            select=self.select,
            drop=self.drop,
            links=self.links,
            images=self.images,
        )

    @property
    def search_timeouts(self) -> list[float]:
        return [
            provider.seconds_allowed(self.search_timeout, last=place == len(self.searchers))
            for place, provider in enumerate(self.searchers, 1)
        ]

    @property
    def fetch_timeouts(self) -> list[float]:
        return [each.seconds_allowed(self.fetch_timeout, last=False) for each in self.fetchers]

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
            entries = os.getenv(setting, "").replace(",", " ").split()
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
