"""A fault of one page or one query is not the service's: no retry, and no cooldown."""

import pytest

from tests.providers.calls import PAGE, failure
from tests.rig.standins import KEY
from tests.rig.standins.corpus import FORBIDDEN
from tests.rig.standins.readers import EXA_FAULTS, FIRECRAWL_FAULTS
from web_tools import PageError, WebClient
from web_tools.providers import Exa, Firecrawl, Tavily

KEYLESS_EXA = Exa(rate_limit=None)
TIMES = 4  # one more than any fault needs for a cooldown


@pytest.mark.parametrize(
    ("fetcher", "code"),
    [
        *((Firecrawl(), code) for code in FIRECRAWL_FAULTS),
        *((Exa(api_key=KEY), tag) for tag in EXA_FAULTS),
        *((KEYLESS_EXA, tag) for tag in EXA_FAULTS if tag != "NO_CONTENT_FOUND"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_page(fetcher, code, internet):
    error = failure(WebClient(fetch=fetcher, network=internet).fetch, PAGE + code)
    assert isinstance(error, PageError)
    assert (error.status, error.retry_after, len(internet.requests)) == (None, None, 1)
    assert error.provider_code == (None if fetcher is KEYLESS_EXA else code)
    assert "key" not in str(error)


@pytest.mark.parametrize(
    ("fetcher", "code"), [(Firecrawl(), "SCRAPE_TIMEOUT"), (KEYLESS_EXA, "ROBOTS_FILTER_FAILED")]
)
def test_the_next_page_is_still_its_to_read(fetcher, code, internet):
    web = WebClient(fetch=[fetcher, "jina"], network=internet)
    assert {web.fetch(f"{PAGE}{code}?{n}").provider for n in range(TIMES)} == {"jina"}
    assert web.fetch(PAGE).provider == fetcher.name


@pytest.mark.parametrize("searcher", [Firecrawl(), Exa(api_key=KEY), KEYLESS_EXA], ids=repr)
def test_a_query(searcher, internet):
    web = WebClient(search=[searcher, "anysearch"], network=internet, hedge=False)
    for n in range(TIMES):
        first = web.search(f"{FORBIDDEN} {n}").attempts[0]
        assert (first.outcome, first.tries) == ("invalid_request", 1)
    assert web.search("asyncio").provider == searcher.name


def test_tavilys_404_does_not_go_on_to_the_next_fetcher(internet):
    web = WebClient(fetch=[Tavily(), Firecrawl(api_key=KEY)], network=internet)
    assert (web.fetch(f"{PAGE}missing").status, internet.asked) == (404, ["api.tavily.com"])
    assert web.fetch(f"{PAGE}blank").attempts[0].outcome == "unreadable"


def test_keyless_exa_reads_a_title_of_two_lines_and_names_a_blank_page(internet):
    web = WebClient(fetch=KEYLESS_EXA, network=internet)
    page = web.fetch(f"{PAGE}contact")
    assert (page.title, page.author) == ("Contact us", "The team")
    assert page.markdown.startswith("Write to us")
    assert failure(web.fetch, f"{PAGE}blank").code == "unreadable"


def test_jina_tells_a_contact_form_from_a_challenge(internet):
    web = WebClient(fetch="jina", network=internet)
    assert web.fetch(f"{PAGE}contact").markdown.startswith("Write to us")
    assert failure(web.fetch, f"{PAGE}challenge").code == "blocked"
