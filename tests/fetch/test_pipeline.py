"""A fetch, a tool, a batch and a crawl get a page in one way."""

from dataclasses import dataclass, field

import pytest

from tests.rig.network import ScriptedNetwork
from tests.rig.scripted import outcomes
from tests.rig.server import Response, in_turn, redirect, reset
from tests.rig.site import LOOPBACK, markdown
from tests.rig.sites import html, paths
from web_tools import AddressRefusedError, Page, RateLimitError, WebClient
from web_tools.providers import FetchProvider, Local
from web_tools.tools import WebTools

URL = "http://a.test/page"
WAYS = {
    "fetch": lambda web, url: web.fetch(url).markdown,
    "tool": lambda web, url: WebTools(web).fetch.call(url).text,
    "batch": lambda web, url: next(web.fetch_many(url)).page.markdown,
    "crawl": lambda web, url: next(web.crawl(url)).page.markdown,
}


@dataclass(frozen=True, kw_only=True)
class Counting(FetchProvider):
    name = "counting"
    asked: list = field(default_factory=list, metadata={"unchecked": True})

    async def fetch(self, request, http):
        self.asked.append(request.url)
        return Page(url=request.url, markdown=f"[Rendered]({request.url}) {request.url}")


class Here(Counting):
    name = "here"
    runs_here = True


class Paid(Counting):
    name = "paid"
    charges = True


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("fault", [Response(status=429), Response(status=503), reset])
def test_a_passing_fault_is_retried_in_every_way(web, server, short_pauses, way, fault):
    assert "Arrived" in WAYS[way](web, server.add("/a", in_turn(fault, markdown("Arrived."))))


@pytest.mark.parametrize("fault", [Response(status=429), reset])
def test_so_is_one_of_robots_txt_or_a_sitemap(web, server, short_pauses, fault):
    server.add("/robots.txt", in_turn(fault, b"Sitemap: /map"))
    server.add("/map", in_turn(fault, server.add("/b", html("b")).encode()))
    assert [o.page.title for o in web.crawl(server.add("/", html("a")))] == ["a", "b"]


def test_a_single_fetch_begins_no_wait_past_its_deadline(web, server):
    page = web.fetch(server.add("/", Response("<p>Later.</p>", 429, {"retry-after": "60"})))
    assert (page.status, page.markdown, len(server.requests)) == (429, "Later.", 1)


def test_a_single_fetch_asks_a_busy_site_only_once_more(web, server, short_pauses):
    page = web.fetch(server.add("/", Response("<p>Later.</p>", 503)))
    assert (page.status, page.markdown, len(server.requests)) == (503, "Later.", 2)


def test_a_redirect_is_no_further_try(web, server):
    server.add("/b", markdown("Arrived."))
    assert web.fetch(server.add("/a", redirect("/b"))).attempts[0].tries == 1


def test_a_repeated_url_spends_a_services_quota_once(server):
    service = Counting()
    web = WebClient(fetch=service, network=ScriptedNetwork(server))
    assert all(o.page for o in web.fetch_many([URL] * 20))
    assert outcomes(next(web.fetch_many(URL)).page) == outcomes(web.fetch(URL)) == ["cached"]
    assert service.asked == [URL]


def test_the_cache_keeps_each_set_of_options_apart(server):
    web = WebClient(fetch=Counting(), network=ScriptedNetwork(server))
    texts = [next(web.fetch_many(URL, links=links)).page.markdown for links in (False, True, False)]
    assert ["](" in text for text in texts] == [False, True, False]


def test_any_fetcher_that_runs_here_gets_opened_networks_and_is_not_cached(server):
    web = WebClient(fetch=["local", Here()], allow_networks=LOOPBACK)
    url = server.add("/", Response(status=403))
    assert [outcomes(web.fetch(url)) for _ in range(2)] == [["blocked", "ok"]] * 2


def test_but_it_gets_no_url_that_the_guard_refuses(server):
    here = Here()
    with pytest.raises(AddressRefusedError):
        WebClient(fetch=here, network=ScriptedNetwork(server, {"a.test": ["10.0.0.7"]})).fetch(URL)
    assert here.asked == []


def test_a_fetcher_that_runs_no_scripts_is_not_asked_for_a_shell(server):
    web = WebClient(fetch=[Local(), Local(user_agent="other"), Here()], allow_networks=LOOPBACK)
    page = web.fetch(server.add("/", '<div id="root"></div><script src="/app.js"></script>'))
    assert outcomes(page) == ["needs_javascript", "skipped", "ok"]


def test_pacing_hands_no_page_to_a_fetcher_that_charges(server):
    free, paid = Counting(rate_limit=(1, 0.2), timeout=0.05), Paid()
    web = WebClient(fetch=[free, paid], network=ScriptedNetwork(server))
    assert all(o.page for o in web.fetch_many([f"{URL}{number}" for number in range(3)]))
    web = WebClient(fetch=[Counting(rate_limit=(1, 60)), paid], network=ScriptedNetwork(server))
    web.fetch(URL)
    with pytest.raises(RateLimitError):
        web.fetch(f"{URL}2")
    assert paid.asked == []


def test_a_made_up_url_goes_to_no_service(server):
    service = Counting()
    server.default = Response(status=403)
    web = WebClient(fetch=["local", service], network=ScriptedNetwork(server))
    urls = [f"{URL}{number}" for number in range(3)]
    assert all(o.page for o in web.fetch_many(urls))
    assert (sorted(service.asked), len(server.requests) - len(paths(server))) == (urls, 1)
