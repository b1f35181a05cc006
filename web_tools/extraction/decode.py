"""Bytes to text for the formats other than HTML, with a browser's decoders."""

import codecs
import re

from turbohtml.detect import detect

_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,80}\sencoding\s*=\s*["']([\w.:-]+)""")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(content: str | bytes, charset: str | None) -> str:
    """Text with `\\n` line ends. A byte order mark outranks a label, which outranks detection."""
    if isinstance(content, bytes):
        content = content.decode(_labelled(content, charset) or detect(content).codec or "utf-8")
    return content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _labelled(content: bytes, charset: str | None) -> str | None:
    if content.startswith(_BYTE_ORDER_MARKS):
        return None
    if not charset and (declaration := _XML_ENCODING.match(content)):
        charset = declaration[1].decode()
    try:
        return codecs.lookup(f"whatwg-{charset}").name if charset else None
    except LookupError:
        return None
