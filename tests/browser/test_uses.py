"""The browser through each door."""

from tests.rig.apps import app, data, paths, prose
from tests.rig.server import Response
from web_tools.tools import WebTools

ROUTER = """const show = () => { root.innerHTML = ""; say("route " + (location.hash.slice(2) || "home")) };
    show(); addEventListener("hashchange", show);
    document.body.insertAdjacentHTML("afterbegin", `<nav><a href="#/">Home</a> <a href="#/tides">Tides</a>
    <a href="#/tides?id=spring">Spring</a> <a href="added">Added</a> <a href="closed">Closed</a></nav>
    <iframe src="closed-frame"></iframe>`); fetch("closed-data")"""


def test_a_crawl_follows_added_links_and_routes_and_obeys_robots(client, server):
    server.add("/robots.txt", b"User-agent: *\nDisallow: /closed")
    server.add("/added", app("say('added page')"))
    run = client("local").crawl(server.add("/", app(ROUTER)))
    texts = {
        outcome.url.removeprefix(server.url): outcome.page.markdown.split("\n")[0]
        for outcome in run
    }
    assert texts == {
        "/": prose("route home"),
        "/#/tides": prose("route tides"),
        "/added": prose("added page"),
    }
    assert not [path for path in paths(server) if path.startswith("/closed")]
    assert all("agent-web-tools" in request.headers["user-agent"] for request in server.requests)


def test_a_stored_page_is_rendered_again_though_its_shell_is_unchanged(client, server, tmp_path):
    shell = Response(app("load('/data')"), headers={"etag": '"same"'})
    url = server.add("/", lambda r: Response(status=304) if r.headers["if-none-match"] else shell)
    for word in ("ebb", "flood"):
        server.add("/data", data(word))
        [outcome] = client("local").fetch_many([url], store=tmp_path / "pages.db")
        assert prose(word) in outcome.page.markdown


async def test_the_tool_reads_a_route_from_a_running_loop(client, server):
    url = server.add("/", app(ROUTER))
    result = await WebTools(client("local")).fetch.acall(f"{url}#/tides")
    assert prose("route tides") in result.text and paths(server).count("/") == 1
