"""Dates as services and pages write them."""

import re
from contextlib import suppress
from datetime import MINYEAR, UTC, datetime, timedelta

DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_UNIT_DAYS = {"second": 1 / 86400, "min": 1 / 1440, "minute": 1 / 1440, **DAYS_IN}
_RELATIVE = re.compile(rf"(\d{{1,4}}|an?) ({'|'.join(_UNIT_DAYS)})s? ago", re.IGNORECASE)
_LONGEST_DATE = 64
# The names that RFC 822 defines, in hours. Others are ambiguous, and are taken as UTC.
_ZONES = {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_RFC_822 = re.compile(
    r"(\w{3}, )?\d\d? \w{3} [12]\d{3} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT|UTC?|[ECMP][SD]T)", re.ASCII
)


def parse_date(value: object) -> datetime | None:
    """Read ISO 8601, an HTTP date, English prose or Unix seconds; else None.

    A time with no zone is taken as UTC, so that any two dates can be compared.
    """
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return datetime.fromtimestamp(value, UTC) if value > 0 else None
        if not isinstance(value, str) or len(value) > _LONGEST_DATE:
            return None
        moment = _parse_text(value.strip())
        if moment is None or moment.year == MINYEAR:  # how Go and .NET write "no date"
            return None
        # utcoffset() raises for an impossible zone, which would otherwise fail on first use.
        return moment.replace(tzinfo=UTC) if moment.utcoffset() is None else moment
    except (ValueError, ArithmeticError, OSError):
        return None


def parse_date_or_age(value: object) -> datetime | None:
    """`parse_date`, and also `3 days ago`. Not for pages, which must read the same on every run."""
    if isinstance(value, str) and (match := _RELATIVE.fullmatch(value.strip())):
        count = int(match[1]) if match[1].isdigit() else 1
        with suppress(OverflowError):
            return datetime.now(UTC) - timedelta(days=count * _UNIT_DAYS[match[2].lower()])
    return parse_date(value)


def _parse_text(text: str) -> datetime | None:
    if _RFC_822.fullmatch(text):  # as in feeds and headers; far quicker than prose
        from email.utils import parsedate_to_datetime  # slow to load, and rare in a page

        return parsedate_to_datetime(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_prose(text)


def _parse_prose(text: str) -> datetime | None:
    from dateutil.parser import parse

    # dateutil fills missing parts from `default`; two defaults show whether any was invented.
    first, second = (
        parse(text, default=default, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    return first if first == second else None


def _zone_offset(name: str | None, offset: int | None) -> int:
    return offset or _ZONES.get(name or "", 0) * 3600
