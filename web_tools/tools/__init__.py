"""`web_search` and `web_fetch` as a model sees them: schema, validation and text, written once."""

from web_tools.tools.settings import ToolOptions
from web_tools.tools.tool import Tool, ToolResult
from web_tools.tools.toolset import WebTools

__all__ = ["Tool", "ToolOptions", "ToolResult", "WebTools"]
