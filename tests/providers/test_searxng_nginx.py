"""SearXNG's stand-in behind a real nginx, guarded as its owners guard it."""

import base64
import contextlib
import hashlib

import pytest

from tests.providers.calls import failure, search
from tests.rig.nginx import Nginx, needs_nginx
from tests.rig.standins import SERVICES
from web_tools import WebClient
from web_tools.providers import SearXNG

pytestmark = needs_nginx

OPEN = "location / { proxy_pass UPSTREAM; }"


@pytest.fixture
def nginx(tmp_path_factory, serve):
    with contextlib.ExitStack() as stack:

        def start(gate=OPEN, upstream=None):
            upstream = upstream or serve(SERVICES["searxng"])
            proxy = Nginx(tmp_path_factory.mktemp("nginx"), gate, upstream)
            digest = base64.b64encode(hashlib.sha1("pä:ss".encode()).digest())
            (proxy.folder / "users").write_bytes(b"me:{SHA}" + digest)
            stack.callback(proxy.stop)
            proxy.start()
            return proxy

        yield start


def test_a_header_key(nginx):
    url = nginx(f'if ($http_x_api_key != "open-sesame") {{ return 403; }} {OPEN}').url
    assert search(SearXNG(base_url=url, headers={"X-API-Key": "open-sesame"}))
    assert "check headers" in str(failure(search, SearXNG(base_url=url)))


def test_basic_auth(nginx):
    url = nginx(f"auth_basic search; auth_basic_user_file users; {OPEN}").url
    assert search(SearXNG(base_url=url, basic_auth=("me", "pä:ss")))
    (attempt,) = search(SearXNG(base_url=url.replace("//", "//me:p%C3%A4%3Ass@"))).attempts
    assert (attempt.endpoint, attempt.credential) == (f"{url}/search", "the base_url setting")
    error = failure(search, SearXNG(base_url=url, basic_auth=("me", "wrong")))
    assert (error.code, error.status) == ("auth", 401)


def test_a_secret_prefix(nginx):
    url = nginx("location /k3y-9f/ { proxy_pass UPSTREAM/; } location / { return 404; }").url
    results = search(SearXNG(base_url=f"{url}/k3y-9f"))
    assert results.attempts[0].endpoint == f"{url}/***/search"
    assert failure(search, SearXNG(base_url=url)).status == 404


@pytest.mark.parametrize(
    ("gate", "method"),
    [
        ("location / { limit_except GET { deny all; } proxy_pass UPSTREAM; }", "GET"),
        (f"if ($request_method != GET) {{ return 405; }} {OPEN}", "GET"),
        (f"if ($arg_format != json) {{ return 403; }} {OPEN}", "POST"),
        ("location = /search { proxy_pass UPSTREAM; } location / { return 444; }", "POST"),
    ],
)
def test_a_gate_that_lets_through_only_a_json_search(gate, method, nginx, serve):
    upstream = serve(SERVICES["searxng"])
    web = WebClient(search=SearXNG(base_url=nginx(gate, upstream).url))
    assert all(web.search(query, time_range="year") for query in ("asyncio", "retries"))
    searches = [request for request in upstream.requests if request.path == "/search"]
    assert [request.method for request in searches] == [method] * (3 if method == "GET" else 2)


def test_sticky_failover(nginx):
    first, second = nginx(), nginx()
    web = WebClient(search=SearXNG(base_urls=[first.url, second.url]), cache_seconds=0)

    def answered_by():
        return web.search("asyncio").attempts[0].endpoint.removesuffix("/search")

    assert answered_by() == first.url
    first.stop()
    assert answered_by() == second.url
    first.start()
    assert answered_by() == second.url
    second.stop()
    assert answered_by() == first.url
    first.stop()
    assert failure(answered_by).code == "network"


def test_a_bad_gateway_is_an_answer_not_a_wire_failure(nginx, serve):
    dead = serve()
    dead.close()
    provider = SearXNG(base_urls=[nginx(upstream=dead).url, nginx().url])
    assert failure(search, provider).status == 502
