"""Reads one sitemap file."""

import re
from dataclasses import dataclass
from html import unescape
from typing import Literal

from web_tools.errors import NetworkError, TooLargeError
from web_tools.extraction.text import web_links
from web_tools.net.body import Inflater
from web_tools.net.urls import URL
from web_tools.reading import link_targets

MAX_BYTES = 52_428_800  # the protocol's own limit

# A sitemap is one flat list, often malformed. Scanning it builds no tree and expands no entity.
_ROOT = re.compile(r"<((?:\w{1,20}:)?)(urlset|sitemapindex|rss|feed)[\s>/]")
_ROOT_WITHIN = 4096
_HTML = re.compile(r"<(!doctype|html|title|body|h1|p|div)\b", re.IGNORECASE)
_BARE_URL = re.compile(r"(?<!\S)https?://\S++(?<![.,;:)])(?=[ \t]*+\r?$)", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEXT = r"\s*+>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*+)(?=<))"
# Only with the root's own prefix: an image:loc is not a page.
_LOCATIONS = {
    "urlset": "<{prefix}loc" + _TEXT,
    "sitemapindex": "<{prefix}loc" + _TEXT,
    "rss": "<{prefix}link" + _TEXT,
    "feed": r"""<{prefix}link(?![^<>]*\srel=["'](?!alternate))[^<>]*?\shref=["']()([^"'<>]*)""",
}


@dataclass(frozen=True)
class Sitemap:
    """The addresses of pages; or, in an index, of further sitemaps.

    Attributes:
        is_whole: False if the file ends before its root element does.
    """

    locations: list[str]
    kind: Literal["pages", "index", "feed"] = "pages"
    is_whole: bool = True


def read_sitemap(body: bytes, *, is_part: bool = False) -> Sitemap | None:
    """A sitemap in XML, as a feed or as a list of URLs, gzipped or not; None for anything else."""
    if body.startswith(b"\x1f\x8b"):
        body = _inflate(body, is_part)
    text = _COMMENT.sub("", body.decode("utf-8-sig", errors="replace"))
    if root := _ROOT.search(text, 0, _ROOT_WITHIN):
        prefix, name = root.groups()
        found = re.findall(_LOCATIONS[name].format(prefix=prefix), text)
        return Sitemap(
            [(raw or _unescape(escaped)).strip() for raw, escaped in found],
            "pages" if name == "urlset" else "index" if name == "sitemapindex" else "feed",
            is_whole=f"</{prefix}{name}" in text,
        )
    if text.lstrip().startswith(("http://", "https://")):
        return Sitemap(list(filter(None, map(str.strip, text.splitlines()))))
    return None


def pages_in_part(start: bytes) -> list[str]:
    """The pages that the `start` of a sitemap lists, less the last, which may be cut."""
    sitemap = read_sitemap(start, is_part=True)
    return sitemap.locations[:-1] if sitemap and sitemap.kind == "pages" else []


def is_llms_txt(url: URL) -> bool:
    return url.path.endswith("/llms.txt")


def read_llms_txt(text: str, url: str) -> Sitemap | None:
    """The links of an `llms.txt`, which is Markdown; None for a web page in its place."""
    if text.lstrip().startswith("<") and _HTML.search(text, 0, _ROOT_WITHIN):
        return None
    return Sitemap(list(web_links([*link_targets(text), *_BARE_URL.findall(text)], url)))


def _unescape(text: str) -> str:
    # Whole references only: HTML's rules would read the bare "&copy=1" of a query as "©=1".
    return re.sub(r"&#?\w{1,8};", lambda match: unescape(match[0]), text)


def _inflate(body: bytes, is_part: bool) -> bytes:
    inflater, inflated = Inflater(), bytearray()
    for piece in inflater.feed(body):
        inflated += piece
        if len(inflated) > MAX_BYTES:
            raise TooLargeError(f"The sitemap is over the limit of {MAX_BYTES:,} bytes.")
    if not (inflater.finished or is_part):
        raise NetworkError("The compressed sitemap was cut short. Try again.")
    return bytes(inflated)
