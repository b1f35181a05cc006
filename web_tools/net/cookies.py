"""Takes a reply's cookies into a jar that lasts for one fetch."""

import re
from datetime import UTC, datetime

import httpx

from web_tools._common.dates import parse_date

_MOST_COOKIES = 100
# The standard library answers an odd lifetime with a traceback on stderr, and drops every cookie.
_LIFETIME = re.compile(r";\s*+(expires|max-age)\s*+=([^;]*)", re.IGNORECASE)


def keep_cookies(response: httpx.Response, jar: httpx.Cookies) -> None:
    """Add the cookies that `response` sets to `jar`, and remove those that it ends."""
    lines = response.headers.get_list("set-cookie")[:_MOST_COOKIES]
    headers = [(b"set-cookie", _for_one_fetch(line).encode()) for line in lines]
    jar.extract_cookies(httpx.Response(200, headers=headers, request=response.request))


def _for_one_fetch(line: str) -> str:
    said = {name.lower(): value.strip() for name, value in _LIFETIME.findall(line)}
    if "max-age" in said:
        ended = said["max-age"] == "0" or said["max-age"].startswith("-")
    else:
        moment = parse_date(said.get("expires"))
        ended = moment is not None and moment < datetime.now(UTC)
    return _LIFETIME.sub("", line) + ("; Max-Age=0" if ended else "")
