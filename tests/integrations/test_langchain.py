import copy
import json
import pickle

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import ConfigurableField
from langchain_core.tools import ToolException
from langchain_tests.integration_tests import RetrieversIntegrationTests, ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests
from langgraph.checkpoint.memory import InMemorySaver

from langchain_web_tools import WebFetchTool, WebSearchRetriever, WebSearchTool, WebToolkit
from tests.rig.site import FACT
from web_tools import ConfigError, WebClient
from web_tools.providers import SearXNG


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


def calling(*calls):
    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": args, "id": str(number)}])
        for number, (name, args) in enumerate(calls)
    ]
    return ScriptedModel(messages=iter([*turns, AIMessage("Done.")]))


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_an_agent_searches_reads_and_outlives_failures(site, mode):
    model = calling(
        ("web_search", {"query": "keeper", "count": "2", "domains": None}),
        ("web_fetch", {"url": f"<{site.handbook}>", "query": "keeper's boat", "self": 1}),
        ("web_fetch", {"url": "ftp://a.test/"}),
        ("web_search", {"count": 2}),
    )
    tools = WebToolkit(client=site.client()).get_tools()
    agent = create_agent(model, tools, checkpointer=InMemorySaver())
    run = {"messages": [("user", "What is the boat called?")]}, {"configurable": {"thread_id": "1"}}
    state = agent.invoke(*run) if mode == "sync" else await agent.ainvoke(*run)

    found, read, refused, malformed = (m for m in state["messages"] if isinstance(m, ToolMessage))
    assert [row["url"] for row in found.artifact["results"]] == [site.handbook, site.missing]
    assert FACT in read.content
    assert (refused.status, malformed.status) == ("error", "error")
    assert refused.content.startswith("Error: web_fetch failed (invalid_url).")
    assert state["messages"][-1].content == "Done."
    stored = agent.get_state(run[1]).values["messages"]
    assert [stored[2].artifact, stored[4].artifact] == [found.artifact, read.artifact]


def test_a_bare_string_is_the_first_argument(site):
    assert site.tides in WebSearchTool(client=site.client()).invoke("tides")
    assert "posts the tides" in WebFetchTool(client=site.client()).invoke(site.tides)


def test_bad_arguments_are_an_error_message_outside_an_agent_too(site):
    call = {"type": "tool_call", "id": "1", "name": "web_search", "args": {"q": "tides"}}
    message = WebSearchTool(client=site.client()).invoke(call)
    assert message.status == "error"
    assert message.content.startswith("Error: web_search failed (invalid_request). query:")


def test_a_retriever_is_checked_when_it_is_made():
    assert WebSearchRetriever(client=None).client.can_search
    with pytest.raises(ValueError, match="read: Expected `int` <= 100"):
        WebSearchRetriever(read=200)


def test_failures_raise_when_the_user_turns_handling_off():
    with pytest.raises(ToolException, match="invalid_url"):
        WebFetchTool(handle_tool_error=False).invoke("ftp://a.test/")


def test_the_toolkits_tools_share_what_they_have_seen(site):
    search, fetch = WebToolkit(client=site.client(), known_urls=[]).get_tools()
    assert "refused" in fetch.invoke(site.tides)
    search.invoke("tides")
    assert "posts the tides" in fetch.invoke(site.tides)


@pytest.mark.parametrize("make", [WebToolkit, WebSearchTool, WebFetchTool])
def test_a_misspelt_option_fails(make):
    with pytest.raises(ConfigError, match="Did you mean 'max_chars'"):
        make(max_char=2000)


def test_fetching_turned_off_removes_the_tool():
    web = WebClient(fetch=[])
    assert [tool.name for tool in WebToolkit(client=web).get_tools()] == ["web_search"]
    with pytest.raises(ConfigError):
        WebFetchTool(client=web)


def test_a_used_tool_can_be_copied_and_shows_no_secret(site):
    web = site.client(search=SearXNG(base_url=site.server.url, basic_auth=("me", "hunter2")))
    for runnable in (WebSearchTool(client=web), WebSearchRetriever(client=web)):
        before = runnable.invoke("keeper")
        assert copy.deepcopy(runnable).invoke("keeper") == before
        assert pickle.loads(pickle.dumps(runnable)).invoke("keeper") == before
        assert "hunter2" not in repr(runnable) + dumps(runnable) + str(runnable.model_dump())


def test_the_retriever_returns_scored_passages_with_their_sources(site):
    documents = WebSearchRetriever(client=site.client()).invoke("lighthouse keeper's boat")
    scores = [document.metadata["score"] for document in documents]
    assert FACT in documents[0].page_content
    assert documents[0].metadata["source"] == site.handbook
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1
    assert not any("Not found" in document.page_content for document in documents)
    json.dumps([document.metadata for document in documents])


class OnTheSite:
    @pytest.fixture(autouse=True)
    def _use(self, site):
        self.site = site

    @property
    def tool_constructor_params(self):
        return {"client": self.site.client()}


class Searching(OnTheSite):
    tool_constructor = WebSearchTool
    tool_invoke_params_example = property(lambda self: {"query": "tides", "count": 2})


class Fetching(OnTheSite):
    tool_constructor = WebFetchTool
    tool_invoke_params_example = property(lambda self: {"url": self.site.tides})


class TestSearchUnit(Searching, ToolsUnitTests):
    pass


class TestSearchIntegration(Searching, ToolsIntegrationTests):
    pass


class TestFetchUnit(Fetching, ToolsUnitTests):
    pass


class TestFetchIntegration(Fetching, ToolsIntegrationTests):
    pass


class TestRetriever(OnTheSite, RetrieversIntegrationTests):
    retriever_constructor = WebSearchRetriever
    retriever_constructor_params = OnTheSite.tool_constructor_params
    retriever_query_example = "berth for vessels"


def test_configurable_fields_keep_the_client_and_the_options(site):
    config = {"configurable": {"label": "lookup", "k": 1}}
    label = {"name": ConfigurableField(id="label")}
    search = WebSearchTool(site.client(), max_results=1).configurable_fields(**label)
    call = {"type": "tool_call", "id": "1", "name": "lookup", "args": {"query": "keeper"}}
    message = search.invoke(call, config)
    assert (message.name, len(message.artifact["results"])) == ("lookup", 1)
    fetch = WebFetchTool(site.client()).configurable_fields(**label)
    assert "tides daily" in fetch.invoke(site.tides, config)
    retriever = WebSearchRetriever(client=site.client())
    assert (
        len(retriever.configurable_fields(k=ConfigurableField("k")).invoke("keeper", config)) == 1
    )
