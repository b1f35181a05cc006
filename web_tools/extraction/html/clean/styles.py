"""Finds the elements on which a page's own CSS has an effect."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import (
    COMMENT,
    MAY_HAVE_EFFECT,
    WHITE,
    Effect,
    effect_of,
)
from web_tools.extraction.html.elements import by_tag

_SPACED_COLON = re.compile(r":\s+")
_WHITE_BACKGROUND = re.compile(rf"background(?:-color)?\s*:\s*{WHITE}", re.IGNORECASE)
_DARK_BACKGROUND = re.compile(rf"background[\w-]*:(?!{WHITE})")
_ONLY_COLOUR = re.compile(r"color: ?(#\w+);?")
_BACKGROUNDS = ("background", "background-color")
_PAINTED = "[style*=background i], [style*=position], [bgcolor], [background]"
_FOR_EVERY_SCREEN = re.compile(
    r"@(?:media(?: only)?(?: screen| all)?(?:(?: and)? ?\(min-width:[01](?:px)?\))?"
    r"|layer[\w ,.-]*|supports ?\(display:\w+\))\s*$"
)
_PART = r"[.#]?[A-Za-z_][\w-]*+|\[(?:data-|id=|class=)[\w=\"'-]++\]"
_SCRIPTS_REMOVE = r"\[[\w-]*(?:cloak|aos|anim|load|state|hid)"
_PLAIN_SELECTOR = re.compile(rf"(?:(?!{_SCRIPTS_REMOVE})(?:{_PART})[\s>]*+)++", re.ASCII)
# Scripts move what these match, so they are trusted only for effects that lose no text.
_PLACED_SELECTOR = re.compile(rf"(?:(?:{_PART}|:(?:first|last)-child)[\s>+]*+)++", re.ASCII)
_MARKER = re.compile(r"::?(?:before|marker)$")
_NAME = re.compile(r"[.#\[][\w-]+")
_CLASS, _ID = re.compile(r"\.([\w-]+)"), re.compile(r"#([\w-]+)")
_STATE = re.compile(r":(?!first-child|last-child|:?before|:?marker)")
_SHOWS = re.compile(
    r"display:(?!none)|visibility:visible|opacity:(?!0\s*[;!}])|animation|transform|clip"
    r"|(?:left|top|height|font-size|[{;\s]color):"
)
_DISPLAYS = re.compile(r"display:(?!none)|visibility:visible")
_UNSTRIKES = re.compile(r"decoration[\w-]*:none")
_HIDING = frozenset(
    {Effect.COLLAPSED, Effect.OFF_SCREEN, Effect.TRANSPARENT, Effect.UNREADABLE, Effect.WHITE}
)
_SO_BY_DEFAULT = ("sup", "sub", "s", "del", "strike", "body", "html")
_LONGEST_STYLE, _LONGEST_SELECTORS = 2000, 1000
_MOST_ELEMENTS = 100_000
_MOST_RULES, _MOST_SEARCHES, _MOST_MENTIONS = 150, 12, 30

Styled = list[tuple[Element, Effect, str]]
"""Elements, each with an effect and the declarations that have it."""


def _lies_on(element: Element, colour: str) -> bool:
    """Whether the nearest element that may have a background gives it this colour."""
    holder = element.closest(f"{_PAINTED}, [class], [id]")
    style = (holder and holder.attr("style")) or ""
    return any(f"{name}:{colour};" in f"{style.replace(' ', '')};" for name in _BACKGROUNDS)


def _trusted(selectors: list[str], effect: Effect, classes: ClassIndex) -> list[str]:
    """Those that are plain enough to be believed about `effect`, and whose ids are on the page."""
    if effect is Effect.LETTERED:
        selectors = [_MARKER.sub("", each) for each in selectors]
    plain = _PLAIN_SELECTOR if effect in _HIDING else _PLACED_SELECTOR
    return [
        selector
        for selector in filter(plain.fullmatch, selectors)
        if "#" not in selector or all(name in classes.by_id for name in _ID.findall(selector))
    ]


class Styles:
    """A page's `style` elements and attributes. Its linked sheets are not at hand."""

    def __init__(self, document: Document, body: Element) -> None:
        self._document, self._body = document, body
        sheets = [
            style.text
            for style in document.select("style:not(noscript *)")
            if style.attr("media") in (None, "", "all", "screen")
        ]
        self._css = _SPACED_COLON.sub(":", COMMENT.sub("", "".join(sheets)))
        self._searches = self._elements_tried = 0

    def inline(self) -> Styled:
        """The elements on which their own `style`, or a `font` tag, has an effect."""
        by_style: defaultdict[str, list[Element]] = defaultdict(list)
        for element in self._body.select("[style]"):
            by_style[element.attr("style") or ""].append(element)
        for font in by_tag(self._body, "font[color]:not([style])"):
            by_style[f"color:{font.attr('color')}"].append(font)
        found: Styled = []
        for style, elements in by_style.items():
            if effect := effect_of(style):
                found += [(each, effect, style) for each in elements]
            if colour := _ONLY_COLOUR.fullmatch(style):
                unseen = (each for each in elements if _lies_on(each, colour[1]))
                found += [(each, Effect.UNREADABLE, style) for each in unseen]
        return self._settle_white(found)

    def by_rules(self, classes: ClassIndex) -> Styled:
        """Those on which a rule has one. With no cascade, it counts if no other may undo it."""
        found: Styled = []
        for selector, effect, declarations in islice(self._rules(classes), _MOST_RULES):
            if self._elements_tried > _MOST_ELEMENTS:
                break
            names = _NAME.findall(selector)
            if names or (effect not in _HIDING and selector not in _SO_BY_DEFAULT):
                elements = [e for e in self._select(selector, classes) if any(e.stripped_strings)]
                if elements and not (names and self._is_undone(names[-1], effect, declarations)):
                    found += [(element, effect, declarations) for element in elements]
        return self._settle_white(found)

    def _select(self, selector: str, classes: ClassIndex) -> list[Element]:
        """What `selector` matches. An index gives the candidates where it can."""
        last = selector.replace(">", " ").rpartition(" ")[2]
        with suppress(ValueError):
            if names := [each for each in _NAME.findall(last) if each[0] == "."]:
                named = classes.named((name := names[0][1:]).lower())
                self._elements_tried += len(named)
                return [each for each in named if each.has_class(name) and each.matches(selector)]
            if self._searches < _MOST_SEARCHES:
                self._searches += 1
                return [each for each in by_tag(self._body, selector) if each != self._body]
        return []

    def _settle_white(self, styled: Styled) -> Styled:
        """White text is unreadable where all that may lie behind it is known to be white."""
        return [
            (element, Effect.UNREADABLE if effect is Effect.WHITE else effect, style)
            for element, effect, style in styled
            if effect is not Effect.WHITE or self._is_on_white(element)
        ]

    def _is_on_white(self, element: Element) -> bool:
        holder = element.closest(_PAINTED if self._is_plain else f"{_PAINTED}, [class], [id]")
        if holder is None:
            return self._is_plain
        return bool(_WHITE_BACKGROUND.search(holder.attr("style") or ""))

    @cached_property
    def _is_plain(self) -> bool:
        """Whether no sheet, and no script, can paint a background."""
        if self._document.select_one("link:is([rel~=stylesheet i], [as=style])"):
            return False
        css = self._css
        is_painted = _DARK_BACKGROUND.search(css) or "@import" in css or "color-scheme" in css
        is_dark = self._document.select_one("meta[name=color-scheme]")
        return not (is_painted or is_dark or self._body.select_one("[class*=bg-]"))

    def _rules(self, classes: ClassIndex) -> Iterator[tuple[str, Effect, str]]:
        """The selectors for every screen that have an effect, and whose names are on the page."""
        css, depth, last, condition = self._css, 0, 0, ""
        has_all = classes.names.issuperset
        for selectors, brace in self._candidates():
            # The cheapest tests go first: few of a sheet's rules pass them.
            found = [
                each.strip()
                for each in selectors.split(",")
                if has_all(_CLASS.findall(each.lower())) and not _STATE.search(each)
            ]
            effect = effect_of(declarations := self._declarations(brace)) if found else None
            if effect is None or self._is_idle(effect, classes):
                continue
            if not (found := _trusted(found, effect, classes)):
                continue
            depth = max(depth + css.count("{", last, brace) - css.count("}", last, brace), 0)
            if depth and (at := css.rfind("@", last, brace)) >= 0:
                condition = css[at : min(brace, at + _LONGEST_SELECTORS)].partition("{")[0]
            last = brace
            if not depth or (depth == 1 and _FOR_EVERY_SCREEN.match(condition)):
                yield from ((each, effect, declarations) for each in found)

    def _is_idle(self, effect: Effect, classes: ClassIndex) -> bool:
        """Whether the page has nothing for which `effect` would matter."""
        if effect is Effect.UNSELECTABLE:
            return not (classes.having(["code"]) or self._document.select_one("pre"))
        return effect is Effect.WHITE and not self._is_plain

    def _candidates(self) -> Iterator[tuple[str, int]]:
        """The selectors and the opening brace of each rule that may have an effect."""
        css, end = self._css, 0
        while hint := MAY_HAVE_EFFECT.search(css, end):
            brace = css.rfind("{", end, hint.start())
            if brace < 0 or css.find("}", brace, hint.start()) > 0:
                end = hint.end()  # It is in a condition, such as `(min-width:0)`.
                continue
            start = max(css.rfind("}", end, brace), css.rfind("{", end, brace), end - 1) + 1
            selectors = css[start:brace].rpartition(";")[2]
            if len(selectors) < _LONGEST_SELECTORS and "(" not in selectors:
                yield selectors, brace
            end = css.find("}", hint.end()) + 1 or len(css)

    def _declarations(self, brace: int) -> str:
        end = self._css.find("}", brace, brace + _LONGEST_STYLE)
        return self._css[brace + 1 : max(end, brace)]

    def _is_undone(self, name: str, effect: Effect, declarations: str) -> bool:
        """Whether another rule for `name` may undo `effect`, as on hover or when it is open."""
        if effect not in _HIDING and effect is not Effect.STRUCK:
            return False
        shows = _DISPLAYS if "display:none" in declarations else _SHOWS
        css, end, undoes = self._css, 0, _UNSTRIKES if effect is Effect.STRUCK else shows
        for _ in range(_MOST_MENTIONS):
            if (at := css.find(name, end)) < 0:
                return False
            end = at + len(name)
            if not (css[end : end + 1].isalnum() or css[end : end + 1] in "-_"):
                other = self._declarations(css.find("{", end, end + _LONGEST_SELECTORS))
                if other != declarations and undoes.search(f"{{{other}}}"):
                    return True
        return True
