"""The browser beside crawl4ai and LangChain's loader, on a site that is built from real frameworks.

python -m benchmarks.speed.browser URL EXPECTED [--peers PYTHON]

URL/NAME/ is a page. EXPECTED is a JSON file: {NAME: {"want": [...], "unwanted": [...]}}.
Run it with no network but loopback, since browsers call home.
"""

import argparse
import json
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.speed import browser_ways
from web_tools import WebClient
from web_tools.providers.browser.launch import installed_browser

_PLAIN, _HEAVY = "static", "swagger"
_SECONDS_TO_START = 60


class Way:
    """A running `browser_ways`, with its driver and its browser."""

    def __init__(self, name, options):
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        python = sys.executable if name == "ours" else options.peers
        self._process = psutil.Popen(
            [python, "-P", browser_ways.__file__, name, installed_browser()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if options.verbose else subprocess.DEVNULL,
            env=os.environ | {"HOME": self._home.name, "TMPDIR": self._home.name},
            text=True,
        )

    def read(self, url, seconds, meanwhile=None):
        """The page's text, or None if it has not come in time."""
        print(url, file=self._process.stdin, flush=True)
        deadline = time.monotonic() + seconds
        while not select.select([self._process.stdout], [], [], 0.05)[0]:
            if time.monotonic() > deadline:
                return None
            if meanwhile:
                meanwhile()
        return json.loads(self._process.stdout.readline())

    def cpu_seconds(self):
        return self._sum(lambda process: sum(process.cpu_times()[:4]))

    def megabytes(self):
        return self._sum(lambda process: process.memory_full_info().pss) / 1e6

    def close(self):
        self._sum(lambda process: process.kill() or 0)
        self._process.communicate()
        self._home.cleanup()

    def _sum(self, measure):
        total = 0
        for process in [self._process, *self._process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += measure(process)
        return total


def alone(name, options):
    """Seconds from a new process to its first page, and its peak memory on a heavy page."""
    started = time.monotonic()
    with closing(Way(name, options)) as way:
        way.read(f"{options.url}/{_PLAIN}/", _SECONDS_TO_START)
        cold, sizes = time.monotonic() - started, []
        way.read(
            f"{options.url}/{_HEAVY}/", _SECONDS_TO_START, lambda: sizes.append(way.megabytes())
        )
        return cold, max(sizes)


def in_turns(options, pages):
    """By way and page: the text, and the wall and CPU seconds. A way that hangs starts again."""
    results, ways = defaultdict(dict), {}
    try:
        for page in pages:
            has_started = False
            for name in options.ways:
                if name not in ways:
                    ways[name] = Way(name, options)
                    has_started = True
            # All of them, twice: a browser may stop while the others start.
            for way in [*ways.values()] * 2 if has_started else ():
                way.read(f"{options.url}/{_PLAIN}/", _SECONDS_TO_START)
            for name, way in list(ways.items()):
                cpu, started = way.cpu_seconds(), time.monotonic()
                text = way.read(f"{options.url}/{page}/", options.patience)
                wall = time.monotonic() - started
                time.sleep(0.15)  # for what it does after it has answered
                results[name][page] = text, wall, way.cpu_seconds() - cpu
                if options.verbose:
                    print(f"{page:<12}{name:<16}{wall:6.2f} s{results[name][page][2]:6.2f} s CPU")
                if text is None:
                    ways.pop(name).close()
    finally:
        for way in ways.values():
            way.close()
    return results


def plain_page(url):
    """The median CPU milliseconds of a plain page, without and with the browser in the chain."""
    chains = ("local", "local browser")
    clients = {chain: WebClient(fetch=chain, allow_networks=["127.0.0.0/8"]) for chain in chains}
    took = defaultdict(list)
    for _ in range(200):
        for chain, web in clients.items():
            started = time.process_time()
            web.fetch(url)
            took[chain].append(time.process_time() - started)
    assert "playwright" not in sys.modules
    return [statistics.median(took[chain]) * 1000 for chain in chains]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("url")
    parser.add_argument("expected", type=Path)
    parser.add_argument("--peers", default=sys.executable, help="a Python that has the peers")
    parser.add_argument(
        "--ways", nargs="+", choices=browser_ways.WAYS, default=[*browser_ways.WAYS]
    )
    parser.add_argument("--pages", nargs="+", help="only these")
    parser.add_argument("--patience", type=float, default=10, help="seconds for each page")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    expected = json.loads(options.expected.read_text())
    results = in_turns(options, options.pages or expected)
    # A page on which a way hangs would put the patience into its means.
    timed = [
        page
        for page in results[options.ways[0]]
        if all(r[page][0] is not None for r in results.values())
    ]
    print(f"Means over the {len(timed)} pages that every way finished.")
    print(
        f"{'':<16}{'wanted':>9}{'unwanted':>10}{'hung':>6}{'wall':>8}{'CPU':>8}{'cold':>8}{'memory':>9}"
    )
    for name, pages in results.items():
        found = {
            kind: [
                phrase in (text or "")
                for page, (text, *_) in pages.items()
                for phrase in expected[page][kind]
            ]
            for kind in ("want", "unwanted")
        }
        wall, cpu = (statistics.mean(pages[page][n] for page in timed) for n in (1, 2))
        cold, memory = alone(name, options)
        print(
            f"{name:<16}{sum(found['want']):>6}/{len(found['want']):<2}{sum(found['unwanted']):>10}"
            f"{sum(text is None for text, *_ in pages.values()):>6}"
            f"{wall:>6.2f} s{cpu:>6.2f} s{cold:>6.2f} s{memory:>6.0f} MB"
        )
    without, beside = plain_page(f"{options.url}/{_PLAIN}/")
    print(
        f"A plain page: {without:.2f} ms of CPU, and {beside:.2f} ms with the browser in the chain."
    )


if __name__ == "__main__":
    main()
