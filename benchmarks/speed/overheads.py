"""What tenants, run options and tracing add to a search."""

import asyncio
import time

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.workflow import Context
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from benchmarks.loopback import search_reply, serving
from benchmarks.timing import side_by_side
from langchain_web_tools import WebToolkit
from llama_index_web_tools import WebToolSpec
from tests.rig.server import Response
from web_tools import WebClient
from web_tools.providers import SearXNG
from web_tools.tools import RunOptions, WebTools

QUERY = "health ministry outbreak"


async def overheads(base):
    """Each way of searching beside the same search without it, in CPU time."""
    web = WebClient(search=SearXNG(base_url=base), cache_seconds=0)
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


if __name__ == "__main__":
    with serving({"/search": Response(search_reply(10))}) as address:
        asyncio.run(overheads(address))
