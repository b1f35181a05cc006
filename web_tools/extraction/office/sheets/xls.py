"""Workbooks of Excel 95 to 2003."""

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import xlrd

from web_tools.extraction.office.compound import Compound
from web_tools.extraction.office.contents import Contents, inline
from web_tools.extraction.office.package import damaged, encrypted
from web_tools.extraction.office.scripts import LOWER, RAISE, marked
from web_tools.extraction.office.sheets.layout import write_sheets
from web_tools.extraction.office.sheets.numbers import BUILT_IN, Writer, number_writer
from web_tools.extraction.office.sheets.sheet import Area, Sheet, margin_texts

_MARKS = {1: RAISE, 2: LOWER}
_HEAD = 200
# xlwt stores empty text as the result of every formula. Only its user name tells it apart.
_USER_OF_XLWT = b"\x5c\x00\x70\x00None "
# A text object's record, and the one with its text. xlrd reads only those of comments.
_TEXT_OBJECT = re.compile(rb"\xb6\x01\x12\x00.{18}\x3c\x00", re.DOTALL)
# The record of a header or footer: its size, the length of its text, and whether that is UTF-16.
_MARGIN = re.compile(rb"&(?<=[\x14\x15]\0(.[\0-\2].\0[\0\1])&)", re.DOTALL)


def read_xls(file: Compound, contents: Contents) -> None:
    stream = file.read("Workbook" if file.has("Workbook") else "Book")
    try:
        book = xlrd.open_workbook(
            file_contents=stream,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
    except xlrd.XLRDError as error:
        raise encrypted() if "encrypted" in str(error) else damaged("it has a bad record") from None
    sheets = list(_sheets(book, is_calculated=_USER_OF_XLWT not in stream[:_HEAD]))
    if len(_TEXT_OBJECT.findall(stream)) > sum(len(sheet.comments) for sheet in sheets):
        contents.note("objects")
    contents.margins += _margins(stream)
    write_sheets(sheets, contents)


def _margins(stream: bytes) -> Iterator[str]:
    """xlrd skips these."""
    for match in _MARGIN.finditer(stream):
        size, length, is_wide = struct.unpack("<HH?", match[1])
        if size == 3 + (length << is_wide):
            data = stream[match.end(1) : match.start(1) + 2 + size]
            yield from margin_texts(data.decode("utf-16-le" if is_wide else "latin-1", "replace"))


def _sheets(book: Any, *, is_calculated: bool) -> Iterator[Sheet]:
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    # Under these numbers, xlrd has American forms. The file may name its own currency.
    codes |= {key: code for key, code in BUILT_IN.items() if key > 8 and not 41 <= key <= 44}
    writers = [number_writer(codes.get(xf.format_key, ""), book.datemode) for xf in book.xf_list]
    for index in range(book.nsheets):
        source = book.sheet_by_index(index)
        lines = (*source.rowinfo_map.values(), *source.colinfo_map.values())
        sheet = Sheet(source.name, bool(source.visibility), any(each.hidden for each in lines))
        _read_cells(source, writers, sheet, is_calculated=is_calculated)
        for (row, column), runs in source.rich_text_runlist_map.items():
            if text := _rich(source.cell_value(row, column), runs, book.font_list):
                sheet.rows[row][column] = text
        sheet.merged = [Area(range(*each[:2]), range(*each[2:])) for each in source.merged_cells]
        for (row, column), link in source.hyperlink_map.items():
            if link.type == "url":
                fragment = f"#{link.textmark}" if link.textmark else ""
                sheet.link(row, column, link.url_or_path + fragment)
        for (row, column), note in source.cell_note_map.items():
            sheet.comments.append((row, column, note.author, note.text))
        book.unload_sheet(index)
        yield sheet


def _read_cells(source: Any, writers: list[Writer], sheet: Sheet, *, is_calculated: bool) -> None:
    for row in range(source.nrows):
        cells = sheet.rows[row]
        values = zip(source.row_types(row), source.row_values(row), strict=True)
        for column, (kind, value) in enumerate(values):
            if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                value = writers[source.cell_xf_index(row, column)](value)
            elif kind == xlrd.XL_CELL_BOOLEAN:
                value = "TRUE" if value else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#N/A")
            elif not (is_calculated or value) and kind == xlrd.XL_CELL_TEXT:
                value = "=(formula)"
                sheet.uncalculated += 1
            if value and (text := inline(value)):
                cells[column] = text


def _rich(text: str, runs: list[tuple[int, int]], fonts: list[Any]) -> str:
    pieces, end = [], len(text)
    for start, font in reversed(runs):
        mark = _MARKS.get(fonts[font].escapement, "") if font < len(fonts) else ""
        pieces.append(marked(mark, text[start:end]))
        end = start
    return inline(text[:end] + "".join(reversed(pieces)))
