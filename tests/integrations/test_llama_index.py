import pytest
from llama_index.core import Settings, SummaryIndex
from llama_index.core.agent.workflow import FunctionAgent, ToolCallResult
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM, MockLLM
from llama_index.core.postprocessor import SimilarityPostprocessor
from llama_index.core.tools.ondemand_loader_tool import OnDemandLoaderTool
from llama_index.core.workflow import Context
from workflows.context import JsonSerializer

from llama_index_web_tools import WebReader, WebSearchRetriever, WebToolSpec
from tests.rig.site import FACT
from web_tools import ConfigError, WebClient


def calling(*calls):
    turns = [
        ChatMessage(
            role="assistant",
            blocks=[ToolCallBlock(tool_call_id=str(number), tool_name=name, tool_kwargs=args)],
        )
        for number, (name, args) in enumerate(calls)
    ]
    script = iter([*turns, ChatMessage(role="assistant", content="Done.")])
    return MockFunctionCallingLLM(response_generator=lambda *_, **__: next(script))


async def test_an_agent_searches_reads_and_outlives_failures(site):
    llm = calling(
        ("web_search", {"query": "keeper", "count": "2", "domains": None}),
        ("web_fetch", {"url": f"<{site.handbook}>", "query": "keeper's boat", "made_up": 1}),
        ("web_fetch", {"url": "ftp://a.test/"}),
        ("web_search", {"count": 2}),
    )
    agent = FunctionAgent(tools=WebToolSpec(client=site.client()).to_tool_list(), llm=llm)
    run = agent.run("What is the boat called?", ctx=Context(agent))
    events = [event async for event in run.stream_events() if isinstance(event, ToolCallResult)]

    assert str(await run) == "Done."
    found, read, refused, malformed = (event.tool_output for event in events)
    assert [row["url"] for row in found.raw_output.data["results"]] == [site.handbook, site.missing]
    assert FACT in read.content
    assert [output.is_error for output in (found, read, refused, malformed)] == [0, 0, 1, 1]
    assert "query: Field required" in malformed.content
    serializer = JsonSerializer()
    for event in events:
        restored = serializer.deserialize(serializer.serialize(event))
        assert restored.tool_output.raw_output["data"] == event.tool_output.raw_output.data


def test_a_sync_call_marks_errors_too(site):
    search, fetch = WebToolSpec(client=site.client()).to_tool_list()
    assert site.tides in search("tides").content
    assert fetch(url="ftp://a.test/").is_error


def test_fetching_turned_off_removes_the_tool():
    tools = WebToolSpec(client=WebClient(fetch=[])).to_tool_list()
    assert [tool.metadata.name for tool in tools] == ["web_search"]


@pytest.mark.parametrize("make", [WebToolSpec, WebSearchRetriever])
def test_a_misspelt_option_fails(make):
    with pytest.raises(ConfigError, match="Did you mean 'language'"):
        make(langauge="de")


async def test_the_retriever_returns_scored_passages_with_their_sources(site):
    retriever = WebSearchRetriever(client=site.client(), k=2)
    nodes = retriever.retrieve("lighthouse keeper's boat")
    assert FACT in nodes[0].text
    assert nodes[0].metadata["source"] == site.handbook
    assert len(SimilarityPostprocessor(similarity_cutoff=0.001).postprocess_nodes(nodes)) == 2
    again = await retriever.aretrieve("lighthouse keeper's boat")
    assert [node.node_id for node in again] == [node.node_id for node in nodes]


@pytest.mark.parametrize("options", [{"k": 0}, {"read": 200}, {"reranker": "bge"}])
def test_a_retriever_is_checked_when_it_is_made(options):
    with pytest.raises(ConfigError, match=next(iter(options))):
        WebSearchRetriever(**options)


def test_the_reader_makes_an_on_demand_tool(site, monkeypatch):
    monkeypatch.setattr(Settings, "_llm", MockLLM())  # it echoes its prompt
    reader = WebReader(client=site.client())
    tool = OnDemandLoaderTool.from_defaults(reader, index_cls=SummaryIndex, name="read")
    schema = tool.metadata.get_parameters_dict()
    assert (list(schema["properties"]), schema["required"][0]) == (["urls", "query_str"], "urls")
    assert "tides daily" in tool.call(urls=[site.tides], query_str="When?").content
