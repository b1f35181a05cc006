"""Accuracy of `extract` and its peers.

`python -m benchmarks.quality.extraction --data DIR --folds DIR`

`--folds` is the output of `python -m training --folds`. Each page of the sets that the classifier
trains on is read by the classifier that never saw its site; `news` is read by the shipped one.
"""

import argparse
import logging
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from markdown_it import MarkdownIt
from turbohtml import parse_fragment

from benchmarks.datasets import load
from benchmarks.extraction_peers import Result, installed, ours
from benchmarks.quality.extraction_measures import FOLDS, fold, scores, words
from web_tools.extraction.html.choose import classifier

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def seen_text(markdown: str) -> str:
    """What a reader of the rendered Markdown sees."""
    return parse_fragment(RENDERER.render(markdown)).text


def cross_validated(pages: list[dict], folds: Path) -> list[Result]:
    """Our results, each from weights that never saw the page's site."""
    blind = [classifier.Classifier(dict(np.load(folds / f"{n}.npz"))) for n in range(FOLDS)]
    results = []
    for page in pages:
        with patch.object(classifier, "shipped", return_value=blind[fold(page)]):
            results.append(ours(page))
    return results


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


def print_table(columns: dict[str, dict[str, float]]) -> None:
    """A column for each extractor."""
    print("\n| |", " | ".join(columns), "|\n| --- |" + " --- |" * len(columns))
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(f"{column[row]:.3f}" for column in columns.values()), "|")


def main() -> None:
    """Score every installed extractor on every set."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--folds", type=Path, required=True)
    parser.add_argument("--no-peers", action="store_true", help="they take some ten minutes")
    arguments = parser.parse_args()
    logging.disable()
    peers = {} if arguments.no_peers else installed()

    for name in ("wcxb", "multilingual", "news"):
        pages = load(arguments.data, name)
        own = list(map(ours, pages)) if name == "news" else cross_validated(pages, arguments.folds)
        results = {"ours": own} | {label: list(map(peer, pages)) for label, peer in peers.items()}
        table = {}
        for label, found in results.items():
            table[label] = scores(name, pages, [seen_text(each.markdown) for each in found])
            if name == "wcxb":
                table[label] |= metadata_scores(pages, found)
        print_table(table)
        refused = {
            p["id"]: each.refusal for p, each in zip(pages, own, strict=True) if each.refusal
        }
        print(f"\nRefused {len(refused)} of {len(pages)}: {refused}", flush=True)


if __name__ == "__main__":
    main()
