"""XML as a nested list. Entities that a file declares stay as written: none is ever expanded."""

import re
from collections.abc import Iterator
from html import escape, unescape
from html.entities import html5

from turbohtml import Element, HTMLParseError, Text, parse_xml

from web_tools.extraction.formats import XML
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.reading import fenced

_DEEPEST_INDENT = 12
_TO_MEND = re.compile(
    r"<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|&(?!(?:amp|lt|gt|quot|apos|#\d++|#x[\da-fA-F]++);)(?P<name>\w++;)?",
    re.DOTALL,
)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def read_xml(text: str, *, url: str, options: ExtractOptions) -> Page:
    """One item for each element, with its attributes and text; the source if it is malformed."""
    try:
        root = parse_xml(mend(text)).root
    except HTMLParseError:
        root = None
    markdown = fenced(text.strip(), "xml") if root is None else "\n".join(_items(root))
    return Page(url=url, markdown=markdown, content_type=XML.media_type)


def mend(text: str) -> str:
    """Escape what hand-made XML leaves bare: `&`, HTML's entities, and the file's own."""

    def escaped(match: re.Match[str]) -> str:
        if match["data"] is not None:
            return escape(match["data"], quote=False)
        if match[0].startswith("<!--"):
            return ""
        return escape(unescape(match[0]) if match["name"] in html5 else match[0])

    return _TO_MEND.sub(escaped, _FORBIDDEN.sub("", text).lstrip())


def _items(root: Element) -> Iterator[str]:
    stack = [(root, 0)]
    while stack:
        element, depth = stack.pop()
        nodes = element.children
        children = [node for node in nodes if isinstance(node, Element)]
        # Elements within running text are its markup, not fields.
        if not children or any(isinstance(node, Text) and node.data.strip() for node in nodes):
            text, children = _running_text(element) if children else element.text, []
        else:
            text = ""
        item = element.tag + _attributes(element) + (f": {text}" if text.strip() else "")
        yield f"{'  ' * min(depth, _DEEPEST_INDENT)}- {' '.join(item.split())}"
        stack.extend((child, depth + 1) for child in reversed(children))


def _running_text(element: Element) -> str:
    parts: list[str] = []
    for node in element.descendants:
        if isinstance(node, Text):
            parts.append(node.data)
        elif isinstance(node, Element) and (attributes := _attributes(node)):
            parts.append(f" {node.tag}{attributes} ")
        elif isinstance(node, Element) and not isinstance(node.previous_sibling, Text):
            parts.append(" ")
    return "".join(parts)


def _attributes(element: Element) -> str:
    pairs = [f"{name}={element.attr(name)}" for name in element.attrs if name[:5] != "xmlns"]
    return f" ({', '.join(pairs)})" if pairs else ""
