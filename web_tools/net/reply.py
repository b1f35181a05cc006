"""An HTTP reply that has been read whole."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from web_tools._common.dates import parse_date
from web_tools.errors import BadReplyError

_NOT_JSON = object()


@dataclass(frozen=True)
class Reply:
    """A status, headers (looked up in any letter case) and a body."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        """The body as UTF-8."""
        return self.body.decode("utf-8-sig", errors="replace")

    def json(self) -> Any:
        """The body as JSON, or a `BadReplyError`."""
        if self._parsed is _NOT_JSON:
            kind = "HTML" if self.body.lstrip().startswith(b"<") else "something else"
            raise BadReplyError(f"JSON was expected, but {kind} came. Check the base URL.")
        return self._parsed

    def find(self, *path: str) -> Any:
        """The JSON value under `path`, or None where the body has no such value."""
        return dig(self._parsed, *path)

    @property
    def retry_after(self) -> float | None:
        """The wait that `Retry-After` asks for, in seconds."""
        value = self.headers.get("retry-after")
        if (seconds := as_seconds(value)) is not None:
            return seconds
        moment = parse_date(value)
        return max(0.0, (moment - datetime.now(UTC)).total_seconds()) if moment else None

    @cached_property
    def _parsed(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return _NOT_JSON


def dig(value: Any, *path: str) -> Any:
    """The value under `path` in nested objects, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def as_seconds(value: Any) -> float | None:
    """A wait that a server sent, if it is a usable number."""
    try:
        seconds = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < math.inf else None
