"""Measures what a page says for itself, apart from its menus and its cookie notice."""

import re
from dataclasses import dataclass, field

from turbohtml import Element

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.elements import has_more_text, names_of
from web_tools.extraction.html.outline import Outline, TextBlock, block_text

_LANDMARKS = frozenset({"nav", "aside", "footer", "header"})
_LABELS = frozenset({"form", "thead"})
_MARKED = _LANDMARKS | _LABELS
_LONGEST_LABELS = 100
_BOILERPLATE = re.compile(
    r"(?:^| )(?:(?:site|main|page|top)[-_]?)?(?:footer|nav(?:bar)?|menu|breadcrumbs?) ", re.I
)
_CONSENT_NAME = re.compile(r"consent|cookie|gdpr|onetrust|didomi|\bcmp\b|privacy-", re.IGNORECASE)
_CONSENT_WORDS = re.compile(
    r"cookie|consent|einwillig|zustimm|tracking|ciasteczk|(?:our|unsere|nos|nuestros) (?:\d+ )?"
    r"(?:partner|partenaires|socios)|personali[sz](?:ed|ierte) (?:ad|content|werbung)"
    r"|privacy (?:settings|choices|preferences)|legitimate interest|(?:accept|reject) all"
)
_STEMS = ("footer", "nav", "menu", "breadcrumb", "consent", "cookie", "gdpr", "cmp", "privacy")
_PLENTY, _ENOUGH_PROSE = 8000, 1600
_PHRASE = 40
_MOST_OWN_TEXT = 1500


@dataclass
class Substance:
    """The blocks outside boilerplate, by kind.

    Attributes:
        lines: Those of plain text.
        consent: Those about cookies, or in a notice about them.
        has_table: Whether one of the `lines` is a table or a listing.
        links: How many links the others hold.
    """

    headings: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    consent: list[str] = field(default_factory=list)
    links: int = 0
    has_table: bool = False

    @property
    def text(self) -> str:
        """The plain text."""
        return " ".join(self.lines)


def thin_substance(outline: Outline, classes: ClassIndex) -> Substance | None:
    """What the page says, if that is so little that it may not be the page at all."""
    if _plainly_has_content(outline.blocks):
        return None
    kinds = [""] * len(outline.blocks)
    named = set(classes.having(_STEMS))
    for start, end, element in reversed(outline.ranges):
        is_marked = (
            element in named or element.tag in _MARKED or element.attr("id") or element.attr("role")
        )
        if is_marked and not kinds[start] and (kind := _kind(element)):
            kinds[start:end] = [kind] * (end - start)
    found, length = Substance(), 0
    for block, kind in zip(outline.blocks, kinds, strict=True):
        if (kind == "boilerplate" and block.place.heading != 1) or not (text := block_text(block)):
            continue
        if block.place.heading and kind != "consent":
            found.headings.append(text)
        elif block.is_menu or (block.runs and _unlinked(block) < 3):
            found.links += (
                0 if kind == "consent" else len(block.whole.select("a")) if block.whole else 1
            )
        elif kind == "consent" or _CONSENT_WORDS.search(text[:_PLENTY].lower()):
            found.consent.append(text)
        else:
            found.lines.append(text)
            found.has_table |= block.whole is not None
            if (length := length + len(text)) > _MOST_OWN_TEXT:
                return None
    return found


def _plainly_has_content(blocks: list[TextBlock]) -> bool:
    """The quick answer for most pages: much text, or enough that is not about cookies."""
    total = prose = 0
    for block in blocks:
        for text, style in block.runs:
            if style.href is None and isinstance(text, str) and len(text) > _PHRASE:
                total += (length := len(text.strip()))
                prose += length * (
                    "ookie" not in text and "artner" not in text and length > _PHRASE
                )
        if total > _PLENTY or prose > _ENOUGH_PROSE:
            return True
    return False


def _unlinked(block: TextBlock) -> int:
    length = 0
    for text, style in block.runs:
        if style.href is None and isinstance(text, str):
            length += len(text.strip())
    return length


def _kind(element: Element) -> str:
    if element.tag in ("body", "main", "article"):
        return ""
    if element.tag in _LANDMARKS and not element.closest("main, article, [role=main]"):
        return "boilerplate"
    if element.tag in _LABELS and not has_more_text(element, _LONGEST_LABELS):
        return "boilerplate"
    names = f"{names_of(element)} {element.attr('aria-label') or ''}"
    is_dialog = element.attr("role") == "dialog"
    is_notice = is_dialog and _CONSENT_WORDS.search(element.text[:_PLENTY].lower())
    if is_notice or (_CONSENT_NAME.search(names) and not element.find("main")):
        return "consent"
    return "boilerplate" if _BOILERPLATE.search(f"{names} ") else ""
