"""Each feature through each interface, at a small size, the usual size and ten times that.

A cell is median wall-clock milliseconds. In brackets is its share of what it is allowed: 1.2 times
the client beneath it, plus what the framework takes to hand over a ready answer. The command is
set against a new Python process that makes the same call. Pages come from the `news` set, which
nothing was trained on. `overheads` is a table of its own: what tenants, run options and tracing add
to a search. Needs the packages in benchmarks/requirements.txt.
"""

import argparse
import asyncio
import io
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial, partialmethod
from pathlib import Path

import httpx
import mcp
import pypdf
import trafilatura
from langchain_core.documents import Document
from langchain_core.tools import StructuredTool
from langchain_text_splitters import MarkdownTextSplitter
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.schema import Document as LlamaDocument
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context
from markitdown import MarkItDown
from mcp.server.lowlevel import Server
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from benchmarks import datasets
from benchmarks.loopback import LOOPBACK, search_reply, serving
from benchmarks.speed.office import deck, ledger, report
from benchmarks.speed.pdf import generated
from benchmarks.timing import side_by_side
from langchain_web_tools import WebLoader, WebToolkit
from llama_index_web_tools import WebReader, WebToolSpec
from mcp_web_tools import create_server
from tests.rig.server import Response
from web_tools import WebClient, extract
from web_tools.providers import SearXNG
from web_tools.tools import RunOptions, WebTools

SIZES = {"small": 1, "usual": 10, "10x": 100}
COLUMNS = ["sync", "async", "LangChain", "LlamaIndex", "MCP", "command", "peer"]
QUERY = "health ministry outbreak"
bare = httpx.Client(trust_env=False)


def page_of(articles):
    paragraphs = (
        f"<h2>Report {number}</h2>" + "".join(f"<p>{line}</p>" for line in text.splitlines())
        for number, text in enumerate(articles)
    )
    body = f"<body><article>{''.join(paragraphs)}</article></body>"
    return f"<!doctype html><html><head><title>Reports</title></head>{body}</html>"


def routes(news):
    served = {}
    for size in SIZES.values():
        articles = [record["text"] for record in news]
        served[f"/{size}/search"] = Response(search_reply(size))
        served[f"/{size}/page"] = Response(page_of(articles[:size]))
        served[f"/{size}/pdf"] = Response(generated(size))
        served[f"/{size}/docx"] = Response(report(size))
        served[f"/{size}/xlsx"] = Response(ledger(20 * size))
        served[f"/{size}/pptx"] = Response(deck(2 * size))
        links = "".join(f'<p><a href="{n}">Report {n}</a></p>' for n in range(2 * size))
        served[f"/{size}/site/"] = Response(links)
        for number, record in enumerate(news[: 2 * size]):
            headers = {"etag": f'"{number}"'}
            served[f"/{size}/site/{number}"] = partial(
                revalidated, Response(record["html"], 200, headers)
            )
    return served


def revalidated(response, request):
    same = request.headers["if-none-match"] == response.headers["etag"]
    return Response(status=304) if same else response


class Bench:
    """The features at one size. Each gives its ways, and the frameworks' own costs as `- name`."""

    def __init__(self, base, size, folder):
        self.base, self.size, self.folder = f"{base}/{size}", size, folder
        self.web = WebClient(
            search=SearXNG(base_url=self.base), allow_networks=LOOPBACK, cache_seconds=0
        )
        self.urls = [f"{self.base}/site/{number}" for number in range(2 * size)]

    def processes(self, words, call):
        script = (
            "from web_tools import *; from web_tools.providers import SearXNG\n"
            f"web = WebClient(search=SearXNG(base_url='{self.base}'), allow_networks={LOOPBACK})\n"
        )
        config = self.folder / "web.toml"
        config.write_text(
            f'search = "searxng"\nallow_networks = {LOOPBACK}\n'
            f'providers.searxng.base_url = "{self.base}"'
        )
        run = partial(subprocess.run, check=True, capture_output=True)
        command = [sys.executable, "-m", "web_tools.cli", *words, "--config", config]
        return {
            "command": lambda: run(command),
            "- command": lambda: run([sys.executable, "-c", script + call]),
        }

    async def tools(self, stack, name, arguments, **options):
        tool = WebTools(self.web, **options)[name]
        ready = tool.call(**arguments)
        assert not ready.is_error, ready.text

        async def answer(**_):
            return ready.text, ready.data

        async def mcp_answer(*_):
            content = [mcp.types.TextContent(type="text", text=ready.text)]
            return mcp.types.CallToolResult(content=content, _meta={"data": ready.data})

        async def mcp_list(*_):
            return mcp.types.ListToolsResult(
                tools=[mcp.types.Tool(name=name, input_schema=tool.schema)]
            )

        place = ["web_search", "web_fetch"].index(name)
        langchain = WebToolkit(self.web, **options).get_tools()[place]
        llama_index = WebToolSpec(self.web, **options).to_tool_list()[place]
        idle_langchain = StructuredTool(
            name=name,
            args_schema=tool.arguments,
            coroutine=answer,
            response_format="content_and_artifact",
        )
        idle_llama_index = FunctionTool(async_fn=answer, metadata=llama_index.metadata)
        servers = (
            create_server(self.web, **options),
            Server("idle", on_call_tool=mcp_answer, on_list_tools=mcp_list),
        )
        host, idle_host = [await stack.enter_async_context(mcp.Client(s)) for s in servers]
        return {
            "LangChain": lambda: langchain.ainvoke(arguments),
            "- LangChain": lambda: idle_langchain.ainvoke(arguments),
            "LlamaIndex": lambda: llama_index.acall(**arguments),
            "- LlamaIndex": lambda: idle_llama_index.acall(**arguments),
            "MCP": lambda: host.call_tool(name, arguments),
            "- MCP": lambda: idle_host.call_tool(name, arguments),
        }

    def loaders(self, urls, **options):
        loader, reader = (
            WebLoader(urls, client=self.web, **options),
            WebReader(client=self.web, **options),
        )
        ready = loader.load()
        return {
            "LangChain": loader.load,
            "- LangChain": lambda: [Document(d.page_content, metadata=d.metadata) for d in ready],
            "LlamaIndex": lambda: reader.load_data(urls),
            "- LlamaIndex": lambda: [
                LlamaDocument(text=d.page_content, metadata=d.metadata) for d in ready
            ],
        }

    async def search(self, stack):
        web, count = self.web, self.size
        return {
            "sync": lambda: web.search(QUERY, max_results=count),
            "async": lambda: web.asearch(QUERY, max_results=count),
            **await self.tools(stack, "web_search", {"query": QUERY}, max_results=count),
            **self.processes(
                ["search", QUERY, "-n", str(count)], f"web.search('q', max_results={count})"
            ),
        }

    async def fetch(self, stack, path="page", peer=trafilatura.extract):
        url = f"{self.base}/{path}"
        return {
            "sync": lambda: self.web.fetch(url),
            "async": lambda: self.web.afetch(url),
            **await self.tools(stack, "web_fetch", {"url": url}),
            **self.processes(["fetch", url], f"web.fetch('{url}')"),
            "peer": lambda: peer(bare.get(url).content),
        }

    async def pdf(self, stack):
        def read(file):
            return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file)).pages]

        return await self.fetch(stack, "pdf", read)

    async def office(self, stack, kind):
        peer = MarkItDown()
        return await self.fetch(stack, kind, lambda file: peer.convert_stream(io.BytesIO(file)))

    async def xlsx_chunks(self, _stack):
        """A workbook fetched and split, as the loaders do it."""
        url = f"{self.base}/xlsx"
        return {
            "sync": lambda: [outcome.page.chunks() for outcome in self.web.fetch_many(url)],
            **self.loaders([url], chunk_size=1500),
        }

    docx = partialmethod(office, kind="docx")
    xlsx = partialmethod(office, kind="xlsx")
    pptx = partialmethod(office, kind="pptx")

    async def extract(self, _stack):
        file = self.folder / "page.html"
        file.write_bytes(html := bare.get(f"{self.base}/page").content)
        return {
            "sync": lambda: extract(html),
            **self.processes(["fetch", file], f"extract(open('{file}', 'rb').read())"),
            "peer": lambda: trafilatura.extract(html),
        }

    async def focus(self, stack):
        """A further question to a page that is in hand."""
        url = f"{self.base}/page"
        page = self.web.fetch(url)
        return {
            "sync": lambda: page.focus(QUERY, 2000),
            **await self.tools(stack, "web_fetch", {"url": url, "query": QUERY}, max_chars=2300),
            **self.processes(["fetch", url, "-q", QUERY], f"web.fetch('{url}').focus('{QUERY}')"),
        }

    async def chunks(self, _stack):
        """A page fetched and split."""
        url = f"{self.base}/page"
        splitter = MarkdownTextSplitter(chunk_size=1500, chunk_overlap=0)
        return {
            "sync": lambda: [outcome.page.chunks() for outcome in self.web.fetch_many(url)],
            **self.loaders([url], chunk_size=1500),
            "peer": lambda: splitter.split_text(trafilatura.extract(bare.get(url).content)),
        }

    async def batch(self, _stack, **options):
        def peer():
            with ThreadPoolExecutor(6) as pool:
                return list(
                    pool.map(lambda url: trafilatura.extract(bare.get(url).content), self.urls)
                )

        flags = ["--store", options["store"]] if options else []
        call = f"list(web.fetch_many({self.urls}, links=False, **{options}))"
        return {
            "sync": lambda: list(self.web.fetch_many(self.urls, links=False, **options)),
            "async": lambda: drain(self.web.afetch_many(self.urls, links=False, **options)),
            **self.loaders(self.urls, **options),
            **self.processes(["fetch", *self.urls, "--no-links", *flags], call),
            **({} if options else {"peer": peer}),
        }

    async def store(self, stack):
        """A second run, in which every page is unchanged."""
        return await self.batch(stack, store=str(self.folder / "pages.db"))

    async def crawl(self, _stack):
        url = f"{self.base}/site/"
        options = {"links": False, "max_pages": len(self.urls) + 1, "max_depth": 1}
        flags = ["--no-links", "--max-pages", str(options["max_pages"]), "--max-depth", "1"]
        return {
            "sync": lambda: list(self.web.crawl(url, **options)),
            "async": lambda: drain(self.web.acrawl(url, **options)),
            **self.loaders(url, crawl=True, **options),
            **self.processes(["crawl", url, *flags], f"list(web.crawl('{url}', **{options}))"),
        }


async def overheads(base):
    """Each way of searching beside the same search without it, in CPU time."""
    web = WebClient(search=SearXNG(base_url=f"{base}/10"), cache_seconds=0)
    options = {"block_domains": ["a.test"], "api_keys": {"searxng": "key"}, "max_paid_calls": 9}
    tools, known = WebTools(web), WebTools(web, known_urls=[])
    langchain, spec = WebToolkit(web).get_tools()[0], WebToolSpec(web)
    plain, ctx = (Context(FunctionAgent(llm=MockFunctionCallingLLM())) for _ in range(2))
    await ctx.store.set("web_tools", RunOptions(**options))
    sdk = TracerProvider()
    sdk.add_span_processor(SimpleSpanProcessor(InMemorySpanExporter()))
    untraced = trace.get_tracer_provider

    async def traced():
        trace.get_tracer_provider = lambda: sdk  # the real setter works only once
        await web.asearch(QUERY)
        trace.get_tracer_provider = untraced

    async def nothing():
        pass

    async def derive():
        web.with_options(**options)

    pairs = {
        "`with_options` alone": (nothing, derive),
        "A new tenant for each search": (
            lambda: web.asearch(QUERY),
            lambda: web.with_options(**options).asearch(QUERY),
        ),
        "A new run for each tool call": (
            lambda: tools.search.acall(QUERY),
            lambda: tools.for_run(options).search.acall(QUERY),
        ),
        "Run options, LangChain": (
            lambda: langchain.ainvoke(QUERY),
            lambda: langchain.ainvoke(QUERY, {"configurable": {"web_tools": options}}),
        ),
        "Run options, LlamaIndex": (
            lambda: spec.aweb_search(QUERY, ctx=plain),
            lambda: spec.aweb_search(QUERY, ctx=ctx),
        ),
        "`known_urls`": (lambda: tools.search.acall(QUERY), lambda: known.search.acall(QUERY)),
        "Tracing, with the SDK": (lambda: web.asearch(QUERY), traced),
    }
    print("| CPU ms | Without | With |\n| --- | --- | --- |")
    for name, ways in pairs.items():
        took = await side_by_side(dict(enumerate(ways)), 300, time.process_time)
        print(f"| {name} | {took[0]:.2f} | {took[1]:.2f} |", flush=True)


async def drain(outcomes):
    return [outcome async for outcome in outcomes]


def cell(column, took):
    if column not in took:
        return ""
    own, client = took[column], took["sync"]
    shown = f"{own:,.0f}" if own >= 100 else f"{own:.3g}"
    if column in ("sync", "peer"):
        return shown
    if column == "command":
        allowed = 1.2 * took["- command"]
    else:
        allowed = 1.2 * client + took.get(f"- {column}", 0)
    return f"{shown} ({own / allowed:.2f})"


async def measure(base, features):
    print("| Feature | Size |", " | ".join(COLUMNS), "|\n|" + " --- |" * (len(COLUMNS) + 2))
    for feature in features:
        for label, size in SIZES.items():
            with tempfile.TemporaryDirectory() as folder:
                async with AsyncExitStack() as stack:
                    ways = await getattr(Bench(base, size, Path(folder)), feature)(stack)
                    cold = {name: ways.pop(name) for name in list(ways) if "command" in name}
                    once = sum((await side_by_side(ways, 1)).values())
                    took = await side_by_side(ways, max(3, min(200, int(3000 / once))))
                    took |= await side_by_side(cold, 3)
            cells = " | ".join(cell(column, took) for column in COLUMNS)
            print(f"| {feature} | {label} | {cells} |", flush=True)


def main():
    features = ["search", "fetch", "extract", "pdf", "focus", "chunks", "batch", "crawl", "store"]
    features.append("overheads")
    features += ["docx", "xlsx", "pptx", "xlsx_chunks"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=features, default=features)
    arguments = parser.parse_args()
    with serving(routes(datasets.load(arguments.data, "news"))) as base:
        if rows := [feature for feature in arguments.only if feature != "overheads"]:
            asyncio.run(measure(base, rows))
        if "overheads" in arguments.only:
            asyncio.run(overheads(base))


if __name__ == "__main__":
    main()
