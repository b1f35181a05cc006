"""`web_search` and `web_fetch` as an MCP server."""

import asyncio
from importlib.metadata import version
from typing import Any, Unpack

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from web_tools import ConfigError, WebClient
from web_tools.adapters import KNOWN_URLS, MCP_DATA
from web_tools.tools import Progress, ToolOptions, WebTools

_CONVERSATION = "agent-web-tools/conversation"
_KNOWN_URLS = "agent-web-tools/known_urls"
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
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            tool = _for_request(tools, context)[params.name]
        except ConfigError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        result = await tool.acall(**params.arguments or {})
        # The data goes in _meta: some hosts show the model structured content in place of text.
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=result.text)],
            is_error=result.is_error,
            _meta={MCP_DATA: result.data},
        )

    server: Server[Any] = Server(
        "web-tools",
        version=version("agent-web-tools"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    if options.get("known_urls") is not None:
        _require_http_sessions(server)
    return server


def _require_http_sessions(server: Server[Any]) -> None:
    """The newest protocol has no sessions. A client that cannot discover it uses the one before."""
    usual = server.get_request_handler("server/discover")

    async def discover(context: ServerRequestContext[Any], params: Any) -> Any:
        if context.request or not usual:
            raise MCPError(types.METHOD_NOT_FOUND, "This server needs a session. Send initialize.")
        return await usual.handler(context, params)

    server.add_request_handler("server/discover", types.RequestParams, discover)


def _for_request(tools: WebTools, context: ServerRequestContext[Any]) -> WebTools:
    """The tools in this request's conversation: the one that the host names, in its session."""
    meta: dict[str, Any] = dict(context.meta or {})
    name, known = meta.get(_CONVERSATION), meta.get(_KNOWN_URLS, [])
    if not (isinstance(known, list) and all(isinstance(url, str) for url in known)):
        raise ConfigError(f"{_KNOWN_URLS} must be a list of URLs.")
    # Over HTTP all clients share one lifespan. On a stream, each connection has its own.
    request = context.request
    session = request.headers.get("mcp-session-id") if request else context.lifespan_context
    home = asyncio.get_running_loop()

    def report(progress: Progress) -> None:
        sending = context.session.report_progress(progress.seconds, message=progress.message)
        asyncio.run_coroutine_threadsafe(sending, home)

    return tools.for_run(
        conversation=None if session is None and name is None else (session, str(name)),
        history=[{KNOWN_URLS: known}],
        on_progress=report,
    )


def serve_stdio(server: Server[Any]) -> None:
    """Serve over standard input and output until the host closes them."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
