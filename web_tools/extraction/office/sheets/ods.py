"""OpenDocument workbooks, which mostly store each cell's text as shown. Read a row at a time."""

from collections.abc import Iterator

from web_tools.extraction.office.contents import Contents, inline
from web_tools.extraction.office.odf import (
    DRAW,
    OFFICE,
    STYLE,
    TABLE,
    TEXT,
    XLINK,
    Styles,
    paragraphs_text,
    read_comment,
)
from web_tools.extraction.office.package import Package, Xml, remove
from web_tools.extraction.office.sheets.layout import write_sheets
from web_tools.extraction.office.sheets.ods_values import NUMBER_STYLES, Formats
from web_tools.extraction.office.sheets.sheet import Area, Sheet, check_cells

_TABLE, _ROW, _COLUMN = TABLE + "table", TABLE + "table-row", TABLE + "table-column"
_STYLE, _SHAPES, _PARAGRAPH = STYLE + "style", TABLE + "shapes", TEXT + "p"
_REPEATS = TABLE + "number-columns-repeated"
_DEFAULT_STYLE = TABLE + "default-cell-style-name"
_SPANS = (TABLE + "number-rows-spanned", TABLE + "number-columns-spanned")
# What a printed header fills in. The file holds only stand-ins, such as `???`.
_FIELDS = [
    TEXT + name
    for name in ("sheet-name", "title", "file-name", "date", "time", "page-number", "page-count")
]
_PARTS = (_STYLE, *NUMBER_STYLES, _COLUMN, _ROW, _SHAPES, _TABLE)
_MOST_COLUMNS = 16_384


def read_ods(package: Package, contents: Contents) -> None:
    shared = [package.xml("styles.xml")] if package.has("styles.xml") else []
    write_sheets(_Workbook(contents, shared).sheets(package), contents)
    for styles in shared:
        for paragraph in styles.iterfind(f".//{STYLE}master-page//{_PARAGRAPH}"):
            for field in list(paragraph.iter(*_FIELDS)):
                remove(field)
            contents.margins.append(paragraphs_text([paragraph]))


class _Workbook:
    def __init__(self, contents: Contents, shared_styles: list[Xml]) -> None:
        self._contents = contents
        self._styles, self._formats = Styles(), Formats()
        for styles in shared_styles:
            for style in styles.iter(_STYLE, *NUMBER_STYLES):
                self._formats.add(style)
        self._column_styles: list[str] = []
        self._cells = 0

    def sheets(self, package: Package) -> Iterator[Sheet]:
        sheet, row = Sheet(""), 0
        for element in package.elements("content.xml", _PARTS):
            if element.tag == _STYLE or element.tag in NUMBER_STYLES:
                self._styles.add(element)
                self._formats.add(element)
            elif element.tag == _SHAPES:
                for shape in element:
                    self._read_shape(shape, sheet)
            elif element.tag == _TABLE:
                # Those with a source are the cached data of links to other files.
                if not element.get(TABLE + "name", "").startswith("'file:"):
                    sheet.name = element.get(TABLE + "name", "")
                    sheet.is_hidden = element.get(TABLE + "style-name") in self._styles.hidden
                    yield sheet
                sheet, row, self._column_styles = Sheet(""), 0, []
            else:
                sheet.hides_cells |= element.get(TABLE + "visibility", "visible") != "visible"
                if element.tag == _ROW:
                    row += self._read_row(element, row, sheet)
                else:
                    room = _MOST_COLUMNS - len(self._column_styles)
                    count = min(int(element.get(_REPEATS, 1)), room)
                    self._column_styles += [element.get(_DEFAULT_STYLE, "")] * count
            element.clear()

    def _read_row(self, element: Xml, row: int, sheet: Sheet) -> int:
        """Returns how many rows it stands for."""
        cells, column = sheet.rows[row], 0
        for cell in element:
            attributes = dict(cell.items())
            repeats = int(attributes.get(_REPEATS, 1))
            if len(cell) == 1 and (only := cell[0]).tag == _PARAGRAPH and not len(only):
                text = inline(only.text or "")
            else:
                text = self._read_cell(cell, row, column, sheet) if attributes or len(cell) else ""
            if text:
                self._count(repeats)
                for at in range(column, column + repeats):
                    cells[at] = text
                if _SPANS[0] in attributes or _SPANS[1] in attributes:
                    down, across = (int(attributes.get(name, 1)) for name in _SPANS)
                    sheet.merged.append(
                        Area(range(row, row + down), range(column, column + across))
                    )
            column += repeats
        repeats = int(element.get(TABLE + "number-rows-repeated", 1))
        if cells and repeats > 1:
            self._count(len(cells) * (repeats - 1))
            sheet.rows.update((row + at, dict(cells)) for at in range(1, repeats))
        return repeats

    def _read_cell(self, cell: Xml, row: int, column: int, sheet: Sheet) -> str:
        for child in cell:
            if child.tag == OFFICE + "annotation":
                sheet.comments.append((row, column, *read_comment(child)))
            elif str(child.tag).startswith(DRAW):
                self._read_shape(child, sheet)
        paragraphs = cell.findall(_PARAGRAPH)
        for paragraph in paragraphs:
            self._styles.mark(paragraph)
        if text := inline(paragraphs_text(paragraphs)):
            if (link := cell.find(f"{_PARAGRAPH}/{TEXT}a")) is not None:
                sheet.rows[row][column] = text
                sheet.link(row, column, link.get(XLINK + "href", ""))
            return sheet.cell(row, column) or text
        style = cell.get(TABLE + "style-name") or cell.getparent().get(_DEFAULT_STYLE)
        style = style or "".join(self._column_styles[column : column + 1])
        if value := self._formats.text(cell, style):
            return inline(value)
        if not paragraphs and (formula := cell.get(TABLE + "formula")):
            sheet.uncalculated += 1
            return inline("=" + formula.partition("=")[2])
        return ""

    def _read_shape(self, shape: Xml, sheet: Sheet) -> None:
        sheet.text_boxes.append(inline(paragraphs_text(shape.iter(_PARAGRAPH))))
        if shape.find(DRAW + "object-ole") is not None:
            self._contents.note("objects")

    def _count(self, cells: int) -> None:
        self._cells += max(cells, 0)
        check_cells(self._cells)
