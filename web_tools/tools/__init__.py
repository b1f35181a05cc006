"""`web_search` and `web_fetch` as a model sees them: schema, validation and text, written once."""

from web_tools.tools.citations import Unsupported, find_unsupported
from web_tools.tools.result import ToolResult
from web_tools.tools.run_options import RunOptions
from web_tools.tools.settings import ToolOptions
from web_tools.tools.tool import Progress, Tool
from web_tools.tools.toolset import WebTools

__all__ = [
    "Progress",
    "RunOptions",
    "Tool",
    "ToolOptions",
    "ToolResult",
    "Unsupported",
    "WebTools",
    "find_unsupported",
]
