"""Headings and terms, and the paths that they form."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from web_tools._common.text import clip
from web_tools.reading.layout import FIELD, TERM, TITLES, Layout
from web_tools.reading.links import label_text

_NOT_BLANK = re.compile(r"\S")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LONGEST_NAME = 300
_OUTLINED_CHARS = 60


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading of `level` 1 to 6, whose line starts at `offset` in the Markdown."""

    level: int
    text: str
    offset: int


class Sections:
    """A text's outline, and the path of headings and terms to any part of it.

    With a `title`, every path starts with it.
    """

    def __init__(self, layout: Layout, title: str | None) -> None:
        self._text = layout.text
        self._titles = [block for block in layout.blocks if block.kind in TITLES]
        self._offsets = [block.start for block in self._titles]
        self._paths: list[tuple[str, ...]] = [(clip(title, _LONGEST_NAME),) if title else ()]
        self._starts: list[tuple[int, ...]] = [()]
        self._names: list[str] = []
        around = [(0, 0)]  # The level and the number of each open section.
        for number, (_, start, _, body_end, end, level, _, _) in enumerate(self._titles, 1):
            while around[-1][0] >= level:
                around.pop()
            outer = around[-1][1]
            around.append((level, number))
            lines = self._text[start:body_end]
            name = (
                _term_text(lines) if level >= TERM else _heading_text(lines, level, body_end == end)
            )
            is_title = title and (number == 1 or level == 1) and _repeats(name, title)
            path = self._paths[outer]
            self._paths.append(path if is_title or level == FIELD else (*path, name))
            self._starts.append((*self._starts[outer], start))
            self._names.append(name)

    def outline(self) -> tuple[Heading, ...]:
        named = zip(self._titles, self._names, strict=True)
        return tuple(
            Heading(each.number, name, each.start) for each, name in named if each.number < TERM
        )

    def path_at(self, offset: int) -> tuple[str, ...]:
        return self._paths[bisect_right(self._offsets, offset)]

    def end_at(self, offset: int) -> int | None:
        """Where the next section that is not inside the one at `offset` starts."""
        at = bisect_right(self._offsets, offset)
        depth = len(self._starts[at]) or 1
        return next((starts[-1] for starts in self._starts[at + 1 :] if len(starts) <= depth), None)

    def starts_at(self, offset: int) -> tuple[int, ...]:
        """Where each of the sections around `offset` starts, outermost first."""
        return self._starts[bisect_right(self._offsets, offset)]

    def starts_within(self, start: int, end: int) -> list[int]:
        return self._offsets[bisect_left(self._offsets, start) : bisect_left(self._offsets, end)]

    def path_of(self, start: int, end: int) -> tuple[str, ...]:
        """The path to a range. If that holds several sections, the last item names them all."""
        first, last = bisect_right(self._offsets, start), bisect_left(self._offsets, end)
        if first >= last:
            return self._paths[first]
        paths = self._paths[first : last + 1]
        if all(map(_is_inside, paths[1:], paths)):
            return paths[-1]
        outer = {path[:depth] for path in paths for depth in range(len(path))}
        leaves = [path for path in paths if path not in outer]
        alike = takewhile(lambda names: len(set(names)) == 1, zip(*leaves, strict=False))
        shared = tuple(names[0] for names in alike)
        names = dict.fromkeys(name for path in leaves for name in path[len(shared) :])
        return (*shared, "; ".join(names)) if names else shared

    def first_text(self, start: int, end: int) -> int | None:
        """Where the first text in a range is that is no heading or term."""
        number = max(bisect_right(self._offsets, start) - 1, 0)
        while found := _NOT_BLANK.search(self._text, start, end):
            while number < len(self._titles) and self._titles[number].end <= found.start():
                number += 1
            if number == len(self._titles) or found.start() < self._offsets[number]:
                return found.start()
            start = self._titles[number].end
        return None


def write_outline(headings: Sequence[Heading], room: int) -> str:
    """As many headings as fit, each with its offset: the outermost levels, evenly spread."""
    chosen: list[Heading] = []
    for level in sorted({heading.level for heading in headings}):
        if room <= 0:
            break
        peers = [heading for heading in headings if heading.level == level]
        step = -(-sum(len(_line(heading)) + 1 for heading in peers) // room)
        for heading in peers[::step]:
            if (room := room - len(_line(heading)) - 1) >= 0:
                chosen.append(heading)
        if step > 1:
            break
    return "\n".join(map(_line, sorted(chosen, key=lambda heading: heading.offset)))


def _is_inside(path: tuple[str, ...], outer: tuple[str, ...]) -> bool:
    return path[: len(outer)] == outer


def _line(heading: Heading) -> str:
    return f"{heading.offset} {'#' * heading.level} {clip(heading.text, _OUTLINED_CHARS)}"


def _heading_text(line: str, level: int, has_hashes: bool) -> str:
    line = line.strip()
    if has_hashes:
        line = line[level:]
        if (unclosed := line.rstrip("#")).endswith(" "):
            line = unclosed
    return label_text(line).strip()


def _term_text(lines: str) -> str:
    terms = (line.partition("**")[2].rstrip()[:-2] for line in lines.split("\n"))
    return ", ".join(
        clip(label_text(term).replace("`", ""), _LONGEST_NAME) for term in terms if term
    )


def _repeats(heading: str, title: str) -> bool:
    """A title often adds the site's name to the heading."""
    heading, title = (_NOT_A_LETTER.sub(" ", text.casefold()).strip() for text in (heading, title))
    return f" {heading} " in f" {title} "
