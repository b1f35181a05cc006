"""Markdown that a server sent as it is."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urljoin

from web_tools._common.dates import parse_date
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.reading import Document, link_targets, with_targets, without_images, without_links

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w-]+:)(.{1,10000}?\n)---[ \t]*(?:\n+|\Z)", re.DOTALL
)
_FIELD = re.compile(r"""^(\w+): +(["']?)([^\s>|\[{].*?)\2[ \t]*+$""", re.MULTILINE)


def read_markdown(text: str, *, url: str, options: ExtractOptions) -> Page:
    """The text with its links made absolute. Front matter stays, and fills in the metadata."""
    front = _FRONT_MATTER.match(text)
    fields = {key.lower(): value for key, _, value in _FIELD.findall(front[1] if front else "")}
    outline = Document(text[front.end() :] if front else text).outline
    outlinks = web_links(link_targets(text), url) if options.outlinks else ()
    if not options.images:
        text = without_images(text)
    if not options.links:
        text = without_links(text)
    return Page(
        url=url,
        markdown=with_targets(text, lambda target: _resolve(target, url)),
        title=fields.get("title") or (outline[0].text if outline else None),
        author=fields.get("author"),
        published=parse_date(fields.get("date")),
        language=fields.get("lang") or fields.get("language"),
        description=fields.get("description"),
        outlinks=outlinks,
    )


def absolute(target: str, base: str) -> str | None:
    """The http(s) URL that `target` names, if it names one."""
    with suppress(ValueError):
        if (url := urljoin(base, target.strip())).lower().startswith(("http://", "https://")):
            return url
    return None


def web_links(targets: Iterable[str], base: str) -> tuple[str, ...]:
    """The distinct http(s) URLs among `targets`, without fragments."""
    urls = filter(None, (absolute(target, base) for target in targets))
    return tuple(dict.fromkeys(url.partition("#")[0] for url in urls))


def _resolve(target: str, base: str) -> str:
    if target[:5].lower() == "data:":
        return ""
    return target if "://" in target[:10] else absolute(target, base) or target
