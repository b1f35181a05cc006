"""Where the pages of `fetch` and `crawl` go."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import click

from web_tools.cli.console import json_line, paint, paint_markdown
from web_tools.cli.folder import file_name, markdown_file
from web_tools.ingest import Outcome

_STDOUT = Path("-")
_JSON_LINES = (".jsonl", ".ndjson")
_MARKDOWN = (".md", ".markdown", ".txt")
_OTHER_FORMATS = (".json", ".csv", ".html", ".pdf")  # nobody means a folder by these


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

    @property
    def folder(self) -> Path | None:
        return self._path if self._is_folder else None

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
    if page := outcome.page:
        source = page.url or outcome.url
        (folder / file_name(source)).write_text(markdown_file(page, source), encoding="utf-8")
