"""Removes from a page what its readers can neither see nor open."""

import re
from itertools import filterfalse, islice

from turbohtml import Element, Node

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import Effect
from web_tools.extraction.html.clean.styles import Styled
from web_tools.extraction.html.elements import (
    by_tag,
    element_after,
    element_before,
    has_more_text,
    names_of,
)
from web_tools.extraction.markup import parse_body

NEXT_TO_NOTHING = 200
"""So few characters of text that the content must be elsewhere."""

Hidden = dict[Element, Effect]

_NEVER_TEXT = frozenset(
    """script style template svg canvas noembed noframes audio video select datalist
    textarea title rt rp""".split()  # noqa: SIM905
)
_COLLAPSING_CLASSES = ("hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible")
# Tailwind's, each with what the element's other classes must and must not be.
_UTILITIES = [
    ("h-0", Effect.COLLAPSED, re.compile(r"^(?!.*(?:transition|:h-| p[bt]-)).* overflow-hidden ")),
    ("text-[0px]", Effect.UNREADABLE, None),
    ("-left-[9999px]", Effect.OFF_SCREEN, None),
    ("left-[-9999px]", Effect.OFF_SCREEN, None),
    ("opacity-0", Effect.TRANSPARENT, re.compile("^(?!.*(?:transition|:opacity|translate))")),
    ("text-transparent", Effect.UNREADABLE, re.compile("^(?!.*(?:bg-|gradient|stroke|:text-))")),
]
_DECORATIONS = (
    "headerlink",
    "mw-editsection",
    "material-icons",
    "material-icons-outlined",
    "material-symbols-outlined",
    "material-symbols-rounded",
)
_SCREEN_READER_STEMS = ("only", "visually", "screen", "assistive-text", "element-invisible")
_FOR_SCREEN_READERS = re.compile(
    r"""[ ](?:[a-z]+-{1,2})?(?:sr-?only | visually[-_]?hidden | hidden-?visually | off-?screen
    | screen-?reader(?:-?(?:text|only))? | assistive-text | element-invisible)[ ]""",
    re.VERBOSE,
)
_SHOWN_ON_WIDE_SCREENS = re.compile(
    r"[:-](?:(?<=\b(?:sm|md|lg|xl):)|(?<=\bd-(?:sm|md|lg|xl)-))"
    r"(?:block|flex|grid|inline|table|contents|visible|not-sr-only)"
)
_COLLAPSIBLE = re.compile(
    r"tab(?<![a-z]tab)(?:s|bed|pane|panel|content)?(?![a-z])|accordion|collaps|faq|answer|spoiler"
    r"|expand(?!-(?:sm|md|lg|xl))|toggle|read[-_]?more|show[-_]?more|footnote"
)
_FOR_SUBSCRIBERS = re.compile(r"paywall|premium|subscriber|locked|gated")
_ANIMATED = re.compile(r"anim|fade|reveal|motion|slid|scroll|transition|wow|aos|framer|w-id|hero")
_FEWEST_ANIMATED = 4
# React streams late parts into hidden elements with these ids, for a script to move into place.
_STREAMED_ID = re.compile(r"S:[0-9a-f]+")
_LONGEST_NOTE = 400
_LONGEST_UNDER_A_RULE = 1000
_DESCENDANTS_SEARCHED = 30
_DEEPEST_SHADOW = 8
_LONGEST_CONTROL = 25
_MAY_OPEN = (Effect.COLLAPSED, Effect.TRANSPARENT)
_IN_TEXT = "p, dt, th, h1, h2, h3, h4, h5, h6, [role=columnheader]"
_QUESTION_MARKS = ("?", "？")


def open_shadow_roots(body: Element) -> None:
    """A browser shows these templates where they stand. Each pass opens one level of them."""
    for _ in range(_DEEPEST_SHADOW):
        shadows = by_tag(body, "template[shadowrootmode]:not(template *)")
        if not shadows:
            break
        for shadow in shadows:
            shadow.replace_with(*parse_body(shadow.inner_html).children)


def drop_non_text(body: Element) -> None:
    """Drop scripts, drawings and players. Frames stay, empty, for their addresses."""
    for frame in by_tag(body, "iframe"):
        frame.clear()
    for element in list(body.iter_elements(_NEVER_TEXT)):
        element.extract()


def find_hidden(body: Element, classes: ClassIndex, inline: Styled, by_sheets: Styled) -> Hidden:
    """The elements that are not on show when the page opens, and how each is hidden."""
    by_class = dict.fromkeys(classes.named(*_COLLAPSING_CLASSES), Effect.COLLAPSED)
    unseen = classes.having(_SCREEN_READER_STEMS, _FOR_SCREEN_READERS)
    unseen += classes.named(*_DECORATIONS)
    # A term that only screen readers are given still says what its value is.
    by_class |= dict.fromkeys(filterfalse(_is_short_term, unseen), Effect.OFF_SCREEN)
    for element, effect, _ in by_sheets + _by_utility_classes(classes):
        # A script or a linked sheet may well show it, which matters more the more text it has.
        is_short = _hides(element, effect) and not has_more_text(element, _LONGEST_UNDER_A_RULE)
        if is_short and "display" not in (element.attr("style") or ""):
            by_class.setdefault(element, effect)
    hidden = {
        element: effect
        for element, effect in by_class.items()
        if not _SHOWN_ON_WIDE_SCREENS.search(element.attr("class") or "")
    }
    hidden |= {element: effect for element, effect, _ in inline if _hides(element, effect)}
    transparent = [element for element, effect in hidden.items() if effect is Effect.TRANSPARENT]
    if len(transparent) >= _FEWEST_ANIMATED:  # A page that fades its parts in as they scroll by.
        for element in transparent:
            if element.attr("class") and any(element.iter_elements()):
                del hidden[element]
    for element in body.select("[hidden], [popover]"):
        if element.attr("hidden") != "until-found":
            hidden[element] = Effect.COLLAPSED
    return hidden | dict.fromkeys(by_tag(body, "dialog:not([open])"), Effect.COLLAPSED)


def _is_short_term(element: Element) -> bool:
    after = element_after(element) if element.tag == "dt" else None
    return after is not None and after.tag == "dd" and not has_more_text(element, _LONGEST_CONTROL)


def _by_utility_classes(classes: ClassIndex) -> Styled:
    return [
        (element, effect, name)
        for name, effect, rest in _UTILITIES
        if name in classes.names
        for element in classes.having([f" {name} "], rest)
    ]


def _hides(element: Element, effect: Effect) -> bool:
    if effect is Effect.TRANSPARENT:
        marks = f"{names_of(element)} {' '.join(element.attrs)}".lower()
        if not any(element.iter_elements()):
            return not _ANIMATED.search(marks)
        is_section = any(element.iter_elements(("h1", "h2", "h3", "img")))
        return not (is_section or _ANIMATED.search(marks) or has_more_text(element, _LONGEST_NOTE))
    if effect is Effect.UNREADABLE:
        inner = islice(element.iter_elements(), _DESCENDANTS_SEARCHED)
        is_reset = any(
            each.attr("class") or each.attr("style") or each.tag == "a" for each in inner
        )
        return not is_reset and not has_more_text(element, _LONGEST_UNDER_A_RULE)
    return effect in (Effect.COLLAPSED, Effect.OFF_SCREEN)


def drop_hidden(body: Element, hidden: Hidden) -> None:
    """Drop hidden text and controls. What a click would open is kept."""
    wrappers = _around_the_content(body) if hidden else set()
    buttons, fallbacks = by_tag(body, "button"), by_tag(body, "body noscript:not(noscript *)")
    opened = _opened_ids(body) if any(element.attr("id") for element in hidden) else set()
    for element, effect in hidden.items():
        may_open = effect in _MAY_OPEN and len(element)
        if element not in wrappers and not (may_open and _is_free_to_open(element, opened)):
            element.extract()
    for button in filter(_is_control, buttons):
        button.extract()
    _resolve_noscript(body, fallbacks)


def _opened_ids(body: Element) -> set[str | None]:
    openers = body.select("[aria-controls]") + by_tag(body, "button[popovertarget]")
    return {each.attr(name) for each in openers for name in ("aria-controls", "popovertarget")}


def _is_free_to_open(element: Element, opened: set[str | None]) -> bool:
    return _opens(element, opened) and not _FOR_SUBSCRIBERS.search(names_of(element).lower())


def _opens(element: Element, opened: set[str | None]) -> bool:
    name = element.attr("id") or ""
    if name and (name in opened or _STREAMED_ID.fullmatch(name)):
        return True
    role = element.attr("role")
    if role in ("tabpanel", "doc-footnote") or element.attr("data-state") == "closed":
        return True
    if role == "region" and element.attr("aria-labelledby"):
        return True
    parent = element.parent
    around = parent.attr("class") if isinstance(parent, Element) and element.tag != "span" else ""
    words = f"{element.attr('class') or ''} {name} {around}".replace("Tab", "-tab").lower()
    return bool(_COLLAPSIBLE.search(words)) or _follows_its_switch(element)


def _follows_its_switch(element: Element) -> bool:
    switch = element_before(element)
    if switch is None or element.tag in ("span", "p"):
        return False
    controls = (switch, *islice(switch.iter_elements(), 2))
    if switch.tag in ("button", "dt") or any(map(_is_switch, controls)):
        return True
    # A paragraph of the text may end in a question, and opens nothing.
    if switch.tag == "p" and not switch.attrs:
        return False
    texts = list(islice(switch.stripped_strings, _DESCENDANTS_SEARCHED))
    return 0 < len(texts) < _DESCENDANTS_SEARCHED and texts[-1].endswith(_QUESTION_MARKS)


def _is_switch(element: Element) -> bool:
    return bool(element.attr("aria-expanded") or element.attr("onclick"))


def _around_the_content(body: Element) -> set[Node]:
    """Some pages hide everything until their scripts have loaded."""
    found: set[Node] = set()
    for tag in ("main", "h1"):
        landmarks = by_tag(body, tag)
        if len(landmarks) == 1:
            found.update(landmarks, landmarks[0].ancestors)
    return found


def _is_control(button: Element) -> bool:
    """A button may also be a question that opens its answer, a row, or a term in a sentence."""
    label = button.text.strip()
    if len(label) > _LONGEST_CONTROL or label.endswith(_QUESTION_MARKS):
        return False
    role = button.attr("role")
    if role == "tab" or button.attr("aria-expanded") is not None:
        return False
    if not label:
        return role != "checkbox" and button.closest(_IN_TEXT) is None
    if (paragraph := button.find("p")) and paragraph.text.strip() not in ("", label):
        return False
    return button.closest(_IN_TEXT) is None


def _text_length(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _resolve_noscript(body: Element, found: list[Element]) -> None:
    """Keep a `noscript` only where it holds the page's content, or a lazy image's real address."""
    fallbacks = {each: _text_length(each) for each in found if each.closest("body")}
    total, longest = sum(fallbacks.values()), max(fallbacks.values(), default=0)
    has_more = not longest or has_more_text(body, total + longest)
    rest = longest + 1 if has_more else _text_length(body) - total
    for fallback, length in fallbacks.items():
        lazy = element_before(fallback)
        if lazy and lazy.tag == "img" and (image := fallback.select_one("img")):
            lazy.replace_with(image)
        if length < rest or (length < _LONGEST_NOTE and "javascript" in fallback.text.lower()):
            fallback.extract()
