import json
import re
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.rig.server import Response, hang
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


@pytest.mark.parametrize("name", ["report.pdf", "docs/report.pdf", "notes", "cv.docx", "."])
def test_a_missing_file_is_not_taken_for_a_host(run, name):
    result = run("fetch", name)
    assert result.exit_code == 1
    assert result.stderr.startswith(f"error: {name}: The file cannot be read: ")
    assert run("crawl", name).exit_code == 2


def test_a_page_can_come_on_stdin(run):
    assert run("fetch", "-", input="<html><h1>Tides</h1><p>Daily.</p>").stdout.endswith("Daily.\n")


@pytest.mark.parametrize(
    ("words", "query", "pages"),
    [("--read tides", "tides", 3), ("--read 2024 tides", "2024 tides", 3), ("--read 1 x", "x", 1)],
)
def test_read_takes_no_word_of_the_query(run, site, words, query, pages):
    run("search", *words.split())
    assert site.requests_for("/search")[0].fields["q"] == query
    assert len(site.server.requests) == 1 + pages


def test_output_goes_where_its_name_suggests(run, site, tmp_path):
    text = run("fetch", site.tides, "-o", "-").stdout
    run("fetch", site.tides, "-o", "new/tides.md")
    run("fetch", site.missing, "-o", "new/tides.md")
    assert (tmp_path / "new/tides.md").read_text() == text != ""
    assert run("fetch", site.tides, "-o", "tides.json").exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_output_never_replaces_an_input(run, site, tmp_path):
    (tmp_path / "urls.txt").write_text(site.tides)
    assert run("fetch", "-i", "urls.txt", "-o", "./urls.txt").exit_code == 2
    assert run("fetch", "urls.txt", "--json", "-o", "urls.txt").exit_code == 2
    assert (tmp_path / "urls.txt").read_text() == site.tides


def test_a_cut_is_reported_and_the_flag_wins_over_the_file(run, site, tmp_path):
    (tmp_path / "web.toml").write_text("max_chars = 10")
    result = run("fetch", site.handbook, "--config", "web.toml", "--max-chars", "100")
    assert result.stdout == long_page()[:100] + "\n"
    assert "only part of the page" in result.stderr
    run("fetch", site.handbook, "--max-chars", "100", "-o", "pages")
    assert "truncated: true\n" in next((tmp_path / "pages").iterdir()).read_text()


def test_the_summary_counts_files_too_and_each_url_once(run, site):
    assert "1 page read, 1 failed" in run("fetch", site.tides, site.tides, "gone.pdf").stderr


def test_every_command_checks_the_tools_table(run, tmp_path):
    (tmp_path / "web.toml").write_text("tools.maxchars = 900")
    result = run("search", "tides", "--config", "web.toml")
    assert result.exit_code == 2
    assert "web.toml: [tools]" in result.stderr


def test_ctrl_c_keeps_what_was_read_and_says_so(run, site):
    stuck = site.server.add("/stuck", hang)
    command = [sys.executable, "-m", "web_tools.cli", "fetch", "--json", site.tides, stuck]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["url"] == site.tides
        process.send_signal(signal.SIGINT)
        report = process.communicate(timeout=30)[1].decode()
    assert process.returncode == 130
    assert re.fullmatch(r"1 page read, 0 failed, in .* s; not finished.\n", report)


def test_a_url_list_goes_on_past_a_bad_line(run, site):
    listed = f"\ufeffName;URL\r\nTides;{site.tides}\r\n\r\nTypo;htp://x\r\nGone;{site.missing}\r\n"
    result = run("fetch", "--input", "-", "--json", input=listed.encode())
    rows = {row["url"]: row for row in map(json.loads, result.stdout.splitlines())}
    assert (rows[site.tides]["title"], rows[site.missing]["status"]) == ("Tides", 404)
    assert "line 4" in result.stderr
    assert "line 4" in rows["htp://x"]["error"]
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

    def test_it_names_failed_engines(self, run, site):
        site.finds({"url": site.tides}, unresponsive_engines=[["beta", "CAPTCHA"]])
        result = run("doctor", "--url", site.tides)
        assert (result.exit_code, "Engines that failed: beta: CAPTCHA" in result.stdout) == (
            0,
            True,
        )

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
