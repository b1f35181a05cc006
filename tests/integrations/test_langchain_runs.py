"""What one run, and one conversation, has to itself in LangChain and LangGraph."""

import sqlite3
import threading
from contextvars import ContextVar
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from langchain_web_tools import WebSearchRetriever, WebSearchTool, WebToolkit
from tests.rig.scripted import provider
from tests.rig.site import markdown
from web_tools import ConfigError
from web_tools.providers import SearXNG
from web_tools.testing import FakeWeb
from web_tools.tools import RunOptions, find_unsupported

TIDES, BOATS = "https://a.test/tides", "https://b.test/boats"
PAGES = {TIDES: "# Tides\n\nHigh water is at six.", BOATS: "# Boats\n\nThe boat is Marigold."}


class Obedient(BaseChatModel):
    """Makes the calls that the user lists: `search WORDS` or `fetch URL`, a line for each turn."""

    _llm_type = property(lambda self: "obedient")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        asked = max(at for at, message in enumerate(messages) if message.type == "human")
        done = sum(message.type == "ai" for message in messages[asked:])
        calls = []
        for line in messages[asked].text.splitlines()[done : done + 1]:
            for number, order in enumerate(line.split(" & ")):
                verb, text = order.split(" ", 1)
                args = {"query" if verb == "search" else "url": text}
                calls.append(
                    {"name": f"web_{verb}", "args": args, "id": f"{len(messages)}.{number}"}
                )
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


def agent_on(client, checkpointer=None, context_schema=None, **options):
    tools = WebToolkit(client, **options).get_tools()
    return create_agent(Obedient(), tools, checkpointer=checkpointer, context_schema=context_schema)


def replies(agent, orders, thread=None, *, context=None, config=None, **configurable):
    """The tool messages of one run."""
    config = (config or {}) | {
        "configurable": configurable | ({"thread_id": thread} if thread else {})
    }
    message = HumanMessage(orders) if isinstance(orders, str) else orders
    messages = agent.invoke({"messages": [message]}, config, context=context)["messages"]
    asked = max(at for at, each in enumerate(messages) if each.type == "human")
    return [each for each in messages[asked:] if isinstance(each, ToolMessage)]


def codes(messages):
    return [message.artifact.get("error", {}).get("code", "ok") for message in messages]


@dataclass
class Context:
    web_tools: RunOptions


class TestOptions:
    @pytest.mark.parametrize("way", ["a dict", "a dataclass", "configurable"])
    def test_they_bind_their_own_run(self, way):
        fake = FakeWeb(PAGES)
        agent = agent_on(fake.client(), context_schema=Context if way == "a dataclass" else None)
        options = {"allow_domains": ["a.test"], "language": "de"}
        given = {
            "a dict": {"context": {"web_tools": options}},
            "a dataclass": {"context": Context(RunOptions(**options))},
            "configurable": {"web_tools": options},
        }[way]
        orders = f"search harbour\nfetch {BOATS}"
        found, read = replies(agent, orders, **given)
        assert [row["url"] for row in found.artifact["results"]] == [TIDES]
        assert codes([read, *replies(agent, orders)]) == ["domain_refused", "ok", "ok"]
        assert [query.language for query in fake.queries] == ["de", None]

    def test_they_cannot_widen(self):
        agent = agent_on(FakeWeb(PAGES).client(block_domains=["b.test"]))
        wider = {"allow_domains": ["a.test", "b.test"], "block_domains": []}
        assert codes(replies(agent, f"fetch {BOATS}", web_tools=wider)) == ["domain_refused"]
        with pytest.raises(ConfigError, match="Unknown run option 'allow_networks'"):
            replies(agent, f"fetch {BOATS}", web_tools={"allow_networks": ["10.0.0.0/8"]})

    def test_the_context_and_configurable_both_hold(self):
        found = replies(
            agent_on(FakeWeb(PAGES).client()),
            f"fetch {TIDES} & fetch {BOATS}",
            context={"web_tools": {"block_domains": ["a.test"]}},
            web_tools={"block_domains": ["b.test"]},
        )
        assert codes(found) == ["domain_refused"] * 2

    def test_each_run_has_its_own_paid_calls_for_all_its_turns(self):
        paid = provider("paid", api_key="the developer's")
        agent = agent_on(FakeWeb().client(search=paid))
        context = {"web_tools": {"max_paid_calls": 2}}
        for _ in range(2):
            found = replies(agent, "search a\nsearch b & search c\nsearch d", context=context)
            assert sorted(codes(found)) == ["ok", "ok", "paid_limit", "paid_limit"]
        assert len(paid.queries) == 4

    def test_runs_are_told_apart_in_a_langgraph_whose_runtime_has_no_control(self):
        search = WebSearchTool(FakeWeb().client(search=provider("paid", api_key="key")))
        context = {"web_tools": {"max_paid_calls": 1}}
        for _ in range(2):
            runtime = SimpleNamespace(context=context, stream_writer=lambda _: None)
            config = {"configurable": {"__pregel_runtime": runtime}}
            assert ["paid_limit" in search.invoke(q, config) for q in "ab"] == [False, True]

    def test_they_hold_in_a_subagent(self):
        client = FakeWeb(PAGES).client(search=provider("paid", api_key="key"))
        inner, found = agent_on(client), []

        def delegate(_state):
            for orders in (f"search a\nfetch {BOATS}", "search b"):
                found.extend(inner.invoke({"messages": [orders]})["messages"])

        graph = StateGraph(MessagesState).add_node(delegate).add_edge(START, "delegate").compile()
        options = {"block_domains": ["b.test"], "max_paid_calls": 1}
        graph.invoke({"messages": []}, context={"web_tools": options})
        found = [message for message in found if message.type == "tool"]
        assert codes(found) == ["ok", "domain_refused", "paid_limit"]

    def test_with_no_graph_calls_with_the_same_options_are_one_run(self):
        search = WebSearchTool(FakeWeb().client(search=provider("paid", api_key="key")))
        config = {"configurable": {"web_tools": {"max_paid_calls": 1}}}
        assert ["paid_limit" in search.invoke(q, config) for q in "ab"] == [False, True]

    @pytest.mark.parametrize("way", ["context", "configurable"])
    def test_a_runs_key_is_sent_and_is_kept_nowhere(self, site, tmp_path, way):
        traces = RunCollectorCallbackHandler()
        options = {"web_tools": {"api_keys": {"searxng": "tenant-s3cret"}}}
        with SqliteSaver.from_conn_string(str(tmp_path / "threads.db")) as saver:
            found = replies(
                agent_on(site.client(), saver),
                "search tides\nfetch ftp://a.test/",
                "ann",
                config={"callbacks": [traces]},
                **{"context": options} if way == "context" else options,
            )
        assert "tenant-s3cret" in site.requests_for("/search")[0].headers["authorization"]
        saved = repr(sqlite3.connect(tmp_path / "threads.db").serialize())
        for record in (saved, repr(found), repr(list(every_run(traces.traced_runs)))):
            assert site.tides in record
            assert "s3cret" not in record

    def test_run_options_hide_their_keys_from_the_debug_stream(self, site):
        options = RunOptions(api_keys={"searxng": "tenant-s3cret"})
        config = {"configurable": {"thread_id": "ann", "web_tools": options}}
        agent = agent_on(site.client(), InMemorySaver())
        streamed = repr(list(agent.stream({"messages": ["search q"]}, config, stream_mode="debug")))
        assert ("RunOptions" in streamed, "s3cret" in streamed) == (True, False)

    async def test_a_key_function_sees_the_callers_variables(self, site):
        user = ContextVar("user", default="nobody")
        agent = agent_on(site.client(search=SearXNG(base_url=site.server.url, api_key=user.get)))
        user.set("ann")
        replies(agent, "search tides")
        user.set("bob")
        await agent.ainvoke({"messages": ["search tides"]})
        sent = [request.headers["authorization"] for request in site.requests_for("/search")]
        assert sent == ["Bearer ann", "Bearer bob"]

    async def test_they_bind_the_retriever(self):
        retriever = WebSearchRetriever(client=FakeWeb(PAGES).client())
        config = {"configurable": {"web_tools": {"block_domains": ["b.test"]}}}
        found = [
            retriever.invoke("boat water"),
            retriever.invoke("boat water", config),
            await retriever.ainvoke("boat water", config),
        ]
        sources = [{document.metadata["source"] for document in each} for each in found]
        assert sources == [{TIDES, BOATS}, {TIDES}, {TIDES}]


def every_run(runs):
    for run in runs:
        yield run.inputs, run.outputs, run.extra, run.serialized, run.events
        yield from every_run(run.child_runs)


def own_nodes(client, checkpointer, **options):
    """A graph whose tools are called by a node of the user's own."""
    tools = {tool.name: tool for tool in WebToolkit(client, **options).get_tools()}

    def act(state):
        calls = Obedient().invoke(state["messages"])
        return {"messages": [calls, *(tools[c["name"]].invoke(c) for c in calls.tool_calls)]}

    graph = StateGraph(MessagesState).add_node(act).add_edge(START, "act")
    return graph.compile(checkpointer=checkpointer)


class TestKnownURLs:
    @pytest.mark.parametrize("build", [agent_on, own_nodes])
    def test_a_thread_keeps_its_urls_through_a_restart(self, tmp_path, build):
        fake = FakeWeb(PAGES | {TIDES: f"See [the boats]({BOATS})."}, results=[TIDES])

        def after_a_restart(orders, thread):
            with SqliteSaver.from_conn_string(str(tmp_path / "threads.db")) as saver:
                return codes(replies(build(fake.client(), saver, known_urls=[]), orders, thread))

        after_a_restart("search tides", "ann")
        assert after_a_restart(f"fetch {BOATS}", "ann") == ["refused"]
        assert after_a_restart(f"fetch {TIDES}", "ann") == ["ok"]
        assert after_a_restart(f"fetch {BOATS}", "ann") == ["ok"]
        assert after_a_restart(f"fetch {TIDES}", "bob") == ["refused"]

    @pytest.mark.parametrize("threads", [("ann", "bob"), (None, None)])
    def test_two_users_of_one_graph_share_only_the_developers_urls(self, threads):
        ann, bob = threads
        saver = InMemorySaver() if ann else None
        agent = agent_on(FakeWeb(PAGES).client(), saver, known_urls=[BOATS])
        assert codes(replies(agent, f"search tides\nfetch {TIDES}", ann)) == ["ok", "ok"]
        assert codes(replies(agent, f"fetch {TIDES}\nfetch {BOATS}", bob)) == ["refused", "ok"]

    def test_a_program_can_allow_what_one_user_typed(self):
        agent = agent_on(FakeWeb(PAGES).client(), InMemorySaver(), known_urls=[])
        typed = HumanMessage(f"fetch {TIDES}", additional_kwargs={"known_urls": [TIDES]})
        assert codes(replies(agent, typed, "ann")) == ["ok"]
        assert codes(replies(agent, f"fetch {TIDES}", "bob")) == ["refused"]

    def test_with_no_graph_a_session_is_a_conversation(self):
        search, fetch = WebToolkit(FakeWeb(PAGES).client(), known_urls=[]).get_tools()
        ann, bob = ({"configurable": {"session_id": name}} for name in ("ann", "bob"))
        search.invoke("tides", ann)
        assert ["refused" in fetch.invoke(TIDES, user) for user in (ann, bob)] == [False, True]

    def test_a_graph_with_no_messages_goes_by_its_thread(self):
        search, fetch = WebToolkit(FakeWeb(PAGES).client(), known_urls=[]).get_tools()
        graph = StateGraph(str).add_node(
            "act", lambda text: (fetch if "/" in text else search).invoke(text)
        )
        graph = graph.add_edge(START, "act").compile()
        ann, bob = ({"configurable": {"thread_id": name}} for name in ("ann", "bob"))
        graph.invoke("tides", ann)
        assert ["refused" in graph.invoke(TIDES, user) for user in (ann, bob)] == [False, True]


@pytest.mark.parametrize(
    ("handle", "content"), [(True, "Error: web_search"), ("No.", "No."), (lambda _: "Oh.", "Oh.")]
)
def test_a_failure_has_its_code_in_the_artifact(site, handle, content):
    site.server.add("/search", markdown("Busy.", 429))
    search = WebSearchTool(site.client(search_budget=0.2), handle_tool_error=handle)
    call = {"type": "tool_call", "id": "1", "name": "web_search", "args": {"query": "tides"}}
    message = search.invoke(call)
    assert (message.status, message.name) == ("error", "web_search")
    assert message.content.startswith(content)
    error = message.artifact["error"]
    assert (error["code"], error["transient"]) == ("rate_limited", True)


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_a_slow_call_streams_its_progress(site, mode, quick_progress):
    seen = threading.Event()
    url = site.server.add("/slow", lambda _: seen.wait(30) and markdown("At last."))
    run = {"input": {"messages": [f"fetch {url}"]}, "stream_mode": "custom"}
    agent, reports = agent_on(site.client()), []

    def receive(chunk):
        reports.append(chunk["web_tools"])
        if reports[-1]["message"] == "Waiting for local":
            seen.set()

    if mode == "sync":
        for chunk in agent.stream(**run):
            receive(chunk)
    else:
        async for chunk in agent.astream(**run):
            receive(chunk)
    assert seen.is_set()
    assert {report["tool"] for report in reports} == {"web_fetch"}


def test_an_answer_is_checked_against_the_messages():
    invented = "https://c.test/made-up"
    orders = f"fetch {TIDES}\nfetch {invented}"
    messages = agent_on(FakeWeb(PAGES).client()).invoke({"messages": [orders]})["messages"]
    answer = AIMessage(f'"High water is at six" ({TIDES}), or "at ten on Sundays" ({invented}).')
    for conversation in ([*messages, answer], [message.model_dump() for message in messages]):
        found = find_unsupported(conversation, answer)
        assert (found.urls, found.quotations) == ([invented], ["at ten on Sundays"])
