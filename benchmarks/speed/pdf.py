"""PDF reading beside liteparse alone, pypdf and PDFium's bare text.

Times a generated two-column file of 300 pages, and any files named; a folder counts as one file.
Needs reportlab and pypdf.
"""

import argparse
import io
import itertools
import logging
import os
import random
import time
from pathlib import Path

import pypdf
import pypdfium2
from liteparse import LiteParse
from reportlab.pdfgen.canvas import Canvas

from web_tools.extraction import ExtractOptions, extract, read_body

LITEPARSE = LiteParse(
    ocr_enabled=False, output_format="markdown", keep_headers_footers=True, quiet=True
)
READERS = {
    # What `extract` has a worker do. Here, its CPU time can be measured.
    "extract": lambda file: read_body(file, url="", content_type=None, options=ExtractOptions()),
    "liteparse": LITEPARSE.parse,
    "PDFium, bare text": lambda file: [
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)
    ],
    "pypdf": lambda file: [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file)).pages],
}


def generated(pages):
    """Drawn row by row across both columns, which is the most work to put in order."""
    rng = random.Random(0)
    words = ["tide", "gauge", "harbour", "level", "the", "of", "sensor", "pier", "spring", "datum"]
    canvas = Canvas(file := io.BytesIO())
    for _ in range(pages):
        canvas.setFont("Helvetica", 10)
        for y in range(780, 60, -12):
            for x in (50, 310):
                canvas.drawString(x, y, " ".join(rng.choices(words, k=8)))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    logging.disable()  # pypdf warns about every font.
    sets = {"generated": [generated(300)]}
    for path in parser.parse_args().files:
        sets[path.name] = [file.read_bytes() for file in sorted(path.glob("*.pdf")) or [path]]
    for read in READERS.values():
        read(generated(1))
    extract(generated(33 * os.cpu_count()))  # starts the workers
    names = [*READERS, "extract, clock"]
    print(f"{'ms a page':26} {'pages':>5}", *(f"{name:>18}" for name in names))
    for name, files in sets.items():
        started = time.perf_counter()
        for file in files:
            extract(file, timeout=120)
        seconds = dict.fromkeys(READERS, 0.0) | {names[-1]: time.perf_counter() - started}
        for file, (reader, read) in itertools.product(files, READERS.items()):
            started = time.process_time()
            read(file)
            seconds[reader] += time.process_time() - started
        pages = sum(len(pypdfium2.PdfDocument(file)) for file in files)
        print(f"{name:26} {pages:5}", *(f"{1000 * s / pages:18.1f}" for s in seconds.values()))
        extract(generated(33 * os.cpu_count()))  # Idle workers have stopped by now.


if __name__ == "__main__":
    main()
