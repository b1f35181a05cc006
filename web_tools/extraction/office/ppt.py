"""Presentations of PowerPoint 97 to 2003, laid out as [MS-PPT] says.

anydoc tells neither where a slide starts nor which row a table's cell is in.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from web_tools.extraction.html.write.escaping import escape_line_start
from web_tools.extraction.office.compound import Compound
from web_tools.extraction.office.contents import Contents, comment, inline
from web_tools.extraction.office.package import damaged, encrypted
from web_tools.extraction.office.scripts import LOWER, RAISE, marked
from web_tools.extraction.office.slides import Slide, write_slides
from web_tools.extraction.pipe_table import pipe_table

# Kinds of record, with their names in the specification.
_NOTES_OF = 0x3F1  # NotesAtom
_PAGE_ENTRY = 0x3F3  # SlidePersistAtom
_SHOW = 0x3F9  # SlideShowSlideInfoAtom
_OBJECT = 0xBC1  # ExObjRefAtom
_TEXT_REFERENCE = 0xF9E  # OutlineTextRefAtom
_TEXT_KIND = 0xF9F  # TextHeaderAtom
_WIDE_TEXT = 0xFA0  # TextCharsAtom
_RUNS = 0xFA1  # StyleTextPropAtom
_NARROW_TEXT = 0xFA8  # TextBytesAtom
_STRING = 0xFBA  # CString
_MARGINS = 0xFD9  # HeadersFootersContainer
_PAGE_LIST = 0xFF0  # SlideListWithText
_EDIT = 0xFF5  # UserEditAtom
_TAGS = 0x138B  # BinaryTagDataBlob
_COMMENT = 0x2EE0  # Comment10
_GROUP = 0xF003  # OfficeArtSpgrContainer
_TEXT_BOX = 0xF00D  # OfficeArtClientTextbox
_PLACE_IN_GROUP = 0xF00F  # OfficeArtChildAnchor
_MORE_OPTIONS = 0xF122  # OfficeArtTertiaryFOPT

_SLIDES, _NOTES, _FOOTER = 0, 2, 2
_TITLES, _BODIES = (0, 6), (1, 7, 8)
_IS_TABLE, _IS_HIDDEN, _ENCRYPTED = 0x39F, 4, 0xF3D1C4DF
# For each property that a run may have: the bits that say it is there, and its size.
_PARAGRAPH_SIZES = (
    *((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2)),
    *((0x2000, 2), (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2)),
)
_HAS_TABS, _SIZES_AFTER_TABS = 0x100000, ((0x10000, 2), (0xE0000, 2), (0x200000, 2))
_LETTER_SIZES = (
    (0xFFFF, 2),
    (0x10000, 2),
    (0x200000, 2),
    (0x400000, 2),
    (0x800000, 2),
    (0x20000, 2),
    (0x40000, 4),
)
_HAS_POSITION = 0x80000


class _Record(NamedTuple):
    kind: int
    instance: int
    is_container: bool
    body: memoryview

    def number(self, at: int = 0) -> int:
        return int.from_bytes(self.body[at : at + 4], "little")

    def find(self, kind: int) -> Iterator["_Record"]:
        """The records of one kind within this one, at any depth."""
        for child in _records(self.body) if self.is_container else ():
            if child.kind == kind:
                yield child
            else:
                yield from child.find(kind)


class _Text(NamedTuple):
    kind: int
    lines: list[str]


def read_ppt(file: Compound, contents: Contents) -> None:
    token, last_edit = struct.unpack_from("<12xII", file.read("Current User"))
    if token == _ENCRYPTED:
        raise encrypted()
    document, pages = _index(memoryview(file.read("PowerPoint Document")), last_edit)
    slides = {}
    for identity, page, outline in _pages(document, _SLIDES, pages):
        slides[identity] = _slide(page, outline)
        if any(page.find(_OBJECT)):
            contents.note("objects")
    for _, page, outline in _pages(document, _NOTES, pages):
        for owner in page.find(_NOTES_OF):
            if slide := slides.get(owner.number()):
                slide.speaker_notes = "\n\n".join(map(_block, _shapes(page, outline)))
    contents.margins += [
        str(each.body, "utf-16-le", "replace")
        for page in pages.values()
        for margins in page.find(_MARGINS)
        for each in margins.find(_STRING)
        if each.instance == _FOOTER
    ]
    contents.markdown = write_slides(slides.values())


def _records(data: memoryview) -> Iterator[_Record]:
    at = 0
    while at + 8 <= len(data):
        head, kind, size = struct.unpack_from("<HHI", data, at)
        yield _Record(
            kind, head >> 4, head & 15 == 15 or kind == _TAGS, data[at + 8 : at + 8 + size]
        )
        at += 8 + size


def _index(data: memoryview, at: int) -> tuple[_Record, dict[int, _Record]]:
    """The document's record, and all records by id. Each save may add newer ones at the end."""
    found: dict[int, _Record] = {}
    document = None
    while at:
        edit = next(_records(data[at:]))
        if edit.kind != _EDIT or edit.number(8) >= at:
            raise damaged("its list of edits is broken")
        directory = next(_records(data[edit.number(12) :])).body
        numbers = (number for (number,) in struct.iter_unpack("<I", directory))
        for head in numbers:
            first = head & 0xFFFFF
            for identity, place in zip(range(first, first + (head >> 20)), numbers, strict=False):
                found.setdefault(identity, next(_records(data[place:])))
        document, at = document or edit.number(16), edit.number(8)
    return found[document or 0], found


def _pages(
    document: _Record, kind: int, pages: dict[int, _Record]
) -> Iterator[tuple[int, _Record, list[_Text]]]:
    """The id and record of each slide or page of notes, with the text that is kept in its list."""
    for listing in document.find(_PAGE_LIST):
        entries: list[list[_Record]] = []
        for record in _records(listing.body) if listing.instance == kind else ():
            if record.kind == _PAGE_ENTRY:
                entries.append([])
            entries[-1].append(record)
        for entry, *rest in entries:
            yield entry.number(12), pages[entry.number()], _texts(rest, [])


def _slide(page: _Record, outline: list[_Text]) -> Slide:
    shapes = list(_shapes(page, outline))
    titles = [each for each in shapes if isinstance(each, _Text) and each.kind in _TITLES][:1]
    strings = [
        {each.instance: str(each.body, "utf-16-le", "replace") for each in found.find(_STRING)}
        for found in page.find(_COMMENT)
    ]
    return Slide(
        title=" ".join(titles[0].lines) if titles else "",
        body="\n\n".join(_block(each) for each in shapes if each not in titles),
        is_hidden=any(show.number(10) & _IS_HIDDEN for show in page.find(_SHOW)),
        comments=[comment(each.get(0), each.get(1, "")) for each in strings],
    )


def _shapes(parent: _Record, outline: list[_Text]) -> Iterator[_Text | str]:
    """Each text, and each table's Markdown."""
    for record in _records(parent.body):
        if record.kind == _TEXT_BOX:
            yield from (text for text in _texts(list(_records(record.body)), outline) if text.lines)
        elif record.kind == _GROUP and _is_table(record):
            yield _table(record, outline)
        elif record.is_container:
            yield from _shapes(record, outline)


def _is_table(group: _Record) -> bool:
    return any(
        struct.unpack_from("<H", options.body, 6 * at)[0] & 0x3FFF == _IS_TABLE
        for options in next(_records(group.body)).find(_MORE_OPTIONS)
        for at in range(options.instance)
    )


def _table(group: _Record, outline: list[_Text]) -> str:
    """Its cells are boxes, placed by their corners."""
    rows: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for cell in _records(group.body):
        for place in cell.find(_PLACE_IN_GROUP):
            if text := " ".join(" ".join(_block(each).split()) for each in _shapes(cell, outline)):
                left, top = struct.unpack_from("<ii", place.body)
                rows[top][left] = text
    columns = sorted(set().union(*rows.values()))
    lines = [[rows[top].get(left, "") for left in columns] for top in sorted(rows)]
    return pipe_table(lines) if lines else ""


def _block(shape: _Text | str) -> str:
    if isinstance(shape, str):
        return shape
    lines = map(escape_line_start, shape.lines)
    return "\n".join(f"- {line}" for line in lines) if shape.kind in _BODIES else "\n\n".join(lines)


def _texts(records: list[_Record], outline: list[_Text]) -> list[_Text]:
    texts: list[_Text] = []
    text = ""
    for record in records:
        if record.kind == _TEXT_REFERENCE:
            texts += outline[record.number() : record.number() + 1]
        elif record.kind == _TEXT_KIND:
            texts.append(_Text(record.number(), []))
            text = ""
        elif record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            text = str(
                record.body, "utf-16-le" if record.kind == _WIDE_TEXT else "latin-1", "replace"
            )
            texts[-1].lines[:] = _lines(text)
        elif record.kind == _RUNS and text:
            texts[-1].lines[:] = _lines(_with_scripts_marked(text, record))
    return texts


def _lines(text: str) -> list[str]:
    """A lone `*` stands for a slide's number or date."""
    return [line for each in text.split("\r") if each != "*" and (line := inline(each))]


def _with_scripts_marked(text: str, runs: _Record) -> str:
    units = text.encode("utf-16-le")  # which is what the runs count
    at = covered = 0
    while covered <= len(units) and at < len(runs.body):  # skip the paragraphs' runs
        covered, mask = covered + 2 * runs.number(at), runs.number(at + 6)
        at += 10 + _size(mask, _PARAGRAPH_SIZES)
        at += 2 + 4 * (runs.number(at) & 0xFFFF) if mask & _HAS_TABS else 0
        at += _size(mask, _SIZES_AFTER_TABS)
    pieces, start = [], 0
    while start < len(units) and at < len(runs.body):
        end, mask = start + 2 * runs.number(at), runs.number(at + 4)
        at += 8 + _size(mask, _LETTER_SIZES)
        piece, start = units[start:end].decode("utf-16-le", "replace"), end
        if mask & _HAS_POSITION:
            if height := int.from_bytes(runs.body[at : at + 2], "little", signed=True):
                mark = RAISE if height > 0 else LOWER
                piece = "\r".join(line and marked(mark, line) for line in piece.split("\r"))
            at += 2
        pieces.append(piece)
    return "".join(pieces) + units[start:].decode("utf-16-le", "replace")


def _size(mask: int, sizes: tuple[tuple[int, int], ...]) -> int:
    return sum(size for bits, size in sizes if mask & bits)
