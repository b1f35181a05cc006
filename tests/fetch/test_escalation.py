"""A page that one fetcher cannot read goes to the next, unless no service may hear of it."""

import pytest

from tests.rig.network import PUBLIC, ScriptedNetwork
from tests.rig.scripted import outcomes
from tests.rig.server import Response, hang, redirect, reset
from web_tools import AllFailedError, DomainRefusedError, WebClient, WebError
from web_tools.providers import Firecrawl, Jina, Local

URL = "http://a.test/page"
NAMES = {"wiki.test": ["10.0.0.7"], "mixed.test": [PUBLIC, "10.0.0.7"]}
CHALLENGE = """<title>Just a moment...</title><div id="challenge-error-text">Enable JavaScript and
cookies to continue</div><script src="/cdn-cgi/challenge-platform/h/b/orchestrate/v1"></script>"""
SHELL = """<title>App</title><noscript>You need to enable JavaScript to run this app.</noscript>
<div id="root"></div><script src="/app.js"></script>"""


def scraped(markdown="Rendered", **metadata):
    return {"success": True, "data": {"markdown": markdown, "metadata": metadata}}


class Rig:
    """A site that every name leads to, and two services."""

    def __init__(self, serve):
        self.site, self.service = serve("<p>Read here.</p>"), serve(scraped())
        self.second = serve({"data": {"content": "From the second"}})
        self.network = ScriptedNetwork(self.site, NAMES)
        self.firecrawl = Firecrawl(base_url=self.service.url)
        self.jina = Jina(base_url=self.second.url)

    def client(self, *chain, **settings):
        return WebClient(fetch=chain or ["local", self.firecrawl], network=self.network, **settings)


@pytest.fixture
def rig(serve):
    return Rig(serve)


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (Response("<p>Forbidden</p>", 403), "blocked"),
        (Response(CHALLENGE, 403), "blocked"),
        (SHELL, "needs_javascript"),
        (
            Response(b"\x89PNG\r\n\x1a\n\0\0", 200, {"content-type": "image/png"}),
            "unsupported_type",
        ),
        (reset, "network"),
        (hang, "timeout"),
    ],
)
def test_a_page_that_cannot_be_read_here_goes_to_the_next(answer, outcome, rig):
    rig.site.default = answer
    page = rig.client(fetch_timeout=0.2 if answer is hang else 30).fetch(URL)
    assert (page.markdown, page.provider, outcomes(page)) == (
        "Rendered",
        "firecrawl",
        [outcome, "ok"],
    )


@pytest.mark.parametrize("status", [200, 401, 404, 410, 500])
def test_a_status_that_is_a_fact_about_the_page_does_not(status, rig):
    rig.site.default = Response("<p>The site's own words.</p>", status)
    assert rig.client().fetch(URL).status == status
    assert not rig.service.requests


def test_nor_does_a_404_that_needs_javascript_or_that_a_service_reports(rig):
    rig.site.default = Response(SHELL, 404)
    assert status_of(rig.client()) == 404
    assert not rig.service.requests
    rig.service.default = scraped("", statusCode=404)
    assert status_of(rig.client(rig.firecrawl, rig.jina)) == 404
    assert not rig.second.requests


def status_of(web):
    try:
        return web.fetch(URL).status
    except WebError as error:
        return error.status


@pytest.mark.parametrize("url", ["http://wiki.test/", "http://mixed.test/", "http://wiki.corp/"])
@pytest.mark.parametrize("order", ["local first", "service first", "service only"])
def test_a_refused_url_reaches_nobody(url, order, rig):
    chains = {"service first": [rig.firecrawl, "local"], "service only": [rig.firecrawl]}
    with pytest.raises(WebError):
        rig.client(*chains.get(order, [])).fetch(url)
    assert not rig.network.dials


def test_nor_does_a_url_that_redirects_to_a_refused_one(rig):
    rig.site.default = redirect("http://wiki.test/")
    with pytest.raises(WebError, match="private"):
        rig.client().fetch(URL)
    assert not rig.service.requests


@pytest.mark.parametrize("service_first", [False, True])
@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("http://wiki.test/", Local()),
        (URL, Local(cookies={"http://a.test": {"session": "s3cret"}})),
        (URL, Local(headers={"http://a.test": {"X-Key": "s3cret"}})),
    ],
)
def test_a_private_or_signed_in_page_stays_here(url, local, service_first, rig):
    rig.site.default = Response("<p>Forbidden</p>", 403)
    chain = [rig.firecrawl, local] if service_first else [local, rig.firecrawl]
    page = rig.client(*chain, allow_networks=["10.0.0.0/8"]).fetch(url)
    assert (page.status, sorted(outcomes(page))) == (403, ["blocked", "skipped"])
    assert not rig.service.requests


def test_with_only_services_this_process_never_connects_to_the_target(rig):
    rig.service.default = Response({"error": "No credits"}, 402)
    web = rig.client(rig.firecrawl, rig.jina)
    assert outcomes(web.fetch(URL)) == ["quota", "ok"]
    assert outcomes(web.fetch(f"{URL}2")) == ["skipped", "ok"]
    assert {port for _, port in rig.network.dials} == {rig.service.port, rig.second.port}
    assert not rig.site.requests


def test_one_unreadable_page_does_not_rest_a_service(rig):
    rig.service.default = Response({"success": False, "code": "UNSUPPORTED_SITE"}, 403)
    web = rig.client(rig.firecrawl, rig.jina)
    assert [outcomes(web.fetch(f"{URL}{n}")) for n in range(2)] == [["blocked", "ok"]] * 2


def test_when_nobody_does_better_the_sites_own_answer_or_every_cause_is_given(rig):
    rig.service.default = Response({"error": "No credits"}, 402)
    rig.site.default = Response("<p>Forbidden</p>", 403)
    page = rig.client().fetch(URL)
    assert (page.status, outcomes(page)) == (403, ["blocked", "quota"])
    rig.site.default = SHELL
    with pytest.raises(AllFailedError) as caught:
        rig.client().fetch(URL)
    assert outcomes(caught.value) == ["needs_javascript", "quota"]


def test_a_service_cannot_bring_in_a_blocked_domain(rig):
    rig.service.default = scraped(url="http://b.test/")
    with pytest.raises(DomainRefusedError):
        rig.client(rig.firecrawl, rig.jina, block_domains=["b.test"]).fetch(URL)
    assert not rig.second.requests


def test_a_services_page_obeys_the_clients_settings(rig):
    rig.service.default = scraped("[Text](https://b.test/)![picture](https://b.test/p.png)\x1b")
    markdown = rig.client(rig.firecrawl, links=False).fetch(URL).markdown
    assert markdown.startswith("Text")
    assert "b.test" not in markdown
    assert "\x1b" not in markdown


def test_only_a_services_pages_are_cached(rig):
    remote, local = rig.client(rig.firecrawl), rig.client("local")
    trails = [outcomes(remote.fetch(URL, fresh=fresh)) for fresh in (False, False, True)]
    assert trails == [["ok"], ["cached"], ["ok"]]
    assert [outcomes(local.fetch(URL)) for _ in range(2)] == [["ok"], ["ok"]]
