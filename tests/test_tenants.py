"""`with_options`, and key functions that give each caller another key."""

import asyncio
import gc
import pickle
import threading
from contextvars import ContextVar

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rig.network import ScriptedNetwork
from tests.rig.scripted import outcomes, provider
from tests.rig.server import Response, redirect
from tests.rig.site import LOOPBACK, markdown
from web_tools import (
    ConfigError,
    DeadlineError,
    DomainRefusedError,
    Page,
    PaidLimitError,
    SearchResult,
    SearchResults,
    WebClient,
)
from web_tools.providers import FetchProvider, Local, SearchProvider

tenant = ContextVar("tenant", default="nobody")
REFUSALS = {"bad": 401, "spent": 402, "hasty": 429}


class Echo(SearchProvider, FetchProvider):
    """Its answers say which key they were made with."""

    name = "echo"

    async def search(self, query, http):
        reply = await http.get(self.url("/"), headers={"x-user": http.key})
        return SearchResults([SearchResult(f"https://{d}.test/", title=reply.text) for d in "ab"])

    async def fetch(self, request, http):
        reply = await http.get(self.url("/"), headers={"x-user": http.key})
        return Page(url=request.url, markdown=reply.text)


@pytest.fixture
def service(serve):
    def answer(request):
        key = request.headers["x-user"]
        return Response(str(key).encode(), REFUSALS.get(key, 200))

    return serve(answer)


def keys_sent(service):
    return [request.headers["x-user"] for request in service.requests]


def echo(service, key="own", **settings):
    return Echo(base_url=service.url, api_key=key, **settings)


@pytest.fixture(params=["with_options", "a new provider", "a key function"])
def tenants(request, service):
    """Gives a function from a key to a client that uses it, in each way that there is."""

    def make(*fallbacks):
        own = echo(service, tenant.get if request.param == "a key function" else "own")
        web = WebClient(search=[own, *fallbacks], fetch=own, network=ScriptedNetwork(service))
        providers = {}

        def client_for(key):
            tenant.set(key)
            if request.param == "with_options":
                return web.with_options(api_keys={"echo": key})
            if request.param == "a new provider":
                new = echo(service, key)
                derived = web.with_options(search=[new, *fallbacks], fetch=new)
                return providers.setdefault(key, derived)
            return web

        return client_for

    return make


def test_answers_are_cached_for_their_own_key_alone(tenants, service):
    client_for = tenants()
    for key in ("ann", "ann", "bob", "bob"):
        assert client_for(key).search("q")[0].title == key
        assert client_for(key).fetch("http://a.test/").markdown == key
    assert keys_sent(service) == ["ann", "ann", "bob", "bob"]
    assert len({request.client_port for request in service.requests}) == 1


async def test_calls_in_flight_are_not_shared_between_keys(tenants):
    client_for = tenants()

    async def title(key):
        return (await client_for(key).asearch("q"))[0].title

    assert await asyncio.gather(title("ann"), title("bob")) == ["ann", "bob"]


@pytest.mark.parametrize("key", REFUSALS)
def test_a_refused_key_starts_a_cooldown_for_that_key_alone(tenants, service, key):
    client_for = tenants(provider("free"))
    assert client_for(key).search("one").provider == "free"
    assert outcomes(client_for("ann").search("two")) == ["ok"]
    assert outcomes(client_for(key).search("three")) == ["skipped", "ok"]
    assert keys_sent(service) == [key, "ann"]


def test_an_outage_is_known_to_every_tenant():
    web = WebClient(search=[provider("down", DeadlineError("No.")), provider("free")])
    web.with_options(api_keys={"down": "ann"}).search("q")
    assert outcomes(web.with_options(api_keys={"down": "bob"}).search("q")) == ["skipped", "ok"]


def test_a_key_function_that_hangs_is_no_outage(service):
    web = WebClient(search=[echo(service, timeout=0.3), provider("free")])
    released = threading.Event()
    assert web.with_options(api_keys={"echo": released.wait}).search("q").provider == "free"
    released.set()
    assert web.search("q").provider == "echo"


def test_pacing_is_shared():
    web = WebClient(search=[provider("paced", rate_limit=(1, 60)), provider("free")])
    first, second = (web.with_options(language=tag).search("q") for tag in ("de", "fr"))
    assert (first.provider, second.provider) == ("paced", "free")


def test_cookies_stay_with_their_tenant(server):
    url = server.add("/me", lambda request: markdown(f"Hello, {request.headers['cookie']}."))
    web = WebClient(allow_networks=LOOPBACK)
    ann = web.with_options(fetch=Local(cookies={server.url: {"name": "ann"}}))
    assert [each.fetch(url).markdown.strip() for each in (ann, web)] == [
        "Hello, name=ann.",
        "Hello, None.",
    ]


def test_closing_or_dropping_a_client_leaves_the_others_their_connections(site):
    web = site.client()
    ann, bob = web.with_options(), web.with_options()
    with ann:
        ann.fetch(site.tides)
    del web, ann
    gc.collect()
    bob.fetch(site.tides)
    assert len({request.client_port for request in site.server.requests}) == 1


def test_a_pickled_tenant_keeps_its_keys_and_limits(service):
    web = WebClient(search=echo(service), block_domains=["a.test"])
    ann = pickle.loads(pickle.dumps(web.with_options(api_keys={"echo": "ann"}, max_paid_calls=1)))
    assert [(row.url, row.title) for row in ann.search("q")] == [("https://b.test/", "ann")]
    with pytest.raises(PaidLimitError):
        ann.search("another")


class TestDomains:
    def test_they_bind_cached_answers_and_redirects(self, service):
        service.add("/away", redirect("http://b.test/"))
        web = WebClient(search=echo(service), network=ScriptedNetwork(service))
        narrow = web.with_options(block_domains=["b.test"])
        assert [len(each.search("q")) for each in (web, narrow, web)] == [2, 1, 2]
        assert web.fetch("http://a.test/away").ok
        with pytest.raises(DomainRefusedError):
            narrow.fetch("http://a.test/away")

    names = st.lists(st.sampled_from(["test", "a.test", "x.a.test", "b.test"]), max_size=2)
    lists = st.fixed_dictionaries(
        {"allow_domains": st.none() | names, "block_domains": st.none() | names}
    )

    @given(lists, lists)
    def test_a_derived_client_admits_what_both_lists_do(self, own, more):
        def admitted(make, lists):
            try:
                policy = make(**lists).settings.guard.domains
            except ConfigError:
                return set()
            return set(filter(policy.admits, ["test", "a.test", "x.a.test", "b.test", "c.org"]))

        if parents := admitted(WebClient, own):
            both = parents & admitted(WebClient, more)
            assert admitted(WebClient(**own).with_options, more) == both


class TestPaidCalls:
    def test_at_the_limit_a_free_provider_answers(self, service):
        web = WebClient(search=[echo(service), provider("free")], max_paid_calls=1)
        trails = [outcomes(web.search(query)) for query in ("one", "one", "two")]
        assert trails == [["ok"], ["cached"], ["paid_limit", "ok"]]
        assert len(service.requests) == 1

    async def test_calls_made_together_keep_to_it(self, service):
        own = echo(service)
        web = WebClient(search=own, fetch=own, network=ScriptedNetwork(service), max_paid_calls=3)
        calls = [web.asearch(f"q{n}") for n in range(4)]
        calls += [web.afetch(f"http://a.test/{n}") for n in range(4)]
        ends = await asyncio.gather(*calls, return_exceptions=True)
        assert sum(isinstance(end, PaidLimitError) for end in ends) == 5
        assert len(service.requests) == 3

    @pytest.mark.parametrize("wider", [None, 100])
    def test_a_tenants_calls_count_against_its_parent(self, service, wider):
        web = WebClient(search=[echo(service), echo(service, "spare")], max_paid_calls=2)
        ann, bob = web.with_options(max_paid_calls=1), web.with_options(max_paid_calls=wider)
        for client in (ann, bob):
            client.search(f"first {id(client)}")
            with pytest.raises(PaidLimitError, match="max_paid_calls"):
                client.search("second")
        assert len(service.requests) == 2


def test_the_language_is_a_default():
    own = provider("p")
    german = WebClient(search=own).with_options(language="de")
    german.search("q")
    german.search("q", language="fr")
    assert [query.language for query in own.queries] == ["de", "fr"]


def test_the_environment_is_not_read_again(monkeypatch):
    web = WebClient()
    monkeypatch.setenv("WEB_TOOLS_SEARCH", "brave")
    monkeypatch.setenv("WEB_TOOLS_ALLOW_NETWORKS", "10.0.0.0/8")
    derived = web.with_options(links=False).settings
    assert (derived.searchers, derived.guard) == (web.settings.searchers, web.settings.guard)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"api_key": "s3cret"}, "Did you mean 'api_keys'"),
        ({"api_keys": "s3cret"}, "must map"),
        ({"api_keys": {"s3cret": "exa"}}, "Choose from: exa"),
        ({"api_keys": {"brave": "s3cret"}}, "not in this client's chains"),
        ({"api_keys": {"exa": " "}}, "exa needs a key"),
        ({"api_keys": {"exa": None}}, "exa needs a key"),
        ({"allow_networks": ["10.0.0.0/8"]}, "new WebClient"),
        ({"allow_domains": ["b.test"]}, "can only narrow"),
        ({"language": "German"}, "language code"),
        ({"max_paid_calls": -1}, "max_paid_calls"),
    ],
)
def test_a_bad_option_fails_at_once(options, message):
    with pytest.raises(ConfigError, match=message) as caught:
        WebClient(allow_domains=["a.test"]).with_options(**options)
    assert "s3cret" not in str(caught.value)
