"""Describes an outline to the network: a tree of nodes, each with numbers and tokens."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from turbohtml import Element

from web_tools.extraction.html.choose.measures import Measures, first_places, measure
from web_tools.extraction.html.choose.tokens import Tokens, tokenise
from web_tools.extraction.html.choose.tree import Floats, Indices, Tree, relate
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import HEADINGS, Outline

_HEADLINE_LIKENESS = 0.5
_USUAL_LOGS = np.array([[1.8], [1.6], [0], [0.6], [3.2], [0], [0]], dtype=np.float32)
_TAG_OF_ROLE = {
    "alertdialog": "dialog",
    "article": "article",
    "banner": "header",
    "complementary": "aside",
    "contentinfo": "footer",
    "dialog": "dialog",
    "main": "main",
    "navigation": "nav",
}
_NAMED_BY_SUBJECT = frozenset({*HEADINGS, "dt"})
_ARTICLE = re.compile("[Aa]rticle|BlogPosting")
_THREAD = re.compile(r"DiscussionForumPosting|QAPage|\bcomments\b(?= |$)|\b[Ff]orums?\b|\br/\w")


@dataclass(slots=True)
class Features:
    """What the network reads.

    Attributes:
        numbers: A row for each node.
        node_sizes, node_links: The text in each node, and the share of it that is in links.
        labels: The tag, class and id words of each distinct markup;
            and last, the words that hint at the kind of page.
        label_of: Each node's markup, as an index into those.
        headline: The block that is the page's title, if any looks it.
        declares_article, declares_thread: What the head says that the page is.
    """

    tree: Tree
    numbers: Floats
    node_sizes: Floats
    node_links: Floats
    labels: Tokens
    label_of: Indices
    measures: Measures
    headline: int | None
    declares_article: bool
    declares_thread: bool
    has_description: bool


def describe(outline: Outline, hints: Hints) -> Features:
    """The features of a page with at least one block."""
    spans, parents, labels, looks = _read_markup(outline)
    measures = measure(outline.blocks, hints)
    parent = np.fromiter(parents, np.intp, len(parents)) + len(parents)
    tree = relate(spans, parent, first_places(looks), measures.sizes)
    distinct = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    label_of = np.fromiter(map(distinct.get, labels), np.intp, len(labels))
    headline = int(measures.headline_likeness.argmax())
    numbers, sizes, linked = _numbers(tree, measures, label_of, headline)
    return Features(
        tree=tree,
        numbers=numbers,
        node_sizes=sizes,
        node_links=linked,
        labels=tokenise([*distinct, hints.kind]),
        label_of=label_of,
        measures=measures,
        headline=headline if measures.headline_likeness[headline] >= _HEADLINE_LIKENESS else None,
        has_description=bool(hints.description),
        declares_article=_ARTICLE.search(hints.kind) is not None,
        declares_thread=_THREAD.search(f"{hints.kind} {hints.title}") is not None,
    )


def _read_markup(outline: Outline) -> tuple[list[int], list[int], list[str], list[tuple[str, str]]]:
    """The bounds of each span of several blocks, each node's parent and markup, each block's look.

    Wrappers around the same blocks become one node. Parents count back from the last node.
    """
    count = len(outline.blocks)
    labels, tags, classes, holders = [""] * count, [""] * count, [""] * count, [-1] * count
    for at, block in enumerate(outline.blocks):
        for element in block.inline:
            labels[at] += f" <<{element.tag} {element.attr('class') or ''}"
    spans: list[int] = []
    outer: list[int] = []
    span_labels: list[str] = []
    first = last = 0
    for start, end, element in reversed(outline.ranges):
        tag, names = element.tag, element.attr("class") or ""
        if element.matches("[id], [role], [itemprop], [data-testid]"):
            label = _full_label(element, tag, names)
        else:
            label = f" <<{tag} {names}"
        if end - start == 1:
            labels[start] += label
            tags[start] = tag
            if names:
                classes[start] = names
            continue
        if names:
            classes[start:end] = [names] * (end - start)
        if start == first and end == last:
            span_labels[-1] += label
        else:
            first, last = start, end
            spans += end, start
            span_labels.append(label)
            outer.append(holders[start])
            holders[start:end] = [-len(outer)] * (end - start)
    looks = list(zip(tags, classes, strict=True))
    return spans[::-1], holders + outer[::-1], labels + span_labels[::-1], looks


def _full_label(element: Element, tag: str, names: str) -> str:
    attr = element.attr
    # The id of a heading, or a dotted name in an API, is its subject, such as sharing or cookies.
    if tag not in _NAMED_BY_SUBJECT and (name := attr("id")) and "." not in name:
        names = f"{names} {name.rstrip('0123456789')}"
    if role := attr("role"):
        tag, names = _TAG_OF_ROLE.get(role, tag), f"{names} {role}"
    if name := attr("itemprop") or attr("data-testid"):
        names = f"{names} {name}"
    return f" <<{tag} {names}"


def _numbers(
    tree: Tree, measures: Measures, label_of: Indices, headline: int
) -> tuple[Floats, Floats, Floats]:
    """For each node: its size, its place in the page, and its blocks' shares, averaged by size.

    Also returns its size and its share of links apart.
    """
    start, end, sizes, parent = tree.start, tree.end, tree.sizes, tree.parent
    blocks, nodes = len(sizes), np.arange(len(start))
    plain = sizes - sizes * measures.linked
    prose = plain * measures.is_prose
    # Running totals of all text, unlinked text and prose, then of the shares.
    totals = np.zeros((len(measures.shares) + 3, blocks + 1))
    totals[:3, 1:], totals[3:, 1:] = (sizes, plain, prose), measures.shares * sizes
    np.add.accumulate(totals, 1, out=totals)
    before = totals.take(start, 1)
    within = (totals.take(end, 1) - before).astype(np.float32)
    before = before[:3].astype(np.float32)
    size, count, page = within[0], end - start, within[:3, -1:] + 1

    children, alike = np.bincount(parent, minlength=len(nodes)), np.bincount(label_of)[label_of]
    amounts = [size, size / count, count, within[2] + 1, page[2].repeat(len(nodes)), children + 1]
    offsets = [start - headline, (before[2] - before[2, headline]) / 200]
    # Readability's idea: the body is the element whose own children hold the most prose.
    held = np.bincount(parent[:blocks], prose, len(nodes))
    is_before = end <= headline
    places = [
        start / blocks,
        size / size[parent],
        held / (held[held.argmax()] + 1),
        count == 1,
        tree.previous == nodes,
        tree.next == nodes,
        label_of[tree.previous] == label_of,
        label_of[tree.next] == label_of,
        is_before,
        (start <= headline) ^ is_before,
    ]
    # The constants only bring each row near the range from -1 to 1.
    rows: list[Any] = [
        np.log(np.array([*amounts, alike], dtype=np.float32)) / 2.5 - _USUAL_LOGS,
        np.arcsinh(np.array(offsets, dtype=np.float32)) / 3.5,
        np.array(places, dtype=np.float32),
        within[:3] / page,
        before / page,
        within[3:] / size,
    ]
    return np.concatenate(rows).T, size, rows[-1][0]
