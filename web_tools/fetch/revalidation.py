"""Tells whether a stored page is still the page, without extracting it again."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from web_tools.models.page import Page
from web_tools.net.download import Download

_NOT_MODIFIED = 304


class Validators(NamedTuple):
    """What shows whether a page has changed: the site's two headers, and the body's digest."""

    etag: str | None = None
    last_modified: str | None = None
    digest: str | None = None


@dataclass(frozen=True)
class Entry:
    """A page with its `Validators`. Its fields are the page store's format.

    Attributes:
        private: Whether it is fetched with headers or cookies of the user's.
    """

    page: Page
    private: bool
    etag: str | None = None
    last_modified: str | None = None
    digest: str | None = None

    def was_downloaded_from(self, url: str) -> bool:
        """Validators hold for one URL only."""
        return self.digest is not None and self.page.url == url


def conditional_headers(known: Entry | None, url: str) -> dict[str, str]:
    """The headers that let the site answer 304."""
    if not (known and known.was_downloaded_from(url)):
        return {}
    headers = {
        "if-none-match": known.etag,
        # A date is the same for every user, so a 304 could vouch for another user's view.
        "if-modified-since": None if known.private else known.last_modified,
    }
    return {name: value for name, value in headers.items() if value and value.isascii()}


def revalidate(known: Entry | None, reply: Download) -> tuple[Page | None, Validators]:
    """The stored page, if `reply` shows it to be current; and the validators to store next."""
    if known and not known.was_downloaded_from(reply.url):
        known = None
    if known and reply.status == _NOT_MODIFIED:
        return known.page, Validators(known.etag, known.last_modified, known.digest)
    header = reply.headers.get
    now = Validators(
        header("etag"), header("last-modified"), digest(header("content-type"), body=reply.body)
    )
    return known.page if known and reply.ok and now.digest == known.digest else None, now


def digest(*facts: object, body: bytes = b"") -> str:
    """The same in every process, for the same `facts`."""
    hashed = hashlib.sha256(repr(facts).encode())
    hashed.update(body)
    return hashed.hexdigest()[:32]
