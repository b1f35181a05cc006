"""RSS and Atom as a section for each entry."""

import re
from collections.abc import Iterator
from html import escape, unescape

from turbohtml import Entry, Feed, HTMLParseError, parse_xml

from web_tools._common.dates import parse_date
from web_tools.extraction.html import fragment_to_markdown
from web_tools.extraction.markup import parse_markup
from web_tools.extraction.text import web_links
from web_tools.extraction.xml import mend
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.net.links import LinkResolver
from web_tools.reading import Document, link_targets

_TAG = re.compile(r"</\w+>|<(?:p|br|img|hr)\b[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_BRACKET = re.compile(r"[\[\]]")
_NOT_IN_TARGET = {ord(character): f"%{ord(character):02X}" for character in " ()<>"}


def read_feed(text: str, *, url: str, options: ExtractOptions) -> Page | None:
    """The feed as a page, or None if this XML is no feed after all."""
    feed = _parse(mend(text))
    if feed is None or not (feed.entries or feed.title):
        return None
    title, description = _line(feed.title), _line(feed.description)
    parts = [title and f"# {title}", _body(feed.description, url, options)]
    for entry in feed.entries:
        parts += _entry(entry, url, options)
    markdown = "\n\n".join(filter(None, parts))
    entry_links = [entry.link for entry in feed.entries if entry.link]
    return Page(
        url=url,
        markdown=markdown,
        title=title or None,
        description=description or None,
        published=parse_date(feed.updated),
        content_type="application/atom+xml" if feed.type == "atom" else "application/rss+xml",
        outlinks=web_links(entry_links + link_targets(markdown), url) if options.outlinks else (),
    )


def _parse(text: str) -> Feed | None:
    try:
        feed = parse_xml(text).feed()
    except HTMLParseError:
        feed = None
    # The HTML parser forgives what the strict one does not: old versions, and files cut short.
    return feed or parse_markup(text).feed()


def _entry(entry: Entry, url: str, options: ExtractOptions) -> Iterator[str]:
    link = LinkResolver(url).web_link(entry.link or "")
    title = _line(entry.title) or "Untitled"
    if link and options.links:
        label = _BRACKET.sub(r"\\\g<0>", title)
        title = f"[{label}]({link.translate(_NOT_IN_TARGET)})"
    yield f"## {title}"
    yield " · ".join(filter(None, [_day(entry.published or entry.updated), _line(entry.author)]))
    content = entry.content if isinstance(entry.content, str) else None
    yield _below_entry_heading(_body(content or entry.summary, link or url, options))


def _day(written: str | None) -> str:
    return moment.date().isoformat() if (moment := parse_date(written)) else _line(written)


def _body(content: str | None, url: str, options: ExtractOptions) -> str:
    if not content:
        return ""
    if not _TAG.search(content):  # Plain text, in which `<T>` is no tag.
        content = "<p>" + escape(_unescaped(content)).replace("\n\n", "<p>")
    return fragment_to_markdown(content, url=url, options=options).strip()


def _below_entry_heading(markdown: str) -> str:
    """Lower an entry's own headings, so that the heading path still names the entry."""
    outline = Document(markdown).outline if "# " in markdown else ()
    drop = max(0, 3 - min((heading.level for heading in outline), default=3))
    parts, position = [], 0
    for heading in outline:
        parts += [markdown[position : heading.offset], "#" * min(drop, 6 - heading.level)]
        position = heading.offset
    return "".join(parts) + markdown[position:]


def _line(value: str | None) -> str:
    value = value or ""
    text = parse_markup(value).text if _TAG.search(value) else _unescaped(value)
    return " ".join(text.split())


def _unescaped(text: str) -> str:
    """Feeds often escape their entities twice. `?a=1&copy=2` holds none."""
    return _ENTITY.sub(lambda match: unescape(match[0]), text)
