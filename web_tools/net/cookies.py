"""Cookies that last for one fetch, across its redirects."""

import re
from datetime import UTC, datetime
from http import cookiejar

import httpx

from web_tools._common.dates import parse_date

_Policy = cookiejar.DefaultCookiePolicy

_MOST_COOKIES = 100
# The standard library answers an odd lifetime with a traceback on stderr, and drops every cookie.
_LIFETIME = re.compile(r";\s*+(expires|max-age)\s*+=([^;]*)", re.IGNORECASE)


class CookieJar:
    """What the sites of one fetch have set."""

    def __init__(self) -> None:
        self._jar: cookiejar.CookieJar | None = None  # most fetches need none
        self._set_by_site: set[tuple[str, str]] = set()

    def keep(self, response: httpx.Response) -> None:
        """Take the cookies that `response` sets, and remove those that it ends."""
        if lines := response.headers.get_list("set-cookie")[:_MOST_COOKIES]:
            names = (line.partition("=")[0].strip() for line in lines)
            self._set_by_site.update((response.request.url.host, name) for name in names)
            headers = [(b"set-cookie", _for_one_fetch(line).encode()) for line in lines]
            reply = httpx.Response(200, headers=headers, request=response.request)
            if self._jar is None:
                # By default, a cookie that names no domain would go to subdomains too.
                policy = _Policy(strict_ns_domain=_Policy.DomainStrictNonDomain)
                self._jar = cookiejar.CookieJar(policy)
            httpx.Cookies(self._jar).extract_cookies(reply)

    def add_to(self, request: httpx.Request) -> None:
        """Add the cookies that are due. The site may renew or end one of the user's own."""
        if not self._set_by_site:
            return
        request.headers.encoding = "utf-8"  # sites do set cookies that are not ASCII
        given = _pairs(request.headers.pop("cookie", ""))
        httpx.Cookies(self._jar).set_cookie_header(request)
        due = _pairs(request.headers.get("cookie", ""))
        replaced = {name for host, name in self._set_by_site if host == request.url.host}
        replaced.update(pair.partition("=")[0] for pair in due)
        if pairs := [pair for pair in given if pair.partition("=")[0] not in replaced] + due:
            request.headers["cookie"] = "; ".join(pairs)


def merge_cookies(given: str, set_by_site: str) -> str:
    """One Cookie header of two. The site may renew one of the user's own."""
    pairs = {pair.partition("=")[0]: pair for pair in _pairs(f"{given};{set_by_site}")}
    return "; ".join(pairs.values())


def _pairs(header: str) -> list[str]:
    return [pair.strip() for pair in header.split(";") if pair.strip()]


def _for_one_fetch(line: str) -> str:
    said = {name.lower(): value.strip() for name, value in _LIFETIME.findall(line)}
    if "max-age" in said:
        ended = said["max-age"] == "0" or said["max-age"].startswith("-")
    else:
        moment = parse_date(said.get("expires"))
        ended = moment is not None and moment < datetime.now(UTC)
    return _LIFETIME.sub("", line) + ("; Max-Age=0" if ended else "")
