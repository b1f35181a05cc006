"""The other views of a page, made from what was already downloaded."""

import math
from dataclasses import replace
from urllib.parse import unquote

from web_tools._common.text import folded_words
from web_tools._runtime.loop import compute
from web_tools.extraction import Refresh
from web_tools.extraction.extractors import Extractors
from web_tools.extraction.markdown_links import destination
from web_tools.models.links import Link
from web_tools.models.page import Page
from web_tools.settings.client import ClientSettings
from web_tools.tools.copies import Copy
from web_tools.tools.dropped import Dropped

_BRACKETS = str.maketrans("[]\\", "()/")
_MOST_WORDS = 32
_STEM_CHARS = 5
_SHARE_OF_BEST = 0.5
_SECONDS = 30


async def full_view(copy: Copy, settings: ClientSettings) -> Page:
    """The whole visible body, less what `drop` names. The page itself, if there is no more."""
    page = copy.page
    if page.html is None or (settings.extractor == "full" and not settings.select):
        return page
    if copy.full is None:
        found = await Extractors(None).read(
            page.html.encode(errors="replace"),
            url=page.url,
            content_type="text/html; charset=utf-8",
            options=replace(settings.extraction, extractor="full", select=None),
            seconds=_SECONDS,
        )
        found = found.page if isinstance(found, Refresh) else found
        full = replace(page, markdown=found.markdown, anchors=found.anchors, truncated=False)
        copy.full = full.cut(settings.max_chars)
    return copy.full


async def dropped_from(copy: Copy, settings: ClientSettings) -> Dropped:
    """What the full view has beyond the main one."""
    if copy.dropped is None:
        full = await full_view(copy, settings)
        copy.dropped = await compute(lambda: Dropped(copy.page, full))
    return copy.dropped


def links_view(copy: Copy, query: str | None) -> Page:
    """A list of the page's links: all in page order, or those that match `query`, best first."""
    if copy.links is None:
        copy.links = copy.page.links
    links = _matching(copy.links, query) if query else copy.links
    lines = (f"- [{text.translate(_BRACKETS)}]({destination(url)})" for url, text in links)
    return replace(copy.page, markdown="\n".join(lines), anchors={}, truncated=False)


def _matching(links: tuple[Link, ...], query: str) -> list[Link]:
    """A word counts for more the fewer links have it, so the site's own name counts for nothing."""
    texts = [f" {' '.join(folded_words(f'{text} {unquote(url)}'))} " for url, text in links]
    scores = [0.0] * len(links)
    for word in list(dict.fromkeys(folded_words(query)))[:_MOST_WORDS]:
        # Scripts without spaces match anywhere; others at a word's start, or whole if it is short.
        stem = word if word[0] > "\u0e00" else f" {word} "[: _STEM_CHARS + 1]
        found = [at for at, text in enumerate(texts) if stem in text]
        for at in found:
            scores[at] += math.log((len(links) + 1) / len(found))
    least = max(scores, default=0) * _SHARE_OF_BEST
    best = sorted(range(len(links)), key=lambda at: -scores[at])
    return [links[at] for at in best if scores[at] and scores[at] >= least]
