"""How well PDFs are read, beside liteparse alone.

Scores the public pages in the reference data folder, and random tables. For each single-column
manual that is named, it also scores the order of the words against the order in which the file
draws them, which there is the true one. Needs rapidfuzz, apted and reportlab.
"""

import argparse
import re
import runpy
from collections import Counter
from pathlib import Path
from statistics import fmean

import pypdfium2
from liteparse import LiteParse
from rapidfuzz.distance import LCSseq

from tests.extraction.pdf_tables import STYLES, random_table, rows_of
from tests.shared import SHARED
from web_tools.extraction import ExtractOptions, read_body

MARKER = re.compile(r"(?m)^<!-- page (\d+) -->$")
# The tests and the rules were made with lower seeds.
SEEDS = range(1000, 1040)


def ours(file, links):
    options = ExtractOptions(links=links)
    _, *parts = MARKER.split(read_body(file, url="", content_type=None, options=options).markdown)
    return dict(zip(map(int, parts[::2]), parts[1::2], strict=True))


def liteparse(file, links):
    settings = {"keep_headers_footers": True, "image_mode": "off", "extract_links": links}
    parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True, **settings)
    return {page.page_num: page.markdown for page in parser.parse(file).pages}


READERS = {"extract": ours, "liteparse": liteparse}


def public_pages():
    scorer = runpy.run_path(str(SHARED / "pdf/score.py"))
    files = sorted(SHARED.glob("pdf/pdfs/*.pdf"))
    for links in (True, False):
        for name, read in READERS.items():
            scores = [
                scorer["score"](
                    (SHARED / f"pdf/ground-truth/markdown/{file.stem}.md").read_text(),
                    read(file.read_bytes(), links).get(1, ""),
                )
                for file in files
            ]
            print(f"{len(files)} pages, {links=}, {name}:", scorer["means"](scores))


def random_tables():
    tables = [random_table(seed, style) for style in STYLES for seed in SEEDS]
    for name, read in READERS.items():
        found = [(rows_of(re.sub(r"[*\\]", "", read(file, False)[1])), b) for file, _, b in tables]
        rows = fmean(row in got for got, body in found for row in body)
        whole = fmean(got[-len(body) :] == body for got, body in found)
        print(f"{len(tables)} tables, {name}: rows right {rows:.3f}, all rows right {whole:.3f}")


def in_order(truth, found):
    """The share of the words that both have which come in the same order."""
    shared = (Counter(truth) & Counter(found)).total()
    return LCSseq.similarity(truth, found) / shared if shared else 1


def order(path):
    def words(text):
        return re.findall(r"[^\W_]+", text.replace("\ufffe", ""))

    file = path.read_bytes()
    drawn = [words(page.get_textpage().get_text_range()) for page in pypdfium2.PdfDocument(file)]
    for name, read in READERS.items():
        pages = read(file, False)
        scores = [
            in_order(truth, words(pages.get(number, ""))) for number, truth in enumerate(drawn, 1)
        ]
        print(f"{path.name}, {name}: order {fmean(scores):.3f}, worst page {min(scores):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path, nargs="*")
    manuals = parser.parse_args().manuals
    public_pages()
    random_tables()
    for path in manuals:
        order(path)


if __name__ == "__main__":
    main()
