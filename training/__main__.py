"""Rebuilds the classifier: `python -m training --data DIR --manuals DIR`.

With `--folds DIR` it also writes one classifier for each fold, blind to that fold's sites, for
`benchmarks.quality.extraction` to score.
"""

import argparse
import logging
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.datasets import load
from benchmarks.manuals import MANUALS, load_manual
from benchmarks.quality.extraction_measures import FOLDS, fold
from training.examples import Example, Spares, examples
from training.fit import fit
from web_tools.extraction.html.choose.classifier import WEIGHTS

# The `news` set is for validation only. `press` is small, and the only news as it is served today.
TRAINING_SETS = ("wcxb", "multilingual", "press", "press")
PAGES_OF_A_MANUAL, PAGES_OF_LINKS = 40, 10
SEED = 0


def training_pages(data: Path, manuals: Path) -> Iterator[dict]:
    """The page sets, then a sample of each manual with some of its contents pages."""
    for name in TRAINING_SETS:
        yield from load(data, name)
    for name in MANUALS:
        pages = load_manual(manuals, name)
        random.Random(SEED).shuffle(pages)
        yield from pages[:PAGES_OF_A_MANUAL]
        yield from sorted(pages[PAGES_OF_A_MANUAL:], key=_paragraphs_per_link)[:PAGES_OF_LINKS]


def _paragraphs_per_link(page: dict) -> float:
    return (page["html"].count("</p>") + 3) / (min(page["html"].count("<a "), 150) + 1)


def examples_by_fold(pages: Iterator[dict]) -> dict[int, list[list[Example]]]:
    """Pages borrow parts only within their fold, so that no held-out site leaks into training."""
    by_fold, spares = defaultdict(list), defaultdict(Spares)
    for page in pages:
        if copies := examples(page, spares[fold(page)]):
            by_fold[fold(page)].append(copies)
    return by_fold


def main() -> None:
    """Read the pages, fit, and write the weights."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of page sets")
    parser.add_argument("--manuals", type=Path, required=True, help="where they are unpacked")
    parser.add_argument("--folds", type=Path, help="a folder for the cross-validation's weights")
    arguments = parser.parse_args()
    logging.disable()  # The extractors that give second opinions are talkative.

    by_fold = examples_by_fold(training_pages(arguments.data, arguments.manuals))
    targets = {WEIGHTS: None}
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        targets |= {arguments.folds / f"{number}.npz": number for number in range(FOLDS)}
    for path, held_out in targets.items():
        pages = [page for number in range(FOLDS) if number != held_out for page in by_fold[number]]
        np.savez(path, **fit(pages, SEED))
        print(f"{path}: fitted to {len(pages)} pages", flush=True)


if __name__ == "__main__":
    main()
