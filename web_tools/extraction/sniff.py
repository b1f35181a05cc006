"""Which format a body is in. Content outranks the header, which servers often get wrong."""

import codecs
import re

from web_tools.errors import UnsupportedTypeError
from web_tools.extraction.formats import (
    FORMATS,
    HTML,
    JSON,
    MARKDOWN,
    NOTEBOOK,
    TEXT,
    XML,
    Format,
    by_signature,
)

_HEAD_LENGTH = 4096
# Compressed data has about a tenth; real text has the odd stray one.
_MOST_CONTROL_CHARACTERS = 0.02

_SUFFIX = re.compile(r"\w+://[^/?#]*/[^?#]*\.(\w+)(?:[?#]|$)")
_MEDIA_TYPE = re.compile(r"[a-z]{4,11}/[a-z0-9.+-]{1,70}")
_SAYS_NOTHING = re.compile(r"|.*(octet-stream|download|unknown|pdf)|\*/\*")
_OFFICE_TYPE = re.compile(r"ms-?(excel|word)|officedocument")
_NOT_TEXT_TYPE = re.compile(r"(image|audio|video|font|model)/|.*/(rtf|postscript)$")
_NOT_TEXT_START = re.compile(r"%!PS|GIF8[79]a|PK\x03\x04|\x1f\x8b|\x89PNG|\xff\xd8\xff")
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f\ue000-\uf8ff\ufffd]")

_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([\w.:-]{1,40})""", re.I | re.A)
_ROOT = re.compile(
    r"(?>\s+|<\?.*?>|<!--.*?-->|<!doctype\s(?!html)(?:[^>\[]*\[.*?\])?[^>]*>)*+"
    r"<(?:!doctype\s+)?(?:[\w.-]+:)?([\w.-]+)",
    re.I | re.S,
)
_HTML_TAG = re.compile(
    r"<(html|head|body|meta|script|style|div|span|p|h[1-6]|br|a|b|i|em|strong|img|ul|ol|pre|code"
    r"|table|article|main|section|blockquote|iframe)(\s[^<>]*)?/?>",
    re.I,
)
_MARKUP = r"<[a-zA-Z!/?\0]|&#?\w+;"
_XML_DECLARATION = re.compile(r"\s*<\?xml\s")
_JSON_START = re.compile(r"""\s*(\[\s*)*(\{\s*("[^"\n]*"\s*:|\})|(?<=\[)["\d][^\]]*,)""")
_MARKDOWN_START = re.compile(r"\s*(#{1,6} \S|---\r?\n[\w-]+:)")


def split_content_type(header: str | None) -> tuple[str, str | None]:
    """The media type and the charset of a Content-Type header."""
    charset = _CHARSET.search(header or "")
    return re.split("[;,]", header or "")[0].strip().lower(), charset[1] if charset else None


def recognise(content: str | bytes, *, media_type: str, charset: str | None, url: str) -> Format:
    """The format of `content`: by its start, then by its media type, then by its URL."""
    if binary := by_signature(content):
        return binary
    head = _head(content, charset)
    root = match[1].lower() if (match := _ROOT.match(head)) else None
    if rooted := next((row for row in FORMATS if root in row.roots), None):
        return rooted
    if _is_binary(head):
        raise _unsupported(media_type)
    if _JSON_START.match(head) and _ends_like_json(content):
        return NOTEBOOK if _holds_cells(content) else JSON
    declared = next((r for r in FORMATS if r.labels and re.search(r.labels, media_type)), None)
    is_xml = bool(root and _XML_DECLARATION.match(head))
    if root and not is_xml and _OFFICE_TYPE.search(media_type):
        declared = HTML  # Many sites export a page under such a label, since Office opens it.
    if declared is HTML:
        if _has_markup(content) and not (is_xml and not _HTML_TAG.search(head)):
            return HTML
        declared = None  # Many scripts label whatever they print as HTML.
    if is_xml and root != "svg":
        return XML
    if root == "svg" or _NOT_TEXT_TYPE.match(media_type):
        raise _unsupported(media_type)
    if (named := declared or by_suffix(url)) and not named.signature:
        return named
    return _unlabelled(head, root) if _SAYS_NOTHING.fullmatch(media_type) else TEXT


def by_suffix(url: str) -> Format | None:
    """The format that the end of a URL's path names."""
    suffix = match[1].lower() if (match := _SUFFIX.match(url)) else None
    return next((row for row in FORMATS if suffix in row.suffixes), None)


def is_html(content: bytes, content_type: str | None, url: str) -> bool:
    """Whether `content` would be read as HTML."""
    media_type, charset = split_content_type(content_type)
    try:
        return recognise(content, media_type=media_type, charset=charset, url=url) is HTML
    except UnsupportedTypeError:
        return False


def _unlabelled(head: str, root: str | None) -> Format:
    if _MARKDOWN_START.match(head):
        return MARKDOWN
    if _HTML_TAG.search(head) or head.lstrip().startswith("<!--"):
        return HTML
    return XML if root else TEXT


def _has_markup(content: str | bytes) -> bool:
    if isinstance(content, str):
        return bool(re.search(_MARKUP, content))
    return bool(re.search(_MARKUP.encode(), content))


def _holds_cells(content: str | bytes) -> bool:
    """A notebook may start with any amount of metadata."""
    return '"cell_type"' in content if isinstance(content, str) else b'"cell_type"' in content


def _ends_like_json(content: str | bytes) -> bool:
    tail = content[-_HEAD_LENGTH:]
    text = tail if isinstance(tail, str) else tail.decode("latin-1")
    return text.rstrip(" \t\r\n\0").endswith(("}", "]"))


def _head(content: str | bytes, charset: str | None) -> str:
    """The start of the body, read just well enough to see its ASCII."""
    head = content[:_HEAD_LENGTH]
    if isinstance(head, str):
        return head.removeprefix("\ufeff")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head.decode("utf-16", "replace")
    if charset and charset.lower() in ("utf-16", "utf-16le", "utf-16be"):
        return head.decode(charset, "replace")
    return head.removeprefix(codecs.BOM_UTF8).decode("latin-1")


def _is_binary(head: str) -> bool:
    controls = len(_CONTROL.findall(head))
    return bool(_NOT_TEXT_START.match(head)) or controls > 1 + _MOST_CONTROL_CHARACTERS * len(head)


def _unsupported(media_type: str) -> UnsupportedTypeError:
    # Errors reach a model unmarked, so the server's words are quoted only if they are a type.
    label = f" (sent as {media_type!r})" if _MEDIA_TYPE.fullmatch(media_type) else ""
    *names, last = (row.name for row in FORMATS)
    return UnsupportedTypeError(
        f"The body{label} is not {', '.join(names)} or {last}, so it cannot be read. "
        "Look for a version in one of those formats."
    )
