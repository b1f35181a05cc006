"""The soak's calls, each with its deadline and with what it may end in."""

import asyncio
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.soak.server import BROKEN, DOMAIN, SILENT, WHOLE, last_words
from web_tools import Network, WebClient, WebError, extract
from web_tools._runtime.loop import in_thread
from web_tools.providers import Brave, Local, SearXNG
from web_tools.tools import WebTools

FETCH_SECONDS = 0.75
SEARCH_SECONDS = 1.0
# A batch has no deadline of its own: four tries at a busy host, and the pauses between them.
_BATCH_SECONDS = 4 * FETCH_SECONDS + 4
_HOSTS = 48  # more than a client keeps connections to
_KINDS = WHOLE * 5 + BROKEN + SILENT[:2] + ("trickle", "500", "429")
_BAD_PORTS = {
    "untrusted": "tls",
    "plain": "protocol",  # which speaks no TLS
    "closed": "network",
    "mute": "timeout",
    "full": "timeout",
}
_SEARCH_CODES = {"all_failed", "network", "timeout", "protocol", "rate_limited", "server_error"}
_CATCH_ALLS = ("own code failed", "not as documented", "An unexpected", "could not be read as")


class Breach(Exception):
    """Its arguments are the name of a check, and what broke it."""


@dataclass(frozen=True)
class Call:
    """`blocking` and `awaitable` make the same call. `judge` names the outcome, or raises."""

    name: str
    seconds: float
    blocking: Callable
    awaitable: Callable
    judge: Callable


class _Loopback(Network):
    async def resolve(self, host):
        await in_thread(partial(time.sleep, random.choice((0, 0, 0.005))))  # as getaddrinfo does
        return ["127.0.0.1"]


class Calls:
    """Makes the call with a given number: the same one on every run."""

    def __init__(self, ports, ca_file, seed):
        self._ports, self._seed = ports, seed
        plain, tls = f"http://127.0.0.1:{ports.plain}", f"https://api.{DOMAIN}:{ports.tls}"
        client = partial(
            WebClient,
            search=[
                SearXNG(base_url=plain, timeout=0.4),
                Brave(base_url=tls, ca_bundle=ca_file, api_key=lambda: "key", rate_limit=None),
            ],
            allow_networks=["127.0.0.1"],
            network=_Loopback(),
            fetch_timeout=FETCH_SECONDS,
            search_budget=SEARCH_SECONDS,
        )
        self._new_client = partial(client, fetch=Local(ca_bundle=ca_file))
        self.web = self._new_client()
        self.proxied = client(fetch=Local(ca_bundle=ca_file, proxy=plain))
        self._tools = WebTools(self.web, max_chars=200_000)

    def warm_up(self):
        """Load the extractor and the ranker: an import is no part of a call's time."""
        extract("<p>The tide turns.</p>" * 200).focus("tide", 100)

    def close(self):
        """Also forget the pages that the tools keep for paging: a cache, with its own bound."""
        self.web.close()
        self.proxied.close()
        self._tools = WebTools(self.web, max_chars=200_000)

    def make(self, number):
        chance = random.Random(f"{self._seed} {number}")
        makers = (self._fetch, self._search, self._fetch_tool, self._search_tool, self._batch)
        return chance.choices(makers, (55, 20, 12, 8, 5))[0](chance, number)

    def _target(self, chance, number):
        """A URL, and the outcome that it should have unless time runs out."""
        host = f"h{chance.choice((0, chance.randrange(_HOSTS)))}.{DOMAIN}"
        if chance.random() < 0.08:
            port, outcome = chance.choice(list(_BAD_PORTS.items()))
            return f"https://{host}:{getattr(self._ports, port)}/text/{number}", outcome
        kind = chance.choice(_KINDS)
        if chance.random() < 0.3:
            origin = f"https://{host}:{self._ports.tls}"
        else:
            origin = f"http://{host}:{self._ports.plain}"
        outcomes = {WHOLE: "page", ("garbage",): "protocol", BROKEN: "network", SILENT: "timeout"}
        outcome = next((o for kinds, o in outcomes.items() if kind in kinds), "http_status")
        return f"{origin}/{kind}/{number}", outcome

    def _fetch(self, chance, number):
        number -= number % 2  # so that some calls in flight are identical
        url, expected = self._target(random.Random(f"{self._seed} {number} url"), number)
        web = chance.choices((self.web, self.proxied, None), (90, 6, 4))[0] or self._new_client()
        if web is self.proxied and url.startswith("https"):
            expected = "page"

        def judge(page):
            if isinstance(page, WebError):
                return _judge_error(page.code, page, {expected})
            return _judge_page(page.ok, page.markdown, number, expected)

        calls = partial(web.fetch, url), partial(web.afetch, url)
        return Call(f"fetch {url}", FETCH_SECONDS, *calls, judge)

    def _fetch_tool(self, chance, number):
        url, expected = self._target(chance, number)

        def judge(result):
            if result.is_error:
                return _judge_error(result.data["error"]["code"], result.text, {expected})
            return _judge_page(result.data["status"] < 300, result.text, number, expected)

        calls = partial(self._tools.fetch.call, url), partial(self._tools.fetch.acall, url)
        return Call(f"web_fetch {url}", FETCH_SECONDS, *calls, judge)

    def _search(self, chance, number):
        read = chance.choice((0, 0, 0, 2))
        options = {"read": read, "fuse": chance.random() < 0.2, "query": f"tide {number}"}

        def judge(results):
            if isinstance(results, WebError):
                return _judge_error(results.code, results, _SEARCH_CODES)
            return _judge_results(" ".join(row.title for row in results), number)

        calls = partial(self.web.search, **options), partial(self.web.asearch, **options)
        return Call(f"search {options}", SEARCH_SECONDS + FETCH_SECONDS * bool(read), *calls, judge)

    def _search_tool(self, _chance, number):
        def judge(result):
            if result.is_error:
                return _judge_error(result.data["error"]["code"], result.text, _SEARCH_CODES)
            return _judge_results(result.text, number)

        tool, query = self._tools.search, f"tide {number}"
        calls = partial(tool.call, query), partial(tool.acall, query)
        return Call(f"web_search {query}", SEARCH_SECONDS, *calls, judge)

    def _batch(self, chance, number):
        targets = [self._target(chance, number) for _ in range(4)]
        # A site of its own for each, so that one's pauses are not another's wait.
        urls = {url.replace("//", f"//b{n}", 1): end for n, (url, end) in enumerate(targets)}
        wanted = chance.choice((1, len(urls), len(urls)))  # some callers leave early
        given = chance.choice((list, iter))
        options = {"processes": 0, "progress": False}

        def blocking():
            run = self.web.fetch_many(given(urls), **options)
            return [outcome for _, outcome in zip(range(wanted), run, strict=False)]

        async def awaitable():
            outcomes = []
            async for outcome in self.web.afetch_many(given(urls), **options):
                outcomes.append(outcome)
                if len(outcomes) == wanted:
                    break
            await asyncio.sleep(0)
            return outcomes

        def judge(outcomes):
            if isinstance(outcomes, WebError) or len({o.url for o in outcomes}) != wanted:
                raise Breach("outcome", f"not one outcome for each URL: {outcomes!r}")
            for outcome in outcomes:
                if outcome.error:
                    _judge_error(outcome.error.code, outcome.error, {urls[outcome.url]})
                else:
                    _judge_page(True, outcome.page.markdown, number, urls[outcome.url])
            return "batch"

        return Call(f"batch {list(urls)}", _BATCH_SECONDS, blocking, awaitable, judge)


def _judge_page(ok, text, number, expected):
    if not ok:
        return _judge_error("http_status", text, {expected})
    if expected != "page" or last_words(number) not in text:
        raise Breach("whole", f"a page that ends {text[-60:]!r}")
    return "page"


def _judge_results(text, number):
    if last_words(number) not in text:
        raise Breach("whole", f"results that end {text[-60:]!r}")
    return "results"


def _judge_error(code, error, expected):
    if code not in {*expected, "timeout"} or any(sign in str(error) for sign in _CATCH_ALLS):
        raise Breach("outcome", f"{code}, not {' or '.join(expected)}: {str(error)[:400]}")
    return "timeout of a good page" if code == "timeout" and "page" in expected else code
