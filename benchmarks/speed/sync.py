"""The wait for the first pages of a large sitemap, and a sync's memory as it works through them.

python -m benchmarks.speed.sync first
python -m benchmarks.speed.sync memory --pages 50000
"""

import argparse
import resource
import tempfile
import time
from itertools import islice

import psutil

from benchmarks.loopback import LOOPBACK, serving
from tests.rig.server import Response
from web_tools import WebClient

PAGE = "<title>Page {0}</title><h1>Page {0}</h1><p>" + "Page {0} explains a step at length. " * 22


class LargeSite:
    """Routes for a start page with no links, and a sitemap of `pages` pages."""

    def __init__(self, pages):
        self.pages = pages

    def get(self, path, default):
        if path == "/sitemap.xml":
            return self.sitemap
        name = path.rpartition("/")[2]
        if path != "/" and not name.isdecimal():
            return default
        return Response(PAGE.format(name))

    def sitemap(self, request):
        base = f"http://{request.headers['host']}/manual/reference"
        entries = "".join(f"<url><loc>{base}/{n}</loc></url>" for n in range(self.pages))
        return f"<urlset>{entries}</urlset>".encode()


def first(web, url, pages):
    web.fetch(f"{url}/")  # imports and the classifier are not what is measured
    for start in ("/", "/sitemap.xml"):
        wall, cpu = time.monotonic(), time.process_time()
        run = web.crawl(url + start, max_pages=pages + 1, processes=0)
        next(islice((each for each in run if "/manual/" in each.url), 1))
        wall, cpu = time.monotonic() - wall, time.process_time() - cpu
        print(f"from {start}: the first listed page after {wall:.2f} s ({cpu:.2f} s of CPU)")
        run.close()


def memory(web, url, pages):
    from langchain_classic.indexes import SQLRecordManager
    from langchain_core.vectorstores import VectorStore

    from langchain_web_tools import WebLoader

    class Elsewhere(VectorStore):
        """Keeps nothing here, like a store on a server."""

        chunks = 0
        from_texts = similarity_search = None

        def add_documents(self, documents, **_):
            step = pages // 5
            if (self.chunks + len(documents)) // step > self.chunks // step or not self.chunks:
                held = psutil.Process().memory_info().rss
                print(f"after {self.chunks:,} pages: {held / 1e6:.0f} MB", flush=True)
            self.chunks += len(documents)

        def delete(self, ids):
            pass

    loader = WebLoader(f"{url}/", client=web, crawl=True, max_pages=pages + 1, processes=0)
    with tempfile.TemporaryDirectory() as folder:
        records = SQLRecordManager("site", db_url=f"sqlite:///{folder}/records.db")
        records.create_schema()
        for _ in range(2):
            cpu = time.process_time()
            report = loader.sync(Elsewhere(), records)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
            each = (time.process_time() - cpu) / pages * 1000
            print(f"{report.headlines()[0]} Peak {peak:.0f} MB, {each:.1f} ms of CPU a page")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["first", "memory"])
    parser.add_argument("--pages", type=int, default=50_000)
    arguments = parser.parse_args()
    with serving(LargeSite(arguments.pages)) as url:
        measure = first if arguments.measure == "first" else memory
        measure(WebClient(allow_networks=LOOPBACK), url, arguments.pages)


if __name__ == "__main__":
    main()
