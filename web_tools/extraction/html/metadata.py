"""Title, author, date, language and description, from the most trustworthy source that has one."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import unescape
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Document, Element, Text
from turbohtml.extract import DateExtraction, dates

from web_tools._common.dates import parse_date
from web_tools._common.text import one_line
from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.elements import (
    by_tag,
    element_after,
    element_before,
    has_more_text,
    in_page_order,
)
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.structured import (
    Item,
    Properties,
    microdata_properties,
    objects,
    read_items,
    values,
)
from web_tools.extraction.html.titles import choose_title

_AUTHOR_KEYS = (
    "author",
    "article:author",
    "citation_author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "sailthru.author",
    "byl",
)
_DATE_KEYS = (
    "article:published_time",
    "datepublished",
    "og:published_time",
    "og:article:published_time",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
    "dcterms.created",
    "dc.date",
    "parsely-pub-date",
    "sailthru.date",
    "publish-date",
    "published-date",
    "publish_date",
    "publishdate",
    "pubdate",
    "date",
)
_BYLINE_LINKS = "a:is([rel~=author], [href*='/author/'])"
_ELSEWHERE = "nav, footer:not(article *), [class*=related], [id*=comments], [class*=comment-]"
_BYLINE_LEAD = re.compile(
    r"^.{0,30}?\b(?:by|von|par|por)\b:?\s+|^(?:authors?|autor(?:in)?|text)\b\s*:?\s*", re.IGNORECASE
)
_BYLINE_TAIL = re.compile(r"\s*(?:[|•·(]| [–—-] |\b(?:on|am|in|at|is|[Uu]pdated|[Pp]ublished)\b).*")
_NOT_A_NAME = re.compile(
    r"https?:|www\.|[@{<]|\b\d+\b|^(?:about|by|the author|view|more|sign|log|home|get)\b", re.I
)
_SPOKEN_BYLINE = re.compile(r"(?:(?i:written|posted) by|By|by|Von):? +((?:[A-Z][\w.'’-]+ ?){2,3})")
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*")
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-]([01]\d)[/-]([0-3]\d)\b")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_OTHER_DATE = re.compile(
    r"updated|modified|edited|aktualisiert|joined|registered|since", re.IGNORECASE
)
_LONGEST_DATELINE, _LONGEST_LABEL = 70, 20
_LONGEST_NAME = 60
_LONGEST_FIELD = 1000
_CANDIDATES = 8
_LONGEST_DATE_LABEL = 40
_LONGEST_TEASER, _DEEPEST_IN_TEASER = 400, 3
_EARLIEST_YEAR = 1990


class Hints(NamedTuple):
    """Texts that the content is likely to repeat, and words for the kind of page."""

    title: str
    description: str
    kind: str


class PageMetadata:
    """A document's tags and JSON-LD, read before its scripts are removed."""

    def __init__(self, document: Document) -> None:
        self.items = read_items(document)
        self._subjects = [
            e for item in self.items for e in (item, *objects(item.get("mainEntity")))
        ]
        self.properties = microdata_properties(document)
        self._document = document
        self._tags: dict[str, str] = {}
        for meta in document.select("meta[content]"):
            attr = meta.attr
            key = attr("property") or attr("name") or attr("itemprop") or attr("http-equiv")
            if key and (content := attr("content")):
                self._tags.setdefault(key.lower(), content)
        if canonical := document.select_one("link[rel=canonical i]"):
            self._tags.setdefault("canonical", canonical.attr("href") or "")
        self.next_links = document.select("link[rel=next i]")
        titles = (_tidy(title.text) for title in document.select("title:not(svg *)"))
        self.window_title = next(filter(None, titles), "")
        self.description = self._tag("description", "og:description", "twitter:description")

    def hints(self) -> Hints:
        """What the head gives away about where the content is."""
        types = [name for each in self._ld("@type") for name in values(each)[:_CANDIDATES]]
        address = self._tag("canonical", "og:url").partition("//")[2].partition("/")[2]
        return Hints(
            title=f"{self.window_title} {self._tag('og:title')}".strip(),
            description=self.description,
            kind=_tidy(
                " ".join(map(str, [self._tag("og:type"), *types, *address.split("/")[:-1]]))
            ),
        )

    def product(self) -> list[Item]:
        """The product that Open Graph tags give a price for, in the shape of JSON-LD."""
        price = self._tag("product:price:amount", "og:price:amount")
        if not price or "product" not in self._tag("og:type"):
            return []
        currency = self._tag("product:price:currency", "og:price:currency")
        name = self._tag("og:title") or self.window_title
        return [
            {
                "@type": "Product",
                "name": name,
                "offers": {"price": price, "priceCurrency": currency},
            }
        ]

    def language(self) -> str | None:
        """The declared language, as a BCP 47 tag."""
        root = self._document.root
        declared = root and (root.attr("lang") or root.attr("xml:lang"))
        names = chain(
            [declared, self._tag("content-language", "og:locale")], self._ld("inLanguage")
        )
        tags = (_LANGUAGE_TAG.fullmatch(name.strip()) for name in names if isinstance(name, str))
        return next((tag[0].replace("_", "-") for tag in tags if tag), None)

    def canonical_url(self, addresses: Addresses) -> str | None:
        """The address that the page names as its own."""
        url = addresses.resolve(self._tags.get("canonical") or self._tags.get("og:url") or "")
        return url if url and url.startswith(("http://", "https://")) else None

    @property
    def robots(self) -> str:
        """What the page asks of crawlers."""
        return self._tag("robots")

    def title(self, body: Element) -> str | None:
        """The page's own headline or title, without the name of its site."""
        headlines = map(_tidy, self._ld("headline"))
        titles = [self._tag("og:title", "twitter:title"), *headlines, self.window_title]
        return choose_title(body, titles, self._tag("og:site_name", "application-name"))

    @property
    def is_paid(self) -> bool:
        """Whether the page says that it is for subscribers."""
        is_free = map(str, self._ld("isAccessibleForFree"))
        return "false" in map(str.lower, is_free) or self._tag("article:content_tier") == "locked"

    def author(self, body: Element, classes: ClassIndex, opening: list[str]) -> str | None:
        """Who wrote it. `opening` is the text around the start of the content."""
        bylines = (_SPOKEN_BYLINE.match(line) for line in opening)
        candidates = chain(
            self._ld_authors(),
            (self._tag(key) for key in _AUTHOR_KEYS if key in self._tags),
            _marked_bylines(body, classes, self.properties),
            (byline[1] for byline in bylines if byline),
        )
        return next(filter(None, map(_name, candidates)), None)

    def published(self, body: Element, opening: list[str], url: str) -> datetime | None:
        """When it first appeared. `opening` is the text around the start of the content."""
        candidates = chain(
            self._ld("datePublished"),
            map(self._tags.get, _DATE_KEYS),
            self._ld("dateCreated"),
            _marked_dates(body, opening, self.properties),
            ("-".join(parts) for parts in _DATE_IN_URL.findall(url)),
            _written_dates(opening),
            [self._tags.get("article:modified_time")],
        )
        moments = (parse_date(value) for value in candidates if value)
        return next((each for each in moments if each and each.year >= _EARLIEST_YEAR), None)

    def _tag(self, *keys: str) -> str:
        for key in keys:
            if key in self._tags and (text := _tidy(self._tags[key])):
                return text
        return ""

    def _ld(self, key: str) -> list[object]:
        return [each[key] for each in self._subjects if key in each]

    def _ld_authors(self) -> Iterator[str]:
        by_id = {str(item.get("@id")): item for item in self.items if "name" in item}

        def name(author: Item | str) -> str:
            if isinstance(author, dict):
                return _tidy(
                    author.get("name") or by_id.get(str(author.get("@id", 0)), {}).get("name")
                )
            return _tidy(author)

        for authors in self._ld("author"):
            yield "; ".join(dict.fromkeys(filter(None, map(name, values(authors)))))


def _tidy(value: object) -> str:
    return (isinstance(value, str) and one_line(unescape(value[:_LONGEST_FIELD]))) or ""


def _marked_bylines(body: Element, classes: ClassIndex, properties: Properties) -> Iterator[str]:
    marked = classes.having(("author", "byline", " username ")) + by_tag(body, _BYLINE_LINKS)
    for names, elements in properties.items():
        marked += elements if "author" in names.split() else []
    for element in islice(in_page_order(body, marked), _CANDIDATES * 2):
        if not element.closest(_ELSEWHERE):
            inner = element.select_one("[itemprop=name], [class*=name i], [rel~=author]") or element
            yield _tidy(inner.attr("content"))
            lines = (_BYLINE_LEAD.sub("", _tidy(text) + " ") for text in inner.stripped_strings)
            yield _BYLINE_TAIL.sub("", next(filter(None, lines), ""))


def _name(text: str) -> str | None:
    name = _BYLINE_LEAD.sub("", text).strip(" ,:;–—-")
    is_short = all(len(part) <= _LONGEST_NAME for part in re.split("[;,]", name))
    return name if len(name) > 1 and is_short and not _NOT_A_NAME.search(name) else None


def _marked_dates(
    body: Element, opening: list[str], properties: Properties
) -> Iterator[str | None]:
    """Those that a tag marks. One in a line of `opening` goes first, and so does a dateline."""
    tagged = by_tag(body, "time") + by_tag(body, "abbr.published")
    tagged += properties.get("datePublished", ())
    marked = [
        (element, _tidy(element.text))
        for element in islice(in_page_order(body, tagged), _CANDIDATES)
        if not element.closest(_ELSEWHERE) and not _dates_another_page(element)
    ]
    marked.sort(key=lambda each: _is_other_date(each[0]))
    for element, text in marked:
        if element.attr("itemprop") in ("datePublished", "dateCreated"):
            yield from _stated(element, text)
    lines = {
        line: [each for each in marked if each[1] and each[1] in line] for line in opening if marked
    }
    # A short line with a tag is surely a dateline. A long one may be a sentence of the text.
    for line in sorted(lines, key=lambda each: not lines[each] or len(each) > _LONGEST_DATELINE):
        for element, text in lines[line]:
            yield from () if _is_other_date(element) else _stated(element, text)
        if not lines[line] and not _OTHER_DATE.search(line):
            yield from _written_dates([line])
    for element, text in marked:
        yield from _stated(element, text)


def _stated(time: Element, text: str) -> Iterator[str | None]:
    yield time.attr("datetime") or time.attr("content") or time.attr("title")
    yield from _written_dates([text])


def _is_other_date(time: Element) -> bool:
    label = time.previous_sibling.text[-_LONGEST_LABEL:] if time.previous_sibling else ""
    words = f"{label} {time.attr('class')} {time.attr('itemprop')}"
    return bool(_OTHER_DATE.search(words)) and "publish" not in words.lower()


def _dates_another_page(time: Element) -> bool:
    """Whether a date is in a sidebar, a teaser, or a link that says more than the date."""
    link = time.closest("a[href]")
    if link is not None and has_more_text(link, len(time.text) + _LONGEST_DATE_LABEL):
        return True
    cards = (each for each in islice(time.ancestors, _DEEPEST_IN_TEASER) if type(each) is Element)
    return time.closest("aside:not(article *, main *)") is not None or any(
        _is_teaser(card) and _is_teaser(other) and other.attr("class") == card.attr("class")
        for card in cards
        for other in filter(None, (element_before(card), element_after(card)))
    )


def _is_teaser(card: Element) -> bool:
    """Whether it is a date and a linked title. A post in a thread has more text than links."""
    time = card.find("time")
    if time is None or has_more_text(card, _LONGEST_TEASER) or card.find("h1"):
        return False
    titles = (link.text.strip() for link in card.iter_elements("a") if not link.find("time"))
    rest = sum(map(len, card.stripped_strings)) - len(time.text.strip())
    return any(" " in title and 2 * len(title) > rest for title in titles)


def _written_dates(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if _YEAR.search(line):
            found = dates(Element("p", children=[Text(line)]).html, DateExtraction(original=True))
            if found:
                yield found.date
