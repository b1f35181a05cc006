"""Pages and chunks as records for an index."""

import json
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from web_tools._common.checks import UNCHECKED, Count, Settings, Whole
from web_tools._common.text import clip
from web_tools.errors import ConfigError
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor
from web_tools.reading import Chunk, deep_link

Metadata = dict[str, str | int]

ID_PREFIX_CHARS = 13
"""How much of a chunk's id is that of its page."""
_TITLE_CHARS = 120
_FIELD_CHARS = 300
_HEADING_CHARS = 80
_SYNC_CHUNK_CHARS = 1000  # about the 256 tokens that small embedding models read
_SHARE_FOR_HEADINGS = 1 / 16
_ARGUMENTS = re.compile(r"(?<=\w)\([^()]*\)?")
_NOT_WORDS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Record:
    """A page or a chunk. A page's `id` stands for its URL, and a chunk's for all that it says."""

    id: str
    text: str
    metadata: Metadata

    @property
    def source(self) -> str:
        return str(self.metadata["source"])


@dataclass(frozen=True, kw_only=True)
class Chunking(Settings):
    """How pages become records."""

    chunk_size: Count | None = None
    length: Callable[[str], int] = field(default=len, metadata=UNCHECKED)
    overlap: Whole = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.length is not len and not (callable(self.length) and self.chunk_size):
            raise ConfigError("length must be a function of a text, and needs chunk_size.")
        if self.overlap > (self.chunk_size or 0) // 2:
            raise ConfigError("overlap needs chunk_size, and may be up to half of it.")

    def to_load(self, page: Page) -> list[Record]:
        """One record for `page`; or, given a `chunk_size`, one for each of its chunks."""
        if self.chunk_size is None:
            about = _about(page)
            return [Record(page_id(str(about["source"])), page.markdown, about)]
        chunks = page.chunks(self.chunk_size, self.length, self.overlap)
        records = _records(page, ((chunk, chunk.text) for chunk in chunks))
        for place, record in enumerate(records):
            record.metadata["chunk"] = place
        return records

    def to_embed(self, page: Page) -> list[Record]:
        """Chunks that start with their headings, and say nothing of their place on the page."""
        size = self.chunk_size or _SYNC_CHUNK_CHARS
        for_text = size - int(size * _SHARE_FOR_HEADINGS)
        chunks = page.chunks(for_text, self.length, min(self.overlap, for_text // 2))
        return _records(page, ((chunk, self._headed(chunk, size)) for chunk in chunks))

    def _headed(self, chunk: Chunk, size: int) -> str:
        """Under as many headings as fit, less what the text's own first line says."""
        opening = _NOT_WORDS.sub("", chunk.text.partition("\n")[0])
        headings = [
            clip(_ARGUMENTS.sub("", heading), _HEADING_CHARS)
            for heading in chunk.headings
            if _NOT_WORDS.sub("", heading) != opening
        ]
        while headings:
            if self.length(text := f"{_path(headings)}\n\n{chunk.text}") <= size:
                return text
            del headings[len(headings) > 2]  # the title and the innermost say most
        return chunk.text


def page_id(source: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, source))


def _records(page: Page, chunks: Iterable[tuple[Chunk, str]]) -> list[Record]:
    about, records, repeats = _about(page), [], Counter[str]()
    source = str(about["source"])
    prefix = page_id(source)[:ID_PREFIX_CHARS]
    for chunk, text in chunks:
        metadata = about | _known(headings=_path(chunk.headings), page_number=chunk.page_number)
        metadata |= {"anchor": chunk.anchor} if chunk.anchor else {}
        metadata["link"] = deep_link(source, chunk.anchor)
        content = json.dumps([text, metadata], sort_keys=True)
        repeats[content] += 1
        own = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{repeats[content]}{content}"))
        records.append(Record(prefix + own[ID_PREFIX_CHARS:], text, metadata))
    return records


def _path(headings: Sequence[str]) -> str:
    return " > ".join(headings)


def _about(page: Page) -> Metadata:
    return {"source": without_anchor(page.url)} | _known(
        title=page.title and clip(page.title, _TITLE_CHARS),
        author=page.author,
        published=page.published.isoformat() if page.published else None,
        language=page.language,
        content_type=page.content_type,
        notes=" ".join(page.notes) or None,
    )


def _known(**fields: str | int | None) -> Metadata:
    return {
        name: clip(value, _FIELD_CHARS) if isinstance(value, str) else value
        for name, value in fields.items()
        if value is not None and value != ""
    }
