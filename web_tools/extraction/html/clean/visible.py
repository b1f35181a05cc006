"""Removes from a page what its readers do not see."""

import re
from itertools import accumulate

from turbohtml import Element, Node

from web_tools.extraction.markup import parse_body

_NEVER_TEXT = (
    "script, style, template, svg, canvas, iframe, noembed, noframes, audio, video, select,"
    " datalist, textarea, title, rt, rp"
)
_HIDING_CLASSES = frozenset(
    """hidden hide d-none is-hidden sr-only visually-hidden visuallyhidden screen-reader-text
    screen-reader-only element-invisible headerlink mw-editsection material-icons""".split()  # noqa: SIM905
)
_MAY_BE_HIDDEN = "[hidden], [style], dialog, " + ", ".join(
    f".{name}" for name in sorted(_HIDING_CLASSES)
)
_HIDING_STYLE = re.compile(
    r"""(?<![\w-])(?=[dvltfo])(?:display\s*:\s*none | visibility\s*:\s*(?:hidden|collapse)
    | (?:left|top|text-indent)\s*:\s*-\d{4,}
    | (?P<faint>font-size|opacity)\s*:\s*0[a-z%]*\s*(?:;|!|$))""",
    re.IGNORECASE | re.VERBOSE,
)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_AT_RULE = re.compile(r"@[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_SIMPLE_SELECTOR = re.compile(r"[a-z]*[.#][A-Za-z_][\w-]*", re.ASCII)
# Larger sheets need a real cascade, and cost more to read than the rest of the page.
_SMALL_SHEETS = 4000
_MOST_SELECTORS = 20
_LONGEST_NOTE = 400
_SHOWN_ON_WIDE_SCREENS = re.compile(
    r"\b(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|contents)"
)
_COLLAPSIBLE = re.compile(
    r"tab(?!le)|accordion|collaps|faq|answer|spoiler|expand|toggle|(?:read|show)-?more",
    re.IGNORECASE,
)
# React streams late parts into hidden elements with these ids, for a script to move into place.
_STREAMED_ID = re.compile(r"S:[0-9a-f]+")
NEXT_TO_NOTHING = 200
"""So few characters of text that the content must be elsewhere."""
_DEEPEST_SHADOW = 8
_LONGEST_CONTROL = 25
_QUESTION_MARKS = ("?", "？")


def keep_visible(body: Element) -> None:
    """Drop scripts, controls and hidden text, in place. What a click would open is kept."""
    by_sheets = ", ".join(_hiding_selectors(body.parent or body))
    _open_shadow_roots(body)
    body.remove(_NEVER_TEXT)
    hidden = [element for element in body.select(_MAY_BE_HIDDEN) if _is_hidden(element)]
    if by_sheets:
        # A script may well reveal these, so only a short note is trusted to stay hidden.
        hidden += [e for e in body.select(by_sheets) if not has_more_text(e, _LONGEST_NOTE)]
    if hidden:
        opened = {control.attr("aria-controls") for control in body.select("[aria-controls]")}
        wrappers = _around_the_content(body)
        for element in hidden:
            if element not in wrappers and not _is_collapsed(element, opened):
                element.extract()
    for button in list(body.iter_elements("button")):
        if _is_control(button):
            button.extract()
    _resolve_noscript(body)


def has_more_text(element: Element, limit: int) -> bool:
    """Whether `element` holds more than `limit` characters of text, found without reading all."""
    return any(total > limit for total in accumulate(map(len, element.stripped_strings)))


def _text_length(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _open_shadow_roots(body: Element) -> None:
    """A browser shows these templates where they stand. Each pass opens one level of them."""
    for _ in range(_DEEPEST_SHADOW):
        shadows = body.select("template[shadowrootmode]:not(template *)")
        if not shadows:
            break
        for shadow in shadows:
            shadow.replace_with(*parse_body(shadow.inner_html).children)


def _is_hidden(element: Element) -> bool:
    if element.attr("hidden") not in (None, "until-found"):
        return True
    style = element.attr("style") or ""
    # Wrappers use a zero size or opacity for layout and animation; on bare text it hides.
    if style and (how := _HIDING_STYLE.search(style)) and not (how["faint"] and _wraps(element)):
        return True
    classes = element.attr("class") or ""
    if not _HIDING_CLASSES.isdisjoint(classes.split()):
        return not _SHOWN_ON_WIDE_SCREENS.search(classes)
    return element.tag == "dialog" and element.attr("open") is None


def _hiding_selectors(root: Node) -> list[str]:
    """The classes and ids that small style sheets hide outright, and mention nowhere else."""
    sheets = [style.text for style in root.iter_elements("style") if not style.attr("media")]
    css = _CSS_COMMENT.sub("", " ".join(sheets)) if sum(map(len, sheets)) <= _SMALL_SHEETS else ""
    names = [
        name.strip()
        for rule in _AT_RULE.sub("", css).split("}")
        if (how := _HIDING_STYLE.search(rule)) and not how["faint"]
        for name in rule.partition("{")[0].split(",")
    ]
    simple = [name for name in names if _SIMPLE_SELECTOR.fullmatch(name) and css.count(name) == 1]
    return simple[:_MOST_SELECTORS]


def _wraps(element: Element) -> bool:
    return any(element.iter_elements())


def _is_collapsed(element: Element, opened: set[str | None]) -> bool:
    name = element.attr("id") or ""
    if name and (name in opened or _STREAMED_ID.fullmatch(name)):
        return True
    if element.attr("role") in ("tabpanel", "region") or element.attr("data-state") == "closed":
        return True
    parent = element.parent
    around = parent.attr("class") if isinstance(parent, Element) and element.tag != "span" else ""
    names = f"{name} {element.attr('class')} {around}"
    return bool(_COLLAPSIBLE.search(names)) or _follows_its_switch(element)


def _follows_its_switch(element: Element) -> bool:
    switch = element_before(element)
    if switch is None or element.tag in ("span", "p"):
        return False
    return switch.tag in ("button", "dt") or switch.text.rstrip().endswith(_QUESTION_MARKS)


def _around_the_content(body: Element) -> set[Node]:
    """Some pages hide everything until their scripts have loaded."""
    found: set[Node] = set()
    for tag in ("main", "h1"):
        landmarks = list(body.iter_elements(tag))
        if len(landmarks) == 1:
            found.update(landmarks, landmarks[0].ancestors)
    return found


def _is_control(button: Element) -> bool:
    """A button may also be a question that opens its answer, or a term in a sentence."""
    label = button.text.strip()
    if len(label) > _LONGEST_CONTROL or label.endswith(_QUESTION_MARKS):
        return False
    opens = button.attr("aria-expanded") is not None or button.attr("role") == "tab"
    return not opens and button.closest("p, dt, th, h1, h2, h3, h4, h5, h6") is None


def _resolve_noscript(body: Element) -> None:
    """Keep a `noscript` only where it holds the page's content, or a lazy image's real address."""
    found = (e for e in body.iter_elements("noscript") if not e.matches("noscript *"))
    fallbacks = {each: _text_length(each) for each in found}
    rest = _text_length(body) - sum(fallbacks.values()) if any(fallbacks.values()) else 1
    for fallback, length in fallbacks.items():
        lazy = element_before(fallback)
        if lazy and lazy.tag == "img" and (image := fallback.select_one("img")):
            lazy.replace_with(image)
        if length < rest or (length < _LONGEST_NOTE and "javascript" in fallback.text.lower()):
            fallback.extract()


def element_before(element: Node) -> Element | None:
    """The nearest element among the siblings before this one."""
    return next((node for node in element.previous_siblings if isinstance(node, Element)), None)
