"""The order of the cleaning passes."""

from typing import NamedTuple

from turbohtml import Document, Element

from web_tools.extraction.html.clean import icons, prices, structure, visible
from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.consent import mark_cookie_notice
from web_tools.extraction.html.clean.footnotes import normalise_footnotes, open_pop_ups
from web_tools.extraction.html.clean.listings import normalise_listings
from web_tools.extraction.html.clean.maths import flatten_fractions, normalise_maths
from web_tools.extraction.html.clean.styles import Styles
from web_tools.extraction.html.clean.tabs import label_tabs
from web_tools.extraction.html.page_links import PageLinks, read_links
from web_tools.extraction.markup import parse_body


class Cleaned(NamedTuple):
    """A body as a reader sees it, the index made on the way, and all links, hidden or not."""

    body: Element
    classes: ClassIndex
    links: PageLinks


def clean(document: Document, base: str = "") -> Cleaned:
    """Drop what no reader can see or open, and give each construct one plain form, in place."""
    body = document.find("body")
    if body is None:  # A frameset.
        body = parse_body("".join(each.text for each in document.iter_elements("noframes")))
    styles = Styles(document, body)
    visible.open_shadow_roots(body)
    normalise_maths(body)
    flatten_fractions(body)
    icons.keep_drawn_icons(body)
    visible.drop_non_text(body)
    links = read_links(body, base)

    classes, roles = ClassIndex(body), body.select("[role]")
    inline, by_sheets = styles.inline(), styles.by_rules(classes)
    styled = by_sheets + inline
    hidden = visible.find_hidden(body, classes, inline, by_sheets)
    # These find a use for some of what is hidden.
    prices.prefer_spoken_amounts(hidden)
    normalise_footnotes(body, classes, styled, hidden)
    open_pop_ups(body, hidden)
    label_tabs(body, classes, roles, hidden)
    icons.keep_written_icons(body, classes, hidden)
    mark_cookie_notice(body)
    visible.drop_hidden(body, hidden)

    prices.join_pieces(body, classes)
    prices.mark_struck(classes, styled)
    icons.mark_checkboxes(body, classes, roles)
    structure.apply_roles(roles)
    structure.letter_lists(classes, styled)
    structure.simplify_generated(classes)
    normalise_listings(body, classes, styled)
    return Cleaned(body, classes, links)


def visible_body(document: Document) -> Element:
    """The body, cleaned."""
    return clean(document).body
