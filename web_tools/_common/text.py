"""Keeps foreign text as text: nothing in it may act on a terminal or hide from a reader."""

import re

# Control characters but tab and newline, direction overrides, lone surrogates, and the two
# invisible ranges (tags, supplementary variation selectors) that can smuggle a message.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
    "\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)
WORD = re.compile(r"[^\W_]+")
ROUTE_MARKS = ("/", "!")
"""What starts a fragment that names a single-page app's route, and no place on a page."""


def visible(text: str) -> str:
    """`text` without control characters and invisible tags."""
    return text if text.isprintable() else _UNSEEN.sub("", text)


def one_line(value: object, limit: int | None = None) -> str | None:
    """`value` as one visible line of at most `limit` characters; None if it holds no text."""
    if not isinstance(value, str):
        return None
    # No more is read than the limit needs: a service's "title" may be megabytes long.
    size = 4 * limit if limit else len(value)
    while True:
        line = " ".join(value[:size].split())
        if not line.isprintable():
            line = " ".join(visible(line).split())
        if size >= len(value) or len(line) > (limit or 0):
            break
        size *= 4
    return clip(line, limit) or None


def folded_words(text: str) -> list[str]:
    """The runs of letters and digits in `text`, with no case, for comparing."""
    return WORD.findall(text.casefold())


def clip(text: str, limit: int | None) -> str:
    """`text` in at most `limit` characters, with an ellipsis where it was cut."""
    if limit is None or len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…"
