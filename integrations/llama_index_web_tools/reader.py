"""Web pages as LlamaIndex documents."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any, Unpack, cast

from llama_index.core.readers.base import BasePydanticReader
from llama_index.core.schema import Document
from pydantic import BaseModel, ConfigDict, PrivateAttr

from web_tools import Outcome, Summary, WebClient
from web_tools.adapters import Loading, LoadOptions, Record, Urls, client_or_default


class WebReader(BasePydanticReader):
    """Reads URLs or a site as documents with stable ids. A URL that fails is never a document.

    Args:
        crawl: Whether the one URL given to `load_data` is the start of a crawl.
        chunk_size: If given, the documents are chunks of at most this size, not whole pages.
        length: Measures a chunk; in characters by default.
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


def _document(record: Record) -> Document:
    # Metadata that a model sees counts against a splitter's chunk size.
    hidden = [key for key in record.metadata if key != "title"]
    return Document(
        id_=record.id,
        text=record.text,
        metadata=record.metadata,
        excluded_embed_metadata_keys=hidden,
        excluded_llm_metadata_keys=list(hidden),
    )
