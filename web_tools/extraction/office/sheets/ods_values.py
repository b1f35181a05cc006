"""The text of an OpenDocument cell that stores only its value, as files from scripts may."""

import re

from web_tools.extraction.office.odf import OFFICE, STYLE
from web_tools.extraction.office.package import Xml
from web_tools.extraction.office.sheets.numbers import formatted, number_writer

_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
NUMBER_STYLES = tuple(
    f"{_NUMBER}{kind}-style" for kind in ("number", "percentage", "currency", "boolean")
)

_NAME = STYLE + "name"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M(\d+)(\.\d+)?S")
_MOST_DIGITS = 30
_BY_SIGN = ([">=0"], [">0", "<0"])  # A code leaves these conditions out.


class Formats:
    """The number formats of a workbook's styles, as Excel's codes."""

    def __init__(self) -> None:
        self._codes: dict[str, str] = {}
        self._uses: dict[str, str] = {}

    def add(self, style: Xml) -> None:
        """Take a number style, or a cell style. What it refers to is before it in the file."""
        if style.tag in NUMBER_STYLES:
            cases = list(style.iterchildren(STYLE + "map"))
            tests = [case.get(STYLE + "condition", "").removeprefix("value()") for case in cases]
            codes = [
                ("" if tests in _BY_SIGN else f"[{test.replace('!=', '<>')}]")
                + self._codes.get(case.get(STYLE + "apply-style-name"), "General")
                for case, test in zip(cases, tests, strict=True)
            ]
            self._codes[style.get(_NAME)] = ";".join([*codes, "".join(map(_code, style))])
        elif style.get(STYLE + "family") == "table-cell":
            inherited = self._uses.get(style.get(STYLE + "parent-style-name"), "")
            self._uses[style.get(_NAME)] = style.get(STYLE + "data-style-name", inherited)

    def text(self, cell: Xml, style: str) -> str:
        """Dates have one form that all can read, whatever their style."""
        if number := cell.get(OFFICE + "value"):
            usual = "General%" if cell.get(OFFICE + "value-type") == "percentage" else "General"
            if currency := cell.get(OFFICE + "currency", "").replace('"', ""):
                usual += f'" {currency}"'
            code = self._codes.get(self._uses.get(style, ""), "General")
            return formatted(number_writer(usual if code == "General" else code), number)
        if date := cell.get(OFFICE + "date-value", ""):
            return str(date.removesuffix("T00:00:00").replace("T", " "))
        if time := _DURATION.fullmatch(duration := cell.get(OFFICE + "time-value", "")):
            return f"{time[1]}{time[2]}:{time[3]:0>2}:{time[4]:0>2}{time[5] or ''}"
        truth = cell.get(OFFICE + "boolean-value", "").upper()
        return str(duration or truth or cell.get(OFFICE + "string-value", ""))


def _code(part: Xml) -> str:
    """One part of a number style. Fractions and exponents come with all their digits."""
    kind = str(part.tag).removeprefix(_NUMBER)
    if kind in ("text", "currency-symbol"):
        is_percentage = part.getparent().tag == f"{_NUMBER}percentage-style"
        return _quoted(part).replace("%", '"%"' if is_percentage else "%")
    if kind == "boolean":
        return '[=0]"FALSE";"TRUE"'
    if kind not in ("number", "scientific-number", "fraction"):
        return ""
    if kind != "number" or part.get(_NUMBER + "decimal-places") is None:
        return "General"
    places, digits = (
        min(int(part.get(_NUMBER + name, 1)), _MOST_DIGITS)
        for name in ("decimal-places", "min-integer-digits")
    )
    shown = min(int(part.get(_NUMBER + "min-decimal-places", places)), places)
    whole = ["0"] * max(digits, 1)
    for inner in part.iterchildren(_NUMBER + "embedded-text"):  # as in 000-0000
        after = min(int(inner.get(_NUMBER + "position", 0)), _MOST_DIGITS)
        whole[:0] = ["#"] * (after + 1 - len(whole))
        whole[-1 - after] += _quoted(inner)
    grouping = "#,##" * (part.get(_NUMBER + "grouping") == "true")
    fraction = "." * bool(places) + ("0" * shown).ljust(places, "#")
    thousands = "," * part.get(_NUMBER + "display-factor", "").count("000")
    return f"{grouping}{''.join(whole)}{fraction}{thousands}"


def _quoted(part: Xml) -> str:
    return '"{}"'.format((part.text or "").replace('"', ""))
