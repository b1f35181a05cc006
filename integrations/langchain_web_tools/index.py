"""A vector store and its record manager, as a sync reads and writes them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from langchain_core.documents import Document
from langchain_core.indexing import RecordManager
from langchain_core.indexing.api import IndexingException
from langchain_core.vectorstores import VectorStore

from web_tools import ConfigError
from web_tools.adapters import ID_PREFIX_CHARS, Caller, Note, Record, in_slices, page_id

# The group of the notes in the record manager, and the start of their keys.
_NOTES = "web-tools"


class LangChainIndex:
    """A record's group is its `source`, as with LangChain's own `index`."""

    def __init__(self, vectors: VectorStore, manager: RecordManager, call: Caller) -> None:
        if not (isinstance(vectors, VectorStore) and isinstance(manager, RecordManager)):
            raise ConfigError("sync takes a VectorStore, and then a RecordManager.")
        if type(vectors).delete is VectorStore.delete:
            raise ConfigError(f"{type(vectors).__name__} cannot delete, which a sync must do.")
        self._vectors = vectors
        self._manager = manager
        self._call = call

    async def notes(self) -> Iterable[Note]:
        return (Note.decode(key.removeprefix(_NOTES)) for key in await self._keys_in([_NOTES]))

    async def add_notes(self, notes: Sequence[Note]) -> None:
        await self._remember(_keys(notes), [_NOTES] * len(notes))

    async def delete_notes(self, notes: Sequence[Note]) -> None:
        await self._forget(_keys(notes))

    async def sources(self) -> Iterable[str]:
        # A record manager does not tell its groups, so the documents have to.
        keys = await self._call(self._manager.list_keys, self._manager.alist_keys)
        found: set[str] = set()
        with suppress(NotImplementedError):
            for ids in in_slices([key for key in keys if not key.startswith(_NOTES)]):
                held = await self._call(self._vectors.get_by_ids, self._vectors.aget_by_ids, ids)
                found.update(str(each.metadata.get("source")) for each in held)
        return found

    async def ids(self, sources: Sequence[str]) -> Mapping[str, Collection[str]]:
        found: dict[str, list[str]] = {source: [] for source in sources}
        by_prefix = {page_id(source)[:ID_PREFIX_CHARS]: ids for source, ids in found.items()}
        for key in await self._keys_in(sources):
            if key[:ID_PREFIX_CHARS] not in by_prefix:  # one of LangChain's own tells no source
                return {source: await self._keys_in([source]) for source in sources}
            by_prefix[key[:ID_PREFIX_CHARS]].append(key)
        return found

    async def add(self, records: Sequence[Record], retried: Collection[str]) -> None:
        vectors, ids = self._vectors, [record.id for record in records]
        documents = list(map(to_document, records))
        await self._call(vectors.add_documents, vectors.aadd_documents, documents, ids=ids)
        await self._remember(ids, [record.source for record in records])

    async def delete(self, source: str, ids: Sequence[str]) -> None:
        if await self._call(self._vectors.delete, self._vectors.adelete, list(ids)) is False:
            raise IndexingException(f"The vector store did not delete the old chunks of {source}")
        await self._forget(ids)

    async def _keys_in(self, groups: Sequence[str]) -> list[str]:
        return await self._call(self._manager.list_keys, self._manager.alist_keys, group_ids=groups)

    async def _remember(self, keys: Sequence[str], groups: Sequence[str]) -> None:
        await self._call(self._manager.update, self._manager.aupdate, keys, group_ids=groups)

    async def _forget(self, keys: Sequence[str]) -> None:
        await self._call(self._manager.delete_keys, self._manager.adelete_keys, keys)


def to_document(record: Record) -> Document:
    return Document(record.text, id=record.id, metadata=record.metadata)


def _keys(notes: Sequence[Note]) -> list[str]:
    return [_NOTES + note.encode() for note in notes]
