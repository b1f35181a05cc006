"""The soak's calls on rendered pages, good and hostile, while the browser is killed."""

import asyncio
import os
import random
import threading
import time
from contextlib import suppress
from functools import partial

import psutil

from benchmarks.soak.calls import Breach, Call
from benchmarks.soak.documents import code_and_text
from benchmarks.soak.server import BROKEN, WHOLE, last_words
from tests.rig.apps import app, prose
from web_tools import WebClient
from web_tools.providers import Browser
from web_tools.providers.browser import pool
from web_tools.tools import WebTools

SECONDS = 15
_SECONDS_BETWEEN_KILLS = 10
_KILLED = ("The browser stopped", "The page crashed", "did not start")
_GOOD = """say(`own ${number}`);
    say((await (await fetch(`/${kind}/${number}`)).text()).slice(-60))"""
# Each with the code of its error. A page's text so far is no error.
_HOSTILE = {
    "loop": ("say(`own ${number}`); for (;;);", None),
    "poll": ("say(`own ${number}`); for (;;) await fetch(`/text/${number}`)", None),
    "hang": ("say(`own ${number}`); fetch(`/hang/${number}`)", None),
    "leave": ("location = 'http://blocked.test/'", "domain_refused"),
    "circle": ("location.reload()", "too_many_redirects"),
    "huge": ("root.textContent = 'tide '.repeat(3e6)", "too_large"),
}


def browser_processes():
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "python" not in child.name():
                found.append(child)
    return found


class BrowserCalls:
    """Like `Calls`. The pages are put in `folder`, for the server."""

    def __init__(self, ports, folder, seed):
        self._base, self._seed = f"http://127.0.0.1:{ports.plain}/file", seed
        for name, (code, _) in {"good": (_GOOD, None), **_HOSTILE}.items():
            given = "const [kind, number] = location.search.slice(1).split('/');"
            (folder / name).write_text(app(given + code))
        self._web = WebClient(
            fetch=["local", Browser(sandbox=os.geteuid() != 0)],
            allow_networks=["127.0.0.1"],
            block_domains=["blocked.test"],
            fetch_timeout=SECONDS,
        )
        self._tools = WebTools(self._web)

    def warm_up(self):
        """Load Playwright, fill the caches, and start killing."""
        import playwright.async_api  # noqa: F401

        for number in range(300):  # more than the caches of URLs hold
            self._web.fetch(self._base.replace("/file", f"/html/{number}"))
        self._web.close()
        pool._IDLE_SECONDS = 1  # so each round ends with no browser
        threading.Thread(target=self._kill, daemon=True).start()

    def close(self):
        self._web.close()
        self._tools = WebTools(self._web)

    def make(self, number):
        chance = random.Random(f"{self._seed} {number}")
        name = "good" if chance.random() < 0.85 else chance.choice(list(_HOSTILE))
        kind = chance.choice(WHOLE * 3 + BROKEN)
        url = f"{self._base}/{name}?{kind}/{number}"
        web, tool = self._web, self._tools.fetch
        batch = lambda: next(iter(web.fetch_many([url], progress=False)))  # noqa: E731
        way, blocking, awaitable = chance.choice(
            [
                ("fetch", partial(web.fetch, url), partial(web.afetch, url)),
                ("batch", batch, partial(asyncio.to_thread, batch)),
                ("tool", partial(tool.call, url), partial(tool.acall, url)),
            ]
        )
        # In a batch, the wait for the browser does not count against the page's own time.
        seconds = SECONDS * (2 if way == "batch" else 1)
        judge = partial(_judge, name, kind, number)
        return Call(f"{way} {url}", seconds, blocking, awaitable, judge)

    def _kill(self):
        while True:
            time.sleep(_SECONDS_BETWEEN_KILLS)
            # Only while it has a page: an idle one must be seen to end by itself.
            with suppress(psutil.Error):
                commands = {each: " ".join(each.cmdline()) for each in browser_processes()}
                pages = [each for each, words in commands.items() if "--type=renderer" in words]
                main = [e for e, w in commands.items() if "-pipe" in w and "--type=" not in w]
                if pages and main:
                    random.choice(random.choice((pages, main))).kill()


def _notes(result):
    return getattr(getattr(result, "page", result), "notes", "")


def _judge(name, kind, number, result):
    code, text = code_and_text(result)
    expected = _HOSTILE[name][1] if name in _HOSTILE else None
    if code is None:
        wanted = last_words(number) if name == "good" and kind in WHOLE else ""
        is_whole = wanted in text or "unfinished" in f"{text}{_notes(result)}"
        if expected or prose(f"own {number}") not in text or not is_whole:
            raise Breach("whole", f"a page that ends {text[-120:]!r}")
        return "page"
    if any(sign in text for sign in _KILLED):
        return "killed"
    if "timeout" in (code, *text.replace(":", " ").split()):
        return "timeout of a good page" if name == "good" else "timeout"
    if not expected or (expected != code and f"browser: {expected}" not in text):
        raise Breach("outcome", f"{code}: {text[:400]}")
    return expected
