"""Ingestion beside its peers: speed, memory, and one outcome for each URL.

    pip install -r benchmarks/requirements.txt
    python -m benchmarks.speed.ingest --data ../shared/data

It needs Linux, where all of 127/8 is loopback.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.speed.ingest_site import FAULTS, serving, urls
from benchmarks.speed.ingest_ways import LOOPBACK
from web_tools import WebClient

OURS = ("client", "langchain", "llama_index")
POOLED_PEERS = ("aiohttp_rs_trafilatura", "aiohttp_trafilatura", "aiohttp_trafilatura_fast")
# These would take many minutes on the larger list, and have no start-up to spread over it.
LOADER_PEERS = ("web_base_loader", "web_base_loader_tuned")


def run_cold(way, given, *, watch_memory=False):
    """One way's figures, from a new process."""
    direct = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    direct.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    command = [sys.executable, "-W", "ignore", "-m", "benchmarks.speed.ingest_ways", way]
    with tempfile.TemporaryFile("w+") as listing:
        json.dump(given, listing)
        listing.seek(0)
        process = psutil.Popen(command, stdin=listing, stdout=subprocess.PIPE, env=direct)
    peak, cpu_before = 0, cpu_of_children()
    while watch_memory and process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    run = json.loads(process.communicate()[0])
    return run | {"peak": peak, "cpu": cpu_of_children() - cpu_before - run["import_cpu"]}


def cpu_of_children():
    times = os.times()
    return times.children_user + times.children_system


def speed(origins, sizes, ways):
    rates = {}
    for size in sizes:
        print(f"\n{f'{size:,} URLs':25} with text  URLs/s  with imports  CPU ms a URL")
        for way in (way for way in ways if way not in LOADER_PEERS or size == sizes[0]):
            run = run_cold(way, urls(origins, size))
            rates[way] = size / run["seconds"]
            whole = size / (run["seconds"] + run["imports"])
            cpu = run["cpu"] / size * 1000
            print(f"  {way:25} {run['pages']:7} {rates[way]:7.1f} {whole:13.1f} {cpu:13.1f}")
        ours = [way for way in ways if way in OURS]
        for peer in (way for way in ways if way not in OURS):
            ratios = ", ".join(f"{way} {rates[way] / rates[peer]:.1f}" for way in ours)
            print(f"  times {peer}: {ratios}")


def memory(origins):
    small, large = (
        run_cold("client", urls(origins, size), watch_memory=True)["peak"] / 1e6
        for size in (1000, 10_000)
    )
    print(
        f"\nPeak resident memory, workers included: {small:.0f} MB at 1,000 URLs, {large:.0f} MB "
        f"at 10,000: {large / small:.2f} times (target at most 1.3)"
    )


def faults(origins):
    given = urls(origins, 1000, some_bad=True)
    outcomes = list(WebClient(allow_networks=LOOPBACK, fetch_timeout=5).fetch_many(given))
    ends = Counter((o.url.split("/")[3], o.error.code if o.error else "ok") for o in outcomes)
    print(f"\nWith a tenth bad: {len(outcomes):,} outcomes for {len(given):,} URLs")
    for (kind, end), count in sorted(ends.items()):
        print(f"  {count:5} {kind}: {end}")
    if sorted(outcome.url for outcome in outcomes) != sorted(given):
        raise SystemExit("Not every URL has exactly one outcome.")
    if any(FAULTS.get(kind, end) != end for kind, end in ends):
        raise SystemExit("A bad URL did not end in its own error.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 1500])
    ways = OURS + POOLED_PEERS + LOADER_PEERS
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--only", choices=["speed", "memory", "faults"])
    arguments = parser.parse_args()
    with serving(arguments.data) as (origins, pages, mean_bytes):
        print(f"{pages} pages of {mean_bytes / 1000:.0f} kB on average; {os.cpu_count()} cores")
        if arguments.only in (None, "speed"):
            speed(origins, arguments.sizes, arguments.ways)
        if arguments.only in (None, "memory"):
            memory(origins)
        if arguments.only in (None, "faults"):
            faults(origins)


if __name__ == "__main__":
    main()
