"""CPU time a page, side by side: `python -m benchmarks.speed.extraction --data DIR`."""

import argparse
import gc
import logging
import random
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

from benchmarks.datasets import load
from benchmarks.extraction_peers import installed, ours

PAGES = 120


def sample(data: Path, name: str) -> list[dict]:
    """Pages as they were served, with their scripts."""
    served = [page for page in load(data, name) if "<script" in page["html"]]
    return random.Random(0).sample(served, min(PAGES, len(served)))


def plain(page: dict) -> dict:
    """A story alone, with no menus, styles or scripts."""
    story = "".join(f"<p>{escape(line)}</p>" for line in page["text"].splitlines() if line)
    html = f"<html><head><title>News</title></head><body><article><h1>News</h1>{story}</article>"
    return {"url": page["url"], "html": html}


def quickest_setups() -> dict[str, Callable[[dict], object]]:
    """rs-trafilatura with no Markdown, and trafilatura with no metadata and no comments."""
    peers, setups = installed(), {}
    if "rs_trafilatura" in peers:
        setups["rs-trafilatura"] = peers["rs_trafilatura"]
    if "trafilatura" in peers:
        from trafilatura import extract

        read = partial(extract, output_format="markdown", include_comments=False)
        setups["trafilatura"] = lambda page: read(page["html"])
        setups["trafilatura, `fast=True`"] = lambda page: read(page["html"], fast=True)
    return setups


def main() -> None:
    """Time the extractors in turn on ten pages at a time, so a busy machine slows all alike."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    logging.disable()
    extractors = {"ours": ours} | quickest_setups()
    print("| ms a page |", " | ".join(extractors), "|\n| --- |" + " --- |" * len(extractors))
    sets = {name: sample(data, name) for name in ("wcxb", "multilingual", "news", "press")}
    sets["short and plain"] = list(map(plain, sets["news"]))
    for name, pages in sets.items():
        for extractor in extractors.values():
            extractor(pages[0])
        gc.collect()
        seconds = Counter()
        for batch in range(0, len(pages), 10):
            for label, extractor in extractors.items():
                start = time.process_time()
                for page in pages[batch : batch + 10]:
                    extractor(page)
                seconds[label] += time.process_time() - start
        cells = (
            f"{s / len(pages) * 1000:.1f} ({s / seconds['ours']:.1f}x)" for s in seconds.values()
        )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
