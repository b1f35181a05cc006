"""`web_search` and `web_fetch` as LangChain tools."""

from collections.abc import Callable
from typing import Any, Literal, Unpack

from langchain_core.tools import BaseTool, BaseToolkit, ToolException
from pydantic import ConfigDict, Field

from web_tools import WebClient
from web_tools.adapters import reject_unknown
from web_tools.tools import Tool, ToolOptions, ToolResult, WebTools


class _WebTool(BaseTool):
    tool: Tool = Field(exclude=True, repr=False)
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"

    def __init__(
        self, name: str, client: WebClient | WebTools | None, keywords: dict[str, Any]
    ) -> None:
        tool = keywords.pop("tool", None)  # `configurable_fields` rebuilds a tool from its fields
        own = frozenset() if tool or isinstance(client, WebTools) else ToolOptions.__optional_keys__
        # BaseTool would accept a misspelt keyword in silence.
        reject_unknown(f"{type(self).__name__} setting", keywords, [*own, *BaseTool.model_fields])
        options = {option: keywords.pop(option) for option in own.intersection(keywords)}
        if tool is None:
            tool = (client if isinstance(client, WebTools) else WebTools(client, **options))[name]
        defaults = {
            "name": tool.name,
            "description": tool.description,
            "args_schema": tool.arguments,
            "handle_tool_error": True,  # without it, a failure ends the agent's run
        }
        super().__init__(tool=tool, **defaults | keywords)

    def _parse_input(self, tool_input: Any, tool_call_id: str | None) -> Any:
        # The tool validates, so that bad arguments fail as a message like anything else.
        return tool_input

    def _run(self, /, *values: Any, **named: Any) -> tuple[str, dict[str, Any]]:
        return _content_and_artifact(self.tool.call(*values, **named))

    async def _arun(self, /, *values: Any, **named: Any) -> tuple[str, dict[str, Any]]:
        return _content_and_artifact(await self.tool.acall(*values, **named))


def _content_and_artifact(result: ToolResult) -> tuple[str, dict[str, Any]]:
    if result.is_error:
        raise ToolException(result.text)
    return result.text, result.data


class WebSearchTool(_WebTool):
    """`web_search`. The model gets numbered results, and the message's `artifact` holds the data.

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

    It takes a `client` and the options of `web_tools.tools.WebTools`.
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
