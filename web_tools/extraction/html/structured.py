"""What a page says about itself in JSON-LD and microdata."""

from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from turbohtml import Document, Element, MicrodataItem

Item = dict[str, Any]
Properties = dict[str, list[Element]]

_GOODS = frozenset(
    {"Product", "ProductGroup", "IndividualProduct", "Book", "Car", "Vehicle", "Course"}
    | {"SoftwareApplication", "MobileApplication", "WebApplication", "VideoGame"}
    | {"SoftwareSourceCode"}
)
_PARTS = (
    "mainEntity",
    "acceptedAnswer",
    "suggestedAnswer",
    "recipeIngredient",
    "recipeInstructions",
    "step",
)
_REFERENCES = frozenset({"offers", "location", "jobLocation", "hiringOrganization"})
_DEEPEST_PART = 6
_FACTS = frozenset({"offers", "baseSalary", "jobLocation", "startDate", "softwareVersion"})


def read_items(document: Document) -> list[Item]:
    """The page's top-level items, with graphs flattened."""
    items: list[Item] = []
    for block in document.json_ld():
        for item in objects(block):
            items += [item, *objects(item.get("@graph"))]
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    for item in items if by_id else ():
        for key in _REFERENCES.intersection(item):
            item[key] = [_referred_to(value, by_id) for value in values(item[key])]
    return items


def _referred_to(value: object, by_id: dict[str, Item]) -> object:
    if isinstance(value, dict) and len(value) == 1:
        return by_id.get(str(value.get("@id")), value)
    return value


def microdata_properties(document: Document) -> Properties:
    """The elements that have an `itemprop`, by its value."""
    found: Properties = {}
    for element in document.select("[itemprop]"):
        found.setdefault(element.attr("itemprop") or "", []).append(element)
    return found


def read_microdata(document: Document, properties: Properties) -> list[Item]:
    """The page's top-level microdata items in the shape of JSON-LD, if any states a key fact."""
    if _FACTS.isdisjoint(properties):
        return []
    try:
        return [_from_microdata(item, 0) for item in document.microdata()]
    except RecursionError:  # The parser's limit on nested and shared properties.
        return []


def _from_microdata(item: MicrodataItem, depth: int) -> Item:
    fields: Item = {"@type": item.type or ""}
    for name, given in item.properties.items() if depth < _DEEPEST_PART else ():
        found = [
            each if isinstance(each, str) else _from_microdata(each, depth + 1) for each in given
        ]
        fields[name] = found[0] if isinstance(found[0], str) else found
    return fields


def types_of(item: Item) -> set[str]:
    """An item's types, without the address of their vocabulary."""
    return {name.rpartition("/")[2] for name in values(item.get("@type")) if isinstance(name, str)}


def kind_of(item: Item) -> str:
    """`job`, `event` or `goods`, for an item that has key facts."""
    types = types_of(item)
    if "JobPosting" in types:
        return "job"
    if any(name.endswith(("Event", "Festival")) for name in types):
        return "event"
    return "goods" if types & _GOODS else ""


def objects(value: object) -> list[Item]:
    """The objects in a field, which may hold one value or a list."""
    return [each for each in values(value) if isinstance(each, dict)]


def values(value: object) -> list[Any]:
    """A field's values, whether it holds one or a list."""
    return value if isinstance(value, list) else [value]


def embedded_html(items: list[Item]) -> str:
    """The content that the items carry, as HTML: an article, a thread, a recipe or a product."""
    return max(("".join(_content(item, 0)) for item in items), key=len, default="")


def _content(item: Item, depth: int) -> Iterator[str]:
    types = types_of(item)
    body = item.get("articleBody") or item.get("text")
    if not body and (kind_of(item) or types & {"Recipe", "HowTo"}):
        body = item.get("description")
    name = item.get("headline") or item.get("name") or item.get("title")
    if isinstance(name, str) and name != body and (body or "Question" in types):
        level = 2 if depth else 1
        yield f"<h{level}>{escape(unescape(name))}</h{level}>"
    if isinstance(body, str):
        yield as_html(body)
    parts = (*_PARTS, "comment") if "DiscussionForumPosting" in types else _PARTS
    for key in parts if depth < _DEEPEST_PART else ():
        for part in values(item.get(key)):
            if isinstance(part, dict):
                yield from _content(part, depth + 1)
            elif isinstance(part, str) and key != "mainEntity":
                yield f"<li>{escape(unescape(part))}</li>"


def as_html(body: str) -> str:
    """A body is HTML, escaped HTML or plain text, at the site's whim."""
    if "</" not in body:
        body = unescape(body)
    if "</" in body or "<br" in body:
        return f"<div>{body}</div>"
    return "".join(f"<p>{escape(line)}</p>" for line in body.splitlines())
