"""`web-tools crawl -o FOLDER` keeps the folder in step, and touches only its own files."""

import sys

import pytest

from tests.ingest.sync.indexes import crawl_into
from tests.ingest.sync.test_rules import GONE, manual
from tests.ingest.test_crawl import urlset
from tests.rig.server import Response
from tests.rig.sites import html


@pytest.fixture
def files(tmp_path):
    return lambda: {file.name: file.read_bytes() for file in tmp_path.iterdir()}


def file_of(folder, name):
    [file] = folder.glob(f"*-docs-{name}-*.md")
    return file


def test_a_folder_follows_its_site(server, tmp_path, files):
    docs = manual(server)
    for url in (docs, manual(server, "/blog/", "x")):
        assert crawl_into(tmp_path, url).exit_code == 0
    (tmp_path / "my-copy-0123456789ab.md").write_bytes(file_of(tmp_path, "a").read_bytes())
    (tmp_path / "notes-0123456789ab.md").write_bytes(b"\xff mine")
    before, stamp = files(), file_of(tmp_path, "d").stat().st_mtime_ns
    names = {file_of(tmp_path, name).name for name in "ab"}
    server.routes |= {"/docs/a": GONE, "/blog/x": GONE, "/docs/c": Response(status=403)}
    server.add("/docs/b", html("/docs/b", body="<p>More.</p>"))

    dry = crawl_into(tmp_path, docs, "--dry-run")
    assert (dry.stdout, files()) == (f"change {docs}b\nremove {docs}a\n", before)
    assert "0 added, 1 changed, 1 removed, 6 kept, 1 in doubt" in crawl_into(tmp_path, docs).stderr
    assert {name for name, _ in before.items() ^ files().items()} == names
    assert file_of(tmp_path, "d").stat().st_mtime_ns == stamp


def test_an_edit_of_every_page_is_made_but_a_large_loss_needs_force(server, tmp_path, files):
    crawl_into(tmp_path, docs := manual(server))
    for name in "abcdefgh":
        server.add(f"/docs/{name}", html(f"/docs/{name}", body="<p>Updated today.</p>"))
    assert "8 changed" in crawl_into(tmp_path, docs).stderr
    before = files()
    server.routes |= {"/docs/a": GONE} | {f"/docs/{name}": html(f"spam {name}") for name in "bcd"}
    refused = crawl_into(tmp_path, docs)
    assert (refused.exit_code, files()) == (1, before)
    assert "remove 1 and overwrite 3 of its 9 pages" in refused.stderr
    assert "3 changed, 1 removed" in crawl_into(tmp_path, docs, "--force").stderr


def test_a_file_that_was_edited_is_neither_overwritten_nor_removed(server, tmp_path, files):
    crawl_into(tmp_path, docs := manual(server))
    a, b, c, d, e = (file_of(tmp_path, name) for name in "abcde")
    for file in (a, b):
        file.write_text(file.read_text() + "\nMy note.\n")
    c.write_text("Mine, with no front matter.")
    d.write_text(d.read_text().replace("title:", "tags: [mine]\ntitle:"))
    e.write_text(e.read_text() + "\n", "utf-8-sig", newline="\r\n")  # only saved in another way
    server.routes |= {"/docs/a": GONE, "/docs/e": GONE}
    before = files()
    del before[e.name]
    result = crawl_into(tmp_path, docs, "--force")
    assert "1 removed, 4 kept, 4 in doubt" in result.stderr and b.name in result.stderr
    assert files() == before
    b.unlink()
    assert "1 added" in crawl_into(tmp_path, docs).stderr


def test_a_change_of_indentation_is_an_edit(server, tmp_path, files):
    start = server.add("/docs/a", html("a", body="<pre>if tide:\n    wait()\nsail()</pre>"))
    crawl_into(tmp_path, start)
    file = file_of(tmp_path, "a")
    file.write_text(file.read_text().replace("\nsail()", "\n    sail()"))
    before = files()
    crawl_into(tmp_path, start)
    assert files() == before


def test_a_killed_run_leaves_nothing_behind(server, tmp_path, files, monkeypatch):
    docs = manual(server)
    with monkeypatch.context() as patch:
        patch.setattr(type(tmp_path), "replace", lambda *_: sys.exit(9))
        assert crawl_into(tmp_path, f"{docs}a").exit_code == 9
    server.add("/docs/a", GONE)
    crawl_into(tmp_path, docs)
    assert [name[-3:] for name in files()] == [".md"] * 8


def test_urls_that_differ_in_letter_case_get_a_file_each(server, tmp_path, files):
    crawl_into(tmp_path, manual(server, names="aA"))
    assert len({name.lower() for name in files()}) == 3


def test_files_from_before_are_taken_over_however_they_were_saved(server, tmp_path, files):
    crawl_into(tmp_path, docs := manual(server))
    fresh = files()
    for file in tmp_path.iterdir():
        opening, source, _crawls, *_ = file.read_text().splitlines()
        file.write_text(f"{opening}\n{source}\n---\n\nOld.\n", "utf-8-sig", newline="\r\n")
    del fresh[file_of(tmp_path, "a").name]
    server.routes |= {"/docs/a": GONE, "/docs/": html("/docs/", "b")}
    assert "8 changed, 1 removed" in crawl_into(tmp_path, docs).stderr
    assert files() == fresh


def test_a_page_that_is_gone_is_no_failure_and_a_token_is_not_written(server, tmp_path, files):
    docs = manual(server)
    start = server.add("/sitemap.xml", urlset(server, "/docs/a", "/docs/b")) + "?key=hunter2"
    crawl_into(tmp_path, start)
    server.routes |= {"/sitemap.xml": urlset(server, "/docs/a"), "/docs/b": GONE}
    assert crawl_into(tmp_path, start).exit_code == 0
    [text] = files().values()
    assert f"{docs}a".encode() in text and b"hunter2" not in text


def test_the_flags_of_a_sync_need_a_folder(server, tmp_path):
    assert crawl_into(tmp_path / "a.jsonl", server.url, "--dry-run").exit_code == 2
