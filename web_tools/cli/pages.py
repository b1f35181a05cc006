"""`web-tools fetch` and `web-tools crawl`."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import click

from web_tools.cli.console import Exit, complain, note, paint
from web_tools.cli.folder import Folder
from web_tools.cli.options import client_options, given, number_option, stack, take_client
from web_tools.cli.sinks import Destination
from web_tools.cli.sources import bad_line, is_file, read_file
from web_tools.cli.url_file import UrlFile, read_url_file
from web_tools.ingest import Outcome, Summary
from web_tools.ingest.options import SyncOptions, SyncSettings
from web_tools.ingest.run import Run
from web_tools.ingest.sync.calls import Caller, run_blocking
from web_tools.net.urls import complete_url

_FOCUS_CHARS = 2000

_page_options = stack(
    click.option("--json", "as_json", is_flag=True, help="Write JSON Lines, one for each URL."),
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        help="A .md or .jsonl file, or a folder for a file per page.",
    ),
    click.option("--links/--no-links", default=None, help="Keep link targets (the default)."),
    click.option("--images", is_flag=True, default=None, help="Keep images."),
    click.option(
        "--extractor", type=click.Choice(["auto", "readability", "full"]), help="What to keep."
    ),
    click.option("--select", metavar="CSS", help="Keep only what this selector matches."),
    click.option("--drop", metavar="CSS", help="Leave out what this selector matches."),
    click.option("--ocr/--no-ocr", default=None, help="Read scanned pages with Tesseract."),
    click.option("--ocr-language", metavar="NAMES", help="OCR in these languages: deu,eng."),
    click.option("--store", metavar="FILE", help="Keep pages here, to resume and revalidate."),
    number_option("--concurrency", help="The most URLs under way."),
    number_option("--per-host", help="The most on one host."),
    client_options,
)


@click.command()
@click.argument("sources", nargs=-1, metavar="[URL | FILE]...")
@click.option(
    "-i", "--input", "url_file", type=click.File("rb"), help="A list or CSV of URLs, or -."
)
@click.option("-q", "--query", help="Keep only the passages that answer this.")
@number_option("--max-chars", help="Cut each page; with --query, 2,000 by default.")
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
    """Read pages, or local HTML, PDF and Office files, as Markdown. A FILE of - is stdin."""
    if not sources and not url_file:
        raise click.UsageError("Give a URL or a file, or a list of URLs with --input.")
    files = [source for source in sources if is_file(source)]
    listed = read_url_file(url_file.read()) if url_file else UrlFile([], [])
    typed = [complete_url(source) for source in sources if source not in files]
    urls = list(dict.fromkeys(typed + listed.urls))
    several = len(files) + len(urls) + len(listed.bad_lines) > 1
    destination = Destination(output, as_json=as_json, several=several)
    destination.check_not_among([*files, getattr(url_file, "name", "-")])
    client = take_client(options, max_chars=None if query else max_chars)

    run = client.fetch_many(urls, progress=_bar(destination), **given(options)) if urls else None
    summary = run.summary if run else Summary()
    local = chain(map(bad_line, listed.bad_lines), (read_file(f, client.settings) for f in files))
    outcomes: Iterable[Outcome] = chain(_counted(local, summary), run or ())
    if query:
        outcomes = (_focused(outcome, query, max_chars or _FOCUS_CHARS) for outcome in outcomes)
    _deliver(outcomes, destination, summary, run)


@click.command()
@click.argument("url")
@click.option("--include", multiple=True, metavar="PATTERN", help="Such as '/blog/*'. Repeatable.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Such as '*.pdf'. Repeatable.")
@number_option("--max-depth", least=0, help="The most links from the start.")
@number_option("--max-pages", help="1,000 by default.")
@click.option("--robots/--no-robots", default=None, help="Obey robots.txt (the default).")
@click.option("--sitemaps/--no-sitemaps", default=None, help="Add their pages (the default).")
@click.option("--copies", is_flag=True, default=None, help="Keep print views and source listings.")
@click.option("--dry-run", is_flag=True, default=None, help="Only say what would change in FOLDER.")
@click.option("--force", is_flag=True, default=None, help="Remove or overwrite however many files.")
@click.option("--prune", is_flag=True, default=None, help="With --name: remove files now left out.")
@click.option("--name", help="Tells this crawl's files from others in FOLDER.")
@_page_options
def crawl(url: str, as_json: bool, output: Path | None, **options: Any) -> None:
    """Read a site from a start page or a sitemap, keeping to its folder.

    With -o FOLDER, the folder is kept in sync: the file of a page that is gone is removed.
    """
    if is_file(url):
        raise click.UsageError("crawl takes a URL, with its https://. For files, use fetch.")
    destination = Destination(output, as_json=as_json, several=True)
    syncing = given({name: options.pop(name) for name in SyncOptions.__optional_keys__})
    if syncing and not destination.folder:
        raise click.UsageError("--dry-run, --force, --prune and --name need -o FOLDER.")
    client, start = take_client(options), complete_url(url)
    begin = partial(client.crawl, start, progress=_bar(destination), **given(options))
    if destination.folder:
        _sync(begin, start, Folder(destination.folder), SyncSettings(**syncing))
    else:
        run = begin()
        _deliver(run, destination, run.summary, run)


def _sync(begin: Callable[..., Run], start: str, folder: Folder, settings: SyncSettings) -> None:
    from web_tools.ingest.sync.rules import Sync, Target  # it brings in the crawler

    target = Target(folder, folder.records_of, folder.is_overwrite, folder.objection, batch=1)
    sync = Sync(target, start, settings, Caller(is_async=False))
    report = sync.report
    if not settings.dry_run:
        folder.tidy()
    try:
        run_blocking(sync.run(lambda known: begin(known=known), _mention))
    finally:
        if report.summary != Summary():  # else it never began
            note(str(report))
    if settings.dry_run:
        plan = {"add": report.added, "change": report.changed, "remove": report.removed}
        for verb, urls in plan.items():
            for url in urls:
                click.echo(paint(f"{verb} {url}"))
    removed = set(report.removed)  # the 404 of a page that is gone is an answer, not a fault
    _exit_if_failed(report.summary, any(bad.url not in removed for bad in report.summary.failures))


def _bar(destination: Destination) -> bool | None:
    """Leaves it to the run, unless a bar would be pointless, or garble pages on the terminal."""
    shares_terminal = destination.is_stdout and sys.stdout.isatty()
    return None if destination.several and not shares_terminal else False


def _counted(outcomes: Iterable[Outcome], summary: Summary) -> Iterable[Outcome]:
    for outcome in outcomes:
        summary.add(outcome)
        yield outcome


def _focused(outcome: Outcome, query: str, max_chars: int) -> Outcome:
    if not (page := outcome.page):
        return outcome
    passages = page.focus(query, max_chars)
    truncated = page.truncated or passages != page.markdown
    return replace(outcome, page=replace(page, markdown=passages, truncated=truncated))


def _deliver(
    outcomes: Iterable[Outcome], destination: Destination, summary: Summary, run: Run | None
) -> None:
    """Write each outcome as it comes, then the summary, even after Ctrl-C."""
    try:
        with destination.open() as write:
            for outcome in outcomes:
                write(outcome)
                _mention(outcome)
    finally:
        if run:
            run.close()
            if destination.several and not isinstance(sys.exception(), BrokenPipeError):
                note("\n".join(summary.headlines()))
    _exit_if_failed(summary, bool(summary.failed))


def _mention(outcome: Outcome) -> None:
    if outcome.error:
        complain(f"{outcome.url}: {outcome.error}")
    elif outcome.page and outcome.page.truncated:
        note(f"{outcome.url}: This is only part of the page.")


def _exit_if_failed(summary: Summary, has_failures: bool) -> None:
    if has_failures or not summary.pages:
        raise click.exceptions.Exit(Exit.SOME_FAILED if summary.pages else Exit.FAILED)
