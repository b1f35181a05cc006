"""What a crawl may fetch, at the first request and after each redirect."""

from web_tools.errors import RedirectError, RefusedError, RobotsRefusedError, WebError
from web_tools.ingest.notices import notice_at
from web_tools.ingest.options import Crawl
from web_tools.ingest.pages import without_tokens
from web_tools.ingest.robots import OVERRIDE, Robots
from web_tools.ingest.scope import Scope, names_no_text
from web_tools.models.page import Redirect
from web_tools.net.urls import URL, site_of

CLOSED = "closed by robots.txt"


class Skipped(RefusedError):
    """A URL, or the redirect from it, is no part of the crawl. The message is the reason."""

    has_moved = False


class Admission:
    """Holds a crawl to its scope and to robots.txt.

    Attributes:
        scope: It moves with the start page.
        exempt: URLs that are asked for though they lie outside it.
    """

    def __init__(self, start: URL, settings: Crawl, robots: Robots) -> None:
        self.scope = Scope.around(start, settings.include, settings.exclude)
        self.exempt: set[URL] = set()
        self._settings = settings
        self._robots = robots

    async def admit(self, url: URL, via: Redirect | None, *, is_start: bool = False) -> None:
        """Raise for a URL that the crawl may not fetch. Only a lasting reason is no failure."""
        scope, settings = self.scope, self._settings
        may_pass = via == "temporary" or bool(via and notice_at(url))
        is_exempt = (not via or scope.contains(url)) if is_start else url in self.exempt
        objection = None if is_exempt else scope.objection(url)
        if objection and is_start and not may_pass:
            self.scope = Scope.around(url, settings.include, settings.exclude)
            objection = None
        if not objection and settings.robots and not await self._robots.allows(url):
            if is_start:
                raise RobotsRefusedError(f"robots.txt closes this page to crawlers. {OVERRIDE}")
            objection = CLOSED
        if objection and (may_pass or via == "refresh") and not names_no_text(url):
            raise RedirectError(
                f"The page redirects to {without_tokens(url)}, which the crawl skips "
                f"({objection}). If that is a sign-in, renew your session. Else start from there."
            )
        if objection:
            skipped = Skipped(objection)
            skipped.has_moved = via == "permanent"
            raise skipped

    async def admit_probe(self, url: URL, _via: Redirect | None) -> None:
        """`admit`, for a made-up URL, which may lie anywhere on the site."""
        if site_of(url) != self.scope.site or await self.is_closed(url):
            raise Skipped("no part of the crawl")

    async def is_closed(self, url: URL) -> bool:
        try:
            return self._settings.robots and not await self._robots.allows(url)
        except WebError:
            return False  # its fetch will report why robots.txt could not be read
