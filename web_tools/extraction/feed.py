"""RSS and Atom as a section for each entry."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import escape, unescape

from turbohtml import Document as Tree
from turbohtml import Element, Entry, HTMLParseError, parse_xml

from web_tools._common.dates import parse_date
from web_tools.extraction.html.reader import fragment_to_markdown
from web_tools.extraction.markup import parse_markup
from web_tools.extraction.text import web_links
from web_tools.extraction.xml import mend, read_xml
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.net.links import LinkResolver
from web_tools.reading import Document, link_targets

_TAG = re.compile(r"</\w+>|<(?:p|br|img|hr)\b[^<>]*>", re.IGNORECASE)
_TEXT_FIELD = re.compile(
    r"(<(title|description|summary|content(?::encoded)?)(?:\s[^<>]*)?(?<!/)>)(.*?)(</\2\s*>|\Z)",
    re.DOTALL,
)
_EMPTY_ELEMENT = re.compile(r"<([\w:.-]++)([^<>]*)/>")
_ENTRY_END = re.compile(r"</(?:\w+:)?(?:item|entry)\s*>|<(?:item|entry)\s*/>")
_FEED_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>|<(?:rss|feed)\b[^<>]*/>", re.IGNORECASE)
_MEDIA_TEXTS = ("media:description", "itunes:summary")
_ENTITY = re.compile(r"&#?\w{1,32};")
_BRACKET = re.compile(r"[\[\]]")
_NOT_IN_TARGET = {ord(character): f"%{ord(character):02X}" for character in " ()<>"}


def read_feed(text: str, *, url: str, options: ExtractOptions) -> Page:
    """The feed as a page, or as any XML if it is no feed or would lose an entry."""
    markup = _TEXT_FIELD.sub(_with_html_escaped, mend(text))
    ends = [end.end() for end in _ENTRY_END.finditer(markup)]
    is_cut = not _FEED_END.search(markup, ends[-1] if ends else 0)
    if is_cut and ends:  # Half an entry may end in half a number.
        markup = markup[: ends[-1]]
    document = _parse(markup)
    feed = document.feed()
    elements = [each for each in document.iter_elements() if _name(each) in ("item", "entry")]
    has_content = feed and (feed.entries or (feed.title and not is_cut))
    if not (feed and has_content and len(feed.entries) == len(elements) == len(ends)):
        return replace(read_xml(text, url=url, options=options), truncated=is_cut)
    title, description = _line(feed.title), _line(feed.description)
    parts = [title and f"# {title}", _body(feed.description, url, options)]
    for entry, element in zip(feed.entries, elements, strict=True):
        parts += _entry(entry, element, url, options)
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
        truncated=is_cut,
    )


def _with_html_escaped(field: re.Match[str]) -> str:
    """Many feeds forget to escape their HTML, whose tags would be read as the feed's own."""
    start, _, content, end = field.groups()
    is_markup = "xhtml" in start or not end
    return field[0] if is_markup else start + content.replace("<", "&lt;") + end


def _parse(markup: str) -> Tree:
    with suppress(HTMLParseError):
        if (document := parse_xml(markup)).feed():
            return document
    # The HTML parser forgives old versions and files cut short, but knows no `<title/>`.
    return parse_markup(_EMPTY_ELEMENT.sub(r"<\1\2></\1>", markup))


def _name(element: Element) -> str:
    return element.tag.rpartition(":")[2]


def _entry(entry: Entry, element: Element, url: str, options: ExtractOptions) -> Iterator[str]:
    link = LinkResolver(url).web_link(entry.link or "")
    title = _line(entry.title) or "Untitled"
    if link and options.links:
        label = _BRACKET.sub(r"\\\g<0>", title)
        title = f"[{label}]({link.translate(_NOT_IN_TARGET)})"
    yield f"## {title}"
    yield " · ".join(filter(None, [_day(entry.published or entry.updated), _line(entry.author)]))
    content = entry.content if isinstance(entry.content, str) else None
    # Podcasts and video channels keep these where the parser's summary does not look.
    fields = {field.tag: field for field in element.iter_elements()}
    about = next((fields[tag].text for tag in _MEDIA_TEXTS if tag in fields), None)
    yield _below_entry_heading(_body(content or entry.summary or about, link or url, options))
    enclosure = fields["enclosure"].attr("url") if "enclosure" in fields else None
    if options.links and (file := LinkResolver(url).web_link(enclosure or "")):
        yield f"[Attached file]({file.translate(_NOT_IN_TARGET)})"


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
