"""What a worker process sends back. It has read hostile input, so this is JSON, not a pickle."""

from collections.abc import Callable
from typing import NoReturn

import msgspec

from web_tools import errors
from web_tools.errors import UnreadableError, WebError
from web_tools.extraction.pdf.parts import Progress
from web_tools.models.options import Refresh
from web_tools.models.page import Page

_ERRORS = {
    kind.code: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, WebError)
}


class _Reply(msgspec.Struct):
    found: Page | None = None
    refresh: Refresh | None = None
    progress: Progress | None = None
    code: str = ""
    message: str = ""


def encode_reply(read: Callable[[], Page | Refresh | Progress]) -> bytes:
    """What `read` returns or raises."""
    try:
        match found := read():
            case Page():
                reply = _Reply(found)
            case Refresh():
                reply = _Reply(refresh=found)
            case Progress():
                reply = _Reply(progress=found)
    except WebError as error:
        reply = _Reply(code=error.code, message=str(error))
    return msgspec.json.encode(reply)


def decode_reply(content: bytes) -> Page | Refresh:
    """Return or raise it again."""
    reply = _decoded(content)
    return reply.found or reply.refresh or _raise(reply)


def decode_step(content: bytes) -> Page | Progress:
    """The same, for one step of reading a PDF."""
    reply = _decoded(content)
    return reply.found or reply.progress or _raise(reply)


def _decoded(content: bytes) -> _Reply:
    try:
        return msgspec.json.decode(content, type=_Reply)
    except (ValueError, RecursionError):
        return _Reply(message="The page broke the process that read it. Use another source.")


def _raise(reply: _Reply) -> NoReturn:
    raise _ERRORS.get(reply.code, UnreadableError)(reply.message)
