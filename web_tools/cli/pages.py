"""`web-tools fetch` and `web-tools crawl`."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import click

from web_tools.cli.console import Exit, complain, note
from web_tools.cli.options import COUNT, client_options, given, stack, take_client
from web_tools.cli.sinks import open_sink
from web_tools.client import WebClient
from web_tools.errors import InvalidRequestError, WebError
from web_tools.extraction import MAX_PDF_BYTES, extract
from web_tools.ingest import Outcome, Summary
from web_tools.ingest.url_file import read_url_file
from web_tools.net.urls import complete_url

# Where no such file exists, these must still not be looked up as host names.
_FILE_LIKE = re.compile(
    r"([.~]*[/\\]|[a-z]:\\)(?!/).*|[^/]*\.(x?html?|pdf|txt|md|csv|xml|json)", re.I
)
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".htm": "text/html",
    ".html": "text/html",
}
_FOCUS_CHARS = 2000

_page_options = stack(
    click.option("--json", "as_json", is_flag=True, help="Write JSON Lines, one for each URL."),
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        help="A folder for Markdown files, or a .jsonl file.",
    ),
    click.option("--links/--no-links", default=None, help="Keep link targets (the default)."),
    click.option("--images", is_flag=True, default=None, help="Keep images."),
    click.option("--extractor", type=click.Choice(["auto", "readability", "full"])),
    click.option("--store", metavar="FILE", help="Keep pages here, to resume and revalidate."),
    click.option("--concurrency", type=COUNT, help="The most URLs under way."),
    click.option("--per-host", type=COUNT, help="The most on one host."),
    client_options,
)


@click.command()
@click.argument("sources", nargs=-1, metavar="[URL | FILE]...")
@click.option(
    "-i", "--input", "url_file", type=click.File("rb"), help="A list or CSV of URLs, or -."
)
@click.option("-q", "--query", help="Keep only the passages that answer this.")
@click.option("--max-chars", type=COUNT, help="Cut each page; with --query, 2,000 by default.")
@_page_options
def fetch(
    sources: tuple[str, ...],
    url_file: BinaryIO | None,
    query: str | None,
    max_chars: int | None,
    as_json: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Read pages, or local HTML and PDF files, as Markdown."""
    if not sources and not url_file:
        raise click.UsageError("Give a URL or a file, or a list of URLs with --input.")
    client = take_client(options)
    files = [source for source in sources if _is_file(source)]
    urls = [complete_url(source) for source in sources if source not in files]
    bad_lines = []
    if url_file:
        listed = read_url_file(url_file.read())
        urls, bad_lines = urls + listed.urls, listed.bad_lines
    for line in bad_lines:
        complain(str(line))
    several = len(files) + len(urls) > 1
    bar = None if several and _bar_fits(output) else False
    run = client.fetch_many(urls, progress=bar, **given(options)) if urls else None
    outcomes = chain((_read_file(name, client) for name in files), run or ())
    shaped = (_shape(outcome, query, max_chars) for outcome in outcomes)
    read, failed = _deliver(shaped, output, as_json=as_json, several=several)
    _finish(read, failed + len(bad_lines), run.summary if run and several else None)


@click.command()
@click.argument("url")
@click.option("--include", multiple=True, metavar="PATTERN", help="Such as '/blog/*'. Repeatable.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Such as '*.pdf'. Repeatable.")
@click.option("--max-depth", type=click.IntRange(min=0), help="The most links from the start.")
@click.option("--max-pages", type=COUNT, help="1,000 by default.")
@click.option("--robots/--no-robots", default=None, help="Obey robots.txt (the default).")
@_page_options
def crawl(url: str, as_json: bool, output: Path | None, **options: Any) -> None:
    """Read a site from a start page or a sitemap, keeping to its folder."""
    client = take_client(options)
    bar = None if _bar_fits(output) else False
    run = client.crawl(complete_url(url), progress=bar, **given(options))
    _finish(*_deliver(run, output, as_json=as_json, several=True), run.summary)


def _bar_fits(output: Path | None) -> bool:
    """A progress bar would garble pages that go to the same terminal."""
    return output is not None or not sys.stdout.isatty()


def _is_file(source: str) -> bool:
    return "://" not in source and bool(_FILE_LIKE.fullmatch(source) or os.path.isfile(source))  # noqa: PTH113  Path.is_file raises for a long name


def _read_file(name: str, client: WebClient) -> Outcome:
    settings = client.settings
    try:
        with Path(name).open("rb") as file:
            content = file.read(MAX_PDF_BYTES + 1)  # enough for extract to refuse a larger one
        page = extract(
            content,
            content_type=_MEDIA_TYPES.get(Path(name).suffix.lower()),
            extractor=settings.extractor,
            links=settings.links,
            images=settings.images,
            max_chars=settings.max_chars,
        )
        return Outcome(name, page.require_content())
    except WebError as error:
        return Outcome(name, error=error)
    except OSError as error:
        return Outcome(name, error=InvalidRequestError(f"It cannot be read: {error.strerror}."))


def _shape(outcome: Outcome, query: str | None, max_chars: int | None) -> Outcome:
    if not (page := outcome.page):
        return outcome
    if query:
        passages = page.focus(query, max_chars or _FOCUS_CHARS)
        page = replace(
            page, markdown=passages, truncated=page.truncated or passages != page.markdown
        )
    return replace(outcome, page=page.cut(max_chars))


def _deliver(
    outcomes: Iterable[Outcome], output: Path | None, *, as_json: bool, several: bool
) -> tuple[int, int]:
    """Write each outcome as it comes. Returns how many were read, and how many failed."""
    read = failed = 0
    with open_sink(output, as_json=as_json, labelled=several) as write:
        for outcome in outcomes:
            write(outcome)
            if outcome.error:
                complain(f"{outcome.url}: {outcome.error}")
                failed += 1
            else:
                read += 1
    return read, failed


def _finish(read: int, failed: int, summary: Summary | None) -> None:
    if summary:
        note("\n".join(summary.headlines()))
    if failed or not read:
        raise click.exceptions.Exit(Exit.SOME_FAILED if read else Exit.FAILED)
