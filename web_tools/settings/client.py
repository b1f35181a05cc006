"""A client's settings, checked: which providers, in what order, under which rules."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, fields, replace
from ipaddress import ip_network
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec

from web_tools._common.checks import UNCHECKED, Count, Seconds, Settings, Whole, reject_unknown
from web_tools.errors import ConfigError, InvalidRequestError
from web_tools.models.options import ExtractOptions, Extractor, Ocr, check_selectors, ocr_languages
from web_tools.models.request import SNIPPET_CHARS, normal_language
from web_tools.net.addresses import Range
from web_tools.net.domains import DomainPolicy, parse_domains
from web_tools.net.guard import Guard
from web_tools.net.network import Network
from web_tools.net.secrets import fingerprint
from web_tools.routing.paid import PaidLimit

if TYPE_CHECKING:
    from web_tools.providers import Fetcher, SearchProvider
    from web_tools.settings.chains import ApiKeys, Chain
else:  # providers load with the first client, not with the package
    Chain = Fetcher = SearchProvider = Any

_USUAL_BUDGET = 15
# The connections and the caches are built on these, and derived clients share them.
_SHARED = ("allow_networks", "network", "cache_seconds")
# These change no answer, or only in ways that `cache_scope` and the query tell apart.
_CACHE_SAFE = {"allow_domains", "block_domains", "language", "max_paid_calls"}


@dataclass(frozen=True, kw_only=True)
class ClientSettings(Settings):
    """`WebClient`'s arguments; its docstring explains them. The environment is read once, here."""

    search: Chain | None = field(default=None, metadata=UNCHECKED)
    fetch: Chain | None = field(default=None, metadata=UNCHECKED)
    allow_networks: Sequence[str] | None = None
    allow_domains: Sequence[str] | None = None
    block_domains: Sequence[str] | None = None
    language: str | None = None
    max_paid_calls: Whole | None = None
    links: bool = True
    images: bool = False
    extractor: Extractor = "auto"
    select: str | None = None
    drop: str | None = None
    ocr: Ocr = field(default=False, metadata=UNCHECKED)
    max_chars: Count | None = None
    max_snippet_chars: Count = SNIPPET_CHARS
    search_timeout: Seconds = 7
    search_budget: Seconds | None = None
    fetch_timeout: Seconds = 30
    hedge: bool | Literal["all"] = True
    cache_seconds: Annotated[float, msgspec.Meta(ge=0)] = 300
    network: Network | None = field(default=None, metadata=UNCHECKED)

    searchers: tuple[SearchProvider, ...] = field(init=False, default=(), metadata=UNCHECKED)
    fetchers: tuple[Fetcher, ...] = field(init=False, default=(), metadata=UNCHECKED)
    search_reason: str = field(init=False, default="")
    fetch_reason: str = field(init=False, default="")
    guard: Guard = field(init=False, default_factory=Guard, metadata=UNCHECKED)
    paid_limit: PaidLimit | None = field(init=False, default=None, metadata=UNCHECKED)
    _origin: Hashable = field(
        init=False, default_factory=object, repr=False, compare=False, metadata=UNCHECKED
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_selectors(self.select, self.drop)
        self._set("ocr", ocr_languages(self.ocr) or False)
        from web_tools.settings.chains import build_chain, choose_chain

        named: dict[str, Any] = {}  # a name in both chains is one provider, with one quota
        for job in ("search", "fetch"):
            entries, reason = choose_chain(job, getattr(self, job))
            self._set(f"{job}ers", build_chain(job, entries, named))
            self._set(f"{job}_reason", reason)
        if not isinstance(self.network, Network | None):
            raise ConfigError("network must be a web_tools.Network.")
        self._set("guard", Guard(self._opened(), self._domains(), self.network or Network()))
        if self.max_paid_calls is not None:
            self._set("paid_limit", PaidLimit(self.max_paid_calls))
        if self.language is not None:
            try:
                normal_language(self.language)
            except InvalidRequestError as error:
                raise ConfigError(str(error)) from None

    def derive(self, api_keys: "ApiKeys | None", options: dict[str, Any]) -> Self:
        """These settings under `options`. Domain lists and `max_paid_calls` only get stricter."""
        from web_tools.settings.chains import build_chain, check_keys, choose_chain, with_keys

        reject_unknown("with_options setting", options, [*self.keywords(), "api_keys"])
        for name in options.keys() & _SHARED:
            raise ConfigError(f"{name} is shared with derived clients. Set it on a new WebClient.")
        named: dict[str, Any] = {each.name: each for each in (*self.fetchers, *self.searchers)}
        chains: dict[str, Any] = {"search": self.searchers, "fetch": self.fetchers}
        replaced = [job for job in chains if options.get(job) is not None]
        for job in replaced:
            chains[job] = build_chain(job, choose_chain(job, options[job])[0], named)
        if api_keys is not None:
            check_keys(api_keys, [*chains["search"], *chains["fetch"]])
            chains = {job: with_keys(chain, api_keys) for job, chain in chains.items()}
        # The parent's own limits are added below, so None cannot lift them.
        limits: dict[str, Any] = dict.fromkeys(("allow_domains", "block_domains", "max_paid_calls"))
        opened: dict[str, Any] = {"allow_networks": list(map(str, self.guard.opened))}
        derived = replace(self, **limits | options | chains | opened)
        derived._keep_within(self)
        for job in chains.keys() - replaced:
            derived._set(f"{job}_reason", getattr(self, f"{job}_reason"))
        if options.keys() <= _CACHE_SAFE:
            keys = {(name, callable(k) or fingerprint(k)) for name, k in (api_keys or {}).items()}
            derived._set("_origin", (self._origin, frozenset(keys)) if keys else self._origin)
        return derived

    def _keep_within(self, parent: Self) -> None:
        domains = self.guard.domains.within(parent.guard.domains)
        if _admits_nothing(domains):
            raise ConfigError(
                "allow_domains and block_domains can only narrow the client's own lists, and "
                "these leave no domain to read."
            )
        self._set("guard", replace(parent.guard, domains=domains))
        self._set("allow_domains", domains.allow)
        self._set("block_domains", domains.block)
        if self.paid_limit:
            self.paid_limit.parent = parent.paid_limit
        else:
            self._set("max_paid_calls", parent.max_paid_calls)
            self._set("paid_limit", parent.paid_limit)

    @property
    def cache_scope(self) -> Hashable:
        """The same for clients that may be given each other's answers."""
        return self._origin, self.guard.domains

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
            ocr=ocr_languages(self.ocr),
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
        if _admits_nothing(policy):
            raise ConfigError(
                "allow_domains is empty or wholly blocked, so nothing could be read. "
                "Use None to allow every domain."
            )
        return policy


def _admits_nothing(policy: DomainPolicy) -> bool:
    return policy.allow is not None and not any(map(policy.admits, policy.allow))
