"""An ingestion pipeline's vector store and docstore, as a sync reads and writes them."""

import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from llama_index.core.ingestion import (
    IngestionPipeline,
    arun_transformations,
    run_transformations,
)
from llama_index.core.schema import BaseNode, NodeRelationship, RelatedNodeInfo, TextNode

from web_tools import ConfigError
from web_tools.adapters import Caller, Note, Record, page_id

# The starts of our keys among the docstore's hashes, which are the only plain values that it holds.
_NOTE, _PAGE = "web-tools note ", "web-tools page "


class PipelineIndex:
    """Each chunk is a document of its own, since every vector store can delete by document.

    `pipeline.run` is of no use here: it may delete all that it is not given, and caches each node.
    """

    def __init__(self, pipeline: IngestionPipeline, call: Caller) -> None:
        if not isinstance(pipeline, IngestionPipeline):
            raise ConfigError("sync takes the URLs, and then an IngestionPipeline.")
        if pipeline.vector_store is None or pipeline.docstore is None:
            raise ConfigError("The pipeline needs a vector_store, and a docstore that lasts.")
        self._transformations = pipeline.transformations
        self._vectors = pipeline.vector_store
        self._docstore = pipeline.docstore
        self._call = call
        self._loaded: dict[str, set[str]] = defaultdict(set)  # by `pipeline.run`, for each source

    async def notes(self) -> Iterable[Note]:
        docstore = self._docstore
        keys = await self._call(docstore.get_all_document_hashes, docstore.aget_all_document_hashes)
        others = [key for key in keys.values() if not key.startswith((_NOTE, _PAGE))]
        for key in others:
            node = await self._call(docstore.get_document, docstore.aget_document, key, False)
            if node and isinstance(source := node.metadata.get("source"), str):
                self._loaded[source].add(node.ref_doc_id or key)
        return (Note.decode(text) for text, key in keys.items() if key.startswith(_NOTE))

    async def add_notes(self, notes: Sequence[Note]) -> None:
        await self._set({_key(_NOTE, text): text for text in map(Note.encode, notes)})

    async def delete_notes(self, notes: Sequence[Note]) -> None:
        for note in notes:
            await self._unset(_key(_NOTE, note.encode()))

    async def sources(self) -> Iterable[str]:
        return self._loaded

    async def ids(self, sources: Sequence[str]) -> Mapping[str, Collection[str]]:
        return {source: await self._ids(source) for source in sources}

    async def _ids(self, source: str) -> Collection[str]:
        # With `store_doc_text=False`, only its hash shows that a whole page was loaded.
        if await self._get(whole := page_id(source)):
            self._loaded[source].add(whole)
        return {*await self._synced(source), *self._loaded.get(source, ())}

    async def add(self, records: Sequence[Record], retried: Collection[str]) -> None:
        vectors, given = self._vectors, list(map(_node, records))
        nodes = await self._call(
            run_transformations, arun_transformations, given, self._transformations
        )
        if any(node.embedding is None for node in nodes):
            raise ConfigError("The pipeline's transformations must end with an embedding model.")
        for record in records:
            if record.id in retried:
                with suppress(Exception):  # the store's table may be made only by the first `add`
                    await self._call(vectors.delete, vectors.adelete, record.id)
        await self._call(vectors.add, vectors.async_add, _with_stable_ids(nodes))
        added = defaultdict(set)
        for record in records:
            added[record.source].add(record.id)
        for source, ids in added.items():
            await self._set_synced(source, await self._synced(source) | ids)

    async def delete(self, source: str, ids: Sequence[str]) -> None:
        vectors = self._vectors
        for each in ids:
            await self._call(vectors.delete, vectors.adelete, each)
            if each in self._loaded.get(source, ()):
                with suppress(NotImplementedError):  # with no splitter, the document was the node
                    await self._call(vectors.delete_nodes, vectors.adelete_nodes, [each])
                await self._unset(each)
        await self._set_synced(source, await self._synced(source) - set(ids))

    async def _synced(self, source: str) -> set[str]:
        return set(json.loads(await self._get(_key(_PAGE, source)) or "[]"))

    async def _set_synced(self, source: str, ids: set[str]) -> None:
        key = _key(_PAGE, source)
        await (self._set({key: json.dumps(sorted(ids))}) if ids else self._unset(key))

    async def _get(self, key: str) -> str | None:
        docstore = self._docstore
        return await self._call(docstore.get_document_hash, docstore.aget_document_hash, key)

    async def _set(self, values: dict[str, str]) -> None:
        docstore = self._docstore
        await self._call(docstore.set_document_hashes, docstore.aset_document_hashes, values)

    async def _unset(self, key: str) -> None:
        docstore = self._docstore
        await self._call(docstore.delete_document, docstore.adelete_document, key, False)


def _key(kind: str, text: str) -> str:
    return f"{kind}{uuid.uuid5(uuid.NAMESPACE_URL, text)}"


def _node(record: Record) -> TextNode:
    # The text starts with its headings, and metadata would count against a splitter's size.
    return TextNode(
        id_=record.id,
        text=record.text,
        metadata=record.metadata,
        excluded_embed_metadata_keys=list(record.metadata),
        excluded_llm_metadata_keys=list(record.metadata),
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=record.id)},
    )


def _with_stable_ids(nodes: Sequence[BaseNode]) -> list[BaseNode]:
    """A splitter's ids are random, so a run after a lost docstore would add every node twice."""
    places, ids = Counter[str | None](), {}
    for node in nodes:
        places[node.ref_doc_id] += 1
        name = f"{node.ref_doc_id} {places[node.ref_doc_id]}"
        ids[node.id_] = str(uuid.uuid5(uuid.NAMESPACE_URL, name))
    for node in nodes:
        node.id_ = ids[node.id_]
        for kind, related in node.relationships.items():
            for each in related if isinstance(related, list) else [related]:
                if kind != NodeRelationship.SOURCE:
                    each.node_id = ids.get(each.node_id, each.node_id)
    return list(nodes)
