"""Probes each provider of a client on its own."""

import asyncio
from dataclasses import dataclass
from typing import Any

from web_tools.client import WebClient
from web_tools.errors import WebError
from web_tools.models.results import SearchResults
from web_tools.providers import Fetcher, Provider
from web_tools.settings.client import ClientSettings

_QUERY = "python programming language"


@dataclass(frozen=True)
class Probe:
    """How one provider did. `outcome` is `ok`, `skipped`, `empty` or an error's code."""

    job: str
    provider: str
    outcome: str
    detail: str
    seconds: float = 0.0


async def probe_all(settings: ClientSettings, url: str, *, spend: bool) -> list[Probe]:
    """Run one search, or one fetch of `url`, through each provider."""
    probes = [_probe(settings, "search", provider, url, spend) for provider in settings.searchers]
    probes += [_probe(settings, "fetch", provider, url, spend) for provider in settings.fetchers]
    return await asyncio.gather(*probes)


async def _probe(
    settings: ClientSettings, job: str, provider: Provider, url: str, spend: bool
) -> Probe:
    if provider.charges and not spend:
        return Probe(job, provider.name, "skipped", "It charges. Probe it with --spend.")
    # The domain lists would hide whether the provider itself works.
    alone = {"search": [], "fetch": [], job: [provider]}
    given: dict[str, Any] = {name: getattr(settings, name) for name in settings.keywords()}
    given |= {**alone, "allow_domains": None, "block_domains": None}
    web = WebClient(**given)
    started = asyncio.get_running_loop().time()
    try:
        if job == "search":
            results = await web.asearch(_QUERY)
            outcome, detail = "ok" if results else "empty", _describe(results)
        else:
            if isinstance(provider, Fetcher):  # so that its own fault is told before the page's
                await provider.start()
            page = (await web.afetch(url)).require_content()
            outcome, detail = "ok", f"{len(page.markdown):,} characters"
    except WebError as error:
        outcome, detail = error.code, str(error)
    finally:
        await web.aclose()
    return Probe(job, provider.name, outcome, detail, asyncio.get_running_loop().time() - started)


def _describe(results: SearchResults) -> str:
    facts = [f"{len(results)} results" if results else "Nothing was found"]
    if results.failed_engines:
        facts.append(f"Engines that failed: {'; '.join(results.failed_engines)}")
    if results.ignored_filters:
        facts.append(f"Settings that it cannot apply: {', '.join(results.ignored_filters)}")
    return ". ".join(facts)
