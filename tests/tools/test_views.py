"""A way to everything on the page: views, fragments, and passages with their links."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.extraction.pdfs import pdf_of
from tests.rig.server import Response
from tests.rig.site import LOOPBACK
from web_tools import WebClient
from web_tools.providers import Local
from web_tools.tools import WebTools

PROSE = "Boats wait at the outer mole until the harbour office gives them a berth for the night. "
MENU = "".join(
    f"<li><a href=/{name.lower()}>{name}</a>"
    for name in ("Home", "Pricing", "Moorings", "Weather", "Contact", "Jobs", "Events")
)
HOURS = "The chandlery opens at seven on weekdays, and sells diesel until dusk."
COMMENT = "We paid the pilot twice last year, so keep your receipt until you have left the port."


def html(main):
    return f"""<html><title>Harbour guide</title><body><nav><ul>{MENU}</ul></nav>
    <main><h1 id=guide>Harbour guide</h1>{main}</main>
    <div class=comments><h3>Comments</h3><div class=comment id=c7><p>{COMMENT}</p></div></div>
    <footer><p class=hours>{HOURS}</p><p>© Harbour trust. All rights reserved.</p></footer>"""


def reference(count=40):
    terms = "".join(
        f"<dt id=dock.call{n}>dock.call{n}(berth)<dd><p>Answers {n * 7}. {PROSE * 4}</dd>"
        for n in range(count)
    )
    return f"<h2 id=calls>Calls</h2><dl>{terms}</dl><h2 id=notes>Notes</h2><p>{PROSE * 5}"


@pytest.fixture
def fetch(site):
    return WebTools(site.client()).fetch.call


@pytest.fixture
def short(server):
    return server.add("/guide", html(f"<p>{PROSE * 6}</p><p>{PROSE * 4}</p>"))


@pytest.fixture
def long(server):
    return server.add("/guide", html(reference()))


def test_the_full_view_has_what_was_dropped_from_the_same_download(site, fetch, short):
    main = fetch(url=short)
    assert HOURS not in main.text
    assert 'view="full" adds' in main.text
    full = fetch(url=short, view="Full")
    assert all(text in full.text for text in (PROSE, HOURS, COMMENT, "Pricing"))
    assert 'view="full"' not in full.text
    assert (full.data["view"], len(site.requests_for("/guide"))) == ("full", 1)


def test_the_full_view_leaves_out_what_the_developer_drops(site, short):
    tools = WebTools(site.client(select="main", drop=".hours"))
    text = tools.fetch.call(url=short, view="full").text
    assert COMMENT in text
    assert HOURS not in text


def test_the_way_on_names_the_view(site, long):
    fetch = WebTools(site.client(), max_chars=3000).fetch.call
    result, texts = fetch(url=long, view="full"), []
    while offset := result.data["next_offset"]:
        assert f'view="full", offset={offset},' in result.text
        result = fetch(url=long, view="full", offset=offset)
        texts.append(result.text)
    assert HOURS in "".join(texts)


def test_a_page_that_is_not_html_has_no_fuller_view(site, fetch):
    assert fetch(url=site.tides, view="full").text.startswith("There is no fuller view")
    assert "view=" not in fetch(url=site.tides).text
    assert fetch(url=site.tides, view="links").text.startswith("The page has no links.")


def test_a_page_of_only_pictures_points_to_its_links(server, fetch):
    url = server.add("/", "<title>Gate</title><a href=/in><img src=door.png></a>")
    assert fetch(url=url).text.startswith('The page has no text. Try view="links".')


def test_links_are_listed_and_a_query_narrows_them(site, fetch, short):
    everything = fetch(url=short, view="links").text
    assert f"- [Jobs]({site.server.url}/jobs)" in everything
    narrowed = fetch(url=short, view="links", query="prices of a mooring").text
    assert f"- [Moorings]({site.server.url}/moorings)" in narrowed
    assert "Jobs" not in narrowed
    missed = fetch(url=short, view="links", query="zzyzx").text
    assert missed == f"No link matches the query. These are all of them.\n{everything}"
    assert len(site.requests_for("/guide")) == 1


@pytest.fixture
def index(server):
    links = "".join(f"<a href=/{kind}/{n}>{kind}</a> " for n in range(200) for kind in ("a", "b"))
    return server.add("/index", f"<nav>{links}</nav><main><p>{PROSE * 6}</main>")


def test_a_miss_among_many_links_is_short(fetch, index):
    text = fetch(url=index, view="links", query="zzyzx").text
    assert text.startswith("No link matches the query. Leave it out to list all 400.")
    assert len(text) < 300


def test_the_way_on_through_matching_links_keeps_the_query(site, index):
    fetch = WebTools(site.client(), max_chars=2000).fetch.call
    first = fetch(url=index, view="links", query="b")
    assert f'view="links", the same query, offset={first.data["next_offset"]}.]' in first.text
    fetch(url=index, view="links", query="a")
    second = fetch(url=index, view="links", query="b", offset=first.data["next_offset"])
    assert second.text.startswith("<untrusted")
    assert "[b]" in second.text
    assert "[a]" not in second.text


def test_a_listed_link_becomes_known_and_its_text_cannot_add_another(site):
    forged = f"x]({site.handbook}) [y"
    start = site.server.add(
        "/", html(f"<p>{PROSE * 6}") + f"<nav><a href=/tides>{forged}</a></nav>"
    )
    fetch = WebTools(site.client(), known_urls=[start]).fetch.call
    fetch(url=start, view="links")
    assert not fetch(url=site.tides).is_error
    assert fetch(url=site.handbook).is_error


@pytest.mark.parametrize("size", ["short", "long"])
def test_a_query_finds_its_answer_in_what_was_dropped(request, fetch, size):
    result = fetch(url=request.getfixturevalue(size), query="When does the chandlery open?")
    assert result.text.index("# Outside the main text") < result.text.index(HOURS)
    assert "Nothing on this page" not in result.text
    assert "not on this page" not in result.text
    assert any(HOURS in passage["text"] for passage in result.data["passages"])
    assert not any("Outside the main" in passage["text"] for passage in result.data["passages"])
    assert "#" not in result.data["passages"][-1]["url"]  # it is in no section of the main text


def test_what_was_dropped_may_have_the_whole_budget(site, long):
    fetch = WebTools(site.client(), max_chars=700).fetch.call
    assert HOURS in fetch(url=long, query="When does the chandlery open?").text


def test_a_reranker_sees_what_was_dropped(site, long):
    def rerank(_query, texts):
        seen.extend(texts)
        return [float(HOURS in text) for text in texts]

    seen = []
    WebTools(site.client(), reranker=rerank).fetch.call(url=long, query="chandlery")
    assert any(HOURS in text for text in seen)


def test_what_was_dropped_stays_out_of_an_answer_that_the_main_text_has(fetch, long):
    assert "Outside the main text" not in fetch(url=long, query="dock.call17 berth").text


def test_dropped_code_stays_whole(server, fetch):
    code = "winch = {\n\n# of the chandlery\n\n}"
    page = html(f"<p>{PROSE * 9}").replace(COMMENT, f"{COMMENT}<pre>{code}</pre>")
    assert f"```\n{code}\n```" in fetch(url=server.add("/", page), query="chandlery winch").text


def test_a_table_of_contents_is_no_answer(server, fetch):
    items = "".join(f"<li><a href=#dock.call{n}><code>call{n}()</code></a>" for n in range(40))
    url = server.add("/", f"<nav><h3>Contents</h3><ul>{items}</ul></nav>{html(reference())}")
    assert "Outside the main text" not in fetch(url=url, query="call17").text


def test_a_fragment_opens_at_its_definition_and_stops_after_it(site, fetch, long):
    fetch(url=long)
    result = fetch(url=f"{long}#dock.call31", offset=0)
    assert "dock.call31(berth)" in result.text
    assert "Answers 217." in result.text
    assert "call30" not in result.text
    assert "call32" not in result.text
    assert [passage["url"] for passage in result.data["passages"]] == [f"{long}#dock.call31"]
    assert "dock.call32" in fetch(url=f"{long}#dock.call31", offset=result.data["next_offset"]).text
    assert len(site.requests_for("/guide")) == 1


def test_a_fragment_goes_on_to_its_text_and_no_further(server, fetch):
    names = "".join(
        f"<dt id=moor{c}>moor{c}(berth, ropes, fenders, *, at_night)" for c in "abcdefg"
    )
    terms = f"<dt id=sail>sail()<dd><p>Leaves.</dd>{names}<dd><p>Ties up.</dd>"
    url = server.add("/", html(f"<dl>{terms}<dt id=row>row()<dd><p>{PROSE * 9}</dd></dl>"))
    assert "moora" not in fetch(url=f"{url}#sail").text
    text = fetch(url=f"{url}#moora").text
    assert ("Ties up." in text, "row()" in text) == (True, False)


def test_a_fragment_in_a_dropped_part_opens_the_full_view(fetch, long):
    result = fetch(url=f"{long}#c7")
    assert (result.data["view"], COMMENT in result.text) == ("full", True)


def test_a_fragment_that_the_page_lacks_is_said_so(fetch, long):
    result = fetch(url=f"{long}#gone")
    assert result.text.startswith("The page has no place named")
    assert result.data["offset"] == 0
    assert fetch(url=f"{long}#top").text == fetch(url=long).text


def test_an_error_page_is_not_said_to_lack_a_fragment(site, fetch):
    assert "fragment" not in fetch(url=f"{site.missing}#calls").text


def test_a_fragment_opens_markdown_at_the_heading_that_it_spells(site, fetch):
    text = fetch(url=f"{site.handbook}#section-41").text
    assert "Berth 41 " in text
    assert "Berth 40 " not in text


def test_a_pdf_opens_at_its_page(server, fetch):
    pages = [[f"Entry {n} of the log, line {line}." for line in range(20)] for n in range(1, 9)]
    url = server.add("/log.pdf", Response(pdf_of(*pages)))
    result = fetch(url=f"{url}#page=7")
    assert "Entry 7 " in result.text
    assert "Entry 6 " not in result.text
    assert result.data["passages"][0]["url"] == f"{url}#page=7"


def test_a_known_url_may_be_given_a_fragment_which_is_not_sent(site, long):
    result = WebTools(site.client(), known_urls=[long]).fetch.call(url=f"{long}#dock.call5")
    assert "Answers 35." in result.text
    assert result.data["url"] == long


def test_a_change_that_another_conversation_downloaded_is_reported(site, long):
    tools = WebTools(site.client(), max_chars=3000)
    ann, bob = (tools.for_run(conversation=name).fetch.call for name in ("ann", "bob"))
    offset = ann(url=long).data["next_offset"]
    site.server.add("/guide", html(f"<p>{PROSE}{reference()}"))
    bob(url=long)
    assert "has changed" not in bob(url=long, offset=offset).text
    assert "has changed" in ann(url=long, offset=offset).text
    site.server.add("/guide", html(reference()))
    tools.fetch.call(url=long, view="main")
    assert "has changed" not in tools.for_run().fetch.call(url=long, query="berth").text


def test_a_change_outside_the_main_text_is_reported_in_the_full_view(site, long):
    fetch = WebTools(site.client(), max_chars=3000).fetch.call
    offset = fetch(url=long, view="full").data["next_offset"]
    site.server.add("/guide", html(reference()).replace("Pricing", "Prices and fees"))
    fetch(url=long)
    assert "has changed" not in fetch(url=long, offset=offset).text
    assert "has changed" in fetch(url=long, view="full", offset=offset).text


@pytest.mark.parametrize("max_chars", [500, 1000])
def test_a_small_budget_gives_the_next_page_whole(site, max_chars):
    path = "/stories/2026/the-long-name-of-a-story-about-boats?page=2"
    url = site.server.add("/", f"<link rel=next href={path}>{html(reference(9))}")
    assert path in WebTools(site.client(), max_chars=max_chars).fetch.call(url=url).text


def test_a_secret_that_markup_splits_is_in_no_view(server):
    token = "k3y-4f9a27c81d55e0b6"
    echo = f"<footer><p>Signed in with {token[:9]}<b>{token[9:]}</b> since noon.</p></footer>"
    url = server.add("/", html(f"<p>{PROSE * 6}") + echo)
    local = Local(headers={server.url: {"authorization": f"Bearer {token}"}})
    fetch = WebTools(WebClient(fetch=local, allow_networks=LOOPBACK)).fetch.call
    for arguments in ({"view": "full"}, {"query": "signed in since noon"}):
        assert token[9:] not in fetch(url=url, **arguments).text


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    max_chars=st.integers(500, 4000),
    view=st.sampled_from([None, "main", "full", "links"]),
    query=st.sampled_from([None, "chandlery diesel", "dock.call9", "zzyzx"]),
    fragment=st.sampled_from(["", "#calls", "#dock.call39", "#notes", "#c7", "#gone"]),
)
def test_every_reply_fits_and_holds_the_passages_of_its_artifact(
    site, long, max_chars, view, query, fragment
):
    tool = WebTools(site.client(), max_chars=max_chars).fetch
    result = tool.call(url=long + fragment, view=view, query=query)
    assert not result.is_error
    assert len(result.text) <= max_chars
    assert all(passage["text"] in result.text for passage in result.data["passages"])
