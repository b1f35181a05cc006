"""Bytes to text, as a browser decodes them. No parser is given bytes."""

import re

from w3lib.encoding import html_encoding, to_unicode

_META_TAG = re.compile(rb"<meta", re.IGNORECASE)


def decode(content: str | bytes, content_type: str | None, *, html: bool = False) -> str:
    """Text, with `\\n` line ends unless it is `html`, whose parser mends them more quickly."""
    if isinstance(content, bytes):
        # Other formats can only quote a `<meta charset>`.
        encoding = html_encoding(content_type, content if html else _META_TAG.sub(b"", content))
        content = to_unicode(content, encoding)
    content = content.removeprefix("\ufeff")
    return content if html else content.replace("\r\n", "\n").replace("\r", "\n")
