"""Start-up, overhead over bare httpx, queues, stalls and a gzip bomb, each against its target."""

import asyncio
import gzip
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import httpx

from benchmarks.loopback import LOOPBACK, search_reply, serving
from benchmarks.timing import cpu_seconds, side_by_side
from tests.rig.server import Response, hang
from web_tools import DeadlineError, WebClient
from web_tools.providers import SearXNG

PARAGRAPH = "<p>High water comes <b>about</b> fifty minutes <a href='/x'>later</a> each day.</p>"
MEGABYTE = 1_000_000


def routes():
    bomb = gzip.compress(b" " * (10 * MEGABYTE)) * 30
    return {
        "/search": Response(search_reply(8)),
        "/page": Response(f"<h1>Tides</h1>{PARAGRAPH * 100}"),
        "/huge": Response(f"<h1>Tides</h1>{PARAGRAPH * (9_990_000 // len(PARAGRAPH))}"),
        "/bomb": Response(bomb, headers={"content-encoding": "gzip"}),
        "/hang": hang,
    }


def in_new_process(code, runs=9):
    """The median of the number that `code` prints."""
    command = [sys.executable, "-c", f"from time import perf_counter as now\n{code}"]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(runs))


def start_up(base):
    bare, ours = (
        in_new_process(f"start = now(); import {name}; print(now() - start)")
        for name in ("httpx", "web_tools")
    )
    print(f"import: httpx {bare:.3f} s, web_tools {ours:.3f} s, {ours / bare:.2f}x (target 2x)")
    extra = in_new_process(
        "from web_tools import WebClient\n"
        f"start = now(); web = WebClient(allow_networks={LOOPBACK}); web.fetch('{base}/page')\n"
        f"first = now(); web.fetch('{base}/page'); print((first - start) - (now() - first))"
    )
    print(f"first fetch in a new process: {extra:.2f} s more than a warm one (target 0.5)")


def gzip_bomb(base):
    growth = in_new_process(
        "import re; from web_tools import TooLargeError, WebClient\n"
        # Not ru_maxrss, which a child inherits from its larger parent.
        "peak = lambda: int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])\n"
        f"web = WebClient(allow_networks={LOOPBACK}); web.fetch('{base}/page'); before = peak()\n"
        f"try: web.fetch('{base}/bomb')\n"
        "except TooLargeError: print(peak() - before)",
        runs=1,
    )
    print(f"300 MB of gzip: refused, memory grew {growth / 1000:.0f} MB (target 100)")


async def overhead(base, rounds=500):
    from langchain_web_tools import WebSearchTool
    from llama_index_web_tools import WebToolSpec

    web = WebClient(search=SearXNG(base_url=base), cache_seconds=0)
    langchain, llama_index = WebSearchTool(client=web), WebToolSpec(client=web).to_tool_list()[0]
    bare, abare = httpx.Client(trust_env=False), httpx.AsyncClient(trust_env=False)
    url = f"{base}/search?format=json&q=tides"

    async def bare_async():
        return (await abare.get(url)).json()

    calls = {
        "sync": {
            "bare httpx": lambda: bare.get(url).json(),
            "WebClient": lambda: web.search("tides"),
            "LangChain": lambda: langchain.invoke({"query": "tides"}),
            "LlamaIndex": lambda: llama_index.call(query="tides"),
        },
        "async": {
            "bare httpx": bare_async,
            "WebClient": lambda: web.asearch("tides"),
            "LangChain": lambda: langchain.ainvoke({"query": "tides"}),
            "LlamaIndex": lambda: llama_index.acall(query="tides"),
        },
    }
    for mode, ways in calls.items():
        took = await side_by_side(ways, rounds)
        floor = took.pop("bare httpx")
        added = ", ".join(f"{name} +{ms - floor:.2f}" for name, ms in took.items())
        print(f"search, {mode}: bare httpx {floor:.2f} ms; {added} (target +3)")


async def queues(base):
    web = WebClient(search=SearXNG(base_url=base), allow_networks=LOOPBACK, cache_seconds=0)
    calls = {
        "search": lambda number: web.asearch(f"tides {number}"),
        "fetch": lambda number: web.afetch(f"{base}/page?{number}"),
    }
    for name, call in calls.items():
        cost = {10: [], 500: []}
        for at_once in [10, 500] * 4:
            started = cpu_seconds()
            for _ in range(500 // at_once):
                await asyncio.gather(*map(call, range(at_once)))
            cost[at_once].append((cpu_seconds() - started) * 2)
        few, many = (statistics.median(cost[at_once][1:]) for at_once in (10, 500))
        print(
            f"{name}, CPU a call: {few:.2f} ms with 10 queued, {many:.2f} with 500, "
            f"{many / few:.2f}x (target 1.5x)"
        )


async def stalls(base, deadline=0.25):
    web = WebClient(allow_networks=LOOPBACK)
    hurried = WebClient(allow_networks=LOOPBACK, fetch_timeout=deadline)
    huge = asyncio.create_task(web.afetch(f"{base}/huge"))

    async def give_up():
        with suppress(DeadlineError):
            await hurried.afetch(f"{base}/hang")

    async def worst(step):
        longest = 0.0
        while not huge.done():
            started = time.perf_counter()
            await step()
            longest = max(longest, time.perf_counter() - started)
        return longest

    stall, slowest = await asyncio.gather(worst(lambda: asyncio.sleep(0.001)), worst(give_up))
    print(
        f"while a 10 MB page ({len(huge.result().markdown):,} characters) is read: the caller's "
        f"loop stalls {stall:.3f} s at most (target 0.2), and a {deadline} s deadline "
        f"ends by {slowest:.3f} s"
    )


def main():
    with serving(routes()) as base:
        start_up(base)
        gzip_bomb(base)
        for measure in (stalls, queues, overhead):
            asyncio.run(measure(base))


if __name__ == "__main__":
    main()
