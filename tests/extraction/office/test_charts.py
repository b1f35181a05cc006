"""Charts come as tables of their data, each number beside its own label."""

import re
from datetime import date

import pptx
import pytest
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.extraction.office.samples import edited, odf_of, saved, workbook
from web_tools import extract


def rows(content):
    lines = extract(content).markdown.split("\n")
    return [line for line in lines if line.startswith("|") and "---" not in line]


def deck_of(data, kind=XL_CHART_TYPE.LINE):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(kind, 0, 0, 99, 99, data)
    return saved(deck)


def test_a_gap_in_a_series_moves_no_number():
    data = CategoryChartData(number_format="0.00%")
    data.categories = [date(2024, month, 1) for month in (1, 2, 3)]
    data.add_series("Share", [0.0525, None, 0.3])
    assert rows(deck_of(data)) == [
        *("|  | Share |", "| 2024-01-01 | 5.25% |", "| 2024-02-01 |  |", "| 2024-03-01 | 30.00% |")
    ]


def test_a_number_without_a_label_keeps_its_place():
    data = CategoryChartData()
    data.categories = ["North", "Gone", "South"]
    data.add_series("Ships", [1, 2, 3])
    label = rb'<c:pt idx="1">\s*<c:v>Gone</c:v>\s*</c:pt>'
    content = deck_of(data)
    (part,) = set(re.findall(r"ppt/charts/chart\d+.xml", content.decode("latin-1")))
    content = edited(content, {part: lambda xml: re.sub(label, b"", xml)})
    assert rows(content)[1:] == ["| North | 1 |", "|  | 2 |", "| South | 3 |"]


def test_a_label_has_the_name_of_its_group():
    data = CategoryChartData()
    for year in ("2023", "2024"):
        group = data.add_category(year)
        for way in ("In", "Out"):
            group.add_sub_category(way)
    data.add_series("Ships", [1, 2, 3, 4])
    assert rows(deck_of(data))[1:] == [
        *("| 2023 In | 1 |", "| 2023 Out | 2 |", "| 2024 In | 3 |", "| 2024 Out | 4 |")
    ]


def test_each_series_of_a_scatter_chart_keeps_its_own_places():
    data = XyChartData()
    for name, points in {"North": [(1, 7), (1, 8)], "South": [(2.5, 9), (1, 6)]}.items():
        series = data.add_series(name)
        for point in points:
            series.add_data_point(*point)
    assert rows(deck_of(data, XL_CHART_TYPE.XY_SCATTER)) == [
        *("|  | North | South |", "| 1 | 7 | 6 |", "| 1 | 8 |  |", "| 2.5 |  | 9 |")
    ]


@pytest.mark.parametrize(
    ("kind", "body"), [("text", "<t:p>{}</t:p>"), ("presentation", "<d:page>{}</d:page>")]
)
def test_a_chart_in_an_opendocument_file_is_its_table(kind, body):
    cells = "<b:table-row>" + "<b:table-cell><t:p>{}</t:p></b:table-cell>" * 3 + "</b:table-row>"
    head = f"<b:table-header-rows>{cells.format('Port', 'In', 'Out')}</b:table-header-rows>"
    chart = f"<b:table>{head}{cells.format('North', 'NaN', 2)}</b:table>"
    frame = '<d:frame><d:object x:href="./Object 1"/><d:image x:href="a"/></d:frame>'
    content = odf_of(kind, body.format(frame), chart=chart)
    assert rows(content) == ["| Port | In | Out |", "| North |  | 2 |"]
    assert not extract(content).notes


def test_a_chart_on_a_sheet_gives_its_title():
    def fill(sheet, book):
        sheet.write_column("A1", ["Fee", 1])
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Dues!A2:A2"})
        chart.set_title({"name": "Fees rose"})
        sheet.insert_chart("C1", chart)

    assert extract(workbook(fill)).markdown.endswith("| 1 |\n\nChart: Fees rose")


def test_series_that_share_no_places_make_no_table_of_gaps():
    data = XyChartData()
    for number in range(10):
        data.add_series(f"S{number}").add_data_point(number, 7)
    found = rows(deck_of(data, XL_CHART_TYPE.XY_SCATTER))
    assert found[1:] == [f"| S{number}, {number} | 7 |" for number in range(10)]
