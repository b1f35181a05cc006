"""`web_tools.testing`. The suite's own audit hook fails a test that connects or looks a name up."""

import pytest

from web_tools import ConfigError, DeadlineError, QuotaError, SearchResult, WebError
from web_tools.testing import FakePage, FakeWeb

TIDES = "https://a.test/tides"
HTML = """<html><title>Tides</title><body><nav><a href="/">Home</a></nav>
<article><h1>Tides</h1><p>High water is at six. See <a href="boats">the boats</a>.</p></article>"""


def code_of(call, *arguments):
    with pytest.raises(WebError) as caught:
        call(*arguments)
    return caught.value.code


def test_pages_are_extracted_and_found(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test:3128")
    monkeypatch.setenv("WEB_TOOLS_SEARCH", "brave")
    fake = FakeWeb({TIDES: HTML})
    web = fake.client()
    [result] = web.search("water", time_range="week")
    assert (result.url, result.title) == (TIDES, "Tides")
    assert result.snippet.startswith("High water is at six.")
    assert "[the boats](https://a.test/boats)" in web.fetch(f"{TIDES}#top").markdown
    assert ([(q.text, q.time_range) for q in fake.queries], fake.requests) == (
        [("water", "week")],
        [TIDES],
    )


def test_urls_are_matched_however_they_are_spelt():
    spellings = ["http://A.test:8080", "https://bücher.test/ü?q=a b", "https://a.test:443/x"]
    web = FakeWeb({url: f"Page {n}." for n, url in enumerate(spellings)}).client()
    assert [web.fetch(url).markdown.strip() for url in spellings] == [
        "Page 0.",
        "Page 1.",
        "Page 2.",
    ]


def test_files_redirects_statuses_and_errors_take_the_real_way():
    web = FakeWeb(
        {
            "https://a.test/old": FakePage(status=301, headers={"Location": "/tides.csv"}),
            "https://a.test/tides.csv": b"port,high\nOban,6\nWick,7\n",
            "https://a.test/away": FakePage(status=302, headers={"location": "https://b.test/"}),
            "https://a.test/broken": FakePage("<h1>Oops</h1>", status=500),
            "https://a.test/slow": DeadlineError("Too slow."),
            "https://a.test/long": "Words. " * 100_000,
        }
    ).client(block_domains=["b.test"])
    page = web.fetch("https://a.test/old")
    assert (page.redirected, "| Oban | 6 |" in page.markdown) == ("permanent", True)
    assert [web.fetch(f"https://a.test/{path}").status for path in ("broken", "no")] == [500, 404]
    assert web.fetch("https://a.test/long").markdown.count("Words.") == 100_000
    urls = ["https://a.test/away", "https://a.test/slow", "https://unknown.test/"]
    assert [code_of(web.fetch, url) for url in urls] == ["domain_refused", "timeout", "network"]


def test_a_site_can_be_crawled():
    web = FakeWeb({TIDES: HTML, "https://a.test/boats": "# Boats\n\nMarigold."}).client()
    assert {outcome.page.title for outcome in web.crawl(TIDES) if outcome.page} == {
        "Tides",
        "Boats",
    }


def test_results_can_be_given_by_query():
    results = {"High  Water": [SearchResult(TIDES, title="Given")], "boats": QuotaError("Spent.")}
    web = FakeWeb(results=results).client()
    assert [code_of(web.search, "boats") for _ in range(2)] == ["quota", "quota"]
    assert str(results["boats"]) == "Spent."
    assert [[row.title for row in web.search(q)] for q in ("high water", "other")] == [
        ["Given"],
        [],
    ]
    web = FakeWeb(results=lambda query: [f"https://a.test/{query}"]).client()
    assert web.search("tides")[0].url == TIDES


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pages": {"a.test": "Text."}}, "must start with http"),
        ({"pages": {TIDES: 404}}, "not int"),
        ({"results": TIDES}, "not one string"),
    ],
)
def test_a_mistake_fails_at_once(given, message):
    with pytest.raises(ConfigError, match=message):
        FakeWeb(**given)
