import pytest

from tests.providers.calls import PAGE, failure, fetch, search
from tests.rig.standins import SERVICES
from web_tools import ConfigError
from web_tools.providers import Firecrawl


@pytest.fixture
def service(serve):
    return serve(SERVICES["firecrawl"])


def test_search_settings_reach_the_wire(service):
    same_name = {"limit": 2, "tbs": "qdr:h", "country": "DE", "location": "Berlin"}
    provider = Firecrawl(
        base_url=service.url, sources=["web", "news"], exclude_domains=["example.net"], **same_name
    )
    search(provider, query="q")
    assert service.requests[0].fields == same_name | {
        "query": "q",
        "sources": [{"type": "web"}, {"type": "news"}],
        "excludeDomains": ["example.net"],
        "timeout": 60_000,
    }


def test_a_call_can_narrow_its_domains_but_not_widen_them(service):
    provider = Firecrawl(base_url=service.url, include_domains=["example.com"])
    search(provider, include_domains=["blog.example.com", "example.net"])
    assert service.requests[0].fields["includeDomains"] == ["blog.example.com"]
    assert failure(search, provider, include_domains=["example.net"]).code == "domain_refused"


def test_cutting_to_the_count_keeps_both_sources(serve):
    web = [{"url": f"https://a.example/{n}"} for n in range(3)]
    news = [{"url": "https://b.example/", "snippet": "News", "date": "2 days ago"}]
    server = serve({"success": True, "data": {"web": web, "news": news}})
    results = search(Firecrawl(base_url=server.url, sources=["web", "news"]), max_results=2)
    assert [(r.snippet, bool(r.published)) for r in results] == [(None, False), ("News", True)]


@pytest.mark.parametrize(("cap", "lengths"), [(None, range(301, 2001)), (400, range(399, 401))])
def test_a_scraped_page_is_the_snippet(cap, lengths, service):
    provider = Firecrawl(base_url=service.url, scrape_results=True, max_snippet_chars=cap)
    assert len(search(provider, query="Timeouts in Python asyncio")[0].snippet) in lengths


def test_by_default_tls_is_verified_and_the_page_is_not_stored(service):
    page = fetch(Firecrawl(base_url=service.url), service)
    sent = service.requests[0].fields
    assert (sent["skipTlsVerification"], sent["storeInCache"]) == (False, False)
    assert (page.html, page.language, page.content_type) == (None, "en", "text/html")


def test_fetch_settings_reach_the_wire(service):
    provider = Firecrawl(
        base_url=service.url,
        format="html",
        only_main_content=False,
        max_age=60,
        wait=1.5,
        mobile=True,
        block_ads=False,
        proxy_mode="stealth",
        timeout=20,
    )
    page = fetch(provider, service)
    fetch(provider, service, fresh=True)
    assert "<h1>" in page.html
    assert page.markdown.startswith("# ")
    expected = {
        "onlyMainContent": False,
        "maxAge": 60_000,
        "waitFor": 1500,
        "mobile": True,
        "blockAds": False,
        "proxy": "enhanced",
        "timeout": 20_000,
    }
    assert expected.items() <= service.requests[0].fields.items()
    assert service.requests[1].fields["maxAge"] == 0


def test_the_body_cap_sets_truncated(service):
    page = fetch(Firecrawl(base_url=service.url, format="html", max_chars=20), service)
    assert (len(page.markdown), len(page.html), page.truncated) == (20, 20, True)


@pytest.mark.parametrize(
    "url", ["ftp://example.com/", "https://me:pw@example.com/", PAGE + "x" * 99]
)
def test_a_bad_url_is_refused_before_any_request(url, service):
    error = failure(fetch, Firecrawl(base_url=service.url, max_url_length=100), service, url)
    assert (error.code, service.requests) == ("invalid_url", [])


@pytest.mark.parametrize(
    "settings",
    [
        {"include_domains": ["a.example"], "exclude_domains": ["b.example"]},
        {"sources": []},
        {"sources": ["images"]},
        {"limit": 101},
        {"wait": 31},
        {"wait": 61, "timeout": 200},
        {"proxy_mode": "sneaky"},
    ],
)
def test_a_bad_setting_fails_at_construction(settings):
    with pytest.raises(ConfigError):
        Firecrawl(**settings)
