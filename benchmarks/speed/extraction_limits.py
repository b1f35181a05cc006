"""Time, memory and GIL holds on huge pages: `python -m benchmarks.speed.extraction_limits`."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

PROSE = "The bridge reopened on Monday after two years of work, and the buses returned with it. "
SIZE = 9_900_000


def filled(unit: str, opening: str = "") -> str:
    """A page of nearly 10 MB."""
    return f"<html><body>{opening}{unit * (SIZE // len(unit))}"


PAGES = {
    "first small page": lambda: f"<html><h1>News</h1>{f'<p>{PROSE}' * 9}",
    "10 MB of prose": lambda: filled(f"<p>{PROSE * 3}</p>"),
    "10 MB of long paragraphs": lambda: filled(f"<p>{PROSE * 6}</p>"),
    "10 MB of marked-up prose": lambda: filled(
        f"<p>{PROSE}<b>Now</b>, <a href=/a>read on</a>.</p>"
    ),
    "10 MB of short list items": lambda: filled(
        "<li><a href=/a>An item</a> of a long list</li>", "<ol>"
    ),
    "10 MB of short paragraphs": lambda: filled("<p>A short line of text, and no more.</p>\n"),
    "10 MB of terms": lambda: filled("<dt>A term</dt><dd>What it means, in short.</dd>\n", "<dl>"),
    "10 MB of small tables": lambda: filled(
        "<table><tr><th>Name</th><th>Value</th></tr><tr><td>Width</td><td>12 cm</td></tr></table>"
    ),
    "10 MB of words in spans": lambda: filled("<span class=w>word</span> ", "<p>"),
    "10 MB of touching tags": lambda: filled("<span>word</span><b>bold</b>", "<p>"),
    "10 MB in one paragraph": lambda: filled(PROSE, "<p>"),
    "10 MB of highlighted code": lambda: filled("<span class=k>return</span> x\n", "<pre>"),
    "50,000-row table": lambda: (
        "<table><tr><th>a<th>b<th>c<th>d<th>e"
        + "".join(
            f"<tr><td>{n}<td>Item {n}<td>3.5<td>in stock<td><a href=/{n}>see</a>"
            for n in range(50_000)
        )
    ),
    "5,000 levels": lambda: "<html>" + f"<div>{PROSE}" * 5000,
}


def measure(name: str) -> str:
    """Extract one page in a thread, while this one keeps asking for the GIL."""
    from web_tools.extraction import extract

    html = PAGES[name]().encode()
    stall = 0.0
    with ThreadPoolExecutor(1) as pool:
        start = last = time.process_time()
        job = pool.submit(extract, html, url="https://a.example/")
        while not job.done():
            time.sleep(0.005)
            now = time.process_time()
            stall, last = max(stall, now - last), now
    job.result()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return f"| {name} | {last - start:.2f} | {megabytes:.0f} | {stall:.2f} |"


def main() -> None:
    """Measure each page in a new process."""
    print("| page | CPU s | peak MB | longest hold, s |\n| --- | --- | --- | --- |")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for row in pool.map(measure, PAGES):
            print(row, flush=True)


if __name__ == "__main__":
    main()
