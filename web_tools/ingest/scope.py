"""Which URLs belong to a crawl."""

import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import PurePosixPath
from urllib.parse import unquote

from web_tools.net.urls import URL, origin_of, page_key, site_of

ELSEWHERE = "on other sites"
OUTSIDE = "outside"
PATTERN = "left out by a pattern"
_NO_TEXT = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|wav|ogg|flac"
    r"|zip|t?gz|bz2|xz|zst|7z|rar|tar|whl|jar|exe|msi|dmg|pkg|deb|rpm|apk|iso|css|woff2?|[ot]tf)\Z",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scope:
    """One site, and either a folder of it or what `include` matches; less `exclude`."""

    site: str
    folder: str
    include: tuple[re.Pattern[str], ...]
    exclude: tuple[re.Pattern[str], ...]

    @classmethod
    def around(cls, start: URL, include: Iterable[str], exclude: Iterable[str]) -> "Scope":
        """`/docs`, `/docs/` and `/docs/intro.html` all stand for the folder `/docs/`."""
        parent, _, name = start.path.rpartition("/")
        is_file = re.search(r"\.[a-z]\w*\Z", name, re.IGNORECASE)
        folder = f"{parent}/" if is_file or not name else f"{start.path}/"
        return cls(site_of(start), folder, _compile(include), _compile(exclude))

    def widened(self, start: URL, links: Iterable[URL]) -> "Scope":
        """For a start with no page below it: the nearest folder above in which it has a link."""
        links, again = tee(links)
        if self.include or self.holds_other(start, links):
            return self
        parents, others = list(PurePosixPath(self.folder).parents), list(again)
        # The whole site is plainly meant only by a page at its top.
        for parent in parents[:-1] or parents:
            wider = replace(self, folder=f"{parent}".rstrip("/") + "/")
            if wider.holds_other(start, others):
                return wider
        return self

    def holds_other(self, start: URL, urls: Iterable[URL]) -> bool:
        """Whether any of `urls` is a page in the folder, other than `start`."""
        return any(
            self.contains(url) and not names_no_text(url) and page_key(url) != page_key(start)
            for url in urls
        )

    def may_hold(self, link: str) -> bool:
        """A quick first look, which spares parsing most of a large site's sitemaps."""
        return bool(self.include) or self.folder.rstrip("/") in unquote(link)

    def plain_objection(self, link: str) -> str | None:
        """A quick first look at an absolute link. Most of a page's lead out of the crawl."""
        if link.isascii() and "%" not in link and self.site.partition(":")[0] not in link.lower():
            return ELSEWHERE
        is_on_site = link.partition("://")[2].removeprefix("www.").startswith(f"{self.site}/")
        return f"{OUTSIDE} {self.folder}" if is_on_site and not self.may_hold(link) else None

    def contains(self, url: URL) -> bool:
        """Whether `url` is on the site and in the folder, whatever the patterns say."""
        return site_of(url) == self.site and f"{url.path}/".startswith(self.folder)

    def objection(self, url: URL) -> str | None:
        """Why `url` is no part of the crawl, if it is not."""
        if site_of(url) != self.site:
            return ELSEWHERE
        if not self.include and not self.contains(url):
            return f"{OUTSIDE} {self.folder}"
        if _matches(url, self.exclude) or (self.include and not _matches(url, self.include)):
            return PATTERN
        return "not text" if names_no_text(url) else None


def names_no_text(url: URL) -> bool:
    """Whether `url` is named as a picture, an archive or the like."""
    return bool(_NO_TEXT.search(url.path))


def _compile(patterns: Iterable[str]) -> tuple[re.Pattern[str], ...]:
    """Only `*` is special, since `?` and `[` are common in URLs. A path covers what is below it."""
    globs = []
    for pattern in patterns:
        glob = re.sub(r"[?\[]", r"[\g<0>]", unquote(pattern))
        globs += [glob, glob.rstrip("/") + "/*"]
    return tuple(re.compile(fnmatch.translate(glob)) for glob in globs)


def _matches(url: URL, patterns: tuple[re.Pattern[str], ...]) -> bool:
    if not patterns:
        return False
    paths = {url.path, unquote(url.raw_path.decode())}
    forms = [*paths, *(origin_of(url) + path for path in paths)]
    return any(pattern.match(form) for pattern in patterns for form in forms)
