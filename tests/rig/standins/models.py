"""Stand-ins for the three Messages endpoints that have a web_search tool."""

from tests.rig.standins.checks import HOST, KEY, fields, json_body, require, route, service
from tests.rig.standins.corpus import find

_TOOL = {"type": {"web_search_20250305"}, "name": {"web_search"}, "max_uses": int}
_ANTHROPIC_ONLY = {"allowed_domains": [HOST], "blocked_domains": [HOST], "user_location": dict}


def _error(_status, reason):
    return {"type": "error", "error": {"type": "api_error", "message": reason}}


@service(_error)
def minimax(request):
    found = _search(request, "/anthropic/v1/messages", "invalid api key (2049)")
    rows = [_row(a, f"{a.day} 18:00:00") | {"content": a.summary} for a in found]
    return _turn(rows, None) | {"base_resp": {"status_code": 0, "status_msg": ""}}


@service(_error)
def deepseek(request):
    found = _search(request, "/anthropic/v1/messages", "Authentication Fails")
    require(request.fields["model"] != "deepseek-v4-flash", "Model Not Exist")
    return _turn([_row(a, None) for a in found], _citations(found))


@service(_error)
def anthropic(request, has_credit=True):
    require(has_credit, "Your credit balance is too low to access the Anthropic API.")
    found = _search(request, "/v1/messages", "invalid x-api-key", **_ANTHROPIC_ONLY)
    return _turn([_row(a, f"{a.published:%B %d, %Y}") for a in found], _citations(found))


def _search(request, path, bad_key, **tool_rules):
    route(request, "POST", path)
    require(request.headers["x-api-key"] == KEY, bad_key, 401)
    require(request.headers["anthropic-version"], "anthropic-version: header is required")
    asked = fields(
        json_body(request),
        *("model", "max_tokens", "messages", "tools"),
        model=str,
        max_tokens=int,
        messages=[lambda message: fields(message, "content", role={"user"}, content=str)],
        tools=[lambda tool: fields(tool, "type", "name", **_TOOL, **tool_rules)],
        thinking=dict,
    )
    allowed, blocked = (asked["tools"][0].get(f"{kind}_domains") for kind in ("allowed", "blocked"))
    require(not (allowed and blocked), "allowed_domains and blocked_domains exclude each other")
    query = asked["messages"][0]["content"].split(": ", 1)[-1]
    return find(query, None, allowed, blocked)


def _row(article, age):
    return {
        "type": "web_search_result",
        "url": article.url,
        "title": article.title,
        "page_age": age,
    }


def _citations(found):
    return [
        {"type": "web_search_result_location", "url": a.url, "cited_text": a.summary}
        for a in found[:2]
    ]


def _turn(rows, citations):
    content = [
        {"type": "text", "text": "I will search for that."},
        {"type": "server_tool_use", "id": "call_1", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "call_1", "content": rows},
        {"type": "text", "text": "The search found "},
        {"type": "text", "text": f"{len(rows)} pages.", "citations": citations},
    ]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"}
