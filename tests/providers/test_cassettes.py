import pytest

from cassettes import CassetteMissError, cassette
from cassettes.cases import QUERY
from tests.rig.standins import KEY
from tests.rig.standins.engines import anysearch_quota
from web_tools import AllFailedError, WebClient
from web_tools.providers import Brave


def test_the_default_client_replays_whatever_the_environment_holds(monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", "a-key-of-the-user")
    monkeypatch.setenv("https_proxy", "http://proxy.test:3128")
    with cassette("agent") as network:
        web = WebClient(network=network)
        results = web.search(QUERY)
        assert results.provider == "exa"
        assert web.fetch(results[0].url).markdown


def test_a_miss_fails_although_failover_went_on_to_an_answer():
    with pytest.raises(CassetteMissError, match="keenable"), cassette("agent") as network:
        assert WebClient(search=["keenable", "exa"], network=network).search(QUERY)


def test_another_body_is_a_miss():
    with pytest.raises(CassetteMissError, match="other words"), cassette("agent") as network:
        WebClient(network=network).search("other words")


def test_a_recording_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    with cassette(tmp_path / "tape", "standins") as internet, pytest.raises(AllFailedError):
        internet.hosts["api.anysearch.com"] = anysearch_quota()
        internet.hosts["api.search.brave.com"] = {"error": {"code": "NO", "detail": f"bad {KEY}"}}
        WebClient(search=["anysearch", Brave(api_key=KEY)], network=internet).search(QUERY)
    text = (tmp_path / "tape.yaml").read_text()
    assert "password=SCRUBBED" in text
    assert "bad SCRUBBED" in text
    assert "MARKER" not in text
    assert KEY not in text
