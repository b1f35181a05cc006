"""Recognises a menu before it is walked. Menus are half of most pages, and one verdict does."""

import re
from itertools import islice

from turbohtml import Element

from web_tools.extraction.html.elements import names_of

LINK_LISTS = frozenset({"ul", "nav"})
PANELS = frozenset({"aside", "div", "footer", "header", "section"})
"""The tags of what may be a site's header, footer or sidebar."""

_NEVER_IN_MENUS = ("h1", "main", "article", "pre", "table")
_NEVER_IN_PANELS = (*_NEVER_IN_MENUS, "ol")  # It may be a list of footnotes.
_PANEL_NAME = re.compile("ooter|nav|Nav|[mM]enu|idebar|(?:^|site.?|main.?| )header")
_FEWEST_IN_A_LIST, _FEWEST_IN_A_PANEL, _MOST_LINKS = 3, 6, 3000
_LONGEST_LABEL = 35
_LONGEST_IN_A_FOOTER = 60
_LINKED_IN_A_LIST, _LINKED_IN_A_PANEL = 0.9, 0.7


def is_menu(element: Element, tag: str) -> bool:
    """Whether it is short links and little else, in a list or in a panel that is named for them."""
    if tag in ("div", "section") and not _PANEL_NAME.search(
        element.attr("class") or element.attr("id") or ""
    ):
        return False
    is_list = tag in LINK_LISTS
    if any(element.iter_elements(_NEVER_IN_MENUS if is_list else _NEVER_IN_PANELS)):
        return False
    links = list(islice(element.iter_elements("a"), _MOST_LINKS))
    if not (_FEWEST_IN_A_LIST if is_list else _FEWEST_IN_A_PANEL) <= len(links) < _MOST_LINKS:
        return False
    length = sum(map(len, element.stripped_strings))
    if length > (_LONGEST_IN_A_FOOTER if tag == "footer" else _LONGEST_LABEL) * len(links):
        return False
    if tag == "nav" or (tag == "footer" and not _may_hold_notes(element)):
        return True
    linked = sum([len(link.text.strip()) for link in links])
    return linked > (_LINKED_IN_A_LIST if is_list else _LINKED_IN_A_PANEL) * length


def _may_hold_notes(footer: Element) -> bool:
    return "note" in names_of(footer) or footer.closest("main, article") is not None
