"""Ingest with Ray Data. Each host's URLs go to one task, so the limits per host still hold.

    pip install "ray[data]"
    python examples/ray_ingest.py

Run like this, it reads three small sites that it serves itself, on a Ray instance that stays on
loopback, and fails if the result is wrong. On your own cluster, `ingest` is all that you need:

    ingest(urls, WebClient()).write_parquet("s3://bucket/pages")
"""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from web_tools import WebClient

PER_HOST = 2
MOST_SHARDS = 200
PAGES_PER_SITE = 12


def ingest(urls: list[str], web: WebClient):
    """A Ray dataset with a row for each URL: its Markdown, or the code of its error."""
    import ray

    def read_host(group):
        # Ray already gives each core a task, so the batch starts no processes of its own.
        outcomes = list(web.fetch_many(group["url"].tolist(), per_host=PER_HOST, processes=0))
        return {
            "url": [outcome.url for outcome in outcomes],
            "markdown": [outcome.page.markdown if outcome.page else "" for outcome in outcomes],
            "error": [outcome.error.code if outcome.error else "" for outcome in outcomes],
        }

    rows = [{"host": urlsplit(url).netloc.lower().removeprefix("www."), "url": url} for url in urls]
    shards = min(len({row["host"] for row in rows}), MOST_SHARDS)
    by_host = ray.data.from_items(rows, override_num_blocks=shards).groupby("host", shards)
    return by_host.map_groups(read_host, batch_format="numpy")


class Site(ThreadingHTTPServer):
    """Serves numbered pages, and notes whether it was ever sent too many requests at once."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Pages)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.places = threading.Semaphore(PER_HOST)
        self.crowded = False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Pages(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.server.crowded |= not self.server.places.acquire(blocking=False)
        time.sleep(0.05)
        self.server.places.release()
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(f"<p>This is the page at {self.server.url}{self.path}.</p>".encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def local_ray() -> Iterator[None]:
    """A Ray instance that listens on loopback alone and calls nobody."""
    with tempfile.TemporaryDirectory() as home:
        # Even with statistics off, Ray asks the cloud metadata addresses where it is running,
        # unless this file in the home folder tells it.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        os.environ |= {
            "HOME": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this binds to loopback
            "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
        }
        import ray  # it reads those variables on import

        ray.init(
            address="local", num_cpus=2, include_dashboard=False, object_store_memory=200 << 20
        )
        try:
            yield
        finally:
            ray.shutdown()


def main() -> None:
    sites = [Site() for _ in range(3)]
    good = [f"{site.url}/{number}" for number in range(PAGES_PER_SITE) for site in sites]
    bad = [f"{site.url}/missing" for site in sites]
    with local_ray():
        rows = ingest(good + bad, WebClient(allow_networks=["127.0.0.1"])).take_all()

    found = sorted((row["url"], row["error"], f"{row['url']}." in row["markdown"]) for row in rows)
    expected = [(url, "", True) for url in good] + [(url, "http_status", False) for url in bad]
    if found != sorted(expected):
        raise SystemExit(f"The rows are wrong: {found}")
    if any(site.crowded for site in sites):
        raise SystemExit(f"A site was sent more than {PER_HOST} requests at once.")
    print(
        f"Read {len(good)} pages from {len(sites)} sites; {len(bad)} missing pages were reported."
    )


if __name__ == "__main__":
    main()
