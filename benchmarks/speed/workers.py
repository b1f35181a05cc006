"""What worker processes cost, and what they shield: `python -m benchmarks.speed.workers`."""

import asyncio
import statistics
import time
import timeit
from functools import partial

import psutil

from benchmarks.timing import cpu_seconds
from tests.extraction.office.samples import sample
from tests.extraction.pdfs import pdf_of, slow_pdf
from tests.rig.server import Response, Server
from tests.rig.sites import any_page, soon
from web_tools import WebClient, extract
from web_tools._runtime import processes
from web_tools.extraction import ExtractOptions, read_body

LOOPBACK = ["127.0.0.0/8"]
DOWNLOAD_SECONDS = 0.5
LINES = ["The tide turns at six, and the boats come in with it."] * 40
SLOW = {
    "8 PDFs that take minutes": (8, "application/pdf", slow_pdf()),
    "4 of 10 MB of HTML": (4, "text/html", b"<html>" + b"<p>x" * 2_400_000),
    "4 of 10 MB of CSV": (4, "text/csv", b"a,b\n" * 2_400_000),
    "4 of 10 MB of XML": (4, "text/xml", b"<r>" + b"<a/>" * 2_400_000 + b"</r>"),
    "4 of 2 MB of Markdown": (4, "text/markdown", b"[a](b) " * 280_000),
}


def overhead(rounds=10, files=50):
    file, options = pdf_of(LINES), ExtractOptions()
    ways = {
        "in this process": lambda: read_body(file, url="", content_type=None, options=options),
        "in a warm worker": lambda: extract(file),
    }
    before = cpu_seconds()
    extract(file)
    print(f"The first PDF, which starts a worker: {(cpu_seconds() - before) * 1000:.0f} ms of CPU")
    ways["in this process"]()
    cpu, wall = dict.fromkeys(ways, 0.0), {name: [] for name in ways}
    for _ in range(rounds):
        for name, way in ways.items():
            before = cpu_seconds()
            wall[name] += timeit.repeat(way, number=1, repeat=files)
            cpu[name] += cpu_seconds() - before
    for name in ways:
        fastest, median = min(wall[name]) * 1000, statistics.median(wall[name]) * 1000
        each = cpu[name] / rounds / files * 1000
        print(f"One page {name}, ms: CPU {each:.1f}, fastest {fastest:.1f}, median {median:.1f}")


def first_file(rounds=3):
    """How long after its download ends a document is read, when no worker is running yet."""
    server, web, sent = Server(), WebClient(allow_networks=LOOPBACK), []
    idle_seconds = processes._IDLE_SECONDS, processes._LAST_IDLE_SECONDS
    processes._IDLE_SECONDS = processes._LAST_IDLE_SECONDS = 1

    def download(file, _request):
        time.sleep(DOWNLOAD_SECONDS)
        sent.append(time.perf_counter())
        return Response(file)

    for kind, file in {
        "pdf": pdf_of(LINES),
        "docx": sample("docx"),
        "xlsx": sample("xlsx"),
    }.items():
        extract(file)
        took = {f"/file.{kind}": [], "/file": []}
        for path in [*took] * rounds:
            soon(lambda: not psutil.Process().children())
            web.fetch(server.add(path, partial(download, file)))
            took[path].append((time.perf_counter() - sent[-1]) * 1000)
        times = ", ".join(f"{path} {statistics.median(each):.0f}" for path, each in took.items())
        print(f"The first {kind}, ms after a download of {DOWNLOAD_SECONDS} s: {times}")
    processes._IDLE_SECONDS, processes._LAST_IDLE_SECONDS = idle_seconds


async def beside_slow_pages():
    server = Server(any_page)
    small = {"HTML": server.url + "/1", "PDF": server.add("/pdf", pdf_of(LINES))}
    busy, web = (WebClient(allow_networks=LOOPBACK) for _ in range(2))
    await web.afetch(small["HTML"])
    for name, (count, kind, body) in SLOW.items():
        url = server.add("/slow", Response(body, headers={"content-type": kind}))
        slow = [asyncio.create_task(busy.afetch(f"{url}?{number}")) for number in range(count)]
        longest = dict.fromkeys(small, 0.0)
        for _ in range(10):
            for label, page in small.items():
                await asyncio.sleep(0.1)
                started = time.perf_counter()
                await web.afetch(page)
                longest[label] = max(longest[label], time.perf_counter() - started)
        for call in slow:
            call.cancel()
        await asyncio.gather(*slow, return_exceptions=True)
        times = ", ".join(f"{label} {seconds:.2f} s" for label, seconds in longest.items())
        print(f"Beside {name}, the slowest of 10 small fetches: {times}")


if __name__ == "__main__":
    overhead()
    first_file()
    asyncio.run(beside_slow_pages())
