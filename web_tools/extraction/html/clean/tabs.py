"""Moves each tab's label to the top of its panel, since the panels are read one after another."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from turbohtml import Element, Node, Text

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.visible import Hidden
from web_tools.extraction.html.elements import by_tag, element_before, has_more_text
from web_tools.extraction.html.outline import LABEL

_TAB_NAME = re.compile(
    r"(?:[ _-]|code|nav)tab(?:s|bed|list|bar|nav|set)?[ _-]|code-?group|switcher"
)
_CONTROLS = frozenset({"button", "label", "a", "li"})
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TITLES = ("data-title", "data-label", "data-tab-title", "label", "title")
_TITLED_PANEL = "[label], .tab"
_NOT_PANELS = frozenset({"input", "br", "hr", "button", "p", "h1", "h2", "h3", "h4"})
_ACTION = re.compile(r"\s*(?:copy|run|edit|reset|download)(?: code)?\s*", re.IGNORECASE)
_TAB = re.compile(r"tab(?!le)", re.IGNORECASE)
_PANEL = re.compile(r"pane|content|body|block", re.IGNORECASE)
_LONGEST_LABEL = 60
_MOST_TABS, _MOST_ROWS = 30, 10_000
_LEVELS_SEARCHED = 3


def label_tabs(body: Element, classes: ClassIndex, roles: list[Element], hidden: Hidden) -> None:
    """Label the panels of every row of tabs, and take them out of `hidden`."""
    named = classes.having(("tab", "code-group", "codegroup", "switcher"), _TAB_NAME)
    rows: list[Node | None] = [element for element in roles if element.attr("role") == "tablist"]
    rows += [element.parent for element in roles if element.attr("role") == "tab"]
    for element in named:
        rows += [element.parent] if element.tag in _CONTROLS else [element, element.find()]
    has_code = bool(listings := by_tag(body, "pre"))
    rows += [each.parent for each in by_tag(body, "input[type=radio] + label") if has_code]
    declared = set(rows)
    rows += [button.parent for button in by_tag(body, "button + button")]
    active = dict.fromkeys(classes.named("active", "is-active", "selected") if has_code else ())
    switched = dict.fromkeys(each.parent for each in active if each.tag in ("span", "div"))
    rows += switched
    for panel in hidden if has_code else ():
        if panel.tag in ("div", "section") and (holder := panel.parent) and panel.find("pre"):
            rows += [holder.find(), element_before(holder)]
    labelled: set[Element] = set()
    for row in islice(dict.fromkeys(rows), _MOST_ROWS):
        if not isinstance(row, Element) or row.parent is None:
            continue
        if not (tabs := _tabs(row, _is_label if row in switched else _is_tab)):
            continue
        panels = _by_pointer(tabs, classes) or _by_order(tabs)
        if not panels and row.attr("role") == "tablist":
            # Scripts make the other panels on a click.
            tabs = [tab for tab in tabs if _by_pointer([tab], classes)]
            panels = _by_pointer(tabs, classes)
        # Any buttons are tabs if just one of as many panels is on show, or all are code.
        shown = [each for each in panels if each in active] or set(panels).difference(hidden)
        is_code = all(map(_is_code, panels)) and all(tab.tag == "button" for tab in tabs)
        if row not in declared and len(shown) != 1 and not is_code:
            continue
        if panels and labelled.isdisjoint(panels) and not panels[0].closest("nav, header"):
            labelled.update(panels)
            for tab, panel in zip(tabs, panels, strict=True):
                hidden.pop(panel, None)
                _put_first(panel, _label(tab))
                tab.extract()
    # Scripts also build the row from the panels' own attributes.
    titled = dict.fromkeys(each for each in named if _PANEL.search(each.attr("class") or ""))
    around = dict.fromkeys(pre.parent for pre in listings)
    titled |= {e: None for e in around if isinstance(e, Element) and e.matches(_TITLED_PANEL)}
    for panel in titled:
        title = next(filter(None, map(panel.attr, _TITLES)), "")
        if 0 < len(title) <= _LONGEST_LABEL and panel not in labelled and panel.parent:
            _put_first(panel, title)


def _label(tab: Element) -> str:
    """Its words; or its `title`, if it shows only the signs of an icon font."""
    text = " ".join(" ".join(dict.fromkeys(tab.stripped_strings)).split())
    return text if any(map(str.isalnum, text)) else tab.attr("title") or text


def _put_first(panel: Element, text: str) -> None:
    opening = next(panel.stripped_strings, text)
    if opening.casefold() == text.casefold() and not panel.find("pre"):
        return
    if panel.tag in ("pre", "table", "ul", "ol"):
        panel = panel.wrap(Element("div"))
    panel.insert(0, Element(LABEL, children=[Text(text)]))


def _tabs(row: Element, is_tab: Callable[[Element], bool]) -> list[Element]:
    """The controls that `row` starts with."""
    tabs = []
    for child in islice(row, 4 * _MOST_TABS):
        if type(child) is Element and any(child.stripped_strings):
            if not is_tab(child):
                break
            tabs += [] if _ACTION.fullmatch(child.text) else [child]
    return tabs if 1 < len(tabs) <= _MOST_TABS else []


def _is_tab(tab: Element) -> bool:
    if tab.tag in _CONTROLS or tab.attr("role") == "tab":
        link = tab if tab.tag == "a" else tab.find("a")
        is_control = (link.attr("href") or "#" if link else "#").startswith(("#", "javascript:"))
    else:
        names = tab.attr("class") or ""
        is_control = bool(_TAB.search(names) or tab.find("button")) and not _PANEL.search(names)
    return is_control and _is_short(tab)


def _is_label(tab: Element) -> bool:
    """Beside one that is named as active, any short text may be a tab."""
    return _is_tab(tab) or (tab.tag in ("span", "div") and not tab.find("a") and _is_short(tab))


def _is_short(tab: Element) -> bool:
    is_long = has_more_text(tab, _LONGEST_LABEL)
    return not is_long and not any(tab.iter_elements(("pre", "p", "table")))


def _pointers(tab: Element) -> list[str]:
    controls = (tab, *islice(tab.iter_elements(("a", "button")), 1))
    names = ((each.attr(name) or "").lstrip("#") for each in controls for name in _POINTERS)
    return list(filter(None, names))


def _by_pointer(tabs: list[Element], classes: ClassIndex) -> list[Element]:
    panels = []
    for tab in tabs:
        panel = next(filter(None, (classes.by_id.get(name) for name in _pointers(tab))), None)
        if panel is None or panel.tag in _NOT_PANELS or panel in tab.ancestors or not panel.parent:
            return []
        panels.append(panel)
    return panels if len(set(panels)) == len(tabs) else []


def _by_order(tabs: list[Element]) -> list[Element]:
    """As many like elements as there are tabs, just after the row or in a wrapper there."""
    for holder in (tabs[-1], *islice(tabs[-1].ancestors, _LEVELS_SEARCHED)):
        if not (panels := _first_panels(holder.next_siblings, len(tabs) + 1)):
            continue
        for _ in range(_LEVELS_SEARCHED):
            if len(panels) == len(tabs) and _are_alike(panels):
                return panels
            panels = _first_panels(panels[0] if panels else (), len(tabs) + 1)
        break
    return []


def _first_panels(nodes: Iterable[Node], most: int) -> list[Element]:
    elements = (node for node in islice(nodes, 4 * _MOST_TABS) if type(node) is Element)
    return list(islice(filter(_may_be_panel, elements), most))


def _may_be_panel(element: Element) -> bool:
    if element.tag in _NOT_PANELS:
        return False
    return any(element.stripped_strings) or element.attr("role") == "tabpanel"


def _is_code(panel: Element) -> bool:
    return panel.tag == "pre" or panel.find("pre") is not None


def _are_alike(panels: list[Element]) -> bool:
    """A wrong label is worse than none, so panels must share a role or a name, or all be code."""
    names = [{*(each.attr("class") or "-").split(), each.attr("role") or each} for each in panels]
    shared = set.intersection(*names)
    return len({each.tag for each in panels}) == 1 and (bool(shared) or all(map(_is_code, panels)))
