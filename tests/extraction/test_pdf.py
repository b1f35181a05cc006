import io
import multiprocessing
import os
import random
import re
import textwrap
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

from tests.extraction.pdfs import column, drawn, pdf_of, slow_pdf, with_glyphs, with_layers
from tests.rig.server import Response
from tests.rig.waiting import wait_until
from web_tools._runtime.system import usable_cores
from web_tools.errors import DeadlineError, TooLargeError, UnreadableError
from web_tools.extraction import ExtractOptions, extract, read_body
from web_tools.extraction.pdf import source
from web_tools.extraction.pdf.check import check
from web_tools.extraction.pdf.layers import may_have_layers
from web_tools.extraction.pdf.order import in_order
from web_tools.extraction.pdf.spans import Layout, Span, joined
from web_tools.extraction.pipe_table import pipe_table
from web_tools.reading import Document
from web_tools.tools import WebTools

WEST = (
    "The west channel was deepened to four metres during the spring, and the spoil was carried "
    "out to sea by two barges that worked through every tide until the survey boat was content."
)
EAST = (
    "The east quay was rebuilt in the autumn with granite from the old breakwater, which saved "
    "a third of the cost and kept some ninety lorries off the narrow road through the village."
)


def text_of(pdf):
    return extract(pdf).markdown.removeprefix("<!-- page 1 -->\n\n")


def test_pages_are_marked_and_chunks_know_them():
    page = extract(pdf_of(["First."], [], ["Third."], title="Report"))
    assert page.title == "Report"
    assert page.markdown == "<!-- page 1 -->\n\nFirst.\n\n<!-- page 3 -->\n\nThird."
    assert [chunk.page_number for chunk in Document(page.markdown).chunks()] == [1, 3]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_lines_are_rejoined_into_paragraphs(turn):
    page = column(textwrap.wrap(WEST, 60)) + column(textwrap.wrap(EAST, 60), y=590)
    assert text_of(drawn(page, turn=turn)) == f"{WEST}\n\n{EAST}"


def test_hyphens_go_unless_they_belong_to_the_word():
    lines = [
        "A well-known har-",
        "bour has a well-",
        "known state-of-the-",
        "art Anglo-",
        "Dutch lock.",
    ]
    assert text_of(pdf_of(lines)) == (
        "A well-known harbour has a well-known state-of-the-art Anglo-Dutch lock."
    )


@pytest.mark.parametrize("order", ["by column", "by row", "right first", "bottom up"])
def test_two_columns_are_read_in_turn_however_they_are_drawn(order):
    left, right = column(textwrap.wrap(WEST, 48)), column(textwrap.wrap(EAST, 48), x=310)
    by_row = sorted(left + right, key=lambda line: -line[1])
    body = {
        "by column": left + right,
        "by row": by_row,
        "right first": right + left,
        "bottom up": by_row[::-1],
    }[order]
    page = extract(drawn([*body, (200, 700, "Harbour works of the year", 18)]))
    assert page.markdown == f"<!-- page 1 -->\n\n# Harbour works of the year\n\n{WEST}\n\n{EAST}"
    assert page.title == "Harbour works of the year"


@pytest.mark.parametrize("seed", range(3))
def test_columns_with_very_uneven_lines_are_read_in_turn(seed):
    rng, words = random.Random(seed), re.findall(r"\b[a-z]{3,8}\b", f"{WEST} {EAST}")
    left, right = (
        [" ".join(rng.choices(words, k=rng.randint(5, 7))) for _ in range(20)] for _ in range(2)
    )
    by_row = sorted(column(left) + column(right, x=330), key=lambda line: -line[1])
    assert text_of(drawn(by_row)).split() == " ".join(left + right).split()


def test_text_below_both_columns_comes_after_both():
    page = column(textwrap.wrap(WEST, 48)) + column(textwrap.wrap(EAST, 48), x=310)
    assert text_of(drawn([*page, (60, 500, "The end.")])) == f"{WEST}\n\n{EAST}\n\nThe end."


def test_a_table_is_read_by_rows():
    rows = [
        (f"Station number {n} on the pier", f"Reads {n} metres at high water") for n in range(5)
    ]
    page = [
        (x, 650 - 12 * n, cell)
        for n, row in enumerate(rows)
        for x, cell in zip((60, 310), row, strict=True)
    ]
    assert text_of(drawn(page)) == pipe_table(rows)


@pytest.mark.parametrize("seed", range(8))
def test_scattered_words_each_come_once(seed):
    rng = random.Random(seed)
    places = rng.sample([(x, y) for x in range(40, 540, 50) for y in range(400, 700, 13)], 90)
    words = [rng.choice(["", "w", "Q"]) + str(1000 + n) for n in range(len(places))]
    page = [(x + rng.choice([0, 0, 9]), y, w) for (x, y), w in zip(places, words, strict=True)]
    found = re.findall(r"\w+", text_of(drawn(page)))
    assert set(found) == set(words)
    assert all(found.count(word) == 1 for word in words if word.isdigit())


def test_an_index_in_two_columns_is_read_in_turn():
    words = sorted(set(re.findall(r"\w{5,}", f"{WEST} {EAST}")))[:16]
    page = []
    for n, word in enumerate(words):
        x, y = 60 + 250 * (n // 8), 700 - 12 * (n % 8)
        page += [(x, y, word), (x + 190, y, str(n * 37 % 90))]
    assert re.findall(r"[a-z]+", text_of(drawn(page))) == words


def test_lists_and_code_keep_their_lines():
    code = [(60, 560, "if low:", 10, "Courier"), (84, 548, "# wait", 10, "Courier")]
    page = column(["Steps:", "1. open the gate", "2. wait", "# is no heading"]) + code
    assert text_of(drawn(page)) == (
        "Steps:\n\n1. open the gate\n2. wait\n\\# is no heading\n\n```\nif low:\n    # wait\n```"
    )


@pytest.mark.parametrize("bodies", [(1, 3), (2, 2, 5)])
def test_lines_of_code_that_recur_stay_in_their_places(bodies):
    lines = []
    for at, count in enumerate(bodies):
        lines += [f"while (tide_{at} > mark) {{", *["        open(gate);"] * count, "}"]
    page = [
        (60 + 6 * (len(line) - len(line.lstrip())), 700 - 12 * row, line.strip(), 10, "Courier")
        for row, line in enumerate(lines)
    ]
    text = text_of(drawn([(60, 740, "The gate is opened like this:"), *page]))
    assert text.split("```")[1].split() == " ".join(lines).split()


def test_a_brace_of_unknown_place_does_not_cut_the_line_above_it():
    spans = [
        Span("if (tide > mark) {", 60, 168, 100, 10, block=1, drawn=0),
        Span("open(gate);", 72, 138, 112, 10, block=0, drawn=20),
        Span("// at once", 144, 204, 112, 10, block=0, drawn=40),
        Span("}", 60, 66, 124, 10, block=0),
    ]
    assert in_order([], spans) == [spans[:1], spans[1:3], spans[3:]]


def test_two_small_lines_beside_a_large_one_do_not_fuse():
    small = [Span("12", 160, 164, 97, 4), Span("34", 160, 164, 102, 4)]
    assert joined([Span("Large words", 60, 155, 100, 12), *small]).text == "Large words 12 34"


def test_code_in_a_frame_makes_no_table_of_the_text_above_it():
    def paint(canvas):
        canvas.setFont("Helvetica", 10)
        for x, y, text in [(57, 800, "Manual"), (525, 800, "7 / 9"), (57, 775, "9.8")]:
            canvas.drawString(x, y, text)
        canvas.drawString(95, 775, "Empty files")
        canvas.line(57, 795, 567, 795)
        canvas.rect(54, 730, 515, 35)
        canvas.setFont("Courier", 9)
        for y, device in ((752, "zero"), (740, "urandom")):
            canvas.drawString(57, y, f"dd if={device}")
            canvas.drawString(170, y, "count=5")

    code = text_of(painted(paint)).split("```")[1]
    assert code.split() == ["dd", "if=zero", "count=5", "dd", "if=urandom", "count=5"]


def test_running_heads_come_once_and_page_numbers_not_at_all():
    pages = [
        [(60, 800, "Annual report"), *column([f"Text {letter}."]), (290, 40, f"Page {n} of 4")]
        for n, letter in enumerate("abcd", 1)
    ]
    texts = [chunk.text for chunk in Document(extract(drawn(*pages)).markdown).chunks()]
    assert texts == ["Annual report\n\nText a.", "Text b.", "Text c.", "Text d."]


def pictures(*captions):
    canvas = Canvas(file := io.BytesIO())
    for caption in captions:
        canvas.rect(50, 50, 400, 400, fill=True)
        canvas.drawString(50, 500, caption)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def test_a_scan_says_so_and_names_the_cure():
    with pytest.raises(UnreadableError, match=r"scanned.*ocr=True"):
        extract(pictures("", ""))
    page = extract(pictures("Cover", "", "", "Text", ""))
    assert "<!-- page 2 -->\n\n[This page is a scan" in page.markdown
    assert "pages 2-3, 5. Set ocr=True" in page.notes["scanned"]


def is_running(process):
    with suppress(psutil.Error):
        return process.status() == psutil.STATUS_RUNNING


def painted(paint):
    canvas = Canvas(file := io.BytesIO())
    paint(canvas)
    canvas.save()
    return file.getvalue()


def test_raised_and_lowered_figures_do_not_fuse_with_their_neighbours():
    def paint(canvas):
        text = canvas.beginText(60, 700)
        pieces = "The dose was 5 x 10|6| cells of CO|2| on the 1|st| day of 2019.|12".split("|")  # noqa: SIM905
        for piece, rise in zip(pieces, [0, 4, 0, -2, 0, 4, 0, 4], strict=True):
            text.setFont("Times-Roman", 7 if rise else 10)
            text.setRise(rise)
            text.textOut(piece)
        canvas.drawText(text)

    assert (
        text_of(painted(paint)) == "The dose was 5 x 10^6 cells of CO2 on the 1st day of 2019.^12"
    )


def test_text_that_nobody_sees_is_left_out():
    def paint(canvas):
        canvas.drawString(60, 700, "On the page.")
        canvas.drawString(700, 700, "Beside it, 12 times.")
        canvas.drawString(60, -50, "Below it.")
        path = canvas.beginPath()
        path.rect(0, 0, 50, 50)
        canvas.clipPath(path, stroke=0)
        canvas.drawString(60, 600, "Clipped away, 34 times.")

    assert text_of(painted(paint)) == "On the page."


def shown(text, x=60, y=700, layer=None, style=""):
    commands = f"q BT /F 10 Tf {style} {x} {y} Td ({text}) Tj ET Q "
    return f"/OC /{layer} BDC {commands} EMC " if layer else commands


@pytest.mark.parametrize(
    ("page", "form"),
    [
        (shown("It was 40 euros.", y=688, layer="Off"), ""),
        (shown("Old fee: 40 euros!", layer="Off"), ""),
        (shown("or 40", x=153, layer="Off"), ""),
        ("/Form Do ", shown("It was 40 euros.", y=600)),
        ("/Form Do ", shown("DRAFT COPY", x=0, y=0, style="4 4 -4 4 99 400 Tm")),
    ],
    ids=["below", "in the same place", "on the same line", "in a form", "a watermark"],
)
def test_text_on_a_layer_that_is_off_is_left_out_with_a_note(page, form):
    found = extract(with_layers(page + shown("The fee is 55 euros.", layer="On"), form))
    assert found.markdown == "<!-- page 1 -->\n\nThe fee is 55 euros."
    assert found.notes.keys() == {"hidden_text"}


TERMS = [f"Line {n} of the terms has some words in it, or so." for n in range(6)]


@pytest.mark.parametrize(
    ("hidden", "visible", "expected"),
    [
        (shown("55", x=200), shown("Fee") + shown("55", x=200), "Fee | 55"),
        (
            shown("Old 4 x 10 cells"),
            shown("5 x 10") + shown("6", 87.5, 704, style="/F 6 Tf") + shown("cells", x=95),
            "5 x 10^6 cells",
        ),
        (
            shown("DRAFT", y=660, style="/F 60 Tf"),
            "".join(shown(line, y=700 - 12 * at) for at, line in enumerate(TERMS)),
            " ".join(TERMS),
        ),
        (shown("It was 40."), shown("It's 55."), "It's 55."),
    ],
    ids=["the same number", "a power", "large letters", "an apostrophe"],
)
def test_text_over_a_hidden_layer_is_whole(hidden, visible, expected):
    assert text_of(with_layers(f"/OC /Off BDC {hidden} EMC {visible}")) == expected


def test_hidden_text_is_left_out_in_any_font_and_in_many_forms():
    forms = "".join(f"q 1 0 0 1 0 {-10 * at} cm /Form Do Q " for at in range(55))
    file = with_layers(shown("It is 55.") + forms, shown("It was 40.", y=650))
    assert text_of(file.replace(b"Helvetica", b"Verdana")) == "It is 55."


def test_hidden_text_that_is_turned_does_not_join_a_number():
    turned = {"x": 0, "y": 0, "style": "0 1 -1 0 99 400 Tm"}
    labels = shown("Axis label 5", **turned) + shown("Old label 7", layer="Off", **turned)
    words = text_of(with_layers(shown(TERMS[0]) + labels)).removeprefix(TERMS[0]).split()
    assert sorted(words) == ["5", "Axis", "label"]


@pytest.mark.parametrize("is_on", [True, False])
def test_small_print_on_a_large_drawing_goes_by_its_layer(is_on):
    page = shown("Quay") + "q .5 0 0 .5 900 2000 cm /Form Do Q"
    file = with_layers(page, shown("12", style="/F 4 Tf"), form_is_on=is_on)
    file = file.replace(b"/Type/Page/", b"/MediaBox[0 0 14400 9000]/Type/Page/")
    assert ("12" in text_of(file)) == is_on


def test_a_file_whose_only_text_is_hidden_says_so():
    with pytest.raises(UnreadableError, match="layers that are switched off"):
        extract(with_layers(shown("It was 40.", layer="Off")))


@pytest.mark.parametrize(
    "style", ["", "1 g", "3 Tr", "/Pattern cs /P scn"], ids=["black", "white", "OCR", "no paint"]
)
def test_text_on_a_layer_that_is_on_is_read(style):
    page = shown("The fee is 55.", layer="On", style=style) + "/Form Do"
    found = extract(with_layers(page, shown("Pay now.", y=600, style=style), form_is_on=True))
    assert found.markdown.endswith("The fee is 55.\n\nPay now.")
    assert not found.notes


@pytest.mark.parametrize("name", [b"/OCProperties", b"/Outlines"])
def test_layers_are_found_among_packed_objects(name):
    packed = b"<</Type/ObjStm/N 1>>\nstream\r\n%b\nendstream" % zlib.compress(name * 9)
    assert may_have_layers(packed) == (name == b"/OCProperties")


@pytest.mark.parametrize("turn", [0, 90, 270])
def test_numbers_in_the_middle_of_the_page_are_not_taken_for_line_numbers(turn):
    numbers = [(298, 560 - 30 * row, str(row + 41)) for row in range(9)]
    words = text_of(drawn(column(textwrap.wrap(WEST, 90), y=640) + numbers, turn=turn)).split()
    assert words == WEST.split() + [text for _, _, text in numbers]


def test_spaced_letters_stay_one_word():
    spaced = painted(lambda canvas: canvas.drawString(60, 700, "PRICE LIMITS", charSpace=2))
    assert text_of(spaced) == "PRICE LIMITS"


def test_a_bold_line_is_a_heading_but_a_caption_or_a_bold_sentence_is_not():
    lines = ["4.1 Training details", "Table 2: Tides", "Never open the gate at low water."]
    page = []
    for at, line in enumerate(lines):
        top = 700 - 90 * at
        page += [(60, top, line, 10, "Helvetica-Bold"), *column(textwrap.wrap(WEST), y=top - 20)]
    assert [heading.text for heading in extract(drawn(page)).document.outline] == lines[:1]


def test_arabic_and_hebrew_come_in_spoken_order():
    lines = [
        [
            *"Acme Corp ",
            *"في"[::-1],
            *" 2019 ",
            *"عام"[::-1],
            " ",
            "ل",
            "لا",
            "خ",
            " ",
            *"ارتفعت"[::-1],
        ],
        "שלום עולם"[::-1],
    ]
    assert text_of(with_glyphs(*lines)).split("\n\n") == [
        "ارتفعت خلال عام 2019 في Acme Corp",
        "שלום עולם",
    ]


def test_links_are_kept_unless_turned_off():
    def paint(canvas):
        canvas.drawString(60, 700, "See the tide tables, or run this.")
        canvas.linkURL("https://port.example/tides(2024)", (104, 696, 163, 712))
        canvas.linkURL("javascript:alert(1)", (180, 696, 230, 712))

    page = extract(file := painted(paint))
    address = "https://port.example/tides%282024%29"
    assert page.markdown.endswith(f"See the [tide tables]({address}), or run this.")
    assert [link.url for link in page.links] == [address]
    assert extract(file, links=False).markdown.endswith("See the tide tables, or run this.")


def test_a_contents_page_keeps_each_title_with_its_number():
    entries = [("Tides", "3"), ("The west channel", "17"), ("Quays", "104")]
    page = [
        cell
        for row, (title, number) in enumerate(entries)
        for cell in [
            (x, 700 - 14 * row, t) for x, t in ((60, title), (160, ". " * 50), (450, number))
        ]
    ]
    assert text_of(drawn(page)) == "\n".join(" | ".join(entry) for entry in entries)


@pytest.mark.parametrize(("before", "after"), [(b"\xef\xbb\xbf\n", b""), (b"", b"%AIPrivateData")])
def test_a_file_with_junk_before_it_or_from_illustrator_is_read(before, after):
    assert text_of(before + pdf_of(["Text."]) + after) == "Text."


def test_a_long_file_is_the_same_from_several_workers_as_from_one_process():
    pages = [
        [
            (60, 800, "Annual report"),
            (60, 700, f"Part {n}", 14 if n % 40 else 20),
            *column([WEST[:80]]),
        ]
        for n in range(70)
    ]
    page = extract(file := drawn(*pages))
    assert page == read_body(file, url="", content_type=None, options=ExtractOptions())
    assert [heading.level for heading in page.document.outline] == [1, *[2] * 39, 1, *[2] * 29]
    assert page.markdown.count("Annual report") == 1


@pytest.mark.skipif(usable_cores() < 2, reason="there is one core")
def test_a_long_file_keeps_several_workers_busy_and_its_deadline_ends_them_all():
    def busy():
        return [child for child in psutil.Process().children() if is_running(child)]

    with ThreadPoolExecutor(1) as threads:
        call = threads.submit(extract, slow_pdf(pages=64), timeout=3)
        wait_until(lambda: len(busy()) == 2)
        with pytest.raises(DeadlineError):
            call.result()
    wait_until(lambda: not busy())


def test_the_tool_opens_at_the_page_that_the_url_names(server, web):
    file = pdf_of(*[[f"Sheet {number}.", *textwrap.wrap(WEST * 3)] for number in range(1, 41)])
    url = server.add("/report.pdf", Response(file))
    text = WebTools(web, max_chars=2000).fetch.call(url=f"{url}#page=37").text
    assert "Sheet 37." in text
    assert "Sheet 36." not in text


def test_an_encrypted_file_says_so_unless_it_opens_without_a_password():
    with pytest.raises(UnreadableError, match="encrypted"):
        extract(pdf_of(["Text."], encrypt="secret"))
    assert text_of(pdf_of(["Text."], encrypt=StandardEncryption("", "owner"))) == "Text."


def test_a_damaged_file_says_so():
    with pytest.raises(UnreadableError, match="damaged"):
        extract(pdf_of(["Text."])[:200])


def test_the_page_limit():
    with pytest.raises(TooLargeError, match="2,001 pages; the limit is 2,000"):
        extract(pdf_of(*[[]] * 2001))


def test_the_limit_on_text(monkeypatch):
    monkeypatch.setattr(source, "MAX_CHARACTERS", 4)
    with pytest.raises(TooLargeError, match="Split it"):
        # A worker would not see the lower limit.
        read_body(pdf_of(["Text."]), url="", content_type=None, options=ExtractOptions())


def test_threads_do_not_mix_files_up():
    files = [pdf_of(*[[f"File {number}."]] * 10) for number in range(8)] * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(text_of, files)) == list(map(text_of, files))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_child_forked_during_a_read_can_read():
    file, done = pdf_of(*[textwrap.wrap(WEST * 9)] * 20), threading.Event()
    expected = text_of(file)

    def keep_reading():
        while not done.is_set():
            text_of(file)

    with ThreadPoolExecutor(1) as threads:
        threads.submit(keep_reading)
        try:
            with multiprocessing.get_context("fork").Pool(3) as children:
                assert children.map_async(text_of, [file] * 3).get(20) == [expected] * 3
        finally:
            done.set()


def test_a_capital_that_its_neighbour_overlaps_is_kept():
    pieces = [(60, 700, "Made with", 10), (105.5, 700, "L", 10), (107.7, 702, "A", 7)]
    page = [(*piece, "Times-Roman") for piece in [*pieces, (111, 700, "TEX today", 10)]]
    assert text_of(drawn(page)) == "Made with LATEX today"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Large 75\r\nHuge 78", ["Large", "75", "Huge", "78"]),
        ("Large Huge 75\r\n78", ["Large", r"$\frac{75}{78}$", "Huge"]),
    ],
)
def test_an_underlined_number_over_another_is_no_fraction(text, expected):
    """liteparse does this only with TeX's own fonts, so its spans are written out here."""
    labels = [Span("Large", 60, 90, 100, 10), Span("Huge", 60, 90, 112, 10)]
    numbers = [Span("75", 160, 170, 100, 10), Span("78", 160, 170, 112, 10)]
    layout = Layout([*labels, Span(r"$\frac{75}{78}$", 160, 170, 104, 10)])
    check(layout, text, lambda wanted: [w for w in labels + numbers if wanted(w.text)])
    assert [span.text for span in sorted(layout.spans, key=lambda s: (s.y, s.left))] == expected


def test_a_form_shows_its_values_and_which_boxes_are_ticked():
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(60, 700, "Berth:")
    canvas.acroForm.textfield(value="14", x=100, y=694, width=60, height=20)
    for y, label, is_ticked in [(600, "Needs power", True), (570, "Needs water", False)]:
        canvas.acroForm.checkbox(checked=is_ticked, x=60, y=y - 3, size=14)
        canvas.drawString(82, y, label)
    for x, label in [(60, "Sail"), (130, "Motor")]:
        canvas.acroForm.radio(label, name="kind", selected=label == "Motor", x=x, y=497, size=14)
        canvas.drawString(x + 20, 500, label)
    canvas.save()
    words = text_of(file.getvalue()).replace("|", "").split()
    assert " ".join(words) == "Berth: 14 ☒ Needs power ☐ Needs water ☐ Sail ☒ Motor"
