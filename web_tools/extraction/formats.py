"""The formats that can be read: how each is recognised, what reads it, and its size limit."""

import re
from dataclasses import dataclass
from importlib import import_module

from web_tools.models.options import ExtractOptions, Refresh
from web_tools.models.page import Page

MAX_BYTES = 10_000_000
MAX_DOCUMENT_BYTES = 50_000_000


@dataclass(frozen=True)
class Format:
    """One row of the table.

    Attributes:
        reader: `module:function` in this package, imported on first use since parsers load slowly.
        signature: Matches the start of a binary format, whose reader gets bytes in a worker.
        roots: The root elements that mark it.
        labels: Is found in the media types that name it.
        suffixes: The ends of a URL's path that name it.
    """

    name: str
    media_type: str
    reader: str
    signature: re.Pattern[bytes] | None = None
    roots: tuple[str, ...] = ()
    labels: str | None = None
    suffixes: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return f"{__package__}.{self.reader.partition(':')[0]}"

    def read(self, content: str | bytes, *, url: str, options: ExtractOptions) -> Page | Refresh:
        reader = getattr(import_module(self.module), self.reader.partition(":")[2])
        found: Page | Refresh = reader(content, url=url, options=options)
        return found


# Readers accept junk before the signature; its binary comment then tells a file from a mention.
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d|.{0,1024}%PDF-\d\.\d\s+%\s?[\x80-\xff]{4}", re.S)
# A zip, a compound file or RTF. Only its reader, in a worker, looks inside to tell which kind.
# Download scripts often print a byte order mark or an empty line first.
_OFFICE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:PK\x03\x04|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|\{\\rtf)"
)
_NOTEBOOK_START = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*+\{.{0,1000}?"(?:cell_type|nbformat|kernelspec)"', re.S
)

HTML = Format("HTML", "text/html", "html.reader:read_html", roots=("html",), labels=r"[/+]x?html")
PDF = Format("PDF", "application/pdf", "pdf.reader:read_pdf", _PDF, suffixes=("pdf",))
OFFICE = Format(
    "an Office file or e-book",
    "application/octet-stream",
    "office.reader:read_office",
    _OFFICE,
    suffixes=("docx", "doc", "odt", "rtf", "xlsx", "xls", "ods", "pptx", "ppt", "odp", "epub"),
)
NOTEBOOK = Format("a notebook", "application/x-ipynb+json", "notebook:read_notebook")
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
FORMATS = (HTML, OFFICE, PDF, NOTEBOOK, FEED, XML, JSON, CSV, MARKDOWN, TEXT)


def by_signature(content: str | bytes) -> Format | None:
    """The binary format of a body that starts with `content`, whatever its header says."""
    if isinstance(content, str):
        return None
    return next((row for row in FORMATS if row.signature and row.signature.match(content)), None)


def is_document(content: str | bytes) -> bool:
    """Whether `content` starts a PDF, Office file, e-book or notebook.

    These have a higher size limit, and only a worker may read them.
    """
    head = content[:1024].encode(errors="replace") if isinstance(content, str) else content
    return bool(by_signature(content) or _NOTEBOOK_START.match(head))


def read_as_is(text: str, *, url: str, options: ExtractOptions) -> Page:
    """The reader of text that needs no change."""
    return Page(url=url, markdown=text)
