"""Bytes to `Page`. No I/O; each format's parser is imported on first use."""

from web_tools.extraction.body import extract, read_body
from web_tools.extraction.formats import MAX_BYTES, MAX_DOCUMENT_BYTES, by_signature, is_document
from web_tools.models.options import ExtractOptions, Refresh

__all__ = [
    "MAX_BYTES",
    "MAX_DOCUMENT_BYTES",
    "ExtractOptions",
    "Refresh",
    "by_signature",
    "extract",
    "is_document",
    "read_body",
]
