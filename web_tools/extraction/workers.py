"""Reading a body in worker processes. A long or scanned PDF is spread over several."""

import asyncio
import time
from functools import partial

from web_tools._runtime import loop, processes
from web_tools._runtime.system import usable_cores
from web_tools.extraction.body import job_for, read_step
from web_tools.extraction.formats import PDF, by_signature
from web_tools.extraction.pdf.parts import Progress, Sheet, Task
from web_tools.extraction.replies import decode_reply, decode_step
from web_tools.models.options import Refresh
from web_tools.models.page import Page

Read = partial[Page | Refresh]


async def in_workers(read: Read, seconds: float, most: int | None = None) -> Page | Refresh:
    """A call of `read_body`, in `most` workers at once; one for each core where None."""
    if by_signature(content := read.args[0]) is not PDF:
        return decode_reply(await processes.run(job_for(read), seconds))
    slots, end = asyncio.Semaphore(most or usable_cores()), time.monotonic() + seconds
    url, options = read.keywords["url"], read.keywords["options"]

    async def run(work: list[Sheet] | Task) -> Page | Progress:
        async with slots:
            job = job_for(partial(read_step, content, work, url=url, options=options))
            return decode_step(await processes.run(job, seconds))

    sheets: list[Sheet] = []
    step = await run(sheets)
    while isinstance(step, Progress):
        sheets += step.sheets
        tasks = [asyncio.create_task(run(task)) for task in step.tasks]
        try:
            async with processes.deadline(end - time.monotonic()):
                for done in await asyncio.gather(*tasks):
                    sheets += done.sheets if isinstance(done, Progress) else []
                step = await run(sheets)
        finally:  # If one fails, the workers of the others are killed.
            for task in tasks:
                task.cancel()
    return step


def in_workers_blocking(read: Read, seconds: float) -> Page | Refresh:
    """`in_workers`, from sync code. Inside a provider, one worker does it all."""
    if loop.on_loop_thread():
        return decode_reply(processes.run_blocking(job_for(read), seconds))
    return loop.run(in_workers(read, seconds))
