import pytest

from web_tools import ConfigError, WebClient


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **overrides):
        (tmp_path / "web.toml").write_text(text, encoding=encoding, newline="\r\n")
        return WebClient.from_file(tmp_path / "web.toml", **overrides)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_describes_the_client_and_each_provider(load, site, monkeypatch, encoding):
    monkeypatch.setenv("GATE", "hunter2")
    web = load(
        f"""
        search = ["SearXNG", "duckduckgo"]
        allow_networks = ["127.0.0.0/8"]
        max_snippet_chars = 7

        [providers.searxng]
        base_urls = ["{site.server.url}"]
        headers = {{ X-Gate = {{ env = "GATE" }} }}

        [providers.local]
        user_agent = "docs-bot"
        """,
        encoding,
    )
    assert web.search("tides", read=1)[0].snippet == "Berths…"
    searched, fetched = site.server.requests
    assert (searched.headers["x-gate"], fetched.headers["user-agent"]) == ("hunter2", "docs-bot")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("serch = []", "Did you mean 'search'"),
        ('search = ["bravo"]', "Did you mean 'brave'"),
        ("[providers.searx]", "Did you mean 'searxng'"),
        ("[providers.exa]\ntimout = 3", r"\[providers.exa\].*Did you mean 'timeout'"),
        ('[providers.exa]\napi_key = "hunter2"', "api_key_env"),
        ("[providers.searxng]", "is in no chain"),
        ('fetch_timeout = "soon"', "fetch_timeout: Expected `float`"),
        ('max_chars = { env = "UNSET_NAME" }', "UNSET_NAME is not set"),
        ("search = [", r"web\.toml"),
        ("providers = 3", "providers: Expected `object`"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(ConfigError, match=message) as caught:
        load(text)
    assert "hunter2" not in str(caught.value)


def test_overrides_win_and_still_get_the_files_provider_settings(load):
    web = load('search = ["brave", "exa"]\nproviders.exa.timeout = 3', search="exa")
    assert [(provider.name, provider.timeout) for provider in web.settings.searchers] == [
        ("exa", 3)
    ]


def test_the_library_reads_no_file_unless_it_is_named(tmp_path, monkeypatch):
    (tmp_path / "web.toml").write_text("fetch = []")
    monkeypatch.setenv("WEB_TOOLS_CONFIG", str(tmp_path / "web.toml"))
    assert WebClient().can_fetch


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    (tmp_path / "web.toml").write_text("fetch = []")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert not WebClient.from_file("~/web.toml").can_fetch
