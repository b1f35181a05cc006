"""PDF reading beside pypdf, pdfminer.six and PDFium's bare text.

Times a generated two-column file of 300 pages, and any files named. Needs reportlab, pypdf and
pdfminer.six.
"""

import argparse
import io
import logging
import random
import time
from pathlib import Path

import pdfminer.high_level
import pypdf
import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from web_tools.extraction import ExtractOptions, read_body

READERS = {
    # What `extract` has a worker do. Here, its CPU time can be measured.
    "extract": lambda file: read_body(file, url="", content_type=None, options=ExtractOptions()),
    "PDFium, bare text": lambda file: [
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)
    ],
    "pypdf": lambda file: [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file)).pages],
    "pdfminer.six": lambda file: pdfminer.high_level.extract_text(io.BytesIO(file)),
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
    files = {"generated": generated(300)}
    files |= {path.name: path.read_bytes() for path in parser.parse_args().files}
    for read in READERS.values():
        read(generated(1))
    print(f"{'CPU seconds':26} {'pages':>5}", *(f"{name:>18}" for name in READERS))
    for name, file in files.items():
        print(f"{name:26} {len(pypdfium2.PdfDocument(file)):5}", end="")
        for read in READERS.values():
            start = time.process_time()
            read(file)
            print(f" {time.process_time() - start:18.2f}", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
