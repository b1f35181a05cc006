"""CPU time a page, side by side: `python -m benchmarks.speed.extraction --data DIR`."""

import argparse
import gc
import logging
import random
import time
from collections import Counter
from pathlib import Path

from benchmarks.datasets import load
from benchmarks.extraction_peers import installed, ours

PAGES = 120


def sample(data: Path, name: str) -> list[dict]:
    """Pages as they were served, with their scripts."""
    served = [page for page in load(data, name) if "<script" in page["html"]]
    return random.Random(0).sample(served, PAGES)


def main() -> None:
    """Time the extractors in turn on ten pages at a time, so a busy machine slows all alike."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    logging.disable()
    extractors = {"ours": ours} | installed()
    print("| ms a page |", " | ".join(extractors), "|\n| --- |" + " --- |" * len(extractors))
    for name in ("wcxb", "multilingual", "news"):
        pages = sample(data, name)
        for extractor in extractors.values():
            extractor(pages[0])
        gc.collect()
        seconds = Counter()
        for batch in range(0, PAGES, 10):
            for label, extractor in extractors.items():
                start = time.process_time()
                for page in pages[batch : batch + 10]:
                    extractor(page)
                seconds[label] += time.process_time() - start
        cells = (f"{s / PAGES * 1000:.1f} ({s / seconds['ours']:.1f}x)" for s in seconds.values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
