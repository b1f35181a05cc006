"""Parts of three manuals as sites, and the peers' text of them."""

import re
from pathlib import Path

from benchmarks.manuals import MANUALS
from tests.rig.server import Response

_MODULES = "shutil pathlib tempfile subprocess csv json zipfile tarfile threading queue"
PARTS = {
    "python": [
        f"library/{name}.html" for name in [*_MODULES.split(), "logging.handlers", "configparser"]
    ],
    "postgresql": [
        f"{name}*.html"
        for name in ("runtime-config", "backup", "continuous-arch", "routine-", "auth-", "indexes")
    ],
    "mkdocs": ["index.html", "getting-started.html", "*-guide/*.html", "about/*.html"],
}


def routes(root: Path, manual: str) -> dict[str, Response]:
    """The pages of one part, and at `/` a list of links to them."""
    folder = root / "usr/share" / MANUALS[manual].folder
    files = sorted({path for pattern in PARTS[manual] for path in folder.glob(pattern)})
    pages = {f"/{path.relative_to(folder)}": Response(path.read_text("utf-8")) for path in files}
    links = "".join(f'<li><a href="{path}">{path}</a></li>' for path in pages)
    return pages | {"/": Response(f"<title>Contents</title><h1>Contents</h1><ul>{links}</ul>")}


def recursive_url_loader(url: str, _pages: dict[str, Response]) -> list[str]:
    """With the extractor that its documentation gives."""
    from bs4 import BeautifulSoup
    from langchain_community.document_loaders import RecursiveUrlLoader

    def extractor(html):
        return re.sub(r"\n\n+", "\n\n", BeautifulSoup(html, "lxml").text).strip()

    loader = RecursiveUrlLoader(f"{url}/", extractor=extractor, check_response_status=True)
    return [document.page_content for document in loader.load()]


def crawl4ai(url: str, pages: dict[str, Response]) -> list[str]:
    """Its default cleaning and Markdown, without a browser. Link targets are off, as ours are."""
    from crawl4ai import DefaultMarkdownGenerator, LXMLWebScrapingStrategy

    generator = DefaultMarkdownGenerator(options={"ignore_links": True, "ignore_images": True})
    # Its browser would drop an XML declaration, at which its parser gives up.
    bodies = {url + path: re.sub(r"\A<\?xml.*?>", "", page.body) for path, page in pages.items()}
    cleaned = (LXMLWebScrapingStrategy().scrap(*each) for each in bodies.items())
    return [generator.generate_markdown(each.cleaned_html).raw_markdown for each in cleaned]


PEERS = {"RecursiveUrlLoader": recursive_url_loader, "crawl4ai": crawl4ai}
