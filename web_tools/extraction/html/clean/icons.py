"""Gives words to ticks, crosses and checkboxes, where they are a value and not an ornament."""

import re
from itertools import islice

from turbohtml import Element, Text

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import Effect
from web_tools.extraction.html.clean.visible import Hidden
from web_tools.extraction.html.elements import (
    by_tag,
    child_elements,
    has_more_text,
    names_of,
    short_text,
)

_CELLS = "td, th, [role=cell], [role=gridcell]"
_YES = re.compile(
    r"(?<![a-z])(?:check(?:mark|ed)?|tick|yes|done|true|ok|(?<!not.)(?:supported|included))(?![a-z])"
)
_NO = re.compile(
    r"(?<![a-z])(?:times|xmark|cross|close|cancel|no(?![_-][a-z])|false|ban|minus|dash)(?![a-z])"
    r"|unchecked|(?:un|not.)(?:supported|included|available)"
    r"|(?:[a-z]-|#)x(?:-circle|-lg|-mark)?(?![\w-])"
)
_NOT_INCLUDED = re.compile(
    r"no|not \w+|un(?:available|supported)|excluded|[✗✘✖❌]\W?", re.IGNORECASE
)
_INCLUDED = re.compile(r"yes\b.*|included|available|supported|[✓✔✅]\W?", re.IGNORECASE)
_STATES = (
    ("[x]", re.compile("done|completed?", re.IGNORECASE)),
    ("[ ]", re.compile("not (?:done|started|completed?)|to ?do|incomplete", re.IGNORECASE)),
    ("✗", _NOT_INCLUDED),
)
_CAPITAL_IN_WORD = re.compile("[A-Z](?<=[a-z].)")
_NAMING = ("class", "icon", "data-icon", "data-value", "data-testid", "name", "href", "xlink:href")
_TASK_LISTS = ("inline-task-list", "task-list", "tasks", "todo", "todos", "todo-list", "checklist")
_TICKED_SQUARES = ("fa-check-square", "fa-check-square-o", "fa-square-check", "bi-check-square")
_EMPTY_SQUARES = ("fa-square", "fa-square-o", "bi-square")
_TICKED = {"checked", "is-checked", "checkbox-on", "done", "is-done", "completed", *_TICKED_SQUARES}
_SWITCH = re.compile(
    r"toggle|menu|nav|accordion|collaps|switch|trigger|dropdown|more|modal", re.IGNORECASE
)
_LONGEST_LABEL = 40
_LONGEST_FEATURE = 200
_PARTS_SEARCHED = 8
_NODES_SEARCHED = 30


def icon_text(holder: Element) -> str:
    """What the icon that is, or is in, `holder` stands for: its label, or else ✓ or ✗."""
    parts = [holder, *islice(holder.iter_elements(), _PARTS_SEARCHED)]
    for part in parts:
        label = part.attr("aria-label") or part.attr("alt") or part.attr("title") or ""
        label = part.text if part.tag in ("title", "desc") else label
        if 0 < len(label := " ".join(label.split())) <= _LONGEST_LABEL:
            return label
    names = [part.attr(name) or "" for part in parts for name in _NAMING]
    names += [(part.attr("src") or "")[-_LONGEST_LABEL:].rpartition("/")[2] for part in parts]
    text = _CAPITAL_IN_WORD.sub(r"-\g<0>", " ".join(filter(None, names))).lower()
    is_yes, is_no = bool(_YES.search(text)), bool(_NO.search(text))
    return "" if is_yes == is_no else "✓" if is_yes else "✗"


def icon_beside(cell: Element, text: str) -> str:
    """The tick or the cross in `cell` on which its short `text` is only a remark."""
    icon = cell.select_one("i:empty, img") if len(text) <= _LONGEST_LABEL else None
    if icon is None or icon.closest("a") or not _is_yes_or_no(value := icon_text(icon)):
        return ""
    return "" if value.casefold() in text.casefold() or _is_yes_or_no(text) else value


def _is_yes_or_no(text: str) -> bool:
    return bool(_INCLUDED.fullmatch(text) or _NOT_INCLUDED.fullmatch(text))


def keep_drawn_icons(body: Element) -> None:
    """Before drawings are dropped, note what those in cells say, and mark list items."""
    in_items: dict[Element, Element] = {}
    for drawing in by_tag(body, "svg"):
        if holder := drawing.closest(f"a, button, li, {_CELLS}"):
            if holder.tag == "li":
                in_items.setdefault(holder, drawing)
            elif holder.tag not in ("a", "button"):
                drawing.insert_before(_labelled(icon_text(drawing)))
            elif holder.closest(_CELLS) and _is_yes_or_no(text := icon_text(holder)):
                holder.insert_before(_labelled(text))  # It opens a tooltip.
    _mark_items(in_items)


def keep_written_icons(body: Element, classes: ClassIndex, hidden: Hidden) -> None:
    """As `keep_drawn_icons`, for icon fonts and for labels that only screen readers are given."""
    icons = classes.named("fa-times", "fa-xmark", "fa-close", "bi-x", "icon-cross")
    icons += by_tag(body, "li > img[alt]:first-child")
    icons += [each for each, effect in hidden.items() if effect is Effect.OFF_SCREEN]
    holders = ((icon.closest("a, button, li"), icon) for icon in icons if icon.parent)
    _mark_items({holder: icon for holder, icon in holders if holder and holder.tag == "li"})
    for element, effect in hidden.items():
        if effect is Effect.OFF_SCREEN and element.parent and element.closest(_CELLS):
            label = short_text(element, _LONGEST_LABEL)
            is_ligature = "material" in names_of(element)
            icon = (
                Element("i", {"class": label.replace("remove", "no")})
                if is_ligature
                else _labelled(label)
            )
            element.insert_before(icon)


def _labelled(label: str) -> Element:
    return Element("i", {"aria-label": label})


def _mark_items(icons: dict[Element, Element]) -> None:
    """Say which tasks are done, and which features a plan lacks. `icons` are by list item."""
    meanings: dict[str, tuple[str, str]] = {}  # A list repeats its icons.
    for item, icon in icons.items():
        if not item.find("a") and not has_more_text(item, _LONGEST_FEATURE):
            if (markup := icon.html) not in meanings:
                meanings[markup] = _meaning(icon)
            text, mark = meanings[markup]
            if mark and short_text(item, _LONGEST_FEATURE) not in ("", text):
                icon.insert_before(Text(f"{mark} "))


def _meaning(icon: Element) -> tuple[str, str]:
    """What the icon of a list item says, and the mark for that, if it needs one."""
    text = icon_text(icon) or short_text(icon, _LONGEST_LABEL).rstrip(":")
    return text, next((mark for mark, words in _STATES if words.fullmatch(text)), "")


def mark_checkboxes(body: Element, classes: ClassIndex, roles: list[Element]) -> None:
    """Write `[x]` or `[ ]` before the text of each checkbox that records something."""
    boxes = by_tag(body, "input[type=checkbox i]")
    # Editors and note-taking apps draw their own.
    drawn = [box for box in roles if box.attr("role") == "checkbox"]
    drawn += by_tag(body, "li:is([data-checked], [data-list$=checked])")
    drawn += classes.named("checkbox-on", "checkbox-off")
    if any(map(_is_checked, items := classes.named("task-list-item"))):
        drawn += items
    if (ticked := classes.named(*_TICKED_SQUARES)) and (empty := classes.named(*_EMPTY_SQUARES)):
        drawn += ticked + empty
    for tasks in classes.named(*_TASK_LISTS):
        items = [item for item in child_elements(tasks) if item.tag == "li"]
        drawn += (
            items if tasks.has_class("inline-task-list") or any(map(_is_checked, items)) else []
        )
    boxes += [box for box in dict.fromkeys(drawn) if _is_drawn_alone(box)]
    by_holder: dict[Element, list[Element]] = {}
    for box in boxes:
        holder = box.parent and box.closest(f"li, p, div:not(.checkbox), {_CELLS}")
        if holder and not _SWITCH.search(names_of(box)) and not box.closest("nav"):
            by_holder.setdefault(holder, []).append(box)
    # Where none is ticked or fixed, they are a form to fill in, or switches for a style sheet.
    groups = {holder.parent for holder, held in by_holder.items() if any(map(_has_a_state, held))}
    for holder, held in by_holder.items():
        if holder.parent in groups or (len(held) == 1 and holder.matches(f"li, li > p, {_CELLS}")):
            _mark(holder, held)


def _is_drawn_alone(box: Element) -> bool:
    return not any(e.tag == "input" for e in islice(box.iter_elements(), _PARTS_SEARCHED))


def _has_a_state(box: Element) -> bool:
    is_fixed = box.attr("disabled") is not None or box.attr("readonly") is not None
    return is_fixed or box.tag != "input" or _is_checked(box)


def _is_checked(box: Element) -> bool:
    if box.tag == "input":
        return box.attr("checked") is not None
    is_named = not _TICKED.isdisjoint((box.attr("class") or "").split())
    states = (box.attr("aria-checked"), box.attr("data-checked"), box.attr("data-list"))
    return is_named or "true" in states or "checked" in states


def _mark(holder: Element, boxes: list[Element]) -> None:
    """An item's text may be a block of its own after the box, and the mark must be on its line."""
    nodes = islice(holder.descendants, _NODES_SEARCHED)
    first = next((node for node in nodes if isinstance(node, Text) and node.data.strip()), None)
    for box in boxes if first or holder.matches(_CELLS) else ():
        mark = "[x] " if _is_checked(box) else "[ ] "
        if first and len(boxes) == 1:
            first.data = mark + first.data.lstrip()
        else:
            box.insert_before(Text(f" {mark}"))
