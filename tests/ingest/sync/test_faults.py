"""An index in Qdrant through a site's edits and faults: a generated site, and a real manual.

The manual is MkDocs' own, behind nginx. `WEB_TOOLS_MANUALS` names the folder where Debian's
`mkdocs-doc` was unpacked.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from tests.ingest.sync.indexes import LangChain, LlamaIndex
from tests.ingest.sync.test_rules import name_of
from tests.ingest.test_complete import (
    CHALLENGE,
    FINNISH,
    HUB_FAULTS,
    MAINTENANCE,
    SIGN_IN,
    SITEMAP_FAULTS,
    sitemap,
    stamped,
)
from tests.rig.nginx import Nginx, needs_nginx
from tests.rig.server import Response, redirect
from tests.rig.sites import html
from web_tools import AllFailedError, SyncRefusedError

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes")

MANUAL = Path(os.environ.get("WEB_TOOLS_MANUALS", "/nowhere"), "usr/share/doc/mkdocs/html")
REAL = [needs_nginx, pytest.mark.skipif(not MANUAL.is_dir(), reason="WEB_TOOLS_MANUALS is not set")]
# A path with a marker file, or every path while there is `all`, goes to the test's server.
GATE = """root site; default_type text/html; types { text/html html; text/xml xml; text/plain txt; }
location / {
    if (-f $document_root/../all) { proxy_pass UPSTREAM; }
    if (-f $document_root$uri.scripted) { proxy_pass UPSTREAM; }
}"""


class Site:
    """Files, with pages behind a hub and in the sitemap alone; and scripted answers over them."""

    def __init__(self, folder, server, is_real):
        self.folder, self.server, self.files = folder, server, folder / "site"
        self.nginx = Nginx(folder, GATE, server) if is_real else None
        self.url = (self.nginx or server).url
        self.start = f"{self.url}/docs/"
        home = html("home", "a", "b", "hub")
        if is_real:
            unused = shutil.ignore_patterns("release-notes.html", "css", "js", "fonts")
            shutil.copytree(MANUAL, self.files / "docs", ignore=unused, symlinks=True)
            (self.files / "docs/sitemap.xml").unlink(missing_ok=True)
            home = (MANUAL / "index.html").read_text() + "".join(
                f'<nav><a href="{name}">more</a></nav>' for name in ("a", "b", "hub")
            )
        self.write("/docs/index.html", home)
        self.write("/docs/hub", html("hub", "c", "d"))
        for name in "abcdef":
            self.write(f"/docs/{name}", html(name))
        self.write("/robots.txt", "Sitemap: /map.xml")
        self.write("/map.xml", sitemap(self, "/docs/e", "/docs/f").decode())
        self.mend()

    def write(self, path, text):
        (file := self.files / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def answer(self, path, answer):
        self.server.add(path, answer)
        self.write(f"{path}{'index.html' * path.endswith('/')}.scripted", "")
        self.server.add(f"{path}index.html", answer)

    def answer_all(self, answer):
        self.server.default = answer
        (self.folder / "all").touch()

    def mend(self):
        self.server.routes.clear()
        self.server.default = self._file
        for marker in [*self.files.rglob("*.scripted"), self.folder / "all"]:
            marker.unlink(missing_ok=True)

    def _file(self, request):
        file = self.files / (request.path[1:] + "index.html" * request.path.endswith("/"))
        if not file.is_file():
            return Response(status=404)
        return file.read_bytes() if file.suffix in (".txt", ".xml") else file.read_text()


@pytest.fixture(params=["generated", pytest.param("real", marks=REAL)])
def site(request, tmp_path, server, short_pauses):
    site = Site(tmp_path, server, request.param == "real")
    if site.nginx:
        site.nginx.start()
        request.addfinalizer(site.nginx.stop)
    return site


@pytest.mark.parametrize("kind", [LangChain, LlamaIndex])
def test_edits_moves_and_deletions(site, web, kind):
    index, docs = kind(web), site.start
    first = index.sync(docs)
    assert len(first.added) >= 8 and set(first.added) == index.sources
    ids = {point.id for point in index.points}
    assert (index.sync(docs).kept, index.embedded) == (first.added, [])
    assert {point.id for point in index.points} == ids

    site.write("/docs/a", html("a", body="<p>A new paragraph.</p>"))
    site.write("/docs/new", html("b"))
    site.answer("/docs/b", redirect("/docs/new", 301))
    site.write("/docs/hub", html("hub"))  # nothing leads to c or d, and d is gone
    (site.files / "docs/d").unlink()
    if site.nginx:
        guide = site.files / "docs/user-guide/configuration.html"
        new = '<h2 id="tides">Tides</h2><p>' + "A new section about tides. " * 12 + "</p><h2 "
        guide.write_text(guide.read_text().replace("<h2 ", new, 1))
    report = index.sync(docs)
    assert (report.added, report.removed) == ([f"{docs}new"], [f"{docs}b", f"{docs}d"])
    assert f"{docs}a" in report.changed and f"{docs}c" in report.kept and not report.doubts
    assert len(report.changed) == 1 + bool(site.nginx)
    assert len(index.embedded) == report.records_written <= 2 + 2 * bool(site.nginx)
    fresh = kind(web)
    fresh.sync([*report.added, *report.changed, *report.kept])
    assert index.rows == fresh.rows


def faults(site, serve):
    """Each is a name, and the answers that make it: for a path, or under None for all others."""
    whole = (site.files / "map.xml").read_bytes()
    for name, notice in {"sign-in": SIGN_IN, "down": MAINTENANCE, "unknown": FINNISH}.items():
        yield f"{name} in place", {None: notice}
        for gate in ("/gate", "/docs/gate", f"{serve(notice).url}/gate"):
            yield f"302 to {name} at {gate}", {None: redirect(gate), gate: notice}
    for notice in (FINNISH, stamped):
        for names in ("ab", "abcdef"):
            yield f"a notice at {names}", {f"/docs/{name}": notice for name in names}
    yield "503", {None: Response(status=503)}
    yield "all 404", {None: Response(status=404)}
    yield "all 301", {None: redirect("/docs/", 301), "/docs/": html("a new shop", "/docs/x")}
    yield from ((f"hub: {name}", {"/docs/hub": fault}) for name, fault in HUB_FAULTS.items())
    yield from ((f"map: {name}", {"/map.xml": f(whole)}) for name, f in SITEMAP_FAULTS.items())
    yield "no sitemap", {"/map.xml": Response(status=404)}
    closed = b"User-agent: *\nDisallow: /docs/c"
    for robots in (Response(status=404), Response(status=500), CHALLENGE, b"", closed):
        yield f"robots.txt: {robots}", {"/robots.txt": robots}


@pytest.mark.parametrize("way", ["crawl", "list"])
def test_no_fault_changes_the_index(site, web, serve, way):
    index = LangChain(web)
    pages = index.sync(site.start).added
    urls, before = site.start if way == "crawl" else pages, index.rows
    index.sync(urls)
    for name, answers in faults(site, serve):
        if way == "list" and name.startswith(("map", "robots", "no sitemap")):
            continue
        for path, answer in answers.items():
            if path is None:
                site.answer_all(answer)
            elif path.startswith("/"):
                site.answer(path, answer)
        with suppress(AllFailedError, SyncRefusedError):
            index.sync(urls, prune=True, name="default" if way == "list" else name_of(urls))
        assert index.rows == before, name
        site.mend()
    assert sorted(index.sync(urls).kept) == sorted(pages)


@pytest.mark.parametrize("hub", ["/docs/hub", "/docs/"])
def test_a_hubs_own_404_removes_the_hub_alone(site, web, hub):
    index = LangChain(web)
    pages = index.sync(site.start).added
    site.answer(hub, Response(status=404))
    assert index.sync(site.start).removed == [site.url + hub]
    assert index.sources >= set(pages) - {site.url + hub}
