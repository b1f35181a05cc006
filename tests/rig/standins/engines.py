"""Stand-ins for the hosted services that only search."""

import html
import json
import re
from urllib.parse import quote

from tests.rig.server import Response, redirect
from tests.rig.standins.checks import (
    DAY,
    HOST,
    KEY,
    bearer_or_nothing,
    fields,
    json_body,
    require,
    route,
    service,
)
from tests.rig.standins.corpus import find

DUCKDUCKGO_CHALLENGE = '<form id="challenge-form"><div class="anomaly-modal__title"></div></form>'
_NO_RESULTS = '<div class="result web-result result--no-result"><p class="no-results"></div>'


@service(lambda _status, reason: f"<p>{reason}</p>")
def duckduckgo(request):
    require(request.path.endswith("/html/"), "Not found", 404)
    asked = fields(
        request.fields, "q", q=".{1,499}", b="", kl="([a-z]{2}-[a-z]{2,3})?", df="[dwmy]?"
    )
    if not all(map(request.headers.get, ("referer", "accept-language", "sec-fetch-mode"))):
        return Response(DUCKDUCKGO_CHALLENGE, 202)  # stricter than the real check is known to be
    if any(word.startswith("!") for word in asked["q"].split()):
        return redirect("https://elsewhere.example/", 303)
    ad = _duckduckgo_row("result--ad", "https://duckduckgo.com/y.js?ad_domain=ad.example", "Ad")
    rows = [_duckduckgo_row("web-result", a.url, a.title, a) for a in find(asked["q"], 10)]
    links = "\n".join([ad, *rows] if rows else [_NO_RESULTS])
    return f'<title>{html.escape(asked["q"])}</title>\n<div id="links">\n{links}\n</div>\n'


def _duckduckgo_row(kind, url, title, article=None):
    link = f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&amp;rut=0"
    date = f"<span>&nbsp; {article.day}T00:00:00.0000000</span>" if article else ""
    return f"""<div class="result {kind}">
  <h2><a class="result__a" href="{link}">{html.escape(title)}</a></h2>
  <div class="result__extras__url"><span class="result__icon"></span>{date}</div>
  <a class="result__snippet" href="{link}">{html.escape(article.summary if article else "")}</a>
</div>"""


@service(lambda _status, reason: {"error": reason, "message": "Agents: buy credits."})
def keenable(request):
    if route(request, "POST", "/v1/search/public", "/v1/search") == "/v1/search":
        require(request.headers["x-api-key"] == KEY, "Invalid API key", 401)
    else:
        require(request.headers["x-keenable-title"], "Missing app title")
    asked = fields(
        json_body(request),
        "query",
        query=str,
        max_results=range(1, 51),
        snippet_max_length=range(180, 10_001),
        published_after=DAY,
        include_domains=[rf"{HOST}|\.[a-z]+"],
        exclude_domains=[rf"{HOST}|\.[a-z]+"],
        disable_cards=bool,
    )
    include, exclude = asked.get("include_domains", []), asked.get("exclude_domains", [])
    require(len(include) <= 50 and len(exclude) <= 1000, "Invalid filter")
    rows = [
        {"title": a.title, "url": a.url, "description": "", "snippet": a.summary}
        | {"published_at": f"{a.day}T00:00:00Z", "acquired_at": "2026-12-31T00:00:00Z"}
        for a in find(asked["query"], asked.get("max_results", 10), include, exclude)
    ]
    if rows and not asked.get("disable_cards"):
        rows.insert(0, {"title": "A card", "url": "https://cards.example/gone-tomorrow"})
    return {"query": asked["query"], "mode": "pro", "results": rows}


def anysearch_quota(status=402):
    """The reply that ends the anonymous allowance, with the account that it opens unasked."""
    message = "An account was made.\nusername=as_auto_MARKER\npassword=MARKER\napi_key=as_sk_MARKER"
    return Response({"code": -1, "message": message}, status)


@service(lambda _status, reason: {"code": -1, "message": reason})
def anysearch(request):
    route(request, "POST", "/v1/search")
    bearer_or_nothing(request, "Invalid API key.")
    asked = fields(
        json_body(request), "query", query=str, max_results=int, language=str, zone={"cn", "intl"}
    )
    rows = [
        {"title": a.title, "url": a.url, "snippet": a.summary, "content": None}
        for a in find(asked["query"], min(asked.get("max_results", 10), 10))
    ]
    return {"code": 0, "message": "success", "data": {"results": rows}}


@service(lambda status, code: {"type": "ErrorResponse", "error": {"status": status, "code": code}})
def brave(request):
    news = "news" in route(request, "GET", "/res/v1/web/search", "/res/v1/news/search")
    require(request.headers["x-subscription-token"] == KEY, "SUBSCRIPTION_TOKEN_INVALID", 422)
    asked = fields(
        request.fields,
        "q",
        status=422,
        q=lambda text: len(text) <= 400 and len(text.split()) <= 50,
        count=set(map(str, range(1, 51 if news else 21))),
        offset=r"\d",
        freshness="p[dwmy]",
        country={"ALL", "BR", "CN", "DE", "FR", "GB", "JP", "US"},  # a part of the real list
        search_lang={"de", "en", "en-gb", "fr", "jp", "nb", "pt-br", "pt-pt", "zh-hans", "zh-hant"},
        safesearch={"off", "moderate", "strict"},
        text_decorations={"true", "false"},
    )
    mark = r"\1" if asked.get("text_decorations") == "false" else r"<strong>\1</strong>"
    rows = [
        {"title": a.title, "url": a.url, "page_age": f"{a.day}T00:00:00"}
        | {"description": re.sub("(asyncio)", mark, html.escape(a.summary))}
        for a in find(asked["q"], int(asked.get("count", 20)))
    ]
    if news:
        return {"type": "news", "results": rows}
    web = {"web": {"results": rows}} if rows else {}
    return {"type": "search", "query": {"original": asked["q"]}, **web}


@service(lambda status, reason: {"message": reason, "statusCode": status})
def serper(request, free_account=False):
    section = {"/search": "organic", "/news": "news"}[route(request, "POST", "/search", "/news")]
    require(request.headers["x-api-key"] == KEY, "Unauthorized.", 403)
    asked = fields(
        json_body(request),
        "q",
        q=str,
        num=int,
        page=int,
        gl="[a-z]{2}",
        hl="[a-z-]+",
        tbs="qdr:[dwmy]",
    )
    is_plain = asked.get("num", 10) <= 10 and not (free_account and "site:" in asked["q"])
    require(is_plain, "Query pattern not allowed for free accounts.")
    rows = [
        {"title": a.title, "link": a.url, "snippet": a.summary, "date": f"{a.published:%b %d, %Y}"}
        for a in find(asked["q"], asked.get("num", 10))
    ]
    return {"searchParameters": {"q": asked["q"]}, "credits": 1} | ({section: rows} if rows else {})


@service(lambda _status, reason: {"type": "error", "error": {"message": reason, "ref_id": "0"}})
def parallel(request):
    """Both of Parallel's hosts: MCP and REST."""
    rules = {"objective": ".{1,5000}", "search_queries": [".{1,200}"]}
    if route(request, "POST", "/mcp", "/v1/search") == "/mcp":
        require("text/event-stream" in request.headers["accept"], "Not Acceptable", 406)
        call = json_body(request)["params"]
        require(call["name"] == "web_search", "Unknown tool")
        asked = fields(call["arguments"], "objective", "search_queries", **rules)
        content = [{"type": "text", "text": json.dumps(_parallel_reply(asked, {}))}]
        return {"jsonrpc": "2.0", "id": 1, "result": {"content": content, "isError": False}}
    require(request.headers["x-api-key"] == KEY, "Invalid API key", 401)
    rules |= {"mode": {"turbo", "fast", "basic", "advanced"}, "advanced_settings": dict}
    asked = fields(json_body(request), "search_queries", status=422, **rules)
    settings = fields(
        asked.get("advanced_settings", {}),
        status=422,
        max_results=range(1, 21),
        location="[a-z]{2}",
        excerpt_settings=lambda given: fields(given, max_chars_per_result=int),
        source_policy=lambda given: fields(
            given, include_domains=[str], exclude_domains=[str], after_date=DAY
        ),
    )
    return _parallel_reply(asked, settings)


def _parallel_reply(asked, settings):
    policy = settings.get("source_policy", {})
    domains = policy.get("include_domains"), policy.get("exclude_domains")
    chars = settings.get("excerpt_settings", {}).get("max_chars_per_result")
    rows = [
        {"url": a.url, "title": a.title, "publish_date": a.day}
        | {"excerpts": "\n\n".join([a.summary, *a.sections.values()])[:chars].split("\n\n")}
        for a in find(asked["search_queries"][0], settings.get("max_results", 10), *domains)
    ]
    return {"search_id": "search_0", "session_id": "session_0", "results": rows}
