"""Web pages as LlamaIndex documents."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Unpack, cast

from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.readers.base import BasePydanticReader
from llama_index.core.schema import Document
from pydantic import BaseModel, ConfigDict, PrivateAttr

from llama_index_web_tools.index import PipelineIndex
from web_tools import Outcome, Summary, SyncReport, WebClient
from web_tools.adapters import Loading, LoadOptions, Record, SyncOptions, Urls, client_or_default


class WebReader(BasePydanticReader):
    """Reads URLs or a site as documents with stable ids. A URL that fails is never a document.

    Args:
        crawl: Whether the one URL given to `load_data` is the start of a crawl.
        chunk_size: If given, the documents are chunks of at most this size, not whole pages.
        length: Measures a chunk; in characters by default.
        overlap: Where a section is split, how much of one chunk the next repeats.
        raise_on_failure: Whether one failure ends the run. If every URL fails, it always raises.

    The options of `WebClient.fetch_many` and `WebClient.crawl` apply too; `links` is off here.
    """

    # The options are kept as fields, so that `to_dict` has them. The client may hold keys.
    model_config = ConfigDict(extra="allow", frozen=True)

    is_remote: bool = True
    _loading: Loading = PrivateAttr()

    def __init__(self, *, client: WebClient | None = None, **options: Unpack[LoadOptions]) -> None:
        fields: dict[str, Any] = dict(options)
        fields.pop("is_remote", None)  # `from_dict` hands it back
        loading = Loading(
            client_or_default(client), cast(LoadOptions, fields), logging.getLogger(__name__)
        )
        super().__init__(**fields)
        self._loading = loading

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The inherited one calls __init__ again, which would swap the client for a default one.
        BaseModel.__setstate__(self, state)

    @classmethod
    def class_name(cls) -> str:
        return "WebReader"

    @property
    def summary(self) -> Summary:
        """How the latest load went."""
        return self._loading.summary

    @property
    def failures(self) -> list[Outcome]:
        """The `url` and `error` of each failure in the latest load."""
        return self.summary.failures

    def load_data(self, urls: str | Iterable[str]) -> list[Document]:
        """The documents of one URL or of several."""
        # Written out, since LlamaIndex makes a tool's schema from this signature.
        return list(self.lazy_load_data(urls))

    def lazy_load_data(self, urls: Urls) -> Iterator[Document]:
        """The documents of one URL or of any iterable of them, as their pages arrive."""
        yield from map(_document, self._loading.records(urls))

    async def aload_data(self, urls: Urls) -> list[Document]:
        """`load_data`, for async code."""
        return [_document(record) async for record in self._loading.arecords(urls)]

    async def alazy_load_data(self, urls: Urls) -> list[Document]:
        """`aload_data`: a lazy result would do its work on the caller's loop."""
        return await self.aload_data(urls)

    def sync(
        self, urls: Urls, pipeline: IngestionPipeline, **options: Unpack[SyncOptions]
    ) -> SyncReport:
        """Bring the pipeline's vector store in step with the pages. Its docstore must last as long.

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
        return self._loading.sync(urls, partial(PipelineIndex, pipeline), options)

    async def async_sync(
        self, urls: Urls, pipeline: IngestionPipeline, **options: Unpack[SyncOptions]
    ) -> SyncReport:
        """`sync`, for async code. It calls the stores' async methods."""
        return await self._loading.async_sync(urls, partial(PipelineIndex, pipeline), options)


def _document(record: Record) -> Document:
    # Metadata that a model sees counts against a splitter's chunk size.
    is_chunk = "chunk" in record.metadata  # its text starts with the title
    hidden = [key for key in record.metadata if key != "title" or is_chunk]
    return Document(
        id_=record.id,
        text=record.text,
        metadata=record.metadata,
        excluded_embed_metadata_keys=hidden,
        excluded_llm_metadata_keys=list(hidden),
    )
