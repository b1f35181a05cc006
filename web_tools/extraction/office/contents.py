"""What a reader has found in a file, and the small pieces of Markdown that all readers write."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from web_tools._common.text import clip
from web_tools.extraction.html.write.escaping import escape, escape_line_start, pairable
from web_tools.extraction.office.scripts import with_scripts

_NOTES = {
    "tracked_changes": "The file has tracked changes. This is its text with all of them accepted.",
    "hidden_text": "Text that the file hides is left out.",
    "hidden_cells": "Rows or columns that the workbook hides are included.",
    "uncalculated": "Some formulas have no stored result, so their cells show the formula.",
    "objects": "Embedded objects or drawings, which may hold text, were not read.",
    "missing_parts": "Parts that the file lists are missing from it.",
    "visible_cells_only": "From this format, hidden cells and comments are not read.",
}
_LONGEST_QUOTE = 80
_NEEDS_CARE = re.compile(r"[\\<&\]*_~`]")
_ONLY_A_PAGE_NUMBER = re.compile(
    r"\W*+(?:(?:page|seite|p[aá]gina|sid[ae]|strona|страница|第)\W*+)?(?:\d{1,3}(?!\d)\W*+)?"
    r"(?:(?:of|von|van|de|di|sur|из|页)\W*+)?(?:\d{1,3}\W*+)?",
    re.IGNORECASE,
)


@dataclass
class Contents:
    """`comments` are lines of Markdown. `text_boxes` and `margins` (headers, footers) are text."""

    markdown: str = ""
    properties: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    text_boxes: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)

    def note(self, code: str) -> None:
        self.notes[code] = _NOTES[code]

    def whole_markdown(self) -> str:
        """The text, and then whatever stands outside its flow."""
        margins = [text for text in self.margins if not _ONLY_A_PAGE_NUMBER.fullmatch(text)]
        blocks = [
            self.markdown.strip("\n"),
            *headed_list("## Text boxes", map(inline, self.text_boxes)),
            *headed_list("## Comments", self.comments),
            *headed_list("## Headers and footers", dict.fromkeys(map(inline, margins))),
        ]
        return with_scripts("\n\n".join(filter(None, blocks)))


def inline(text: str) -> str:
    """`text` as one line of Markdown."""
    if text.isalnum():
        return text
    text = " ".join(text.split())
    if text.isprintable() and not _NEEDS_CARE.search(text):
        return text
    return escape(text, pairable(text))


def headed_list(heading: str, lines: Iterable[str]) -> list[str]:
    """A heading and a list, as blocks; or no blocks if there are no lines."""
    items = "\n".join(f"- {escape_line_start(line)}" for line in lines if line)
    return [heading, items] if items else []


def comment(author: str | None, text: str, about: str = "") -> str:
    """One line of Markdown. `about` is Markdown too: the text or cell that it is attached to."""
    author = inline(author or "")
    text = inline(text).removeprefix(f"{author}: " if author else "")  # as Excel starts them
    label = ", ".join(filter(None, [author, about and f"on {about}"]))
    return f"{label}: {text}" if label and text else text


def quote(text: str) -> str:
    """The start of a paragraph, for `comment`."""
    start = inline(clip(" ".join(text.split()), _LONGEST_QUOTE))
    return start and f"“{start}”"
