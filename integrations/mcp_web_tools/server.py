"""`web_search` and `web_fetch` as an MCP server."""

from importlib.metadata import version
from typing import Any, Unpack

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from web_tools import ConfigError, WebClient
from web_tools.tools import ToolOptions, WebTools

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)


def create_server(client: WebClient | None = None, **options: Unpack[ToolOptions]) -> Server[Any]:
    """An MCP server with both tools. It takes the options of `web_tools.tools.WebTools`."""
    tools = WebTools(client, **options)
    listed = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.schema,
            annotations=_READ_ONLY,
        )
        for tool in tools
    ]

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        _context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            tool = tools[params.name]
        except ConfigError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        result = await tool.acall(**params.arguments or {})
        # The data goes in _meta: some hosts show the model structured content in place of text.
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=result.text)],
            is_error=result.is_error,
            _meta={"agent-web-tools/data": result.data},
        )

    return Server(
        "web-tools",
        version=version("agent-web-tools"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(server: Server[Any]) -> None:
    """Serve over standard input and output until the host closes them."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
