"""Where the pages of `fetch` and `crawl` go."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import click

from web_tools.cli.console import json_line, paint, paint_markdown
from web_tools.ingest import Outcome

_STDOUT = Path("-")
_JSON_LINES = (".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown", ".txt")
_OTHER_FORMATS = (".json", ".csv", ".html", ".pdf")  # nobody means a folder by these
_NAME_CHARS = 80
_FRONT_MATTER = ("title", "author", "published", "language", "truncated")


class Destination:
    """Stdout or one file, as Markdown or JSON Lines; or a folder of Markdown files."""

    def __init__(self, output: Path | None, *, as_json: bool, several: bool) -> None:
        self._path = path = output or _STDOUT
        self.is_stdout = path == _STDOUT
        self.several = several
        suffix = "" if path.is_dir() else path.suffix.lower()
        self._as_json = as_json or suffix in _JSON_LINES
        self._is_folder = not (self.is_stdout or self._as_json or suffix in _MARKDOWN)
        if self._is_folder and (suffix in _OTHER_FORMATS or path.is_file()):
            raise click.UsageError("--output takes a .md file, a .jsonl file or a folder.")

    def check_not_among(self, inputs: Iterable[str]) -> None:
        if not self.is_stdout and self._path.resolve() in (Path(name).resolve() for name in inputs):
            raise click.UsageError("--output names one of the inputs, which would be lost.")

    @contextmanager
    def open(self) -> Iterator[Callable[[Outcome], None]]:
        """Gives the function that writes one outcome."""
        (self._path if self._is_folder else self._path.parent).mkdir(parents=True, exist_ok=True)
        if self._is_folder:
            yield partial(_save_markdown, folder=self._path)
        elif self.is_stdout:
            yield partial(self._print, file=None)
        else:
            # Lazy, so that a run with nothing to write leaves an earlier file as it was.
            with click.open_file(self._path, "w", encoding="utf-8", lazy=True) as file:
                yield partial(self._print, file=file)

    def _print(self, outcome: Outcome, file: IO[str] | None) -> None:
        if self._as_json:
            click.echo(json_line(outcome.to_dict()), file)
        elif outcome.page:
            if self.several:
                click.echo(paint(f"<!-- {outcome.url} -->\n", dim=True), file)
            click.echo(paint_markdown(outcome.page.markdown) + "\n" * self.several, file)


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
