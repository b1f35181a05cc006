"""What CSS declarations do to text: hide it, strike it out, raise it, lower it or letter it."""

import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple


class Effect(Enum):
    """What some declarations do."""

    COLLAPSED = auto()  # As a closed tab is, which a click may open.
    OFF_SCREEN = auto()
    TRANSPARENT = auto()  # Also how an animation starts.
    UNREADABLE = auto()  # By the size or colour of the letters, which a child may set again.
    WHITE = auto()  # Unreadable if nothing dark lies behind it.
    STRUCK = auto()
    RAISED = auto()
    LOWERED = auto()
    LETTERED = auto()
    UNSELECTABLE = auto()  # As line numbers are.


LETTERING = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
COMMENT = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
# Sheets run to megabytes, so only the rules that have one of these values are read. To start with
# one fixed character, and to branch on the next, is what makes the search quick.
MAY_HAVE_EFFECT = re.compile(
    r""":(?: none(?<=ay:none|ct:none) | hidden(?<=y:hidden)
    | -(?: \d\d(?:\d|r?em) | (?<=top:-)(?:0?\.[2-9]|[3-9]px) ) | \.(?:0|(?<=ze:\.))
    | 0(?<=ty:0|ze:0|nt:0|le:0|ht:0|th:0)(?!\.[1-9]\d*+(?!p))
    | [1-9](?: \d\dvw | 999(?<=t:9999) | \d{3}px(?<=t:[5-9].....) | 00%(?<=ent:100%)
        | p(?<=ze:[12]p|ht:1p) )
    | \#(?<=[;{ ]color:\#)(?:\w{6}00|\w{3}0|[fF]{3}|(?:[fF]\w){3})\b | white(?<=[;{ ]color:white)
    | [rh](?: ect\( | (?:gb|sl)(?<=[;{ ]color:...)a?\([^)]{3,20}[,/][ ]?0\) )
    | t(?: ranslate[XYxy]?\(-(?:9|\d{5}) | (?<=ign:t)(?:ext-t)?op
        | ransparent(?<=r:transparent)(?<![dr]-color:transparent) )
    | c(?:ollapse(?<=y:collapse)|ircle\(0) | inset\( | polygon\(0 | opacity\(0
    | s(?:cale[XYxy]?\(0|u(?:per|b))
    | (?<=(?:ion|ine|yle|ype|ent):)[^;}]{0,60}?(?:line-through|(?:low|upp)er-[alr]) )""",
    re.VERBOSE,
)
_END = r"(?=[;!]|$)"
_ZERO = rf"(?:0|0?\.0+)[a-z%]*{_END}"
_SHIFT = r"(?:(?:0?\.[2-9]\d*|1)(?:r?em|ex)|[3-9]px|1[0-2]px)"
_SHRUNK = r"scale[xy]?\(0(?:\.0+)?(?:,0)?\)"
_FAR = r"-(?:[5-9]\d\d|\d{4}|\d{3}v[wh]|(?:[5-9]|\d\d)\dr?em)"
_CLEAR = (
    r"transparent|(?:rgb|hsl)a?\((?:(?:[^,)]{1,9},){3}|[^/)]{3,20}/)0\)"
    rf"|#(?:\w{{6}}00|\w{{3}}0){_END}"
)
_PLACED = "position:(?:absolute|fixed)|-9{3}"
_MOVES = rf"transition|animation|will-change|transform:(?!{_SHRUNK})"
_DRAWN = "background-clip|gradient|text-s(?:troke|hadow)"


class _Cause(NamedTuple):
    """How the value of a property starts, and what else must and must not be declared with it."""

    effect: Effect
    properties: str
    value: str
    needs: str = ""
    unless: str = ""


# Of two that apply, the earlier wins.
_CAUSES = [
    _Cause(Effect.COLLAPSED, "display", "none"),
    _Cause(Effect.COLLAPSED, "visibility content-visibility", "hidden|collapse"),
    _Cause(
        Effect.COLLAPSED,
        "height width max-height max-width",
        f"{_ZERO}|1px",
        needs="overflow(?:-[xy])?:(?:hidden|clip)",
        unless="padding(?:-bottom|-top)?:[^;]{0,30}[1-9]|transition",
    ),
    _Cause(Effect.OFF_SCREEN, "left top bottom inset", r"-\d{4}"),
    _Cause(Effect.OFF_SCREEN, "text-indent", r"-\d{3}"),
    _Cause(Effect.OFF_SCREEN, "text-indent", "100%", "overflow:hidden"),
    _Cause(Effect.OFF_SCREEN, "left top right margin-left margin-top margin-right", _FAR, _PLACED),
    _Cause(Effect.OFF_SCREEN, "left right", r"9{4}|[5-9]\d{3}px|[1-9]\d\dvw", _PLACED),
    _Cause(Effect.OFF_SCREEN, "clip", r"rect\((?:[01](?:px)?,?){4}\)"),
    _Cause(Effect.OFF_SCREEN, "transform", r"translate[xy]?\(-(?:9{3}|\d{5})"),
    _Cause(
        Effect.OFF_SCREEN, "clip-path", r"inset\((?:50|100)%\)|circle\(0\w*\)|polygon\([0px%,]+\)"
    ),
    _Cause(Effect.TRANSPARENT, "opacity", rf"{_ZERO}|0?\.0[0-2]", unless=_MOVES),
    _Cause(Effect.TRANSPARENT, "scale", _ZERO, unless=_MOVES),
    _Cause(Effect.TRANSPARENT, "filter", r"opacity\(0%?\)", unless=_MOVES),
    _Cause(Effect.TRANSPARENT, "transform", _SHRUNK, unless=_MOVES),
    _Cause(
        Effect.UNREADABLE,
        "font font-size",
        rf"{_ZERO}|0/0|(?:0?\.\d+|[12])p[xt]|0?\.0\d*r?em",
        unless=_DRAWN,
    ),
    _Cause(Effect.UNREADABLE, "color -webkit-text-fill-color", _CLEAR, unless=_DRAWN),
    _Cause(Effect.STRUCK, "text-decoration text-decoration-line", ".{0,40}line-through"),
    _Cause(Effect.RAISED, "vertical-align", f"super|{_SHIFT}"),
    _Cause(Effect.RAISED, "font-variant-position", "super"),
    _Cause(Effect.RAISED, "vertical-align", "(?:text-)?top", "font-size"),
    _Cause(Effect.RAISED, "top", f"-{_SHIFT}", "position:relative"),
    _Cause(Effect.RAISED, "bottom", _SHIFT, "position:relative"),
    _Cause(Effect.LOWERED, "vertical-align", f"sub|-{_SHIFT}"),
    _Cause(Effect.LOWERED, "font-variant-position", "sub"),
    _Cause(Effect.LOWERED, "top", _SHIFT, "position:relative"),
    _Cause(Effect.LOWERED, "bottom", f"-{_SHIFT}", "position:relative"),
    _Cause(Effect.LETTERED, "list-style list-style-type content", f".{{0,60}}{LETTERING.pattern}"),
    _Cause(Effect.UNSELECTABLE, "user-select -webkit-user-select", "none"),
]
_PROPERTIES = sorted({name for cause in _CAUSES for name in cause.properties.split()})
_DECLARATION = re.compile(f";({'|'.join(_PROPERTIES)}):([^;]*)")
_COLOUR = re.compile(r";color:([^;!]+)")
_BACKGROUND = re.compile(r";background(?:-color)?:([^;!]+)")
WHITE = r"(?:white|#fff|#(?:f[c-f]){3}|rgb\((?:25[2-5],? ?){3}\))(?![\w-])"
_SHADES = [re.compile(WHITE), re.compile(r"black|#000|#(?:0[0-3]){3}|rgb\(0,0,0\)")]
_LONGEST_CACHED = 200


def effect_of(declarations: str) -> Effect | None:
    """The one effect of `declarations` that matters most to a reader."""
    if declarations.startswith("display:none"):  # Half of all that have an effect.
        return Effect.COLLAPSED
    return (_read if len(declarations) > _LONGEST_CACHED else _read_cached)(declarations)


def _read(declarations: str) -> Effect | None:
    style = ";" + "".join(declarations.lower().split())
    if "/*" in style:
        style = COMMENT.sub("", style)
    ranks = {
        rank
        for name, value in _DECLARATION.findall(style)
        for rank, start in _causes_in(name)
        if start.match(value)
    }
    for rank in sorted(ranks):
        effect, _, _, needs, unless = _CAUSES[rank]
        if (not needs or re.search(needs, style)) and not (unless and re.search(unless, style)):
            return effect
    if not (colour := _COLOUR.search(style)):
        return None
    if behind := _BACKGROUND.search(style):
        is_same = any(each.fullmatch(colour[1]) and each.fullmatch(behind[1]) for each in _SHADES)
        is_same |= colour[1] == behind[1] and colour[1].startswith(("#", "rgb"))
        return Effect.UNREADABLE if is_same else None
    is_bare = "background" not in style and "shadow" not in style and "position" not in style
    return Effect.WHITE if is_bare and _SHADES[0].fullmatch(colour[1]) else None


@cache
def _causes_in(name: str) -> list[tuple[int, re.Pattern[str]]]:
    """The place in `_CAUSES`, and the value, of each that this property may show."""
    causes = enumerate(_CAUSES)
    return [(rank, re.compile(c.value)) for rank, c in causes if name in c.properties.split()]


_read_cached = lru_cache(maxsize=4096)(_read)
