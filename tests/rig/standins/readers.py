"""Stand-ins for the services that fetch pages. All but Jina also search."""

import json
from urllib.parse import urlsplit

from tests.rig.server import Response
from tests.rig.standins.checks import (
    DAY,
    HOST,
    KEY,
    RANGES,
    WEB_URL,
    bearer_or_nothing,
    fields,
    json_body,
    require,
    route,
    service,
)
from tests.rig.standins.corpus import FORBIDDEN, at, find

# A page whose path is one of these codes fails with it, under this status.
EXA_FAULTS = {
    **dict.fromkeys(("PROHIBITED_CONTENT", "CONTENT_FILTER_ERROR", "ROBOTS_FILTER_FAILED"), 403),
    "NO_CONTENT_FOUND": 400,
    "FETCH_DOCUMENT_ERROR": 422,
}
FIRECRAWL_FAULTS = {
    "SCRAPE_DNS_RESOLUTION_ERROR": 200,
    **dict.fromkeys(("UNSUPPORTED_SITE", "unsafe_domain_blocked"), 403),
    "SCRAPE_MEDIA_ACCESS_DENIED": 403,
    "SCRAPE_NO_CACHED_DATA": 404,
    "SCRAPE_TIMEOUT": 408,
    **dict.fromkeys(("SCRAPE_ALL_ENGINES_FAILED", "SCRAPE_SSL_ERROR", "CRAWL_DENIAL"), 500),
}
# The title and the text of pages that no search finds, by path.
_ODD_PAGES = {
    "contact": ("Contact\nus", "Write to us with this form, which is protected by reCAPTCHA."),
    "challenge": ("Just a moment...", "Solve the captcha to go on."),
    "blank": ("Blank", ""),
}

_EXA_SEARCH = {
    "query": str,
    "numResults": range(1, 101),
    "category": {"news", "company", "people", "publication"},
    "includeDomains": [str],
    "excludeDomains": [str],
    "startPublishedDate": f"{DAY}(T.+)?",
    "userLocation": "[A-Za-z]{2}",
    "moderation": bool,
}


def _path(url):
    return urlsplit(url).path[1:]


def _exa_fault(asked):
    if FORBIDDEN in asked.get("query", ""):
        return "PROHIBITED_CONTENT"
    return next((_path(url) for url in asked.get("urls", ()) if _path(url) in EXA_FAULTS), None)


def exa(request):
    """Both of Exa's hosts: MCP and REST."""
    return _exa_mcp(request) if request.path.endswith("/mcp") else _exa_rest(request)


def exa_event(text, **extras):
    """A tool's result, framed as the MCP server frames it."""
    message = {"result": {"content": [{"type": "text", "text": text}], **extras}, "jsonrpc": "2.0"}
    event = f"event: message\ndata: {json.dumps(message | {'id': 1}, ensure_ascii=False)}\n\n"
    return Response(event.encode(), headers={"content-type": "text/event-stream"})


@service(lambda _status, reason: {"id": None, "error": {"code": -32000, "message": reason}})
def _exa_mcp(request):
    accept = request.headers.get("accept", "")
    require("application/json" in accept and "text/event-stream" in accept, "Not Acceptable", 406)
    call = json_body(request)
    require(call.get("jsonrpc") == "2.0" and call.get("method") == "tools/call", "Invalid Request")
    tool, arguments = call["params"]["name"], call["params"]["arguments"]
    if tool not in call.get("tools", "web_search_exa,web_fetch_exa").split(","):
        return exa_event(f"MCP error -32602: Tool {tool} not found", isError=True)
    if tag := _exa_fault(arguments):  # the tag itself is not passed on
        return exa_event(f"{tool} error ({EXA_FAULTS[tag]}): Not allowed", isError=True)
    if tool == "web_fetch_exa":
        asked = fields(arguments, "urls", urls=[WEB_URL], maxCharacters=int)
        if odd := _ODD_PAGES.get(_path(url := asked["urls"][0])):
            body = f"\nAuthor: The\nteam\n\n{odd[1]}" if odd[1] else ""
            return exa_event(f"# {odd[0]}\nURL: {url}{body}")
        if not (a := at(url)):
            return exa_event(f"Error fetching URL(s): {url}: CRAWL_NOT_FOUND", isError=True)
        text = a.markdown[: asked.get("maxCharacters", 3000)]
        return exa_event(f"# {a.title}\nURL: {a.url}\nPublished: {a.day}\n\n{text}")
    sizes = dict.fromkeys(("highlightsMaxCharacters", "textMaxCharacters"), lambda size: size >= 1)
    asked = fields(arguments, "query", **_EXA_SEARCH, **sizes, enableHighlights=bool)
    rows = _exa_rows(asked, asked.get("enableHighlights"), asked.get("textMaxCharacters", 10**9))
    return exa_event(json.dumps({"results": rows}) if rows else "No search results found.")


@service(lambda _status, tag: {"requestId": "0", "error": tag.capitalize(), "tag": tag})
def _exa_rest(request):
    path = route(request, "POST", "/search", "/contents")
    require(request.headers["x-api-key"] == KEY, "INVALID_API_KEY", 401)
    tag = _exa_fault(json_body(request))
    require(not tag, tag, EXA_FAULTS.get(tag))
    if path == "/search":
        asked = fields(json_body(request), "query", **_EXA_SEARCH, contents=dict)
        contents = fields(asked.get("contents", {}), highlights=bool, text=dict)
        chars = contents.get("text", {}).get("maxCharacters")
        return {"requestId": "0", "results": _exa_rows(asked, contents.get("highlights"), chars)}
    url = fields(json_body(request), "urls", urls=[WEB_URL], text=bool, maxAgeHours=int)["urls"][0]
    if article := at(url):
        row = _exa_row(article) | {"text": article.markdown}
        return {"results": [row], "statuses": [{"id": url, "status": "success"}]}
    error = {"tag": "CRAWL_NOT_FOUND", "httpStatusCode": 404}
    return {"results": [], "statuses": [{"id": url, "status": "error", "error": error}]}


def _exa_rows(asked, highlights, chars):
    limits = asked.get("numResults", 10), asked.get("includeDomains"), asked.get("excludeDomains")
    return [
        _exa_row(a)
        | ({"highlights": [a.summary]} if highlights else {})
        | ({"text": a.markdown[:chars]} if chars else {})
        for a in find(asked["query"], *limits)
    ]


def _exa_row(a):
    return {"id": a.url, "url": a.url, "title": a.title, "publishedDate": f"{a.day}T00:00:00.000Z"}


_SCRAPE = {
    "formats": [{"markdown", "html", "rawHtml"}],
    "maxAge": int,
    "waitFor": int,
    "timeout": range(1000, 300_001),
    "proxy": {"basic", "enhanced", "auto"},
    **dict.fromkeys(("onlyMainContent", "blockAds", "mobile"), bool),
    **dict.fromkeys(("skipTlsVerification", "storeInCache"), bool),
}


@service(lambda _status, reason: {"success": False, "error": reason})
def firecrawl(request):
    path = route(request, "POST", "/v2/search", "/v2/scrape")
    bearer_or_nothing(request, "Unauthorized: Invalid token")
    if path == "/v2/scrape":
        asked = fields(json_body(request), "url", url=WEB_URL, **_SCRAPE)
        require(asked.get("waitFor", 0) <= asked.get("timeout", 60_000) / 2, "waitFor is too long")
        if (code := _path(asked["url"])) in FIRECRAWL_FAULTS:
            return _firecrawl_fault(code)
        return {"success": True, "data": _scrape(asked["url"], asked)}
    asked = fields(
        json_body(request),
        "query",
        query=".{1,500}",
        limit=range(1, 101),
        sources=[lambda source: source in ({"type": "web"}, {"type": "news"})],
        includeDomains=[HOST],
        excludeDomains=[HOST],
        tbs="qdr:[hdwmy]|cdr:1,.+",
        country="[A-Za-z]{2}",
        lang=str,
        location=str,
        safe=bool,
        timeout=int,
        scrapeOptions=lambda options: fields(options, **_SCRAPE) is options,
    )
    include, exclude = asked.get("includeDomains"), asked.get("excludeDomains")
    require(not (include and exclude), "includeDomains and excludeDomains exclude each other")
    if FORBIDDEN in asked["query"]:
        return _firecrawl_fault("SCRAPE_TIMEOUT")
    data = {}
    for source in (entry["type"] for entry in asked.get("sources", [{"type": "web"}])):
        for a in find(asked["query"], asked.get("limit", 10), include, exclude):
            row = {"url": a.url, "title": a.title, "description": a.summary}
            if source == "news":
                row = {"url": a.url, "title": a.title, "snippet": a.summary, "date": "3 months ago"}
            if "scrapeOptions" in asked:
                row |= _scrape(a.url, asked["scrapeOptions"])
            data.setdefault(source, []).append(row)
    return {"success": True, "creditsUsed": 2, "data": data}


def _firecrawl_fault(code):
    wait = {"retry-after": 300} if code == "SCRAPE_TIMEOUT" else {}
    return Response({"success": False, "code": code, "error": "No"}, FIRECRAWL_FAULTS[code], wait)


def _scrape(url, options):
    metadata = {"sourceURL": url, "url": url, "contentType": "text/html; charset=utf-8"}
    if not (a := at(url)):
        return {"markdown": "# Not found", "metadata": metadata | {"statusCode": 404}}
    forms = {"markdown": a.markdown, "html": a.html, "rawHtml": a.html}
    metadata |= {"statusCode": 200, "title": a.title, "language": ["en", "en"]}
    return {form: forms[form] for form in options.get("formats", ["markdown"])} | {
        "metadata": metadata
    }


@service(lambda _status, reason: {"detail": {"error": reason}})
def tavily(request):
    path = route(request, "POST", "/search", "/extract")
    given = request.headers["authorization"], request.headers["x-tavily-access-mode"]
    require(given in ((f"Bearer {KEY}", None), (None, "keyless")), "Invalid API key.", 401)
    if path == "/extract":
        urls = fields(json_body(request), "urls", urls=[WEB_URL], format={"markdown", "text"})
        found = {url: at(url) for url in urls["urls"]}
        return {
            "results": [{"url": u, "raw_content": a.markdown} for u, a in found.items() if a],
            "failed_results": [
                {"url": u, "error": "Failed" if _path(u) == "blank" else "404 page not found"}
                for u, a in found.items()
                if not a
            ],
        }
    asked = fields(
        json_body(request),
        "query",
        query=".{1,400}",
        max_results=range(21),
        topic={"general", "news", "finance"},
        time_range=RANGES,
        language="[a-z]{2,3}|zh-cn",
        country={"brazil", "germany", "united kingdom", "united states"},  # a part of the real list
        include_domains=lambda domains: len(domains) <= 300,
        exclude_domains=lambda domains: len(domains) <= 150,
        include_answer=bool,
    )
    limits = asked.get("max_results", 5), asked.get("include_domains"), asked.get("exclude_domains")
    found = find(asked["query"], *limits)
    news = asked.get("topic") == "news"
    require(not (news and "country" in asked), "country needs the general topic")
    rows = [
        {"url": a.url, "title": a.title, "content": a.summary, "raw_content": None}
        | ({"published_date": f"{a.published:%a, %d %b %Y %H:%M:%S} GMT"} if news else {})
        for a in found
    ]
    answer = found[0].summary if found and asked.get("include_answer") else None
    return {"query": asked["query"], "answer": answer, "results": rows}


@service(lambda status, reason: {"data": None, "code": status, "message": reason})
def jina(request):
    route(request, "POST", "/")
    bearer_or_nothing(request, "Invalid API key")
    url = fields(request.fields, "url", url=WEB_URL)["url"]
    if request.headers["accept"] != "application/json":
        return f"Title: \n\nURL Source: {url}\n\nMarkdown Content:\n".encode()
    data = {"content": "Not found", "warning": "Target URL returned error 404: Not Found"}
    if a := at(url):
        published = f"{a.published:%a, %d %b %Y %H:%M:%S} GMT"
        data = {"title": a.title, "content": a.markdown, "publishedTime": published}
    elif odd := _ODD_PAGES.get(_path(url)):
        warning = "This page maybe requiring CAPTCHA" * ("captcha" in odd[1].lower())
        data = {"title": odd[0], "content": odd[1], "warning": warning}
    return {"code": 200, "status": 20000, "data": {"url": url, **data}}
