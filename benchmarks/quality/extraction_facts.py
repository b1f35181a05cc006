"""Counts what word F1 barely sees: a lost table row, price, link or standfirst."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from turbohtml import Element, Text, parse

from benchmarks.extraction_peers import Result
from benchmarks.manuals import true_content
from benchmarks.quality.extraction_measures import letters, rendered, words

_SENTENCES = ("p", "li")
_BLOCKS = (*_SENTENCES, "tr", "pre", "dt")
_SHORTEST_SENTENCE = 8
_FEWEST_CONTENTS_LINKS = 5
_TITLE_SEPARATOR = re.compile(r"\s[-|–—]\s|:\s")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Share(NamedTuple):
    """So many of so many."""

    part: int
    whole: int

    def __str__(self) -> str:
        return f"{self.part:,} of {self.whole:,} ({self.part / max(self.whole, 1):.1%})"


def share(flags: list[bool]) -> Share:
    """How many of `flags` are set."""
    return Share(sum(flags), len(flags))


class Audit(NamedTuple):
    """One page of a manual against its true content.

    Attributes:
        lost, lost_links: The blocks that are absent; those that are mostly links stand apart.
        leaked: Our words that are nowhere in the true content.
        links: On a contents page, whether each of its links was kept.
        names: The parts of its `title`, and its `h1`s.
    """

    lost: list[str]
    lost_links: list[str]
    leaked: Share
    links: list[bool]
    title: str | None
    names: set[str]


def audit(page: dict, result: Result) -> Audit | None:
    """Compare `result` with the page's true content, unless it has none."""
    document = parse(page["html"])
    names = {h1.text for h1 in document.iter_elements("h1")}
    for title in document.select("head > title"):
        names.update([title.text, *_TITLE_SEPARATOR.split(title.text)])
    content = true_content(document, page["manual"])
    text = " ".join(each.text for each in content)
    if not letters(text):
        return None
    ours = rendered(result.markdown)
    shown, lost = letters(ours.text), {False: [], True: []}
    for block in (block for each in content for block in each.iter_elements(_BLOCKS)):
        if absent := [part for part in _parts(block) if letters(part) not in shown]:
            lost[_is_mostly_links([block])] += absent
    # Whether touching elements make one word or two is up to a style sheet, so both count.
    known = set(words(" ".join([text, *(s for each in content for s in each.stripped_strings)])))
    links = set().union(*(_addresses(each, page["url"]) for each in content))
    is_contents = len(links) >= _FEWEST_CONTENTS_LINKS and _is_mostly_links(content)
    kept = _addresses(ours, page["url"]) if is_contents else set()
    return Audit(
        lost=lost[False],
        lost_links=lost[True],
        leaked=share([word not in known for word in words(ours.text)]),
        links=[link in kept for link in links if is_contents],
        title=result.title,
        names=set(map(letters, names)),
    )


def _parts(block: Element) -> list[str]:
    """The texts of `block` that must each come through in one piece."""
    parts = [""]
    stack = [iter(block)]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif isinstance(node, Text):
            parts[-1] += node.data
        elif isinstance(node, Element) and node.tag in _BLOCKS:
            parts.append("")
        elif isinstance(node, Element):
            stack.append(iter(node))
    table = block.closest("table") if block.tag == "tr" else None
    if table and table.select_one("[rowspan], th[colspan]"):
        # Markdown has no spans, so copies of a spanning cell may come between a row's own.
        parts = [part for cell in block.select(":scope > td, :scope > th") for part in _parts(cell)]
    shortest = _SHORTEST_SENTENCE if block.tag in _SENTENCES else 1
    return [part for part in parts if len(part.split()) >= shortest]


def _is_mostly_links(elements: list[Element]) -> bool:
    linked = sum(len(letters(link.text)) for each in elements for link in each.select("a[href]"))
    return 2 * linked > sum(len(letters(each.text)) for each in elements)


def _addresses(element: Element, url: str) -> set[str]:
    """Where the links with text lead, bar those within the page."""
    hrefs = (link.attr("href") for link in element.select("a[href]") if letters(link.text))
    found = (unquote(urljoin(url, href.strip())) for href in hrefs)
    return {each for each in found if each.startswith("http") and each.partition("#")[0] != url}


def manual_scores(audits: list[Audit]) -> dict[str, Share]:
    """The figures of one manual. Its name is what most of its pages' titles or `h1`s share."""
    uses = Counter(name for each in audits for name in each.names)
    site = {name for name, count in uses.items() if name and 2 * count > len(audits)}
    return {
        "lose a block": share([bool(each.lost) for each in audits]),
        "lose a block of links": share([bool(each.lost_links) for each in audits]),
        "leak": total([each.leaked for each in audits]),
        "titled with the site's name": share([letters(a.title or "") in site for a in audits]),
        "links kept on contents pages": share([kept for each in audits for kept in each.links]),
    }


def total(shares: list[Share]) -> Share:
    """Several shares as one."""
    return Share(sum(each.part for each in shares), sum(each.whole for each in shares))


def shop_scores(pages: list[dict], results: list[Result]) -> dict[str, Share]:
    """Whether product pages show a price of their JSON-LD, and threads and shops the next page."""
    prices, continuations = [], []
    for page, result in zip(pages, results, strict=True):
        if page["kind"] not in ("product", "forum", "collection", "listing"):
            continue
        document = parse(page["html"])
        scripts = document.select("script[type='application/ld+json']")
        stated = {price for script in scripts for price in _prices(script.text)}
        if page["kind"] == "product" and stated:
            shown = map(_amount, _NUMBER.findall(rendered(result.markdown).text))
            prices.append(not stated.isdisjoint(shown))
        if link := document.select_one("link[rel~=next][href], a[rel~=next][href]"):
            address = urljoin(document.base_url(page["url"] or ""), link.attr("href").strip())
            continuations.append(unquote(address) in unquote(result.markdown))
    return {"JSON-LD price shown": share(prices), "rel=next kept": share(continuations)}


def _prices(script: str) -> Iterator[float]:
    items: list[dict] = []
    with suppress(ValueError):
        json.loads(script, strict=False, object_hook=items.append)
    for item in items:
        for key in ("price", "lowPrice"):
            yield from filter(None, map(_amount, _NUMBER.findall(str(item.get(key)))[:1]))


def _amount(number: str) -> float:
    """The value of `1,299.50` or `1.299,50`. A mark before three digits parts thousands."""
    *groups, last = re.split("[.,]", number)
    is_whole = not groups or len(last) == 3
    return float("".join(groups) + ("" if is_whole else ".") + last)


def standfirsts(pages: list[dict], texts: list[str]) -> Share:
    """The stories that keep the first paragraph of their truth: the standfirst, if there is one."""
    firsts = (letters(page["text"].strip().partition("\n")[0]) for page in pages)
    return share([first in letters(text) for first, text in zip(firsts, texts, strict=True)])
