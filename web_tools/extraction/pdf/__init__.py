"""PDF to Markdown, with a `<!-- page 3 -->` line before each page's text."""

import re

from web_tools.errors import UnreadableError
from web_tools.extraction.pdf.order import in_reading_order, without_running_heads
from web_tools.extraction.pdf.prose import Typesetting
from web_tools.extraction.pdf.source import load
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.reading import Document

_PICTURE = "[This page is a scan or a picture, with no text to read.]"
# What producers write when the author gave nothing.
_PLACEHOLDER = re.compile(
    r"\(?(untitled|anonymous|unspecified|unknown)\b.{0,12}|about:blank|Microsoft \w+ - .*"
    r"|PowerPoint Presentation|.*\.(pdf|docx?|odt|dvi|tex|indd|qxd|pptx?|xlsx?|html?)|",
    re.IGNORECASE,
)


def read_pdf(content: bytes, *, url: str, options: ExtractOptions) -> Page:
    """Read a PDF's text layer. A scanned, encrypted or damaged file is an `UnreadableError`."""
    source = load(content)
    pages = [sheet.lines for sheet in source.sheets]
    if not any(pages):
        raise UnreadableError(
            "The PDF has no text: it is scanned, or only pictures. Run OCR on it, "
            "or use a remote fetcher that does."
        )
    typesetting = Typesetting(pages)
    texts = [
        _PICTURE if sheet.is_picture else typesetting.write(in_reading_order(lines))
        for sheet, lines in zip(
            source.sheets, without_running_heads(pages, typesetting.body_size), strict=True
        )
    ]
    largest = min(Document(texts[0]).outline, key=lambda heading: heading.level, default=None)
    return Page(
        url=url,
        markdown="\n\n".join(
            f"<!-- page {number} -->\n\n{text}" for number, text in enumerate(texts, 1) if text
        ),
        title=_given(source.title) or (largest.text if largest else None),
        author=_given(source.author),
        description=_given(source.subject),
    )


def _given(value: str) -> str | None:
    return None if _PLACEHOLDER.fullmatch(value) else value
