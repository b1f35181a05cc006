"""Which providers a client uses, in what order, and why those."""

import os
from collections.abc import Callable, Mapping, Sequence

from web_tools._common.checks import reject_unknown
from web_tools.errors import ConfigError
from web_tools.providers import BY_NAME, Fetcher, Provider, SearchProvider
from web_tools.providers.base import Service
from web_tools.providers.searxng import URL_VARIABLES

Chain = str | Provider | Sequence[str | Provider]
ApiKeys = Mapping[str, str | Callable[[], str | None]]

KEYLESS_CHAIN = ("exa", "keenable", "duckduckgo", "anysearch")
_KINDS: dict[str, type[Provider]] = {"search": SearchProvider, "fetch": Fetcher}


def choose_chain(job: str, given: Chain | None) -> tuple[Sequence[str | Provider], str]:
    """The entries of the `search` or `fetch` chain, and why those."""
    variable = f"WEB_TOOLS_{job.upper()}"
    reason = f"the {job} setting"
    if given is None:
        given, reason = os.getenv(variable, "").strip(), f"${variable}"
        if not given:
            return _default_search() if job == "search" else (["local"], "the default")
    if isinstance(given, str):
        return ([] if given.lower() == "none" else given.replace(",", " ").split()), reason
    return (given if isinstance(given, Sequence) else [given]), reason


def _default_search() -> tuple[Sequence[str], str]:
    # Alone: someone who runs SearXNG for privacy must never have a query fall through to a vendor.
    if variable := next(filter(os.getenv, URL_VARIABLES), None):
        return ["searxng"], f"${variable} is set"
    return KEYLESS_CHAIN, "the keyless default"


def build_chain(
    job: str, entries: Sequence[object], named: dict[str, Provider]
) -> tuple[Provider, ...]:
    """The providers that `entries` stand for. `named` holds those already made from a name."""
    kind = _KINDS[job]
    able = {name: cls for name, cls in BY_NAME.items() if issubclass(cls, kind)}
    providers: list[Provider] = []
    for entry in entries:
        if isinstance(entry, str):
            name = entry.strip().lower()
            reject_unknown(f"{job} provider", [name], able)
            entry = named[name] = named.get(name) or able[name]()
        if not isinstance(entry, kind):
            raise ConfigError(
                f"{job}: each entry must be a name or an instance of a {job} provider, "
                f"not {type(entry).__name__}."
            )
        if not isinstance(getattr(entry, "name", None), str):
            raise ConfigError(f'{type(entry).__name__} needs a name, such as name = "acme".')
        if job == "fetch" and isinstance(entry, Fetcher):
            entry = entry.after([each for each in providers if isinstance(each, Fetcher)])
        providers.append(entry)
    return tuple(providers)


def with_keys(chain: Sequence[Provider], api_keys: ApiKeys) -> list[Provider]:
    """`chain`, with these keys in place of its own."""
    return [
        each.with_key(api_keys[each.name])
        if isinstance(each, Service) and each.name in api_keys
        else each
        for each in chain
    ]


def check_keys(api_keys: object, providers: Sequence[Provider]) -> None:
    """A key never adds a provider, and a blank one must not fall back to the developer's."""
    if not isinstance(api_keys, Mapping):
        raise ConfigError('api_keys must map provider names to keys, such as {"brave": "..."}.')
    names = [each.name for each in providers if isinstance(each, Service)]
    for name, key in api_keys.items():
        if name not in names:  # not quoted: it may be the key, in the wrong place
            raise ConfigError(
                "api_keys names a provider that is not in this client's chains. "
                f"Choose from: {', '.join(dict.fromkeys(names))}."
            )
        if not (callable(key) or (isinstance(key, str) and key.strip())):
            raise ConfigError(f"api_keys: {name} needs a key, or a function that returns one.")
