"""Holds a page that a fetcher extracted for itself to the same standard as ours."""

from dataclasses import replace

from web_tools._common.text import one_line, visible
from web_tools.errors import BadReplyError, InvalidURLError, UnreadableError
from web_tools.extraction.text import web_links
from web_tools.models.links import pack_links
from web_tools.models.page import Page
from web_tools.models.request import PageRequest
from web_tools.net.urls import as_url, parse_url, url_key
from web_tools.reading import labelled_links, link_targets, without_images, without_links

_METADATA_CHARS = 1000


def normalise(page: Page, request: PageRequest) -> Page:
    """`page` as clean text, under the caller's options."""
    if page.ok and not page.markdown.strip():
        raise UnreadableError("The service found no text on the page. Use another source.")
    if page.status is not None and page.status not in range(100, 1000):
        raise BadReplyError("The service reported a status that is not valid.")
    markdown = visible(page.markdown)
    if request.options.outlinks:
        page = replace(page, outlinks=web_links(link_targets(markdown), page.url))
    if not request.options.images:
        markdown = without_images(markdown)
    if not request.options.links:
        page = replace(page, packed_links=pack_links(page.url, labelled_links(markdown)))
        markdown = without_links(markdown)
    try:
        url = parse_url(page.url)
    except InvalidURLError:
        raise BadReplyError("The service reported a final URL that is not valid.") from None
    return replace(
        request.options.noting_unused(page),
        url=str(url),
        # No service says which kind of redirect it followed.
        redirected=None if url_key(url) == url_key(as_url(request.url)) else "temporary",
        markdown=markdown,
        html=page.html if isinstance(page.html, str) else None,
        content_type=one_line(page.content_type, _METADATA_CHARS),
        title=one_line(page.title, _METADATA_CHARS),
        author=one_line(page.author, _METADATA_CHARS),
        language=one_line(page.language, _METADATA_CHARS),
        description=one_line(page.description, _METADATA_CHARS),
    )
