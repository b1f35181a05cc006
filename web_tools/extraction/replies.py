"""What a worker process sends back. It has read hostile input, so this is JSON, not a pickle."""

from collections.abc import Callable

import msgspec

from web_tools import errors
from web_tools.errors import UnreadableError, WebError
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
    code: str = ""
    message: str = ""


def encode_reply(read: Callable[[], Page | Refresh]) -> bytes:
    """What `read` returns or raises."""
    try:
        found = read()
        reply = _Reply(found) if isinstance(found, Page) else _Reply(refresh=found)
    except WebError as error:
        reply = _Reply(code=error.code, message=str(error))
    return msgspec.json.encode(reply)


def decode_reply(content: bytes) -> Page | Refresh:
    """Return or raise it again."""
    try:
        reply = msgspec.json.decode(content, type=_Reply)
    except (ValueError, RecursionError):
        reply = _Reply(message="The page broke the process that read it. Use another source.")
    if found := reply.found or reply.refresh:
        return found
    raise _ERRORS.get(reply.code, UnreadableError)(reply.message)
