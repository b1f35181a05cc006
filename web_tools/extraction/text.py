"""Markdown that a server sent as it is."""

import re
from collections.abc import Iterable
from dataclasses import replace

from web_tools._common.dates import parse_date
from web_tools.extraction.markdown_links import destination
from web_tools.models.links import pack_links
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.net.links import WEB_SCHEMES, LinkResolver
from web_tools.reading import (
    Document,
    labelled_links,
    link_targets,
    with_targets,
    without_images,
    without_links,
)

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w-]+:)(.{1,10000}?\n)---[ \t]*(?:\n+|\Z)", re.DOTALL
)
_FIELD = re.compile(r"""^(\w+): +(["']?)([^\s>|\[{].*?)\2[ \t]*+$""", re.MULTILINE)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def read_markdown(text: str, *, url: str, options: ExtractOptions) -> Page:
    """The text with its links made absolute. Front matter stays, and fills in the metadata."""
    front = _FRONT_MATTER.match(text)
    fields = {key.lower(): value for key, _, value in _FIELD.findall(front[1] if front else "")}
    outline = Document(text[front.end() :] if front else text).outline
    return replace(
        markdown_page(text, url, options),
        title=fields.get("title") or (outline[0].text if outline else None),
        author=fields.get("author"),
        published=parse_date(fields.get("date")),
        language=fields.get("lang") or fields.get("language"),
        description=fields.get("description"),
    )


def markdown_page(text: str, url: str, options: ExtractOptions) -> Page:
    """A page of this Markdown, with its links made absolute, or left out as `options` say."""
    outlinks = web_links(link_targets(text), url) if options.outlinks else ()
    links = LinkResolver(url)
    packed_links = None if options.links else pack_links(url, labelled_links(text))
    if not options.images:
        text = without_images(text)
    if not options.links:
        text = without_links(text)
    markdown = with_targets(text, lambda target: _resolve(target, links))
    return Page(url=url, markdown=markdown, outlinks=outlinks, packed_links=packed_links)


def web_links(targets: Iterable[str], base: str) -> tuple[str, ...]:
    """The distinct http(s) URLs among the targets of Markdown links, without fragments."""
    return LinkResolver(base).web_links(map(_unescape, targets))


def _resolve(target: str, links: LinkResolver) -> str:
    if target[:5].lower() == "data:":
        return ""
    url = None if target.startswith(WEB_SCHEMES) else links.web_link(_unescape(target))
    return destination(url) if url else target


def _unescape(target: str) -> str:
    # In a URL, the backslash would count as a slash.
    return _ESCAPE.sub(r"\1", target) if "\\" in target else target
