"""Documents of Word 97 to 2003, laid out as [MS-DOC] says.

anydoc reads the text and footnotes, but runs deleted, hidden and raised text together with the
rest. So those are first put right in place, and the other stories are read here.
"""

import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from web_tools.extraction.office.compound import Compound
from web_tools.extraction.office.contents import Contents, comment
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import damaged, encrypted
from web_tools.extraction.office.scripts import RAISE, marked

# Offsets in the file's header, and its flags.
_VERSION, _STORY_LENGTHS, _RUN_PAGES, _PIECES = 0x02, 0x4C, 0xFA, 0x1A2
_WORD_97, _IS_ENCRYPTED, _USES_TABLE_1 = 0xC0, 0x100, 0x200
_PAGE = 512
_IS_NARROW = 0x40000000
# Properties of a run of text.
_DELETED, _INSERTED, _STRUCK = 0x800, 0x801, 0x837
_HIDDEN, _SPECIAL, _POSITION = 0x83C, 0x855, 0x2A48
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
_ON = (1, 0x81)  # for a position, 1 is raised
_UNSEEN_HYPHEN = 0x1F

_FIELD_CODE = re.compile(r"\x13[^\x13-\x15]*+[\x14\x15]")
_STRUCK_TEXT = re.compile(r"(?<!\\)~~(.+?)~~")


class _Piece(NamedTuple):
    """A stretch of the text: where its bytes lie, and how many each character has."""

    start: int
    end: int
    width: int


def read_doc(file: Compound, contents: Contents) -> None:
    stream = bytearray(file.read("WordDocument"))
    version, flags = struct.unpack_from("<H6xH", stream, _VERSION)
    if flags & _IS_ENCRYPTED:
        raise encrypted()
    if version < _WORD_97:
        raise damaged("it is from Word 95 or earlier, or its header is broken")
    table = file.read("1Table" if flags & _USES_TABLE_1 else "0Table")
    pieces = _pieces(_structure(stream, table, _PIECES))
    raised_texts, struck_texts = set(), set()
    for start, end, properties in _runs(stream, _structure(stream, table, _RUN_PAGES)):
        on = {name for name, at in properties.items() if stream[at + 2] in _ON}
        if _DELETED in on or _INSERTED in on:
            contents.note("tracked_changes")
        if _DELETED in on or (_HIDDEN in on and _SPECIAL not in on):
            if _erase(stream, _within(pieces, start, end)) and _DELETED not in on:
                contents.note("hidden_text")
        elif _STRUCK in on:
            struck_texts.add(_text(stream, _within(pieces, start, end)).strip())
        elif _POSITION in on:  # No mark fits into the text, but anydoc reports what is struck.
            raised_texts.add(_text(stream, _within(pieces, start, end)).strip())
            struct.pack_into("<H", stream, properties[_POSITION], _STRUCK)

    def restore(match: re.Match[str]) -> str:
        text = match[1].strip("*")
        is_raised = not struck_texts or (text in raised_texts and text not in struck_texts)
        return marked(RAISE, text) if is_raised else match[0]

    markdown = to_markdown(file.replacing("WordDocument", bytes(stream)), "doc")
    contents.markdown = _STRUCK_TEXT.sub(restore, markdown) if raised_texts else markdown
    _read_other_stories(stream, pieces, contents)


def _structure(stream: bytearray, table: bytes, pointer: int) -> bytes:
    start, length = struct.unpack_from("<II", stream, pointer)
    return table[start : start + length]


def _pieces(data: bytes) -> list[_Piece]:
    at = 0
    while data[at] == 1:  # formatting comes before the list
        at += 3 + int.from_bytes(data[at + 1 : at + 3], "little")
    count = (len(data) - at - 9) // 12
    bounds = struct.unpack_from(f"<{count + 1}I", data, at + 5)
    pieces = []
    for index in range(count):
        (place,) = struct.unpack_from("<2xI", data, at + 9 + 4 * count + 8 * index)
        start, width = ((place - _IS_NARROW) // 2, 1) if place & _IS_NARROW else (place, 2)
        pieces.append(_Piece(start, start + width * (bounds[index + 1] - bounds[index]), width))
    return pieces


def _runs(stream: bytearray, index: bytes) -> Iterator[tuple[int, int, dict[int, int]]]:
    """Where each run of formatted text starts and ends, and where each of its properties is."""
    count = max(len(index) - 4, 0) // 8
    for number in dict.fromkeys(struct.unpack_from(f"<{count}I", index, len(index) - 4 * count)):
        page = number * _PAGE
        runs = stream[page + _PAGE - 1]
        bounds = struct.unpack_from(f"<{runs + 1}I", stream, page)
        for run in range(runs):
            if offset := 2 * stream[page + 4 * (runs + 1) + run]:
                yield bounds[run], bounds[run + 1], _properties(stream, page + offset)


def _properties(stream: bytearray, start: int) -> dict[int, int]:
    at, end, found = start + 1, start + 1 + stream[start], {}
    while at + 3 <= end:
        name = stream[at] | stream[at + 1] << 8
        found[name] = at
        at += 2 + (_OPERAND_BYTES[name >> 13] or 1 + stream[at + 2])
    return found


def _within(pieces: list[_Piece], start: int, end: int) -> list[_Piece]:
    return [
        _Piece(max(start, piece.start), min(end, piece.end), piece.width)
        for piece in pieces
        if piece.start < end and start < piece.end
    ]


def _text(stream: bytearray, pieces: list[_Piece]) -> str:
    return "".join(
        stream[start:end].decode("cp1252" if width == 1 else "utf-16-le", "replace")
        for start, end, width in pieces
    )


def _erase(stream: bytearray, pieces: list[_Piece]) -> bool:
    """Blank letters, but not the marks that end cells. Returns whether there were any."""
    has_letters = False
    for start, end, width in pieces:
        for at in range(start, min(end, len(stream)), width):
            if int.from_bytes(stream[at : at + width], "little") > _UNSEEN_HYPHEN:
                stream[at : at + width] = _UNSEEN_HYPHEN.to_bytes(width, "little")
                has_letters = True
    return has_letters


def _read_other_stories(stream: bytearray, pieces: list[_Piece], contents: Contents) -> None:
    units = _text(stream, pieces).encode("utf-16-le")  # which is what the lengths count
    ends = [0, *accumulate(struct.unpack_from("<8I", stream, _STORY_LENGTHS))]
    _, _, margins, _, comments, _, boxes, margin_boxes = (
        _FIELD_CODE.sub("", units[2 * start : 2 * end].decode("utf-16-le", "replace"))
        .replace(chr(_UNSEEN_HYPHEN), "")
        .replace("\x07", " ")
        for start, end in pairwise(ends)
    )
    contents.margins += (margins + margin_boxes).split("\r")
    contents.comments += [comment(None, each) for each in comments.split("\x05")]
    contents.text_boxes += boxes.split("\r")
