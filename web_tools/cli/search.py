"""`web-tools search`."""

import textwrap
from typing import Any, get_args

import click

from web_tools.cli.console import json_line, note, paint, paint_markdown
from web_tools.cli.options import COUNT, client_options, given, take_client
from web_tools.providers.requests import SafeSearch, TimeRange
from web_tools.results import SearchResult


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@click.option("-n", "--max-results", type=COUNT, help="8 by default.")
@click.option("--time-range", type=click.Choice(get_args(TimeRange)))
@click.option("--domain", "include_domains", multiple=True, help="Only this site. Repeatable.")
@click.option("--exclude-domain", "exclude_domains", multiple=True, help="Not this site.")
@click.option("--language", help="Such as de or pt-BR.")
@click.option("--region", help="A two-letter country code.")
@click.option("--safesearch", type=click.Choice(get_args(SafeSearch)))
@click.option("--news", is_flag=True, help="Search news.")
@click.option("--read", type=COUNT, is_flag=False, flag_value=3, help="Read the top pages (3).")
@click.option("--fuse", is_flag=True, help="Ask every provider, and merge their results.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with the trail.")
@client_options
def search(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search the web."""
    results = take_client(options).search(" ".join(words), **given(options))
    if as_json:
        click.echo(json_line(results.to_dict()))
        return
    if results.answer:
        click.echo(paint(results.answer, italic=True) + "\n")
    for number, result in enumerate(results, 1):
        click.echo(_entry(number, result) + "\n")
    if not results:
        note("Nothing was found.")
    if results.ignored_filters:
        note(f"Not applied by {results.provider}: {', '.join(results.ignored_filters)}")
    for attempt in results.attempts:
        note(f"provider {attempt}")


def _entry(number: int, result: SearchResult) -> str:
    date = paint(f"  {result.published:%Y-%m-%d}", dim=True) if result.published else ""
    lines = (
        paint(result.url, fg="blue", underline=True),
        paint_markdown(result.passages.strip()) if result.passages else paint(result.snippet or ""),
        result.read_error and paint(f"Not read: {result.read_error}", fg="yellow"),
    )
    body = textwrap.indent("\n".join(filter(None, lines)), "   ")
    return f"{number}. {paint(result.title or result.url, bold=True)}{date}\n{body}"
