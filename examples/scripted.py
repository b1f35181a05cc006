"""A stand-in for a language model, for each framework, so that an agent runs with no key.

It does not reason. It searches, reads the first result that opens, and quotes the passage that
shares most words with the question. Like a real model, it sees only the text of the messages.
"""

import re
from dataclasses import dataclass

from web_tools.reading import Document

_RESULT_URL = re.compile(r"^URL: (https?://\S+)$", re.MULTILINE)
_PAGE = re.compile(r"^URL: (\S+).*?\n\n(.*?)\n</untrusted-web-content", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"\A(#+ .*\n*)+")
_PAGES_TO_TRY = 3


@dataclass
class Call:
    tool: str
    arguments: dict


def next_move(question, replies, keywords=None):
    """The next `Call`, or the answer, given what the tools have replied so far."""
    if not replies:
        return Call("web_search", {"query": keywords or question})
    found, *pages = replies
    if pages and (answer := _quote(pages[-1], question)):
        return answer
    if unread := _RESULT_URL.findall(found)[len(pages) : _PAGES_TO_TRY]:
        return Call("web_fetch", {"url": unread[0], "query": question})
    return f"I found no answer. The last reply began: {replies[-1].splitlines()[0]}"


def _quote(reply, question):
    if reply.startswith(("Error:", "HTTP ")) or not (page := _PAGE.search(reply)):
        return None
    url, markdown = page.groups()
    passages = Document(markdown).passages(question)
    texts = (_HEADING.sub("", passage.text).strip() for passage in passages)
    return next((f"{text}\nSource: {url}" for text in texts if text), None)


def langchain_model(keywords=None):
    """A LangChain chat model that searches for `keywords`, or else for the question."""
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class ScriptedModel(BaseChatModel):
        _llm_type = property(lambda self: "scripted")

        def bind_tools(self, tools, **_):
            return self

        def _generate(self, messages, stop=None, run_manager=None, **_):
            question = next(message.text for message in messages if message.type == "human")
            replies = [message.text for message in messages if message.type == "tool"]
            move = next_move(question, replies, keywords)
            if isinstance(move, Call):
                call = {"id": f"call-{len(replies)}", "name": move.tool, "args": move.arguments}
                message = AIMessage("", tool_calls=[call])
            else:
                message = AIMessage(move)
            return ChatResult(generations=[ChatGeneration(message=message)])

    return ScriptedModel()


def llama_index_llm(keywords=None):
    """A LlamaIndex LLM that searches for `keywords`, or else for the question."""
    from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
    from llama_index.core.llms.mock import MockFunctionCallingLLM

    def respond(messages, **_):
        question = next(message.content for message in messages if message.role == "user")
        replies = [message.content for message in messages if message.role == "tool"]
        move = next_move(question, replies, keywords)
        if not isinstance(move, Call):
            return ChatMessage(role="assistant", content=move)
        call = ToolCallBlock(
            tool_call_id=f"call-{len(replies)}", tool_name=move.tool, tool_kwargs=move.arguments
        )
        return ChatMessage(role="assistant", blocks=[call])

    return MockFunctionCallingLLM(response_generator=respond)
