"""Writing to the user. Foreign text passes through `paint`, so it sends no escape sequence."""

import json
import os
import sys
from contextlib import nullcontext
from enum import IntEnum
from typing import Any

import click

from web_tools._common.text import visible


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    SOME_FAILED = 3
    INTERRUPTED = 130


def paint(text: str, **style: Any) -> str:
    """`text` made harmless, then styled. click drops the styles again outside a terminal."""
    text = visible(text)
    return click.style(text, **style) if style and not os.getenv("NO_COLOR") else text


def note(text: str) -> None:
    _tell(paint(text, dim=True))


def complain(text: str) -> None:
    _tell(f"{paint('error:', fg='red', bold=True)} {paint(text)}")


def _tell(line: str) -> None:
    bars = sys.modules.get("tqdm")  # the line goes above a progress bar, not across it
    with bars.tqdm.external_write_mode(sys.stderr, nolock=True) if bars else nullcontext():
        click.echo(line, err=True)


def json_line(data: object) -> str:
    return json.dumps(data)  # ASCII only, so it is as harmless as `paint` and loses nothing


def paint_markdown(markdown: str) -> str:
    """Markdown with its headings and code coloured, and not a character changed."""
    lines, in_code = [], False
    for line in markdown.split("\n"):
        fence = line.lstrip().startswith("```")
        if in_code or fence:
            lines.append(paint(line, fg="green"))
        else:
            lines.append(paint(line, fg="cyan", bold=True) if line.startswith("#") else paint(line))
        in_code ^= fence
    return "\n".join(lines)
