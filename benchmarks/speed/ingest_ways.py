"""Each way of turning URLs into text. `python -m benchmarks.speed.ingest_ways NAME` runs one, cold.

A way does its imports and returns the function to time, which returns how many pages had text.
"""

import asyncio
import json
import os
import sys
import time
from functools import partial

LOOPBACK = ["127.0.0.0/8"]
CONCURRENCY = 64


def client():
    from web_tools import WebClient

    return lambda urls: sum(
        bool(o.page) for o in WebClient(allow_networks=LOOPBACK).fetch_many(urls)
    )


def langchain():
    from langchain_web_tools import WebLoader
    from web_tools import WebClient

    return lambda urls: len(WebLoader(urls, client=WebClient(allow_networks=LOOPBACK)).load())


def llama_index():
    from llama_index_web_tools import WebReader
    from web_tools import WebClient

    return lambda urls: len(WebReader(client=WebClient(allow_networks=LOOPBACK)).load_data(urls))


def aiohttp_trafilatura(fast=False):
    import trafilatura

    return pooled(
        partial(trafilatura.extract, output_format="markdown", include_comments=False, fast=fast)
    )


def aiohttp_trafilatura_fast():
    """Without trafilatura's fallback extractors."""
    return aiohttp_trafilatura(fast=True)


def aiohttp_rs_trafilatura():
    import rs_trafilatura  # noqa: F401

    return pooled(rs_trafilatura_text)


def rs_trafilatura_text(html):
    from rs_trafilatura import extract

    return extract(html).main_content


def pooled(extract):
    """One session, and a forked worker on each core, which so has nothing to import."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    import aiohttp

    async def read_all(urls):
        waiting, loop = iter(urls), asyncio.get_running_loop()

        async def work():
            pages = 0
            for url in waiting:
                async with session.get(url) as response:
                    html = await response.text()
                pages += bool(await loop.run_in_executor(pool, extract, html))
            return pages

        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
            async with aiohttp.ClientSession() as session:
                return sum(await asyncio.gather(*(work() for _ in range(CONCURRENCY))))

    return lambda urls: asyncio.run(read_all(urls))


def web_base_loader():
    from langchain_community.document_loaders import WebBaseLoader

    return lambda urls: sum(bool(d.page_content) for d in WebBaseLoader(urls).lazy_load())


def web_base_loader_tuned():
    """Its async form, with the limit on requests raised and the faster parser."""
    from langchain_community.document_loaders import WebBaseLoader

    async def read_all(urls):
        loader = WebBaseLoader(
            urls, requests_per_second=CONCURRENCY, default_parser="lxml", show_progress=False
        )
        return sum([bool(d.page_content) async for d in loader.alazy_load()])

    return lambda urls: asyncio.run(read_all(urls))


if __name__ == "__main__":
    os.environ["USER_AGENT"] = "benchmark"
    given = json.load(sys.stdin)
    launched = time.perf_counter()
    read = globals()[sys.argv[1]]()
    imported, import_cpu = time.perf_counter(), time.process_time()
    pages = read(given)
    ended = time.perf_counter()
    times = {"seconds": ended - imported, "imports": imported - launched, "import_cpu": import_cpu}
    print(json.dumps({"pages": pages, **times}))
