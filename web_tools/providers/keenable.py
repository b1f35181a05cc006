"""Keenable."""

from dataclasses import dataclass

from web_tools.errors import WebError
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.addresses import literal_address
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.wire import read_rows, reply_error


@dataclass(frozen=True, kw_only=True)
class Keenable(SearchProvider):
    """Keenable search: 1,000 an hour for each address with no key, credits with one."""

    name = "keenable"
    default_url = "https://api.keenable.ai"
    key_env = ("KEENABLE_API_KEY",)
    known_rate = (10, 1.0)
    filters = frozenset({"time_range"})

    async def search(self, query: Query, http: Http) -> SearchResults:
        reply = await http.post(
            self.url("/v1/search" if http.key else "/v1/search/public"),
            headers={"x-api-key": http.key, "x-keenable-title": "agent-web-tools"},
            json={
                "query": query.text,
                "max_results": min(query.max_results, 50),
                "snippet_max_length": min(max(query.max_snippet_chars, 180), 10_000),
                "published_after": query.since,
                "include_domains": _accepted(query.include_domains, 50),
                "exclude_domains": _accepted(query.exclude_domains, 1000),
                "disable_cards": True,  # results that it writes itself, whose URLs die in a day
            },
        )
        return SearchResults(read_rows(reply.json()["results"], date="published_at"))

    def diagnose(self, reply: Reply) -> WebError | None:
        if reply.ok:
            return None
        # Not `message` or `fix`: they address agents, and urge them to buy credits.
        return reply_error(
            reply,
            said=reply.find("error") or "",
            code=reply.find("code"),
            wait=reply.find("retry_after_seconds"),
        )


def _accepted(domains: tuple[str, ...], most: int) -> tuple[str, ...] | None:
    """A list that the service would reject is left to the local filter."""
    fits = 0 < len(domains) <= most and not any(map(literal_address, domains))
    # A top-level domain is written with its dot, as .edu.
    return tuple(domain if "." in domain else f".{domain}" for domain in domains) if fits else None
