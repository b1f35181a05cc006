"""A number as its cell shows it, given a format code such as `#,##0.00` (ECMA-376, 18.8.31)."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial
from math import inf, isfinite
from operator import eq, ge, gt, le, lt, ne

from web_tools.extraction.office.sheets.dates import date_writer, is_date

Writer = Callable[[float], str]

# Where a format's look depends on the reader's country, it has a form that all can read.
BUILT_IN = {
    number: code
    for code, numbers in {
        "0": [1],
        "0.00": [2],
        "#,##0": [3],
        "#,##0.00": [4],
        "#,##0;(#,##0)": [5, 6, 37, 38, 41, 42],
        "#,##0.00;(#,##0.00)": [7, 8, 39, 40, 43, 44],
        "0%": [9],
        "0.00%": [10],
        "0.00E+00": [11],
        "##0.0E+0": [48],
        "# ?/?": [12],
        "# ??/??": [13],
        "yyyy-mm-dd": [14, *range(27, 32), 34, 35, 36, *range(50, 59), 71, 72, 81],
        "yyyy-mm-dd h:mm": [22],
        "d-mmm-yy": [15],
        "d-mmm": [16],
        "mmm-yy": [17],
        "h:mm AM/PM": [18],
        "h:mm:ss AM/PM": [19],
        "h:mm": [20, 32],
        "h:mm:ss": [21, 33],
        "mm:ss": [45],
        "[h]:mm:ss": [46],
        "mm:ss.0": [47],
    }.items()
    for number in numbers
}

_LONGEST_CODE = 255
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|上午/下午|e[+-]|y+|m+|d+|h+|s+|e+|g+|b+|a{3,}|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[([<>]=?|=|<>)\s*(-?\d+\.?\d*(?:[eE][-+]?\d+)?)\]")
_ANY, _NEGATIVE = ("<=", "inf"), ("<", "0")
# Each takes the bound first.
_COMPARISONS = {"<": gt, "<=": ge, "=": eq, ">": lt, ">=": le, "<>": ne}
# In a section's shape, each token is one character, and `t` stands for any text.
_DIGITS = ("0", "#", "?")
_FRACTION = re.compile(r"(?:(?P<whole>[0#?][0#?,]*)t+)?[0#?]+t*/t*(?P<under>[1-9]\d*|[0#?]+)")
_PLAIN = re.compile(r"(?P<whole>[#?,]*0)(?:\.(?P<places>0+))?,*")
# 2.675 is a little less than that in binary, but a spreadsheet rounds it up.
_NUDGE = 1 + 1e-15
_SAFE_TO_NUDGE = 1e13
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """With the 15 digits that a spreadsheet keeps."""
    return f"{value + 0:.15G}"


def formatted(write: Writer, stored: str) -> str:
    """A number that a file stores as text. What is no number stays as it is."""
    try:
        number = float(stored)
    except ValueError:
        return stored
    return write(number) if isfinite(number) else stored


@lru_cache(maxsize=1024)
def number_writer(code: str, from_1904: bool = False) -> Writer:
    """What writes a number in the format `code`."""
    if len(code) > _LONGEST_CODE or code.lower() in ("", "general", "@"):
        return general
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections = [tokens for tokens in sections[:3] if "@" not in tokens] or [["General"]]
    tests = _tests(sections)
    writers = [_section(tokens, from_1904) for tokens in sections]
    others = [writers[:2][-1], writers[0], writers[0]]
    # A section for negative numbers alone has its own sign, unless that is only a colour.
    signs = [
        "-" * (test(0) or test(1e300) or _marks(writer) == _marks(other))
        for test, writer, other in zip(tests, writers, others, strict=False)
    ]
    choices = list(zip(tests, writers, signs, strict=True))
    least = 0 if is_date(sections[0]) and {"d", "y"} & set(code.lower()) else -inf  # of a date

    def write(value: float) -> str:
        for test, writer, sign in choices:
            if test(value) and value >= least:
                text = writer(abs(value))
                if not text:  # `;;;` hides a value, which must not be lost
                    break
                return sign + text if value < 0 and text != writer(0) else text
        return general(value)

    return write


def _marks(writer: Writer) -> str:
    """What a section writes around a number's digits."""
    return re.sub(r"[\d., ]", "", writer(1.5))


def _tests(sections: list[list[str]]) -> list[Callable[[float], bool]]:
    """Which numbers each section takes, of those that no earlier one took."""
    given = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    usual = {1: [_ANY], 2: [(">=", "0"), _ANY if given[0] else _NEGATIVE]}
    rules = usual.get(len(sections), [(">", "0"), _NEGATIVE, _ANY])
    rules = [(own[1], own[2]) if own else rule for own, rule in zip(given, rules, strict=True)]
    return [condition(*rule) for rule in rules]


def condition(sign: str, bound: str) -> Callable[[float], bool]:
    """The test of a number that is written as in `>=0`."""
    return partial(_COMPARISONS[sign], float(bound))


def _section(tokens: list[str], from_1904: bool) -> Writer:
    """What writes a number without its sign."""
    texts = list(map(_text, tokens))
    if is_date(tokens):
        return date_writer(tokens, texts, from_1904)
    return _magnitude_writer(tokens, texts)


def _text(token: str) -> str:
    """What a token shows, if it is no placeholder."""
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "_":
            return " "
        case "*":
            return ""
        case "[":
            return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    return token


def _magnitude_writer(tokens: list[str], texts: list[str]) -> Writer:
    shape = "".join(map(_shape, tokens))
    number = re.search(r"G|\.?[0#?](?:.*/t*[1-9]\d*|(?:.*[0#?])?\.?,*)", shape)
    if not number:
        text = "".join(texts).strip()
        return lambda _: text
    start, end = number.span()
    before, after = "".join(texts[:start]).lstrip(), "".join(texts[end:]).rstrip()
    shape, texts = number[0], texts[start:end]
    commas = sum(map(len, re.findall(r",+(?=\.|$)", shape)))
    scale = 100.0 ** tokens.count("%") / 1000.0**commas
    write: Writer
    if shape == "G":
        write = general
    elif fraction := _FRACTION.fullmatch(shape):
        write = _fraction_writer(fraction["under"], has_whole=bool(fraction["whole"]))
    elif "E" in shape:
        write = _scientific_writer(shape, texts)
    else:
        write = _decimal_writer(shape, texts)
    if not (before or after) and scale == 1:
        return write
    return lambda value: f"{before}{write(value * scale)}{after}"


def _shape(token: str) -> str:
    if token in "0123456789#?.,/" and len(token) == 1:
        return token
    return {"general": "G", "e+": "E", "e-": "E"}.get(token.lower(), "t")


def _rounder(places: int, grouping: str = "") -> Writer:
    spec, safe = f"{grouping}.{places}f", _SAFE_TO_NUDGE / 10.0**places

    def write(value: float) -> str:
        if value < safe:
            return format(value * _NUDGE, spec)
        return format(_EXACT.quantize(Decimal(f"{value:.15g}"), Decimal(10) ** -places), spec)

    return write


def _decimal_writer(shape: str, texts: list[str]) -> Writer:
    whole_shape, _, part_shape = shape.partition(".")
    grouping = "," if "," in whole_shape.rstrip(",") else ""
    if plain := _PLAIN.fullmatch(shape):
        return _rounder(len(plain["places"] or ""), grouping)
    slots = [(kind, text) for kind, text in zip(shape, texts, strict=True) if kind != ","]
    cut = len(whole_shape.replace(",", ""))
    whole_slots, part_slots = slots[:cut], slots[cut + 1 :]
    rounded = _rounder(sum(kind in _DIGITS for kind in part_shape))
    fewest = sum(kind in _DIGITS for kind in whole_shape.lstrip("#?,t"))
    is_masked = any(kind not in _DIGITS for kind, _ in whole_slots)

    def write(value: float) -> str:
        whole, _, part = rounded(value).partition(".")
        whole = whole.lstrip("0").zfill(fewest)
        if is_masked:
            whole = _fill(whole_slots[::-1], whole[::-1], backwards=True)
        elif grouping:
            whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
        part = _fill(part_slots, part.rstrip("0"))
        return f"{whole}.{part}" if part else whole

    return write


def _fill(slots: list[tuple[str, str]], digits: str, *, backwards: bool = False) -> str:
    """`digits` in turn among the text of a mask such as `000-0000`."""
    pieces, left = [], iter(digits)
    for kind, text in slots:
        pieces.append(next(left, "0" * (kind == "0")) if kind in _DIGITS else text)
    pieces += left
    return "".join(pieces[::-1] if backwards else pieces)


def _scientific_writer(shape: str, texts: list[str]) -> Writer:
    at = shape.index("E")
    mantissa = _decimal_writer(shape[:at], texts[:at])
    whole, _, part = shape[:at].partition(".")
    step, rounded = len(whole) or 1, _rounder(len(part))
    letter, plus = texts[at][0], texts[at][1].strip("-")

    def write(value: float) -> str:
        exponent = Decimal(repr(value)).adjusted() // step * step if value else 0
        if float(rounded(float(Decimal(value).scaleb(-exponent)))) >= 10**step:
            exponent += step
        digits = str(abs(exponent)).zfill(shape[at:].count("0"))
        sign = "-" if exponent < 0 else plus
        return f"{mantissa(float(Decimal(value).scaleb(-exponent)))}{letter}{sign}{digits}"

    return write


def _fraction_writer(under_shape: str, *, has_whole: bool) -> Writer:
    fixed = int(under_shape) if under_shape[0] not in _DIGITS else 0

    def write(value: float) -> str:
        if fixed:
            over, under = int(value * fixed + 0.5), fixed
        else:
            nearest = Fraction(value).limit_denominator(10 ** len(under_shape) - 1)
            over, under = nearest.as_integer_ratio()
        whole, over = divmod(over, under) if has_whole else (0, over)
        return f"{whole or ''} {over}/{under}".lstrip() if over else str(whole)

    return write
