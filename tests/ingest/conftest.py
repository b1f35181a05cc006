import pytest

from web_tools import WebClient


@pytest.fixture
def web():
    with WebClient(allow_networks=["127.0.0.0/8"]) as client:
        yield client


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr("web_tools.ingest.hosts._FIRST_PAUSE", 0.001)
