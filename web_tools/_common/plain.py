"""Values as plain data: for JSON, for checkpoints and for DataFrames."""

from collections.abc import Iterable
from dataclasses import is_dataclass
from datetime import datetime
from typing import Any, Protocol

from web_tools._common.extras import needs_extra


class HasDict(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def as_dict(record: Any) -> dict[str, Any]:
    """A dataclass as JSON data: tuples become lists, and dates ISO 8601."""
    return {name: _plain(getattr(record, name)) for name in record.__dataclass_fields__}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return as_dict(value) if is_dataclass(value) else value


def to_dataframe(items: Iterable[HasDict]) -> Any:
    """A pandas DataFrame with a row for each search result, attempt, page or outcome."""
    with needs_extra("pandas"):
        import pandas

    frame = pandas.DataFrame([item.to_dict() for item in items])
    if "published" in frame:
        frame["published"] = pandas.to_datetime(
            frame["published"], utc=True, format="ISO8601", errors="coerce"
        )
    return frame
