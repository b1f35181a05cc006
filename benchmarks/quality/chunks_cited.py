"""Whether the chunks of ten manuals can be cited: their anchors, terms, paths and sizes.

Terms and ids are read from each page's HTML, not from our Markdown.
"""

import argparse
import random
import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from turbohtml import Element, parse

from benchmarks.manuals import MANUALS, load_manual, true_content
from web_tools import extract
from web_tools.errors import WebError
from web_tools.reading import Document, without_links

SHORT = 200
COMPARED_LETTERS = 40
HEADING = re.compile(r"^#{1,6} .*$", re.MULTILINE)
# These name a part of a definition, and stay out of the path.
FIELDS = "dl.field-list > dt, dl.section > dt, dl.params > dt, dl.retval > dt, dl.exception > dt"
NEW_SECTION = "## A new section\n\n" + "This text was not here before. " * 12 + "\n\n"


def letters(text):
    return "".join(filter(str.isalnum, text.casefold()))


def definitions(html, manual):
    """Each term that has a definition, the definition's text, and whether the term is a field."""
    for root in true_content(parse(html), manual):
        fields = set(root.select(FIELDS))
        for term in root.select("dt"):
            after = next((each for each in term.next_siblings if isinstance(each, Element)), None)
            if after is not None and after.tag == "dd":
                name, text = letters(term.text), letters(after.text)
                if name and text:
                    yield name, text, term in fields or term.text.strip().endswith(":")


def check_terms(html, manual, page, chunks):
    whole = letters(without_links(page.markdown))
    texts = [letters(without_links(chunk.text)) for chunk in chunks]
    for name, text, is_field in definitions(html, manual):
        if (opening := name + text[:COMPARED_LETTERS]) in whole:
            holders = [chunk for chunk, seen in zip(chunks, texts, strict=True) if opening in seen]
            yield "with term", bool(holders), name
            if not is_field:
                paths = (letters("".join(chunk.headings)) for chunk in holders)
                yield "term in path", any(name[:COMPARED_LETTERS] in path for path in paths), name


def check_page(html, manual, page, split):
    """Each check's name, whether it holds, and what was checked."""
    chunks = split(page.document)
    named = parse(html).select("[id], a[name]")
    ids = {each.attr(name) for each in named for name in ("id", "name")} - {None}
    for chunk in chunks:
        yield "anchor", chunk.anchor in ids, chunk
        yield "title first", chunk.headings[:1] == (page.title,), chunk
        yield "short", len(chunk.text) < SHORT, chunk
        yield "heading alone", not HEADING.sub("", chunk.text).strip(), chunk
    yield from check_terms(html, manual, page, chunks)
    if len(outline := page.document.outline) > 2:
        at = outline[len(outline) // 2].offset
        edited = replace(page, markdown=page.markdown[:at] + NEW_SECTION + page.markdown[at:])
        changed = {each.text for each in split(edited.document)} - {each.text for each in chunks}
        yield "new per edit", len(changed), at


def report(name, checks):
    means = (sum(values) / len(values) if values else float("nan") for values in checks.values())
    print(f"{name:13}{len(checks['anchor']):7}", *(f"{mean:13.3f}" for mean in means))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manuals", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=100, help="the most from each manual")
    parser.add_argument("--size", type=int, default=1500, help="the largest chunk")
    parser.add_argument("--soft-max", type=int)
    arguments = parser.parse_args()
    split = partial(Document.chunks, max_chars=arguments.size, soft_max=arguments.soft_max)
    names = ["anchor", "with term", "term in path", "title first", "short", "heading alone"]
    names.append("new per edit")
    print(f"{'':13}{'chunks':>7}", *(f"{name:>13}" for name in names))
    total = defaultdict(list)
    for manual in MANUALS:
        pages = load_manual(arguments.manuals, manual)
        checks = {name: [] for name in names}
        for source in random.Random(0).sample(pages, min(arguments.pages, len(pages))):
            try:
                page = extract(source["html"], url=source["url"])
            except WebError:
                continue
            for name, value, _ in check_page(source["html"], manual, page, split):
                checks[name].append(value)
        report(manual, checks)
        for name, values in checks.items():
            total[name] += values
    report("all", total)
    print(f"{len(total['with term']):,} terms; most new per edit: {max(total['new per edit'])}")


if __name__ == "__main__":
    main()
