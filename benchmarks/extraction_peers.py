"""Each extractor as a function from a page to its Markdown and metadata."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

from web_tools.errors import WebError
from web_tools.extraction import extract


class Result(NamedTuple):
    """What an extractor made of a page. `refusal` is the code of the error, if it raised one."""

    markdown: str = ""
    title: str | None = None
    author: str | None = None
    published: str | None = None
    refusal: str | None = None


def ours(page: dict) -> Result:
    """`extract` with its defaults."""
    try:
        found = extract(page["html"], url=page["url"] or "", content_type="text/html")
    except WebError as error:
        return Result(refusal=error.code)
    return Result(found.markdown, found.title, found.author, str(found.published or ""))


def trafilatura(page: dict) -> Result:
    """Comments off, which scores best on these sets."""
    from trafilatura import extract_with_metadata

    found = extract_with_metadata(
        page["html"], url=page["url"], output_format="markdown", include_comments=False
    )
    if found is None:
        return Result()
    # Its Markdown opens with the metadata, which is no part of the text to be scored.
    return Result(found.text.partition("\n---\n")[2], found.title, found.author, found.date)


def rs_trafilatura(page: dict) -> Result:
    """Its plain text, so that its time leaves Markdown out."""
    from rs_trafilatura import extract

    found = extract(page["html"], url=page["url"])
    return Result(found.main_content, found.title, found.author, found.date)


def readability(page: dict) -> Result:
    """readability-lxml, then markdownify."""
    from markdownify import markdownify
    from readability import Document
    from readability.readability import Unparseable

    document = Document(page["html"])
    try:
        return Result(markdownify(document.summary()), document.short_title())
    except Unparseable:
        return Result(refusal="unparseable")


def installed() -> dict[str, Callable[[dict], Result]]:
    """The peers that can be imported here."""
    peers = (trafilatura, rs_trafilatura, readability)
    return {peer.__name__: peer for peer in peers if find_spec(peer.__name__)}
