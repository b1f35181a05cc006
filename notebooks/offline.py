"""What the notebooks use in place of the web when `OFFLINE` is set. It lasts until a restart."""

import asyncio
import os
import re
import sys
import time
from contextlib import ExitStack
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))  # the stand-ins belong to the tests, which are not installed

from tests.rig.server import Server  # noqa: E402
from tests.rig.standins import HOSTS, StandIns  # noqa: E402

# Invented, so that a trail has something to show.
_SECONDS_TO_ANSWER = {
    "mcp.exa.ai": 0.45,
    "api.keenable.ai": 0.2,
    "html.duckduckgo.com": 0.3,
    "api.anysearch.com": 0.6,
}
_SECONDS_TO_MISS_A_NAME = 0.15
_SETTINGS_FOR_THE_REAL_WEB = re.compile(
    r".*_API_KEY|.*_PROXY|(WEB_TOOLS|SEARX|LANGSMITH|LANGCHAIN).*", re.IGNORECASE
)
_LINK_TO_A_PAGE = re.compile(r'(href="[\w-]+)\.md')
_kept_open = ExitStack()


def stand_ins():
    """A `network` on which the search services, and six invented pages, answer from loopback."""
    for name in filter(_SETTINGS_FOR_THE_REAL_WEB.fullmatch, list(os.environ)):
        del os.environ[name]
    print("Offline: loopback stand-ins answer. Their pages and their speeds are invented.")
    return _kept_open.enter_context(_SlowStandIns())


class _SlowStandIns(StandIns):
    def __init__(self):
        super().__init__({h: _after(wait, HOSTS[h]) for h, wait in _SECONDS_TO_ANSWER.items()})

    async def resolve(self, host):
        if host not in self.hosts:
            await asyncio.sleep(_SECONDS_TO_MISS_A_NAME)
        return await super().resolve(host)


def _after(seconds, answer):
    def delayed(request):
        time.sleep(seconds)
        return answer

    return delayed


def _with_ids(html):
    def with_id(heading):
        name = re.sub(r"<.*?>|[^\w -]", "", heading[2]).lower().replace(" ", "-")
        return f'<{heading[1]} id="{name}">{heading[2]}'

    return re.sub(r"<(h\d)>(.*)", with_id, html)


def serve_the_manual():
    """Serve docs/ on loopback, as HTML with a menu and a footer. Returns its first page's URL."""
    os.environ["no_proxy"] = "127.0.0.1"
    render = MarkdownIt("js-default").render
    pages = {path.stem: path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*.md"))}
    menu = render("".join(f"- [{name}]({name}.md)\n" for name in pages))
    server = Server()
    for name, text in pages.items():
        content = _with_ids(render(text))
        html = f"""<!doctype html>
<html lang="en"><head><title>{escape(text.splitlines()[0].lstrip("# "))}</title></head>
<body><nav>{menu}</nav><main>{content}</main><footer>MIT licence</footer></body></html>"""
        server.add(f"/docs/{name}.html", _LINK_TO_A_PAGE.sub(r"\1.html", html))
    print("Offline: the site is this project's own manual, served on loopback.")
    return f"{server.url}/docs/{next(iter(pages))}.html"
