"""Footnotes: their numbers are raised, and a note inside a sentence is put in parentheses."""

import re
from functools import cache

from turbohtml import Element, Text

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import Effect
from web_tools.extraction.html.clean.raised import INLINE, NUMBER, mark_raised
from web_tools.extraction.html.clean.styles import Styled
from web_tools.extraction.html.clean.visible import Hidden
from web_tools.extraction.html.elements import by_tag, element_after, has_more_text, short_text
from web_tools.extraction.markup import parse_body

_STEMS = ("note", " fn", "-fn ", " ref ", "-ref ", " reference ", "sup", " cit", "annotation")
_NAME = re.compile(
    r"(?:foot|end|side|margin)[_-]?note|note[_-]{0,2}(?:ref|n\b|num|mark|call)|annotation"
    r"|[ -](?:fn(?:ref)?|ref|reference|sup|super(?:script)?|cite|citation)[ _-]"
)
_NOTE_NAME = re.compile(r"(?:foot|end|side|margin)[_-]?note|annotation|\bfn\b", re.IGNORECASE)
_POP_UP = re.compile("tooltip|pop-?(?:up|over)|note", re.IGNORECASE)
_MARGIN_NOTES = ("sidenote", "marginnote", "footnote")
NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[*†‡])[\])]?")
_TEXT_ATTRIBUTES = (
    *("data-footnote", "data-footnote-content", "data-note", "data-content", "data-bs-content"),
    *("data-tippy-content", "data-tooltip", "title"),
)
_HAS_TEXT = ", ".join(f"[{name}]" for name in _TEXT_ATTRIBUTES[:-1])
_HOLDERS = (f"sup:is([title], {_HAS_TEXT})", f"a:is({_HAS_TEXT})", f"button:is({_HAS_TEXT})")
_LONGEST_NUMBER = 12
_LONGEST_POP_UP = 1000


def normalise_footnotes(body: Element, classes: ClassIndex, styled: Styled, hidden: Hidden) -> None:
    """Rewrite notes in place. One that opens on a click leaves `hidden`, unless it is a copy."""
    named = [element for element in classes.having(_STEMS, _NAME) if element.tag in INLINE]
    holders = [each for each in named if _NOTE_NAME.search(each.attr("class") or "")]
    for selector in _HOLDERS:
        holders += by_tag(body, selector)
    if holders:
        _open_notes(list(dict.fromkeys(holders)), classes, hidden)
    for note in classes.named(*_MARGIN_NOTES):
        if note.tag in ("span", "small") and note not in hidden and _is_in_sentence(note):
            _parenthesise(note)
    mark_raised(body, classes, styled, named)
    after_markers = (element_after(each) for each in named if each.find("sup"))
    for note in dict.fromkeys([*by_tag(body, "sup + span"), *filter(None, after_markers)]):
        is_pop_up = note.tag == "span" and _POP_UP.search(note.attr("class") or "")
        if is_pop_up and note not in hidden and _is_in_sentence(note):
            _parenthesise(note)


def _open_notes(holders: list[Element], classes: ClassIndex, hidden: Hidden) -> None:
    """Show the notes that `holders` hide or keep in an attribute, unless the page lists them."""

    @cache
    def is_listed(holder: Element) -> bool:
        link = holder if holder.tag == "a" else holder.find("a")
        href = link.attr("href") or "" if link else ""
        _, mark, name = href.partition("#")
        return bool(mark) and name in classes.by_id and not holder.find(id=name)

    for holder in holders:
        for note in (holder, *holder):
            if isinstance(note, Element) and note in hidden and _is_a_note(note):
                around = note.parent if note is holder else holder
                if isinstance(around, Element) and (around.tag == "p" or not is_listed(around)):
                    del hidden[note]
                    _parenthesise(note)
        written = next(filter(None, map(holder.attr, _TEXT_ATTRIBUTES)), "")
        is_marker = written.count(" ") > 2 and NOTE_MARK.fullmatch(
            short_text(holder, _LONGEST_NUMBER)
        )
        if is_marker and holder.parent and not is_listed(holder):
            text = parse_body(written).text if "</" in written else written
            holder.insert_after(Text(f" ({text.strip()})"))


def open_pop_ups(body: Element, hidden: Hidden) -> None:
    """Keep hidden text that a note's number opens, whatever its classes are called."""
    collapsed = [note for note, effect in hidden.items() if effect is Effect.COLLAPSED]
    names = {f"#{name}" for note in collapsed if (name := note.attr("id"))}
    targets = {
        href
        for link in (by_tag(body, "a[href^='#']") if names else ())
        if (href := link.attr("href")) in names
        and NOTE_MARK.fullmatch(short_text(link, _LONGEST_NUMBER))
    }
    for note in collapsed:
        if note.tag in ("span", "small") and _follows_a_mark(note) and _is_a_note(note):
            del hidden[note]
            _parenthesise(note)
            mark = note.previous_sibling
            if isinstance(mark, Element) and mark.tag == "button" and not mark.find("sup"):
                mark.tag = "sup"
        elif f"#{note.attr('id')}" in targets and not has_more_text(note, _LONGEST_POP_UP):
            del hidden[note]


def _follows_a_mark(note: Element) -> bool:
    """Whether it comes just after a number that can be clicked, and that leads nowhere else."""
    mark, holder = note.previous_sibling, note.parent
    if mark is None or not isinstance(holder, Element) or not note.closest("p, li, dd"):
        return False
    if not isinstance(mark, Element):
        is_wrapped = holder.tag in INLINE and len(holder) == 2 and "class" in holder.attrs
        return is_wrapped and bool(NOTE_MARK.fullmatch(mark.text.strip()))
    link = mark if mark.tag == "a" else mark.find("a")
    leads_on = link and link.attr("href") not in (None, "#", f"#{note.attr('id')}", "javascript:;")
    is_control = mark.tag in ("a", "button", "sup", "label") and not leads_on
    return is_control and bool(NOTE_MARK.fullmatch(short_text(mark, _LONGEST_NUMBER)))


def _is_a_note(element: Element) -> bool:
    return has_more_text(element, _LONGEST_NUMBER)


def _is_in_sentence(note: Element) -> bool:
    opening = next(note.stripped_strings, "(")
    is_text = _is_a_note(note) and opening[0] not in "([" and not NUMBER.fullmatch(opening)
    return is_text and note.previous_sibling is not None and note.closest("p") is not None


def _parenthesise(note: Element) -> None:
    texts = [node for node in note.descendants if isinstance(node, Text) and node.data.strip()]
    texts[0].data = " (" + texts[0].data.lstrip()
    texts[-1].data = texts[-1].data.rstrip() + ")"
