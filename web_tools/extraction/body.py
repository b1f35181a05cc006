"""The two doors: `extract` for users, `read_body` for the fetcher."""

from dataclasses import replace

from web_tools.errors import InvalidRequestError, TooLargeError, UnreadableError, WebError
from web_tools.extraction.sniff import Format, is_pdf, recognise, split_content_type
from web_tools.models.options import ExtractOptions, Extractor, Refresh
from web_tools.models.page import Page

MAX_BYTES = 10_000_000
MAX_PDF_BYTES = 50_000_000


def extract(
    content: str | bytes,
    *,
    url: str = "",
    content_type: str | None = None,
    extractor: Extractor = "auto",
    links: bool = True,
    images: bool = False,
    max_chars: int | None = None,
) -> Page:
    """Turn HTML, a PDF, a feed, XML, JSON, CSV or text into a `Page`, with no network.

    Args:
        content: The body. Prefer bytes, whose encoding is then found as a browser finds it.
        url: Where it came from; relative links are resolved against this.
        content_type: The Content-Type header, if known. The content outranks a wrong one.
        extractor: How the main content of HTML is found; `full` keeps the whole body.
        links: Keep link targets. Link text is always kept.
        images: Keep images.
        max_chars: Cut the Markdown here and mark the page `truncated`.

    Raises:
        WebError: A bad argument, a body past 10 MB (50 MB for a PDF), a bot challenge, an empty
            JavaScript shell, or a file that is damaged or of another type.
    """
    if isinstance(content, bytearray | memoryview):
        content = bytes(content)
    _check_arguments(content, url, content_type, max_chars)
    options = ExtractOptions(extractor=extractor, links=links, images=images)
    _check_size(content)
    result = read_body(content, url=url, content_type=content_type, options=options)
    return (result.page if isinstance(result, Refresh) else result).cut(max_chars)


def read_body(
    content: str | bytes, *, url: str, content_type: str | None, options: ExtractOptions
) -> Page | Refresh:
    """Read a body of any size, given its raw Content-Type header. Raises only `WebError`."""
    media_type, charset = split_content_type(content_type)
    if not content or content.isspace():
        return Page(url=url, markdown="", content_type=media_type or None)
    kind = recognise(content, media_type=media_type, charset=charset, url=url)
    try:
        result = _read(kind, content, url, charset, options)
    except WebError:
        raise
    except Exception as error:  # The parsers meet hostile input, and one page must not end a batch.
        raise UnreadableError(
            f"The body could not be read as {kind.name} ({type(error).__name__}); "
            "it may be damaged. Try another source."
        ) from error
    if isinstance(result, Page) and result.content_type is None:
        return replace(result, content_type=kind.value)
    return result


def _read(
    kind: Format, content: str | bytes, url: str, charset: str | None, options: ExtractOptions
) -> Page | Refresh:
    # Each reader is imported when first needed, since their parsers are slow to load.
    if kind is Format.PDF and isinstance(content, bytes):
        from web_tools.extraction.pdf import read_pdf

        return read_pdf(content, url=url)

    from web_tools.extraction.decode import decode

    text = decode(content, charset, html=kind is Format.HTML)
    if kind is Format.HTML:
        from web_tools.extraction.html import read_html

        return read_html(text, url=url, options=options)
    return _read_text(kind, text, url, options)


def _read_text(kind: Format, text: str, url: str, options: ExtractOptions) -> Page:
    from web_tools.extraction import feed, table, xml
    from web_tools.extraction.text import read_markdown

    if kind is Format.MARKDOWN:
        return read_markdown(text, url=url, options=options)
    if kind is Format.FEED and (page := feed.read_feed(text, url=url, options=options)):
        return page
    if kind in (Format.FEED, Format.XML):
        return Page(url=url, markdown=xml.xml_to_markdown(text), content_type=Format.XML.value)
    if kind is Format.CSV or (kind is Format.TEXT and table.looks_like_csv(text)):
        return Page(url=url, markdown=table.csv_to_markdown(text), content_type=Format.CSV.value)
    return Page(url=url, markdown=text)


def _check_arguments(content: object, url: object, content_type: object, max_chars: object) -> None:
    if not isinstance(content, str | bytes):
        raise InvalidRequestError(
            f"content must be the body as str or bytes, not {type(content).__name__}. "
            "Read a file first, or use WebClient.fetch for a URL."
        )
    if not isinstance(url, str):
        raise InvalidRequestError(f"url must be a str, not {type(url).__name__}.")
    if not isinstance(content_type, str | None):
        raise InvalidRequestError(
            f"content_type must be a str such as 'text/html', not {type(content_type).__name__}."
        )
    if max_chars is not None and (type(max_chars) is not int or max_chars < 1):
        raise InvalidRequestError(f"max_chars must be a positive int or None, not {max_chars!r}.")


def _check_size(content: str | bytes) -> None:
    limit = MAX_PDF_BYTES if isinstance(content, bytes) and is_pdf(content) else MAX_BYTES
    if len(content) > limit:
        unit = "bytes" if isinstance(content, bytes) else "characters"
        raise TooLargeError(
            f"The content is {len(content):,} {unit}; the limit is {limit:,}. Split it first."
        )
