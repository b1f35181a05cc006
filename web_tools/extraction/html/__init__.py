"""HTML to Markdown."""

from turbohtml import Markdown, Node, parse

from web_tools.extraction.options import ExtractOptions, Refresh
from web_tools.page import Page

__all__ = ["fragment_to_markdown", "read_html"]


def read_html(
    content: str | bytes, *, url: str, charset: str | None, options: ExtractOptions
) -> Page | Refresh:
    """Read a page's body and title."""
    try:
        document = parse(content, encoding=charset)
    except LookupError:
        document = parse(content)
    about = document.article()
    if url:
        document.resolve_links(document.base_url(url))
    links = (a.attr("href") or "" for a in document.select("a[href^=http]"))
    page = Page(
        url=url,
        outlinks=tuple(dict.fromkeys(links)) if options.outlinks else (),
        markdown=_render(document.remove("title, nav, footer"), options),
        title=about.title,
        language=about.lang,
        description=about.description,
        canonical_url=about.canonical,
        content_type="text/html",
    )
    refresh = document.meta_refresh(url)
    return Refresh(refresh[1], page) if refresh and len(page.markdown) < 200 else page


def fragment_to_markdown(html: str, *, url: str, options: ExtractOptions) -> str:
    """Convert all of `html`, with no search for the main content."""
    document = parse(html)
    if url:
        document.resolve_links(url)
    return _render(document, options)


def _render(root: Node, options: ExtractOptions) -> str:
    return root.to_markdown(
        Markdown(
            links=Markdown.Links(ignore=not options.links),
            images=Markdown.Images(mode="markdown" if options.images else "ignore"),
        )
    )
