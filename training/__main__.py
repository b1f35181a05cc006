"""Rebuilds the classifier: `python -m training --data ../shared/data`.

With `--folds DIR` it instead writes one classifier for each fold, blind to that fold's sites, for
`benchmarks.quality.extraction` to score.
"""

import argparse
import logging
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.datasets import load
from benchmarks.quality.extraction_measures import FOLDS, fold
from training.examples import examples
from training.fit import fit
from web_tools.extraction.html.choose.classifier import WEIGHTS

# The `news` set is for validation only.
TRAINING_SETS = ("wcxb", "multilingual")
SEED = 0


def main() -> None:
    """Read the page sets, fit, and write the weights."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of page sets")
    parser.add_argument("--folds", type=Path, help="a folder for the cross-validation's weights")
    arguments = parser.parse_args()
    logging.disable()  # The extractors that give second opinions are talkative.

    # Pages borrow parts only within their fold, so that no held-out site leaks into training.
    by_fold, spares = defaultdict(list), defaultdict(list)
    for name in TRAINING_SETS:
        for page in load(arguments.data, name):
            if copies := examples(page, spares[fold(page)]):
                by_fold[fold(page)].append(copies)

    targets = {WEIGHTS: None}
    if arguments.folds:
        arguments.folds.mkdir(parents=True, exist_ok=True)
        targets = {arguments.folds / f"{number}.npz": number for number in range(FOLDS)}
    for path, held_out in targets.items():
        pages = [page for number in range(FOLDS) if number != held_out for page in by_fold[number]]
        np.savez(path, **fit(pages, SEED))
        print(f"{path}: fitted to {len(pages)} pages", flush=True)


if __name__ == "__main__":
    main()
