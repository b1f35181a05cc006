"""The text of an OpenDocument cell that stores only its value, as files from scripts may."""

import re
from collections.abc import Callable
from typing import NamedTuple

from web_tools.extraction.office.odf import OFFICE, STYLE
from web_tools.extraction.office.package import Xml
from web_tools.extraction.office.sheets.numbers import (
    Writer,
    condition,
    formatted,
    general,
    number_writer,
)

_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
NUMBER_STYLES = tuple(
    f"{_NUMBER}{kind}-style" for kind in ("number", "percentage", "currency", "boolean")
)

_NAME = STYLE + "name"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M(\d+)(\.\d+)?S")
_CONDITION = re.compile(r"value\(\)\s*([<>]=?|!?=)\s*(-?\d+\.?\d*(?:[eE][-+]?\d+)?)")
_SIGN = re.compile("[-−(]")
_MOST_DIGITS = 30
_DIGIT_PARTS = ("number", "scientific-number", "fraction")


class _Format(NamedTuple):
    """What writes a number without its sign; and other formats, each for the numbers it takes."""

    write: Writer
    cases: list[tuple[Callable[[float], bool], Writer]]

    def text(self, value: float) -> str:
        """A minus is added unless the format of negative numbers has a sign of its own."""
        write = self._writer(value)
        text = write(abs(value)) or general(abs(value))
        if value >= 0 or not any(digit in text for digit in "123456789"):
            return text
        own, usual = (len(_SIGN.findall(each(1))) for each in (write, self._writer(-value)))
        return text if own > usual else f"-{text}"

    def _writer(self, value: float) -> Writer:
        return next((write for takes, write in self.cases if takes(value)), self.write)


class Formats:
    """The number formats of a workbook's styles."""

    def __init__(self) -> None:
        self._formats: dict[str, _Format] = {}
        self._uses: dict[str, str] = {}

    def add(self, style: Xml) -> None:
        """Take a number style, or a cell style. What it refers to is before it in the file."""
        if style.tag in NUMBER_STYLES:
            cases = []
            for case in style.iterchildren(STYLE + "map"):
                if test := _CONDITION.fullmatch(case.get(STYLE + "condition", "")):
                    other = self._formats.get(case.get(STYLE + "apply-style-name"))
                    takes = condition(test[1].replace("!=", "<>"), test[2])
                    cases.append((takes, other.write if other else general))
            self._formats[style.get(_NAME)] = _Format(_writer(style), cases)
        elif style.get(STYLE + "family") == "table-cell":
            inherited = self._uses.get(style.get(STYLE + "parent-style-name"), "")
            self._uses[style.get(_NAME)] = style.get(STYLE + "data-style-name", inherited)

    def text(self, cell: Xml, style: str) -> str:
        """Dates have one form that all can read, whatever their style."""
        if number := cell.get(OFFICE + "value"):
            own = self._formats.get(self._uses.get(style, ""))
            if own and (own.cases or own.write is not general):
                return formatted(own.text, number)
            return _by_type(cell, number)
        if date := cell.get(OFFICE + "date-value", ""):
            return str(date.removesuffix("T00:00:00").replace("T", " "))
        if time := _DURATION.fullmatch(duration := cell.get(OFFICE + "time-value", "")):
            return f"{time[1]}{time[2]}:{time[3]:0>2}:{time[4]:0>2}{time[5] or ''}"
        truth = cell.get(OFFICE + "boolean-value", "").upper()
        return str(duration or truth or cell.get(OFFICE + "string-value", ""))


def _by_type(cell: Xml, number: str) -> str:
    if cell.get(OFFICE + "value-type") == "percentage":
        return formatted(number_writer("General%"), number)
    text = number if number.isdigit() else formatted(general, number)  # An id keeps every digit.
    return f"{text} {cell.get(OFFICE + 'currency', '')}".rstrip()


def _writer(style: Xml) -> Writer:
    texts, digits = [""], None
    for part in style:
        kind = str(part.tag).removeprefix(_NUMBER)
        if kind == "boolean":
            return lambda value: "TRUE" if value else "FALSE"
        if kind in ("text", "currency-symbol"):
            texts[-1] += part.text or ""
        elif kind in _DIGIT_PARTS and digits is None:
            texts.append("")
            digits = part
    if digits is None:
        return lambda _: texts[0]
    before, after = texts
    is_percentage = style.tag == f"{_NUMBER}percentage-style" and "%" in before + after
    factor = float(digits.get(_NUMBER + "display-factor", 1)) or 1
    write, scale = number_writer(_code(digits)), (100 if is_percentage else 1) / factor
    if not (before or after) and scale == 1:
        return write
    return lambda value: f"{before}{write(value * scale)}{after}".strip()


def _code(digits: Xml) -> str:
    """As Excel's code. Fractions and exponents come with all their digits."""
    if digits.tag != _NUMBER + "number" or (places := _count(digits, "decimal-places", -1)) < 0:
        return "General"
    whole = ["0"] * max(_count(digits, "min-integer-digits", 1), 1)
    for inner in digits.iterchildren(_NUMBER + "embedded-text"):  # as in 000-0000
        if (after := _count(inner, "position", -1)) >= 0:  # Else it is among the decimals.
            whole[:0] = ["#"] * (after + 1 - len(whole))
            whole[-1 - after] += '"{}"'.format((inner.text or "").replace('"', ""))
    grouping = "#,##" * (digits.get(_NUMBER + "grouping") == "true")
    shown = min(_count(digits, "min-decimal-places", places), places)
    fraction = "." * bool(places) + ("0" * shown).ljust(places, "#")
    return f"{grouping}{''.join(whole)}{fraction}"


def _count(part: Xml, name: str, usual: int) -> int:
    count = part.get(_NUMBER + name, "")
    return min(int(count), _MOST_DIGITS) if count.isdecimal() else usual
