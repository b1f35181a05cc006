"""A zip of XML parts, read within limits. No entity is expanded, and no link followed."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any, NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from web_tools.errors import TooLargeError, UnreadableError

Xml: TypeAlias = Any  # lxml's elements, which have no type hints

MAX_UNPACKED_BYTES = 400_000_000
# Real text packs to a hundredth at best, and zip's own bound is a thousandth.
_BOMB_RATIO, _SMALLEST_BOMB = 250, 5_000_000
_PICTURES = (".bmp", ".emf", ".wmf", ".tif", ".tiff")
_HAS_PASSWORD = 1
_ENDS = (b"document>", b"footnotes>", b"endnotes>", b":sld>", b"/sld>")
_SAFELY = {"resolve_entities": False, "no_network": True, "remove_comments": True}


def damaged(cause: str) -> UnreadableError:
    return UnreadableError(f"The file is damaged: {cause}. Use another copy of it.")


def encrypted() -> UnreadableError:
    return UnreadableError("The file is encrypted. Use a copy that has no password or DRM.")


class Relation(NamedTuple):
    """`kind` is such as `worksheet`. `target` is a part's name, or a URL if it `is_external`."""

    kind: str
    target: str
    is_external: bool


class Package:
    """Raises `zipfile.BadZipFile` if `content` is no whole zip."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._parts = {_key(entry.filename): entry for entry in self._zip.filelist}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._unpacked = 0

    def check(self) -> None:
        """Refuse a zip bomb by what it declares. No part is read past its declared size."""
        entries = [entry for name, entry in self._parts.items() if not name.endswith(_PICTURES)]
        if any(entry.flag_bits & _HAS_PASSWORD for entry in entries):
            raise encrypted()
        _check_unpacked(sum(entry.file_size for entry in entries))
        swollen = [e.file_size for e in entries if e.file_size > _BOMB_RATIO * e.compress_size]
        if sum(swollen) > _SMALLEST_BOMB:
            raise TooLargeError(
                f"The file looks like a zip bomb: it unpacks to {sum(swollen):,} bytes, over "
                f"{_BOMB_RATIO} times their packed size. Use another source."
            )

    def has(self, name: str) -> bool:
        return _key(name) in self._parts

    def has_any(self, word: str) -> bool:
        """Whether a part has `word` in its name."""
        return any(word in name for name in self._parts)

    def read(self, name: str) -> bytes:
        with self._open(name) as (file, size):
            return file.read(size + 1)  # with no size, all is unpacked before any check

    def xml(self, name: str) -> Xml:
        return parse(self.read(name))

    def elements(self, name: str, tags: tuple[str, ...]) -> Iterator[Xml]:
        """Each such element as it ends, for a part that is too large to hold as a tree."""
        with self._open(name) as (file, _), _parsing():
            yield from (element for _, element in etree.iterparse(file, tag=tags, **_SAFELY))

    @cached_property
    def main_part(self) -> str:
        """The document, workbook or presentation of an Office Open XML file; else empty."""
        return next(iter(self.related("", "officeDocument")), "")

    def relations(self, part: str) -> dict[str, Relation]:
        """What a part of an Office Open XML file refers to, by id."""
        if part not in self._relations:
            folder, name = posixpath.split(part)
            index = posixpath.join(folder, "_rels", f"{name}.rels")
            entries = self.xml(index).iterchildren("{*}Relationship") if self.has(index) else ()
            self._relations[part] = {each.get("Id"): _relation(each, part) for each in entries}
        return self._relations[part]

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that `part` refers to."""
        relations = self.relations(part).values()
        targets = dict.fromkeys(r.target for r in relations if r.kind == kind and not r.is_external)
        return list(filter(self.has, targets))

    def replacing(self, parts: Mapping[str, bytes]) -> bytes:
        """The file with these parts in place of its own. The others are not packed again."""
        if not parts:
            return self._content
        entries = {self._parts[_key(name)].filename: data for name, data in parts.items()}
        buffer = io.BytesIO(self._content)
        buffer.seek(0, io.SEEK_END)
        with zipfile.ZipFile(buffer, "w") as copy:  # a second index, of old parts and new
            copy.filelist = [e for e in self._parts.values() if e.filename not in entries]
            for name, data in entries.items():
                copy.writestr(zipfile.ZipInfo(name), data)
        return buffer.getvalue()

    @contextmanager
    def _open(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        entry = self._parts.get(_key(name))
        if not entry:
            raise damaged("a part of it is missing")
        self._unpacked += entry.file_size  # one part may be named many times
        _check_unpacked(self._unpacked)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged("it is packed in a way that no office program uses")
        try:
            with self._zip.open(entry) as file:
                yield file, entry.file_size
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise damaged("a part of it cannot be unpacked") from None


def parse(data: bytes, encoding: str | None = None) -> Xml:
    with _parsing():
        return etree.fromstring(data, etree.XMLParser(encoding=encoding, **_SAFELY))


def whole(data: bytes) -> bytes:
    """`data`, unless it is cut short, which anydoc would let pass. Quicker than `parse`."""
    if not data[-200:].rstrip().endswith(_ENDS):
        parse(data)
    return data


def well_formed(html: bytes) -> bytes:
    """XHTML as it is, and anything sloppier as a browser would mend it."""
    try:
        parse(html)
    except UnreadableError:
        root = etree.HTML(html, etree.HTMLParser(encoding="utf-8", no_network=True))
        return b"<html><body/></html>" if root is None else serialise(root)
    return html


def serialise(root: Xml) -> bytes:
    data: bytes = etree.tostring(root, encoding="utf-8")
    return data


def remove(element: Xml) -> None:
    """Take out an element, but not the text after it."""
    element.clear(keep_tail=True)
    element.tag = "removed"


def relation_id(element: Xml) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def resolve(target: str, part: str) -> str:
    """The name of the part that `part` calls `target`."""
    folder = "" if target.startswith("/") else part.rpartition("/")[0]
    return posixpath.normpath(f"/{folder}/{unquote(target)}").lstrip("/")


def _relation(entry: Xml, part: str) -> Relation:
    target, is_external = entry.get("Target", ""), entry.get("TargetMode") == "External"
    kind = entry.get("Type", "").rpartition("/")[2]
    return Relation(kind, target if is_external else resolve(target, part), is_external)


def _key(name: str) -> str:
    return (unquote(name) if "%" in name else name).replace("\\", "/").lstrip("/").lower()


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise damaged("its XML is malformed") from None


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            f"The file unpacks to more than {MAX_UNPACKED_BYTES:,} bytes: it is a zip bomb, "
            "or too large to read. Use another source, or split it."
        )
