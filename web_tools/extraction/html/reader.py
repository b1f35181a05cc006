"""The order of the stages, from a page's bytes to a `Page`."""

from dataclasses import replace
from itertools import compress, repeat

from turbohtml import Document, Element, Node

from web_tools._common.text import visible
from web_tools.extraction.html import obstacles
from web_tools.extraction.html.choose import classifier
from web_tools.extraction.html.choose.content import (
    choose,
    choose_with_images,
    drop_furniture,
    opening,
    outside_furniture,
)
from web_tools.extraction.html.clean.body import visible_body
from web_tools.extraction.html.clean.visible import NEXT_TO_NOTHING
from web_tools.extraction.html.elements import has_more_text
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.metadata import PageMetadata
from web_tools.extraction.html.outline import block_text, outline, walk
from web_tools.extraction.html.structured import embedded_html
from web_tools.extraction.html.write.markdown import to_markdown
from web_tools.extraction.markup import parse_markup
from web_tools.models.options import ExtractOptions, Refresh
from web_tools.models.page import Page

_MOST_BLOCKS = 6000
# Past 255 levels, lxml drops the rest of the page without a word.
_DEEPEST_FOR_LXML = 250


def read_html(content: str, *, url: str, options: ExtractOptions) -> Page | Refresh:
    """Read a page's content and metadata.

    Raises:
        BlockedError: The page is a bot challenge.
        NeedsJavaScriptError: The page is an empty shell that ships no content in any form.
    """
    document = parse_markup(content)
    metadata = PageMetadata(document)
    addresses = Addresses(document.base_url(url))
    outlinks = addresses.outlinks(document) if options.outlinks else ()
    body = source = visible_body(document)

    refresh = None
    if not has_more_text(body, obstacles.LONGEST_OBSTACLE):
        # Few pages are this short, so parsing again beats reading every page's markers beforehand.
        markers = obstacles.read_markers(parse_markup(content), url)
        text = _main_text(body)
        obstacles.refuse_challenge(markers, metadata.window_title, text)
        refresh = markers.refresh if len(text) <= NEXT_TO_NOTHING else None
        if embedded := _embedded_instead(metadata, len(text)):
            source, options = embedded, replace(options, extractor="full")
        elif not refresh:
            obstacles.refuse_shell(markers, metadata.window_title, text)

    if options.extractor == "readability":
        source = _readable(document) or body
    markdown, first_lines = _write(source, metadata, addresses, options)
    page = Page(
        url=url,
        markdown=markdown,
        title=metadata.title(body),
        author=metadata.author(body, first_lines),
        published=metadata.published(body, first_lines, url),
        language=metadata.language(),
        description=metadata.description or None,
        content_type="text/html",
        canonical_url=metadata.canonical_url(addresses),
        outlinks=outlinks,
    )
    return Refresh(refresh, page) if refresh else page


def fragment_to_markdown(html: str, *, url: str, options: ExtractOptions) -> str:
    """Convert all of `html`, with no search for its main content."""
    document = parse_markup(html)
    blocks = walk(visible_body(document), images=options.images)
    return to_markdown(blocks, repeat(True), Addresses(document.base_url(url)), options)


def _write(
    body: Element, metadata: PageMetadata, addresses: Addresses, options: ExtractOptions
) -> tuple[str, list[str]]:
    """The Markdown of what is kept of `body`, and the lines where a byline would be."""
    start = outline(body, images=options.images, limit=_MOST_BLOCKS)
    kept = [True] * len(start.blocks)
    if len(start.blocks) == _MOST_BLOCKS:
        # Such a page is nearly all content. Written as it is walked, it takes little memory.
        if options.extractor == "auto":
            drop_furniture(body)
        blocks = walk(body, images=options.images)
        return to_markdown(blocks, repeat(True), addresses, options), opening(start, kept)
    if options.extractor == "auto":
        chooser = choose_with_images if options.images else choose
        kept = chooser(start, metadata.hints(), classifier.shipped())
    return to_markdown(start.blocks, kept, addresses, options), opening(start, kept)


def _main_text(body: Element) -> str:
    whole = outline(body)
    return " ".join(map(block_text, compress(whole.blocks, outside_furniture(whole))))


def _embedded_instead(metadata: PageMetadata, shown: int) -> Element | None:
    """The content in JSON-LD, where the page itself shows next to none of it."""
    if shown > obstacles.LONGEST_NOTICE:
        return None
    body = visible_body(parse_markup(embedded_html(metadata.items)))
    return body if has_more_text(body, 2 * shown) else None


def _readable(document: Document) -> Element | None:
    """What readability finds, unless that is next to nothing or the page is too deep for it."""
    from readability import Document as Readability
    from readability.readability import Unparseable

    level: list[Node] = [document]
    for _ in range(_DEEPEST_FOR_LXML):
        level = [child for node in level for child in node]
    if level:
        return None
    try:
        body = visible_body(parse_markup(Readability(visible(document.html)).summary()))
    except Unparseable:
        return None
    return body if has_more_text(body, NEXT_TO_NOTHING) else None
