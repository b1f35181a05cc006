"""Small questions about an element, each answered without reading more than it needs."""

from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Element, Node

_SIBLINGS_SEARCHED = 20


def by_tag(body: Element, selector: str) -> list[Element]:
    """What `selector` matches in the page of `body`. Its last part must name one tag.

    The parser keeps an index of tags for searches that start at the document, which makes them
    ten times as quick. It builds that index again after any change to the tree.
    """
    root = body.parent
    return ((root and root.parent) or body).select(selector)


def has_more_text(element: Element, limit: int) -> bool:
    """Whether `element` holds more than `limit` characters of text."""
    for text in element.stripped_strings:
        limit -= len(text)
        if limit < 0:
            return True
    return False


def short_text(element: Element, limit: int) -> str:
    """The element's text on one line; empty if there is more than `limit` of it."""
    return "" if has_more_text(element, limit) else " ".join(element.text.split())


def collapse(text: str) -> str:
    """`text` with each run of white space as one space, and none at its ends."""
    text = text.strip().replace("\n", " ")
    # Most texts need nothing more, and splitting them takes four times as long as finding that out.
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def names_of(node: Node | None) -> str:
    """An element's classes and id, as one string to search."""
    if not isinstance(node, Element):
        return ""
    return f"{node.attr('class') or ''} {node.attr('id') or ''}"


def in_page_order(body: Element, elements: Iterable[Element]) -> Iterator[Element]:
    """Those of `elements` that are still in `body`, each once."""
    wanted = set(elements)
    tags = {element.tag for element in wanted}
    return filter(wanted.__contains__, body.iter_elements(tags) if tags else ())


def child_elements(element: Node) -> list[Element]:
    """The children that are elements."""
    return [child for child in element if isinstance(child, Element)]


def element_before(element: Node) -> Element | None:
    """The nearest element among the siblings before this one."""
    return _first_element(element.previous_siblings)


def element_after(element: Node) -> Element | None:
    """The nearest element among the siblings after this one."""
    return _first_element(element.next_siblings)


def _first_element(nodes: Iterator[Node]) -> Element | None:
    for node in islice(nodes, _SIBLINGS_SEARCHED):
        if isinstance(node, Element):
            return node
    return None
