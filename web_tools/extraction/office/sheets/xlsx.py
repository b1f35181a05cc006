"""Excel's workbooks. Cells are scanned, not parsed into a tree, which would take gigabytes."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from html import escape, unescape

from web_tools.extraction.office.contents import Contents, inline
from web_tools.extraction.office.package import Package, Xml, damaged, parse, relation_id
from web_tools.extraction.office.scripts import mark_for, marked
from web_tools.extraction.office.sheets.layout import write_sheets
from web_tools.extraction.office.sheets.numbers import BUILT_IN, formatted, general, number_writer
from web_tools.extraction.office.sheets.sheet import Area, Sheet, check_cells, margin_texts

# The usual spellings have groups of their own, for speed. `\Z` keeps a failed search linear.
_CELL = re.compile(
    r'<c(?: r="([A-Z]{1,3})(\d{1,7})")?((?:\s(?:[^<>/]++|/(?!>))*+)?)(?:/>|>'
    r"(?:(<f[^<>]*+>(?:[^<]*+</f>)?)?<v>([^<]++)</v>|<is><t>([^<]*+)</t></is>|(.*?))(?:</c>|\Z))"
    r"|<row(\s[^<>]*+|/?)>",
    re.DOTALL,
)
_NEXT_CELL = re.compile(r"<(?:c|row)[\s>]")
_STRING = re.compile(r"<si>(?:<t>([^<]*+)</t>|(.*?))(?:</si>|\Z)|<si\s*/>", re.DOTALL)
_RUN_PART = re.compile(
    r"<rPh\b.*?(?:</rPh>|\Z)|<vertAlign\s+val=.(\w++)|<t(?:\s[^<>]*+)?>([^<]*+)", re.DOTALL
)
_FORMULA = re.compile(r"<f(?:\s[^<>]*+|/?)>([^<]*+)")
_VALUE = re.compile(r"<v(?:\s[^<>]*+)?>([^<]*+)")
_ATTRIBUTE = re.compile(r"""\s(r|s|t)\s*=\s*["']([^"']*+)""")
_HIDDEN = re.compile(r"""\shidden\s*=\s*["'](?:1|true)""")
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_PREFIX = re.compile(r"<([\w.-]+:)(?:worksheet|sst)\b")
_NOT_MARKUP = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEWER_FUNCTION = re.compile(r"_xl\w+?\.")
_TRUE = ("1", "true")
_MOST_DIGITS = 15

_Read = Callable[[str], str]


def read_xlsx(package: Package, contents: Contents) -> None:
    write_sheets(_Workbook(package, contents).sheets(), contents)


class _Workbook:
    def __init__(self, package: Package, contents: Contents) -> None:
        self._package, self._contents = package, contents
        self._root = package.xml(package.main_part)
        settings = {**_attributes(self._root, "workbookPr"), **_attributes(self._root, "calcPr")}
        self._from_1904 = settings.get("date1904") in _TRUE
        # Programs that cannot calculate ask for this, and store 0 for each formula.
        self._placeholder = "0" if settings.get("fullCalcOnLoad") in _TRUE else None
        self._strings = [
            _plain(plain) if plain else _rich(rich)
            for part in package.related(package.main_part, "sharedStrings")
            for plain, rich in _STRING.findall(self._text(part))
        ]
        self._codes = [
            code
            for part in package.related(package.main_part, "styles")
            for code in _format_codes(package.xml(part))
        ]
        self._reader = cache(self._new_reader)

    def sheets(self) -> Iterator[Sheet]:
        relations = self._package.relations(self._package.main_part)
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            relation = relations.get(relation_id(entry))
            if relation and relation.kind == "worksheet":
                sheet = Sheet(entry.get("name", ""), entry.get("state", "visible") != "visible")
                self._read_sheet(relation.target, sheet)
                yield sheet
            elif not relation and relation_id(entry):
                raise damaged("a sheet is missing")

    def _text(self, part: str) -> str:
        """A part's XML in its plainest spelling."""
        data = self._package.read(part)
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        if "<!" in text:
            text = _NOT_MARKUP.sub(lambda match: escape(match[1] or ""), text)
        if prefix := _PREFIX.search(text, 0, 500):
            text = text.replace(f"<{prefix[1]}", "<").replace(f"</{prefix[1]}", "</")
        return text

    def _read_sheet(self, part: str, sheet: Sheet) -> None:
        text = self._text(part)
        start, end = text.find("<sheetData"), text.rfind("</sheetData")
        if not 0 < start < end:
            start = end = 0
        root = parse((text[:start] + "<sheetData>" * bool(end) + text[end:]).encode(), "utf-8")
        check_cells(text.count("</c>", start, end))
        self._read_cells(_CELL.finditer(text, start, end), sheet)
        sheet.merged = [_area(each.get("ref")) for each in root.iter("{*}mergeCell")]
        if any(each.get("hidden") in _TRUE for each in root.iter("{*}col")):
            sheet.hides_cells = True
        relations = self._package.relations(part)
        for link in root.iter("{*}hyperlink"):
            if relation := relations.get(relation_id(link)):
                fragment = f"#{link.get('location')}" if link.get("location") else ""
                sheet.link(*_position(link.get("ref")), relation.target + fragment)
        self._read_comments(part, sheet)
        self._read_drawings(part, sheet)
        for margin in root.iterfind("{*}headerFooter/*"):
            self._contents.margins += margin_texts(_decoded(margin.text or ""))

    def _read_cells(self, matches: Iterator[re.Match[str]], sheet: Sheet) -> None:
        rows, reader, placeholder = sheet.rows, self._reader, self._placeholder
        row = column = -1
        row_digits = ""
        cells: dict[int, str] = {}
        for match in matches:
            letters, digits, attributes, formula, value, string, other, of_row = match.groups()
            if of_row is not None:
                given = dict(_ATTRIBUTE.findall(of_row)).get("r")
                row, column, row_digits = int(given) - 1 if given else row + 1, -1, ""
                sheet.hides_cells |= "hidden" in of_row and bool(_HIDDEN.search(of_row))
                continue
            if letters:
                column = _column(letters)
                if digits != row_digits:
                    row_digits, row = digits, int(digits) - 1
                    cells = rows[row]
            else:
                given = dict(_ATTRIBUTE.findall(attributes)).get("r")
                row, column = _position(given) if given else (row, column + 1)
                attributes = attributes.replace(given, "", 1) if given else attributes
                row_digits, cells = "", rows[row]
            if other:
                if _NEXT_CELL.search(other):
                    raise damaged("a cell has no end")
                formula, value = other, found[1] if (found := _VALUE.search(other)) else None
                string = None if "<is" not in other else other
            if formula and (not value or value == placeholder):
                text = _unsolved(formula, value, attributes)
                if text is not None:
                    sheet.uncalculated += 1
                    cells[column] = text
                    continue
            if string:
                text = _rich(string) if other else _plain(string)
            else:
                text = value and reader(attributes)(value)
            if text:
                cells[column] = text

    def _new_reader(self, attributes: str) -> _Read:
        """What turns the stored value of a cell with these attributes into its text."""
        found = dict(_ATTRIBUTE.findall(attributes))
        style = int(found.get("s") or 0)
        code = self._codes[style] if style < len(self._codes) else ""
        write = number_writer(code, self._from_1904)
        match found.get("t", "n"):
            case "s":
                return lambda index: self._strings[int(index)]
            case "b":
                return lambda value: "TRUE" if value in _TRUE else "FALSE"
            case "d":
                return partial(_iso_date, number_writer(code))
            case "n":
                return _general if write is general else partial(_number, write)
        return _plain

    def _read_drawings(self, part: str, sheet: Sheet) -> None:
        """A chart's data is in the cells, so only its title is read."""
        package = self._package
        for drawing in package.related(part, "drawing"):
            sheet.text_boxes += map(_paragraphs, package.xml(drawing).iter("{*}txBody"))
            for chart in package.related(drawing, "chart"):
                titles = map(_paragraphs, package.xml(chart).iterfind("{*}chart/{*}title"))
                sheet.text_boxes += [f"Chart: {title}" for title in titles if title]
        if package.related(part, "oleObject") or package.related(part, "package"):
            self._contents.note("objects")

    def _read_comments(self, part: str, sheet: Sheet) -> None:
        for threads in self._package.related(part, "threadedComment"):
            for each in self._package.xml(threads).iter("{*}threadedComment"):
                text = each.findtext("{*}text", "")
                sheet.comments.append((*_position(each.get("ref")), None, text))
        threaded = {(row, column) for row, column, _, _ in sheet.comments}
        for comments in self._package.related(part, "comments"):
            root = self._package.xml(comments)
            authors = {str(at): each.text for at, each in enumerate(root.iter("{*}author"))}
            for each in root.iter("{*}comment"):
                if (at := _position(each.get("ref"))) not in threaded:  # a copy for old programs
                    sheet.comments.append((*at, authors.get(each.get("authorId")), _all_text(each)))


def _attributes(root: Xml, name: str) -> dict[str, str]:
    found = root.find(f"{{*}}{name}")
    return {} if found is None else dict(found.attrib)


def _all_text(element: Xml) -> str:
    return "".join(each.text or " " for each in element.iter("{*}t", "{*}br"))


def _paragraphs(element: Xml) -> str:
    return inline(" ".join(map(_all_text, element.iter("{*}p"))))


def _format_codes(styles: Xml) -> list[str]:
    """The number format of each cell style."""
    codes = BUILT_IN | {
        int(each.get("numFmtId")): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return [codes.get(int(style.get("numFmtId", 0)), "") for style in cell_styles]


def _unsolved(xml: str, value: str | None, attributes: str) -> str | None:
    """A formula that has no stored result. None if it is none, or its result is empty text."""
    formula = _FORMULA.search(xml)
    if not formula or (value == "" and "str" in attributes):
        return None
    return _plain("=" + (_NEWER_FUNCTION.sub("", formula[1]).removeprefix("=") or "(formula)"))


def _decoded(xml: str) -> str:
    text = unescape(xml) if "&" in xml else xml
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _plain(xml: str) -> str:
    return inline(_decoded(xml))


def _rich(xml: str) -> str:
    """Runs of text, without the guides to their pronunciation."""
    pieces, mark = [], ""
    for position, text in _RUN_PART.findall(xml):
        pieces.append(marked(mark, _decoded(text)))
        mark = mark_for(position)
    return inline("".join(pieces))


def _general(value: str) -> str:
    is_plain = len(value) <= _MOST_DIGITS and value.isdigit()
    return value if is_plain else _number(general, value)


def _number(write: Callable[[float], str], value: str) -> str:
    return inline(formatted(write, value))


def _iso_date(write: Callable[[float], str], value: str) -> str:
    """Strict files store a date as text."""
    if write is general or value[4:5] != "-":
        return _plain(value)
    moment = datetime.fromisoformat(value).replace(tzinfo=None)
    return inline(write((moment - datetime(1899, 12, 30)) / timedelta(days=1)))


@cache
def _column(letters: str) -> int:
    return sum((ord(each) - ord("@")) * 26**at for at, each in enumerate(letters[::-1])) - 1


def _position(reference: str) -> tuple[int, int]:
    if not (match := _REFERENCE.match(reference.upper())):
        raise damaged("a cell has no valid address")
    return int(match[2]) - 1, _column(match[1])


def _area(reference: str) -> Area:
    (top, left), (bottom, right) = _position(reference), _position(reference.rpartition(":")[2])
    return Area(range(top, bottom + 1), range(left, right + 1))
