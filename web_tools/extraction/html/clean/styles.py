"""What a page's own CSS does to its text: hides it, strikes it out, raises it or letters it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from itertools import islice

from turbohtml import Document, Element

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.elements import by_tag


class Effect(Enum):
    """What some declarations do."""

    COLLAPSED = auto()  # As a closed tab is, which a click may open.
    OFF_SCREEN = auto()
    TRANSPARENT = auto()  # Also how an animation starts.
    UNREADABLE = auto()  # By the size or colour of the letters, which a child may set again.
    STRUCK = auto()
    RAISED = auto()
    LETTERED = auto()
    UNSELECTABLE = auto()  # As line numbers are.


_END = r"(?=[;!]|$)"
_ZERO = rf"(?:0|0?\.0+)[a-z%]*{_END}"
LETTERING = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
# Each effect: what it looks like, and what else must and must not be declared with it.
_EFFECTS = [
    (effect, re.compile(f";(?:{has})"), re.compile(needs), re.compile(unless or "(?!)"))
    for effect, has, needs, unless in [
        (Effect.COLLAPSED, "display:none|(?:content-)?visibility:(?:hidden|collapse)", "", ""),
        (
            Effect.COLLAPSED,
            rf"(?:max-)?(?:height|width):(?:{_ZERO}|1px)",
            "overflow(?:-[xy])?:(?:hidden|clip)",
            "padding(?:-bottom|-top)?:[^;]{0,30}[1-9]|transition",
        ),
        (Effect.OFF_SCREEN, r"(?:left|top|text-indent):-\d{4}|text-indent:-\d{3}", "", ""),
        (
            Effect.OFF_SCREEN,
            r"(?:margin-)?(?:left|top|right):-(?:[5-9]\d\d|\d{4}|\d{3}(?:r?em|v[wh]))"
            r"|(?:left|right):(?:9{4}|[1-9]\d\dvw)"
            r"|transform:translate[xy]?\(-9{3}",
            "position:(?:absolute|fixed)|-9{3}",
            "",
        ),
        (
            Effect.OFF_SCREEN,
            r"clip:rect\((?:[01](?:px)?,?){4}\)|clip-path:(?:inset\((?:50|100)%\)|circle\(0\w*\))"
            r"|transform:translate[xy]?\(-9{3}",
            "",
            "",
        ),
        (
            Effect.TRANSPARENT,
            rf"opacity:(?:{_ZERO}|0?\.0[0-2])|filter:opacity\(0%?\)|transform:scale\(0(?:\.0+)?\)",
            "",
            r"transition|animation|will-change|transform:(?!scale\(0(?:\.0+)?\))",
        ),
        (
            Effect.UNREADABLE,
            rf"font(?:-size)?:(?:{_ZERO}|0/0|(?:0?\.\d+|[12])p[xt]|0?\.0\d*r?em)"
            r"|color:(?:transparent|(?:rgb|hsl)a\((?:[^,)]{1,9},){3}0\)"
            rf"|#(?:\w{{6}}00|\w{{3}}0){_END})",
            "",
            "background-clip|gradient|text-s(?:troke|hadow)",
        ),
        (Effect.STRUCK, "text-decoration(?:-line)?:[^;]{0,40}line-through", "", ""),
        (Effect.RAISED, "vertical-align:super", "", ""),
        (Effect.LETTERED, f"list-style(?:-type)?:[^;]{{0,40}}{LETTERING.pattern}", "", ""),
        (Effect.UNSELECTABLE, "(?:-webkit-)?user-select:none", "", ""),
    ]
]
# Sheets run to megabytes, so only the rules that have one of these values are read. To start with
# one fixed character is what makes the search quick.
_MAY_HAVE_EFFECT = re.compile(
    r""":(?: none(?:(?<=y:none)|(?<=ct:none)) | \d{3}vw | hidden(?<=y:hidden)
    | collapse(?<=y:collapse) | -\d{3} | 9999
    | 0(?:(?<=ty:0)|(?<=ze:0)|(?<=nt:0)|(?<=eight:0)|(?<=dth:0))(?!\.[1-9]\d*+(?!p))
    | \.(?:0|(?<=ze:\.))
    | [12]p(?:(?<=ze:.p)|(?<=eight:1p)) | rect\( | inset\( | circle\(0 | scale\(0 | opacity\(0
    | translate[XYxy]?\(-9 | transparent(?<!d-color:transparent)(?<=r:transparent)
    | (?:rgb|hsl)a\((?<=[;{ ]color:....\()[^)]{5,20},[ ]?0\)
    | \#(?<=[;{ ]color:\#)(?:\w{6}00|\w{3}0)\b
    | line-through | underline[ ]?line- | super | (?:low|upp)er-[alr] )""",
    re.VERBOSE,
)
_COLOUR = re.compile(r";color:([^;!]+)")
_BACKGROUND = re.compile(r";background(?:-color)?:([^;!]+)")
_WHITE = r"\s*:\s*(?:white|#fff(?:fff)?)\b"
_WHITE_TEXT = re.compile(rf"\s*color{_WHITE}[\s;]*", re.IGNORECASE)
_WHITE_BACKGROUND = re.compile(rf"background(?:-color)?{_WHITE}", re.IGNORECASE)
_SAME_COLOURS = {
    **dict.fromkeys(("white", "#ffffff", "rgb(255,255,255)"), "#fff"),
    **dict.fromkeys(("black", "#000000", "rgb(0,0,0)"), "#000"),
}
_LONGEST_STYLE = 2000
_LONGEST_CACHED = 200

_COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_FOR_EVERY_SCREEN = re.compile(r"@(?:media(?: only)? (?:screen|all)|layer[\w ,.-]*)\s*$")
_PLAIN_SELECTOR = re.compile(
    r"(?:(?:[.#]?[A-Za-z_][\w-]*+|\[data-[\w=\"'-]++\])[\s>]*+)++", re.ASCII
)
_NAME = re.compile(r"[.#\[][\w-]+")
_SCRIPTS_REMOVE = re.compile("cloak|aos|anim|load|state|hid")
_UNDOES = re.compile(
    r"display:(?!none)|visibility:visible|opacity:(?!0\s*[;!}])|animation|decoration[\w-]*:none"
    r"|(?:left|top|height|font-size|[{;\s]color):"
)
_UNDOES_DISPLAY = re.compile(r"display:(?!none)|visibility:visible")
_LONGEST_SELECTORS = 1000
_MOST_RULES, _MOST_SEARCHES, _MOST_MENTIONS = 100, 12, 30

Styled = list[tuple[Element, Effect, str]]
"""Elements, each with an effect and the declarations that have it."""


def styled_inline(body: Element) -> Styled:
    """The elements on which their own `style` has an effect."""
    found: Styled = []
    for element in body.select("[style]"):
        style = element.attr("style") or ""
        if effect := _effect(style):
            found.append((element, effect, style))
        elif "olor" in style and _WHITE_TEXT.fullmatch(style) and _is_on_white(element):
            found.append((element, Effect.UNREADABLE, style))
    return found


def _is_on_white(element: Element) -> bool:
    """Whether the nearest element that may have a background says that it is white."""
    holder = element.closest("[style*=background], [class], [id], [bgcolor]")
    return holder is not None and bool(_WHITE_BACKGROUND.search(holder.attr("style") or ""))


def _effect(declarations: str) -> Effect | None:
    return (_read if len(declarations) > _LONGEST_CACHED else _read_cached)(declarations)


def _read(declarations: str) -> Effect | None:
    style = ";" + "".join(declarations.lower().split())
    if "/*" in style:
        style = _COMMENT.sub("", style)
    if _MAY_HAVE_EFFECT.search(style):
        for effect, has, needs, unless in _EFFECTS:
            if has.search(style) and needs.search(style) and not unless.search(style):
                return effect
    if "background" not in style:
        return None
    colours = [found[1] for each in (_COLOUR, _BACKGROUND) if (found := each.search(style))]
    if len(colours) == 2 and len({_SAME_COLOURS.get(each, each) for each in colours}) == 1:
        return Effect.UNREADABLE if colours[0][:3] in ("#ff", "#00", "rgb", "whi", "bla") else None
    return None


_read_cached = lru_cache(maxsize=4096)(_read)


class Sheets:
    """A page's `style` elements. With no cascade, a rule counts only if no other may undo it."""

    def __init__(self, document: Document) -> None:
        css = "".join(
            style.text
            for style in document.select("style")
            if style.attr("media") in (None, "", "all", "screen") and not style.closest("noscript")
        )
        self._css = _COMMENT.sub("", css).replace(": ", ":")

    def styled(self, body: Element, classes: ClassIndex) -> Styled:
        """The elements on which a rule has an effect."""
        found: Styled = []
        searches = 0
        needs = {Effect.UNSELECTABLE: "pre", Effect.LETTERED: "ol"}
        idle = {effect for effect, tag in needs.items() if not by_tag(body, tag)}
        rules = (rule for rule in self._rules(body, classes) if rule[1] not in idle)
        for selector, effect, declarations in islice(rules, _MOST_RULES):
            names = _NAME.findall(selector)
            elements: list[Element] = []
            if names == [selector] and selector[0] == ".":
                name = selector[1:]
                elements = [each for each in classes.named(name.lower()) if each.has_class(name)]
            elif (names or effect is Effect.LETTERED) and searches < _MOST_SEARCHES:
                searches += 1
                with suppress(ValueError):
                    elements = body.select(selector)
            elements = [each for each in elements if any(each.stripped_strings)]
            if (
                elements
                and names
                and effect is not Effect.LETTERED
                and self._is_undone(names[-1], declarations)
            ):
                continue
            found += [(element, effect, declarations) for element in elements]
        return found

    def _rules(self, body: Element, classes: ClassIndex) -> Iterator[tuple[str, Effect, str]]:
        """The selectors for every screen that have an effect, and whose names are on the page."""
        ids: set[str | None] = set()

        def is_on_page(selector: str) -> bool:
            for name in sorted(_NAME.findall(selector), reverse=True):  # Ids cost most to look up.
                if name[0] == ".":
                    if name[1:].lower() not in classes.names:
                        return False
                elif name[0] == "[":
                    if _SCRIPTS_REMOVE.search(name):
                        return False
                else:
                    if not ids:
                        ids.update([None], [each.attr("id") for each in body.select("[id]")])
                    if name[1:] not in ids:
                        return False
            return True

        depth = last = 0
        condition = ""
        css = self._css
        for selectors, brace in self._candidates():
            found = [each.strip() for each in selectors.split(",") if is_on_page(each)]
            if not found or not (effect := _effect(declarations := self._declarations(brace))):
                continue
            depth = max(depth + css.count("{", last, brace) - css.count("}", last, brace), 0)
            if depth and (at := css.rfind("@", last, brace)) >= 0:
                condition = css[at : min(brace, at + _LONGEST_SELECTORS)].partition("{")[0]
            last = brace
            if not depth or (depth == 1 and _FOR_EVERY_SCREEN.match(condition)):
                for selector in filter(_PLAIN_SELECTOR.fullmatch, found):
                    yield selector, effect, declarations

    def _candidates(self) -> Iterator[tuple[str, int]]:
        """The selectors and the opening brace of each rule that may have an effect."""
        css, end = self._css, 0
        while hint := _MAY_HAVE_EFFECT.search(css, end):
            if (brace := css.rfind("{", end, hint.start())) >= 0:
                start = max(css.rfind("}", end, brace), css.rfind("{", end, brace), end - 1) + 1
                if brace - start < _LONGEST_SELECTORS and "(" not in (found := css[start:brace]):
                    yield found.rpartition(";")[2], brace
            end = css.find("}", hint.end()) + 1 or len(css)

    def _declarations(self, brace: int) -> str:
        end = self._css.find("}", brace, brace + _LONGEST_STYLE)
        return self._css[brace + 1 : max(end, brace)]

    def _is_undone(self, name: str, declarations: str) -> bool:
        """Whether another rule for `name` may show the element again, as on hover or when open."""
        css = self._css
        undoes = _UNDOES_DISPLAY if "display:none" in declarations else _UNDOES
        end = 0
        for _ in range(_MOST_MENTIONS):
            if (at := css.find(name, end)) < 0:
                return False
            end = at + len(name)
            if not (css[end : end + 1].isalnum() or css[end : end + 1] in "-_"):
                other = self._declarations(css.find("{", end, end + _LONGEST_SELECTORS))
                if other != declarations and undoes.search(f"{{{other}}}"):
                    return True
        return True
