"""A LangChain agent that searches and reads the web. As it stands, it needs no network or key.

pip install ".[examples]"
python examples/langchain_agent.py
"""

from langchain.agents import create_agent

from langchain_web_tools import WebToolkit
from web_tools import WebClient

# For a real model and the live web, install langchain-openai, set its key, and change this line:
MODEL = None  # MODEL = "openai:gpt-5-mini"

QUESTION = "What can I use for an asyncio timeout on older versions of Python?"


def ask(model, web):
    agent = create_agent(model, WebToolkit(client=web).get_tools())
    print(f"Question: {QUESTION}\n")
    messages = agent.invoke({"messages": [("user", QUESTION)]})["messages"]
    for message in messages:
        for call in getattr(message, "tool_calls", []):
            print(f"  {call['name']} {call['args']}")
    print(f"\nAnswer: {messages[-1].text}")


if MODEL:
    ask(MODEL, WebClient())
else:
    from replay import RECORDED_SEARCH, recorded_web
    from scripted import langchain_model

    with recorded_web() as network:
        ask(langchain_model(RECORDED_SEARCH), WebClient(network=network))
