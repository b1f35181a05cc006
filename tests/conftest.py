import os
import re
import signal
import sys

import pytest
from hypothesis import settings

from tests.rig import tripwire
from tests.rig.server import Server
from tests.rig.site import LOOPBACK, Site
from web_tools import WebClient

# Hundreds of tests start a process, and each would compile the whole library again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
tripwire.install()
# A background job starts with Ctrl-C ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_OUTSIDE_SETTINGS = re.compile(
    r".*_proxy|.*_api_key|web_tools_(?!shared|record).*|searx.*|degoog.*|lang(smith|chain)_.*",
    re.IGNORECASE,
)


@pytest.fixture(autouse=True)
def _sealed(monkeypatch):
    """No test sees this machine's keys or proxies, and none reaches past its own servers."""
    for name in filter(_OUTSIDE_SETTINGS.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    yield
    trips, tripwire.trips[:] = list(tripwire.trips), []
    assert not trips


@pytest.fixture
def serve():
    """Starts loopback servers, and stops them after the test."""
    servers = []

    def start(default=None, **options):
        servers.append(Server(default, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def site(server):
    return Site(server)


@pytest.fixture
def web():
    with WebClient(allow_networks=LOOPBACK) as client:
        yield client


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr("web_tools.fetch.hosts._FIRST_PAUSE", 0.001)


@pytest.fixture
def quick_progress(monkeypatch):
    monkeypatch.setattr("web_tools._runtime.progress._SECONDS_BETWEEN_REPORTS", 0.02)
