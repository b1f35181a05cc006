"""`web_search` and `web_fetch` as LangChain tools."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Unpack

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, BaseToolkit, ToolException
from pydantic import ConfigDict, Field

from langchain_web_tools.runs import CurrentRun
from web_tools import WebClient
from web_tools.adapters import reject_unknown
from web_tools.tools import Tool, ToolOptions, ToolResult, WebTools


class _WebTool(BaseTool):
    web_tools: WebTools = Field(exclude=True, repr=False)
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    _tool_name: str

    def __init__(
        self, name: str, client: WebClient | WebTools | None, keywords: dict[str, Any]
    ) -> None:
        client = keywords.pop("web_tools", client)  # `configurable_fields` rebuilds from fields
        own = frozenset() if isinstance(client, WebTools) else ToolOptions.__optional_keys__
        # BaseTool would accept a misspelt keyword in silence.
        reject_unknown(f"{type(self).__name__} setting", keywords, [*own, *BaseTool.model_fields])
        options = {option: keywords.pop(option) for option in own.intersection(keywords)}
        web_tools = client if isinstance(client, WebTools) else WebTools(client, **options)
        tool = web_tools[name]
        defaults = {
            "name": tool.name,
            "description": tool.description,
            "args_schema": tool.arguments,
            "handle_tool_error": True,  # without it, a failure ends the agent's run
        }
        super().__init__(web_tools=web_tools, **defaults | keywords)
        self._tool_name = name  # `name` is the user's to change

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> Any:
        # The tool validates, so that bad arguments fail as a message like anything else.
        values, named = ((), tool_input) if isinstance(tool_input, dict) else ((tool_input,), {})
        return (values, named, tool_call_id), {}

    def _run(self, values: Sequence[Any], named: dict[str, Any], call_id: str | None) -> Any:
        return self._output(self._tool_for_run().call(*values, **named), call_id)

    async def _arun(self, values: Sequence[Any], named: dict[str, Any], call_id: str | None) -> Any:
        return self._output(await self._tool_for_run().acall(*values, **named), call_id)

    def _tool_for_run(self) -> Tool:
        return CurrentRun().tools(self.web_tools)[self._tool_name]

    def _output(self, result: ToolResult, call_id: str | None) -> tuple[Any, dict[str, Any]]:
        if not result.is_error:
            return result.text, result.data
        error, handle = ToolException(result.text), self.handle_tool_error
        if not (handle and call_id):
            raise error
        # LangChain's own message for a handled error has no artifact.
        content: Any = handle(error) if callable(handle) else handle
        message = ToolMessage(
            result.text if content is True else content,
            artifact=result.data,
            status="error",
            name=self.name,
            tool_call_id=call_id,
        )
        return message, result.data


class WebSearchTool(_WebTool):
    """`web_search`. The model gets the results, and the message's `artifact` holds the data.

    It takes a `client`, the options of `web_tools.tools.WebTools`, and `BaseTool`'s own fields.
    With `handle_tool_error=False`, a failure raises `ToolException`.
    """

    def __init__(self, client: WebClient | WebTools | None = None, **keywords: Any) -> None:
        super().__init__("web_search", client, keywords)


class WebFetchTool(_WebTool):
    """`web_fetch`. The model gets Markdown, and the message's `artifact` holds facts about it.

    It takes the same keywords as `WebSearchTool`. With `known_urls`, use `WebToolkit`, whose two
    tools share what they have seen.
    """

    def __init__(self, client: WebClient | WebTools | None = None, **keywords: Any) -> None:
        super().__init__("web_fetch", client, keywords)


class WebToolkit(BaseToolkit):
    """Both tools over one client: `create_agent(model, WebToolkit().get_tools())`.

    It takes a `client` and the options of `web_tools.tools.WebTools`. A run's `RunOptions` go
    under `web_tools`, in the runtime context or in `configurable`.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True)

    web_tools: WebTools = Field(exclude=True, repr=False)

    def __init__(self, client: WebClient | None = None, **options: Unpack[ToolOptions]) -> None:
        super().__init__(web_tools=WebTools(client, **options))  # type: ignore[call-arg]

    def get_tools(self) -> list[BaseTool]:
        """`web_search` and `web_fetch`, less any that the client has turned off."""
        classes: dict[str, Callable[[WebTools], BaseTool]] = {
            "web_search": WebSearchTool,
            "web_fetch": WebFetchTool,
        }
        return [classes[tool.name](self.web_tools) for tool in self.web_tools]
