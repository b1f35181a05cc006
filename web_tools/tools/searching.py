"""What `web_search` does with a model's arguments."""

from typing import Any

from web_tools._common.plain import as_dict
from web_tools.client import WebClient
from web_tools.errors import InvalidRequestError
from web_tools.models.results import SearchResults
from web_tools.net.domains import parse_domains
from web_tools.tools.arguments import MOST_RESULTS, ReadingSearchArguments, SearchArguments
from web_tools.tools.result import ToolResult
from web_tools.tools.search_text import search_text
from web_tools.tools.settings import ToolSettings

_PASSAGES_SHARE = 0.6
_PASSAGE_CHARS = 2000


async def search(
    client: WebClient, settings: ToolSettings, arguments: SearchArguments, max_chars: int
) -> ToolResult:
    """The results for the model, and all of them with the passages shown as data."""
    count, read = settings.max_results, settings.read or 0
    if arguments.count is not None:
        count = min(max(arguments.count, 1), MOST_RESULTS)
    if isinstance(arguments, ReadingSearchArguments):
        read = min(max(arguments.read or 0, 0), settings.max_read)
    domains = arguments.domains or []
    parse_domains("domains", (domain.removeprefix("-") for domain in domains), InvalidRequestError)
    results = await client.asearch(
        arguments.query,
        max_results=count,
        time_range=arguments.time_range or settings.time_range,
        include_domains=[domain for domain in domains if domain[:1] != "-"],
        exclude_domains=[domain[1:] for domain in domains if domain[:1] == "-"],
        language=settings.language,
        region=settings.region,
        safesearch=settings.safesearch,
        news=settings.news,
        fuse=settings.fuse,
        read=read,
        read_chars=min(_PASSAGE_CHARS, int(max_chars * _PASSAGES_SHARE / (read or 1))),
        reranker=settings.reranker,
    )
    text, shown = search_text(results, max_chars)
    return ToolResult(text, _data(results) | {"passages": list(map(as_dict, shown))})


def _data(results: SearchResults) -> dict[str, Any]:
    data = results.to_dict()
    for row in data["results"]:
        del row["passages"], row["citations"]  # artifacts are stored, so each is given once
    return data
