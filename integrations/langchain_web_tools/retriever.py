"""The web as a LangChain retriever."""

from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from pydantic import ConfigDict, Field, field_validator

from langchain_web_tools.runs import CurrentRun
from web_tools import SourcedPassage, WebClient
from web_tools.adapters import check_retrieval, client_or_default
from web_tools.reading import Reranker


class WebSearchRetriever(BaseRetriever):
    """Searches, reads the top pages, and returns their best passages, best first.

    Each document's metadata has its `source` URL and a `score` from 0 to 1.

    Attributes:
        k: How many passages to return. `invoke(query, k=...)` overrides it.
        read: How many pages to read.
        filters: As for `WebClient.search`, such as `{"time_range": "week"}`.
    """

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    client: WebClient = Field(default_factory=WebClient, exclude=True)
    k: int = 4
    read: int = 3
    reranker: Reranker | None = None
    filters: dict[str, Any] = Field(default_factory=dict)

    @field_validator("client", mode="before")
    @classmethod
    def _default_client(cls, client: object) -> object:
        return client_or_default(client)

    def model_post_init(self, _context: object) -> None:
        check_retrieval(self.k, self.read, self.reranker, self.filters)

    def invoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """The best passages, under the run's options if `config` or the graph has any."""
        return super().invoke(
            input, config, client=CurrentRun(config).client(self.client), **kwargs
        )

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """`invoke`, for async code."""
        client = CurrentRun(config).client(self.client)
        return await super().ainvoke(input, config, client=client, **kwargs)

    def _get_relevant_documents(self, query: str, **overrides: Any) -> list[Document]:
        client = overrides.pop("client", self.client)
        return _documents(client.retrieve(query, **self._options(overrides)))

    async def _aget_relevant_documents(self, query: str, **overrides: Any) -> list[Document]:
        client = overrides.pop("client", self.client)
        return _documents(await client.aretrieve(query, **self._options(overrides)))

    def _options(self, overrides: dict[str, Any]) -> dict[str, Any]:
        overrides.pop("verbose", None)  # LangChain's own
        return (
            {"k": self.k, "read": self.read, "reranker": self.reranker} | self.filters | overrides
        )


def _documents(passages: list[SourcedPassage]) -> list[Document]:
    return [
        Document(passage.text, id=passage.id, metadata={**passage.metadata, "score": passage.score})
        for passage in passages
    ]
