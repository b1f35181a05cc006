"""SearXNG's stand-in behind a real nginx, guarded as its owners guard it."""

import base64
import contextlib
import hashlib
import shutil
import socket
import subprocess

import pytest

from tests.providers.calls import failure, search
from tests.rig import tripwire
from tests.rig.standins import SERVICES
from tests.rig.waiting import wait_until
from web_tools import WebClient
from web_tools.providers import SearXNG

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")

CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t;
    server { listen 127.0.0.1:PORT; GATE }
}
"""
OPEN = "location / { proxy_pass UPSTREAM; }"


class Nginx:
    def __init__(self, folder, gate, upstream):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        tripwire.open_ports.add(self.port)
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = folder
        config = CONFIG.replace("GATE", gate).replace("PORT", str(self.port))
        (folder / "nginx.conf").write_text(config.replace("UPSTREAM", upstream.url))
        digest = base64.b64encode(hashlib.sha1("pä:ss".encode()).digest())
        (folder / "users").write_bytes(b"me:{SHA}" + digest)

    def start(self):
        self.process = subprocess.Popen([NGINX, "-p", self.folder, "-c", "nginx.conf"])
        wait_until(self._listens)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@pytest.fixture
def nginx(tmp_path_factory, serve):
    with contextlib.ExitStack() as stack:

        def start(gate=OPEN, upstream=None):
            upstream = upstream or serve(SERVICES["searxng"])
            proxy = Nginx(tmp_path_factory.mktemp("nginx"), gate, upstream)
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
