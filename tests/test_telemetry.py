"""Log records and OpenTelemetry spans."""

import logging
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.rig.scripted import HANG, provider
from web_tools import AuthError, NetworkError, WebClient, WebError
from web_tools.testing import FakeWeb
from web_tools.tools import WebTools

TIDES = "https://a.test/tides"


@pytest.fixture
def spans(monkeypatch):
    """Gives the spans that have ended, in the order in which they began."""
    exporter, tracing = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    tracing.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: tracing)  # it can be set only once
    return lambda: sorted(exporter.get_finished_spans(), key=lambda span: span.start_time)


def tree(spans):
    depths = {}
    for span in spans:
        depths[span.context.span_id] = depths[span.parent.span_id] + 1 if span.parent else 0
    return ["-" * depths[span.context.span_id] + span.name for span in spans]


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_a_calls_spans_are_children_of_the_callers(spans, mode):
    tool = WebTools(FakeWeb({TIDES: "<p>High water is at six."}).client(), read=1).search
    with trace.get_tracer("app").start_as_current_span("request"):
        tool.call("water") if mode == "sync" else await tool.acall("water")
    assert tree(spans()) == [
        "request",
        "-web_tools.tool",
        "--web_tools.search",
        "---web_tools.attempt",
        "---web_tools.fetch",
        "----web_tools.attempt",
        "-----web_tools.extract",
    ]
    fetch = spans()[4].attributes
    assert (fetch["url.full"], fetch["http.response.status_code"]) == (TIDES, 200)


def test_a_batchs_spans_are_too(spans):
    web = FakeWeb({TIDES: "High water."}).client()
    with trace.get_tracer("app").start_as_current_span("job"):
        list(web.fetch_many([TIDES, f"{TIDES}?page=2"]))
    assert tree(spans()).count("-web_tools.fetch") == 2


def test_only_a_failed_attempt_is_an_error(spans):
    chain = [provider("a", AuthError("No.")), provider("b", HANG, hedge_after=0.01), provider("c")]
    WebClient(search=chain).search("q")
    seen = [(span.attributes.get("web_tools.outcome"), span.status.is_ok) for span in spans()]
    assert seen == [(None, True), ("auth", False), ("cancelled", True), ("ok", True)]
    assert spans()[1].attributes["error.type"] == "auth"


def test_no_span_holds_a_key_a_query_or_a_message(spans):
    refusing = provider("p", AuthError("s3cret-key is wrong."), api_key="s3cret-key")
    tools = WebTools(FakeWeb({TIDES: "Text."}).client(search=refusing))
    tools.search.call("a s3cret plan")
    for url in (f"{TIDES}?token=s3cret#s3cret", "https://me:s3cret@a.test/"):
        tools.fetch.call(url)
    errors = [s.attributes.get("error.type") for s in spans() if s.name == "web_tools.tool"]
    assert errors == ["auth", None, "invalid_url"]
    assert "s3cret" not in "".join(span.to_json() for span in spans())


def test_opentelemetry_is_never_imported():
    script = (
        "import sys; from web_tools.testing import FakeWeb; from web_tools.tools import WebTools;"
        f"web = FakeWeb({{'{TIDES}': 'Text.'}}).client();"
        "assert not WebTools(web, read=1).search.call('q').is_error;"
        "assert 'opentelemetry' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("given", "logged"),
    [
        ("/a?page=2&lang=de#top", "/a?page=2&lang=de"),
        ("/a?page=2&api_key=abc&code=77", "/a?page=2&api_key=***&code=***"),
        ("/a?X-Amz-Signature=f0&k=9f8e7d6c5b", "/a?X-Amz-Signature=***&k=***"),
        ("/a?9f8e7d6c5b4a", "/a?***"),
        ("/a;jsessionid=F0?x=1", "/a;jsessionid=***?x=1"),
        ("/a;v=1?token=abc", "/a;v=1?token=***"),
        ("/a?to=b?token=abc", "/a?to=b?token=***"),
    ],
)
def test_a_record_has_the_url_less_its_secrets(caplog, given, logged):
    url = f"https://a.test{given}"
    with pytest.raises(WebError):
        FakeWeb({url: NetworkError("Down.")}).client().fetch(url)
    [record] = caplog.records
    assert (record.levelname, record.url) == ("WARNING", f"https://a.test{logged}")
    assert (record.job, record.provider, record.outcome) == ("fetch", "local", "network")


def test_a_searchs_record_has_the_endpoint(caplog, site):
    caplog.set_level(logging.INFO, "web_tools")
    site.client().search("a private question")
    assert [record.url for record in caplog.records] == [f"{site.server.url}/search"]


def test_a_url_that_is_refused_before_any_attempt_is_logged(caplog):
    with pytest.raises(WebError):
        FakeWeb().client(block_domains=["a.test"]).fetch(f"{TIDES}?token=abc")
    [record] = caplog.records
    assert (record.url, record.outcome) == (f"{TIDES}?token=***", "domain_refused")
