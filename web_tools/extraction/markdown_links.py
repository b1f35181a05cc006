"""Writes a URL into a Markdown link."""

import re
from urllib.parse import quote

_BREAKS_MARKDOWN = re.compile(r'[\s<>"\\`|]')
_NEEDS_CARE = re.compile(r'[\s<>"\\`|()]')
_BALANCED = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")


def destination(url: str) -> str:
    """`url` as it can stand between a Markdown link's parentheses."""
    if not _NEEDS_CARE.search(url):
        return url
    url = _BREAKS_MARKDOWN.sub(lambda match: quote(match[0]), url)
    return url if _BALANCED.fullmatch(url) else url.replace("(", "%28").replace(")", "%29")
