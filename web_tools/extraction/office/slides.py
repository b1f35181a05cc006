"""Slides as headed sections, whatever their format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from web_tools.extraction.office.contents import headed_list
from web_tools.extraction.office.package import damaged

SLIDE = "\ufdd2"  # passes through anydoc as text; Unicode keeps it for such private use

# Each starts with the end of the line before, which is quicker to find than `^`.
_TITLE = re.compile(r"\n## (.*)\n*(?=\n)")
_SPEAKER_NOTES = re.compile(r"\n>.*(?:\n>.*)*+")


@dataclass
class Slide:
    """All of it is Markdown."""

    title: str = ""
    body: str = ""
    speaker_notes: str = ""
    is_hidden: bool = False
    comments: list[str] = field(default_factory=list)


def split_slides(markdown: str, slides: list[Slide]) -> list[Slide]:
    """`slides`, filled in from anydoc's Markdown.

    It does not say where a slide starts, so each was given `SLIDE` as its first text. A quote is
    always the speaker's notes.
    """
    _, *texts = f"{markdown}\n".split(SLIDE)
    if len(texts) != len(slides):  # anydoc skips what it cannot read
        raise damaged("a slide is malformed")
    for slide, text in zip(slides, texts, strict=True):
        text = text[text.find("\n") : text.rfind("\n") + 1]  # without the markers' lines
        if notes := _SPEAKER_NOTES.search(text):
            slide.speaker_notes = notes[0].replace("\n>", "\n").replace("\n ", "\n").strip()
            text = text[: notes.start()] + text[notes.end() :]
        if title := _TITLE.search(text):
            slide.title, text = title[1], text[: title.start()] + text[title.end() :]
        slide.body = text.replace("\n## ", "\n### ").strip()
    return slides


def write_slides(slides: Iterable[Slide]) -> str:
    blocks = []
    for number, slide in enumerate(slides, 1):
        if slide.title or slide.body or slide.speaker_notes or slide.comments:
            heading = f"## Slide {number}{' (hidden)' * slide.is_hidden}"
            blocks += [f"{heading}: {slide.title}" if slide.title else heading, slide.body]
            blocks += ["### Speaker notes", slide.speaker_notes] if slide.speaker_notes else []
            blocks += headed_list("### Comments", slide.comments)
    return "\n\n".join(filter(None, blocks))
