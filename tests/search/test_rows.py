"""What becomes of the rows that providers send."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tests.rig.scripted import outcomes, provider
from web_tools import (
    DomainRefusedError,
    InvalidRequestError,
    QuotaError,
    SearchResult,
    SearchResults,
    WebClient,
)

URL = "https://a.example/"


def urls(results):
    return [result.url for result in results]


def test_broken_and_repeated_rows_go_before_the_count_is_taken():
    broken = ["", "/relative", "ftp://a.example/", "https://me:pw@a.example/", f"{URL}<b>x"]
    same = ["http://www.A.example/p/?utm_source=x&b=2&a=1#top", f"{URL}p?a=1&b=2"]
    distinct = [f"{URL}P?a=1&b=2", f"{URL}p?a=2"]
    web = WebClient(search=provider("p", [*broken, f"{URL}x](y)", *same, *distinct, f"{URL}z"]))
    assert urls(web.search("q", max_results=3))[1:] == distinct


def test_eight_results_by_default():
    assert len(WebClient(search=provider("p", [f"{URL}{n}" for n in range(20)])).search("q")) == 8


def test_text_is_one_clean_line_and_nothing_is_invented():
    rows = [SearchResult(URL, title=" A\n\x1b\u202e <b> ", snippet=" ")]
    results = WebClient(search=provider("p", SearchResults(rows, answer="Yes,\n42"))).search("q")
    assert results[0] == SearchResult(URL, title="A <b>", found_by=("p",))
    assert results.answer == "Yes, 42"


@pytest.mark.parametrize(
    ("of_client", "of_provider", "length"), [(300, None, 300), (50, None, 50), (50, 700, 700)]
)
def test_the_snippet_cap(of_client, of_provider, length):
    own = provider("p", [SearchResult(URL, snippet="x" * 999)], max_snippet_chars=of_provider)
    assert len(WebClient(search=own, max_snippet_chars=of_client).search("q")[0].snippet) == length


MARCH_2 = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("sent", "published"),
    [
        *[(day, MARCH_2) for day in ("2026-03-02T00:00:00.0000000", "2026-03-02T08:00+08:00")],
        *[(day, MARCH_2) for day in ("Mon, 02 Mar 2026 00:00:00 GMT", "March 2, 2026")],
        *[(day, MARCH_2) for day in (MARCH_2.timestamp(), date(2026, 3, 2))],
        *[(day, None) for day in ("March 2", "2026", "soon", "0001-01-01T00:00:00Z", 0, True)],
    ],
)
def test_dates(sent, published):
    web = WebClient(search=provider("p", [SearchResult(URL, published=sent)]))
    assert web.search("q")[0].published == published


def test_a_relative_date():
    web = WebClient(search=provider("p", [SearchResult(URL, published="6 days ago")]))
    age = datetime.now(UTC) - web.search("q")[0].published
    assert abs(age - timedelta(days=6)) < timedelta(minutes=1)


def test_domains_are_filtered_here_and_other_filters_are_reported():
    rows = [URL, "https://docs.a.example/", "https://ads.a.example/", "https://nota.example/"]
    results = WebClient(search=provider("p", rows)).search(
        "q", include_domains=["A.example"], exclude_domains=["ads.a.example"], time_range="day"
    )
    assert (urls(results), results.ignored_filters) == (rows[:2], ("time_range",))


def test_a_provider_whose_rows_are_all_filtered_out_gives_way():
    web = WebClient(search=[provider("a"), provider("b")])
    assert outcomes(web.search("q", include_domains=["b.example"])) == ["empty", "ok"]


def test_the_clients_lists_bind_results_and_answers_and_a_call_cannot_widen_them():
    sent = SearchResults([SearchResult(URL), SearchResult("https://b.example/")], answer="From b")
    for lists in ({"block_domains": ["b.example"]}, {"allow_domains": ["a.example"]}):
        web = WebClient(search=provider("p", sent), **lists)
        for count in (1, 8):
            results = web.search("q", max_results=count)
            assert (urls(results), results.answer) == ([URL], None)
        with pytest.raises(DomainRefusedError):
            web.search("q", include_domains=["b.example"])


@pytest.mark.parametrize(
    ("query", "options"),
    [
        *[(query, {}) for query in (" \n", None, "x" * 2001)],
        ("q", {"max_results": 0}),
        ("q", {"time_range": "decade"}),
        ("q", {"region": "Germany"}),
        ("q", {"include_domains": "a.example"}),
        ("q", {"max_result": 3}),
    ],
)
def test_a_bad_argument_asks_nobody(query, options):
    own = provider("p")
    with pytest.raises(InvalidRequestError):
        WebClient(search=own).search(query, **options)
    assert not own.queries


def test_fusion_merges_by_reciprocal_rank_and_says_who_found_what():
    both = SearchResult("http://www.both.example/?utm_medium=x", snippet="Only b has one")
    a = provider("a", [f"{URL}1", "https://both.example/", f"{URL}3"])
    b = provider("b", ["https://b.example/", both])
    web = WebClient(search=[a, provider("spent", QuotaError("Spent.")), b])
    results = web.search("q", fuse=True, max_results=3)
    assert [(result.url, result.found_by) for result in results] == [
        ("https://both.example/", ("a", "b")),
        (f"{URL}1", ("a",)),
        ("https://b.example/", ("b",)),
    ]
    assert (results[0].snippet, results.provider) == (both.snippet, "a+b")
    assert outcomes(results) == ["ok", "quota", "ok"]
    assert outcomes(web.search("other", fuse=True)) == ["ok", "skipped", "ok"]


def test_fusion_asks_all_at_once_and_waits_for_the_slow():
    slow, quick = provider("slow", 0.1, hedge_after=0.01), provider("quick")
    first, second = WebClient(search=[slow, quick]).search("q", fuse=True).attempts
    assert (first.outcome, second.outcome) == ("ok", "ok")
    assert second.started < first.started + first.seconds
