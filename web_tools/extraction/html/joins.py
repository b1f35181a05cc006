"""Decides what stands between two texts that touch in the markup, and that CSS may set apart."""

import re

from turbohtml import Element

from web_tools.extraction.html.elements import names_of

COUNTERS = ("stock", "qty", "quantity", "badge", "review", "rating")
"""Parts of the names of numbers that may stand next to a price, and are not its cents."""

_CURRENCY = "$€£¥₹₩₽₺₪฿"
_CURRENCY_NAME = r"(?:USD|EUR|GBP|CHF|kr|zł|Kč|lei|euros|dollars)\b"
_WHOLE = r"\d{1,3}(?:[.,\s]?\d{3}){0,3}"
_PRICE_BEFORE = re.compile(rf"(?:[{_CURRENCY}]|\b{_CURRENCY_NAME})\s?{_WHOLE}$")
_CENTS = re.compile(rf"\s*\d\d(?:\s*[{_CURRENCY}]|\s*$)")
_CURRENCY_AFTER = re.compile(rf"\s*\d\d\s*(?:[{_CURRENCY}]|{_CURRENCY_NAME})")
_DISCOUNT = re.compile(r"[-−]\d\d? ?%")
_NAMED_CENTS = re.compile(r"cents?\b|fraction|decimal|penn|pence|minor", re.IGNORECASE)
_NOT_CENTS = re.compile("|".join(["note", r"(?<![a-z])count\b", *COUNTERS]))
_SMALL = re.compile(r"sup|small|top|font-size|text-(?:xs|sm)|raised|\bdec")
_NAMED_PRICE = re.compile(r"price|amount|money|cost|preis|prix", re.IGNORECASE)
_DOTTED_THOUSANDS = re.compile(r"\d\.\d{3}$")
_IDENTIFIER_END = re.compile(r"(?:::|->|^[\w.]*[a-z_]\.|[<&*=_@#\\|~+])$")
_WORD = re.compile(r"[a-z]{3,}(?![\w-])")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d$")
_OPENING = "([{“‘\"'/-" + _CURRENCY


def decimal_mark(before: str, text: str, opened: Element) -> str:
    """The mark that is missing if `text`, which starts `opened`, is the cents of a price."""
    names = opened.attr("class") or ""
    if not _CENTS.fullmatch(text) or opened.tag == "a" or opened.find("a"):
        return ""
    if re.search(r"[.,]\d\d?$", before) or _NOT_CENTS.search(names):
        return ""
    parent, after = opened.parent, opened.next_sibling
    is_price = (
        _NAMED_CENTS.search(names)
        or _CURRENCY_AFTER.match(text + (after.text[:10] if after else ""))
        or (_PRICE_BEFORE.search(before) and _is_a_piece(opened))
        or (opened.tag == "sup" and _NAMED_PRICE.search(names_of(parent)))
    )
    return "" if not is_price else "," if _DOTTED_THOUSANDS.search(before) else "."


def _is_a_piece(cents: Element) -> bool:
    """Whether two digits after an amount are drawn as part of it, and are not another value."""
    looks = f"{cents.attr('class')} {cents.attr('style')}"
    if cents.tag in ("sup", "sub", "small") or cents.find("sup") or _SMALL.search(looks):
        return True
    whole, parent = cents.previous_sibling, cents.parent
    if whole is None or cents.text[0] in ".," or not _PRICE_BEFORE.search(whole.text[-30:]):
        return True  # The currency or the decimal mark is a piece of its own too.
    return isinstance(parent, Element) and len(parent) == 2 and _is_named_or_inline(parent)


def _is_named_or_inline(price: Element) -> bool:
    return price.tag in ("span", "b", "strong") or bool(_NAMED_PRICE.search(names_of(price)))


def are_two_numbers(before: str, text: str, closed: Element | None, opened: Element | None) -> bool:
    """Whether touching digits are two values. Editors and counters also cut one into pieces."""
    if closed is None or opened is None:
        element = closed or opened
        if element is None or element.tag == "wbr":
            return False
        is_phrase = element.tag != "span" and " " in (before if closed else text).strip()
        is_small = re.search("font-size|top:|bottom:|vertical", element.attr("style") or "")
        return (
            is_phrase
            or bool(opened and len(text.strip()) < 3 and (is_small or _YEAR.search(before[-5:])))
            or element.tag in ("a", "time", "small")
            or any(name == "class" or name.startswith(("data-", "aria-")) for name in element.attrs)
        )
    if (closed.tag, closed.attr("class")) != (opened.tag, opened.attr("class")):
        return True
    if closed.tag == "a" or closed.find("a") or re.fullmatch(r"\d{8}", before[-4:] + text[:4]):
        return True
    if _PRICE_BEFORE.search(before[-30:]) and len(text.strip()) == 2:
        return True
    if closed.attr("style") or closed.attr("lang") or closed.tag in ("b", "strong", "i", "em"):
        return False
    is_pasted = closed.attr("class") and closed.closest("p")
    return not is_pasted and len(before.strip()) > 1 and len(text.strip()) > 1


def are_two_words(before: str, text: str, closed: Element, opened: Element) -> bool:
    """Whether touching elements are two words, as in `<i>Ann</i><i>May</i>`."""
    left, right = before[-1], text[0]
    if left in _CURRENCY and before[:-1].rstrip()[-1:].isdigit():
        return not re.fullmatch(r"\d\d", text.strip())  # France writes 24.99 as 24€99.
    if left.isdigit() and _DISCOUNT.match(text) and _PRICE_BEFORE.search(before[-40:]):
        return True
    if left in _OPENING or (not left.isalnum() and _IDENTIFIER_END.search(before[-40:])):
        return False
    if left.isdigit() and re.fullmatch(r"€\d\d", text):  # How France writes 24.99.
        return False
    if right in _CURRENCY or (right.isupper() and not left.isupper()):
        return True
    if left.isdigit() and _WORD.match(text):
        return True
    if right.isdigit():
        return (left.isalpha() and left.isascii()) or left in "%)"
    # Fields of a card have names of their own. A drop capital has too, and is one letter.
    names = closed.attr("class"), opened.attr("class")
    are_fields = all(names) and names[0] != names[1] and len(before) > 1 and len(text) > 1
    return are_fields and left.isalnum() and right.isalpha() and not closed.closest("p")


def starts_a_line(before: str, text: str, opened: Element) -> bool:
    """Whether a styled phrase that touches the word before it is set on a line of its own."""
    is_phrase = before[-1].islower() and text[0].isupper() and " " in text.strip()
    return is_phrase and opened.attr("class") is not None


def are_two_snippets(closed: Element | None, opened: Element | None) -> bool:
    """Whether touching code lies in two wrappers, as the fields of a structure do."""
    return closed is not None and opened is not None and not closed.closest("code, kbd, samp, tt")
