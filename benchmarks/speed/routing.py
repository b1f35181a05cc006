"""Search routing beside plain ordered failover with a long and a short timeout.

Four Keenable stand-ins on loopback make the chain. Every query is distinct, so the cache plays no
part, and pacing is off, since the stand-ins have no rate limit.
"""

import argparse
import asyncio
import random
import statistics
import time
from contextlib import ExitStack, closing, suppress
from functools import partial

import httpx

from tests.rig.server import Response, Server, hang, reset
from tests.rig.standins import KEY, SERVICES
from web_tools import WebClient, WebError
from web_tools.providers import Keenable

BUDGET = 15  # the client's default
FAILURE_RATE = 0.2
USUAL_SECONDS = (0.05, 0.15)
HARD_SHARE, HARD_SECONDS = 0.1, (1.2, 3)


def healthy(_request):
    time.sleep(random.uniform(*USUAL_SECONDS))
    return SERVICES["keenable"]


def slow_on_hard_queries(request):
    """Some queries take every provider long, and are then answered well."""
    if not request.body:
        return None
    if random.Random(request.fields["query"]).random() < HARD_SHARE:
        time.sleep(random.uniform(*HARD_SECONDS))
    return healthy


def flaky(seed):
    """Fails one request in five. Both contenders meet the same fault on a query's first try."""
    tries = {}

    def answer(request):
        if not request.body:  # a hedge that was cancelled after its headers
            return None
        query = request.fields["query"]
        tries[query] = tries.get(query, 0) + 1
        dice = random.Random(f"{seed} {query} {tries[query]}")
        if dice.random() >= FAILURE_RATE:
            return healthy
        limited = Response({}, 429, dice.choice([{}, {"retry-after": 2}]))
        return dice.choice([limited, Response({}, 500), reset, hang, "<html>Bad gateway"])

    return answer


def routed(urls, key=None, hedge=True):
    chain = [Keenable(base_url=url, api_key=key, rate_limit=None) for url in urls]
    return WebClient(search=chain, hedge=hedge).asearch


def plain(urls, timeout):
    client = httpx.AsyncClient(timeout=None, trust_env=False)

    async def ask(url, query):
        async with asyncio.timeout(timeout):
            reply = await client.post(
                f"{url}/v1/search/public", json={"query": query}, headers={"x-keenable-title": "b"}
            )
        return reply.raise_for_status().json()["results"]

    async def search(query):
        async with asyncio.timeout(BUDGET):
            for url in urls:
                with suppress(httpx.HTTPError, ValueError, TimeoutError):
                    return await ask(url, query)
        return []

    return search


CONTENDERS = {
    "ours": routed,
    "ours, paid providers": partial(routed, key=KEY),
    'ours, paid, hedge="all"': partial(routed, key=KEY, hedge="all"),
    "plain, 7 s timeout": partial(plain, timeout=7),
    "plain, 1 s timeout": partial(plain, timeout=1),
}


async def measure(contender, answers, searches, at_once):
    """Each search's seconds, how many were answered, and how many requests that took."""
    seconds, answered, numbers = [], 0, iter(range(searches))

    async def work():
        nonlocal answered
        for number in numbers:
            started = time.perf_counter()
            with suppress(WebError, TimeoutError):
                found = await search(f"asyncio timeout {number}")
                answered += bool(found)
            seconds.append(time.perf_counter() - started)

    with ExitStack() as stack:
        servers = [stack.enter_context(closing(Server(answer))) for answer in answers]
        search = contender([server.url for server in servers])
        await asyncio.gather(*(work() for _ in range(at_once)))
    return seconds, answered, sum(len(server.requests) for server in servers)


async def main(searches, at_once, seed):
    cases = {
        "The first provider hangs": (lambda: [hang, healthy, healthy, healthy], 8, 1),
        f"Each provider fails {FAILURE_RATE:.0%} of requests": (
            lambda: [flaky(f"{seed} {place}") for place in range(4)],
            searches,
            at_once,
        ),
        f"{HARD_SHARE:.0%} of queries are slow everywhere": (
            lambda: [slow_on_hard_queries] * 4,
            searches // 2,
            at_once,
        ),
    }
    for case, (answers, count, parallel) in cases.items():
        print(f"{case}; {count:,} searches, {parallel} at once")
        for name, contender in CONTENDERS.items():
            seconds, answered, requests = await measure(contender, answers(), count, parallel)
            p99 = statistics.quantiles(seconds, n=100, method="inclusive")[98]
            print(
                f"  {name:24} answered {answered / count:.1%}, "
                f"mean {statistics.mean(seconds):.2f} s, p99 {p99:.2f} s, "
                f"{requests / count:.2f} requests a search"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=1000)
    parser.add_argument("--at-once", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", help="not used; taken so that every benchmark runs alike")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.searches, arguments.at_once, arguments.seed))
