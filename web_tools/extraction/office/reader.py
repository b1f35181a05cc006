"""Has a file read by the module for its kind, and makes the page."""

import re
import struct
from dataclasses import replace
from pkgutil import resolve_name

from web_tools._common.dates import parse_date
from web_tools._common.text import one_line
from web_tools.errors import UnreadableError
from web_tools.extraction.html.write.escaping import printable
from web_tools.extraction.office.contents import Contents
from web_tools.extraction.office.kinds import EPUB, identify
from web_tools.extraction.office.package import damaged
from web_tools.extraction.office.scripts import with_scripts
from web_tools.extraction.office.symbols import with_symbols
from web_tools.extraction.properties import is_placeholder
from web_tools.extraction.text import markdown_page
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.reading.links import label_text, with_targets

_FIRST_HEADING = re.compile(r"^#{1,6} (?:Slide \d+.*?: |(?!Slide \d))(.+)", re.MULTILINE)
_LEADS_NOWHERE = re.compile(r"#|(?!(?:https?|ftp|mailto|tel):)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_NOWHERE = "\0"
_DEAD_LINK = re.compile(rf"!?\[((?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\]\(<?{_NOWHERE}>?\)")
_OF_A_BROKEN_FILE = (struct.error, LookupError, ValueError, StopIteration, AssertionError)
_OPENING_CHARS = 2000
_LONGEST_PROPERTY = 1000


def read_office(content: bytes, *, url: str, options: ExtractOptions) -> Page:
    """Read a zip, a compound file or RTF. A damaged or encrypted one is an `UnreadableError`."""
    contents = Contents()
    try:
        kind, source = identify(content, contents)
        resolve_name(f"{__package__}.{kind.reader}")(source, contents)
    except _OF_A_BROKEN_FILE as error:
        raise damaged("its structure is broken") from error
    if not (markdown := contents.whole_markdown()):
        raise UnreadableError("The file has no text: it is empty, or only pictures.")
    is_clean = markdown.replace("\n", "").isprintable()  # far quicker than the cleaning
    page = _page(markdown if is_clean else printable(with_symbols(markdown)), url, options)
    if heading := _FIRST_HEADING.search(with_scripts(contents.markdown[:_OPENING_CHARS])):
        contents.properties["heading"] = label_text(heading[1]).replace("**", "")
    given = {
        name: text
        for name, value in contents.properties.items()
        if (text := one_line(value, _LONGEST_PROPERTY)) and not is_placeholder(text)
    }
    return replace(
        page,
        title=given.get("title") or given.get("heading"),
        author=given.get("initial-creator") or given.get("creator"),
        published=parse_date(given.get("date")) if kind is EPUB else None,
        language=given.get("language"),
        description=given.get("description") or given.get("subject"),
        content_type=kind.media_type,
        notes=contents.notes,
    )


def _page(markdown: str, url: str, options: ExtractOptions) -> Page:
    """A link within the file, or to a script or a disk, leads nowhere, so only its text is kept."""
    if "](" not in markdown and not (options.outlinks and "://" in markdown):
        return Page(url=url, markdown=markdown)
    markdown = with_targets(markdown, lambda to: _NOWHERE if _LEADS_NOWHERE.match(to) else to)
    return markdown_page(_DEAD_LINK.sub(r"\1", markdown), url, options)
