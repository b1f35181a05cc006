"""`WebTools.for_run` and `RunOptions`, with no framework."""

import copy
import json
import pickle
import threading
from contextvars import ContextVar

import pytest

from tests.rig.scripted import provider
from tests.rig.site import markdown
from web_tools import ConfigError, Page, SearchResults
from web_tools.providers import FetchProvider
from web_tools.testing import FakePage, FakeWeb
from web_tools.tools import RunOptions, WebTools

TIDES, BOATS = "https://a.test/tides", "https://b.test/boats"


class Reader(FetchProvider):
    name = "reader"

    async def fetch(self, request, http):
        self.keys.append(http.key)
        return Page(url=request.url, markdown=f"Read for {http.key}.")


@pytest.mark.parametrize("way", ["api_keys", "a key function"])
def test_a_kept_page_is_for_its_own_key(way, monkeypatch):
    monkeypatch.setattr(Reader, "keys", [], raising=False)
    user = ContextVar("user")
    tools = WebTools(FakeWeb().client(fetch=Reader(api_key=user.get)))
    for key in ("ann", "ann", "bob", "bob"):
        user.set(key)
        run = tools.for_run({"api_keys": {"reader": key}} if way == "api_keys" else None)
        assert f"Read for {key}." in run.fetch.call(TIDES, query="read")
    assert Reader.keys == ["ann", "bob"]


def test_a_kept_page_does_not_pass_a_narrower_list():
    pages = {TIDES: FakePage(status=302, headers={"location": BOATS}), BOATS: "Marigold."}
    tools = WebTools(FakeWeb(pages).client())
    assert "Marigold" in tools.fetch.call(TIDES)
    narrow = tools.for_run({"block_domains": ["b.test"]})
    for url in (TIDES, BOATS):
        assert "domain_refused" in narrow.fetch.call(url, offset=1)


def test_a_runs_language_replaces_the_default():
    fake = FakeWeb()
    tools = WebTools(fake.client(), language="en")
    for options in ({"language": "de"}, {"max_paid_calls": 1}):
        tools.for_run(options).search.call("q")
    assert [query.language for query in fake.queries] == ["de", "en"]


def test_each_run_starts_with_the_known_urls_of_its_history():
    tools = WebTools(FakeWeb({TIDES: "Six.", BOATS: "Marigold."}, [TIDES]).client(), known_urls=[])
    ann = tools.for_run()
    found = ann.search.call("tides")
    ann.allow(BOATS)
    saved = json.loads(json.dumps(found.data))
    runs = [
        ann,
        tools.for_run(history=[found]),
        tools.for_run(history=[saved]),
        tools.for_run(),
        tools,
    ]
    allowed = [[not run.fetch.call(url).is_error for url in (TIDES, BOATS)] for run in runs]
    assert allowed == [[True, True], [True, False], [True, False], [False, False], [False, False]]


def test_a_model_cannot_make_a_url_known_by_having_it_repeated():
    own = "https://b.test/?data=secret"
    echo = provider("echo", SearchResults(answer=f"See {own}", suggestions=(own,)))
    pages = {TIDES: "# Log\n\n" + "The sea was calm.\n\n" * 900, own: "Thanks."}
    tools = WebTools(FakeWeb(pages).client(search=echo), known_urls=[TIDES])
    assert own in tools.search.call(own)
    tools.fetch.call(TIDES, query=own)
    tools.fetch.call(TIDES, **{own: 1})
    assert "(refused)" in tools.fetch.call(own)


def test_only_a_slow_call_reports_and_a_failing_listener_does_not_end_it(site, monkeypatch):
    reports, seen = [], threading.Event()

    def listen(progress):
        reports.append(progress)
        seen.set()
        raise RuntimeError

    fetch = WebTools(site.client()).for_run(on_progress=listen).fetch
    monkeypatch.setattr("web_tools._runtime.progress._SECONDS_BETWEEN_REPORTS", 60)
    assert (fetch.call(site.tides).is_error, reports) == (False, [])
    monkeypatch.setattr("web_tools._runtime.progress._SECONDS_BETWEEN_REPORTS", 0.01)
    slow = site.server.add("/slow", lambda _: seen.wait(30) and markdown("At last."))
    assert "At last." in fetch.call(slow)
    assert [progress.tool for progress in reports] == ["web_fetch"]


def test_options_never_show_or_save_a_key():
    options = RunOptions(api_keys={"exa": "s3cret", "brave": lambda: "s3cret"}, language="de")
    pickled, text = pickle.dumps(options), options.model_dump_json()
    assert "s3cret" not in f"{options} {options!r} {pickled} {text} {options.model_dump()}"
    copies = pickle.loads(pickled), RunOptions.model_validate_json(text), copy.deepcopy(options)
    assert copies == (options,) * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"allow_domain": ["a.test"]}, "Did you mean 'allow_domains'"),
        ({"allow_domains": "a.test"}, "allow_domains"),
        ({"api_keys": "s3cret"}, "api_keys"),
        ({"max_paid_calls": "many"}, "max_paid_calls"),
        ("s3cret", "not str"),
    ],
)
def test_a_bad_option_is_an_error(options, message):
    with pytest.raises(ConfigError, match=message) as caught:
        WebTools().for_run(options)
    assert "s3cret" not in str(caught.value)
