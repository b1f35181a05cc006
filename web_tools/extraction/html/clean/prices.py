"""Keeps prices true: a struck-out one is marked, and one drawn in pieces is read whole."""

import re
from itertools import islice

from turbohtml import Element

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import Effect
from web_tools.extraction.html.clean.styles import Styled
from web_tools.extraction.html.clean.visible import Hidden
from web_tools.extraction.html.elements import (
    by_tag,
    child_elements,
    element_after,
    element_before,
    names_of,
    short_text,
)
from web_tools.extraction.html.joins import COUNTERS

_STRUCK = re.compile(
    r" (?:[a-z]+-{1,2}){0,3}(?:line-?through|strike-?(?:through|thru|out)|crossed-out) | strike "
    r"| \[text-decoration:line-through\] "
)
_MAY_BE_STRUCK = re.compile(r" (?!no|[^ ]*:)[^ ]*(?:strike|struck|crossed)")
_FORMER = "old|was|compare|previous|former|before|strike|struck|crossed|slashed"
_FORMER_PRICE = re.compile(
    rf"(?:[ _-](?:{_FORMER})(?:[_-]?(?:at|through|d))?[_-]{{0,2}}price"
    rf"|price[\w-]{{0,12}}?[_-](?:{_FORMER})|price(?:{_FORMER})|[ _-]compare-at)"
    r"(?:[_-]?(?:at|through|price|d))*(?: |__)"
)
# Shops use these for the only price too.
_USUAL_PRICE = re.compile(
    r"(?:regular|original|list)[_-]*price|price[_-]*(?:regular|original|list)|[ _-](?:rrp|msrp)"
)
_REDUCED_PRICE = re.compile(
    r"sale|special|current|now|final|discount|new|reduced|offer|promo|actual|our", re.IGNORECASE
)
_AMOUNT = re.compile(r"\d(?:[\d.,]*\d)?")
_MONEY = re.compile(r"[$€£]\s?\d|\d\s?€")
_NOT_DIGITS = re.compile(r"\D")
_CENTS = re.compile(r"[ _-](?:cents?|fraction|decimals?)[ _-]")
_IN_PIECES = re.compile(
    r"(?:([A-Z]{0,2}[$€£¥₹])\|?)?(\d{1,3}(?:[.,]?\d{3})*)(\|?[.,]\|?|\|)(\d\d)"
    r"(?:[| ]?([$€£]|zł|kr|Kč))?"
)
_NOT_A_PIECE = ", ".join(["a, s, del, strike", *(f"[class*={name}]" for name in COUNTERS)])
_LONGEST_PRICE = 50
_MOST_PIECES = 10


def mark_struck(classes: ClassIndex, styled: Styled) -> None:
    """Put an `s` inside whatever a style or a class name strikes out."""
    struck = [element for element, effect, _ in styled if effect is Effect.STRUCK]
    struck += classes.having(("through", "strike", "crossed"), _STRUCK)
    struck += filter(_is_money, classes.having(("strike", "struck", "crossed"), _MAY_BE_STRUCK))
    struck += filter(_amount, classes.having(("price", "compare-at"), _FORMER_PRICE))
    struck += filter(_is_money, classes.named("was", "old"))
    struck += filter(_is_undercut, classes.having(("price", "rrp", "msrp"), _USUAL_PRICE))
    for element in dict.fromkeys(each for each in struck if each.tag not in ("table", "tbody")):
        for each in child_elements(element) if element.tag == "tr" else [element]:
            each.wrap_children(Element("s"))


def _is_money(element: Element) -> bool:
    return bool(_amount(element) and _MONEY.search(element.text))


def _amount(element: Element) -> str:
    """The digits of the one amount that `element` shows."""
    amounts = set(_AMOUNT.findall(short_text(element, _LONGEST_PRICE)))
    return _NOT_DIGITS.sub("", amounts.pop()) if len(amounts) == 1 else ""


def _is_undercut(price: Element) -> bool:
    """Whether a lower price, named as the one to pay, stands next to this one."""
    for other in (element_before(price), element_after(price)):
        if other and _REDUCED_PRICE.search(names := names_of(other)) and "price" in names.lower():
            return 0 < int(_amount(other) or 0) < int(_amount(price) or 0)
    return False


def join_pieces(body: Element, classes: ClassIndex) -> None:
    """Rewrite prices whose pieces are parted by white space, or are blocks, as one text."""
    cents = [*classes.having(("cent", "fraction", "decimal"), _CENTS), *by_tag(body, "sup")]
    named = classes.having(("price", "cost", "amount")) + classes.named("items-start")
    for price in dict.fromkeys([*named, *(each.parent for each in cents)]):
        if isinstance(price, Element) and 1 < len(price) < _MOST_PIECES:
            pieces = "|".join(islice(price.stripped_strings, _MOST_PIECES))
            found = _IN_PIECES.fullmatch(pieces) if len(pieces) < _LONGEST_PRICE else None
            is_money = found and (found[1] or found[5] or _has_named_cents(price))
            if found and is_money and not price.select_one(_NOT_A_PIECE):
                before, whole, mark, fraction, after = found.groups("")
                mark = mark.strip("|") or ("," if "." in whole else ".")
                price.text = f"{before}{whole}{mark}{fraction} {after}".strip()


def _has_named_cents(price: Element) -> bool:
    last = child_elements(price)[-1:]
    return "price" in names_of(price) and any(_CENTS.search(f" {names_of(e)} ") for e in last)


def prefer_spoken_amounts(hidden: Hidden) -> None:
    """Where an amount is given whole for screen readers and drawn in pieces, keep the whole."""
    for spoken in [element for element, effect in hidden.items() if effect is Effect.OFF_SCREEN]:
        for drawn in (element_after(spoken), element_before(spoken)):
            if drawn and drawn.attr("aria-hidden") == "true" and drawn not in hidden:
                pieces = _NOT_DIGITS.sub("", short_text(drawn, _LONGEST_PRICE))
                if pieces and _amount(spoken) in (pieces, pieces + "00"):
                    hidden[drawn] = hidden.pop(spoken)
                    holder = spoken.parent
                    if isinstance(holder, Element) and holder.attr("data-a-strike") == "true":
                        spoken.wrap_children(Element("s"))
                    break
