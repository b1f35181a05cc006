"""`web_search` and `web_fetch` as LlamaIndex tools."""

from dataclasses import dataclass
from typing import Any, Unpack

from llama_index.core.async_utils import asyncio_run
from llama_index.core.tools import FunctionTool, ToolMetadata, ToolOutput
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec
from llama_index.core.workflow import Context
from llama_index_instrumentation.dispatcher import active_instrument_tags

from web_tools import ConfigError, WebClient
from web_tools.adapters import KNOWN_URLS, checked_urls
from web_tools.tools import ToolOptions, ToolResult, WebTools

_OPTIONS = "web_tools"
_KNOWN_URLS = "web_tools_known_urls"


@dataclass(frozen=True, repr=False, eq=False)
class _RawOutput(ToolResult):
    """As a dataclass, it keeps its data when a workflow saves its events. No model sees it."""

    text: str
    data: dict[str, Any]
    is_error: bool


class _WebFunctionTool(FunctionTool):
    """Takes the agent's `Context` but does not need one, and marks a failure as an error."""

    def __init__(self, tool: FunctionTool) -> None:
        super().__init__(fn=tool.fn, async_fn=tool.async_fn, metadata=tool.metadata)
        self.requires_context, self.ctx_param_name = True, "ctx"

    def call(self, /, *args: Any, **kwargs: Any) -> ToolOutput:
        return _marked(super().call(*args, **{"ctx": None} | kwargs))

    async def acall(self, /, *args: Any, **kwargs: Any) -> ToolOutput:
        return _marked(await super().acall(*args, **{"ctx": None} | kwargs))


def _marked(output: ToolOutput) -> ToolOutput:
    output.raw_output = _RawOutput(**vars(output.raw_output))
    output.is_error = output.raw_output.is_error
    return output


async def _add_known_urls(ctx: Context, urls: list[str]) -> None:
    async with ctx.store.edit_state() as state:  # tools run in parallel
        state[_KNOWN_URLS] = list(dict.fromkeys([*state.get(_KNOWN_URLS, ()), *urls]))


class WebToolSpec(BaseToolSpec):
    """Both tools over one client: `FunctionAgent(tools=WebToolSpec().to_tool_list(), llm=llm)`.

    It takes a `client` and the options of `web_tools.tools.WebTools`. Each output's `raw_output`
    is a `ToolResult`, whose `data` is for the program. A run's `RunOptions` go in the `Context`'s
    store, under `web_tools`.
    """

    def __init__(self, client: WebClient | None = None, **options: Unpack[ToolOptions]) -> None:
        self.web_tools = WebTools(client, **options)
        self.spec_functions = [(tool.name, f"a{tool.name}") for tool in self.web_tools]

    def web_search(self, /, *values: Any, **named: Any) -> ToolResult:
        """Search: `query`, and the tool's other arguments."""
        return self._call("web_search", values, named)

    async def aweb_search(self, /, *values: Any, **named: Any) -> ToolResult:
        """`web_search`, for async code."""
        return await self._acall("web_search", values, named)

    def web_fetch(self, /, *values: Any, **named: Any) -> ToolResult:
        """Read a page: `url`, and the tool's other arguments."""
        return self._call("web_fetch", values, named)

    async def aweb_fetch(self, /, *values: Any, **named: Any) -> ToolResult:
        """`web_fetch`, for async code."""
        return await self._acall("web_fetch", values, named)

    async def allow(self, ctx: Context, *urls: str) -> None:
        """Add to the `known_urls` of one conversation, such as the URLs in a user's message."""
        self.web_tools.allow()  # fails if any URL can be fetched already
        await _add_known_urls(ctx, list(checked_urls(urls).values()))

    def _call(self, name: str, values: tuple[Any, ...], named: dict[str, Any]) -> ToolResult:
        if isinstance(named.get("ctx"), Context):  # its store has only async methods
            result: ToolResult = asyncio_run(self._acall(name, values, named))
            return result
        named.pop("ctx", None)
        return self.web_tools[name].call(*values, **named)

    async def _acall(self, name: str, values: tuple[Any, ...], named: dict[str, Any]) -> ToolResult:
        if not isinstance(ctx := named.pop("ctx", None), Context):
            return await self.web_tools[name].acall(*values, **named)
        options = await ctx.store.get(_OPTIONS, default=None)
        if isinstance(options, dict) and options.get("api_keys"):
            raise ConfigError("Keys in a dict are saved with the Context. Use RunOptions(...).")
        known = await ctx.store.get(_KNOWN_URLS, default=[])
        run = active_instrument_tags.get().get("llamaindex.run_id", ctx)
        tools = self.web_tools.for_run(
            options,
            run=run,
            conversation=await ctx.store.get("memory", default=None),
            history=[{KNOWN_URLS: known}],
        )
        result = await tools[name].acall(*values, **named)
        if not set(found := result.data.get(KNOWN_URLS, ())) <= set(known):
            await _add_known_urls(ctx, found)
        return result

    def get_metadata_from_fn_name(
        self, fn_name: str, spec_functions: list[SPEC_FUNCTION_TYPE] | None = None
    ) -> ToolMetadata | None:
        for tool in self.web_tools:
            if fn_name in (tool.name, f"a{tool.name}"):
                return ToolMetadata(tool.description, tool.name, tool.arguments)
        return None

    def to_tool_list(self, *args: Any, **kwargs: Any) -> list[FunctionTool]:
        """`web_search` and `web_fetch`, less any that the client has turned off."""
        return list(map(_WebFunctionTool, super().to_tool_list(*args, **kwargs)))
