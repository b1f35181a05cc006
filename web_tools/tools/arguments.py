"""The arguments that a model fills in, and the forgiving way in which they are read.

The schemas suit every vendor's strict mode: flat, nullable where optional, with no bounds or
formats. Ranges are stated in words and enforced here.
"""

import re
from types import NoneType
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from web_tools.models.request import TimeRange
from web_tools.net.links import MAX_MODEL_URL_LENGTH
from web_tools.net.urls import complete_url

MOST_RESULTS = 20
MOST_READ = 5
_NOTHING = frozenset({"", "null", "none"})
_ANY_TIME = frozenset({"any", "all", "anytime"})
_TIME_RANGE = re.compile(r"(?:(?:past|last|this)[ _])?(day|week|month|year)")


def _url(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if len(url := complete_url(value)) > MAX_MODEL_URL_LENGTH:  # it could carry much data out
        raise ValueError(f"it is longer than {MAX_MODEL_URL_LENGTH:,} characters")
    return url


def _unless_blank(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in _NOTHING else value


def _words(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _optional_words(value: Any) -> Any:
    # Not "none" or "null": those are fair things to look for on a page.
    return _words(value.strip() or None if isinstance(value, str) else value)


def _whole_number(value: Any) -> Any:
    value = _unless_blank(value)
    try:
        return int(float(value.replace(",", "") if isinstance(value, str) else value))
    except (TypeError, ValueError, OverflowError):
        return value  # None stands, and anything else gets pydantic's own message


def _time_range(value: Any) -> Any:
    if not isinstance(value := _unless_blank(value), str):
        return value
    phrase = value.strip().lower()
    match = _TIME_RANGE.fullmatch(phrase)
    return match[1] if match else None if phrase in _ANY_TIME else value


def _domains(value: Any) -> Any:
    value = _unless_blank(value)
    if isinstance(value, list) and all(isinstance(entry, str | None) for entry in value):
        value = " ".join(filter(None, map(_unless_blank, value)))
    if not isinstance(value, str):
        return value
    entries = re.findall(r"""(-\s*)?([^-\s,;\[\]"'<>][^\s,;\[\]"'<>]*)""", value)
    return [
        minus[:1] + site.removeprefix("site:").split("://")[-1].split("/")[0]
        for minus, site in entries
    ] or None


def _view(value: Any) -> Any:
    value = _unless_blank(value)
    return value.strip().lower() if isinstance(value, str) else value


def _drop_noise(schema: dict[str, Any]) -> None:
    """Titles tell a model nothing, and would cost tokens on every turn."""
    for key in ("title", "description", "additionalProperties"):
        schema.pop(key, None)
    for field in schema["properties"].values():
        field.pop("title", None)


def _optional(description: str | None = None) -> Any:
    # With a plain default, LangChain would add `"default": null` to the schema.
    return Field(default_factory=NoneType, description=description)


class Arguments(BaseModel):
    # An argument that a model made up is not worth a failed turn; the tool says it was ignored.
    model_config = ConfigDict(
        extra="allow", hide_input_in_errors=True, json_schema_extra=_drop_noise
    )


class SearchArguments(Arguments):
    query: Annotated[str, BeforeValidator(_words)]
    count: Annotated[int | None, BeforeValidator(_whole_number)] = _optional(f"1-{MOST_RESULTS}")
    time_range: Annotated[TimeRange | None, BeforeValidator(_time_range)] = _optional()
    domains: Annotated[list[str] | None, BeforeValidator(_domains)] = _optional(
        "Only these; -site excludes"
    )


class ReadingSearchArguments(SearchArguments):
    read: Annotated[int | None, BeforeValidator(_whole_number)] = _optional(
        f"0-{MOST_READ} pages to quote"
    )


class FetchArguments(Arguments):
    url: Annotated[str, BeforeValidator(_url)]
    query: Annotated[str | None, BeforeValidator(_optional_words)] = _optional(
        "Only passages about this"
    )
    offset: Annotated[int | None, BeforeValidator(_whole_number)] = _optional()
    view: Annotated[Literal["main", "full", "links"] | None, BeforeValidator(_view)] = _optional(
        "full adds sidebars, comments"
    )
