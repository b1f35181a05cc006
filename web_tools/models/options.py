"""What a caller asks of extraction, and the one answer that is not a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from web_tools._common.text import clip
from web_tools.errors import ConfigError
from web_tools.models.page import Page

Extractor = Literal["auto", "readability", "full"]
Ocr = bool | str | Sequence[str]

_OCR_LANGUAGE = re.compile(r"(?:script/)?[A-Za-z]\w{2,40}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class ExtractOptions:
    """How a body becomes Markdown.

    Attributes:
        extractor: How the main content of HTML is found; `full` keeps the whole body.
        links: Keep link targets in the Markdown. Link text is always kept.
        images: Keep images in the Markdown.
        select: A CSS selector for the content of HTML. It outranks `extractor` where it matches.
        drop: A CSS selector for what to leave out of HTML.
        outlinks: Fill in `Page.outlinks`.
        ocr: Tesseract's names for the languages of scanned pages; with none, scans are not read.
        html: Fill in `Page.html`.
    """

    extractor: Extractor = "auto"
    links: bool = True
    images: bool = False
    select: str | None = None
    drop: str | None = None
    outlinks: bool = False
    ocr: tuple[str, ...] = field(default=(), repr=False)  # a store adds it to its key, where set
    html: bool = field(default=False, repr=False)  # the repr is a page store's key

    def __post_init__(self) -> None:
        if self.extractor not in get_args(Extractor):
            choices = ", ".join(map(repr, get_args(Extractor)))
            raise ConfigError(f"extractor must be one of {choices}, not {self.extractor!r}.")
        for name in ("links", "images", "outlinks", "html"):
            if not isinstance(value := getattr(self, name), bool):
                raise ConfigError(f"{name} must be True or False, not {value!r}.")
        check_selectors(self.select, self.drop)

    def noting_unused(self, page: Page) -> Page:
        """`page`, which was not read from HTML here, with a note if there are selectors."""
        if not (self.select or self.drop):
            return page
        note = "select= and drop= were not applied, since this page did not come as HTML."
        return replace(page, notes=page.notes | {"selectors_unused": note})


def ocr_languages(ocr: object) -> tuple[str, ...]:
    """The languages that an `ocr=` setting names: English for True, and none for False."""
    if isinstance(ocr, bool):
        return ("eng",) * ocr
    names = re.split(r"[+,\s]+", ocr.strip()) if isinstance(ocr, str) else ocr
    if isinstance(names, list | tuple) and all(
        isinstance(name, str) and _OCR_LANGUAGE.fullmatch(name) for name in names
    ):
        return tuple(names)
    raise ConfigError(
        "ocr must be True, False or Tesseract's names for languages, such as 'deu' or "
        f"['deu', 'eng'], not {clip(repr(ocr), 60)}."
    )


def check_selectors(select: object, drop: object) -> None:
    """Raise `ConfigError` unless each is None or a valid CSS selector."""
    for name, selector in (("select", select), ("drop", drop)):
        if selector is not None:
            _check_selector(name, selector)


def _check_selector(name: str, selector: object) -> None:
    from turbohtml import Element

    if not isinstance(selector, str):
        raise ConfigError(
            f"{name} must be a CSS selector such as 'main, .post', not {type(selector).__name__}."
        )
    try:
        Element("p").select(selector)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{name} is not a valid CSS selector: {clip(str(error), 200)}") from None


@dataclass(frozen=True)
class Refresh:
    """A near-empty `page` whose meta refresh points to `url`."""

    url: str
    page: Page
