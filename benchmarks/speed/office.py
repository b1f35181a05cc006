"""`extract` beside markitdown on Office files, small and large. Needs markitdown.

Both are warm. Our time includes the worker's, and markitdown is told each file's suffix.
"""

import argparse
import io
import random
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import docx
import pptx
from markitdown import MarkItDown, StreamInfo

from benchmarks.timing import cpu_seconds
from tests.extraction.office.samples import epub_of, sample, saved, workbook
from web_tools import extract

SECONDS_A_TURN = 0.3
WORDS = ["tide", "gauge", "harbour", "level", "the", "of", "sensor", "pier", "spring", "datum"]
rng = random.Random(0)


def words(count):
    return " ".join(rng.choices(WORDS, k=count))


def ledger(rows):
    def fill(sheet, book):
        day, money, rate = (book.add_format({"num_format": code}) for code in (14, 4, 10))
        sheet.write_row(0, 0, ["Id", "Ship", "Port", "Day", "Fee", "Rate", "Tons", "Remark"])
        for row in range(1, rows + 1):
            sheet.write_row(row, 0, [row, f"Ship {rng.randrange(5000)}", words(1)])
            sheet.write(row, 3, date(2020, 1, 1) + timedelta(rng.randrange(2000)), day)
            sheet.write(row, 4, round(rng.uniform(0, 9999), 2), money)
            sheet.write(row, 5, rng.random(), rate)
            sheet.write_row(row, 6, [round(rng.uniform(0, 900), 1), words(4)])

    return workbook(fill)


def report(pages):
    document = docx.Document()
    for _ in range(pages):
        document.add_heading(words(3), 2)
        for _ in range(5):
            document.add_paragraph(words(70)).add_run(words(2)).bold = True
        for row in document.add_table(4, 4).rows:
            for cell in row.cells:
                cell.text = words(1)
    return saved(document)


def deck(slides):
    presentation = pptx.Presentation()
    for _ in range(slides):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = words(4)
        slide.placeholders[1].text = "\n".join(words(9) for _ in range(5))
        slide.notes_slide.notes_text_frame.text = words(40)
    return saved(presentation)


def book(chapters):
    def chapter():
        return "".join(f"<p>{words(60)} <em>{words(2)}</em></p>" for _ in range(60))

    return epub_of([f"<h2>{words(3)}</h2>{chapter()}" for _ in range(chapters)])


def generated(rows):
    return {
        "1 page.docx": report(1),
        "200 pages.docx": report(200),
        "20 rows.xlsx": ledger(20),
        "1,000 rows.xlsx": ledger(1000),
        f"{rows:,} rows.xlsx": ledger(rows),
        "10 rows.xls": sample("xls"),
        "3 slides.pptx": deck(3),
        "200 slides.pptx": deck(200),
        "2 chapters.epub": book(2),
        "40 chapters.epub": book(40),
    }


def milliseconds(way):
    """Of CPU for one call. Workers' clocks tick every 10 ms, so a quick call is repeated."""
    start, calls = cpu_seconds(), 0
    while (took := cpu_seconds() - start) < SECONDS_A_TURN:
        for _ in range(batch := calls or 1):
            way()
        calls += batch
    return took / calls * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="in place of the generated ones")
    parser.add_argument("--rows", type=int, default=10_000, help="of the largest sheet")
    arguments = parser.parse_args()
    files = {path.name: path.read_bytes() for path in arguments.files} or generated(arguments.rows)
    peer = MarkItDown()

    def convert(file, kind):
        return peer.convert_stream(io.BytesIO(file), stream_info=StreamInfo(extension=f".{kind}"))

    for kind in {name.rpartition(".")[2] for name in files}:
        extract(sample(kind))
        convert(sample(kind), kind)
    print(f"{'CPU, ms':28}    KB   extract  markitdown  times")
    for name, file in files.items():
        ours = milliseconds(partial(extract, file))
        theirs = milliseconds(partial(convert, file, name.rpartition(".")[2]))
        print(f"{name:28} {len(file) / 1000:5.0f} {ours:9.1f} {theirs:11.1f} {theirs / ours:6.1f}")


if __name__ == "__main__":
    main()
