"""The search providers and fetchers, and what it takes to write another."""

from web_tools.models.request import PageRequest, Query, RenderRequest
from web_tools.net.http import Http
from web_tools.net.reply import Reply
from web_tools.providers.anysearch import AnySearch
from web_tools.providers.base import Fetcher, FetchProvider, Provider, SearchProvider
from web_tools.providers.brave import Brave
from web_tools.providers.browser import Browser
from web_tools.providers.degoog import Degoog
from web_tools.providers.duckduckgo import DuckDuckGo
from web_tools.providers.exa import Exa
from web_tools.providers.firecrawl import Firecrawl
from web_tools.providers.jina import Jina
from web_tools.providers.keenable import Keenable
from web_tools.providers.local import Local
from web_tools.providers.messages import Anthropic, DeepSeek, MiniMax
from web_tools.providers.parallel import Parallel
from web_tools.providers.searxng import SearXNG
from web_tools.providers.serper import Serper
from web_tools.providers.tavily import Tavily

BY_NAME: dict[str, type[Provider]] = {
    provider.name: provider
    for provider in (
        *(Exa, Keenable, DuckDuckGo, AnySearch, SearXNG, Degoog, Brave, Tavily, Serper),
        *(Parallel, MiniMax, DeepSeek, Anthropic, Local, Browser, Firecrawl, Jina),
    )
}

__all__ = [
    "Anthropic",
    "AnySearch",
    "Brave",
    "Browser",
    "DeepSeek",
    "Degoog",
    "DuckDuckGo",
    "Exa",
    "FetchProvider",
    "Fetcher",
    "Firecrawl",
    "Http",
    "Jina",
    "Keenable",
    "Local",
    "MiniMax",
    "PageRequest",
    "Parallel",
    "Provider",
    "Query",
    "RenderRequest",
    "Reply",
    "SearXNG",
    "SearchProvider",
    "Serper",
    "Tavily",
]
