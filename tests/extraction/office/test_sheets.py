"""Workbooks: values as they are shown, each in its own row and column."""

import random
import re
from datetime import date

import pytest
import xlwt

from tests.extraction.office.samples import edited, odf_of, sample, saved, workbook, workbook_of
from web_tools import extract
from web_tools.extraction.office.sheets.numbers import number_writer

SHEET = "xl/worksheets/sheet1.xml"


def lines(content):
    """The sheet's lines, less its heading and the tables' rules."""
    found = extract(content).markdown.removeprefix("## Dues").split("\n")
    return [line for line in found if line and not line.startswith("| ---")]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_reads_the_same_in_each_format(kind):
    page = extract(sample(kind))
    assert page.markdown.split("\n\n") == [
        "## Dues",
        "Harbour dues, 2024",
        "| Region | Zip | Rate | Due | Amount |\n"
        "| --- | --- | --- | --- | --- |\n"
        "| North | 00501 | 5.25% | 01.03.2024 | 1,234.50 € |\n"
        "| North |  |  | Apr-24 | (20.00) |\n"
        "| South \\| Øst | 2 | TRUE |  | 5 x 10^6 |\n"
        "| Total |  |  |  | 1214.5 |",
        "[Source](https://harbour.example/dues)",
        *([] if kind == "xls" else ["Paid yearly"]),
        "### Comments",
        "- on D5 (5.25%): Raised in May",
        "## Workings (hidden)",
        "| Berths |\n| --- |\n| 12 |",
    ]
    assert page.notes.keys() == {"hidden_cells", *["objects"] * (kind == "xls")}
    assert (page.title, page.author) == ("Harbour dues", "Port office")


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("0.00", 2.675, "2.68"),
        ("0", -0.4, "0"),
        ("#,##0.00", 123456789012345, "123,456,789,012,345.00"),
        ("0.0#", 3, "3.0"),
        ("0.00E+00", 99999, "1.00E+05"),
        ("##0.0E+0", 0.0525, "52.5E-3"),
        ("# ?/?", 2.675, "2 2/3"),
        ("# ?/4", -1.5, "-1 2/4"),
        ("000-00-0000", 1234567, "001-23-4567"),
        ("[<=9999999]###-####;(###) ###-####", 5551234567, "(555) 123-4567"),
        ('0.0,,"M"', 1250000, "1.3M"),
        ('[>=1000]0.0,"K";0', -7, "-7"),
        (r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)', -1234.5, "$(1,234.50)"),
        (r'_-* #,##0\ "€"_-;\-* #,##0\ "€"_-;_-* "-"\ "€"_-;_-@_-', 0, "- €"),
        ("[$£-809]#,##0.00", -5, "-£5.00"),
        ('General" kg"', 1.5, "1.5 kg"),
        ('0"%"', 5, "5%"),
        ("0.00;[Red]0.00", -3, "-3.00"),
        ("#,##0;[Red]0.0", -3, "-3.0"),
        ("[Red][<0]0.0;0.0", -3, "-3.0"),
        ('[>=1E+06]0.0,,"M";0', 1234, "1234"),
        ("[hh]:mm", 1 / 24, "01:00"),
        ("[s].00", 1.5 / 86400, "1.50"),
        ('上午/下午h"时"mm"分"', 0.75, "下午6时00分"),
        (";;;", 42, "42"),
        ("[$-409]mmmm\\ d\\,\\ yyyy;@", 45352, "March 1, 2024"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 45352, "2024-03-01"),
        ('yyyy"年"m"月"d"日"', 45352, "2024年3月1日"),
        ("[$-411]ggge\\.m\\.d", 45352, "2024.3.1"),
        ("DD/MM/YYYY HH:MM", 45352.75, "01/03/2024 18:00"),
        ("ddd h:mm AM/PM", 45352.5, "Fri 12:00 PM"),
        ("[h]:mm:ss", 1.5, "36:00:00"),
        ("[h]:mm", -0.25, "-6:00"),
        ("mm:ss.00", 61.25 / 86400, "01:01.25"),
        ("yyyy-mm-dd", 59, "1900-02-28"),
        ("yyyy-mm-dd", -45352, "-45352"),
        ("yyyy-mm-dd", 20240301, "20240301"),
    ],
)
def test_a_number_is_written_as_its_format_says(code, value, shown):
    assert number_writer(code)(value) == shown


def test_any_format_code_writes_something():
    rng = random.Random(0)
    pieces = [*'0#?.,%/;@"\\_* ymdhs8{[]', "E+", "[<1]", "[h]", "General", "AM/PM", "[$€-1]"]
    for _ in range(3000):
        code = "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        for value in (0, -1.5, 45352.1, 1e-300, 1e300):
            assert number_writer(code)(value), code


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize("built_in", [14, 31, 58])
def test_a_date_in_the_readers_own_format_is_iso(from_1904, built_in):
    def fill(sheet, book):
        sheet.write("A1", date(2024, 3, 1), book.add_format({"num_format": built_in}))

    assert lines(workbook(fill, date_1904=from_1904)) == ["| 2024-03-01 |"]


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v></v>", b"<v/>", b""])
def test_a_formula_with_no_result_is_shown_and_never_a_zero(stored):
    content = workbook_of([["Fee", "Twice"], [4, "=A2*2"]])
    page = extract(
        edited(
            content,
            {SHEET: lambda xml: xml.replace(b"<v>0</v></c></row></", stored + b"</c></row></")},
        )
    )
    assert page.markdown.endswith("| 4 | =A2*2 |")
    assert page.notes.keys() == {"uncalculated"}


def test_a_formula_with_no_result_in_an_xls_file_is_no_empty_cell():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Dues")
    sheet.write(0, 0, "Twice")
    sheet.write(1, 0, xlwt.Formula("2*2"))
    page = extract(saved(book))
    assert page.markdown.endswith("| =(formula) |")
    assert page.notes.keys() == {"uncalculated"}


def test_a_calculated_zero_stays():
    changes = {"xl/workbook.xml": lambda xml: xml.replace(b'fullCalcOnLoad="1"', b"")}
    assert lines(edited(workbook_of([["Fee"], ["=1-1"]]), changes)) == ["| Fee |", "| 0 |"]


LAYOUTS = {
    "titles and empty rows": (
        [["# Dues"], [], [None, None, "In euros"], [], ["Port", "Fee"], [], ["North", 1]],
        [],
        [r"\# Dues", "In euros", "| Port | Fee |", "| North | 1 |"],
    ),
    "details above the header": (
        [["Year", 2024], ["Port", "In", "Out"], ["North", 1, 2]],
        [],
        ["| Year | 2024 |", "| Port | In | Out |", "| North | 1 | 2 |"],
    ),
    "a header of two rows": (
        [["Port", 2023, None, 2024], [None, "In", "Out", "In", "Out"], ["North", 1, 2, 3, 4]],
        ["A1:A2", "B1:C1", "D1:E1"],
        ["| Port | 2023 In | 2023 Out | 2024 In | 2024 Out |", "| North | 1 | 2 | 3 | 4 |"],
    ),
    "one group over some columns": (
        [[None, "Ships"], ["Port", "In", "Out"], ["North", 1, 2]],
        ["B1:C1"],
        ["| Port | Ships In | Ships Out |", "| North | 1 | 2 |"],
    ),
    "a merged amount is not repeated": (
        [["Port", "Fee", "Tax"], ["North", 100], ["South", None, None], ["East", 7]],
        ["B2:B3", "B4:C4"],
        ["| Port | Fee | Tax |", "| North | 100 |  |", "| South |  |  |", "| East | 7 |  |"],
    ),
    "two tables": (
        [["Port", "Fee"], ["North", 1], [], ["Staff"], ["Role", "Count", "Pay"], ["Pilot", 2, 3]],
        [],
        ["| Port | Fee |", "| North | 1 |", "Staff", "| Role | Count | Pay |", "| Pilot | 2 | 3 |"],
    ),
    "a gap and a row with no figures": (
        [["Port", "Fee"], ["North", 1], [], ["East", "closed"], ["South", 2]],
        [],
        ["| Port | Fee |", "| North | 1 |", "| East | closed |", "| South | 2 |"],
    ),
    "a lone total stays in its column": (
        [[None, 3], ["Port", "Fee"], ["North", 1], [], [None, 3]],
        [],
        ["|  |  |", "|  | 3 |", "| Port | Fee |", "| North | 1 |", "|  | 3 |"],
    ),
    "a number among the names": (
        [["Port", "18-64", "65+"], ["North", 1, 2]],
        [],
        ["| Port | 18-64 | 65+ |", "| North | 1 | 2 |"],
    ),
    "a merged year, and an amount like one": (
        [["Year", "Port", "Fee"], [2024, "North", 2000], [None, "South"]],
        ["A2:A3", "C2:C3"],
        ["| Year | Port | Fee |", "| 2024 | North | 2000 |", "| 2024 | South |  |"],
    ),
    "a merged name over rows of text": (
        [["Name", "Address"], ["Ann", "Pier", "Oslo"], ["Bob", "Quay", "Rome"]],
        ["B1:C1"],
        ["| Name | Address | Address |", "| Ann | Pier | Oslo |", "| Bob | Quay | Rome |"],
    ),
    "a header of three rows": (
        [["Port", "Ships"], [None, "In", None, "Out"], [None, *"abab"], ["North", 1, 2, 3, 4]],
        ["A1:A3", "B1:E1", "B2:C2", "D2:E2"],
        [
            "| Port | Ships In a | Ships In b | Ships Out a | Ships Out b |",
            "| North | 1 | 2 | 3 | 4 |",
        ],
    ),
    "numbers as the names in a group": (
        [["Port", "Age"], [None, 10, 20], ["North", 1, 2]],
        ["A1:A2", "B1:C1"],
        ["| Port | Age 10 | Age 20 |", "| North | 1 | 2 |"],
    ),
    "groups that are not merged": (
        [[None, 2023, None, 2024], ["Port", "In", "Out", "In", "Out"], ["North", 1, 2, 3, 4]],
        [],
        ["| Port | 2023 In | 2023 Out | 2024 In | 2024 Out |", "| North | 1 | 2 | 3 | 4 |"],
    ),
    "a title with its unit in the far corner": (
        [["Dues", None, "in euros"], ["Port", "In", "Out"], ["North", 1, 2]],
        [],
        ["| Dues | in euros |", "| Port | In | Out |", "| North | 1 | 2 |"],
    ),
    "a header of one name": (
        [[None, "Fee"], ["North", 1], ["South", 2]],
        [],
        ["|  | Fee |", "| North | 1 |", "| South | 2 |"],
    ),
    "tables side by side": (
        [["Port", "Fee", None, "Role", "Count"], ["North", 1, None, "Pilot", 2]],
        [],
        ["| Port | Fee |  | Role | Count |", "| North | 1 |  | Pilot | 2 |"],
    ),
    "two tables of text": (
        [["Name", "Role"], ["Ann", "Pilot"], [], ["Ships"], [*"abc"], [*"def"]],
        [],
        ["| Name | Role |", "| Ann | Pilot |", "Ships", "| a | b | c |", "| d | e | f |"],
    ),
    "a section's name over a column that has none": (
        [[None, "Port", "Fee"], ["Large"], [1, "North", 5]],
        [],
        ["|  | Port | Fee |", "| Large |  |  |", "| 1 | North | 5 |"],
    ),
    "no header": ([["North", 1], ["South", 2]], [], ["|  |  |", "| North | 1 |", "| South | 2 |"]),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_sheet_as_people_lay_it_out(name):
    rows, merged, expected = LAYOUTS[name]
    assert lines(workbook_of(rows, merged)) == expected


@pytest.mark.parametrize(("pair", "tables"), [((1950, 2010), 1), ((2023, 2024), 2)])
def test_amounts_that_look_like_years_head_no_table(pair, tables):
    rows = [["Port", "In", "Out"], ["North", 1, 2], [], ["East", *pair], ["South", 5, 6]]
    assert extract(workbook_of(rows)).markdown.count("\n| ---") == tables


@pytest.mark.parametrize("seed", range(40))
def test_no_number_is_lost_repeated_or_moved(seed):
    rng = random.Random(seed)
    pick = lambda row, column: rng.choice([None, None, "word", 1000_00 + 100 * row + column])  # noqa: E731
    rows = [[pick(r, c) for c in range(5)] if rng.random() < 0.8 else [] for r in range(12)]
    merged = [f"{a}{r}:{b}{r + rng.randint(0, 1)}" for a, b, r in (("A", "B", 1), ("C", "E", 5))]
    found = []
    for block in extract(workbook_of(rows, merged)).markdown.split("\n\n"):
        places = {
            (int(cell), at, column)
            for at, line in enumerate(block.split("\n"))
            for column, cell in enumerate(line.split("|"))
            if cell.strip().isdigit()
        }
        for a, a_row, a_column in places:
            for b, b_row, b_column in places:
                assert (a // 100 == b // 100, a % 100 == b % 100) == (
                    a_row == b_row,
                    a_column == b_column,
                )
        found += [number for number, _, _ in places]
    assert sorted(found) == [cell for row in rows for cell in row if isinstance(cell, int)]


def _prefixed(xml):
    return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")


SPELLINGS = {
    "a prefix": _prefixed,
    "no addresses": lambda xml: re.sub(rb' r="\w+"', b"", xml),
    "other order": lambda xml: re.sub(rb'<c (r="\w+") (t="s")', rb"<c \2 \1", xml),
    "a namespace on each": lambda xml: xml.replace(b"<c ", b'<c xmlns:a="http://a.example/" '),
    "single quotes": lambda xml: xml.replace(b'"', b"'"),
    "indented": lambda xml: xml.replace(b"><", b">\r\n  <"),
    "CDATA": lambda xml: re.sub(rb"<(t|v)>(\w+)<", rb"<!-- <c> --><\1><![CDATA[\2]]><", xml),
    "UTF-16": lambda xml: xml.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_any_spelling_of_the_xml_reads_the_same(name):
    content = workbook_of([["Port", "R&D\nfee"], ["North", 1.5], [" South", False]])
    changed = edited(content, dict.fromkeys([SHEET, "xl/sharedStrings.xml"], SPELLINGS[name]))
    assert lines(changed) == ["| Port | R&D fee |", "| North | 1.5 |", "| South | FALSE |"]


def test_a_sheet_of_100_000_rows_is_read_whole():
    row = '<row><c t="inlineStr"><is><t>Ship {0}</t></is></c><c><v>{0}</v></c></row>'
    rows = "".join(map(row.format, range(100_000))).encode()
    changes = {SHEET: lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>")}
    page = extract(edited(workbook_of([["Name", "Number"]]), changes))
    assert page.markdown.split("\n")[4:] == [f"| Ship {n} | {n} |" for n in range(100_000)]


def test_a_stray_cell_far_away_costs_nothing():
    def fill(sheet, book):
        sheet.write_row("A1", ["Port", "Fee"])
        sheet.write("B1048576", 7)

    assert lines(workbook(fill)) == ["| Port | Fee |", "|  | 7 |"]


def test_an_ods_that_stores_only_values_shows_them_in_their_formats():
    def without_texts(xml):
        xml, count = re.subn(
            rb'(office:(?:\w+-)?value="[^<>]*>)<text:p>[^<T]*</text:p>', rb"\1", xml
        )
        assert count > 6
        return xml

    assert lines(edited(sample("ods"), {"content.xml": without_texts}))[2:6] == [
        "| North | 00501 | 5.25% | 2024-03-01 | 1,234.50 € |",
        "| North |  |  | 2024-04-01 | (20.00) |",
        "| South \\| Øst | 2 | TRUE |  | 5 x 10^6 |",
        "| Total |  |  |  | 1214.5 |",
    ]


@pytest.mark.parametrize(
    ("attributes", "shown"),
    [
        ('o:value-type="percentage" o:value="0.0525"', "5.25%"),
        ('o:value-type="currency" o:currency="EUR" o:value="-12.5"', "-12.5 EUR"),
        ('o:value-type="float" o:value="0.30000000000000004"', "0.3"),
        ('o:value-type="float" o:value="4111111111111111"', "4111111111111111"),
        ('o:value-type="time" o:time-value="PT13H5M00S"', "13:05:00"),
        ('o:value-type="date" o:date-value="2024-03-01T09:30:00"', "2024-03-01 09:30:00"),
        ('o:value-type="boolean" o:boolean-value="false"', "FALSE"),
    ],
)
def test_an_ods_value_with_no_style_is_shown_by_its_type(attributes, shown):
    row = f"<b:table-row><b:table-cell {attributes}/></b:table-row>"
    file = odf_of("spreadsheet", f"<b:table>{row}</b:table>")
    assert lines(file)[-1].strip("| \\") == shown


def digits(more="", inner=""):
    return f'<n:number n:decimal-places="1" {more}>{inner}</n:number>'


def case(test):
    return f'<s:map s:condition="value(){test}" s:apply-style-name="other"/>'


@pytest.mark.parametrize(
    ("own", "other", "value", "shown"),
    [
        (digits() + case("&lt;0"), digits(), -5, "-5.0"),
        (digits() + case("&lt;0"), f"<n:text>(</n:text>{digits()}<n:text>)</n:text>", -5, "(5.0)"),
        ("<n:text>-</n:text>" + digits() + case("&gt;0"), digits(), -5, "-5.0"),
        (digits() + case("&gt;=1E+06"), digits('n:display-factor="1000000"'), 1234, "1234.0"),
        (digits('n:display-factor="10000"'), "", 25000, "2.5"),
        ('<n:number n:display-factor="1000"/><n:text>k</n:text>', "", 15000, "15k"),
        (digits() + '<n:text>"</n:text>', "", 5, '5.0"'),
        ("<n:boolean/>", "", -1, "TRUE"),
        (digits(inner='<n:embedded-text n:position="-3"> </n:embedded-text>'), "", 5, "5.0"),
    ],
    ids=["red", "brackets", "minus", "millions", "factor", "k", "inches", "true", "in decimals"],
)
def test_the_format_of_an_ods_value_keeps_its_size_and_sign(own, other, value, shown):
    names = 'xmlns:n="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"'
    styles = "".join(
        f'<n:number-style {names} s:name="{name}">{parts}</n:number-style>'
        for name, parts in (("other", other), ("own", own))
    )
    styles += '<s:style s:name="cell" s:family="table-cell" s:data-style-name="own"/>'
    row = f'<b:table-row><b:table-cell b:style-name="cell" o:value="{value}"/></b:table-row>'
    file = odf_of("spreadsheet", f"<b:table>{row}</b:table>", styles)
    assert lines(file)[-1].strip("| \\") == shown
