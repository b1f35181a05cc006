"""Each parser, over replies that others recorded from the real services."""

import pytest

from tests.providers.calls import failure, fetch, once, search
from tests.rig.server import Response
from tests.rig.standins import KEY
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared

# How many results there are, how many have a snippet and a date, and how the answer starts.
RESULTS = {
    "anysearch/search.json": (1, 1, 0, None),
    "brave/web-search.json": (1, 1, 1, None),
    "duckduckgo/html-direct-links-zero-click.html": (10, 10, 4, "Rust is a"),
    "duckduckgo/html-no-results.constructed.html": (0, 0, 0, None),
    "duckduckgo/html-wrapped-links-with-ad.html": (10, 10, 10, None),
    "exa/mcp-search.constructed.sse": (3, 2, 1, None),
    "exa/rest-search-include-domains.json": (10, 10, 10, None),
    "exa/rest-search.json": (10, 10, 10, None),
    "firecrawl/search-with-scrape.json": (5, 5, 0, None),
    "keenable/search.json": (2, 2, 2, None),
    "minimax/anthropic-pause-turn-1.json": (91, 0, 49, None),
    "minimax/anthropic-pause-turn-2.json": (50, 6, 19, "Perfect! "),
    "minimax/anthropic-search.json": (10, 3, 6, "Based on "),
    "minimax/minimax-search.documented.json": (1, 1, 1, "根据最新搜索到的信"),
    "searxng/answer-plugin.json": (0, 0, 0, "6.2137119"),
    "searxng/answer-translations.json": (0, 0, 0, None),
    "searxng/answer.json": (0, 0, 0, "Paris is "),
    "searxng/dated.json": (3, 2, 2, None),
    "searxng/empty.json": (0, 0, 0, None),
    "searxng/infobox.json": (0, 0, 0, "English m"),
    "searxng/partial-failure.json": (4, 3, 0, None),
    "searxng/result-without-url.json": (0, 0, 0, None),
    "searxng/results.json": (5, 4, 0, None),
    "tavily/search-include-domains.json": (2, 2, 0, None),
    "tavily/search.json": (5, 5, 0, None),
}
FAILURES = [
    ("anysearch/400-no-query.json", 400, "invalid_request"),
    ("anysearch/401-invalid-key.json", 401, "auth"),
    ("anysearch/402-quota.constructed.json", 402, "quota"),
    ("duckduckgo/html-challenge.html", 200, "blocked"),
    ("duckduckgo/lite-challenge.html", 200, "blocked"),
    ("exa/mcp-200-rate-limited.sse", 200, "rate_limited"),
    ("keenable/400-missing-title.json", 400, "invalid_request"),
    ("keenable/429-hourly.json", 429, "rate_limited"),
    ("searxng/400-no-query.json", 400, "invalid_request"),
    ("searxng/400-time-range.json", 400, "invalid_request"),
    ("searxng/403-json-disabled.html", 403, "auth"),
]


@pytest.fixture
def replaying(server):
    def provider(sample, status=200):
        server.default = Response((SHARED / "providers/samples" / sample).read_bytes(), status)
        name = "anthropic" if "anthropic" in sample else sample.partition("/")[0]
        return once(name)(base_url=server.url, api_key=None if "mcp" in sample else KEY)

    return provider


@pytest.mark.parametrize("sample", RESULTS)
def test_results(sample, replaying):
    results = search(replaying(sample), max_results=100)
    snippets = [result.snippet for result in results if result.snippet]
    dates = [result.published for result in results if result.published]
    answer = results.answer and results.answer[:9]
    assert (len(results), len(snippets), len(dates), answer) == RESULTS[sample]
    assert not [result for result in results if "duckduckgo.com" in result.url]
    assert not [text for text in snippets if "<strong>" in text or "<b>" in text]


@pytest.mark.parametrize(("sample", "status", "code"), FAILURES)
def test_failures(sample, status, code, replaying):
    error = failure(search, replaying(sample, status))
    assert error.code == code
    assert "FAKE" not in str(error)


@pytest.mark.parametrize("state", ["failed", "suspended"])
def test_an_outage_needs_the_list_of_engines(state, replaying, server):
    sample = f"searxng/all-engines-{state}.json"
    assert len(search(replaying(sample)).failed_engines) == 3
    engines = [{"name": n, "categories": ["general"]} for n in ("denied", "slow", "throttled")]
    server.add("/config", {"engines": engines})
    assert failure(search, replaying(sample)).code == "server_error"


def test_a_scraped_page(replaying, server):
    page = fetch(replaying("firecrawl/scrape.json"), server)
    assert (page.url, page.status, page.language) == ("https://www.firecrawl.dev/", 200, "en")
    assert page.title.startswith("Firecrawl")
    assert page.markdown
