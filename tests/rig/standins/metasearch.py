"""Stand-ins for the self-hosted servers, whose engines a test can choose."""

from dataclasses import dataclass

from tests.rig.server import redirect
from tests.rig.standins.checks import (
    RANGES,
    bearer_or_nothing,
    fields,
    json_body,
    require,
    route,
    service,
)
from tests.rig.standins.corpus import NOTHING, find


@dataclass(frozen=True)
class Engine:
    name: str
    category: str = "general"
    failure: str | None = None
    enabled: bool = True
    time_range: bool = True
    safesearch: bool = True


# A real server nearly always has an engine that is suspended.
ENGINES = (Engine("alpha"), Engine("beta", failure="Suspended: CAPTCHA"), Engine("gamma", "news"))


@service(lambda _status, reason: {"error": reason})
def searxng(request, engines=ENGINES):
    if request.path.endswith("/config"):
        return {"engines": list(map(_config_entry, engines))}
    require(request.path.endswith("/search"), "Not found", 404)
    asked = fields(
        request.fields,
        "q",
        q=str,
        format=str,
        pageno=r"[1-9]\d*",
        time_range={"", *RANGES},
        language=r"[a-z]{2,3}(-[a-zA-Z]{2})?|all|auto",
        safesearch={"0", "1", "2"},
        categories=str,
        engines=str,
    )
    words = asked["q"].split()
    if any(word.startswith("!!") for word in words):
        return redirect("https://elsewhere.example/")
    if asked.get("format") != "json":
        return "<!doctype html><title>SearXNG</title>"
    query = " ".join(word for word in words if word[0] not in "!:<")
    run = _engines_to_run(asked, engines)
    working = [engine.name for engine in run if not engine.failure]
    rows = [
        {"url": a.url, "title": a.title, "content": a.summary, "engine": working[0]}
        | {"publishedDate": f"{a.day}T00:00:00"}
        for a in (find(query) if working else [])
    ]
    return {
        "query": query,
        "results": rows,
        "answers": [],
        "infoboxes": [],
        "corrections": [],
        "suggestions": ["asyncio"] if working and NOTHING in query else [],
        "unresponsive_engines": [[e.name, e.failure] for e in run if e.failure],
    }


def _config_entry(engine):
    return {
        "name": engine.name,
        "categories": [engine.category],
        "enabled": engine.enabled,
        "safesearch": engine.safesearch,
        "time_range_support": engine.time_range,
    }


def _engines_to_run(asked, engines):
    """Unknown names and engines that lack the time range are passed over in silence."""
    named = [e for e in engines if e.name in asked.get("engines", "").split(",")]
    listed = [e for e in engines if e.category in asked.get("categories", "").split(",")]
    if not named and not listed:
        listed = [e for e in engines if e.category == "general"]
    chosen = dict.fromkeys([*named, *(e for e in listed if e.enabled)])
    return [e for e in chosen if e.time_range or not asked.get("time_range")]


@service(lambda _status, reason: {"error": reason})
def degoog(request, engines=ENGINES):
    route(request, "POST", "/api/search")
    bearer_or_nothing(request, "You shall not pass!")
    asked = fields(
        json_body(request), "query", query=str, type=str, page=int, time=str, lang="[a-z]{2,3}"
    )
    kind = asked.get("type", "web")
    run = [e for e in engines if e.category == {"web": "general"}.get(kind, kind)]
    working = [engine.name for engine in run if not engine.failure]
    rows = [
        {"title": a.title, "url": a.url, "snippet": a.summary, "sources": working}
        for a in (find(asked["query"]) if working else [])
    ]
    timings = [{"name": e.name, "status": "captcha" if e.failure else "ok"} for e in run]
    return {"query": asked["query"], "type": kind, "results": rows, "engineTimings": timings}
