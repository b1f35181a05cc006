"""Whatever a service sends, the call gives clean data, or a typed error and the next one's turn."""

import copy
import json
from contextlib import closing

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cassettes import FOLDER
from cassettes.cases import CASES
from tests.providers.calls import PAGE, once
from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.server import Response, Server
from tests.rig.standins import KEY
from tests.rig.standins.readers import exa_event
from web_tools import Page, SearchResult, SearchResults, WebClient
from web_tools.providers import FetchProvider, SearchProvider

# Keyed and keyless replies differ only for Exa.
SHAPES = list({(c.name, c.job, c.name == "exa" and c.keyed): c for c in CASES}.values())
SEARCHERS = [case for case in SHAPES if case.job == "search"]
FETCHERS = [case for case in SHAPES if case.job == "fetch" and case.name != "local"]

ODD_VALUES = st.sampled_from(
    [
        *(None, True, -1, 1e300, float("nan"), float("inf"), 10**30),
        *([], {}, [None], [[]], [{}], {"url": {}}, ["a", 1]),
        *("", " ", "\x1b[2J\ud800", "x" * 5000, "9999-12-31T23:59:59-23:59", "9999 years ago"),
        *("javascript:alert(1)", "https://[", "https://xn--/", "https://a.example:99999/"),
    ]
)
STATUSES = st.sampled_from([200] * 6 + [202, 302, 400, 404, 429, 500])


class Backup(SearchProvider, FetchProvider):
    name = "backup"

    async def search(self, query, http):
        return SearchResults([SearchResult("https://backup.example/")])

    async def fetch(self, request, http):
        return Page(url=request.url, markdown="Text")


@pytest.fixture(scope="module")
def service():
    with closing(Server()) as server:
        yield server


def client(case, server):
    provider = once(case.name)(base_url=server.url, api_key=KEY if case.keyed else None)
    network = ScriptedNetwork(server, {"example.com": [PUBLIC]})
    return WebClient(network=network, **{case.job: [provider, Backup()]})


def recorded(case):
    """The first reply in the case's cassette, its JSON (if any), and how JSON is sent back."""
    tape = yaml.safe_load((FOLDER / f"{case}.yaml").read_text(encoding="utf-8"))
    text = tape["interactions"][0]["response"]["body"]["string"]
    if text.startswith("{"):
        return text, json.loads(text), json.dumps
    if case.name == "exa" and case.job == "search":
        payload = json.loads(text.partition("data:")[2])["result"]["content"][0]["text"]
        return text, json.loads(payload), lambda v: exa_event(json.dumps(v)).body.decode()
    return text, None, None


def places(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def mutated(draw, text, value, dump):
    if value and draw(st.integers(0, 3)):
        value = copy.deepcopy(value)
        for parent, key in draw(st.lists(st.sampled_from(list(places(value))), max_size=4)):
            parent[key] = draw(ODD_VALUES)
        return Response(dump(value).encode(), draw(STATUSES))
    start, end = sorted(draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    patch = draw(st.sampled_from([b"", b"<html>", b"\xff\x00", b"[" * 5000]))
    tail = text[end:] if draw(st.booleans()) else ""
    return Response(text[:start].encode() + patch + tail.encode(), draw(STATUSES))


def check_trail(answer):
    first = answer.attempts[0]
    assert "own code failed" not in (first.detail or "")
    assert (answer.provider == "backup") == (first.outcome != "ok")
    json.dumps(answer.to_dict(), allow_nan=False, ensure_ascii=False).encode()


def is_clean(text, limit):
    return text is None or (text.isprintable() and 0 < len(text) <= limit)


@pytest.mark.parametrize("case", SEARCHERS, ids=str)
def test_any_search_reply(case, service):
    @settings(max_examples=30)
    @given(mutated(*recorded(case)))
    def check(reply):
        service.default = reply
        with client(case, service) as web:
            results = web.search("asyncio")
        check_trail(results)
        assert results
        for result in results:
            assert result.url.startswith(("https://", "http://"))
            assert is_clean(result.title, 300)
            assert is_clean(result.snippet, 300)
            assert result.published is None or result.published.tzinfo

    check()


@pytest.mark.parametrize("case", FETCHERS, ids=str)
def test_any_fetch_reply(case, service):
    @settings(max_examples=30)
    @given(mutated(*recorded(case)))
    def check(reply):
        service.default = reply
        with client(case, service) as web:
            page = web.fetch(PAGE)
        check_trail(page)
        assert page.markdown.strip() or not page.ok
        assert is_clean(page.title, 1000)

    check()


@pytest.mark.parametrize("case", [case for case in SEARCHERS if case.name != "duckduckgo"], ids=str)
def test_one_bad_row_does_not_lose_the_others(case, service):
    _, value, dump = recorded(case)

    def rows_in(reply):
        lists = (parent[key] for parent, key in places(reply) if isinstance(parent[key], list))
        return next(rows for rows in lists if rows and "title" in rows[0])

    others = {row.get("url") or row["link"] for row in rows_in(value)[1:]}

    @settings(max_examples=15)
    @given(st.dictionaries(st.sampled_from(list(rows_in(value)[0])), ODD_VALUES), ODD_VALUES)
    def check(odd_fields, odd_row):
        reply = copy.deepcopy(value)
        rows = rows_in(reply)
        rows[:1] = [rows[0] | odd_fields, odd_row]
        service.default = Response(dump(reply).encode())
        with client(case, service) as web:
            assert others <= {result.url for result in web.search("asyncio", max_results=100)}

    assert others
    check()
