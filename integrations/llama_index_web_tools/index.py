"""An ingestion pipeline's vector store and docstore, as a sync reads and writes them."""

import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.ingestion import (
    IngestionPipeline,
    arun_transformations,
    run_transformations,
)
from llama_index.core.schema import BaseNode, NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.storage.docstore import SimpleDocumentStore

from llama_index_web_tools.stored import WRITTEN_BY, StoredNodes
from web_tools import ConfigError
from web_tools.adapters import Caller, Held, Note, Record, page_id

# The starts of our keys among the docstore's hashes, which are the only plain values that it holds.
_NOTE, _PAGE = "web-tools note ", "web-tools page "
# The start of the hash of a node whose text we keep there.
_TEXT = "web-tools text "


class PipelineIndex:
    """Each chunk is a document of its own, since every vector store can delete by document.

    `pipeline.run` is of no use here: it may delete all that it is not given, and caches each node.
    """

    def __init__(self, pipeline: IngestionPipeline, call: Caller) -> None:
        if not isinstance(pipeline, IngestionPipeline):
            raise ConfigError("sync takes the URLs, and then an IngestionPipeline.")
        if pipeline.vector_store is None or pipeline.docstore is None:
            raise ConfigError("The pipeline needs a vector_store, and a docstore that lasts.")
        models = (each for each in pipeline.transformations if isinstance(each, BaseEmbedding))
        self.model = " ".join(each.model_name for each in models)
        self._transformations = pipeline.transformations
        self._stored = StoredNodes(pipeline.vector_store, call)
        # It is saved only when the user says so. After a crash, the vector store knows better.
        self._may_lag = isinstance(pipeline.docstore, SimpleDocumentStore)
        self._name = ""
        self._vectors = pipeline.vector_store
        self._docstore = pipeline.docstore
        self._call = call
        self._loaded: dict[str, set[str]] = defaultdict(set)  # by `pipeline.run`, for each source

    async def notes(self, name: str) -> Iterable[Note]:
        docstore, self._name = self._docstore, name
        keys = await self._call(docstore.get_all_document_hashes, docstore.aget_all_document_hashes)
        for text, key in keys.items():
            if key.startswith((_NOTE, _PAGE)) or text.startswith(_TEXT):
                continue
            node = await self._call(docstore.get_document, docstore.aget_document, key, False)
            if node and isinstance(source := node.metadata.get("source"), str):
                self._loaded[source].add(node.ref_doc_id or key)
        notes = [Note.decode(text) for text, key in keys.items() if key.startswith(_NOTE)]
        noted = {note.source for note in notes if note.kind == "page"}
        lost = await self._stored.sources_besides(noted, name) if self._may_lag else ()
        return notes + [Note("lost", name, source) for source in lost]

    async def add_notes(self, notes: Sequence[Note]) -> None:
        await self._set({_key(_NOTE, text): text for text in map(Note.encode, notes)})

    async def delete_notes(self, notes: Sequence[Note]) -> None:
        for note in notes:
            await self._unset(_key(_NOTE, note.encode()))

    async def sources(self) -> Iterable[str]:
        return self._loaded

    async def held(self, sources: Sequence[str]) -> Mapping[str, Held]:
        synced = {source: await self._synced(source) for source in sources}
        stored = await self._stored.records_of(sources) if self._may_lag else None
        missing = await self._missing(synced, stored)
        held = {}
        for source, records in synced.items():
            # With `store_doc_text=False`, only its hash shows that a whole page was loaded.
            if await self._get(whole := page_id(source)):
                self._loaded[source].add(whole)
            sure, unsure = stored[source] if stored else Held()
            unsure = {*unsure, *missing.intersection(records)}
            held[source] = Held({*sure, *records, *self._loaded.get(source, ())} - unsure, unsure)
        return held

    async def _missing(
        self, synced: Mapping[str, dict[str, bool]], stored: Mapping[str, Held] | None
    ) -> set[str]:
        """The records that the docstore has, and the vector store does not."""
        vouched: dict[str, list[str]] = {}  # by the node that answers for them
        for source, records in synced.items():
            ids = [each for each, has_nodes in records.items() if has_nodes]
            if stored:
                vouched |= {_node_id(each): [each] for each in set(ids) - {*stored[source].sure}}
            elif ids:  # one node of a page shows whether the store has been emptied or replaced
                vouched[_node_id(ids[0])] = ids
        return {
            each for node in await self._stored.missing(list(vouched)) for each in vouched[node]
        }

    async def add(self, records: Sequence[Record], retried: Collection[str]) -> None:
        vectors, given = self._vectors, [_node(record, self._name) for record in records]
        nodes = _with_stable_ids(
            await self._call(
                run_transformations, arun_transformations, given, self._transformations
            )
        )
        if any(node.embedding is None for node in nodes):
            raise ConfigError("The pipeline's transformations must end with an embedding model.")
        for record in records:
            if record.id in retried:  # not every store upserts
                with suppress(Exception):  # the store's table may be made only by the first `add`
                    await self._stored.delete(record.id)
        if not vectors.stores_text:
            await self._keep_text(nodes)
        if nodes:
            await self._call(vectors.add, vectors.async_add, nodes)
        embedded = {node.ref_doc_id for node in nodes}
        added: dict[str, dict[str, bool]] = defaultdict(dict)
        for record in records:
            added[record.source][record.id] = record.id in embedded
        for source, new in added.items():
            await self._set_synced(source, await self._synced(source) | new)

    async def _keep_text(self, nodes: Sequence[BaseNode]) -> None:
        docstore, bare = self._docstore, [n.model_copy(update={"embedding": None}) for n in nodes]
        await self._call(docstore.add_documents, docstore.async_add_documents, bare)
        await self._set({node.id_: _TEXT + node.id_ for node in nodes})

    async def delete(self, source: str, ids: Sequence[str]) -> None:
        vectors, docstore = self._vectors, self._docstore
        for each in ids:
            await self._stored.delete(each)
            await self._call(docstore.delete_ref_doc, docstore.adelete_ref_doc, each, False)
            if each in self._loaded.get(source, ()):
                with suppress(NotImplementedError):  # with no splitter, the document was the node
                    await self._call(vectors.delete_nodes, vectors.adelete_nodes, [each])
                await self._unset(each)
        records = await self._synced(source)
        await self._set_synced(source, {each: records[each] for each in records.keys() - ids})

    async def _synced(self, source: str) -> dict[str, bool]:
        """The ids of the page's records, and whether the transformations left a node of each."""
        return dict(json.loads(await self._get(_key(_PAGE, source)) or "{}"))

    async def _set_synced(self, source: str, records: dict[str, bool]) -> None:
        key = _key(_PAGE, source)
        await (self._set({key: json.dumps(records)}) if records else self._unset(key))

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


def _node(record: Record, name: str) -> TextNode:
    metadata = record.metadata | {WRITTEN_BY: name}
    # The text starts with its headings, and metadata would count against a splitter's size.
    return TextNode(
        id_=record.id,
        text=record.text,
        metadata=metadata,
        excluded_embed_metadata_keys=list(metadata),
        excluded_llm_metadata_keys=list(metadata),
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=record.id)},
    )


def _node_id(record_id: str | None, place: int = 1) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{record_id} {place}"))


def _with_stable_ids(nodes: Sequence[BaseNode]) -> list[BaseNode]:
    """A splitter's ids are random, so a run after a lost docstore would add every node twice."""
    places, ids = Counter[str | None](), {}
    for node in nodes:
        places[node.ref_doc_id] += 1
        ids[node.id_] = _node_id(node.ref_doc_id, places[node.ref_doc_id])
    for node in nodes:
        node.id_ = ids[node.id_]
        # A link to a node that the pipeline has dropped would pass for a write that was cut off.
        if node.prev_node and node.prev_node.node_id not in ids:
            del node.relationships[NodeRelationship.PREVIOUS]
        if node.next_node and node.next_node.node_id not in ids:
            del node.relationships[NodeRelationship.NEXT]
        for kind, related in node.relationships.items():
            for each in related if isinstance(related, list) else [related]:
                if kind != NodeRelationship.SOURCE:
                    each.node_id = ids.get(each.node_id, each.node_id)
    return list(nodes)
