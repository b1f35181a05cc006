"""Office files that must be refused, each with its error and a word of the cause."""

import io
import struct
from functools import cache

import olefile

from tests.extraction.office.samples import edited, sample, workbook, workbook_of, zip_of
from web_tools import TooLargeError, UnreadableError, UnsupportedTypeError

SHEET, DOCUMENT = "xl/worksheets/sheet1.xml", "word/document.xml"


def _with_stream(kind, name, change):
    file = olefile.OleFileIO(buffer := io.BytesIO(sample(kind)))
    file.write_stream(name, change(file.openstream(name).read()))
    return buffer.getvalue()


def _put(at, data):
    return lambda content: content[:at] + data + content[at + len(data) :]


def _stuffed(kind, part, end, filler):
    return edited(sample(kind), {part: lambda xml: xml.replace(end, filler + end, 1)})


def _declaring(content, part, size):
    """A zip whose index gives a false size for `part`."""
    return _put(content.rindex(part.encode()) - 22, struct.pack("<I", size))(content)


def _sparse(cells):
    return workbook(lambda sheet, _: [sheet.write(row, column, 1) for row, column in cells])


@cache
def hostile_files():
    bomb = _stuffed("docx", DOCUMENT, b"</w:body>", b"<w:p/>" * 1_000_000)
    repeated = (
        b'<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        b'table:number-columns-repeated="16000"><text:p>x</text:p></table:table-cell>'
        b"</table:table-row>"
    )
    long_text = {"xl/sharedStrings.xml": lambda xml: xml.replace(b"word", b"word " * 200_000)}
    locked = b"<manifest:encryption-data/>"
    too_large = {
        "a zip bomb": (bomb, "zip bomb"),
        "a vast part": (_declaring(sample("xlsx"), SHEET, 3_000_000_000), "zip bomb"),
        "far corners": (_sparse([(0, 0), (1_048_575, 16_383)]), "sparse.*XFD1048576"),
        "a diagonal": (_sparse((at, at) for at in range(5000)), "sparse"),
        "repeated cells": (_stuffed("ods", "content.xml", b"</table:table>", repeated), "cells"),
        "one text in many cells": (edited(workbook_of([["word"]] * 3000), long_text), "characters"),
        "deep nesting": (
            _stuffed("pptx", "ppt/slides/slide1.xml", b"</p:spTree>", b"<a>" * 999 + b"</a>" * 999),
            "limit",
        ),
    }
    damaged = {
        **{
            f"half of a {kind}": sample(kind)[: len(sample(kind)) // 2]
            for kind in ("docx", "xlsx", "ods", "epub", "doc", "xls", "ppt", "rtf")
        },
        "a bomb that declares little": _declaring(bomb, DOCUMENT, 1000),
        "a cut sheet": edited(sample("xlsx"), {SHEET: lambda xml: xml[: len(xml) // 2]}),
        "a cut text": edited(sample("docx"), {DOCUMENT: lambda xml: xml[: xml.index(b"<w:r>")]}),
        "a cut slide": edited(
            sample("pptx"), {"ppt/slides/slide3.xml": lambda xml: xml[: xml.rindex(b"<a:tr ")]}
        ),
        "rich text cut at a brace": rb"{\rtf1 {One \} two}",
        "a cell with no end": edited(sample("xlsx"), {SHEET: lambda x: x.replace(b"</c>", b"", 1)}),
        "no sheet": edited(sample("xlsx"), {SHEET: None}),
        "no strings": edited(sample("xlsx"), {"xl/sharedStrings.xml": None}),
        "no slide": edited(sample("pptx"), {"ppt/slides/slide2.xml": None}),
        "no text": edited(sample("docx"), {DOCUMENT: None}),
    }
    name = "WordDocument".encode("utf-16-le")
    entry = "EncryptedPackage".encode("utf-16-le").ljust(64, b"\0") + b"\x22\0"
    encrypted = {
        "a locked docx": _put(sample("doc").index(name), entry)(sample("doc")),
        "a locked doc": _with_stream("doc", "WordDocument", _put(11, b"\x13")),
        "a locked xls": _with_stream("xls", "Workbook", _put(20, b"\x2f\0")),
        "a locked ppt": _with_stream("ppt", "Current User", _put(12, b"\xdf\xc4\xd1\xf3")),
        "a locked odt": _stuffed("odt", "META-INF/manifest.xml", b"</manifest:manifest>", locked),
    }
    return {
        **{name: (file, TooLargeError, cause) for name, (file, cause) in too_large.items()},
        **{name: (file, UnreadableError, "is damaged: ") for name, file in damaged.items()},
        **{name: (file, UnreadableError, "encrypted") for name, file in encrypted.items()},
        "an archive": (zip_of({"a.txt": "Words."}), UnsupportedTypeError, "zip archive"),
    }
