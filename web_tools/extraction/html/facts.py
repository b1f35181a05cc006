"""The facts that a product, a job or an event states in JSON-LD or microdata, and does not show."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from web_tools._common.text import one_line
from web_tools.extraction.html.structured import Item, kind_of, objects, types_of, values

_AVAILABILITY = {
    "instock": "in stock",
    "outofstock": "out of stock",
    "limitedavailability": "limited",
    "soldout": "sold out",
    "preorder": "pre-order",
    "backorder": "back-order",
    "discontinued": "discontinued",
}
_ADDRESS = ("streetAddress", "addressLocality", "addressRegion", "addressCountry")
_PLAIN_NUMBER = re.compile(r"[$€£]?(\d{1,12}(?:\.\d{1,2}0*)?|\d{1,3}(?:,\d{3}){1,3}\.\d\d)")
_NUMBER = r"\d{1,12}(?:[.,\s]\d{3}(?!\d)){0,3}(?:[.,]\d\d?)?"
_MONEY = r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|kr|zł)\b"
_SHOWN_AMOUNT = re.compile(rf"(?:{_MONEY})\s?({_NUMBER})|(?<![\d.,])({_NUMBER})\s?(?:{_MONEY})")
_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d)[\d:.]*(Z|[+-]\d\d:?\d\d)?)?")
_HEADLINE = re.compile(r"^# (.+)", re.MULTILINE)
_RATE = re.compile(r"[\d.,]{1,12}\W{0,4}(?:/|per |a month)")
_SOLD_OUT = re.compile("out of stock|sold out|unavailable|ausverkauft|épuisé|agotado")
_WORD = re.compile(r"\w+")
_LONGEST_FACT = 120
_TEXT_SEARCHED = 200_000
_OPENING = 300
_NEAR = 1.5
_NODES_SEARCHED = 500


class _Amounts(NamedTuple):
    numbers: list[float]
    currency: str

    def __str__(self) -> str:
        ends = dict.fromkeys((min(self.numbers), max(self.numbers)))
        shown = (f"{number:.2f}" if number % 1 else f"{number:.0f}" for number in ends)
        return f"{' to '.join(shown)} {self.currency}".strip()


def unshown_facts(items: list[Item], title: str, markdown: str, body: Element) -> list[str]:
    """Lines such as `Price: 649 GBP`, about the one thing that `title` names."""
    items = [each for item in items for each in (item, *objects(item.get("mainEntity")))]
    subjects = [item for item in items if kind_of(item)]
    if not subjects:
        return []
    names = {_text(item.get("name") or item.get("title")) for item in subjects}
    if any(types_of(item) & {"ItemList", "CollectionPage"} for item in items):
        subjects = [item for item in subjects if _text(item.get("name")) == title]
    titles = [title, *_HEADLINE.findall(markdown[:_OPENING])]
    subjects = [
        item
        for item in subjects
        if any(_is_named(item, each, is_alone=len(names) == 1) for each in titles)
    ]
    if not subjects or len({_text(each.get("name")) for each in subjects}) > 1:
        return []
    text = markdown[:_TEXT_SEARCHED]
    item = max(subjects, key=lambda each: "offers" in each or "hasVariant" in each)
    offers = [offer for each in subjects for offer in _offers(each)]
    seen = text.casefold()
    facts = {
        "Price": _money(_prices(offers), text, body),
        "Availability": "" if _SOLD_OUT.search(seen) else _availability(offers),
        "Version": _text(item.get("softwareVersion") or item.get("version")),
    }
    if kind_of(item) == "job":
        is_remote = item.get("jobLocationType") == "TELECOMMUTE"
        facts |= {
            "Employer": _place(item.get("hiringOrganization"), with_address=False),
            "Place": _place(item.get("jobLocation")) or "remote" * is_remote,
            "Pay": _pay(item, text, body),
            "Closing date": _moment(item.get("validThrough"))[:10],
        }
    elif kind_of(item) == "event":
        is_off = re.search("Cancelled|Postponed", _text(item.get("eventStatus")))
        facts |= {
            "Status": is_off[0].lower() if is_off else "",
            "Starts": _moment(item.get("startDate")),
            "Ends": _moment(item.get("endDate")),
            "Place": _place(item.get("location")),
        }
    return [f"{name}: {fact}" for name, fact in facts.items() if fact.casefold() not in seen]


def _is_named(item: Item, title: str, *, is_alone: bool) -> bool:
    """Sites also mark up their own app on every page, and the goods that an article mentions."""
    name = _text(item.get("name") or item.get("title"))
    ours, theirs = (set(_WORD.findall(text.casefold())) for text in (name, title))
    shared = len(ours & theirs)
    if not is_alone:
        return 0 < 4 * len(ours | theirs) <= 5 * shared
    is_subject = 4 * shared > len(theirs) or (shared > 1 and "Product" in types_of(item))
    return is_subject and 2 * shared >= min(len(ours), len(theirs)) > 0


def _offers(item: Item) -> Iterator[Item]:
    for each in (item, *objects(item.get("hasVariant"))):
        for offer in objects(each.get("offers") or each.get("Offers")):
            has_price = any(key in offer for key in ("price", "lowPrice"))
            yield from [offer] if has_price else objects(offer.get("offers")) or [offer]


def _prices(offers: list[Item]) -> _Amounts | None:
    numbers: list[float] = []
    currencies = set()
    for offer in offers:
        # A specification with a type is a list price, or one that has been struck out.
        given = [
            each for each in objects(offer.get("priceSpecification")) if not each.get("priceType")
        ]
        for each in (offer, *given[:1]):
            if found := _numbers(each, "price") or _numbers(each, "lowPrice", "highPrice"):
                numbers += found
                currencies.add(_text(each.get("priceCurrency") or offer.get("priceCurrency")))
                break
    return _Amounts(numbers, currencies.pop()) if len(currencies) == 1 else None


def _numbers(item: Item, *keys: str) -> list[float]:
    """Those that can be read in one way only: `1.299` and `24,99` cannot."""
    found = (_PLAIN_NUMBER.fullmatch(_text(item.get(key))) for key in keys)
    numbers = (each[1] for each in found if each and not re.fullmatch(r"\d{1,3}\.\d{3}", each[1]))
    return list(filter(None, (float(number.replace(",", "")) for number in numbers)))


def _money(stated: _Amounts | None, markdown: str, body: Element) -> str:
    """The amount, unless it is shown already or what is shown casts doubt on it."""
    if stated is None or not _shown(markdown).isdisjoint(stated.numbers):
        return ""
    struck = " ".join(each.text[:_LONGEST_FACT] for each in body.select("s, del, strike")[:50])
    is_struck = _shown(struck).issuperset(stated.numbers)
    first = _first_amount(body)
    low, high = min(stated.numbers), max(stated.numbers)
    # One a little off is the same price in a sale, or with tax.
    is_near = any(low / _NEAR < each < low or high < each < high * _NEAR for each in first)
    is_in_doubt = is_struck or is_near or _shown(_RATE.sub("", markdown[:_OPENING]))
    return "" if is_in_doubt and first.isdisjoint(stated.numbers) else str(stated)


def _first_amount(body: Element) -> set[float]:
    """The first after the headline that is not struck out."""
    nodes = islice((body.find("h1") or body).following, _NODES_SEARCHED)
    for node in nodes:
        is_current = isinstance(node, Text) and not node.closest("s, del, strike")
        if is_current and (amounts := _shown(_RATE.sub("", node.text[:_LONGEST_FACT]))):
            return amounts
    return set()


def _shown(text: str) -> set[float]:
    amounts = set()
    for before, after in _SHOWN_AMOUNT.findall(text):
        *groups, last = re.split(r"[.,\s]", before or after)
        amounts.add(float("".join(groups) + ("." if groups and len(last) < 3 else "") + last))
    return amounts


def _availability(offers: list[Item]) -> str:
    states = {_text(offer.get("availability")).rpartition("/")[2].lower() for offer in offers}
    return _AVAILABILITY.get(states.pop(), "") if len(states) == 1 else ""


def _pay(job: Item, markdown: str, body: Element) -> str:
    salary = next(iter(objects(job.get("baseSalary"))), {"value": job.get("baseSalary")})
    value = next(iter(objects(salary.get("value"))), salary)
    numbers = _numbers(value, "minValue", "maxValue") or _numbers(value, "value")
    currency = _text(salary.get("currency") or job.get("salaryCurrency"))
    pay = _money(_Amounts(numbers, currency) if numbers else None, markdown, body)
    if len(numbers) == 1 and pay and not _numbers(value, "value"):
        pay = f"{'from' if _numbers(value, 'minValue') else 'up to'} {pay}"
    unit = _text(value.get("unitText") or salary.get("unitText")).lower()
    return f"{pay} per {unit}" if pay and unit else pay


def _place(value: object, *, with_address: bool = True) -> str:
    places = []
    for place in values(value)[:5]:
        parts = [place]
        if isinstance(place, dict) and with_address:
            address = place.get("address") or place
            parts += (
                [address.get(key) for key in _ADDRESS] if isinstance(address, dict) else [address]
            )
        names = (_text(part.get("name") if isinstance(part, dict) else part) for part in parts)
        places.append(", ".join(dict.fromkeys(filter(None, names))))
    return "; ".join(filter(None, places))


def _moment(value: object) -> str:
    """As stated, in its own time zone. Midnight is how many sites write a day with no time."""
    if not (found := _DAY.fullmatch(_text(value))):
        return ""
    day, time, zone = found.groups("")
    return day if time in ("", "00:00") else f"{day} {time} {zone.replace('Z', 'UTC')}".strip()


def _text(value: object) -> str:
    text = str(value) if type(value) in (str, int, float) else ""
    return one_line(unescape(text[: 4 * _LONGEST_FACT]), _LONGEST_FACT) or ""
