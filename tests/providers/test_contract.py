"""What every provider promises, replayed from its cassette."""

import inspect

import pytest

from cassettes import cassette
from cassettes.cases import CASES, PAGE, QUERY, SEARCHES, WRONG_KEY
from web_tools import AuthError

KEY = "placeholder-key"


@pytest.fixture(params=["", "a"], ids=["sync", "async"])
def call(request):
    async def through_a_door(web, job, *args, **options):
        answer = getattr(web, request.param + job)(*args, **options)
        return await answer if inspect.isawaitable(answer) else answer

    return through_a_door


def check_trail(answer, case):
    (attempt,) = answer.attempts
    assert (attempt.provider, attempt.position, attempt.outcome) == (case.name, 1, "ok")
    assert answer.provider == case.name
    assert attempt.credential == ("the api_key setting" if case.keyed else None)
    assert case.name == "local" or attempt.endpoint.startswith("http")
    assert KEY not in repr(attempt)


@pytest.mark.parametrize("case", [case for case in CASES if case.job == "search"], ids=str)
async def test_a_search_gives_clean_results(case, call):
    with cassette(str(case)) as network:
        for options in SEARCHES.values():
            results = await call(case.client(network, KEY), "search", QUERY, **options)
            urls = [result.url for result in results]
            assert 0 < len(set(urls)) == len(urls) <= options["max_results"]
            assert any(result.snippet for result in results)
            for result in results:
                assert result.url.startswith(("http://", "https://"))
                assert result.title
                assert len(result.snippet or "") <= 300
                assert "<strong>" not in (result.snippet or "")
                assert result.published is None or result.published.tzinfo
                assert result.found_by == (case.name,)
            assert set(results.ignored_filters) <= set(options) - {"exclude_domains"}
            check_trail(results, case)


@pytest.mark.parametrize("case", [case for case in CASES if case.job == "fetch"], ids=str)
async def test_a_fetch_gives_the_whole_page(case, call):
    with cassette(str(case)) as network:
        page = await call(case.client(network, KEY), "fetch", PAGE)
    assert (page.url, page.ok, page.truncated) == (PAGE, True, False)
    assert "This domain is" in page.markdown
    assert "<p>" not in page.markdown
    check_trail(page, case)


@pytest.mark.parametrize("case", [case for case in CASES if case.keyed], ids=str)
async def test_a_wrong_key_is_an_auth_error_and_is_not_retried(case, call):
    with cassette(f"{case}-wrongly") as network, pytest.raises(AuthError) as caught:
        web = case.client(network, WRONG_KEY)
        await call(web, case.job, QUERY if case.job == "search" else PAGE)
    assert [attempt.tries for attempt in caught.value.attempts] == [1]
    assert WRONG_KEY not in str(caught.value)
