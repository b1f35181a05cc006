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
from web_tools.ingest.sync.index import Change, Held, Note
from web_tools.models.page import Page
from web_tools.net.urls import without_anchor

_NAME_CHARS = 80
_NAMES = "*-????????????.md"
_FRONT_MATTER = ("title", "author", "published", "language", "truncated")
_HEAD = re.compile(r'---\nsource: (".*")\n')
_BOOKKEEPING = re.compile(r"^(crawls|checksum): (.*)\n", re.MULTILINE)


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
    Its checksum shows whether someone else has edited it.
    """

    model = ""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[str, Path] = {}
        self._crawls: dict[str, list[str]] = defaultdict(list)

    def records_of(self, page: Page) -> list[Record]:
        text = markdown_file(page, source := without_anchor(page.url))
        return [Record(digest(text), text, {"source": source})]

    def is_overwrite(self, change: Change) -> bool:
        """Whether most lines of the file go."""
        old = _lines(self._text_of(change.source))
        return any(2 * len(old & _lines(record.text)) < len(old) for record in change.new)

    def objection(self, source: str) -> str | None:
        """Why the page's file must stay as it is, if it must."""
        file = self._files.get(source) or self._path / file_name(source)
        if not file.exists():
            return None
        text, fields = _read(file)
        checksum = _checksum(text)
        if source in self._files and fields.get("checksum", checksum).strip("'\" ") == checksum:
            return None
        return f"Its file was edited. To get the page again, delete or rename {file.name}"

    def tidy(self) -> None:
        """Remove what a killed run was writing."""
        for part in self._path.glob(f".{_NAMES}.part"):
            part.unlink(missing_ok=True)

    async def notes(self, name: str) -> Iterable[Note]:
        for file in filter(Path.is_file, self._path.glob(_NAMES)):
            with suppress(ValueError):
                text, fields = _read(file)
                head = _HEAD.match(text)
                if head and file.name == file_name(written := json.loads(head[1])):
                    self._files[source := without_anchor(written)] = file
                    self._crawls[source] = list(map(str, json.loads(fields.get("crawls", "[]"))))
        return [Note("page", each, url) for url, names in self._crawls.items() for each in names]

    async def add_notes(self, notes: Sequence[Note]) -> None:
        for note in (note for note in notes if note.kind == "page"):
            self._crawls[note.source].append(note.name)
            self._write(note.source, self._text_of(note.source))

    async def delete_notes(self, notes: Sequence[Note]) -> None:
        for note in (note for note in notes if note.kind == "page"):
            self._crawls[note.source].remove(note.name)
            self._write(note.source, self._text_of(note.source))

    async def sources(self) -> Iterable[str]:
        return self._files

    async def held(self, sources: Sequence[str]) -> Mapping[str, Held]:
        return {
            url: Held([digest(text)] if (text := self._text_of(url)) else []) for url in sources
        }

    async def add(self, records: Sequence[Record], retried: Collection[str]) -> None:
        for record in records:
            self._write(record.source, record.text)

    async def delete(self, source: str, ids: Sequence[str]) -> None:
        if digest(self._text_of(source)) in ids:  # else a newer text has taken its place
            self._files.pop(source).unlink()

    def _text_of(self, source: str) -> str:
        """Empty if there is no file."""
        file = self._files.get(source)
        return _read(file)[0] if file and file.exists() else ""

    def _write(self, source: str, text: str) -> None:
        if not (head := _HEAD.match(text)):
            return
        file, old = self._path / file_name(json.loads(head[1])), self._files.get(source)
        self._path.mkdir(parents=True, exist_ok=True)
        part = file.with_name(f".{file.name}.part")
        fields = f'crawls: {json.dumps(self._crawls[source])}\nchecksum: "{_checksum(text)}"\n'
        part.write_text(head[0] + fields + text[head.end() :], encoding="utf-8")
        self._files[source] = part.replace(file)
        if old and old != file:  # it was written under another spelling of the URL
            old.unlink()


def _read(file: Path) -> tuple[str, dict[str, str]]:
    """Its text without the fields of the front matter that a sync adds, and those fields."""
    front, end, body = file.read_text("utf-8-sig", errors="replace").partition("\n---\n")
    front += end
    return _BOOKKEEPING.sub("", front) + body, dict(_BOOKKEEPING.findall(front))


def _checksum(text: str) -> str:
    """Editors and Git change line ends and trailing spaces unasked."""
    return digest(list(map(str.rstrip, text.rstrip().splitlines())))[:16]


def _lines(text: str) -> set[str]:
    """Those below the front matter."""
    return set(filter(None, text.partition("\n---\n")[2].splitlines()))
