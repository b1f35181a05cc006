"""Finds a page's text in the data that its scripts would have shown it from."""

import json
import re
from contextlib import suppress
from html import escape
from typing import NamedTuple

from web_tools.extraction.html.structured import Item, as_html

_TITLE_KEYS = ("title", "headline", "name", "heading")
_BODY_KEY = re.compile(
    r"(?:article|post|story|main|full|rendered)?_?(?:body|content|html|text|markdown|blocks|paragraphs)"
    r"_?(?:html|text|raw|blocks)?",
    re.IGNORECASE,
)
_PAID_KEY = re.compile(r"paywall|premium|subscri|locked|gated|metered|paid|members?_?only", re.I)
_ACCESS_KEY = re.compile(r"access|visibility|audience|tier", re.IGNORECASE)
_OPEN_ACCESS = (True, None, "public", "free", "everyone", "open", "true")
_ASSIGNMENT = re.compile(r'=\s{0,9}(?=\{\s{0,9}")')
_SENTENCE = re.compile(r"(?: [^\W\d_]{1,20},?){8}[.!?]")
_SHORTEST_BODY = 200
_FEWEST_SENTENCES = 6
_MOST_SCRIPTS, _MOST_RECORDS = 20, 5


class Embedded(NamedTuple):
    """What was found. With no `html`, it is in a form that only the page's scripts can lay out.

    `is_own` says that it is in the record that has the page's title.
    """

    html: str = ""
    is_paid: bool = False
    is_own: bool = False


def find_embedded(scripts: list[str], title: str, shown: str, *, waits: bool) -> Embedded | None:
    """The body of the record that has this page's `title`, if it is much more than is `shown`.

    A page that `waits` has an empty container, so its data need not have the title.
    """
    streamed = "".join(script for script in scripts if script.startswith("self.__next_f"))
    shortest = max(2 * len(shown), _SHORTEST_BODY)
    for script in sorted([*scripts, streamed], key=len, reverse=True)[:_MOST_SCRIPTS]:
        records = _records(script)
        own = [record for record in records if _title(record).casefold() == title.casefold()]
        keys = {"articleBody", "body", "bodyHtml", "html"} if waits else {"articleBody"}
        untitled = [each for each in records if not (keys.isdisjoint(each) or _title(each))]
        for record in (own or untitled * (len(untitled) == 1))[:_MOST_RECORDS]:
            bodies = [value for key, value in record.items() if _BODY_KEY.fullmatch(key)]
            text = max(map(_string, bodies), key=len, default="")
            if len(text) > shortest:
                return Embedded(f"<h1>{escape(title)}</h1>{as_html(text)}", _is_paid(record))
            if _has_more_prose(json.dumps(record if own else bodies, ensure_ascii=False), shown):
                return Embedded(is_paid=_is_paid(record), is_own=bool(own))
        is_data = title in script or (waits and script is streamed)
        if is_data and _has_more_prose(script, shown):
            return Embedded()
    return None


def _title(record: Item) -> str:
    return next(filter(None, (_string(record.get(key)) for key in _TITLE_KEYS)), "")


def _records(script: str) -> list[Item]:
    """Every object in a script that is JSON, or that assigns JSON to a global."""
    records: list[Item] = []
    assignment = _ASSIGNMENT.search(script)
    start = 0 if script.startswith(("{", "[")) or not assignment else assignment.end()

    def collect(record: Item) -> Item:
        records.append(record)
        return record

    with suppress(ValueError, RecursionError):
        top, _ = json.JSONDecoder(object_hook=collect, strict=False).raw_decode(script, start)
        if isinstance(top, list):
            return [_looked_up(record, top) for record in records]
    return records


def _looked_up(record: Item, table: list[object]) -> Item:
    """Nuxt writes all its data as one list, and each field as the index of its value."""
    if all(type(index) is int and index < len(table) for index in record.values()):
        return {key: table[index] for key, index in record.items() if index >= 0}
    return record


def _string(value: object) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = "\n".join(value)
    if isinstance(value, dict):
        value = value.get("rendered") or value.get("html")
    return value.strip() if isinstance(value, str) else ""


def _is_paid(record: Item) -> bool:
    return any(
        (_PAID_KEY.search(key) and value is True)
        or (_ACCESS_KEY.search(key) and isinstance(value, str | bool) and _is_closed(value))
        for key, value in record.items()
    )


def _is_closed(access: str | bool) -> bool:
    return (access.lower() if isinstance(access, str) else access) not in _OPEN_ACCESS


def _has_more_prose(script: str, shown: str) -> bool:
    endings = set(_SENTENCE.findall(script))
    return sum(ending not in shown for ending in endings) >= _FEWEST_SENTENCES
