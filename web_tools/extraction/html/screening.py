"""Decides whether what came is the page, and where its text is if it is not on show."""

from itertools import compress
from typing import NamedTuple

from turbohtml import Element

from web_tools.extraction.html import obstacles
from web_tools.extraction.html.choose.plain import outside_boilerplate
from web_tools.extraction.html.clean.body import visible_body
from web_tools.extraction.html.clean.visible import NEXT_TO_NOTHING
from web_tools.extraction.html.continuation import content_frames, paywall_notice
from web_tools.extraction.html.elements import has_more_text
from web_tools.extraction.html.embedded import find_embedded
from web_tools.extraction.html.markers import LONGEST_NOTICE, Markers
from web_tools.extraction.html.outline import Outline, block_text
from web_tools.extraction.html.source import Source
from web_tools.extraction.html.structured import embedded_html
from web_tools.extraction.html.substance import Substance, thin_substance
from web_tools.extraction.markup import parse_markup

_MOST_IN_A_STUB, _MOST_IN_OWN_STUB = 2, 5


class Screened(NamedTuple):
    """A page that may be read.

    Attributes:
        embedded: Its content, where that comes from its data and not from its markup.
        refresh: Where it leads, if it is near empty and has a meta refresh.
        is_paid: Whether it is a stub whose text is for subscribers.
    """

    embedded: Element | None = None
    refresh: str | None = None
    is_paid: bool = False


def screen(source: Source, whole: Outline) -> Screened:
    """Raise `BlockedError` or `NeedsJavaScriptError` for what is not the page."""
    metadata = source.metadata
    if (page := thin_substance(whole, source.classes)) is None:
        return Screened()
    is_short = not has_more_text(source.body, obstacles.LONGEST_OBSTACLE)
    if not (is_short or page.consent or len(page.text) <= LONGEST_NOTICE):
        return Screened()
    # Few pages are this thin, so parsing again beats reading every page's markers beforehand.
    markers = Markers(source.html, source.url)
    outside = outside_boilerplate(whole)
    text = " ".join(map(block_text, compress(whole.blocks, outside)))
    if is_short:
        obstacles.refuse_challenge(markers, metadata.window_title, text)
    refresh = markers.refresh if is_short and len(text) <= NEXT_TO_NOTHING else None
    if metadata.is_paid or paywall_notice(whole, outside, source.classes) is not None:
        return Screened(refresh=refresh, is_paid=True)

    if len(page.text) <= LONGEST_NOTICE and not page.has_table:
        found = _from_data(source, markers, page, text)
        if found is not None:
            return found._replace(refresh=refresh)
    if not refresh and not content_frames(source.frames, source.addresses, 0):
        obstacles.refuse_consent_wall(markers, metadata.window_title, page)
        if is_short:
            obstacles.refuse_shell(markers, metadata.window_title, text)
        obstacles.refuse_unfilled(markers, page)
    return Screened(refresh=refresh)


def _from_data(source: Source, markers: Markers, page: Substance, shown: str) -> Screened | None:
    """The text of a stub, from its JSON-LD or else from its scripts' data."""
    is_bare = len(shown) <= LONGEST_NOTICE
    if is_bare and (body := _if_longer(embedded_html(source.metadata.items), shown)):
        return Screened(body)
    waits = markers.empty_container or markers.placeholder
    title = source.title
    found = find_embedded(markers.script_texts, title, page.text, waits=waits) if title else None
    if found is None:
        return None
    if found.is_paid:
        return Screened(is_paid=True)
    most = _MOST_IN_OWN_STUB if found.is_own else _MOST_IN_A_STUB
    if not found.html and max(len(page.lines), len(page.headings), page.links) <= most:
        raise obstacles.needs_scripts()
    body = _if_longer(found.html, page.text)
    return Screened(body) if body else None


def _if_longer(html: str, shown: str) -> Element | None:
    body = visible_body(parse_markup(html))
    return body if has_more_text(body, 2 * len(shown)) else None
