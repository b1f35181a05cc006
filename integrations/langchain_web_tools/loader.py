"""Web pages as LangChain documents."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from web_tools import Outcome, Summary, WebClient
from web_tools.adapters import Loading, LoadOptions, Record, Urls, client_or_default


class WebLoader(BaseLoader):
    """Loads URLs or a site as documents with stable ids. A URL that fails is never a document.

    Args:
        urls: One URL, or any iterable of them.
        crawl: Whether the one URL given is the start of a crawl.
        chunk_size: If given, the documents are chunks of at most this size, not whole pages.
        length: Measures a chunk; in characters by default.
        raise_on_failure: Whether one failure ends the run. If every URL fails, it always raises.

    The options of `WebClient.fetch_many` and `WebClient.crawl` apply too; `links` is off here.
    """

    def __init__(
        self, urls: Urls, *, client: WebClient | None = None, **options: Unpack[LoadOptions]
    ) -> None:
        self._urls = urls
        self._loading = Loading(client_or_default(client), options, logging.getLogger(__name__))

    @property
    def summary(self) -> Summary:
        """How the latest load went."""
        return self._loading.summary

    @property
    def failures(self) -> list[Outcome]:
        """The `url` and `error` of each failure in the latest load."""
        return self.summary.failures

    def lazy_load(self) -> Iterator[Document]:
        """The documents, as their pages arrive."""
        yield from map(_document, self._loading.records(self._urls))

    async def alazy_load(self) -> AsyncIterator[Document]:
        """`lazy_load`, for async code."""
        async with aclosing(self._loading.arecords(self._urls)) as records:
            async for record in records:
                yield _document(record)


def _document(record: Record) -> Document:
    return Document(record.text, id=record.id, metadata=record.metadata)
