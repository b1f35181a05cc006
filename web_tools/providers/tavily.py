"""Tavily."""

import re
from dataclasses import dataclass
from typing import Any

from web_tools.errors import QuotaError, RateLimitError, UnreadableError, WebError
from web_tools.models.page import Page
from web_tools.models.request import PageRequest, Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import FetchProvider, SearchProvider
from web_tools.providers.wire import bearer, objects, read_rows, reply_error, within_limit

_PLAN_LIMIT_STATUSES = (432, 433)
_MAX_QUERY_CHARS = 400
_MOST_INCLUDED = 300
_GONE = re.compile(r"(404|410)\b")  # as in "404 page not found"; it has no field for the status
# It takes a country by name, from a fixed list.
_COUNTRY_NAMES = """
    AE united arab emirates, AR argentina, AT austria, AU australia, BD bangladesh, BE belgium,
    BG bulgaria, BR brazil, CA canada, CH switzerland, CL chile, CN china, CO colombia,
    CZ czech republic, DE germany, DK denmark, DZ algeria, EC ecuador, EE estonia, EG egypt,
    ES spain, ET ethiopia, FI finland, FR france, GB united kingdom, GH ghana, GR greece,
    HR croatia, HU hungary, ID indonesia, IE ireland, IL israel, IN india, IQ iraq, IR iran,
    IS iceland, IT italy, JP japan, KE kenya, KR south korea, KZ kazakhstan, LK sri lanka,
    LT lithuania, LU luxembourg, LV latvia, MA morocco, MX mexico, MY malaysia, NG nigeria,
    NL netherlands, NO norway, NP nepal, NZ new zealand, PE peru, PH philippines, PK pakistan,
    PL poland, PT portugal, QA qatar, RO romania, RS serbia, RU russia, SA saudi arabia, SE sweden,
    SG singapore, SI slovenia, SK slovakia, TH thailand, TN tunisia, TR turkey, TW taiwan,
    TZ tanzania, UA ukraine, US united states, VE venezuela, VN vietnam, ZA south africa
"""
_COUNTRIES = dict(entry.split(maxsplit=1) for entry in _COUNTRY_NAMES.strip().split(","))


@dataclass(frozen=True, kw_only=True)
class Tavily(SearchProvider, FetchProvider):
    """Tavily search and fetch, with a capped allowance where there is no key.

    Attributes:
        include_answer: Whether to ask for Tavily's own answer line, which takes longer.
    """

    name = "tavily"
    default_url = "https://api.tavily.com"
    key_env = ("TAVILY_API_KEY",)
    filters = frozenset({"time_range", "language", "region", "news"})
    sends_excerpts = True

    include_answer: bool = False

    async def search(self, query: Query, http: Http) -> SearchResults:
        included = query.include_domains
        fields = {
            "query": within_limit(query.text, _MAX_QUERY_CHARS),
            "max_results": min(query.max_results, 20),
            "topic": "news" if query.news else None,
            "time_range": query.time_range,
            "language": query.language and _language_code(query.language),
            "country": _country(query),
            # A part of the list would hide the other domains; the results are filtered here too.
            "include_domains": included if 0 < len(included) <= _MOST_INCLUDED else None,
            "exclude_domains": query.exclude_domains[:150] or None,
            "include_answer": self.include_answer or None,
        }
        reply = await self._post("/search", fields, http)
        rows = read_rows(reply.json()["results"], snippet="content", date="published_date")
        return SearchResults(rows, answer=reply.find("answer"))

    async def fetch(self, request: PageRequest, http: Http) -> Page:
        reply = await self._post("/extract", {"urls": [request.url], "format": "markdown"}, http)
        for row in objects(reply.json()["results"]):
            url = row.get("url") or request.url
            return Page(url=url, markdown=row.get("raw_content") or "", title=row.get("title"))
        reason = ", ".join(str(r.get("error")) for r in objects(reply.find("failed_results") or []))
        if gone := _GONE.match(reason):
            return Page(url=request.url, markdown="", status=int(gone[1]))
        raise reply_error(reply, UnreadableError, said=reason)

    def ignored_filters(self, query: Query) -> list[str]:
        unlisted = ["region"] if query.region and not _country(query) else []
        return unlisted + super().ignored_filters(query)

    async def _post(self, path: str, fields: dict[str, Any], http: Http) -> Reply:
        headers = bearer(http.key) if http.key else {"x-tavily-access-mode": "keyless"}
        return await http.post(self.url(path), json=fields, headers=headers)

    def diagnose(self, reply: Reply) -> WebError | None:
        if code := reply.find("error", "code"):  # the keyless limit, whose status is not known
            wait = reply.find("error", "retry_after_seconds")
            return reply_error(reply, RateLimitError, said="", code=code, wait=wait)
        if reply.status in _PLAN_LIMIT_STATUSES:
            return reply_error(reply, QuotaError)
        return super().diagnose(reply)


def _country(query: Query) -> str | None:
    return None if query.news else _COUNTRIES.get(query.region or "")  # news takes no country


def _language_code(tag: str) -> str:
    return "zh-cn" if tag == "zh-CN" else tag.partition("-")[0]  # its one documented variant
