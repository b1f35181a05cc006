"""Scans that the tests make, read by the real Tesseract."""

import os
import shutil
import subprocess
import sys
import textwrap

import psutil
import pytest
from click.testing import CliRunner

from langchain_web_tools import WebLoader
from tests.extraction.pdf_tables import rows_of
from tests.extraction.pdfs import column, drawn, scanned
from tests.extraction.test_pdf import pictures
from tests.rig.server import Response
from tests.rig.site import LOOPBACK
from tests.rig.waiting import wait_until
from web_tools import ConfigError, TooLargeError, WebClient, extract
from web_tools.cli import main

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")

TEXT = (
    "The west channel was deepened to four metres during the spring, and the spoil was carried "
    "out to sea by two barges that worked through every tide until the survey boat was content."
)
SMALL = {"pagesize": (300, 90)}


@pytest.fixture(scope="module")
def scan():
    return scanned(drawn([(20, 50, "The harbour closes at noon.", 14)], **SMALL))


@pytest.mark.parametrize("turn", [1.5, 90])
def test_a_scan_is_read_and_marked_however_it_lay(turn):
    rows = [["Date", "Paid in", "Paid out"], ["Monday", "500", ""], ["Tuesday", "", "200"]]
    page = column(textwrap.wrap(TEXT, 60), 20, 170) + [
        (x, 90 - 16 * at, cell)
        for at, row in enumerate(rows)
        for x, cell in zip((20, 120, 220), row, strict=True)
    ]
    read = extract(scanned(drawn(page, pagesize=(320, 200)), turn=turn), ocr=True)
    assert read.markdown.startswith("<!-- page 1 -->\n\n[This page is a scan. Its text was recog")
    assert TEXT in read.markdown
    assert rows_of(read.markdown) == rows
    assert read.notes == {"recognised": "The text on page 1 is from OCR, and may have errors."}


def test_only_the_scanned_pages_are_recognised_though_they_bear_a_stamp():
    pages = [[(20, 50, text, 14)] for text in ("Typed first.", "The harbour closes at noon.")]
    file = scanned(drawn(*pages, **SMALL), pages=[2], stamp="Copy 7")
    assert "page 2. Set ocr=True" in extract(file).notes["scanned"]
    page = extract(file, ocr="eng")
    assert page.markdown.startswith("<!-- page 1 -->\n\nTyped first.\n\n<!-- page 2 -->\n\n[This")
    assert "The harbour closes at noon." in page.markdown
    assert list(page.notes) == ["recognised"]


def test_too_many_scanned_pages_are_refused():
    with pytest.raises(TooLargeError, match="51 scanned pages; the limit for OCR is 50"):
        extract(pictures(*[""] * 51), ocr=True)


def test_a_language_that_is_not_installed_is_named(scan):
    with pytest.raises(ConfigError, match=r"no data for tlh; it has .*eng"):
        extract(scan, ocr=["eng", "tlh"])


@pytest.mark.parametrize("value", [1, "", "de", "../eng", "-l x", [None], {"eng"}])
def test_a_bad_setting_fails_at_construction(value):
    with pytest.raises(ConfigError, match="ocr must be"):
        WebClient(ocr=value)


def test_the_cache_and_the_store_keep_pages_read_with_and_without_ocr_apart(server, tmp_path):
    pages = [[(20, 50, text, 14)] for text in ("Typed first.", "The harbour closes at noon.")]
    file = scanned(drawn(*pages, **SMALL), pages=[2])
    url = server.add("/mixed.pdf", Response(file, headers={"etag": '"1"'}))
    with WebClient(allow_networks=LOOPBACK) as web:
        assert "harbour" not in web.fetch(url).markdown
        assert "harbour" in web.with_options(ocr=True).fetch(url).markdown
        for ocr in (False, True, False):
            [outcome] = web.fetch_many([url], ocr=ocr, store=tmp_path / "pages.db")
            assert ("harbour" in outcome.page.markdown) == ocr


def test_a_crawl_and_a_loader_take_the_setting(scan, server, web):
    url = server.add("/scan.pdf", Response(scan))
    [outcome] = web.crawl(url, ocr=True, robots=False, sitemaps=False)
    assert "closes at noon" in outcome.page.markdown
    [document] = WebLoader(url, client=web, ocr=True).load()
    assert "closes at noon" in document.page_content


@pytest.mark.parametrize("how", [["--ocr"], ["--ocr-language", "eng"], ["--config", "web.toml"]])
def test_the_command_and_the_settings_file(scan, how, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scan.pdf").write_bytes(scan)
    (tmp_path / "web.toml").write_text('ocr = ["eng"]')
    assert "closes at noon" in CliRunner().invoke(main, ["fetch", "scan.pdf", *how]).output


def test_doctor_says_whether_tesseract_is_there(tmp_path, monkeypatch):
    (config := tmp_path / "web.toml").write_text("search = []\nfetch = []")
    doctor = ["doctor", "--config", str(config)]
    assert "Tesseract reads " in CliRunner().invoke(main, doctor).output
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install tesseract-ocr" in (result := CliRunner().invoke(main, doctor)).output
    assert result.exit_code == 0
    config.write_text("search = []\nfetch = []\nocr = true")
    assert CliRunner().invoke(main, doctor).exit_code == 1


@pytest.fixture
def reading(scan, tmp_path):
    """Starts a program that reads a scan, with only `tmp_path` on its PATH."""
    (tmp_path / "scan.pdf").write_bytes(scan)

    def start(timeout=30):
        code = (
            f"import web_tools as w; w.extract(open('scan.pdf','rb').read(), ocr=True, {timeout=})"
        )
        env = os.environ | {"PATH": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-c", code]
        return subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True)

    return start


def test_without_tesseract_the_error_says_how_to_install_it(reading):
    assert "ConfigError: ocr= needs Tesseract" in reading().communicate(timeout=30)[1]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell and process groups")
@pytest.mark.parametrize("ended", ["deadline", "worker", "program"])
def test_tesseract_never_outlives_its_worker(reading, ended, tmp_path):
    (stuck := tmp_path / "tesseract").write_text(
        f'#!/bin/sh\n[ "$1" = --list-langs ] && printf "List\\neng\\n" && exit\n'
        f"echo $$ > pid; exec {shutil.which('sleep')} 60"
    )
    stuck.chmod(0o755)
    program, pid = reading(timeout=4 if ended == "deadline" else 30), tmp_path / "pid"
    wait_until(lambda: pid.exists() and pid.read_text(), 30)
    tesseract = psutil.Process(int(pid.read_text()))
    if ended != "deadline":
        (program if ended == "program" else tesseract.parent()).kill()
    assert ("DeadlineError" in program.communicate(timeout=30)[1]) == (ended == "deadline")
    wait_until(lambda: has_ended(tesseract))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
