"""Markdown to sections, passages and chunks. No I/O; NumPy is imported by the first query."""

from web_tools.reading.anchors import deep_link
from web_tools.reading.chunks import Chunk
from web_tools.reading.document import SHORT_PAGE, Document, Window, rank
from web_tools.reading.excerpt import Excerpt, Passage
from web_tools.reading.layout import fenced
from web_tools.reading.links import (
    labelled_links,
    link_targets,
    with_targets,
    without_images,
    without_links,
)
from web_tools.reading.reranking import Reranker
from web_tools.reading.sections import Heading, write_outline
from web_tools.reading.styling import without_styling

__all__ = [
    "SHORT_PAGE",
    "Chunk",
    "Document",
    "Excerpt",
    "Heading",
    "Passage",
    "Reranker",
    "Window",
    "deep_link",
    "fenced",
    "labelled_links",
    "link_targets",
    "rank",
    "with_targets",
    "without_images",
    "without_links",
    "without_styling",
    "write_outline",
]
