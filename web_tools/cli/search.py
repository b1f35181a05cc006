"""`web-tools search`."""

import re
import shutil
import sys
import textwrap
from itertools import pairwise
from typing import Any, get_args

import click

from web_tools.cli.console import json_line, note, paint, paint_markdown
from web_tools.cli.options import client_options, given, number_option, take_client
from web_tools.models.request import MAX_RESULTS, SafeSearch, TimeRange
from web_tools.models.results import SearchResult

_PAGES_READ = 3
_COUNT = re.compile(r"\d{1,2}")  # not a year
_INDENT = "   "


class _SearchCommand(click.Command):
    """Lets the query follow a bare `--read`; click would take its first word for the count."""

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        words = [
            f"--read={_PAGES_READ}" if word == "--read" and not _COUNT.fullmatch(after) else word
            for word, after in pairwise([*args, ""])
        ]
        return super().parse_args(context, words)


@click.command(cls=_SearchCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@number_option("-n", "--max-results", most=MAX_RESULTS, help="8 by default.")
@click.option("--time-range", type=click.Choice(get_args(TimeRange)))
@click.option("--domain", "include_domains", multiple=True, help="Only this site. Repeatable.")
@click.option("--exclude-domain", "exclude_domains", multiple=True, help="Not this site.")
@click.option("--language", help="Such as de or pt-BR.")
@click.option("--region", help="A two-letter country code.")
@click.option("--safesearch", type=click.Choice(get_args(SafeSearch)))
@click.option("--news", is_flag=True, help="Search news.")
@number_option("--read", help=f"Read the top N pages; {_PAGES_READ} if N is left out.")
@click.option("--fuse", is_flag=True, help="Ask every provider, and merge their results.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with the attempts.")
@client_options
def search(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the web."""
    results = take_client(options).search(" ".join(words), **given(options))
    if as_json:
        click.echo(json_line(results.to_dict()))
        return
    if results.answer:
        click.echo(paint(_wrapped(results.answer), italic=True) + "\n")
    for number, result in enumerate(results, 1):
        click.echo(_entry(number, result) + "\n")
    if not results:
        note("Nothing was found.")
        if results.suggestions:
            note(f"Suggested queries: {'; '.join(results.suggestions)}")
    if results.ignored_filters:
        note(f"Not applied by {results.provider}: {', '.join(results.ignored_filters)}")
    for attempt in results.attempts:
        note(f"provider {attempt}")


def _entry(number: int, result: SearchResult) -> str:
    date = paint(f"  {result.published:%Y-%m-%d}", dim=True) if result.published else ""
    lines = (
        paint(result.url, fg="blue", underline=True),
        paint_markdown(_wrapped((result.passages or result.snippet or "").strip())),
        result.read_error and paint(f"Not read: {result.read_error}", fg="yellow"),
    )
    body = textwrap.indent("\n".join(filter(None, lines)), _INDENT)
    return f"{number}. {paint(result.title or result.url, bold=True)}{date}\n{body}"


def _wrapped(text: str) -> str:
    """A terminal would break long lines within words, and lose the indent."""
    if not sys.stdout.isatty():
        return text
    width = max(shutil.get_terminal_size().columns - len(_INDENT), 1)
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.split("\n")))
