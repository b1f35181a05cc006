"""A LlamaIndex agent that searches and reads the web. As it stands, it needs no network or key.

pip install ".[examples]"
python examples/llama_index_agent.py
"""

import asyncio

from llama_index.core.agent.workflow import FunctionAgent, ToolCall

from llama_index_web_tools import WebToolSpec
from web_tools import WebClient

# For a real model and the live web, install llama-index-llms-openai, set its key, and change this:
LLM = None  # from llama_index.llms.openai import OpenAI; LLM = OpenAI("gpt-5-mini")

QUESTION = "What can I use for an asyncio timeout on older versions of Python?"


async def ask(llm, web):
    agent = FunctionAgent(llm=llm, tools=WebToolSpec(client=web).to_tool_list())
    print(f"Question: {QUESTION}\n")
    run = agent.run(QUESTION)
    async for event in run.stream_events():
        if isinstance(event, ToolCall):
            print(f"  {event.tool_name} {event.tool_kwargs}")
    print(f"\nAnswer: {await run}")


if LLM:
    asyncio.run(ask(LLM, WebClient()))
else:
    from replay import RECORDED_SEARCH, recorded_web
    from scripted import llama_index_llm

    with recorded_web() as network:
        asyncio.run(ask(llama_index_llm(RECORDED_SEARCH), WebClient(network=network)))
