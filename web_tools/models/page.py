"""A page that has been read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from web_tools._common.plain import as_dict
from web_tools.errors import StatusError, UnreadableError
from web_tools.models.citation import Citation
from web_tools.models.displayed import Displayed
from web_tools.models.links import Link, resolve_links, unpack_links
from web_tools.models.trail import Attempt
from web_tools.reading import Chunk, Document, Reranker, deep_link, labelled_links

Redirect = Literal["permanent", "refresh", "temporary"]  # from the most lasting
GONE_STATUSES = (404, 410)


def says_noindex(directives: str | None) -> bool:
    """Whether a robots tag or header has that for all crawlers, unlike `googlebot: noindex`."""
    return any(
        word.strip() in ("noindex", "none") for word in (directives or "").lower().split(",")
    )


def redirect_kind(status: int) -> Redirect:
    return "permanent" if status in (301, 308) else "temporary"


@dataclass(frozen=True, kw_only=True, repr=False)
class Page(Displayed):
    """A page as Markdown, with what is known about it. What is not known is None.

    Attributes:
        url: The final URL, after redirects.
        markdown: The page's content; whole unless `truncated`.
        redirected: The least lasting step on the way to `url`: `permanent` (301, 308, or a
            refresh to the canonical URL), `refresh` or `temporary`.
        status: The HTTP status. None from `extract`, or where a remote fetcher reports none.
        content_type: The media type that the body was read as, such as `text/html`.
        canonical_url: The address that the page names as its own.
        noindex: Whether the page asks to be left out of indexes.
        next_url: Where the page goes on, if it is one of several.
        notes: Why this may be less than the page, as a sentence for each code: `paywalled`,
            `continues`, `framed`, `embedded`, `shell`, `select_unmatched`, `drop_unmatched` or
            `selectors_unused`. Documents and the browser have codes of their own, in the manual.
        anchors: The page's own ids, each with its offset in `markdown`.
        packed_links: What `links` is made from. Its form may change.
        outlinks: Every http(s) link on the page, menus included. Filled in by crawls.
        html: The HTML that it was read from, if that was asked for.
        provider: The fetcher that answered.
        attempts: The trail: each fetcher that was asked, and how it went.
    """

    url: str
    markdown: str
    redirected: Redirect | None = None
    status: int | None = None
    title: str | None = None
    author: str | None = None
    published: datetime | None = None
    language: str | None = None
    description: str | None = None
    content_type: str | None = None
    canonical_url: str | None = None
    noindex: bool = False
    next_url: str | None = None
    notes: dict[str, str] = field(default_factory=dict, hash=False)
    anchors: dict[str, int] = field(default_factory=dict, hash=False)
    packed_links: bytes | None = None
    outlinks: tuple[str, ...] = ()
    html: str | None = None
    truncated: bool = False
    provider: str | None = None
    attempts: tuple[Attempt, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether the status is 2xx, or none was reported."""
        return self.status is None or 200 <= self.status < 300

    @property
    def document(self) -> Document:
        """The Markdown, parsed: its `outline`, `window`s by offset, and scored `passages`."""
        # Not `cached_property`: under gevent, its lock is unsafe between threads.
        kept: dict[str, Document] = vars(self)
        return kept.get("_document") or kept.setdefault(
            "_document", Document(self.markdown, self.anchors, self.title)
        )

    @property
    def links(self) -> tuple[Link, ...]:
        """Every link on the page, menus included, each with its `url` and `text`.

        They are worked out on each use. A page that was not read from HTML here has those in its
        Markdown.
        """
        if self.packed_links is not None:
            return unpack_links(self.packed_links)
        return resolve_links(self.url, labelled_links(self.markdown))

    def link_to(self, anchor: str | None) -> str:
        """The address that opens this page at a chunk's `anchor`; `url` itself for None."""
        return deep_link(self.url, anchor)

    def cite(self, ranges: Iterable[tuple[int, int]]) -> tuple[Citation, ...]:
        """These `(start, end)` ranges of the Markdown, split by section, each with its link."""
        return tuple(
            Citation(self.link_to(anchor), text)
            for start, end in ranges
            for anchor, text in self.document.by_anchor(start, end)
        )

    def focus(self, query: str, max_chars: int = 2000, reranker: Reranker | None = None) -> str:
        """The parts that best answer `query`, in page order under their headings, gaps marked.

        It stops where the evidence does, and a short page comes whole. If nothing matches, it says
        so and gives the outline. `reranker(query, texts)` may return a score for each text.
        """
        return self.document.focus(query, max_chars, reranker)

    def chunks(
        self, max_chars: int = 1500, length: Callable[[str], int] = len, overlap: int = 0
    ) -> list[Chunk]:
        """The whole page, split at headings and terms, and then between blocks.

        To size chunks in tokens, pass a function that counts them as `length`. Where a section is
        split, each chunk repeats up to `overlap` of the one before.
        """
        return self.document.chunks(max_chars, length, overlap)

    def require_content(self) -> Page:
        """This page if it is fit to index or quote; else a `StatusError` or `UnreadableError`."""
        if not self.ok:
            error = StatusError(f"The page answered HTTP {self.status}.", status=self.status)
            error.transient = self.status in (408, 425, 429) or (self.status or 0) >= 500
            raise error
        if not self.markdown.strip():
            raise UnreadableError("The page has no text.", status=self.status)
        return self

    def cut(self, max_chars: int | None) -> Page:
        """This page with at most `max_chars` of Markdown, marked `truncated` if any was lost."""
        if max_chars is None or len(self.markdown) <= max_chars:
            return self
        anchors = {name: at for name, at in self.anchors.items() if at < max_chars}
        return replace(self, markdown=self.markdown[:max_chars], anchors=anchors, truncated=True)

    def to_dict(self) -> dict[str, Any]:
        """This page as plain JSON data, without its `links` and `anchors`."""
        data = as_dict(self) | {"notes": dict(self.notes)}
        del data["packed_links"], data["anchors"]
        return data

    def __repr__(self) -> str:
        title = self.title and self.title[:60]
        return f"<Page {self.status} {self.url[:100]!r} {title!r}, {len(self.markdown):,} chars>"
