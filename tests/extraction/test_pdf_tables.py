import io
import re

import pytest
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

from tests.extraction.pdf_tables import STYLES, random_table, rows_of
from tests.extraction.pdfs import column, drawn
from tests.shared import SHARED, needs_shared
from web_tools import extract


def placed(rows, xs):
    return [
        (x, 700 - 14 * at, cell)
        for at, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
    ]


def built(rows, *style):
    SimpleDocTemplate(file := io.BytesIO()).build([Table(rows, style=style)])
    return file.getvalue()


@pytest.mark.parametrize("style", STYLES)
def test_every_cell_is_in_its_row_and_column(style):
    for seed in range(6):
        file, header, body = random_table(seed, style)
        rows = rows_of(extract(file).markdown)
        assert [row[1:] for row in rows[: len(header)]] == [row[1:] for row in header]
        assert rows[len(header) :] == body


@pytest.mark.parametrize("turn", [0, 90])
def test_an_empty_cell_stays_empty(turn):
    rows = [["Date", "Paid in", "Paid out"], ["1 May", "500", ""], ["2 May", "", "200"]]
    page = [(x, y - 200, text) for x, y, text in placed(rows, (170, 270, 370))]
    assert rows_of(extract(drawn(page, turn=turn)).markdown) == rows


def test_currency_signs_and_dot_leaders_make_no_columns():
    rows = [
        ["", "", "2023", "", "2022"],
        ["Cash " + "." * 50, "$", "1,200", "$", "900"],
        ["Loans " + "." * 48, "", "(310)", "", "45"],
        ["Total " + "." * 50, "$", "890", "$", "945"],
    ]
    assert rows_of(extract(drawn(placed(rows, (60, 250, 275, 330, 355)))).markdown) == [
        ["", "2023", "2022"],
        ["Cash", "$ 1,200", "$ 900"],
        ["Loans", "(310)", "45"],
        ["Total", "$ 890", "$ 945"],
    ]


def test_a_label_beside_several_rows_is_in_each_and_a_number_in_one():
    rows = [["Port", "Quay", "Ships", "Staff"], ["Hull", "North", "4", "9"], ["", "South", "7", ""]]
    file = built(rows, *STYLES["grid"], ("SPAN", (0, 1), (0, 2)), ("SPAN", (3, 1), (3, 2)))
    markdown = extract(file).markdown
    assert [row[:3] for row in rows_of(markdown)[1:]] == [
        ["Hull", "North", "4"],
        ["Hull", "South", "7"],
    ]
    assert markdown.count("9") == 1


def test_a_doubtful_table_comes_as_it_is_printed():
    rows = [["Port", "In", "Out"], ["Hull", "1,500", "2,700"], ["Leith", "1,100", "3,300"]]
    page = [*placed(rows, (60, 160, 220)), (60, 658, "Both"), (178, 658, "1,234,567,890")]
    _, text, _ = extract(drawn(page)).markdown.split("```")
    lines = text.strip().splitlines()
    assert [line.split() for line in lines] == [*rows, ["Both", "1,234,567,890"]]
    assert (
        lines[0].index("In") == lines[1].index("1,5") < lines[3].index("1,") < lines[0].index("Out")
    )


def test_a_table_in_one_column_takes_nothing_from_the_other():
    rows = [["Port", "In", "Out"], *([f"Quay {n}", f"{n}1", f"{n}2"] for n in range(1, 6))]
    prose = [f"and the tide rose against the harbour wall {n} times" for n in range(12)]
    markdown = extract(drawn(placed(rows, (60, 160, 220)) + column(prose, 310, 700))).markdown
    assert rows_of(markdown) == rows
    assert " ".join(prose) in markdown


def test_tiers_of_names_and_a_label_that_breaks_the_vertical_rules():
    rows = [
        ["", "Ships", "", "", ""],
        ["", "North", "", "South", ""],
        ["Port", "In", "Out", "In", "Out"],
        ["Hull", "10", "20", "30", "40"],
        ["Smaller ports", "", "", "", ""],
        ["Leith", "1", "2", "3", "4"],
    ]
    spans = [((1, 0), (4, 0)), ((1, 1), (2, 1)), ((3, 1), (4, 1)), ((0, 4), (4, 4))]
    file = built(rows, *STYLES["grid"], *(("SPAN", *span) for span in spans))
    assert rows_of(extract(file).markdown) == [
        ["", *["Ships"] * 4],
        ["", "North", "North", "South", "South"],
        *rows[2:],
    ]


def test_rising_numbers_under_a_name_are_a_table_and_not_a_contents_page():
    rows = [["Age", "Count"], ["Under five", "12"], ["Five to nine", "40"], ["Older", "133"]]
    assert rows_of(extract(drawn(placed(rows, (60, 260)))).markdown) == rows


def test_a_numbered_list_is_no_table():
    rows = [[f"{n}.", text] for n, text in enumerate(["Open it", "Wait", "Shut it", "Leave"], 1)]
    markdown = extract(drawn(placed(rows, (60, 90)))).markdown
    assert re.findall(r"\d\. .*", markdown) == [" ".join(row) for row in rows]


@needs_shared
@pytest.mark.parametrize(
    ("name", "start", "end"),
    [("188", "Qwen 72B", "70.43"), ("188", "Mistral 7B", "37.83"), ("189", "DPO v3", "62.32")],
)
def test_scores_stay_beside_their_model_in_a_real_paper(name, start, end):
    [file] = SHARED.glob(f"pdf/pdfs/*{name}.pdf")
    assert (start, end) in [
        (row[0], row[-1]) for row in rows_of(extract(file.read_bytes()).markdown)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Port;Founded;Listed/Hull;1950;1982/Leith;1971;1999/Dover;2003;2015/Cork;1890;1921",
        "Plan;Free;Pro;Team/Export;;x;x/Sharing;;;x/Search;x;x;x/Seats;1;1;10",
        "Part;Mass;Size/Bolt;12 g;40 mm/Nut;3 g;5 mm/Total;15;45/Spare;2;3/Left;13;42",
    ],
)
def test_the_rule_over_a_total_does_not_end_the_header(text):
    rows = [row.split(";") for row in text.split("/")]
    at = 3 if "Total" in text else -1
    file = built(rows, ("LINEABOVE", (0, at), (-1, at), 0.5, "black"))
    assert rows_of(extract(file).markdown) == rows


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_wrapped_cell_stays_in_its_row_wherever_its_label_stands(align):
    rows = [
        ["Option", "Default", "Meaning"],
        ["retries", "3", "How many times a failed\nrequest is sent once again\nbefore giving up"],
        ["timeout", "30", "Seconds to wait"],
        ["port", "80", "Where the proxy listens for\nall of the requests"],
        ["depth", "2", "Links to follow"],
    ]
    file = built(rows, ("VALIGN", (0, 0), (-1, -1), align))
    assert rows_of(extract(file).markdown) == [[c.replace("\n", " ") for c in r] for r in rows]


def test_numbered_formulas_in_prose_are_no_table():
    lines = [
        ("The tide is the sum of two waves:", ""),
        ("h = a + b", "(1)"),
        ("The first follows the moon:", ""),
        ("a = m cos t", "(2)"),
        ("The second is smaller.", ""),
        ("It follows the sun:", ""),
        ("b = s cos u", "(3)"),
        ("Both are in metres.", ""),
    ]
    markdown = extract(drawn(placed(lines, (60, 500)))).markdown
    assert not rows_of(markdown)
    assert "a = m cos t | (2)" in markdown


def test_a_leader_of_single_dots_makes_no_columns():
    rows = [["Port", "In", "Out"], ["Hull", "10", "."], ["Leith", ".", "40"], ["Cork", "5", "6"]]
    dots = [
        (x, 700 - 14 * at, ".", 10, "Courier" if x % 2 else "Helvetica")
        for at in (1, 2, 3)
        for x in range(87, 230, 9)
    ]
    assert rows_of(extract(drawn(placed(rows, (60, 260, 320)) + dots)).markdown) == rows


def test_a_subheading_is_not_the_end_of_the_cell_above():
    rows = [
        ["ls", "List files"],
        ["cp", "Copy"],
        ["rm", "Remove"],
        ["ip", "Route"],
        ["ssh", "Log in"],
    ]
    page = Canvas(file := io.BytesIO())
    page.grid([50, 150, 300], [712, 692, 672, 612, 592, 572])
    for y, (name, text) in zip((698, 678, 658, 598, 578), rows, strict=True):
        page.drawString(60, y, name)
        page.drawString(160, y, text)
    page.setFont("Helvetica-Bold", 12)
    page.drawString(160, 618, "The Network")
    page.save()
    assert ["rm", "Remove"] in rows_of(extract(file.getvalue()).markdown)


def test_a_frame_with_one_inner_rule_does_not_join_columns_of_text():
    rows = [
        ["Port", "Coast", "Cargo"],
        ["Hull", "East", "Timber"],
        ["Leith", "North", "Grain"],
        ["Dover", "South", "Lorries"],
        ["All were surveyed in May", "", ""],
    ]
    lines = [
        ("BOX", (0, 0), (-1, -1)),
        ("LINEBELOW", (0, 0), (-1, -1)),
        ("LINEAFTER", (1, 0), (1, -1)),
    ]
    style = [(*line, 0.5, "black") for line in lines]
    SimpleDocTemplate(file := io.BytesIO()).build([Table(rows, 80, style=style)])
    assert rows_of(extract(file.getvalue()).markdown)[:4] == rows[:4]


def tables_by_page(file):
    return [rows_of(text) for text in extract(file).markdown.split("<!-- page")[1:]]


@pytest.mark.parametrize("is_repeated", [False, True])
@pytest.mark.parametrize("has_numbers", [False, True])
@pytest.mark.parametrize("style", [STYLES["grid"], []])
def test_a_table_has_its_header_on_every_page(style, has_numbers, is_repeated):
    header = ["Port", "Ships", "Cargo"]
    body = [[f"Quay {n}", f"{n},500" if has_numbers else "Few", "Timber"] for n in range(1, 90)]
    bold = [] if has_numbers else [("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
    table = Table([header, *body], 90, style=[*style, *bold], repeatRows=int(is_repeated))

    def foot(canvas, document):
        canvas.drawString(280, 30, f"Dues, page {document.page}")

    SimpleDocTemplate(file := io.BytesIO()).build([table], onFirstPage=foot, onLaterPages=foot)
    tables = tables_by_page(file.getvalue())
    assert [rows[0] for rows in tables] == [header] * 3
    assert [row for rows in tables for row in rows[1:]] == body


PORTS = [["Port", "In", "Out"], ["Hull", "10", "20"], ["Leith", "30", "40"], ["Dover", "50", "60"]]
CORK = [["Cork", "5", "6"], *PORTS[1:]]
XS = (60, 160, 220)


def at_the_foot(lines):
    return [(x, y - 580, text) for x, y, text in lines]


def title(text):
    return [(60, 730, text, 14, "Helvetica-Bold")]


@pytest.mark.parametrize(
    ("before", "above", "rows", "xs"),
    [
        ([], [(60, 730, "Staff on the quays")], CORK, XS),
        ([], title("2024"), CORK, XS),
        (title("Region 1"), title("Region 2"), CORK, XS),
        ([(60, 730, "Dues of 2023")], [(60, 730, "Dues of 2024")], CORK, XS),
        ([], [], [["Quay", "2023", "2024"], *PORTS[1:]], XS),
        ([], [], [["Ship", "Built", "Sold"], *[[name, "1990", "2001"] for name in "ABC"]], XS),
        ([], [], [["Ship", "Mass", "Beam"], *[[name, "19 t", "20 m"] for name in "ABC"]], XS),
        ([], [], CORK, (60, 300, 400)),
    ],
    ids=["title", "year", "next title", "next year", "header", "years", "units", "other columns"],
)
def test_another_table_on_the_next_page_does_not_get_the_header(before, above, rows, xs):
    file = drawn(before + at_the_foot(placed(PORTS, XS)), above + placed(rows, xs))
    assert tables_by_page(file)[1] == rows


def test_only_a_table_that_fills_its_page_goes_on():
    high, low, following = placed(PORTS, XS), at_the_foot(placed(PORTS, XS)), placed(CORK, XS)
    assert tables_by_page(drawn(high, following))[1] == CORK
    assert tables_by_page(drawn(low, following))[1] == [PORTS[0], *CORK]
