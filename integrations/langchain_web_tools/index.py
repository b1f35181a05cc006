"""A vector store and its record manager, as a sync reads and writes them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from langchain_core.documents import Document
from langchain_core.indexing import RecordManager
from langchain_core.indexing.api import IndexingException
from langchain_core.vectorstores import VectorStore

from web_tools import ConfigError
from web_tools.adapters import ID_PREFIX_CHARS, Caller, Held, Note, Record, in_slices, page_id

# The group of the notes in the record manager, and the start of their keys.
_NOTES = "web-tools"


class LangChainIndex:
    """A record's group is its `source`, as with LangChain's own `index`."""

    def __init__(self, vectors: VectorStore, manager: RecordManager, call: Caller) -> None:
        if not (isinstance(vectors, VectorStore) and isinstance(manager, RecordManager)):
            raise ConfigError("sync takes a VectorStore, and then a RecordManager.")
        if type(vectors).delete is VectorStore.delete:
            raise ConfigError(f"{type(vectors).__name__} cannot delete, which a sync must do.")
        self.model = _model_of(vectors)
        self._vectors = vectors
        self._manager = manager
        self._call = call

    async def notes(self, name: str) -> Iterable[Note]:
        return (Note.decode(key.removeprefix(_NOTES)) for key in await self._keys_in([_NOTES]))

    async def add_notes(self, notes: Sequence[Note]) -> None:
        await self._remember(_keys(notes), [_NOTES] * len(notes))

    async def delete_notes(self, notes: Sequence[Note]) -> None:
        await self._forget(_keys(notes))

    async def sources(self) -> Iterable[str]:
        # A record manager does not tell its groups, so the documents have to.
        keys = await self._call(self._manager.list_keys, self._manager.alist_keys)
        return await self._sources_of([key for key in keys if not key.startswith(_NOTES)]) or ()

    async def held(self, sources: Sequence[str]) -> Mapping[str, Held]:
        keys = await self._keys_by_source(sources)
        # One chunk of each page shows whether the vector store has been emptied or replaced.
        stored = await self._sources_of([ids[0] for ids in keys.values() if ids])
        return {
            source: Held(ids) if stored is None or source in stored else Held(unsure=ids)
            for source, ids in keys.items()
        }

    async def _sources_of(self, keys: Sequence[str]) -> set[str] | None:
        """Of the documents that the vector store has under `keys`. None if it cannot tell."""
        found: set[str] = set()
        try:
            for ids in in_slices(keys):
                held = await self._call(self._vectors.get_by_ids, self._vectors.aget_by_ids, ids)
                found.update(str(each.metadata.get("source")) for each in held)
        except NotImplementedError:
            return None
        return found

    async def _keys_by_source(self, sources: Sequence[str]) -> dict[str, list[str]]:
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
        if again := [each for each in ids if each in retried]:  # not every store upserts
            with suppress(ValueError):  # it lacks one of them, and cannot tell which
                await self._remove(again)
        await self._call(vectors.add_documents, vectors.aadd_documents, documents, ids=ids)
        await self._remember(ids, [record.source for record in records])

    async def delete(self, source: str, ids: Sequence[str]) -> None:
        if await self._remove(list(ids)) is False:
            raise IndexingException(f"The vector store did not delete the old chunks of {source}")
        await self._forget(ids)

    async def _remove(self, ids: list[str]) -> bool | None:
        """Some stores, such as FAISS, delete nothing if they lack one of the ids."""
        vectors = self._vectors
        try:
            return await self._call(vectors.delete, vectors.adelete, ids)
        except ValueError:
            # One at a time, since not every store puts the id on a document that it returns.
            ids = [each for each in ids if await self._sources_of([each]) != set()]
        return await self._call(vectors.delete, vectors.adelete, ids) if ids else None

    async def _keys_in(self, groups: Sequence[str]) -> list[str]:
        return await self._call(self._manager.list_keys, self._manager.alist_keys, group_ids=groups)

    async def _remember(self, keys: Sequence[str], groups: Sequence[str]) -> None:
        await self._call(self._manager.update, self._manager.aupdate, keys, group_ids=groups)

    async def _forget(self, keys: Sequence[str]) -> None:
        await self._call(self._manager.delete_keys, self._manager.adelete_keys, keys)


def to_document(record: Record) -> Document:
    return Document(record.text, id=record.id, metadata=record.metadata)


def _model_of(vectors: VectorStore) -> str:
    """LangChain has no standard field for it."""
    embeddings = getattr(vectors.embeddings, "underlying_embeddings", vectors.embeddings)
    names = (getattr(embeddings, field, None) for field in ("model", "model_name", "model_id"))
    return next((name for name in names if isinstance(name, str)), "")


def _keys(notes: Sequence[Note]) -> list[str]:
    return [_NOTES + note.encode() for note in notes]
