"""What a sync needs of an index, and the order of writes that makes it safe to kill."""

import json
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol, Self, TypeVar

from web_tools.ingest.records import ID_PREFIX_CHARS, Record

T = TypeVar("T")

_ROWS_A_BATCH = 200
_ROWS_A_CALL = 500  # databases limit the values in one statement


class Note(NamedTuple):
    """A fact that a sync keeps in the index, for its later runs.

    Attributes:
        kind: `page`: the sync called `name` has the page at `source`; `detail` is the URL that
            was given for it, if that is another. `lost`: it has the page, but the note was lost.
            `writing`: the record whose id is `detail` may or may not be there.
            `adopted`: `name` has taken over the pages that it found there.
    """

    kind: Literal["page", "lost", "writing", "adopted"]
    name: str = ""
    source: str = ""
    detail: str = ""

    def encode(self) -> str:
        return json.dumps(self)

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls(*json.loads(text))


class Held(NamedTuple):
    """The ids of a page's records: those that are surely there, and those that may be."""

    sure: Collection[str] = ()
    unsure: Collection[str] = ()


class Index(Protocol):
    """Reads and writes one kind of store. Each write may be repeated, and may name what is gone.

    Attributes:
        model: The name of the embedding model, if it tells one.
    """

    model: str

    async def notes(self, name: str) -> Iterable[Note]:
        """Those of every sync, for the one called `name`."""

    async def add_notes(self, notes: Sequence[Note]) -> None: ...

    async def delete_notes(self, notes: Sequence[Note]) -> None: ...

    async def sources(self) -> Iterable[str]:
        """The address of each page, at least of those that no sync wrote."""

    async def held(self, sources: Sequence[str]) -> Mapping[str, Held]:
        """The records of each page, whoever wrote them."""

    async def add(self, records: Sequence[Record], retried: Collection[str]) -> None:
        """Write records. Those whose ids are `retried` may be there already."""

    async def delete(self, source: str, ids: Sequence[str]) -> None: ...


@dataclass(frozen=True)
class Change:
    """What it takes to bring one page in step.

    Attributes:
        retried: The ids of the new records that may be there already.
        had: How many records of the page were surely there.
        kept: How many of those stay.
    """

    source: str
    new: list[Record]
    stale: list[str]
    retried: set[str]
    had: int
    kept: int

    @property
    def is_overwrite(self) -> bool:
        """Whether most of what the index had of the page goes."""
        return 2 * self.kept < self.had


class Writer:
    """Makes changes in batches. Records are noted as `writing` first, so none is lost track of."""

    def __init__(self, index: Index, notes: Iterable[Note], *, dry_run: bool) -> None:
        self._index = index
        self._dry_run = dry_run
        self._unsure: dict[str, set[str]] = defaultdict(set)
        for note in notes:
            self._unsure[note.source].add(note.detail)
        self._changes: list[Change] = []
        self._made: list[Note] = []
        self._dropped: list[Note] = []
        self._rows = 0

    async def compare(self, pages: Mapping[str, Sequence[Record]]) -> list[Change]:
        """For each source, the change that leaves just these records."""
        held: dict[str, Held] = {}
        for sources in in_slices(list(pages)):
            held.update(await self._index.held(sources))
        return [self._change(url, records, held[url]) for url, records in pages.items()]

    def _change(self, source: str, records: Sequence[Record], held: Held) -> Change:
        unsure = {*self._unsure.get(source, ()), *held.unsure}
        sure, wanted = set(held.sure) - unsure, {record.id for record in records}
        new = [record for record in records if record.id not in sure]
        stale = sorted((sure | unsure) - wanted)
        return Change(source, new, stale, unsure & wanted, len(sure), len(sure & wanted))

    async def write(
        self, change: Change | None = None, *, make: Sequence[Note] = (), drop: Sequence[Note] = ()
    ) -> None:
        """Queue a change, with the notes to `make` before it and to `drop` after it."""
        if self._dry_run:
            return
        if change and (change.new or change.stale):
            self._changes.append(change)
            self._rows += len(change.new) + len(change.stale)
        self._made += make
        self._dropped += drop
        self._rows += len(make) + len(drop)
        if self._rows >= _ROWS_A_BATCH:
            await self.flush()

    async def flush(self) -> None:
        index, changes = self._index, self._changes
        writing = [
            Note("writing", source=change.source, detail=record_id)
            for change in changes
            for record_id in [*(record.id for record in change.new), *change.stale]
        ]
        retried = {each for change in changes for each in change.retried}
        for notes in in_slices([*writing, *self._made]):
            await index.add_notes(notes)
        # The new before the old goes, so that a search meanwhile finds one or the other.
        for records in in_slices([record for change in changes for record in change.new]):
            await index.add(records, retried)
        for change in changes:
            for ids in in_slices(change.stale):
                await index.delete(change.source, ids)
        for notes in in_slices([*writing, *self._dropped]):
            await index.delete_notes(notes)
        self._changes, self._made, self._dropped, self._rows = [], [], [], 0


def for_model(record: Record, model: str) -> Record:
    """Another model gives a record another id, so that a change of model replaces every vector."""
    if not model:
        return record
    own = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{record.id} {model}"))
    return replace(record, id=record.id[:ID_PREFIX_CHARS] + own[ID_PREFIX_CHARS:])


def in_slices(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    return (rows[at : at + _ROWS_A_CALL] for at in range(0, len(rows), _ROWS_A_CALL))
