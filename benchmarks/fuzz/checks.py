"""The parsers under fuzz: each takes text, and raises unless what must hold of it holds.

A `WebError` is a fair answer to any input, unless a catch-all made it from another exception.
"""

import gzip
import json
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

import httpcore
from pydantic import ValidationError

from web_tools import InvalidRequestError, Network, UnreadableError, WebClient, WebError, extract
from web_tools._common.dates import parse_date
from web_tools.net.body import Inflater
from web_tools.net.domains import parse_domains
from web_tools.net.guard import Guard
from web_tools.net.urls import complete_url, host_of, origin_of, page_key, parse_url
from web_tools.providers import Exa
from web_tools.reading import Document, link_targets, with_targets, without_images, without_links
from web_tools.tools.arguments import FetchArguments, SearchArguments
from web_tools.tools.untrusted import mark

BASE = "https://a.test/docs/page"


def as_bytes(text):
    """UTF-8, in which a lone surrogate stands for a raw byte."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeError:
        return text.encode(errors="surrogatepass")


def as_text(data):
    return data.decode(errors="surrogateescape")


def variant(text, count):
    """One of `count` ways to run `text`: the same way when its middle is lengthened."""
    return zlib.crc32(as_bytes(text[:200] if len(text) > 5000 else text)) % count


def urls(text):
    with suppress(WebError):
        domains = parse_domains("domains", [text], InvalidRequestError)
        assert parse_domains("domains", domains, InvalidRequestError) == domains
    for given, base in ((complete_url(text), None), (text, parse_url(BASE))):
        with suppress(WebError):
            url = parse_url(given, base=base)
            with suppress(WebError):  # escaping may have made it too long
                again = parse_url(str(url))
                assert (host_of(again), origin_of(again)) == (host_of(url), origin_of(url))
            page_key(url)
            Guard().check(given, base)  # which looks nothing up


def inflater(text):
    data, reader = as_bytes(text), Inflater()
    size = (1, 2, 7, len(data) + 1)[variant(text, 4)]
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    inflated = b"".join(part for piece in pieces for part in reader.feed(piece))
    if len(data) < 10_000 and data.startswith(b"\x1f\x8b") and b"\0\x1f\x8b" not in data:
        try:
            assert inflated == gzip.decompress(data) and reader.finished
        except EOFError:
            assert not reader.finished
        except (OSError, zlib.error):
            pass  # we pass over what follows the end, as browsers do


def dates(text):
    numbers = []
    with suppress(ValueError):
        numbers.append(float(text))
    for value in (text, *numbers):
        if moment := parse_date(value):
            assert moment.utcoffset() is not None
            moment.isoformat(), moment.timestamp(), f"{moment:%Y-%m-%d}"


def arguments(text):
    givens = [dict.fromkeys(("query", "url", "count", "offset", "time_range", "domains"), text)]
    with suppress(ValueError, RecursionError):
        givens.append(json.loads(text))
    for given in givens:
        for model in (SearchArguments, FetchArguments):
            with suppress(ValidationError):
                model.model_validate(given)
    assert mark(text).lower().count("<untrusted-web-content") == 1


def markdown(text):
    size = 400 if len(text) > 5000 else 1 + len(text) * 7 % 150
    document, offset = Document(text), 0
    while offset < len(text):
        window = document.window(offset, size)
        assert window.start == offset < window.end and len(window.text) <= size
        assert text[offset : window.end] in window.text
        offset = window.end
    assert all(0 < len(chunk.text) <= size for chunk in document.chunks(size))
    assert len(document.focus("tide " + text[-20:], size)) <= size
    document.passages("tide")


def links(text):
    link_targets(text), without_links(text), without_images(text)
    assert with_targets(text, str) == text
    read_as("text/markdown", text)


def read_as(media_type, text, **options):
    page = extract(as_bytes(text), url=BASE, content_type=media_type, **options)
    json.dumps(page.to_dict(), ensure_ascii=False).encode()


def html(text):
    read_as("text/html", text, extractor="auto" if variant(text, 3) else "full", images=True)


def settings_file(text):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(as_bytes(text))
        repr(WebClient.from_file(file.name).settings)


class _Canned(Network):
    """Opens no socket: whatever is dialled answers with the same bytes."""

    def __init__(self, reply):
        self._reply = reply

    async def resolve(self, host):
        return ["127.0.0.1"]

    async def dial(self, address, port):
        pieces = [self._reply[at : at + 60_000] for at in range(0, len(self._reply), 60_000)]
        return httpcore.AsyncMockStream(pieces)


def _client(reply, **settings):
    return WebClient(network=_Canned(as_bytes(reply)), allow_networks=["127.0.0.1"], **settings)


def reply(text):
    try:
        _client(text).fetch(BASE)
    except WebError as error:
        assert error.code not in ("bad_reply", "provider_error"), error
        assert "could not be read as" not in str(error), error


def exa(text):
    web = _client(f"HTTP/1.1 200 OK\r\n\r\n{text}", search=_ExaOnce())
    try:
        web.search("tide")
    except WebError as error:  # a reply of the wrong shape is a `BadReplyError` by design
        assert "own code failed" not in str(error), error


class _ExaOnce(Exa):
    def retry_wait(self, error, tries, *, is_last):
        return None


def is_fair(error):
    """Whether `error` is a refusal, and not a fault that a catch-all has dressed as one."""
    return isinstance(error, WebError) and not (
        isinstance(error, UnreadableError) and error.__cause__
    )
