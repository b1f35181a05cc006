"""What CSS declarations do to text: hide it, strike it out, raise it, lower it or letter it."""

import re
from enum import Enum, auto
from functools import lru_cache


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
# one fixed character is what makes the search quick.
MAY_HAVE_EFFECT = re.compile(
    r""":(?: none(?:(?<=y:none)|(?<=ct:none)) | \d{3}vw | hidden(?<=y:hidden)
    | collapse(?<=y:collapse) | -\d\d(?:\d|r?em) | 9999 | [5-9]\d{3}px(?<=t:......)
    | 100%(?<=ent:100%) | -(?<=top:-)(?:0?\.[2-9]|[3-9]px)
    | 0(?:(?<=ty:0)|(?<=ze:0)|(?<=nt:0)|(?<=ale:0)|(?<=eight:0)|(?<=dth:0))(?!\.[1-9]\d*+(?!p))
    | \.(?:0|(?<=ze:\.))
    | [12]p(?:(?<=ze:.p)|(?<=eight:1p)) | rect\( | inset\( | circle\(0 | polygon\(0 | opacity\(0
    | scale[XYxy]?\(0 | translate[XYxy]?\(-(?:9|\d{5})
    | transparent(?<!d-color:transparent)(?<=r:transparent)
    | (?:rgb|hsl)(?<=[;{ ]color:...)a?\([^)]{3,20}[,/][ ]?0\)
    | \#(?<=[;{ ]color:\#)(?:\w{6}00|\w{3}0|[fF]{3}|(?:[fF]\w){3})\b | white(?<=[;{ ]color:white)
    | line-through | su(?:per|b) | t(?<=ign:t)(?:ext-t)?op | (?:low|upp)er-[alr]
    | (?<=(?:ion|yle|ent):)[^;}]{1,60}?(?:line-through|(?:low|upp)er-[alr]) )""",
    re.VERBOSE,
)
_END = r"(?=[;!]|$)"
_ZERO = rf"(?:0|0?\.0+)[a-z%]*{_END}"
_SHIFT = r"(?:(?:0?\.[2-9]\d*|1)(?:r?em|ex)|[3-9]px|1[0-2]px)"
_SHRUNK = r"scale[xy]?\(0(?:\.0+)?(?:,0)?\)"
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
        (
            Effect.OFF_SCREEN,
            r"(?:left|top|bottom|inset|text-indent):-\d{4}|text-indent:-\d{3}",
            "",
            "",
        ),
        (Effect.OFF_SCREEN, "text-indent:100%", "overflow:hidden", ""),
        (
            Effect.OFF_SCREEN,
            r"(?:margin-)?(?:left|top|right):-(?:[5-9]\d\d|\d{4}|\d{3}v[wh]|(?:[5-9]|\d\d)\dr?em)"
            r"|(?:left|right):(?:9{4}|[5-9]\d{3}px|[1-9]\d\dvw)",
            "position:(?:absolute|fixed)|-9{3}",
            "",
        ),
        (
            Effect.OFF_SCREEN,
            r"clip:rect\((?:[01](?:px)?,?){4}\)|transform:translate[xy]?\(-(?:9{3}|\d{5})"
            r"|clip-path:(?:inset\((?:50|100)%\)|circle\(0\w*\)|polygon\([0px%,]+\))",
            "",
            "",
        ),
        (
            Effect.TRANSPARENT,
            rf"(?:opacity|scale):{_ZERO}|opacity:0?\.0[0-2]|filter:opacity\(0%?\)"
            rf"|transform:{_SHRUNK}",
            "",
            rf"transition|animation|will-change|transform:(?!{_SHRUNK})",
        ),
        (
            Effect.UNREADABLE,
            rf"font(?:-size)?:(?:{_ZERO}|0/0|(?:0?\.\d+|[12])p[xt]|0?\.0\d*r?em)"
            r"|(?:-webkit-text-fill-)?color:(?:transparent"
            r"|(?:rgb|hsl)a?\((?:(?:[^,)]{1,9},){3}|[^/)]{3,20}/)0\)"
            rf"|#(?:\w{{6}}00|\w{{3}}0){_END})",
            "",
            "background-clip|gradient|text-s(?:troke|hadow)",
        ),
        (Effect.STRUCK, "text-decoration(?:-line)?:[^;]{0,40}line-through", "", ""),
        (Effect.RAISED, f"vertical-align:(?:super|{_SHIFT})|font-variant-position:super", "", ""),
        (Effect.RAISED, "vertical-align:(?:text-)?top", "font-size", ""),
        (Effect.RAISED, f"(?:top:-|bottom:){_SHIFT}", "position:relative", ""),
        (Effect.LOWERED, f"vertical-align:(?:sub|-{_SHIFT})|font-variant-position:sub", "", ""),
        (Effect.LOWERED, f"(?:top:|bottom:-){_SHIFT}", "position:relative", ""),
        (
            Effect.LETTERED,
            f"(?:list-style(?:-type)?|content):[^;]{{0,60}}{LETTERING.pattern}",
            "",
            "",
        ),
        (Effect.UNSELECTABLE, "(?:-webkit-)?user-select:none", "", ""),
    ]
]
_MAY_SHIFT = re.compile("-align:[-.0-9]|:relative")
_COLOUR = re.compile(r";color:([^;!]+)")
_BACKGROUND = re.compile(r";background(?:-color)?:([^;!]+)")
WHITE = r"(?:white|#fff|#(?:f[c-f]){3}|rgb\((?:25[2-5],? ?){3}\))(?![\w-])"
_SHADES = [re.compile(WHITE), re.compile(r"black|#000|#(?:0[0-3]){3}|rgb\(0,0,0\)")]
_LONGEST_CACHED = 200


def effect_of(declarations: str) -> Effect | None:
    """The one effect of `declarations` that matters most to a reader."""
    return (_read if len(declarations) > _LONGEST_CACHED else _read_cached)(declarations)


def _read(declarations: str) -> Effect | None:
    style = ";" + "".join(declarations.lower().split())
    if "/*" in style:
        style = COMMENT.sub("", style)
    if MAY_HAVE_EFFECT.search(style) or _MAY_SHIFT.search(style):
        for effect, has, needs, unless in _EFFECTS:
            if has.search(style) and needs.search(style) and not unless.search(style):
                return effect
    if not (colour := _COLOUR.search(style)):
        return None
    if behind := _BACKGROUND.search(style):
        is_same = any(each.fullmatch(colour[1]) and each.fullmatch(behind[1]) for each in _SHADES)
        is_same |= colour[1] == behind[1] and colour[1].startswith(("#", "rgb"))
        return Effect.UNREADABLE if is_same else None
    is_bare = "background" not in style and "shadow" not in style and "position" not in style
    return Effect.WHITE if is_bare and _SHADES[0].fullmatch(colour[1]) else None


_read_cached = lru_cache(maxsize=4096)(_read)
