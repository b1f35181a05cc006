"""A count of days as the date or time that its cell shows."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache

# Not `calendar`'s, which follow the host's locale.
_MONTHS = "January February March April May June July August September October November December"
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY_ZERO, _DAY_ZERO_1904 = date(1899, 12, 30).toordinal(), date(1904, 1, 1).toordinal()
# Excel counts a 29 February 1900, which never was.
_FALSE_LEAP_DAY = 60
_LAST_DAY = 2_957_003

_PART = re.compile(r"[ymdhs]+|\[(?:h+|m+|s+)\]|am/pm|a/p|上午/下午|[eg]+|b+|a{3,}", re.IGNORECASE)
_SECONDS = re.compile(r"s+|\[s+\]", re.IGNORECASE)
_SYSTEM_FORMATS = {
    **dict.fromkeys(("[$-f800]", "[$-x-sysdate]"), "yyyy - mm - dd"),
    **dict.fromkeys(("[$-f400]", "[$-x-systime]"), "h : mm : ss"),
}
# Years of eras and of other calendars are given as the common year.
_FIELDS = {
    token: field
    for tokens, field in {
        "y yy": "{yy:02}",
        "yyy yyyy e ee bb bbbb": "{day.year}",
        "m": "{day.month}",
        "mm": "{day.month:02}",
        "mmm": "{month:.3}",
        "mmmm mmmmm": "{month}",
        "d": "{day.day}",
        "dd": "{day.day:02}",
        "ddd aaa": "{weekday:.3}",
        "dddd aaaa": "{weekday}",
        "h": "{hour}",
        "hh": "{hour:02}",
        "n": "{minute}",
        "nn": "{minute:02}",
        "s": "{second}",
        "ss": "{second:02}",
        "am/pm a/p 上午/下午": "{half}",
        "[h]": "{hours}",
        "[hh]": "{hours:02}",
        "[m]": "{minutes}",
        "[mm]": "{minutes:02}",
        "[s]": "{seconds}",
        "[ss]": "{seconds:02}",
    }.items()
    for token in tokens.split()
}


def is_date(tokens: list[str]) -> bool:
    """Whether a format code's section shows a date, a time or a duration."""
    has_digits = "#" in tokens or ("0" in tokens and not any(map(_SECONDS.fullmatch, tokens)))
    return not has_digits and any(map(_PART.fullmatch, tokens))


def date_writer(tokens: list[str], texts: list[str], from_1904: bool) -> Callable[[float], str]:
    """What writes a count of days in this format. It gives "" for a count that is no date."""
    tokens = [token.lower() for token in tokens]
    if system := _SYSTEM_FORMATS.get(tokens[0]):
        tokens = texts = system.split()
    template, places = _template(tokens, texts), tokens.count("0")
    months, ticks_in_second = _MONTHS.split(), 10**places
    has_day = any(name in template for name in ("{yy", "{day", "{month", "{weekday"))
    is_twelve_hour = "{half" in template
    halves = ("上午", "下午") if "上午/下午" in tokens else ("AM", "PM")

    @lru_cache(maxsize=4096)
    def write(value: float) -> str:
        if value > _LAST_DAY or (has_day and value < 1 and not from_1904):
            return ""
        seconds, ticks = divmod(int(value * 86400 * ticks_in_second + 0.5), ticks_in_second)
        minutes, hours, days = seconds // 60, seconds // 3600, seconds // 86400
        zero = _DAY_ZERO_1904 if from_1904 else _DAY_ZERO + (days < _FALSE_LEAP_DAY)
        day = date.fromordinal(zero + days)
        return template.format(
            day=day,
            yy=day.year % 100,
            month=months[day.month - 1],
            weekday=_DAYS[day.weekday()],
            hour=hours % 12 or 12 if is_twelve_hour else hours % 24,
            half=halves[hours // 12 % 2],
            minute=minutes % 60,
            second=seconds % 60,
            ticks=str(ticks).zfill(places),
            hours=hours,
            minutes=minutes,
            seconds=seconds,
        )

    return write


def _template(tokens: list[str], texts: list[str]) -> str:
    pieces = [text.replace("{", "{{").replace("}", "}}") for text in texts]
    parts = [at for at, token in enumerate(tokens) if _PART.fullmatch(token)]
    kinds = ["", *(tokens[at].lstrip("[")[0] for at in parts), ""]
    for at, before, after in zip(parts, kinds, kinds[2:], strict=False):
        token = tokens[at]
        if token in ("m", "mm") and (before == "h" or after == "s"):  # minutes, not the month
            token = "n" * len(token)
        pieces[at] = _FIELDS.get(token) or _FIELDS.get(token[:4], "")
    for at, token in enumerate(tokens):
        if token == "0":
            pieces[at] = "" if tokens[at - 1] == "0" else "{ticks}"
    return "".join(pieces).strip()
