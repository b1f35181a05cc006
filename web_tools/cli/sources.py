"""The sources of `fetch` that need no network: local files, and the bad lines of a list."""

import os
import re
from pathlib import Path

import click

from web_tools.cli.url_file import BadLine
from web_tools.errors import InvalidRequestError, InvalidURLError, WebError
from web_tools.extraction import MAX_DOCUMENT_BYTES, extract
from web_tools.ingest import Outcome
from web_tools.settings.client import ClientSettings

# Where no such file exists, these must still not be looked up as host names.
_FILE_LIKE = re.compile(
    r"""
      [.~]* | [.~]*[/\\](?!/).* | [a-z]:\\.*           # a path from here, home or the root
    | [\w -]+([/\\].*)?                                # no dot or port where a host would be
    | [^/]*\.(x?html?|pdf|txt|md|csv|xml|json|ipynb)   # a name that ends as no host's does
    | [^/]*\.((doc|xls|ppt)[xmb]?|od[tsp]|rtf|epub)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".htm": "text/html",
    ".html": "text/html",
}


def is_file(source: str) -> bool:
    # Not Path.is_file, which raises for a long name.
    return "://" not in source and bool(_FILE_LIKE.fullmatch(source) or os.path.isfile(source))  # noqa: PTH113


def read_file(name: str, settings: ClientSettings) -> Outcome:
    """The page in a file, or on stdin where `name` is `-`."""
    try:
        with click.open_file(name, "rb") as file:
            content = file.read(MAX_DOCUMENT_BYTES + 1)  # enough to refuse a larger one
        page = extract(
            content,
            content_type=_MEDIA_TYPES.get(Path(name).suffix.lower()),
            extractor=settings.extractor,
            select=settings.select,
            drop=settings.drop,
            links=settings.links,
            images=settings.images,
            ocr=settings.ocr,
            timeout=settings.fetch_timeout,
            max_chars=settings.max_chars,
        )
        return Outcome(name, page.require_content())
    except WebError as error:
        return Outcome(name, error=error)
    except OSError as error:
        problem = f"The file cannot be read: {error.strerror}. For a URL, start with https://."
        return Outcome(name, error=InvalidRequestError(problem))


def bad_line(line: BadLine) -> Outcome:
    return Outcome(line.text, error=InvalidURLError(f"On line {line.number}: {line.problem}"))
