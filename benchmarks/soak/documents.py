"""The soak's calls on PDFs and Office files, good and hostile, while workers are killed."""

import asyncio
import random
import threading
import time
from contextlib import suppress
from functools import partial

import psutil

from benchmarks.soak.calls import Breach, Call
from tests.extraction.office.hostile import hostile_files
from tests.extraction.office.samples import KINDS, sample
from tests.extraction.pdfs import nested_forms, pdf_of, slow_pdf
from tests.rig.waiting import wait_until
from web_tools import WebClient, WebError, extract
from web_tools.tools import WebTools

SECONDS = 10
_SLOW_FILE_SECONDS = 1
_SECONDS_BETWEEN_KILLS = 1
_KILLED = ("crashed the process", "it ended at once")


def workers():
    """This process's workers, and any that has ended but was never waited for."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            is_zombie = child.status() == psutil.STATUS_ZOMBIE
            if is_zombie or "web_tools._runtime.worker" in child.cmdline():
                found.append(child)
    return found


class DocumentCalls:
    """Like `Calls`. The files are put in `folder`, for the server."""

    def __init__(self, ports, folder, seed):
        self._base, self._seed = f"http://127.0.0.1:{ports.plain}/file", seed
        pdf = pdf_of(["The tide turns at six."])
        self._good = {f"good.{kind}": sample(kind) for kind in KINDS}
        self._good |= {"good.pdf": pdf, "long.pdf": pdf_of(*[[f"Berth {n}."] for n in range(40)])}
        hostile = {name: (file, error.code) for name, (file, error, _) in hostile_files().items()}
        hostile["half of a pdf"] = pdf[: len(pdf) // 2], "unreadable"
        hostile = {name.replace(" ", "-"): each for name, each in hostile.items()}
        self._hostile = {name: file for name, (file, _) in hostile.items()}
        self._codes = {name: code for name, (_, code) in hostile.items()}
        self._codes["bomb.pdf"] = "too_large"
        self._slow = {"slow.pdf": slow_pdf(), "bomb.pdf": nested_forms(8)}
        self._files = self._good | self._hostile | self._slow
        for name, file in self._files.items():
            (folder / name).write_bytes(file)
        client = partial(WebClient, allow_networks=["127.0.0.1"])
        self._web = client(fetch_timeout=SECONDS)
        self._hurried = client(fetch_timeout=_SLOW_FILE_SECONDS)
        self._tools = WebTools(self._web, max_chars=200_000)
        self._expected = {}

    def warm_up(self):
        """Learn what each good file reads as, and start killing."""
        self._expected = {name: extract(file).markdown for name, file in self._good.items()}
        wait_until(lambda: not workers())
        threading.Thread(target=self._kill_workers, daemon=True).start()

    def close(self):
        self._web.close()
        self._hurried.close()
        self._tools = WebTools(self._web, max_chars=200_000)

    def make(self, number):
        chance = random.Random(f"{self._seed} {number}")
        files = chance.choices((self._good, self._hostile, self._slow), (74, 25, 1))[0]
        name = chance.choice(list(files))
        url = f"{self._base}/{name}?{number}"
        if files is self._slow:
            return Call(
                f"fetch {url}",
                _SLOW_FILE_SECONDS,
                partial(self._hurried.fetch, url),
                partial(self._hurried.afetch, url),
                partial(self._judge, name),
            )
        read = partial(extract, self._files[name], timeout=SECONDS)
        web, tool = self._web, self._tools.fetch
        batch = lambda: next(iter(web.fetch_many([url], progress=False)))  # noqa: E731
        way, blocking, awaitable = chance.choice(
            [
                ("fetch", partial(web.fetch, url), partial(web.afetch, url)),
                ("extract", read, partial(asyncio.to_thread, read)),
                ("batch", batch, partial(asyncio.to_thread, batch)),
                ("tool", partial(tool.call, url), partial(tool.acall, url)),
            ]
        )
        # In these two, the wait for a worker does not count against the file's own time.
        seconds = SECONDS * (2 if way in ("extract", "batch") else 1)
        return Call(f"{way} {url}", seconds, blocking, awaitable, partial(self._judge, name))

    def _judge(self, name, result):
        code, text = code_and_text(result)
        if code is None:
            if self._expected.get(name, "\0") not in text:
                raise Breach("whole", f"a page that ends {text[-60:]!r}")
            return "page"
        if any(sign in text for sign in _KILLED):
            return "killed"
        if code == "timeout":
            return "timeout of a good page" if name in self._good else code
        if code != self._codes.get(name):
            raise Breach("outcome", f"{code}: {text[:400]}")
        return code

    def _kill_workers(self):
        while True:
            time.sleep(_SECONDS_BETWEEN_KILLS)
            # Not when few are left: those must be seen to end by themselves.
            if len(found := workers()) > 2:
                with suppress(psutil.Error):
                    random.choice(found).kill()


def code_and_text(result):
    """Of an error, a tool's result, a batch's outcome or a page."""
    if getattr(result, "is_error", False):
        return result.data["error"]["code"], result.text
    result = getattr(result, "error", None) or getattr(result, "page", result)
    if isinstance(result, WebError):
        return result.code, str(result)
    return None, getattr(result, "markdown", None) or result.text
