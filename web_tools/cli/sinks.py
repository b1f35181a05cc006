"""Where the pages of `fetch` and `crawl` go."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from web_tools.cli.console import json_line, paint, paint_markdown
from web_tools.ingest import Outcome

Sink = Callable[[Outcome], None]

_NAME_CHARS = 80
_FRONT_MATTER = ("title", "author", "published", "language")


@contextmanager
def open_sink(output: Path | None, *, as_json: bool, labelled: bool) -> Iterator[Sink]:
    """A JSON Lines file, a folder of Markdown files, or stdout in either form."""
    if output is None:
        yield _print_json if as_json else lambda outcome: _print_markdown(outcome, labelled)
    elif as_json or output.suffix.lower() in (".jsonl", ".ndjson"):
        with output.open("w", encoding="utf-8") as file:
            yield lambda outcome: _print_json(outcome, file)
    else:
        output.mkdir(parents=True, exist_ok=True)
        yield lambda outcome: _save_markdown(outcome, output)


def _print_json(outcome: Outcome, file: TextIO | None = None) -> None:
    click.echo(json_line(outcome.to_dict()), file=file)


def _print_markdown(outcome: Outcome, labelled: bool) -> None:
    if outcome.page:
        if labelled:
            click.echo(paint(f"<!-- {outcome.url} -->\n", dim=True))
        click.echo(paint_markdown(outcome.page.markdown) + "\n" * labelled)


def _save_markdown(outcome: Outcome, folder: Path) -> None:
    if not outcome.page:
        return
    page = outcome.page.to_dict()
    facts = {"source": page["url"] or outcome.url} | {name: page[name] for name in _FRONT_MATTER}
    # A JSON string is a YAML string, so no title can break out of the front matter.
    front = "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in facts.items() if v)
    text = paint(f"---\n{front}---\n\n{page['markdown']}\n")
    (folder / _file_name(facts["source"])).write_text(text, encoding="utf-8")


def _file_name(url: str) -> str:
    """Safe on any file system, the same on every run, and different for each URL."""
    words = re.sub(r"[^a-z0-9]+", "-", url.split("://")[-1].lower())[:_NAME_CHARS].strip("-")
    digest = hashlib.blake2s(url.encode(errors="replace"), digest_size=6).hexdigest()
    return f"{words or 'page'}-{digest}.md"
