"""The text that only a page's full view has: sidebars, comments, footers. It is searched too."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from web_tools._common.text import WORD
from web_tools.models.links import texts_of_anchor_links
from web_tools.models.page import Page
from web_tools.reading import Document

_LABEL = "\n\n# Outside the main text\n\n"
_ONLY_LINKS = re.compile(r"(?:\d+\. )?(?:\W{0,4}?\[[^\]]*+\]\(\S*\))++\W{0,4}")
_HEADING = re.compile(r"#+ .*")
_FENCE = re.compile(r"^[-> \d.]*(`{3,})[^`\n]*$", re.MULTILINE)
_MARGIN = " >#*-"
_PARTIAL_MATCH = 0.5


class Dropped:
    """What `full` has and `main` lacks. Menus are left to the view of links."""

    def __init__(self, main: Page, full: Page) -> None:
        text = "\n\n".join(_without_empty_sections(_new_blocks(full, main)))
        self.size = len(text)
        self._main, self._document = main, Document(text)
        self._both = replace(main, markdown=main.markdown + _LABEL + text)

    def page_to_search(self, query: str) -> Page | None:
        """The main text and then this, under a label; None if this adds nothing on `query`."""
        if (outside := self._document.excerpt(query)).is_miss:
            return None
        inside = self._main.document.excerpt(query)
        return self._both if inside.strength <= max(outside.strength, _PARTIAL_MATCH) else None

    def less_label(self, ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Ranges of that page, with only what the page itself wrote."""
        label = len(self._main.markdown)
        parts = (
            part
            for start, end in ranges
            for part in ((start, min(end, label)), (max(start, label + len(_LABEL)), end))
        )
        return [(start, end) for start, end in parts if start < end]


def _new_blocks(full: Page, main: Page) -> Iterator[str]:
    # The same text may stand in another list, or at another level, once its neighbours are there.
    kept = {line.strip(_MARGIN) for line in main.markdown.split("\n")}
    # Markdown has a table of contents as plain text, and it would match every query on a heading.
    contents = set(map(_letters, texts_of_anchor_links(main.packed_links or b"")))

    def is_new(line: str) -> bool:
        text = line.strip(_MARGIN)
        if text in kept or _ONLY_LINKS.fullmatch(text):
            return False
        return bool(letters := _letters(text)) and letters not in contents

    for block in _blocks(full.markdown):
        if new := list(filter(is_new, block.split("\n"))):
            yield block if "```" in block or "| ---" in block else "\n".join(new)


def _blocks(markdown: str) -> Iterator[str]:
    """Split at blank lines, except inside code."""
    parts: list[str] = []
    fence = ""
    for part in markdown.split("\n\n"):
        parts.append(part)
        for ticks in _FENCE.findall(part):
            fence = "" if ticks == fence else fence or ticks
        if not fence:
            yield "\n\n".join(parts)
            parts = []
    yield "\n\n".join(parts)


def _letters(text: str) -> str:
    return "".join(WORD.findall(text))


def _without_empty_sections(blocks: Iterable[str]) -> Iterator[str]:
    """A menu's heading goes with its links. Others stay, one level below the label."""
    heading = None
    for block in blocks:
        if _HEADING.fullmatch(block):
            heading = f"## {block.lstrip('# ')}"
        else:
            yield from filter(None, (heading, block))
            heading = None
