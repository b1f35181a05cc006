"""What one run, and one `Context`, has to itself in LlamaIndex."""

import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ToolCallResult
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.workflow import Context

from llama_index_web_tools import WebToolSpec
from tests.rig.scripted import provider
from web_tools.testing import FakeWeb
from web_tools.tools import RunOptions, find_unsupported

TIDES, BOATS = "https://a.test/tides", "https://b.test/boats"
PAGES = {TIDES: "# Tides\n\nHigh water is at six.", BOATS: "# Boats\n\nThe boat is Marigold."}


def obey(messages, **_):
    """Makes the calls that the user lists: `search WORDS` or `fetch URL`, a line for each turn."""
    asked = max(at for at, message in enumerate(messages) if message.role == "user")
    done = sum(message.role == "assistant" for message in messages[asked:])
    blocks = []
    for line in messages[asked].content.splitlines()[done : done + 1]:
        for number, order in enumerate(line.split(" & ")):
            verb, text = order.split(" ", 1)
            args = {"query" if verb == "search" else "url": text, "ctx": "the model's own"}
            call_id = f"{len(messages)}.{number}"
            blocks.append(
                ToolCallBlock(tool_call_id=call_id, tool_name=f"web_{verb}", tool_kwargs=args)
            )
    return ChatMessage(role="assistant", **{"blocks": blocks} if blocks else {"content": "Done."})


def agent_on(spec):
    llm = MockFunctionCallingLLM(response_generator=obey, is_chat_model=True)
    return FunctionAgent(tools=spec.to_tool_list(), llm=llm)


async def outputs(agent, orders, ctx=None, **more):
    run = agent.run(orders, ctx=ctx, **more)
    events = [event async for event in run.stream_events() if isinstance(event, ToolCallResult)]
    await run
    return [event.tool_output for event in events]


async def codes(*arguments, **more):
    found = await outputs(*arguments, **more)
    return [each.raw_output.data.get("error", {}).get("code", "ok") for each in found]


async def context_with(agent, options):
    ctx = Context(agent)
    await ctx.store.set("web_tools", options)
    return ctx


@pytest.mark.parametrize("wrap", [lambda agent: agent, lambda agent: AgentWorkflow([agent])])
async def test_options_bind_their_own_context(wrap):
    fake = FakeWeb(PAGES)
    agent = wrap(agent_on(WebToolSpec(fake.client())))
    ctx = await context_with(agent, {"allow_domains": ["a.test"], "language": "de"})
    assert await codes(agent, f"search q\nfetch {BOATS}", ctx) == ["ok", "domain_refused"]
    assert await codes(agent, f"search q\nfetch {BOATS}") == ["ok", "ok"]
    assert [query.language for query in fake.queries] == ["de", None]


async def test_each_run_has_its_own_paid_calls():
    agent = agent_on(WebToolSpec(FakeWeb().client(search=provider("paid", api_key="key"))))
    ctx = await context_with(agent, RunOptions(max_paid_calls=2))
    for _ in range(2):
        found = await codes(agent, "search a\nsearch b & search c", ctx)
        assert sorted(found) == ["ok", "ok", "paid_limit"]


async def test_a_key_is_used_in_every_run_and_is_never_saved(site):
    agent = agent_on(WebToolSpec(site.client()))
    ctx = await context_with(agent, RunOptions(api_keys={"searxng": "tenant-s3cret"}))
    found = [await outputs(agent, f"search {query}", ctx) for query in ("one", "two")]
    sent = [request.headers["authorization"] for request in site.requests_for("/search")]
    assert sent == ["Bearer tenant-s3cret"] * 2
    saved = json.dumps(ctx.to_dict())
    assert "s3cret" not in saved + repr(found)

    elsewhere = json.loads(saved.replace("in-memory:", "in-memory:of-another-process"))
    [failure] = await outputs(agent, "search three", Context.from_dict(agent, elsewhere))
    assert (failure.is_error, len(site.requests_for("/search"))) == (True, 2)
    assert "Set them again" in failure.content


async def test_a_key_in_a_plain_dict_is_refused(site):
    agent = agent_on(WebToolSpec(site.client()))
    ctx = await context_with(agent, {"api_keys": {"searxng": "s3cret"}})
    [failure] = await outputs(agent, "search q", ctx)
    assert ("Use RunOptions" in failure.content, site.server.requests) == (True, [])


async def test_known_urls_are_saved_with_their_context_and_no_other():
    fake = FakeWeb(PAGES, results={"tides": [TIDES], "boats": [BOATS]})
    agent = agent_on(WebToolSpec(fake.client(), known_urls=[]))
    await outputs(agent, "search tides & search boats", ann := Context(agent))
    both = f"fetch {TIDES}\nfetch {BOATS}"
    assert await codes(agent, both) == ["refused", "refused"]

    restarted = agent_on(WebToolSpec(fake.client(), known_urls=[]))
    restored = Context.from_dict(restarted, json.loads(json.dumps(ann.to_dict())))
    assert await codes(restarted, both, restored) == ["ok", "ok"]


async def test_known_urls_follow_a_memory_that_is_passed_to_each_run():
    agent = agent_on(WebToolSpec(FakeWeb(PAGES).client(), known_urls=[]))
    ann, bob = (ChatMemoryBuffer(token_limit=9999, tokenizer_fn=str.split) for _ in range(2))
    await outputs(agent, "search tides", memory=ann)
    assert await codes(agent, f"fetch {TIDES}", memory=ann) == ["ok"]
    assert await codes(agent, f"fetch {TIDES}", memory=bob) == ["refused"]


async def test_a_program_can_allow_what_one_user_typed():
    spec = WebToolSpec(FakeWeb(PAGES).client(), known_urls=[])
    agent = agent_on(spec)
    await spec.allow(ann := Context(agent), TIDES)
    assert await codes(agent, f"fetch {TIDES}", ann) == ["ok"]
    assert await codes(agent, f"fetch {TIDES}") == ["refused"]


async def test_a_sync_call_takes_a_context_too():
    spec = WebToolSpec(FakeWeb(PAGES).client())
    ctx = await context_with(agent_on(spec), {"block_domains": ["a.test"]})
    assert "domain_refused" in spec.to_tool_list()[1](url=TIDES, ctx=ctx).content


async def test_an_answer_is_checked_against_outputs_events_or_memory():
    agent = agent_on(WebToolSpec(FakeWeb(PAGES).client()))
    invented = "https://c.test/made-up"
    response = await agent.run(f"fetch {TIDES}\nfetch {invented}", ctx=(ctx := Context(agent)))
    response.response.content = f'"High water is at six" {TIDES} "at ten on Sundays" {invented}'
    events = response.tool_calls
    memory = await (await ctx.store.get("memory")).aget_all()
    for results in (events, [event.tool_output for event in events], memory):
        found = find_unsupported(results, response)
        assert (found.urls, found.quotations) == ([invented], ["at ten on Sundays"])
