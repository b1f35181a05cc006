"""A folder with a Markdown file for each page, which a crawl keeps in sync."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from web_tools.cli.console import paint
from web_tools.fetch.revalidation import digest
from web_tools.ingest.records import Record
from web_tools.ingest.sync.index import Change, Note
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor

_NAME_CHARS = 80
_FRONT_MATTER = ("title", "author", "published", "language", "truncated")
_HEAD = re.compile(r'---\nsource: (".*")\n(?:crawls: (\[.*\])\n)?')


def markdown_file(page: Page, source: str) -> str:
    """The page under its front matter."""
    about = page.to_dict()
    facts = {"source": source} | {name: about[name] for name in _FRONT_MATTER}
    # A JSON string is a YAML string, so no title can break out of the front matter.
    front = "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in facts.items() if v)
    return paint(f"---\n{front}---\n\n{page.markdown}\n")


def file_name(url: str) -> str:
    """Safe on any file system, the same on every run, and different for each URL."""
    words = re.sub(r"[^a-z0-9]+", "-", url.split("://")[-1].lower())[:_NAME_CHARS].strip("-")
    hashed = hashlib.blake2s(url.encode(errors="replace"), digest_size=6).hexdigest()
    return f"{words or 'page'}-{hashed}.md"


class Folder:
    """An index of files. One is ours only if it has the name that its own `source` gives.

    A file names the crawls that have it, and is replaced in one step. So no other note is kept.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[str, Path] = {}
        self._crawls: dict[str, list[str]] = defaultdict(list)

    def records_of(self, page: Page) -> list[Record]:
        text = markdown_file(page, source := without_anchor(page.url))
        return [Record(digest(text), text, {"source": source})]

    def is_overwrite(self, change: Change) -> bool:
        """Whether most lines of the file go."""
        old = _lines(self._read(change.source))
        return any(2 * len(old & _lines(record.text)) < len(old) for record in change.new)

    async def notes(self) -> Iterable[Note]:
        for file in filter(Path.is_file, self._path.glob("*-????????????.md")):
            with suppress(ValueError):
                head = _HEAD.match(_text_of(file))
                if head and file.name == file_name(written := json.loads(head[1])):
                    self._files[source := without_anchor(written)] = file
                    self._crawls[source] = list(map(str, json.loads(head[2] or "[]")))
        return [Note("page", name, url) for url, names in self._crawls.items() for name in names]

    async def add_notes(self, notes: Sequence[Note]) -> None:
        for note in (note for note in notes if note.kind == "page"):
            self._crawls[note.source].append(note.name)
            self._write(note.source, self._read(note.source))

    async def delete_notes(self, notes: Sequence[Note]) -> None:
        for note in (note for note in notes if note.kind == "page"):
            self._crawls[note.source].remove(note.name)
            self._write(note.source, self._read(note.source))

    async def sources(self) -> Iterable[str]:
        return self._files

    async def ids(self, sources: Sequence[str]) -> Mapping[str, Collection[str]]:
        return {url: [digest(text)] if (text := self._read(url)) else [] for url in sources}

    async def add(self, records: Sequence[Record], retried: Collection[str]) -> None:
        for record in records:
            self._write(record.source, record.text)

    async def delete(self, source: str, ids: Sequence[str]) -> None:
        if digest(self._read(source)) in ids:  # else a newer text has taken its place
            self._files.pop(source).unlink()

    def _read(self, source: str) -> str:
        """The file's text without its `crawls`; empty if there is no file."""
        text = _text_of(self._files[source]) if source in self._files else ""
        head = _HEAD.match(text)
        return text[: head.end(1) + 1] + text[head.end() :] if head else text

    def _write(self, source: str, text: str) -> None:
        if not (head := _HEAD.match(text)):
            return
        file, old = self._path / file_name(json.loads(head[1])), self._files.get(source)
        self._path.mkdir(parents=True, exist_ok=True)
        part = file.with_name(f".{file.name}.part")
        crawls = f"crawls: {json.dumps(self._crawls[source])}\n"
        part.write_text(head[0] + crawls + text[head.end() :], encoding="utf-8")
        self._files[source] = part.replace(file)
        if old and old != file:  # it was written under another spelling of the URL
            old.unlink()


def _text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")


def _lines(text: str) -> set[str]:
    """Those below the front matter."""
    return set(filter(None, text.partition("\n---\n")[2].splitlines()))
