"""Gives words to ticks, crosses and checkboxes, where they are a value and not an ornament."""

import re
from itertools import islice

from turbohtml import Element, Text

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.styles import Effect
from web_tools.extraction.html.clean.visible import Hidden
from web_tools.extraction.html.elements import names_of, short_text

_CELLS = "td, th, [role=cell], [role=gridcell]"
_YES = re.compile(r"(?<![a-z])(?:check(?:mark|ed)?|tick|yes|done|true|ok)(?![a-z])")
_NO = re.compile(
    r"(?<![a-z])(?:times|xmark|cross|close|cancel|no(?![_-][a-z])|false|ban|unchecked)(?![a-z])"
    r"|[a-z]-x(?:-circle|-lg|-mark)?(?![\w-])"
)
_NOT_INCLUDED = re.compile(r"no|not \w+|un(?:available|supported)|excluded", re.IGNORECASE)
_NAMING = ("class", "data-icon", "data-testid", "name", "href", "xlink:href")
_SWITCH = re.compile(r"toggle|menu|nav|accordion|collaps|switch|trigger|dropdown", re.IGNORECASE)
_LONGEST_LABEL = 40
_LONGEST_FEATURE = 200
_PARTS_SEARCHED = 8
_NODES_SEARCHED = 30


def icon_text(holder: Element) -> str:
    """What the icon that is, or is in, `holder` stands for: its label, or else ✓ or ✗."""
    parts = [holder, *islice(holder.iter_elements(), _PARTS_SEARCHED)]
    for part in parts:
        label = part.attr("aria-label") or part.attr("alt") or part.attr("title") or ""
        label = part.text if part.tag == "title" else label
        if 0 < len(label := " ".join(label.split())) <= _LONGEST_LABEL:
            return label
    names = [part.attr(name) or "" for part in parts for name in _NAMING]
    names += [(part.attr("src") or "")[-_LONGEST_LABEL:].rpartition("/")[2] for part in parts]
    text = re.sub("(?<=[a-z])(?=[A-Z])", "-", " ".join(names)).lower()
    is_yes, is_no = bool(_YES.search(text)), bool(_NO.search(text))
    return "" if is_yes == is_no else "✓" if is_yes else "✗"


def keep_drawn_icons(body: Element) -> None:
    """Before drawings are dropped, note what those in cells say, and cross out list items."""
    in_items: dict[Element, Element] = {}
    for drawing in list(body.iter_elements("svg")):
        if holder := drawing.closest(f"a, button, li, {_CELLS}"):
            if holder.tag == "li":
                in_items.setdefault(holder, drawing)
            elif holder.tag not in ("a", "button"):
                drawing.insert_before(_labelled(icon_text(drawing)))
    _cross_out(in_items)


def keep_written_icons(classes: ClassIndex, hidden: Hidden) -> None:
    """As `keep_drawn_icons`, for icon fonts and for labels that only screen readers are given."""
    crosses = classes.named("fa-times", "fa-xmark", "fa-close", "bi-x", "icon-cross")
    holders = ((icon.closest("a, button, li"), icon) for icon in crosses)
    _cross_out({holder: icon for holder, icon in holders if holder and holder.tag == "li"})
    for element, effect in hidden.items():
        if effect is Effect.OFF_SCREEN and element.parent and element.closest(_CELLS):
            label = short_text(element, _LONGEST_LABEL)
            is_ligature = "material" in names_of(element)
            icon = Element("i", {"class": label}) if is_ligature else _labelled(label)
            element.insert_before(icon)


def _labelled(label: str) -> Element:
    return Element("i", {"aria-label": label})


def _cross_out(icons: dict[Element, Element]) -> None:
    """A feature that a plan lacks must not read as one that it has. `icons` are by list item."""
    for item, icon in icons.items():
        if not item.find("a") and (feature := short_text(item, _LONGEST_FEATURE)):
            text = icon_text(icon)
            if (text == "✗" or _NOT_INCLUDED.fullmatch(text)) and feature != text:
                icon.insert_before(Text("✗ "))


def mark_checkboxes(body: Element, roles: list[Element]) -> None:
    """Write `[x]` or `[ ]` before the text of each checkbox that records something."""
    boxes = [box for box in body.iter_elements("input") if box.attr("type") == "checkbox"]
    boxes += [box for box in roles if box.attr("role") == "checkbox" and not box.find("input")]
    marked: set[Element] = set()
    for box in boxes:
        is_checked = box.attr("checked") is not None or box.attr("aria-checked") == "true"
        is_fixed = box.attr("disabled") is not None or box.attr("readonly") is not None
        holder = box.closest(f"li, p, div, {_CELLS}")
        if holder is None or _SWITCH.search(names_of(box)) or box.parent is None:
            continue
        is_listed = box.tag != "input" or holder.matches(f"li, li > *, {_CELLS}")
        if is_fixed or ((is_checked or is_listed) and not box.closest("form, nav, aside")):
            _mark(box, holder, "[x] " if is_checked else "[ ] ", is_first=holder not in marked)
            marked.add(holder)


def _mark(box: Element, holder: Element, mark: str, *, is_first: bool) -> None:
    """An item's text may be a block of its own after the box, and the mark must be on its line."""
    nodes = islice(holder.descendants, _NODES_SEARCHED)
    first = next((node for node in nodes if isinstance(node, Text) and node.data.strip()), None)
    if first and is_first:
        first.data = mark + first.data.lstrip()
    elif first or holder.matches(_CELLS):
        box.insert_before(Text(f" {mark}"))
