"""What LangChain's config, and LangGraph's runtime within it, say about the current run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from langchain_core.runnables import RunnableConfig, ensure_config

from web_tools import WebClient
from web_tools.adapters import SOLE_CONVERSATION, client_for_run, field_of
from web_tools.tools import WebTools

_OPTIONS = "web_tools"
# LangGraph need not be installed. These also reach a tool that a node of one's own calls, where
# nothing would inject a `ToolRuntime`.
_RUNTIME, _READ_STATE = "__pregel_runtime", "__pregel_read"


class CurrentRun:
    def __init__(self, config: RunnableConfig | None = None) -> None:
        self._configurable = configurable = ensure_config(config)["configurable"]
        runtime = configurable.get(_RUNTIME)
        self._write = runtime and runtime.stream_writer  # a new function for each run
        thread = configurable.get("thread_id", configurable.get("session_id"))
        self._thread = None if thread is None else str(thread)
        self._options = [
            field_of(runtime and runtime.context, _OPTIONS),
            configurable.get(_OPTIONS),
        ]
        # A graph makes one `control` for a run and all its subgraphs; an older LangGraph has none.
        # With no graph, the calls that are given the same options are one run.
        run = field_of(runtime, "control") or self._write or self._options[1]
        self._identity = run, self._thread

    def client(self, client: WebClient) -> WebClient:
        return client_for_run(client, self._options, self._identity)

    def tools(self, tools: WebTools) -> WebTools:
        write = self._write
        return tools.for_run(
            *self._options,
            run=self._identity,
            conversation=self._thread or write or self._options[1] or SOLE_CONVERSATION,
            history=self._messages(),
            on_progress=write and (lambda progress: write({_OPTIONS: asdict(progress)})),
        )

    def _messages(self) -> Iterator[Any]:
        if read := self._configurable.get(_READ_STATE):
            with suppress(KeyError):  # this graph's state has no messages
                yield from read("messages") or ()
