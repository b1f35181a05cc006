"""Mixed calls from threads and tasks against servers that misbehave. Exits 1 on any breach.

python -m benchmarks.soak              20,000 calls
python -m benchmarks.soak --documents  3,000 calls on PDFs and Office files, as workers are killed
python -m benchmarks.soak --browser    400 calls on rendered pages, as the browser is killed
python -m benchmarks.soak --prove      a short run with a fault planted for each check
"""

import argparse
import asyncio
import ctypes
import gc
import logging
import os
import random
import socket
import sys
import tempfile
import threading
import time
import warnings
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks.soak.browser import BrowserCalls, browser_processes
from benchmarks.soak.calls import Breach, Calls
from benchmarks.soak.documents import DocumentCalls, workers
from benchmarks.soak.server import misbehaving
from tests.rig import isolated, tripwire
from web_tools import Page, WebError
from web_tools._runtime import loop, processes
from web_tools._runtime.system import start_python

CHECKS = (
    *("deadline", "outcome", "whole", "answers", "socket"),
    *("task", "thread", "process", "log", "memory"),
)
# Threads, event loops, and tasks on each loop.
_CALLERS, _CALLERS_OF_A_BROWSER = (8, 2, 12), (2, 1, 3)
_ROUNDS = 8
_CANCELLED_SHARE = 0.35  # of the calls from tasks
_STUCK_SECONDS = 30
_SETTLING_SECONDS = 5
_MOST_GOOD_PAGES_LATE = 0.05
# Growth after the warm-up. A leak of one object for each call is far past the first.
_MOST_OBJECTS_PER_CALL = 0.25
_NOISE_OBJECTS = 1000  # what a run of any length may differ by
_MOST_MEGABYTES = 20


class Soak(logging.Handler):
    """Runs calls and collects breaches, among them whatever asyncio or Python complains of."""

    def __init__(self, make, slack, callers):
        super().__init__(logging.WARNING)
        self.breaches = defaultdict(list)
        self.outcomes = []
        self.latest = 0.0
        self._make, self._slack = make, slack
        self._threads, self._loops, self._tasks_per_loop = callers
        logging.getLogger("asyncio").addHandler(self)
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_: self.breach("log", repr(message))
        sys.unraisablehook = threading.excepthook = lambda hook: self.breach("log", repr(hook))

    def emit(self, record):
        self.breach("log", self.format(record))

    def breach(self, check, detail):
        self.breaches[check].append(detail)

    def run(self, numbers):
        numbers = iter(numbers)
        jobs = [self._block] * self._threads + [lambda n: asyncio.run(self._tasks(n))] * self._loops
        threads = [threading.Thread(target=job, args=(numbers,), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        done = None
        while thread := next((t for t in threads if t.is_alive()), None):
            if done == (done := (len(self.outcomes), thread)):
                raise SystemExit(f"deadline: no call has ended for {_STUCK_SECONDS} s")
            thread.join(_STUCK_SECONDS)

    def _block(self, numbers):
        for call in map(self._make, numbers):
            started = time.monotonic()
            try:
                result = call.blocking()
            except BaseException as error:
                result = error
            self._ended(call, result, started)

    async def _tasks(self, numbers):
        await asyncio.gather(*(self._await(numbers) for _ in range(self._tasks_per_loop)))

    async def _await(self, numbers):
        for call in map(self._make, numbers):
            started = time.monotonic()
            task = asyncio.create_task(call.awaitable())
            if random.random() < _CANCELLED_SHARE:
                await asyncio.wait([task], timeout=10 ** random.uniform(-3.5, -0.5))
            else:
                await asyncio.wait([task])
            if task.cancel():
                await asyncio.wait([task])
                if task.cancelled():
                    self._ended(replace(call, judge=lambda _: "cancelled"), None, started)
                    continue
            result = asyncio.CancelledError() if task.cancelled() else task.exception()
            self._ended(call, result or task.result(), started)

    def _ended(self, call, result, started):
        late = time.monotonic() - started - call.seconds
        self.latest = max(self.latest, late)
        if late > self._slack:
            self.breach("deadline", f"{call.name}: {late:.2f} s late")
        try:
            if isinstance(result, BaseException) and not isinstance(result, WebError):
                raise Breach("outcome", repr(result))
            self.outcomes.append(sys.intern(call.judge(result)))
        except Breach as breach:
            self.outcomes.append("breach")
            self.breach(breach.args[0], f"{call.name}: {breach.args[1]}")

    def expect_none(self, check, what, find):
        """A breach, unless `find` soon finds nothing."""
        deadline = time.monotonic() + _SETTLING_SECONDS
        while (found := find()) and time.monotonic() < deadline:
            gc.collect()
            time.sleep(0.1)
        if found:
            self.breach(check, f"{what}: {found}")


async def _other_tasks():
    return [task.get_coro() for task in asyncio.all_tasks() - {asyncio.current_task()}]


def _memory(process):
    """Live objects, and resident megabytes once glibc has given back what is free."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return sys.getallocatedblocks(), process.memory_info().rss / 1e6


def _soak(soak, calls, count, unattended):
    process = psutil.Process()
    loop.run(_other_tasks())  # the loop's own thread and descriptors are no leak
    threads, descriptors = set(sys._current_frames()), process.num_fds()
    sizes = []
    for number in range(_ROUNDS):
        soak.run(range(count * number // _ROUNDS, count * (number + 1) // _ROUNDS))
        soak.expect_none("task", "tasks left", lambda: loop.run(_other_tasks()))
        soak.expect_none("process", "processes left", lambda: workers() + browser_processes())
        soak.expect_none("thread", "threads left", lambda: set(sys._current_frames()) - threads)
        soak.expect_none("socket", "connections held but unusable", unattended)
        if number % 2:  # so that a leak which closing would clear has two rounds to show
            calls.close()
            soak.expect_none("socket", "open after close", lambda: process.num_fds() - descriptors)
            sizes.append(_memory(process))
            print(f"{len(soak.outcomes):>6} calls {sizes[-1][0]:>8} objects {sizes[-1][1]:.0f} MB")
    objects, megabytes = (last - first for first, last in zip(sizes[0], sizes[-1], strict=True))
    if objects > max(count * _MOST_OBJECTS_PER_CALL, _NOISE_OBJECTS) or megabytes > _MOST_MEGABYTES:
        soak.breach("memory", f"grew by {objects} objects and {megabytes:.0f} MB")
    tally = Counter(soak.outcomes)
    if tally["timeout of a good page"] >= tally["page"] * _MOST_GOOD_PAGES_LATE:
        soak.breach("answers", f"{tally['timeout of a good page']} good pages timed out")
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))


def _with_planted_faults(make, slack, count):
    """`make`, but the last calls each break a check."""
    kept = []

    async def stray_task():
        kept.append(asyncio.create_task(asyncio.sleep(600)))

    faults = [
        lambda: time.sleep(slack + 8),
        lambda: {}["not a WebError"],
        lambda: kept.append(socket.socket()),
        lambda: loop.run(stray_task()),
        lambda: threading.Thread(target=time.sleep, args=(600,), daemon=True).start(),
        lambda: kept.append(start_python("web_tools._runtime.worker")),
        lambda: socket.socket() and None,
        lambda: kept.append([[] for _ in range(100_000)]),
    ]

    def planted(number):
        call = make(number)
        if count - number <= len(faults):
            fault = faults[count - number - 1]
            awaitable = lambda: asyncio.to_thread(fault)  # noqa: E731
            return replace(call, blocking=fault, awaitable=awaitable, judge=lambda _: "planted")
        if call.name.startswith("fetch") and number % 3 == 0:
            cut = Page(url="", markdown="The tide tu")
            return replace(call, judge=lambda _: call.judge(cut))
        if call.name.startswith("fetch") and number % 3 == 1:
            late = type("Late", (WebError,), {"code": "timeout"})("")
            return replace(call, judge=lambda _: call.judge(late))
        return call

    return planted


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--calls", type=int)
    parser.add_argument("--documents", action="store_true")
    parser.add_argument("--browser", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slack", type=float, default=1, help="seconds allowed past a deadline")
    parser.add_argument("--prove", action="store_true", help="succeed only if every check fails")
    options = parser.parse_args()
    if options.browser and not isolated.is_isolated() and "unshare" in isolated.prefix():
        os.execvp("unshare", [*isolated.prefix(), *sys.orig_argv])
    usual = 400 if options.browser else 3000 if options.documents else 20_000
    count = 400 if options.prove else options.calls or usual
    tripwire.install()
    processes._IDLE_SECONDS = processes._LAST_IDLE_SECONDS = 1  # so each round ends with no worker
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        ca_file = Path(folder, "ca.pem")
        with misbehaving(ca_file) as (ports, unattended):
            if options.documents or options.browser:
                kind = BrowserCalls if options.browser else DocumentCalls
                calls = kind(ports, Path(folder), options.seed)
            else:
                calls = Calls(ports, ca_file, options.seed)
            calls.warm_up()
            make = calls.make
            if options.prove:
                make = _with_planted_faults(make, options.slack, count)
            soak = Soak(make, options.slack, _CALLERS_OF_A_BROWSER if options.browser else _CALLERS)
            _soak(soak, calls, count, unattended)
    print(f"{time.monotonic() - started:.0f} s; at worst {soak.latest:.2f} s past a deadline")
    for check in CHECKS:
        details = soak.breaches.get(check, [])
        print(f"{check:<9} {f'{len(details)} breaches' if details else 'ok'}")
        for detail in list(dict.fromkeys(details))[: 1 if options.prove else 8]:
            print(f"    {detail[:1500]}")
    passed = set(soak.breaches) == set(CHECKS) if options.prove else not soak.breaches
    sys.exit(0 if passed and not tripwire.trips else 1)


if __name__ == "__main__":
    main()
