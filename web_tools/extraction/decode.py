"""Bytes to text, with a browser's decoders. No parser is given bytes."""

import codecs
import re

from turbohtml import parse
from turbohtml.detect import detect

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_XML_ENCODING = re.compile(
    rb"""\s*<\?xml[^>]{0,80}\sencoding\s*=\s*["'](?!utf-16)([\w.:-]+)""", re.I
)
_META = re.compile(rb"<meta[\s/](?=[^<>]*charset)[^<>]*>", re.I)
_META_OR_INERT = re.compile(
    rb"%b|<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)" % _META.pattern, re.I | re.S
)


def decode(content: str | bytes, charset: str | None, *, html: bool = False) -> str:
    """Text, with `\\n` line ends unless it is `html`.

    A byte order mark decides; else the header's `charset`, a `<meta>` anywhere in `html`, an XML
    declaration, and last detection. A label that browsers do not know is passed over.
    """
    if isinstance(content, bytes):
        declared = not content.startswith(_BYTE_ORDER_MARKS) and (
            _codec(charset) or (html and _meta_codec(content)) or _xml_codec(content)
        )
        # The detector would obey a `<meta>` that the text only mentions.
        content = content.decode(declared or detect(_META.sub(b"", content)).codec or "utf-8")
    content = content.removeprefix("\ufeff")
    # HTML's parser mends line ends itself, far more quickly.
    return content if html else content.replace("\r\n", "\n").replace("\r", "\n")


def _codec(label: str | None) -> str | None:
    try:
        return codecs.lookup(f"whatwg-{label}").name if label else None
    except LookupError:
        return None


def _meta_codec(content: bytes) -> str | None:
    if _META.search(content):  # far quicker than the search that steps over scripts
        for tag in _META_OR_INERT.finditer(content):
            if _META.match(tag[0]) and (meta := parse(tag[0])).encoding_confidence == "certain":
                return _codec(meta.encoding)
    return None


def _xml_codec(content: bytes) -> str | None:
    """What the declaration says, unless that is UTF-16: it has just been read as ASCII."""
    declaration = _XML_ENCODING.match(content)
    return _codec(declaration[1].decode()) if declaration else None
