"""Web pages as LangChain documents."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from functools import partial
from typing import Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from langchain_core.indexing import RecordManager
from langchain_core.vectorstores import VectorStore

from langchain_web_tools.index import LangChainIndex, to_document
from web_tools import Outcome, Summary, SyncReport, WebClient
from web_tools.adapters import Loading, LoadOptions, SyncOptions, Urls, client_or_default


class WebLoader(BaseLoader):
    """Loads URLs or a site as documents with stable ids. A URL that fails is never a document.

    Args:
        urls: One URL, or any iterable of them.
        crawl: Whether the one URL given is the start of a crawl.
        chunk_size: If given, the documents are chunks of at most this size, not whole pages.
        length: Measures a chunk; in characters by default.
        overlap: Where a section is split, how much of one chunk the next repeats.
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
        yield from map(to_document, self._loading.records(self._urls))

    async def alazy_load(self) -> AsyncIterator[Document]:
        """`lazy_load`, for async code."""
        async with aclosing(self._loading.arecords(self._urls)) as records:
            async for record in records:
                yield to_document(record)

    def sync(
        self,
        vector_store: VectorStore,
        record_manager: RecordManager,
        **options: Unpack[SyncOptions],
    ) -> SyncReport:
        """Bring `vector_store` in step with the pages. `record_manager` must last as long as it.

        Only changed text is embedded, and a page is removed only on its own answer. It is safe to
        stop at any point and run again. `chunk_size` is 1,000 here, unless it is set.

        Args:
            dry_run: Whether only to report what would be done.
            force: Whether to remove or overwrite pages however many they are.
            prune: Whether to remove pages that the list or the patterns leave out. Needs `name`.
            name: Tells these pages from others in the index. A crawl's is its start by default.

        Raises:
            SyncRefusedError: It would remove or overwrite a large share of its pages.
            AllFailedError: No URL gave a page.
        """
        index = partial(LangChainIndex, vector_store, record_manager)
        return self._loading.sync(self._urls, index, options)

    async def async_sync(
        self,
        vector_store: VectorStore,
        record_manager: RecordManager,
        **options: Unpack[SyncOptions],
    ) -> SyncReport:
        """`sync`, for async code. It calls the stores' async methods."""
        index = partial(LangChainIndex, vector_store, record_manager)
        return await self._loading.async_sync(self._urls, index, options)
