"""Rows of delimited text, as spreadsheets and people write them."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import Any

_DELIMITERS = "\t;,|"  # On a tie the earlier wins: commas also mark decimals.
_DECLARATION = re.compile(r'(\s*+)"?sep=(.)"?[,;]*(?=\n)', re.IGNORECASE)


def without_declaration(text: str) -> str:
    """`text` with its `sep=` line left blank, so that lines keep their numbers."""
    found = _DECLARATION.match(text)
    return found[1] + text[found.end() :] if found else text


def find_delimiter(text: str, evidence: Callable[[str], float]) -> str | None:
    """The one that a `sep=` line names; else the one with most `evidence`, if any has some."""
    if declared := _DECLARATION.match(text):
        return declared[2]
    scores = {delimiter: evidence(delimiter) for delimiter in _DELIMITERS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def read_rows(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    """A `csv.reader`. If `strict`, quotes that do not pair up raise `csv.Error`."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
