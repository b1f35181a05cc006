"""The order of the stages, from a page's text to a `Page`."""

from dataclasses import replace
from functools import partial
from itertools import chain, repeat

from turbohtml import Document, Element, Node

from web_tools._common.text import visible
from web_tools.extraction.html import continuation
from web_tools.extraction.html.choose import classifier
from web_tools.extraction.html.choose.content import choose, choose_with_images, opening
from web_tools.extraction.html.choose.long_pages import Chooser, PageBlocks
from web_tools.extraction.html.choose.references import keep_operations
from web_tools.extraction.html.clean.body import visible_body
from web_tools.extraction.html.clean.visible import NEXT_TO_NOTHING
from web_tools.extraction.html.elements import has_more_text
from web_tools.extraction.html.facts import unshown_facts
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.metadata import PageMetadata
from web_tools.extraction.html.outline import block_text, walk
from web_tools.extraction.html.screening import screen
from web_tools.extraction.html.source import Source
from web_tools.extraction.html.write.arrange import arrange, keep_cited_notes
from web_tools.extraction.html.write.draft import Draft
from web_tools.extraction.html.write.markdown import to_markdown
from web_tools.extraction.markup import parse_markup
from web_tools.models.options import ExtractOptions, Refresh
from web_tools.models.page import Page, says_noindex

# Past 255 levels, lxml drops the rest of the page without a word.
_DEEPEST_FOR_LXML = 250


def read_html(content: str, *, url: str, options: ExtractOptions) -> Page | Refresh:
    """Read a page's content and metadata.

    Raises:
        BlockedError: The page is a bot challenge or a consent wall.
        NeedsJavaScriptError: The page is an empty shell whose content cannot be read from its data.
    """
    source = Source(content, url, options)
    metadata, addresses = source.metadata, source.addresses
    draft = Draft(addresses, links=options.links, title=source.title)
    if selected := source.selection.selected():
        blocks = chain.from_iterable(walk(each, images=options.images) for each in selected)
        draft.markdown, draft.anchors = to_markdown(blocks, repeat(True), addresses, options)
        refresh = None
    else:
        refresh = _read_content(source, draft, options)
    next_link = continuation.next_page(source)
    draft.add_next_page(next_link, url, in_markdown=not selected)
    page = Page(
        url=url,
        markdown=draft.markdown,
        anchors=draft.anchors,
        title=draft.title,
        author=metadata.author(source.body, source.classes, draft.opening),
        published=metadata.published(source.body, draft.opening, url),
        language=metadata.language(),
        description=metadata.description or None,
        content_type="text/html",
        canonical_url=metadata.canonical_url(addresses),
        noindex=says_noindex(metadata.robots),
        next_url=draft.next_url,
        notes=source.selection.notes | draft.notes,
        outlinks=source.outlinks,
        html=content if options.html else None,
        packed_links=source.links.packed,
    )
    return Refresh(refresh, page) if refresh else page


def fragment_to_markdown(html: str, *, url: str, options: ExtractOptions) -> str:
    """Convert all of `html`, with no search for its main content."""
    document = parse_markup(html)
    blocks = walk(visible_body(document), images=options.images)
    return to_markdown(blocks, repeat(True), Addresses(document.base_url(url)), options)[0]


def _read_content(source: Source, draft: Draft, options: ExtractOptions) -> str | None:
    """Find and write the content, with all that is missing from it. Returns a refresh's target."""
    root = source.body
    page = PageBlocks(root, images=options.images)
    screened = screen(source, page.start)
    has_dropped = source.selection.drop()
    if screened.embedded:
        root, options = screened.embedded, replace(options, extractor="full")
        draft.title = source.metadata.title(root)
        draft.note_embedded()
    elif options.extractor == "readability":
        root = _readable(source.document) or root
    if has_dropped or root is not source.body:
        page = PageBlocks(root, images=options.images)

    start, chooser = page.start, _chooser(source.metadata, options)
    kept = chooser(start) if chooser else [True] * len(start.blocks)
    keep_operations(start, kept, source.classes)
    draft.opening = opening(start, kept)
    notice = None if page.goes_on else continuation.paywall_notice(start, kept, source.classes)
    if notice is not None:
        kept[notice] = True
        draft.note_paywall(block_text(start.blocks[notice]))
    keep_cited_notes(start, kept)
    headline = None if options.extractor == "full" else draft.title
    blocks, flags = arrange(start, kept, headline, page.rest(kept, chooser))
    draft.markdown, draft.anchors = to_markdown(blocks, flags, source.addresses, options)

    draft.add_facts(unshown_facts(source.items, draft.title or "", draft.markdown, source.body))
    is_paid = screened.is_paid or source.metadata.is_paid
    if is_paid and continuation.is_only_an_opening(draft.markdown):
        draft.note_paywall()
    frames = [frame for frame in source.frames if not source.selection.drops(frame)]
    draft.add_frames(continuation.content_frames(frames, source.addresses, len(draft.markdown)))
    return screened.refresh


def _chooser(metadata: PageMetadata, options: ExtractOptions) -> Chooser | None:
    if options.extractor != "auto":
        return None
    chooser = choose_with_images if options.images else choose
    return partial(chooser, hints=metadata.hints(), classifier=classifier.shipped())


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
