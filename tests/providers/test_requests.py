"""What each service is sent. The stand-ins reject anything outside their contracts."""

from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from cassettes.cases import CASES
from tests.providers.calls import failure, search
from tests.rig.server import redirect
from tests.rig.standins import ARTICLES, KEY, NOTHING, SERVICES
from web_tools import ConfigError
from web_tools.providers import BY_NAME, Anthropic, Brave, Degoog, Exa, Keenable, Serper

every_searcher = pytest.mark.parametrize("case", [c for c in CASES if c.job == "search"], ids=str)
FILTERS = {
    "time_range": "week",
    "language": "zh_hant",
    "region": "uk",
    "safesearch": "strict",
    "news": True,
}


@every_searcher
def test_the_widest_request_is_accepted_and_domains_hold(case, internet):
    results = case.client(internet, KEY).search(
        "asyncio timeout",
        max_results=100,
        include_domains=["example.org", "example.net"],
        exclude_domains=["forum.example.net", *(f"site{n}.example" for n in range(200))],
        **FILTERS,
    )
    assert {result.url.split("/")[2] for result in results} == {"docs.example.org"}


@every_searcher
def test_nothing_found_is_empty(case, internet):
    results = case.client(internet, KEY).search(NOTHING)
    assert (len(results), results.answer, results.attempts[0].outcome) == (0, None, "empty")


@pytest.mark.parametrize("case", [c for c in CASES if c.job == "fetch"], ids=str)
def test_a_missing_page_is_a_page_with_its_status(case, internet):
    web = case.client(internet, KEY)
    assert web.fetch("https://example.com/missing").status == 404


SENT = {
    "searxng": {"time_range": "week", "language": "zh-GB", "safesearch": "2", "categories": "news"},
    "degoog": {"time": "week", "lang": "zh", "type": "news"},
    "duckduckgo": {"df": "w", "kl": "uk-en"},
    "exa": {"category": "news", "userLocation": "GB", "moderation": True},
    "anysearch": {"language": "zh-TW", "zone": "intl"},
    "brave": {"freshness": "pw", "country": "GB", "search_lang": "zh-hant", "safesearch": "strict"},
    "serper": {"tbs": "qdr:w", "gl": "gb", "hl": "zh-tw"},
    "tavily": {"time_range": "week", "topic": "news", "language": "zh"},
    "firecrawl": {"tbs": "qdr:w", "country": "GB", "safe": True, "lang": "zh-tw"}
    | {"sources": [{"type": "news"}]},
    "keenable": {},
    "minimax": {},
    "deepseek": {},
    "anthropic": {},
}
IGNORED = {
    "searxng": "",
    "degoog": "region safesearch",
    "duckduckgo": "language safesearch news",
    "exa": "language",
    "anysearch": "time_range region safesearch news",
    "brave": "",
    "serper": "safesearch",
    "tavily": "region safesearch",
    "firecrawl": "time_range",
    "keenable": "language region safesearch news",
    "minimax": "time_range language region safesearch news",
    "deepseek": "time_range language region safesearch news",
    "anthropic": "time_range language safesearch news",
}


@pytest.mark.parametrize("name", SENT)
def test_each_filter_is_sent_or_reported(name, serve):
    server = serve(SERVICES[name])
    prefix = "/anthropic/v1" * (name in ("minimax", "deepseek", "anthropic"))
    results = search(BY_NAME[name](base_url=server.url + prefix, api_key=KEY), **FILTERS)
    assert SENT[name].items() <= server.requests[0].fields.items()
    assert results.ignored_filters == tuple(IGNORED[name].split())


@pytest.mark.parametrize(
    ("provider", "field"),
    [(Exa(api_key=KEY), "startPublishedDate"), (Keenable(), "published_after")],
)
def test_a_time_range_becomes_its_first_day(provider, field, internet):
    days = [(datetime.now(UTC) - timedelta(days=7)).date().isoformat()]
    search(provider, internet, time_range="week")
    days += [(datetime.now(UTC) - timedelta(days=7)).date().isoformat()]  # midnight may pass
    assert internet.requests[0].fields[field] in days


def test_brave_leaves_out_and_reports_a_locale_that_it_would_reject(internet):
    results = search(Brave(api_key=KEY), internet, region="KE", language="sw")
    assert results
    assert results.ignored_filters == ("language", "region")


def test_site_operators_never_push_a_query_past_braves_limit(internet):
    results = search(Brave(api_key=KEY), internet, "word " * 50, include_domains=["example.net"])
    assert [result.url.split("/")[2] for result in results] == ["forum.example.net"]


def test_an_address_among_the_domains_is_filtered_here_not_by_keenable(internet):
    assert len(search(Keenable(), internet, include_domains=["192.0.2.1", "example.net"])) == 1


@pytest.mark.parametrize("name", ["firecrawl", "keenable"])
def test_a_top_level_domain_is_sent_in_the_form_that_the_service_takes(name, internet):
    only = search(name, internet, include_domains=[".net"], max_results=1)
    others = search(name, internet, exclude_domains=["org", "example.com"], max_results=1)
    assert only[0].url == others[0].url == "https://forum.example.net/t/timeout-never-fires"


def test_keenable_writes_no_results_of_its_own(internet):
    assert {result.url for result in search("keenable", internet)} == {a.url for a in ARTICLES}


@pytest.mark.parametrize(
    ("name", "longest", "more"),
    [
        ("brave", "x" * 400, "x"),
        ("brave", "x " * 50, "x"),
        ("tavily", "x" * 400, "x"),
        ("duckduckgo", "x" * 499, "x"),
        ("firecrawl", "x" * 500, "x"),
    ],
    ids=lambda value: value[:10],
)
def test_a_query_past_the_limit_is_refused_before_any_request(name, longest, more, internet):
    provider = BY_NAME[name](api_key=KEY)
    error = failure(search, provider, internet, longest + more)
    assert (error.code, "at most" in str(error), internet.requests) == ("invalid_request", True, [])
    assert search(provider, internet, longest)


@pytest.mark.parametrize(("region", "country"), [("GB", "united kingdom"), ("AQ", None)])
def test_tavily_takes_a_listed_country_by_name(region, country, internet):
    results = search("tavily", internet, region=region)
    assert internet.requests[0].fields.get("country") == country
    assert results.ignored_filters == (() if country else ("region",))


def test_domains_hold_on_a_free_serper_account(internet):
    internet.hosts["google.serper.dev"] = partial(SERVICES["serper"], free_account=True)
    assert len(search(Serper(api_key=KEY), internet, include_domains=["example.net"])) == 1


def test_anthropics_empty_balance_is_a_spent_quota(internet):
    internet.hosts["api.anthropic.com"] = partial(SERVICES["anthropic"], has_credit=False)
    assert failure(search, Anthropic(api_key=KEY), internet).code == "quota"


def test_a_model_turn_that_was_billed_is_not_repeated(internet):
    block = {"type": "web_search_tool_result", "content": {"error_code": "unavailable"}}
    internet.hosts["api.anthropic.com"] = {"content": [block]}
    error = failure(search, Anthropic(api_key=KEY), internet)
    assert (error.code, len(internet.requests)) == ("server_error", 1)


def test_degoog_needs_its_url(internet, monkeypatch):
    with pytest.raises(ConfigError, match="DEGOOG_URL"):
        Degoog()
    monkeypatch.setenv("DEGOOG_URL", "http://127.0.0.1:4444/")
    assert search("degoog", internet)


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve()
    server = serve(redirect(elsewhere.url))
    error = failure(search, Brave(base_url=server.url, api_key=KEY))
    assert "redirects are not followed" in str(error)
    assert not elsewhere.requests


def test_a_hosted_service_is_reached_through_the_proxy_variable(serve, monkeypatch):
    proxy, service = serve(SERVICES["keenable"]), serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    assert search(Keenable(base_url=service.url))
    assert proxy.requests[0].target == f"{service.url}/v1/search/public"
    assert not service.requests


def test_the_provider_in_the_docs_works(serve, monkeypatch):
    text = (Path(__file__).parents[2] / "docs/providers.md").read_text(encoding="utf-8")
    names = {}
    exec(text.rpartition("```python")[2].partition("```")[0], names)
    server = serve({"results": [{"title": "No URL"}, {"url": "https://a.example/", "title": "A"}]})
    monkeypatch.setenv("ACME_API_KEY", KEY)
    results = search(names["Acme"](base_url=server.url), language="de", news=True)
    assert ([result.title for result in results], results.ignored_filters) == (["A"], ("news",))
    assert server.requests[0].headers["x-api-key"] == KEY
