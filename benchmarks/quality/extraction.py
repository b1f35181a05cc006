"""Accuracy of `extract` and its peers.

`python -m benchmarks.quality.extraction --data DIR --manuals DIR --folds DIR`

`--folds` is the output of `python -m training --folds`. With it, each page of the sets that the
classifier trains on is read by the classifier that never saw its site. `news` is always read by
the shipped one.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import load
from benchmarks.extraction_peers import Result, installed, ours
from benchmarks.manuals import MANUALS, load_manual
from benchmarks.quality import extraction_facts as facts
from benchmarks.quality.extraction_measures import FOLDS, fold, scored_text, scores, words

Extractor = Callable[[dict], Result]
SETS = ("wcxb", "multilingual", "news", "press")


def cross_validated(folds: Path) -> Extractor:
    """Our extractor, with weights that never saw the page's site."""
    from web_tools.extraction.html.choose import classifier

    blind = [classifier.Classifier(dict(np.load(folds / f"{n}.npz"))) for n in range(FOLDS)]

    def extract(page: dict) -> Result:
        with patch.object(classifier, "shipped", lambda: blind[fold(page)]):
            return ours(page)

    return extract


def metadata_scores(pages: list[dict], results: list[Result]) -> dict[str, float]:
    """The share of labelled titles and authors matched word for word, and of dates to the day."""
    shares = {}
    for field in ("title", "author", "published"):
        key = (lambda text: text[:10]) if field == "published" else words
        pairs = zip(pages, results, strict=True)
        shares[field] = mean(
            key(getattr(r, field) or "") == key(p[field]) for p, r in pairs if p[field]
        )
    return shares


def score_set(name: str, pages: list[dict], extractor: Extractor) -> dict:
    """Every figure of one extractor on one page set."""
    results = list(map(extractor, pages))
    texts = [scored_text(page, each.markdown) for page, each in zip(pages, results, strict=True)]
    figures: dict = scores(name, pages, texts)
    if name == "wcxb":
        figures |= metadata_scores(pages, results) | facts.shop_scores(pages, results)
    if name == "press":
        figures["standfirst kept"] = facts.standfirsts(pages, texts)
    return figures | {"refused": facts.share([bool(each.refusal) for each in results])}


def score_manuals(root: Path, names: list[str], extractor: Extractor, *, losses: bool) -> dict:
    """A column for each measure, with a row for each manual and one for all."""
    table = defaultdict(dict)
    for name in names:
        audits = {p["id"]: facts.audit(p, extractor(p)) for p in load_manual(root, name)}
        for page, audit in audits.items():
            if losses and audit and audit.lost:
                print(f"{page} loses {len(audit.lost)}: {' '.join(audit.lost[0].split())[:100]}")
        for measure, figure in facts.manual_scores(list(filter(None, audits.values()))).items():
            table[measure][name] = figure
    return {key: rows | {"all": facts.total(list(rows.values()))} for key, rows in table.items()}


def print_table(columns: dict[str, dict], corner: str = "") -> None:
    """A Markdown table."""
    print(f"\n| {corner} |", " | ".join(columns), "|\n| --- |" + " --- |" * len(columns))
    for row in next(iter(columns.values())):
        cells = (column[row] for column in columns.values())
        texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"| {row} |", " | ".join(texts), "|", flush=True)


def main() -> None:
    """Score every installed extractor on every set."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of page sets")
    parser.add_argument("--manuals", type=Path, help="where the manuals are unpacked")
    parser.add_argument("--folds", type=Path, help="without it, the shipped weights are scored")
    parser.add_argument("--only", nargs="+", choices=[*SETS, *MANUALS], default=[*SETS, *MANUALS])
    parser.add_argument("--no-peers", action="store_true", help="they take most of the time")
    parser.add_argument("--losses", action="store_true", help="list the pages that lose a block")
    arguments = parser.parse_args()
    logging.disable()
    own = cross_validated(arguments.folds) if arguments.folds else ours
    extractors = {"ours": own} | ({} if arguments.no_peers else installed())

    for name in (name for name in SETS if arguments.data and name in arguments.only):
        pages = load(arguments.data, name)
        chosen = extractors | ({"ours": ours} if name == "news" else {})
        print_table({label: score_set(name, pages, each) for label, each in chosen.items()})
    if arguments.manuals and (names := [name for name in MANUALS if name in arguments.only]):
        for label, each in extractors.items():
            table = score_manuals(arguments.manuals, names, each, losses=arguments.losses)
            print_table(table, label)


if __name__ == "__main__":
    main()
