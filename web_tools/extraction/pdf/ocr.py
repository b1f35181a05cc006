"""A scanned page's words, from the system's Tesseract, laid out like those of any other page."""

import cmath
import subprocess
from itertools import groupby
from statistics import median
from typing import NamedTuple

from web_tools.errors import UnreadableError
from web_tools.extraction.pdf.bidi import RIGHT_TO_LEFT
from web_tools.extraction.pdf.spans import Layout, Span
from web_tools.extraction.tesseract import PROGRAM

_WORD_LEVEL = "5"
# Out of 100. A line that Tesseract is less sure of is a picture or dirt.
_LEAST_CONFIDENCE = 35
# The height of a line's tall letters, in font sizes.
_LETTER_HEIGHT = 0.72
_TALL = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZbdfhkl0123456789")
_DEEP = frozenset("gjpqyJQ,;()[]{}/|$@_")


class _Word(NamedTuple):
    """Points are complex numbers, so that one product turns them."""

    line: tuple[str, ...]
    centre: complex
    extent: complex
    confidence: float
    text: str


def recognise(picture: bytes, dots_per_inch: int, languages: tuple[str, ...]) -> Layout:
    """The page may lie on its side, upside down or a little askew."""
    options = ["-l", "+".join(languages), "--dpi", str(dots_per_inch), "--psm", "1"]
    command = [PROGRAM, "stdin", "stdout", *options, "-c", "tessedit_create_tsv=1"]
    done = subprocess.run(command, input=picture, capture_output=True, check=False)
    if done.returncode:
        raise UnreadableError("Tesseract could not read a scanned page. Try another copy.")
    words = _words(done.stdout.decode("utf-8", "replace"), 72 / dots_per_inch)
    lines = [list(line) for _, line in groupby(words, key=lambda word: word.line)]
    lines = [line for line in lines if max(word.confidence for word in line) >= _LEAST_CONFIDENCE]
    lines = [kept for line in lines if (kept := _without_rules(line))]
    turn = _turn(lines)
    spans: list[Span] = []
    for block, (_, paragraph) in enumerate(groupby(lines, key=lambda line: line[0].line[:2])):
        spans += [span for line in paragraph for span in _spans(line, turn, block)]
    _even_out_sizes(spans)
    return Layout(spans)


def _words(table: str, scale: float) -> list[_Word]:
    words = []
    for row in table.splitlines():
        level, *fields = row.split("\t")
        if level == _WORD_LEVEL and (text := fields[-1].strip()):
            left, top, width, height, confidence = map(float, fields[5:10])
            extent = complex(width, height) * scale
            centre = complex(left, top) * scale + extent / 2
            words.append(_Word(tuple(fields[1:4]), centre, extent, confidence, text))
    return words


def _without_rules(line: list[_Word]) -> list[_Word]:
    """A table's rule is read as a bar. So is the word `I`, which a small letter follows."""
    following = [word.text for word in line[1:]] + [""]
    return [
        word
        for word, after in zip(line, following, strict=True)
        if word.text.strip("|_") or after[:1].islower()
    ]


def _turn(lines: list[list[_Word]]) -> complex:
    """What turns the lines so that they run from left to right."""
    direction = 0j
    for line in lines:
        step = line[-1].centre - line[0].centre
        direction += -step if RIGHT_TO_LEFT.match(line[0].text) else step
    return cmath.rect(1, -cmath.phase(direction))


def _spans(line: list[_Word], turn: complex, block: int) -> list[Span]:
    is_sideways = abs(turn.imag) > abs(turn.real)
    extents = [(word.extent.real, word.extent.imag) for word in line]
    boxes = [
        (word.centre * turn, *((high, wide) if is_sideways else (wide, high)))
        for word, (wide, high) in zip(line, extents, strict=True)
    ]
    level = [box for box, word in zip(boxes, line, strict=True) if _DEEP.isdisjoint(word.text)]
    tall = [
        height
        for (_, _, height), word in zip(boxes, line, strict=True)
        if _DEEP.isdisjoint(word.text) and not _TALL.isdisjoint(word.text)
    ]
    size = median(tall) / _LETTER_HEIGHT if tall else 1.1 * max(height for *_, height in boxes)
    y = median(centre.imag + height / 2 for centre, _, height in level or boxes)
    y -= 0 if level else 0.15 * size
    return [
        Span(f" {word.text}", centre.real - width / 2, centre.real + width / 2, y, size or 1, block)
        for (centre, width, _), word in zip(boxes, line, strict=True)
    ]


def _even_out_sizes(spans: list[Span]) -> None:
    """Sizes are measured, so those near the usual one are taken to be it."""
    usual = round(median([span.size for span in spans] or [1])) or 1
    for span in spans:
        span.size = usual if span.size < 1.3 * usual else round(span.size)
