"""A body to a page: `extract` for users, and `read_body` for whichever process does the work."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from web_tools._common.checks import Seconds, check_count, checked
from web_tools._runtime.worker import Job
from web_tools.errors import InvalidRequestError, TooLargeError, UnreadableError, WebError
from web_tools.extraction.decode import decode
from web_tools.extraction.formats import (
    HTML,
    MAX_BYTES,
    MAX_DOCUMENT_BYTES,
    PDF,
    Format,
    by_signature,
    is_document,
)
from web_tools.extraction.pdf.parts import Progress, Sheet, Task
from web_tools.extraction.replies import encode_reply
from web_tools.extraction.sniff import recognise, split_content_type
from web_tools.models.options import ExtractOptions, Extractor, Ocr, Refresh, ocr_languages
from web_tools.models.page import Page


def extract(
    content: str | bytes,
    *,
    url: str = "",
    content_type: str | None = None,
    extractor: Extractor = "auto",
    select: str | None = None,
    drop: str | None = None,
    links: bool = True,
    images: bool = False,
    ocr: Ocr = False,
    max_chars: int | None = None,
    timeout: float = 30,
) -> Page:
    """Turn HTML, a PDF, an Office file, a feed, CSV or other text into a `Page`, with no network.

    Args:
        content: The body. Prefer bytes, whose encoding is then found as a browser finds it.
        url: Where it came from; relative links are resolved against this.
        content_type: The Content-Type header, if known. The content outranks a wrong one.
        extractor: How the main content of HTML is found; `full` keeps the whole body.
        select: A CSS selector for the content of HTML, in place of `extractor` where it matches.
        drop: A CSS selector for what to leave out of HTML.
        links: Keep link targets. Link text is always kept.
        images: Keep images.
        ocr: Read scanned PDF pages with Tesseract: True for English, or languages as `"deu+eng"`.
        max_chars: Cut the Markdown here and mark the page `truncated`.
        timeout: The seconds allowed for a PDF, Office file or notebook, which a worker reads.

    Raises:
        WebError: A bad argument, a body past 10 MB (50 MB for a document), a bot challenge, a
            consent wall, an empty JavaScript shell, or a file that is damaged or of another type.
    """
    if isinstance(content, bytearray | memoryview):
        content = bytes(content)
    _check_arguments(content, url, content_type)
    if isinstance(content, str) and content.startswith("{\\rtf"):  # ASCII, so it opens as text
        content = content.encode("cp1252", "replace")
    if max_chars is not None:
        check_count("max_chars", max_chars)
    options = ExtractOptions(
        extractor=extractor,
        select=select,
        drop=drop,
        links=links,
        images=images,
        ocr=ocr_languages(ocr),
    )
    _check_size(content)
    seconds = checked("timeout", timeout, Seconds, InvalidRequestError)
    read = partial(read_body, content, url=url, content_type=content_type, options=options)
    if is_document(content):
        from web_tools.extraction.workers import in_workers_blocking  # of no use to a worker

        result = in_workers_blocking(read, seconds)
    else:
        result = read()
    return (result.page if isinstance(result, Refresh) else result).cut(max_chars)


def job_for(read: partial[Page | Refresh] | partial[Page | Progress]) -> Job:
    """A call of `read_body` or `read_step`, for a worker."""
    return Job(partial(encode_reply, read), (by_signature(read.args[0]) or HTML).module)


def read_body(
    content: str | bytes, *, url: str, content_type: str | None, options: ExtractOptions
) -> Page | Refresh:
    """Read a body here, given its raw Content-Type header. Raises only `WebError`."""
    media_type, charset = split_content_type(content_type)
    if not content or content.isspace():
        return Page(url=url, markdown="", content_type=media_type or None)
    kind = recognise(content, media_type=media_type, charset=charset, url=url)
    with _typed_errors(kind):
        if not kind.signature:
            content = decode(content, content_type, html=kind is HTML)
        result = kind.read(content, url=url, options=options)
    return _labelled(result, kind, options) if isinstance(result, Page) else result


def read_step(
    content: bytes, work: list[Sheet] | Task, *, url: str, options: ExtractOptions
) -> Page | Progress:
    """One step of a PDF: a task, or what follows from the pages that have been read."""
    from web_tools.extraction.pdf.reader import advance, perform

    with _typed_errors(PDF):
        if isinstance(work, Task):
            return perform(content, work, options=options)
        step = advance(content, work, url=url, options=options)
    return _labelled(step, PDF, options) if isinstance(step, Page) else step


@contextmanager
def _typed_errors(kind: Format) -> Iterator[None]:
    try:
        yield
    except WebError:
        raise
    except MemoryError:
        raise TooLargeError("The page needs too much memory to read. Use another source.") from None
    except Exception as error:  # The parsers meet hostile input, and one page must not end a batch.
        raise UnreadableError(
            f"The body could not be read as {kind.name} ({type(error).__name__}); "
            "it may be damaged. Try another source."
        ) from error


def _labelled(page: Page, kind: Format, options: ExtractOptions) -> Page:
    if kind is HTML:
        return page
    return options.noting_unused(replace(page, content_type=page.content_type or kind.media_type))


def _check_arguments(content: object, url: object, content_type: object) -> None:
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


def _check_size(content: str | bytes) -> None:
    limit = MAX_DOCUMENT_BYTES if is_document(content) else MAX_BYTES
    if len(content) > limit:
        unit = "bytes" if isinstance(content, bytes) else "characters"
        raise TooLargeError(
            f"The content is {len(content):,} {unit}; the limit is {limit:,}. Split it first."
        )
