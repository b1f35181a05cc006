"""PDF to Markdown, with a `<!-- page 3 -->` line before each page's text.

A long file is read as tasks, which `extraction.workers` spreads over the cores. How it is split
depends on the file alone, so every machine gives the same text.
"""

import math
import re
from contextlib import closing
from functools import partial
from itertools import groupby, pairwise

from web_tools.errors import TooLargeError, UnreadableError
from web_tools.extraction.pdf.check import check, remove, restore
from web_tools.extraction.pdf.document import write
from web_tools.extraction.pdf.layers import may_have_layers
from web_tools.extraction.pdf.layout import clipped_too, parse
from web_tools.extraction.pdf.parts import Progress, Sheet, Task
from web_tools.extraction.pdf.prose import Typesetting
from web_tools.extraction.pdf.source import PdfFile, check_length
from web_tools.extraction.properties import is_placeholder
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page

MAX_OCR_PAGES = 50

_PAGES_A_TASK = 32
# Each task opens the file anew, and liteparse then looks up the page of every bookmark.
_MOST_TASKS = 16
_MOST_RANGES_NAMED = 12
_PICTURE = "[This page is a scan or a picture, with no text to read.]"
_RECOGNISED = "[This page is a scan. Its text was recognised by OCR, and may have errors.]"
_CURE = "Set ocr=True (--ocr in the command), which needs Tesseract"
_HEADING = re.compile(r"^(#{1,6}) (.*)", re.MULTILINE)


def read_pdf(content: bytes, *, url: str, options: ExtractOptions) -> Page:
    """Read a whole file here. A scanned, encrypted or damaged one is an `UnreadableError`."""
    sheets: list[Sheet] = []
    while isinstance(step := advance(content, sheets, url=url, options=options), Progress):
        sheets += step.sheets
        for task in step.tasks:
            sheets += perform(content, task, options=options).sheets
    return step


def advance(
    content: bytes, sheets: list[Sheet], *, url: str, options: ExtractOptions
) -> Page | Progress:
    """The tasks that are left once `sheets` have been read, or the page if there are none."""
    has_layers = not sheets and may_have_layers(content)
    with closing(PdfFile(content, has_layers=has_layers)) as file:
        fresh = []
        if not sheets:
            if len(tasks := _split(file.pages, has_layers=has_layers)) > 1:
                return Progress(tasks=tasks)
            fresh = _read(file, content, list(range(1, file.pages + 1)), options)
        latest = {sheet.number: sheet for sheet in sheets + fresh}
        is_ocr_done = len(latest) < len(sheets)
        ordered = [latest[number] for number in sorted(latest)]
        if options.ocr and not is_ocr_done and (tasks := _ocr_tasks(ordered, options)):
            return Progress(fresh, tasks)
        return _page(file, _best_of(sheets + fresh), url, options)


def perform(content: bytes, task: Task, *, options: ExtractOptions) -> Progress:
    with closing(PdfFile(content, has_layers=task.has_layers)) as file:
        if not task.is_ocr:
            return Progress(_read(file, content, task.numbers, options))
        from web_tools.extraction.pdf.ocr import recognise

        found = recognise(*file.picture(number := task.numbers[0]), options.ocr)
        paragraphs = Typesetting([found]).paragraphs(found)
        return Progress([Sheet(number, paragraphs, is_recognised=True)])


def _split(pages: int, *, has_layers: bool) -> list[Task]:
    count = min(math.ceil(pages / _PAGES_A_TASK), _MOST_TASKS) or 1
    starts = [1 + pages * at // count for at in range(count + 1)]
    return [Task(list(range(*ends)), has_layers=has_layers) for ends in pairwise(starts)]


def _read(
    file: PdfFile, content: bytes, numbers: list[int], options: ExtractOptions
) -> list[Sheet]:
    bare = {number: file.bare(number) for number in numbers}
    layouts = parse(content, numbers, links=options.links) if numbers else {}
    lost = {}
    for number, found in layouts.items():
        visible = partial(file.visible_words, number, found.turn)
        if bare[number].has_hidden_text:
            remove(found, file.hidden_words(number, found.turn), visible(bool))
        lost[number] = check(found, bare[number].text, visible)
    turns = {number: layouts[number].turn for number in numbers if lost[number]}
    for number, spans in clipped_too(content, turns).items():
        restore(layouts[number], lost[number], spans)
    typesetting = Typesetting(list(layouts.values()))
    return [
        Sheet(
            number,
            typesetting.paragraphs(found),
            bare[number].is_picture,
            has_hidden_text=bare[number].has_hidden_text,
        )
        for number, found in layouts.items()
    ]


def _ocr_tasks(sheets: list[Sheet], options: ExtractOptions) -> list[Task]:
    """Pictures with no text, and within the limit, those with a little."""
    from web_tools.extraction import tesseract

    pictures = sorted((s for s in sheets if s.is_picture), key=lambda s: bool(s.paragraphs))
    if (count := sum(not sheet.paragraphs for sheet in pictures)) > MAX_OCR_PAGES:
        raise TooLargeError(
            f"The PDF has {count:,} scanned pages; the limit for OCR is {MAX_OCR_PAGES}. Split it."
        )
    if pictures:
        tesseract.require(options.ocr)
    return [Task([sheet.number], is_ocr=True) for sheet in pictures[:MAX_OCR_PAGES]]


def _best_of(sheets: list[Sheet]) -> list[Sheet]:
    """Each page once. Its own text is exact, so it stays unless OCR found far more."""
    best = {sheet.number: sheet for sheet in sheets if not sheet.is_recognised}
    for sheet in sheets:
        own = best[sheet.number]
        if sheet.is_recognised and _length(sheet) > 2 * _length(own):
            best[sheet.number] = sheet
        elif sheet.is_recognised and own.paragraphs:
            own.is_picture = False
    return [best[number] for number in sorted(best)]


def _length(sheet: Sheet) -> int:
    return sum(len(paragraph.text) for paragraph in sheet.paragraphs)


def _page(file: PdfFile, sheets: list[Sheet], url: str, options: ExtractOptions) -> Page:
    check_length(length := sum(map(_length, sheets)))
    if not length:
        if any(sheet.has_hidden_text for sheet in sheets):
            raise UnreadableError(
                "The PDF's only text is on layers that are switched off. Save a copy with them on, "
                "or if its pages are scans, set ocr=True."
            )
        raise UnreadableError(
            "The PDF has no text, and OCR found none. Try other languages in ocr=, or another copy."
            if options.ocr
            else f"The PDF has no text: it is scanned, or only pictures. {_CURE}."
        )
    texts = write(sheets)
    headings = _HEADING.findall(re.sub(r"(?ms)^```.*?^```", "", texts[0]))
    pages = []
    for sheet, text in zip(sheets, texts, strict=True):
        if sheet.is_recognised:
            text = f"{_RECOGNISED}\n\n{text}".rstrip()
        if text := text or (_PICTURE if sheet.is_picture else ""):
            pages.append(f"<!-- page {sheet.number} -->\n\n{text}")
    return Page(
        url=url,
        markdown="\n\n".join(pages),
        title=_given(file, b"Title") or min(headings, key=lambda h: h[0], default=(0, None))[1],
        author=_given(file, b"Author"),
        description=_given(file, b"Subject"),
        notes=_notes(sheets, options),
    )


def _given(file: PdfFile, key: bytes) -> str | None:
    value = file.metadata(key)
    return None if is_placeholder(value) else value


def _notes(sheets: list[Sheet], options: ExtractOptions) -> dict[str, str]:
    notes = {}
    if numbers := [sheet.number for sheet in sheets if sheet.is_picture]:
        cure = f"OCR found no text, or is past its {MAX_OCR_PAGES} pages" if options.ocr else _CURE
        notes["scanned"] = f"Text in a scan or picture was not read on {_pages(numbers)}. {cure}."
    if numbers := [sheet.number for sheet in sheets if sheet.is_recognised]:
        notes["recognised"] = f"The text on {_pages(numbers)} is from OCR, and may have errors."
    if numbers := [sheet.number for sheet in sheets if sheet.has_hidden_text]:
        notes["hidden_text"] = f"Text that the file hides on {_pages(numbers)} is left out."
    return notes


def _pages(numbers: list[int]) -> str:
    """Such as `pages 2-4, 9`."""
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    ]
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    more = sum(map(len, runs[_MOST_RANGES_NAMED:]))
    named = ", ".join(ranges[:_MOST_RANGES_NAMED]) + (f" and {more} more" if more else "")
    return f"page{'s' * (len(numbers) > 1)} {named}"
