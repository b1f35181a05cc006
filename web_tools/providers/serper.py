"""Serper, which resells Google's results."""

from dataclasses import dataclass

from web_tools.errors import InvalidRequestError, QuotaError, WebError
from web_tools.models.request import Query
from web_tools.models.results import SearchResults
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.base import SearchProvider
from web_tools.providers.wire import read_rows, reply_error


@dataclass(frozen=True, kw_only=True)
class Serper(SearchProvider):
    """Serper. Needs a key. Each ten results are one paid call."""

    name = "serper"
    default_url = "https://google.serper.dev"
    key_env = ("SERPER_API_KEY",)
    needs_key = True
    filters = frozenset({"time_range", "language", "region", "news"})
    page_size = 10  # free accounts are refused more

    async def search(self, query: Query, http: Http) -> SearchResults:
        text = query.with_site_operators()
        try:
            return await self._search(text, query, http)
        except InvalidRequestError as error:
            if text == query.text or "pattern not allowed" not in str(error):
                raise
        # A free account is refused operators. The domains are still applied to the results.
        return await self._search(query.text, query, http)

    async def _search(self, text: str, query: Query, http: Http) -> SearchResults:
        reply = await http.post(
            self.url("/news" if query.news else "/search"),
            headers={"x-api-key": http.key},
            json={
                "q": text,
                "num": min(query.max_results, self.page_size),
                "page": query.page if query.page > 1 else None,
                "gl": query.region and query.region.lower(),
                "hl": query.language and query.language.lower(),
                "tbs": query.time_range and f"qdr:{query.time_range[0]}",
            },
        )
        rows = reply.json().get("news" if query.news else "organic", [])
        answer = reply.find("answerBox", "answer") or reply.find("answerBox", "snippet")
        spelling = reply.find("searchInformation", "didYouMean")
        return SearchResults(read_rows(rows, url="link"), answer=answer, suggestions=(spelling,))

    def diagnose(self, reply: Reply) -> WebError | None:
        if reply.find("message") == "Not enough credits":  # comes as a 400
            return reply_error(reply, QuotaError)
        return reply_error(reply) if reply.find("statusCode") else super().diagnose(reply)
