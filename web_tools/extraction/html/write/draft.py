"""Adds to a page's Markdown what its blocks do not say, and notes why it may not be whole."""

from web_tools._common.text import one_line
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.write.escaping import escape
from web_tools.extraction.markdown_links import destination
from web_tools.models.links import without_credentials

_ALL_MARKS = "*~_`"
_FOR_SUBSCRIBERS = "The page is for subscribers, and this may be only its opening."
_LONGEST_LABEL = 100


class Draft:
    """A page's Markdown, notes and next address. With `links` off, addresses are only noted."""

    def __init__(self, addresses: Addresses, *, links: bool, title: str | None) -> None:
        self._addresses = addresses
        self._links = links
        self.title = title
        self.markdown = ""
        self.anchors: dict[str, int] = {}
        self.opening: list[str] = []  # The lines where a byline would be.
        self.notes: dict[str, str] = {}
        self.next_url: str | None = None

    def add_facts(self, facts: list[str]) -> None:
        """List `facts` under the headline."""
        if facts:
            lines = "  \n".join(escape(fact, _ALL_MARKS) for fact in facts)
            headline, _, rest = self.markdown.partition("\n\n")
            parts = (headline, lines, rest) if headline[:2] == "# " else (lines, self.markdown)
            self.markdown = "\n\n".join(filter(None, parts))
            shift = len(lines) + 2
            self.anchors = {name: at and at + shift for name, at in self.anchors.items()}

    def note_embedded(self) -> None:
        """Note that the text was not on show."""
        self.notes["embedded"] = (
            "The page shows little until its JavaScript runs, so its text was read from its data."
        )

    def note_paywall(self, notice: str = "") -> None:
        """Note a paywall once. If the Markdown has no `notice` of the page's own, add a line."""
        if "paywalled" not in self.notes:
            says = f' It says: "{one_line(notice)}"' if notice else ""
            self.notes["paywalled"] = _FOR_SUBSCRIBERS + says
            if not notice:
                self._append(f"[{_FOR_SUBSCRIBERS}]")

    def add_frames(self, frames: dict[str, str]) -> None:
        """Give each frame's address, under its title."""
        urls = list(map(without_credentials, frames))
        if urls:
            self.notes["framed"] = f"Part of the page is in a frame, at {' and '.join(urls)}"
        for url, title in zip(urls, frames.values(), strict=True):
            label = one_line(title.replace("[", "(").replace("]", ")"), _LONGEST_LABEL)
            self._link(f"Frame: {label}" if label else "Frame", url)

    def add_next_page(self, href: str | None, page_url: str, *, in_markdown: bool) -> None:
        """Give the address at which the page goes on."""
        url = self._addresses.resolve(href) if href and href[0] != "#" else None
        if url and url.partition("#")[0] != page_url and not url.startswith(("mailto:", "tel:")):
            self.next_url = url = without_credentials(url)
            self.notes["continues"] = f"The page goes on at {url}"
            if in_markdown and self.markdown:  # the link alone would pass for content
                self._link("Next page", url)

    def _link(self, label: str, url: str) -> None:
        if self._links:
            self._append(f"[{escape(label, _ALL_MARKS)}]({destination(url)})")

    def _append(self, line: str) -> None:
        self.markdown = f"{self.markdown}\n\n{line}" if self.markdown else line
