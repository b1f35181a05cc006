"""The formats that can be read: how each is recognised, what reads it, and within what limits."""

import re
from dataclasses import dataclass
from pkgutil import resolve_name

from web_tools.models.options import ExtractOptions, Refresh
from web_tools.models.page import Page

MAX_BYTES = 10_000_000
MAX_PDF_BYTES = 50_000_000


@dataclass(frozen=True)
class Format:
    """One row of the table.

    Attributes:
        reader: `module:function` in this package, imported on first use since parsers load slowly.
        signature: Matches the start of a binary format, whose reader gets bytes. Others get text.
        roots: The root elements that mark it.
        labels: Is found in the media types that name it.
        suffixes: The ends of a URL's path that name it.
        in_worker: Whether it is always read in a worker process, however small.
    """

    name: str
    media_type: str
    reader: str
    signature: re.Pattern[bytes] | None = None
    roots: tuple[str, ...] = ()
    labels: str | None = None
    suffixes: tuple[str, ...] = ()
    max_bytes: int = MAX_BYTES
    in_worker: bool = False

    @property
    def module(self) -> str:
        return f"{__package__}.{self.reader.partition(':')[0]}"

    def read(self, content: str | bytes, *, url: str, options: ExtractOptions) -> Page | Refresh:
        reader = resolve_name(f"{__package__}.{self.reader}")
        found: Page | Refresh = reader(content, url=url, options=options)
        return found


# Readers accept junk before the signature; its binary comment then tells a file from a mention.
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d|.{0,1024}?%PDF-\d\.\d\s+%\s?[\x80-\xff]{4}", re.S)

HTML = Format("HTML", "text/html", "html.reader:read_html", roots=("html",), labels=r"[/+]x?html")
PDF = Format(
    "PDF", "application/pdf", "pdf:read_pdf", _PDF, max_bytes=MAX_PDF_BYTES, in_worker=True
)
FEED = Format("a feed", "application/rss+xml", "feed:read_feed", roots=("rss", "feed", "rdf"))
XML = Format("XML", "application/xml", "xml:read_xml", labels=r"[/+]xml$")
JSON = Format("JSON", "application/json", "formats:read_as_is", labels=r"[/+](x-)?(nd)?jsonl?$")
CSV = Format(
    "CSV",
    "text/csv",
    "table:read_csv",
    labels=r"/(x-)?([ct]sv|\w+-separated-values|vnd\.ms-excel)$",
    suffixes=("csv", "tsv"),
)
MARKDOWN = Format(
    "Markdown",
    "text/markdown",
    "text:read_markdown",
    labels=r"/(x-)?(markdown|mdx?)$",
    suffixes=("md", "mdx", "markdown"),
)
TEXT = Format("text", "text/plain", "table:read_csv_or_text")

# Of two that match, the earlier wins.
FORMATS = (HTML, PDF, FEED, XML, JSON, CSV, MARKDOWN, TEXT)


def by_signature(content: str | bytes) -> Format | None:
    """The binary format of a body that starts with `content`, whatever its header says."""
    if isinstance(content, str):
        return None
    return next((row for row in FORMATS if row.signature and row.signature.match(content)), None)


def is_pdf(head: bytes) -> bool:
    """Whether a body that starts with `head` is a PDF file."""
    return by_signature(head) is PDF


def read_as_is(text: str, *, url: str, options: ExtractOptions) -> Page:
    """The reader of text that needs no change."""
    return Page(url=url, markdown=text)
