"""Each feature through each interface, at a small size, the usual size and ten times that.

A cell is median wall-clock milliseconds. The command is a new process. Pages come from the `news`
set, which nothing was trained on. Needs the packages in benchmarks/requirements.txt.
"""

import argparse
import asyncio
import io
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial, partialmethod
from pathlib import Path

import httpx
import mcp
import pypdf
import trafilatura
from langchain_core.embeddings import FakeEmbeddings
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import MarkdownTextSplitter
from llama_index.core import MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore
from markitdown import MarkItDown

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
from web_tools.tools import WebTools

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
    """The features at one size. Each gives its ways of being called."""

    def __init__(self, base, size, folder):
        self.base, self.size, self.folder = f"{base}/{size}", size, folder
        self.web = WebClient(
            search=SearXNG(base_url=self.base), allow_networks=LOOPBACK, cache_seconds=0
        )
        self.urls = [f"{self.base}/site/{number}" for number in range(2 * size)]

    def command(self, *words):
        config = self.folder / "web.toml"
        config.write_text(
            f'search = "searxng"\nallow_networks = {LOOPBACK}\n'
            f'providers.searxng.base_url = "{self.base}"'
        )
        run = partial(subprocess.run, check=True, capture_output=True)
        command = [sys.executable, "-m", "web_tools.cli", *words, "--config", config]
        return {"command": lambda: run(command)}

    async def tools(self, stack, name, arguments, **options):
        ready = WebTools(self.web, **options)[name].call(**arguments)
        assert not ready.is_error, ready.text
        place = ["web_search", "web_fetch"].index(name)
        langchain = WebToolkit(self.web, **options).get_tools()[place]
        llama_index = WebToolSpec(self.web, **options).to_tool_list()[place]
        host = await stack.enter_async_context(mcp.Client(create_server(self.web, **options)))
        return {
            "LangChain": lambda: langchain.ainvoke(arguments),
            "LlamaIndex": lambda: llama_index.acall(**arguments),
            "MCP": lambda: host.call_tool(name, arguments),
        }

    def loaders(self, urls, **options):
        loader, reader = (
            WebLoader(urls, client=self.web, **options),
            WebReader(client=self.web, **options),
        )
        return {"LangChain": loader.load, "LlamaIndex": lambda: reader.load_data(urls)}

    async def search(self, stack):
        web, count = self.web, self.size
        return {
            "sync": lambda: web.search(QUERY, max_results=count),
            "async": lambda: web.asearch(QUERY, max_results=count),
            **await self.tools(stack, "web_search", {"query": QUERY}, max_results=count),
            **self.command("search", QUERY, "-n", str(count)),
        }

    async def fetch(self, stack, path="page", peer=trafilatura.extract):
        url = f"{self.base}/{path}"
        return {
            "sync": lambda: self.web.fetch(url),
            "async": lambda: self.web.afetch(url),
            **await self.tools(stack, "web_fetch", {"url": url}),
            **self.command("fetch", url),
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
            **self.command("fetch", file),
            "peer": lambda: trafilatura.extract(html),
        }

    async def focus(self, stack):
        """A further question to a page that is in hand."""
        url = f"{self.base}/page"
        page = self.web.fetch(url)
        return {
            "sync": lambda: page.focus(QUERY, 2000),
            **await self.tools(stack, "web_fetch", {"url": url, "query": QUERY}, max_chars=2300),
            **self.command("fetch", url, "-q", QUERY),
        }

    async def view(self, stack, fragment="", **arguments):
        """Another view of a page that is in hand."""
        arguments["url"] = f"{self.base}/page{fragment}"
        tool = WebTools(self.web).fetch
        return {
            "sync": lambda: tool.call(**arguments),
            "async": lambda: tool.acall(**arguments),
            **await self.tools(stack, "web_fetch", arguments),
        }

    full_view = partialmethod(view, view="full")
    fragment = partialmethod(view, fragment="#report-0")

    async def select(self, _stack):
        """A batch with selectors."""
        selectors = {"select": "body", "drop": "nav, footer"}
        return {
            "sync": lambda: list(self.web.fetch_many(self.urls, links=False, **selectors)),
            **self.loaders(self.urls, **selectors),
            **self.command("fetch", *self.urls, "--no-links", "--select=body", "--drop=nav,footer"),
        }

    async def sync(self, _stack):
        """A second sync of a list, with no page store: each page is read, and none is written."""
        stores = InMemoryVectorStore(FakeEmbeddings(size=8)), InMemoryRecordManager("pages")
        pipeline = IngestionPipeline(
            transformations=[MockEmbedding(embed_dim=8)],
            vector_store=SimpleVectorStore(),
            docstore=SimpleDocumentStore(),
        )
        return {
            "LangChain": lambda: WebLoader(self.urls, client=self.web).sync(*stores),
            "LlamaIndex": lambda: WebReader(client=self.web).sync(self.urls, pipeline),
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
        return {
            "sync": lambda: list(self.web.fetch_many(self.urls, links=False, **options)),
            "async": lambda: drain(self.web.afetch_many(self.urls, links=False, **options)),
            **self.loaders(self.urls, **options),
            **self.command("fetch", *self.urls, "--no-links", *flags),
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
            **self.command("crawl", url, *flags),
        }


async def drain(outcomes):
    return [outcome async for outcome in outcomes]


def cell(column, took):
    own = took.get(column)
    return "" if own is None else f"{own:,.0f}" if own >= 100 else f"{own:.3g}"


async def measure(base, features):
    print("| Feature | Size |", " | ".join(COLUMNS), "|\n|" + " --- |" * (len(COLUMNS) + 2))
    for feature in features:
        for label, size in SIZES.items():
            with tempfile.TemporaryDirectory() as folder:
                async with AsyncExitStack() as stack:
                    ways = await getattr(Bench(base, size, Path(folder)), feature)(stack)
                    cold = {name: ways.pop(name) for name in list(ways) if "command" in name}
                    once = sum((await side_by_side(ways, 1)).values())
                    took = await side_by_side(ways, max(3, min(200, int(1500 / once))))
                    took |= await side_by_side(cold, 3)
            cells = " | ".join(cell(column, took) for column in COLUMNS)
            print(f"| {feature} | {label} | {cells} |", flush=True)


def main():
    features = ["search", "fetch", "extract", "focus", "full_view", "fragment", "chunks", "pdf"]
    features += ["docx", "xlsx", "pptx", "xlsx_chunks", "batch", "select", "crawl", "store", "sync"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=features, default=features)
    arguments = parser.parse_args()
    with serving(routes(datasets.load(arguments.data, "news"))) as base:
        asyncio.run(measure(base, arguments.only))


if __name__ == "__main__":
    main()
