"""Pages and chunks as records for an index."""

import json
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import ceil

from web_tools._common.checks import UNCHECKED, Count, Settings, Whole
from web_tools._common.text import clip, folded_words
from web_tools.errors import ConfigError
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor
from web_tools.reading import Chunk, deep_link, without_styling

Metadata = dict[str, str | int]

ID_PREFIX_CHARS = 13
"""How much of a chunk's id is that of its page."""
_TITLE_CHARS = 120
_FIELD_CHARS = 300
_HEADING_CHARS = 80
_SYNC_CHUNK_CHARS = 1000  # about the 256 tokens that small embedding models read
_SHARE_FOR_HEADINGS = 1 / 16
_MOST_INNER_HEADINGS = 2
# One vector stands for one topic better than for several, so most chunks end well before the limit.
_SOFT_SHARE = 0.25
# In other text, such as a log or JSON, a star or a backslash is content.
_READ_AS_MARKDOWN = ("text/html", "text/markdown")
_TITLE_LINE = re.compile(r"^(?:#|\*\*).*", re.MULTILINE)
# A section's number, backticks, and a function's arguments. Not `3. Mai`, `401(k)` or `Iron(III)`.
_NOT_THE_NAME = re.compile(
    r"^\d+(?:\.\d+)+\.\s|`"
    r"|\b(?=\w*[a-z])(?P<function>[^\W\d]\w++)\((?=\)|[^)]*[a-z])(?:[^()]|\([^()]*\))*+\)?"
)
_TAG_OR_LINK = re.compile(r"\\|<(?=[A-Za-z/!?])|\](?=\()")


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
        records = self.to_embed(page)
        for place, record in enumerate(records):
            record.metadata["chunk"] = place
        return records

    def to_embed(self, page: Page) -> list[Record]:
        """Chunks that start with their headings, and say nothing of their place on the page."""
        size = self.chunk_size or _SYNC_CHUNK_CHARS
        for_text = size - int(size * _SHARE_FOR_HEADINGS)
        overlap = min(self.overlap, for_text // 2)
        soft_max = ceil(size * _SOFT_SHARE) + overlap
        chunks = page.document.chunks(for_text, self.length, overlap, soft_max=soft_max)
        is_markdown = page.content_type in _READ_AS_MARKDOWN
        return _records(page, ((each, self._text(each, size, is_markdown)) for each in chunks))

    def _text(self, chunk: Chunk, size: int, is_markdown: bool) -> str:
        """The chunk under as many of its headings as fit: the title and the innermost say most."""
        text = without_styling(chunk.text) if is_markdown else chunk.text
        names = _names_above(chunk)
        del names[1:-_MOST_INNER_HEADINGS]
        while names:
            if self.length(headed := f"{_path(names)}\n\n{text}") <= size:
                return headed
            del names[len(names) > 2]
        return text if self.length(text) <= size else chunk.text


def _names_above(chunk: Chunk) -> list[str]:
    """The chunk's headings in few words, less those that are lines of its own text."""
    own = [folded_words(line) for line in _TITLE_LINE.findall(chunk.text)]
    names = []
    for heading in chunk.headings:
        joined = [name for name in heading.split("; ") if not own or folded_words(name) not in own]
        if name := _shortened(*joined):
            names.append(name)
    return names


@lru_cache(64)  # Neighbouring chunks have the same headings.
def _shortened(*names: str) -> str:
    short = "; ".join(_NOT_THE_NAME.sub(r"\g<function>", name) for name in names)
    return _TAG_OR_LINK.sub(r"\\\g<0>", clip(short, _HEADING_CHARS))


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
