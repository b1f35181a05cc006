"""What a vector store really has, as far as it can tell."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores import (
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
)
from llama_index.core.vector_stores.types import BasePydanticVectorStore

from web_tools.adapters import Caller, Held

WRITTEN_BY = "web_tools_sync"
"""The key of a node's metadata that names the sync which wrote it."""


class StoredNodes:
    """Stores differ in the lookups that they offer, and each refuses with an error of its own."""

    def __init__(self, vectors: BasePydanticVectorStore, call: Caller) -> None:
        self._vectors = vectors
        self._call = call

    async def missing(self, ids: list[str]) -> set[str]:
        """Those of the nodes' `ids` that it surely does not have."""
        if isinstance(self._vectors, SimpleVectorStore):
            return {each for each in ids if each not in self._vectors.data.embedding_dict}
        nodes = await self._get(node_ids=ids) if ids else None
        return set() if nodes is None else set(ids).difference(node.id_ for node in nodes)

    async def records_of(self, sources: Sequence[str]) -> dict[str, Held] | None:
        """The records that a sync wrote of each page. None if it cannot tell."""
        nodes = await self._where(_source(FilterOperator.IN, sources))
        if nodes is None:
            return None
        ids = {node.id_ for node in nodes}
        found, partial = defaultdict(set), set()
        for node in nodes:
            if WRITTEN_BY in node.metadata and node.ref_doc_id:
                found[node.metadata["source"]].add(node.ref_doc_id)
                # A splitter links the nodes that it makes of one record.
                if any(n and n.node_id not in ids for n in (node.prev_node, node.next_node)):
                    partial.add(node.ref_doc_id)
        return {url: Held(found[url] - partial, found[url] & partial) for url in sources}

    async def sources_besides(self, known: set[str], name: str) -> set[str]:
        """The other pages that the sync called `name` wrote."""
        ours, seen = MetadataFilter(key=WRITTEN_BY, value=name), set(known)
        while True:  # a store limits the nodes of one answer
            nodes = await self._where(ours, _source(FilterOperator.NIN, ["", *seen])) or []
            new = {n.metadata["source"] for n in nodes if n.metadata.get(WRITTEN_BY) == name} - seen
            if not new:
                return seen - known
            seen |= new

    async def delete(self, record_id: str) -> None:
        try:
            await self._call(self._vectors.delete, self._vectors.adelete, record_id)
        except Exception as error:
            if not _is_not_found(error):
                raise

    async def _where(self, *conditions: MetadataFilter) -> list[BaseNode] | None:
        return await self._get(filters=MetadataFilters(filters=list(conditions)))

    async def _get(self, **query: Any) -> list[BaseNode] | None:
        try:
            return await self._call(self._vectors.get_nodes, self._vectors.aget_nodes, **query)
        except Exception as error:
            return [] if _is_not_found(error) else None


def _source(operator: FilterOperator, sources: Sequence[str]) -> MetadataFilter:
    return MetadataFilter(key="source", value=list(sources), operator=operator)


def _is_not_found(error: Exception) -> bool:
    """Some stores make their collection only at the first `add`."""
    return "collection" in (message := str(error).lower()) and "not found" in message
