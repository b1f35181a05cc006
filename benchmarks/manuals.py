"""Reads ten manuals that Debian packages. In each, one selector marks the true content."""

import re
from pathlib import Path
from typing import NamedTuple

from turbohtml import Document, Element


class Manual(NamedTuple):
    """A site. Manuals from one generator share a `fold`, so that each is scored as a stranger."""

    folder: str
    fold: int
    content: str
    not_content: str = ""


MANUALS = {
    "python": Manual("doc/python3.11/html", 0, "div[role=main]", "a.headerlink"),
    "django": Manual("doc/python-django-doc/html", 0, "#yui-main", "a.headerlink"),
    "postgresql": Manual("doc/postgresql-doc-15/html", 1, "body", ".navheader, .navfooter"),
    "git": Manual("doc/git-doc", 2, "body", "#footer"),
    "sqlite": Manual("doc/sqlite3", 3, "body", ".nosearch"),
    "commons-io": Manual("doc/libcommons-io-java/api", 4, "main"),
    "jsoncpp": Manual(
        "doc/libjsoncpp-doc", 1, "div.headertitle, div.contents", ".permalink, .ttc, .lineno"
    ),
    "cppreference": Manual(
        "cppreference/doc/html/en",
        2,
        "#firstHeading, #mw-content-text",
        ".t-navbar, .editsection, #toc, .noprint",
    ),
    "cargo": Manual("doc/cargo/doc", 3, "#main-content", ".out-of-band, .srclink"),
    "mkdocs": Manual("doc/mkdocs/html", 4, "div[role=main]", "a.headerlink"),
}
# Generated indexes, search pages and source listings.
_PASSED_OVER = re.compile(
    r"""genindex | modindex | bookindex | keyword_index | crossref | index-all | -index\.html
    | (^|/)(search|404|all|allclasses|settings)\.html | ^(functions|globals|namespacemembers)(_|\.)
    | class-use/ | package-use | _modules/ | _source\.html | ^src/""",
    re.VERBOSE,
)


def load_manual(root: Path, name: str) -> list[dict]:
    """Every page of one manual. `root` is where its package was unpacked."""
    manual = MANUALS[name]
    folder = root / "usr/share" / manual.folder
    paths = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.html"))
    if not paths:
        raise SystemExit(f"{folder} holds no pages; see docs/benchmarks.md")
    pages = (
        {
            "id": f"{name}/{path}",
            "url": f"https://{name}.example/{path}",
            "kind": "documentation",
            "manual": name,
            "fold": manual.fold,
            "html": (folder / path).read_text(encoding="utf-8", errors="replace"),
        }
        for path in paths
        if not _PASSED_OVER.search(path) and (folder / path).is_file()
    )
    return [page for page in pages if 'http-equiv="refresh"' not in page["html"].lower()]


def true_content(document: Document, name: str) -> list[Element]:
    """The elements that hold a page's content. What is no content is cut out of `document`."""
    manual = MANUALS[name]
    document.remove(", ".join(filter(None, ["script, style, svg, noscript", manual.not_content])))
    return document.select(manual.content)
