"""Times several ways of doing one job in turns, so that a change in load touches all alike."""

import inspect
import statistics
import time

import psutil


def cpu_seconds():
    """Of this process and its workers."""
    workers = psutil.Process().children()
    return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)


async def side_by_side(ways, rounds, clock=time.perf_counter):
    """The median milliseconds of each of `ways`, sync or async, after one warm-up."""
    took = {name: [] for name in ways}
    for _ in range(rounds + 1):
        for name, way in ways.items():
            started = clock()
            if inspect.isawaitable(result := way()):
                await result
            took[name].append(clock() - started)
    return {name: statistics.median(times[1:]) * 1000 for name, times in took.items()}
