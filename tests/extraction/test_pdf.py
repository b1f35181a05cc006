import io
import multiprocessing
import os
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

from tests.extraction.pdfs import column, drawn, pdf_of
from web_tools.errors import TooLargeError, UnreadableError
from web_tools.extraction import extract
from web_tools.extraction.pdf import source
from web_tools.reading import Document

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
    assert text_of(drawn(page)) == "\n".join(" | ".join(row) for row in rows)


def test_lists_and_code_keep_their_lines():
    code = [(60, 560, "if low:", 10, "Courier"), (84, 548, "# wait", 10, "Courier")]
    page = column(["Steps:", "1. open the gate", "2. wait", "# is no heading"]) + code
    assert text_of(drawn(page)) == (
        "Steps:\n\n1. open the gate\n2. wait\n\\# is no heading\n\n```\nif low:\n    # wait\n```"
    )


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


def test_a_scan_says_so():
    with pytest.raises(UnreadableError, match="scanned"):
        extract(pictures("", ""))
    assert "<!-- page 2 -->\n\n[This page is a scan" in text_of(pictures("Cover", ""))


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
        source.load(pdf_of(["Text."]))  # a worker would not see the lower limit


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
