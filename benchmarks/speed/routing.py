"""Search routing beside plain ordered failover with the same timeouts, on loopback stand-ins.

Four Keenable stand-ins make the chain. Every query is distinct, so the cache plays no part, and
pacing is off, since the stand-ins have no rate limit.
"""

import argparse
import asyncio
import random
import statistics
import time
from contextlib import ExitStack, closing, suppress

import httpx

from tests.rig.server import Response, Server, hang, reset
from tests.rig.standins import SERVICES
from web_tools import WebClient, WebError
from web_tools.providers import Keenable

TIMEOUT, BUDGET = 7, 15  # the client's defaults
FAILURE_RATE = 0.2
USUAL_SECONDS = (0.05, 0.15)


def healthy(_request):
    time.sleep(random.uniform(*USUAL_SECONDS))
    return SERVICES["keenable"]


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


def routed(urls):
    return WebClient(search=[Keenable(base_url=url, rate_limit=None) for url in urls]).asearch


def plain(urls):
    client = httpx.AsyncClient(timeout=None, trust_env=False)

    async def ask(url, query):
        async with asyncio.timeout(TIMEOUT):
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
    print("The first provider hangs; eight searches in a row")
    for contender in (routed, plain):
        seconds, answered, _ = await measure(contender, [hang, healthy, healthy, healthy], 8, 1)
        print(
            f"  {contender.__name__:7} answered {answered}, first {seconds[0]:.2f} s, "
            f"mean {statistics.mean(seconds):.2f} s"
        )
    print(f"Each of four fails {FAILURE_RATE:.0%}; {searches:,} searches, {at_once} at once")
    for contender in (routed, plain):
        answers = [flaky(f"{seed} {place}") for place in range(4)]
        seconds, answered, requests = await measure(contender, answers, searches, at_once)
        percentile = statistics.quantiles(seconds, n=100)
        print(
            f"  {contender.__name__:7} answered {answered / searches:.2%}, "
            f"median {percentile[49]:.2f} s, p99 {percentile[98]:.2f} s, "
            f"{requests / searches:.2f} requests a search"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=2000)
    parser.add_argument("--at-once", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", help="not used; taken so that every benchmark runs alike")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.searches, arguments.at_once, arguments.seed))
