"""Marks web content as such, in a way that the content cannot close or forge."""

import hashlib
import re

from web_tools._common.text import visible

_TAG = "untrusted-web-content"
_LOOKALIKE = re.compile(r"<(?=\W{0,8}untrusted.{0,3}web.{0,3}content)", re.IGNORECASE | re.DOTALL)
_MARKED = re.compile(rf"^<{_TAG} (\w+)>\n(.*?)\n</{_TAG} \1>", re.DOTALL | re.MULTILINE)


def defuse(text: str) -> str:
    """`text` with nothing invisible and nothing that passes for our tag. It never grows."""
    return _LOOKALIKE.sub("‹", visible(text))


def mark(text: str) -> str:
    """`text` between tags whose id is its own digest, which it therefore cannot hold."""
    body = defuse(text)
    digest = hashlib.blake2s(body.encode(), digest_size=6).hexdigest()
    return f"<{_TAG} {digest}>\n{body}\n</{_TAG} {digest}>"


def marked_parts(text: str) -> list[str]:
    """The web content in a tool's `text`."""
    return [body for _digest, body in _MARKED.findall(text)]


MARK_CHARS = len(mark(""))
