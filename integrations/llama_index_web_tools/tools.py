"""`web_search` and `web_fetch` as LlamaIndex tools."""

from typing import Any, Unpack

from llama_index.core.tools import FunctionTool, ToolMetadata, ToolOutput
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec

from web_tools import WebClient
from web_tools.tools import ToolOptions, ToolResult, WebTools


class _WebFunctionTool(FunctionTool):
    """`FunctionTool` cannot mark a returned value as an error; this does."""

    def call(self, /, *args: Any, **kwargs: Any) -> ToolOutput:
        return _marked(super().call(*args, **kwargs))

    async def acall(self, /, *args: Any, **kwargs: Any) -> ToolOutput:
        return _marked(await super().acall(*args, **kwargs))


def _marked(output: ToolOutput) -> ToolOutput:
    output.is_error = output.raw_output.is_error
    return output


class WebToolSpec(BaseToolSpec):
    """Both tools over one client: `FunctionAgent(tools=WebToolSpec().to_tool_list(), llm=llm)`.

    It takes a `client` and the options of `web_tools.tools.WebTools`. Each output's `raw_output`
    is a `ToolResult`, whose `data` is for the program.
    """

    def __init__(self, client: WebClient | None = None, **options: Unpack[ToolOptions]) -> None:
        self.web_tools = WebTools(client, **options)
        self.spec_functions = [(tool.name, f"a{tool.name}") for tool in self.web_tools]

    def web_search(self, /, *values: Any, **named: Any) -> ToolResult:
        """Search: `query`, and optionally `count`, `time_range` and `domains`."""
        return self.web_tools.search.call(*values, **named)

    async def aweb_search(self, /, *values: Any, **named: Any) -> ToolResult:
        """`web_search`, for async code."""
        return await self.web_tools.search.acall(*values, **named)

    def web_fetch(self, /, *values: Any, **named: Any) -> ToolResult:
        """Read a page: `url`, and optionally `query` or `offset`."""
        return self.web_tools.fetch.call(*values, **named)

    async def aweb_fetch(self, /, *values: Any, **named: Any) -> ToolResult:
        """`web_fetch`, for async code."""
        return await self.web_tools.fetch.acall(*values, **named)

    def get_metadata_from_fn_name(
        self, fn_name: str, spec_functions: list[SPEC_FUNCTION_TYPE] | None = None
    ) -> ToolMetadata | None:
        for tool in self.web_tools:
            if fn_name in (tool.name, f"a{tool.name}"):
                return ToolMetadata(tool.description, tool.name, tool.arguments)
        return None

    def to_tool_list(self, *args: Any, **kwargs: Any) -> list[FunctionTool]:
        """`web_search` and `web_fetch`, less any that the client has turned off."""
        return [
            _WebFunctionTool(fn=tool.fn, async_fn=tool.async_fn, metadata=tool.metadata)
            for tool in super().to_tool_list(*args, **kwargs)
        ]
