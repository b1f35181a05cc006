"""One call of a tool on a service's hosted MCP server. These servers need no session."""

import json
import re
from typing import Any

from web_tools.errors import RateLimitError, ServerError, WebError
from web_tools.net.http import Http, present
from web_tools.net.reply import Reply, dig
from web_tools.providers.wire import reply_error

# Not splitlines(): it also cuts at U+2028, which page text may hold.
_EVENT = re.compile(r"(?:^|[\r\n])data: ?(\{[^\r\n]*)")


async def call_tool(
    http: Http, url: str, tool: str, arguments: dict[str, Any], **params: str
) -> Reply:
    """The reply, which `tool_result` reads."""
    call = {"name": tool, "arguments": present(arguments)}
    return await http.post(
        url,
        params=params,
        headers={"accept": "application/json, text/event-stream"},
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    )


def tool_result(reply: Reply) -> dict[str, Any]:
    """The result in `reply`, which is JSON or a stream of events."""
    events = map(json.loads, _EVENT.findall(reply.text))
    message = next((e for e in events if "result" in e or "error" in e), None) or reply.json()
    if "error" in message:
        said = dig(message, "error", "message")
        if "rate limit" in str(said):
            raise allowance_spent(reply)
        raise reply_error(reply, ServerError, said=said)
    result: dict[str, Any] = message["result"]
    return result


def allowance_spent(reply: Reply) -> WebError:
    """The service's own words are left out: they urge a model to get a key."""
    return reply_error(reply, RateLimitError, said="the keyless allowance")
