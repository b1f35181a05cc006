"""The web as a LlamaIndex retriever."""

from typing import Any, Unpack

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from web_tools import SourcedPassage, WebClient
from web_tools.adapters import Filters, check_retrieval, client_or_default
from web_tools.reading import Reranker


class WebSearchRetriever(BaseRetriever):
    """Searches, reads the top `read` pages, and returns their `k` best passages, best first.

    Each node has a score from 0 to 1, and its URL as `source` in its metadata. The filters are
    those of `WebClient.search`.
    """

    def __init__(
        self,
        client: WebClient | None = None,
        *,
        k: int = 4,
        read: int = 3,
        reranker: Reranker | None = None,
        callback_manager: CallbackManager | None = None,
        **filters: Unpack[Filters],
    ) -> None:
        check_retrieval(k, read, reranker, filters)
        super().__init__(callback_manager=callback_manager)
        self._client = client_or_default(client)
        self._options: dict[str, Any] = {"k": k, "read": read, "reranker": reranker, **filters}

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(self._client.retrieve(query_bundle.query_str, **self._options))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(await self._client.aretrieve(query_bundle.query_str, **self._options))


def _nodes(passages: list[SourcedPassage]) -> list[NodeWithScore]:
    return [
        NodeWithScore(
            node=TextNode(id_=passage.id, text=passage.text, metadata=passage.metadata),
            score=passage.score,
        )
        for passage in passages
    ]
