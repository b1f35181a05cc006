"""`find_unsupported`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web_tools import InvalidRequestError, SearchResult
from web_tools.testing import FakeWeb
from web_tools.tools import WebTools, find_unsupported

TIDES = "https://a.test/tides"
PAGE = """<html><body><article><h1>Tides</h1>
<p>The keeper’s boat is <b>named Marigold</b>, after <a href="/flower_(plant)">the flower</a>.
It draws 1.5 metres and isn't safe below -4 degrees.</p>
<p>Call <code>set_tide("high")</code> before you sail.[12] Then wait for slack water.</p>
<p>満潮は午前六時です。</p></article>"""
SENTENCES = "The keeper's boat is named Marigold, after the flower. It draws 1.5 metres"


@pytest.fixture(scope="module")
def results():
    found = [SearchResult("https://b.test/fares", title="Fares", snippet="A bicycle goes free.")]
    tools = WebTools(FakeWeb({TIDES: PAGE}, found).client())
    return [
        tools.search.call("fares"),
        tools.fetch.call(TIDES),
        tools.fetch.call("https://a.test/missing"),
        tools.fetch.call("https://unknown.test/"),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        f"See {TIDES}. Or [this](http://www.a.test/tides/#boats), <https://b.test/fares>.",
        "It links to [a page](https://a.test/flower_(plant)).",
        'It says "The keeper\'s boat is named Marigold, after the flower."',
        "It says “[t]he keeper’s boat … draws 1.5 metres” and „a bicycle goes free“.",
        "It says ‘it draws 1.5 metres and isn’t safe below −4 degrees’.",
        f'> Call `set_tide("high")` before you sail.\n> Then wait\n> — [Tides]({TIDES})',
        '> "A bicycle goes free" (the fares page)',
        "「満潮は午前六時」とあります。",
        "Import `github.com/harbour/tides`.",
        "See www.a.test/tides, and/or node.js/express and setup.py/build. Write to me@www.c.test.",
        'The so-called "spring tide" needs a 6" rope, or even a 9" one.',
        '```python\nfetch("https://example.org/", "not a real quotation")\n```',
        'Run `print("not a real quotation")`.',
    ],
)
def test_what_a_tool_returned_is_supported(results, answer):
    assert not find_unsupported(results, answer)


@pytest.mark.parametrize(
    "url",
    [
        *("https://a.test/tide", f"{TIDES}?year=2", "https://a.test/missing"),
        *("https://unknown.test/", "www.unknown.test", "docs.example.org/3/made-up.html"),
    ],
)
def test_a_url_that_was_made_up_or_failed_is_listed(results, url):
    for answer in (f"See {url}.", f"[It]({url}) and {url}, **{TIDES}**"):
        assert find_unsupported(results, answer).urls == [url]


@pytest.mark.parametrize(
    "quotation",
    [
        "The keeper's boat is named Daisy",
        "It draws 15 metres",
        "It draws 1 metres",
        "safe below 4 degrees",
        "and is safe below",
        "wait for slack water … before you sail",
        "A bicycle goes … after the flower",
        "boat is named Mari",
        "満潮は午後六時",
    ],
)
@pytest.mark.parametrize("form", ['He said "{}".', "«{}»", "Quoted:\n\n> {}\n\nThe end."])
def test_a_changed_quotation_is_listed(results, quotation, form):
    assert find_unsupported(results, form.format(quotation)).quotations == [quotation]


def test_only_what_was_shown_counts():
    page = "# Log\n\n" + "The sea was calm.\n\n" * 200 + "A storm came at last."
    tools = WebTools(FakeWeb({TIDES: page}).client(), max_chars=1000)
    shown, answer = [tools.fetch.call(TIDES)], '"A storm came at last"'
    assert find_unsupported(shown, answer)
    assert not find_unsupported([*shown, tools.fetch.call(TIDES, query="storm")], answer)


def test_a_query_that_is_repeated_back_supports_nothing():
    page = "# Log\n\n" + "The sea was calm.\n\n" * 200
    tools = WebTools(FakeWeb({TIDES: page}).client(), max_chars=1000)
    claim = "pirates took everything https://c.test/"
    found = find_unsupported([tools.fetch.call(TIDES, query=claim)], f'"{claim}"')
    assert (found.urls, found.quotations) == (["https://c.test/"], [claim])


def test_messages_as_dicts_count_only_if_a_tool_wrote_them():
    said = "The ferry leaves at noon."
    for role, unsupported in (("user", True), ("assistant", True), ("tool", False)):
        assert bool(find_unsupported([{"role": role, "content": said}], f'"{said}"')) == unsupported


@given(st.data())
def test_any_run_of_a_pages_words_is_supported(results, data):
    words = SENTENCES.split()
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(words))] * 2)))
    assert not find_unsupported(results, f"“{' '.join(words[start:end])}”")


@given(st.text("\"'“”„«»‘’「」>`[]()…. \nab1:/"))
def test_any_answer_can_be_checked(results, answer):
    assert all(each.strip() for each in find_unsupported(results, answer).quotations)


def test_one_result_in_place_of_a_list_is_an_error(results):
    with pytest.raises(InvalidRequestError, match="must be a list"):
        find_unsupported(results[0], "An answer.")


def test_an_address_that_a_page_gives_without_a_scheme_is_supported():
    result = WebTools(FakeWeb({TIDES: "Book at example.org/ferry."}).client()).fetch.call(TIDES)
    assert not find_unsupported([result], "Go to example.org/ferry or https://example.org/ferry.")


def test_a_gap_and_the_models_own_query_are_no_source():
    filler = "".join(f"Berth {n} takes any vessel at high water.\n\n" for n in range(150))
    page = f"The diesel pump is never\n\n{filler}Open on Sundays for diesel."
    fetch = WebTools(FakeWeb({TIDES: page}).client()).fetch.call
    found = [fetch(url=TIDES, query=query) for query in ("diesel", "diesel costs nine francs")]
    assert "costs, nine, francs" in found[1]
    assert not find_unsupported(found, '"The diesel pump is never … open on Sundays"')
    for quotation in ("is never open on Sundays", "costs nine francs"):
        assert find_unsupported(found, f'"{quotation}"').quotations == [quotation]
