import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.rig.server import Response
from tests.rig.site import FACT, long_page, markdown
from web_tools.cli import main

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m"


@pytest.fixture
def run(site, monkeypatch, tmp_path):
    monkeypatch.setenv("SEARXNG_URL", site.server.url)
    monkeypatch.setenv("WEB_TOOLS_ALLOW_NETWORKS", "127.0.0.0/8")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    return lambda *words, **how: CliRunner().invoke(main, words, catch_exceptions=False, **how)


def test_search_writes_results_to_stdout_and_the_trail_to_stderr(run, site):
    result = run("search", "harbour", "tides", "-n", "1", "--time-range", "week")
    assert result.stdout == f"1. Harbour handbook\n   {site.handbook}\n   Berths and rules.\n\n"
    assert "searxng: ok" in result.stderr
    assert site.requests_for("/search")[0].fields["q"] == "harbour tides"


def test_search_reads_and_writes_json(run):
    data = json.loads(run("search", "keeper's boat", "--json", "--read").stdout)
    assert FACT in data["results"][0]["passages"]
    assert data["attempts"][0]["outcome"] == "ok"


def test_exit_statuses(run, site):
    site.finds()
    assert run("search", "nothing").exit_code == 0
    site.server.add("/search", Response(status=403))
    refused = run("search", "anything")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "search.formats" in refused.stderr
    assert run("search", "x", "--search", "bravo").exit_code == 2
    assert run("fetch").exit_code == 2
    assert run("fetch", site.tides).exit_code == 0
    assert run("fetch", site.missing).exit_code == 1
    assert run("fetch", site.tides, site.missing).exit_code == 3


def test_fetch_writes_the_markdown_alone(run, site):
    result = run("fetch", site.tides)
    assert (result.stdout, result.stderr) == ("# Tides\n\nThe keeper posts the tides daily.\n", "")


def test_fetch_answers_a_query_from_a_url_or_a_file(run, site, tmp_path):
    (tmp_path / "handbook.md").write_text(long_page())
    for source in (site.handbook, "handbook.md"):
        text = run("fetch", source, "--query", "keeper's boat", "--max-chars", "300").stdout
        assert FACT in text
        assert len(text) <= 301


def test_a_missing_file_is_not_taken_for_a_host(run):
    result = run("fetch", "report.pdf")
    assert (result.exit_code, result.stderr) == (
        1,
        "error: report.pdf: It cannot be read: No such file or directory.\n",
    )


def test_a_url_list_goes_on_past_a_bad_line(run, site):
    listed = f"\ufeffName;URL\r\nTides;{site.tides}\r\n\r\nTypo;htp://x\r\nGone;{site.missing}\r\n"
    result = run("fetch", "--input", "-", "--json", input=listed.encode())
    rows = {row["url"]: row for row in map(json.loads, result.stdout.splitlines())}
    assert (rows[site.tides]["title"], rows[site.missing]["status"]) == ("Tides", 404)
    assert "line 4" in result.stderr
    assert result.exit_code == 3


def test_a_crawl_writes_safely_named_files_or_json_lines(run, site, tmp_path):
    paths = ["/docs/A", "/docs/a", "/docs/%2e%2e%2f%2e%2e%2fout", "/docs/" + "x" * 500]
    for number, path in enumerate(paths):
        site.server.add(path, markdown(f'# Page {number}: "quoted"\n\nText.'))
    links = "".join(f"[link]({site.server.url}{path})\n\n" for path in paths)
    start = site.server.add("/docs/", markdown(links))
    result = run("crawl", start, "-o", "pages")
    files = sorted((tmp_path / "pages").iterdir())
    assert (result.exit_code, len(files), result.stdout) == (0, 5, "")
    assert "5 pages read" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["pages"]
    assert any('title: "Page 0: \\"quoted\\""\n---\n' in file.read_text() for file in files)
    limited = run("crawl", start, "--max-pages", "2", "-o", "pages.jsonl")
    assert len((tmp_path / "pages.jsonl").read_text().splitlines()) == 2
    assert "max_pages limit" in limited.stderr


@pytest.mark.parametrize("extra", [(), ("--json",)])
def test_the_web_sends_no_escape_sequence_to_a_terminal(run, site, extra):
    page = site.server.add("/evil", markdown(f"# {ESCAPES}Title\n\n{ESCAPES}Text"))
    site.finds({"url": page, "title": ESCAPES + "T", "content": ESCAPES}, answers=[ESCAPES + "A"])
    for words in (("search", "text", "--read"), ("fetch", page, f"{site.missing}{ESCAPES}")):
        output = run(*words, *extra, color=True).output
        assert "Text" in output
        assert not any(mark in output for mark in ("\x1b]", "\x07", "\x1b[2J", "\x9b"))


def test_colour_is_for_terminals_that_want_it(run, site, monkeypatch):
    assert "\x1b[" in run("fetch", site.tides, color=True).stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in run("fetch", site.tides, color=True).stdout


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "big.md").write_text(long_page(2000))
    command = [sys.executable, "-m", "web_tools.cli", "fetch", *[tmp_path / "big.md"] * 2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait(30)) == (b"", 0)


class TestDoctor:
    def test_it_shows_the_chain_and_why(self, run, site):
        result = run("doctor", "--url", site.tides)
        assert "searxng  ($SEARXNG_URL is set)" in result.stdout
        assert "3 results" in result.stdout
        assert result.exit_code == 0

    def test_it_names_keys_and_cures_and_spends_only_when_asked(
        self, run, site, tmp_path, monkeypatch
    ):
        monkeypatch.setenv("BRAVE_API_KEY", "hunter2")
        monkeypatch.setenv("TAVILY_API_KEY", "hunter3")
        (tmp_path / "web.toml").write_text(
            f'search = ["brave", "serper"]\nfetch = []\n'
            f'providers.brave.base_url = "{site.server.url}"'
        )
        result = run("doctor", "--config", "web.toml")
        assert "$BRAVE_API_KEY, for brave" in result.stdout
        assert "$TAVILY_API_KEY, unused" in result.stdout
        assert "Set SERPER_API_KEY" in result.stdout
        assert "hunter" not in result.output
        assert (result.exit_code, site.server.requests) == (1, [])
        spent = json.loads(run("doctor", "--config", "web.toml", "--spend", "--json").stdout)
        assert [probe["outcome"] for probe in spent["probes"]] == ["provider_error", "missing_key"]
