"""Further pages of results, a provider's excerpts, and a model's own `read`."""

import pytest

from tests.rig.server import Response
from tests.rig.site import FACT
from tests.rig.standins import ARTICLES, KEY, StandIns
from web_tools import ConfigError, RateLimitError, ServerError, WebClient
from web_tools.providers import Brave, Degoog, Parallel, SearXNG, Serper
from web_tools.tools import WebTools


def paged(total, faults=None, usual=10):
    """Any provider's reply over `total` results. Those from 12 to 14 are on `rare.example`."""

    def answer(request):
        asked = request.fields
        page = int(asked.get("pageno") or asked.get("page") or int(asked.get("offset", 0)) + 1)
        size = int(asked.get("count") or asked.get("num") or usual)
        numbers = range((page - 1) * size, min(page * size, total))
        urls = [f"https://{'rare' if 12 <= n < 15 else 'common'}.example/{n}" for n in numbers]
        rows = [{"url": url, "link": url, "title": "A page"} for url in urls]
        body = {"results": rows, "organic": rows, "web": {"results": rows}}
        return (faults or {}).get(page, body)

    return answer


def numbers(results):
    return [int(result.url.rpartition("/")[2]) for result in results]


@pytest.mark.parametrize(("kind", "requests"), [(SearXNG, 5), (Degoog, 5), (Serper, 5), (Brave, 3)])
def test_fifty_results_come_from_as_many_pages_as_they_take(serve, kind, requests):
    server = serve(paged(200))
    results = WebClient(search=kind(base_url=server.url, api_key=KEY)).search("q", max_results=50)
    assert numbers(results) == list(range(50))
    assert (len(server.requests), results.incomplete) == (requests, None)


@pytest.mark.parametrize(
    ("kind", "total", "wanted", "requests"),
    [(Serper, 4, 50, 1), (Serper, 23, 50, 3), (Serper, 30, 50, 4), (SearXNG, 4, 8, 1)],
)
def test_a_short_page_is_the_last(serve, kind, total, wanted, requests):
    server = serve(paged(total))
    web = WebClient(search=kind(base_url=server.url, api_key=KEY))
    assert (len(web.search("q", max_results=wanted)), len(server.requests)) == (total, requests)


def test_ones_own_server_may_have_short_pages(serve):
    server = serve(paged(52, usual=5))
    web = WebClient(search=SearXNG(base_url=server.url))
    assert numbers(web.search("q", max_results=50)) == list(range(50))
    assert numbers(web.search("q", include_domains=["rare.example"])) == [12, 13, 14]


def test_an_empty_page_is_the_last(serve):
    server = serve(paged(23))
    results = WebClient(search=SearXNG(base_url=server.url)).search("q", max_results=50)
    assert (len(results), len(server.requests), results.incomplete) == (23, 4, None)


def test_a_server_that_repeats_its_first_page_is_asked_twice(site):
    site.finds(*({"url": f"https://common.example/{n}"} for n in range(10)))
    assert len(site.client().search("q", max_results=50)) == 10
    assert len(site.requests_for("/search")) == 2


def test_a_domain_is_looked_for_on_further_pages_only_where_they_are_free(serve):
    free, paid = serve(paged(900)), serve(paged(900))
    results = WebClient(search=SearXNG(base_url=free.url)).search(
        "q", include_domains=["rare.example"]
    )
    assert (numbers(results), len(free.requests)) == ([12, 13, 14], 4)
    web = WebClient(search=Serper(base_url=paid.url, api_key=KEY))
    assert (len(web.search("q", include_domains=["rare.example"])), len(paid.requests)) == (0, 1)


@pytest.mark.parametrize(
    ("usual", "wanted", "domains", "found", "requests"),
    [(10, 8, ["rare.example"], 3, 4), (4, 50, None, 40, 10)],
)
def test_stopping_at_the_limit_on_pages_is_reported_and_cached(
    serve, usual, wanted, domains, found, requests
):
    server = serve(paged(900, usual=usual))
    web = WebClient(search=SearXNG(base_url=server.url))
    for _ in range(2):
        results = web.search("q", max_results=wanted, include_domains=domains)
        assert (len(results), len(server.requests)) == (found, requests)
        assert "limit on pages" in results.incomplete


def test_a_paid_page_that_the_domain_lists_emptied_says_that_there_may_be_more(serve):
    web = WebClient(search=Serper(base_url=serve(paged(900)).url, api_key=KEY))
    assert "There may be more" in WebTools(web).search.call("q", domains=["rare.example"]).text


def test_a_failed_page_keeps_those_before_it_and_is_reported(serve):
    server = serve(paged(200, {3: Response("", 500)}))
    web = WebClient(search=SearXNG(base_url=server.url))
    results = web.search("q", max_results=50)
    assert len(results) == 20
    assert results.incomplete.startswith("Page 3 of the results failed")
    assert results.attempts[0].detail == results.incomplete
    assert len(web.search("q", max_results=50).attempts) == 1
    assert len(server.requests) == 6  # it was not cached
    text = WebTools(web, max_results=50).search.call("q").text
    assert "There may be more" in text.partition("\n")[0]


def test_nothing_found_before_a_failed_page_is_a_failure(serve):
    web = WebClient(search=SearXNG(base_url=serve(paged(200, {2: Response("", 500)})).url))
    with pytest.raises(ServerError):
        web.search("q", include_domains=["rare.example"])


def test_each_page_counts_against_the_paid_limit(serve):
    server = serve(paged(200))
    web = WebClient(search=Serper(base_url=server.url, api_key=KEY), max_paid_calls=2)
    results = web.search("q", max_results=50)
    assert (len(results), len(server.requests)) == (20, 2)
    assert "max_paid_calls" in results.incomplete


def test_each_page_keeps_to_the_rate_limit(serve):
    server = serve(paged(200))
    web = WebClient(search=SearXNG(base_url=server.url, rate_limit=(2, 600)))
    results = web.search("q", max_results=50)
    assert (len(results), len(server.requests)) == (20, 2)
    assert "rate limit" in results.incomplete


@pytest.mark.parametrize(
    "domains", [["-common.example"], "- common.example", ["-site:common.example"]]
)
def test_a_model_can_leave_a_site_out(serve, domains):
    tool = WebTools(WebClient(search=SearXNG(base_url=serve(paged(15)).url))).search
    rows = tool.call("q", domains=domains).data["results"]
    assert [row["url"] for row in rows] == [f"https://rare.example/{n}" for n in (12, 13, 14)]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (SearXNG, {"results": [], "corrections": ["harbour"]}),
        (Degoog, {"results": [], "relatedSearches": ["harbour"]}),
        (Brave, {"type": "search", "query": {"original": "harbuor", "altered": "harbour"}}),
        (Serper, {"searchInformation": {"didYouMean": "harbour"}}),
    ],
)
def test_a_spelling_is_passed_on_when_nothing_is_found(serve, kind, body):
    web = WebClient(search=kind(base_url=serve(lambda _: body).url, api_key=KEY))
    assert "Suggested queries: harbour" in WebTools(web).search.call("harbuor").text


@pytest.mark.parametrize("key", [None, KEY])
def test_a_providers_excerpts_spare_the_download(key):
    long, short = ARTICLES[0], ARTICLES[4]
    with StandIns() as internet:
        web = WebClient(search=Parallel(api_key=key), network=internet)
        results = web.search("python asyncio timeout", read=3, read_chars=900)
        by_url = {result.url: result for result in results}
        assert "reschedule()" in by_url[long.url].passages
        assert len(by_url[long.url].snippet) <= 300
        assert (
            "Accepted answer" in by_url[short.url].passages
        )  # too little was sent, so it was read
        assert [bool(result.passages) for result in results] == [True] * 3 + [False] * 3
        assert long.url not in [f"https://{r.headers['host']}{r.path}" for r in internet.requests]

        assert "## How it works" in web.search(long.title, read=1, fresh=True)[0].passages
        assert web.search("python asyncio timeout")[0].passages is None


@pytest.mark.parametrize("query", ["car", "car insurance for a motor"])
def test_excerpts_that_lack_the_querys_words_are_still_shown(serve, query):
    excerpts = [f"Motor vehicle {n} is covered against theft and fire. " * 4 for n in range(9)]
    server = serve(lambda _: {"results": [{"url": "https://a.example/", "excerpts": excerpts}]})
    web = WebClient(search=Parallel(base_url=server.url, api_key=KEY))
    [result] = web.search(query, read=1, read_chars=900)
    assert "on this page" not in result.passages  # only a part of the page was seen
    assert 600 < len(result.passages) <= 900
    assert result.citations


@pytest.mark.parametrize("status", [200, 429])
def test_parallels_keyless_limit_is_a_rate_limit_in_our_words(serve, status):
    said = "You've hit the free-tier rate limit for Parallel Search MCP. Get a key."
    server = serve(lambda _: Response({"error": {"code": -32000, "message": said}}, status))
    web = WebClient(search=Parallel(base_url=server.url), search_budget=0.2)
    with pytest.raises(RateLimitError, match="keyless allowance") as raised:
        web.search("q")
    assert "Get a key" not in str(raised.value)


def test_parallel_runs_only_when_named(monkeypatch):
    monkeypatch.setenv("PARALLEL_API_KEY", KEY)
    assert "parallel" not in repr(WebClient())


@pytest.mark.parametrize(
    ("options", "asked", "pages"),
    [
        ({}, None, 0),
        ({}, "2", 2),
        ({}, 99, 3),
        ({"max_read": 1}, 3, 1),
        ({"read": 1}, 3, 1),
        ({"read": 0}, 3, 0),
    ],
)
def test_the_model_reads_what_the_developer_allows(site, options, asked, pages):
    tool = WebTools(site.client(), **options).search
    result = tool.call("lighthouse keeper's boat", read=asked)
    assert len(site.server.requests) == 1 + pages
    assert (FACT in result.text) == bool(pages)
    assert ("read" in tool.schema["properties"]) == ("read" not in options)


def test_read_is_not_offered_without_fetching_nor_both_fixed_and_capped():
    assert "read" not in WebTools(WebClient(fetch=[])).search.schema["properties"]
    with pytest.raises(ConfigError):
        WebTools(read=1, max_read=2)
