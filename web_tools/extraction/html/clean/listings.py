"""Code listings: their text with its indentation, without line numbers, and their language."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from web_tools import reading
from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import Effect
from web_tools.extraction.html.clean.styles import Styled
from web_tools.extraction.html.elements import (
    by_tag,
    element_after,
    element_before,
    has_more_text,
    names_of,
    short_text,
)
from web_tools.extraction.html.write.escaping import printable

# Listings that highlighters and editors build without a `pre`, or from one `pre` a line.
_LOOKALIKES = ("blob-code", "syntaxhighlighter", "codemirror-code", "cm-content", "view-lines")
_GUTTER_NAME = re.compile(
    r"line[-_]?n(?:o|um)|gutter|blob-num|ln-num|(?:^|\s)lnt?(?:\s|$)", re.IGNORECASE
)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none|select-none|unselectable")
_CODE_NAME = re.compile(r"(?<![a-z])(?:code|source|highlight|snippet)", re.IGNORECASE)
_LINE_NAME = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_NOT_JUST_TEXT = ",".join(
    [*_LINE_TAGS, "br, button, [aria-hidden], [style*=select], [class*=select]"]
)
_NUMBERED_LINE = re.compile(r"\n[^\w\n]*+\d")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode\s+)([\w+#.-]{1,20})"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,20}")
_NO_LANGUAGE = frozenset({"none", "default", "plain", "plaintext", "text", "auto", "wrapper"})
_WRAPPERS_SEARCHED = 4
_INLINE_WRAPPERS = frozenset({"a", "b", "strong", "em", "i", "span"})
_TOOLBAR = re.compile(r"[\w+#.-]*\s*Copy(?: code| to clipboard)?")
_LONGEST_TOOLBAR = 40
_LONGEST_LINE_NUMBER = 7
_SPACE_IN_SIGNATURE = re.compile(r"(?<=\() | (?=[(),])")
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*pre|display\s*:\s*block")


def normalise_listings(body: Element, classes: ClassIndex, styled: Styled) -> None:
    """Make every listing one `pre`, with no gutter or toolbar before it, in place."""
    _from_doxygen(classes)
    found = classes.named(*_LOOKALIKES) + _drop_line_numbers(classes, styled)
    found += filter(_is_styled_as_listing, by_tag(body, "div[style*=white-space]"))
    for listing in dict.fromkeys(e.closest("table") if e.tag == "td" else e for e in found):
        if listing and (listing.has_class("CodeMirror-code") or not listing.select_one("pre")):
            listing.tag = "pre"
    codes = by_tag(body, "code")
    for pre in by_tag(body, "pre"):
        _remove_gutter_and_toolbar(pre)
    for code in filter(_stands_alone, codes):
        code.wrap(Element("pre"))


def _drop_line_numbers(classes: ClassIndex, styled: Styled) -> list[Element]:
    """Drop numbers that cannot be selected from rows of code. Returns what holds those rows."""
    marked = [element for element, effect, _ in styled if effect is Effect.UNSELECTABLE]
    listings = []
    for number in marked + classes.named("select-none", "line-number", "linenumber"):
        if short_text(number, _LONGEST_LINE_NUMBER).isdecimal() and number.parent:
            code = element_after(number)
            row_holder = number.parent.parent
            is_code = code and (code.tag == "code" or _CODE_NAME.search(names_of(row_holder)))
            is_in_row = is_code and element_before(number) is None
            if number.closest("pre"):
                number.extract()
            elif is_in_row and isinstance(row_holder, Element) and row_holder.tag == "div":
                listings.append(row_holder)
                number.extract()
    return listings


def _from_doxygen(classes: ClassIndex) -> None:
    """Its listings are a `div` a line, with tooltips after them, and its signatures are tables."""
    for fragment in classes.named("fragment"):
        if fragment.tag == "div" and fragment.select_one(":scope > div.line"):
            fragment.remove(".ttc, .lineno").tag = "pre"
    for table in classes.named("memname"):
        if table.tag == "table" and not table.find("table"):
            signature = " ".join(" ".join(cell.text for cell in table.select("td")).split())
            table.text = _SPACE_IN_SIGNATURE.sub("", signature)
            table.tag = "pre"


def fenced(pre: Element) -> str:
    """The listing as a fenced block."""
    code = printable(_code(pre)).replace("\xa0", " ").strip("\n").rstrip()
    return reading.fenced(code, _language(pre)) if code else ""


def _is_styled_as_listing(div: Element) -> bool:
    style = div.attr("style") or ""
    return bool(_KEEPS_SPACES.search(style)) and "monospace" in style


def _stands_alone(code: Element) -> bool:
    """Whether a `code` of several lines is shown as a listing although no `pre` holds it."""
    if "\n" not in code.text.strip() and not code.find("br"):
        return False
    if code.closest("pre, dt"):  # A signature is a term, however many lines it has.
        return False
    inline = code
    while isinstance(inline.parent, Element) and inline.parent.tag in _INLINE_WRAPPERS:
        if inline.previous_sibling or inline.next_sibling:
            break
        inline = inline.parent
    neighbours = (inline.previous_sibling, inline.next_sibling)
    in_sentence = any(isinstance(node, Text) and node.data.strip() for node in neighbours)
    return not in_sentence or bool(_KEEPS_SPACES.search(code.attr("style") or ""))


def _remove_gutter_and_toolbar(pre: Element) -> None:
    for holder in (pre, *islice(pre.ancestors, _WRAPPERS_SEARCHED)):
        before = element_before(holder)
        if before is not None:
            if _is_gutter(before) or (before.tag in ("div", "span", "a") and _is_toolbar(before)):
                before.extract()
            return


def _is_toolbar(element: Element) -> bool:
    return not has_more_text(element, _LONGEST_TOOLBAR) and bool(
        _TOOLBAR.fullmatch(element.text.strip())
    )


def _is_gutter(element: Element) -> bool:
    numbers = list(islice((word for text in element.strings for word in text.split()), 3))
    is_cell = element.tag == "td" and not element.matches("tr + tr > td, thead + * > * > td")
    is_named = is_cell or _GUTTER_NAME.search(element.attr("class") or "")
    # A listing of numbers before another may well be a program's output.
    is_likely = is_named or _is_line_number(element) or (len(numbers) > 2 and element.tag != "pre")
    return bool(is_likely) and _counts_up(numbers) and _is_digits(element)


def _counts_up(numbers: list[str]) -> bool:
    if not numbers or not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    return all(int(number) == int(numbers[0]) + step for step, number in enumerate(numbers))


def _is_digits(element: Element) -> bool:
    return "".join(element.text.split()).rstrip(".:|").isdecimal()


def _code(pre: Element) -> str:
    whole = pre.text
    has_newlines = "\n" in whole.strip()
    # Most listings are coloured text and no more.
    is_suspect = pre.select_one(_NOT_JUST_TEXT if has_newlines else "*")
    if not is_suspect and not _NUMBERED_LINE.search(f"\n{whole}"):
        return whole
    parts = ["\n"]
    numbers: list[int] = []  # Where an element of digits opens a line.
    pending: list[Node | None] = [*reversed(pre.children)]  # None closes a line.
    while pending:
        node = pending.pop()
        if node is None:
            if not parts[-1].endswith("\n"):
                parts.append("\n")
        elif isinstance(node, Text):
            if (text := node.data) and not (text == "\n" and _is_line(node.previous_sibling)):
                parts.append(text)
        elif isinstance(node, Element):
            tag = node.tag
            opens_line = parts[-1][-1] == "\n"
            if tag == "br":
                parts.append("\n")
            elif tag == "button":
                continue
            elif tag in _LINE_TAGS or (not has_newlines and _LINE_NAME.search(_class(node))):
                if _is_line_number(node):
                    continue
                if not node.text and not node.select_one("br"):
                    parts.append("\n")
                pending += [None, *reversed(node.children), None]
            elif len(node) == 1 and type(only := node[0]) is Text:  # Most of a highlighted listing.
                if (text := only.data).strip(" \n\xa0.:|").isdecimal():
                    if _is_line_number(node):
                        continue
                    numbers += [len(parts)] * opens_line
                if text:
                    parts.append(text)
            elif not (opens_line and _is_line_number(node)):
                pending += reversed(node.children)
    if _number_the_lines(parts, numbers):
        for at in numbers:
            parts[at] = ""
    return "".join(parts)


def _class(element: Element) -> str:
    return element.attr("class") or ""


def _is_line_number(element: Element) -> bool:
    if not next(element.stripped_strings, " ")[0].isdecimal():
        return False
    marks = f"{_class(element)} {element.attr('style') or ''}"
    is_marked = _GUTTER_NAME.search(marks) or _UNSELECTABLE.search(marks)
    is_unread = element.attr("aria-hidden") == "true"
    is_counted = (number := element.attr("data-line-number")) and number == element.text.strip()
    return bool(is_marked or is_unread or is_counted) and _is_digits(element)


def _number_the_lines(parts: list[str], numbers: list[int]) -> bool:
    """Whether unmarked numbers count every line, and run into its code as no output's would."""
    if len(numbers) < 2 or len(numbers) <= "".join(parts).strip().count("\n"):
        return False
    fuses = any(parts[at][-1].isdigit() and parts[at + 1][0].isalpha() for at in numbers[:-1])
    return fuses and _counts_up([parts[at].strip() for at in numbers])


def _is_line(node: Node | None) -> bool:
    return isinstance(node, Element) and node.tag in _LINE_TAGS


def _language(pre: Element) -> str:
    for element in (pre.select_one("code"), pre, *islice(pre.ancestors, _WRAPPERS_SEARCHED)):
        if isinstance(element, Element):
            named = _LANGUAGE.search(element.attr("class") or "")
            name = element.attr("data-language") or element.attr("data-lang") or ""
            name = (named[1] if named else name).lower()
            if _LANGUAGE_NAME.fullmatch(name):
                return "" if name in _NO_LANGUAGE else name
    return ""
