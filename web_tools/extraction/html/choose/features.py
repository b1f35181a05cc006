"""Describes an outline to the network: a tree of nodes, each with numbers and tokens."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from turbohtml import Element

from web_tools.extraction.html.choose.measures import Measures, measure, numbered
from web_tools.extraction.html.choose.tokens import Tokens, tokenise
from web_tools.extraction.html.choose.tree import Floats, Indices, Tree, relate
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import HEADINGS, Outline

_HEADLINE_LIKENESS = 0.5
_INLINE_LABELS = 2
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


@dataclass(frozen=True, slots=True)
class Features:
    """What the network reads.

    Attributes:
        numbers: A row for each node.
        labels: The tag, class and id words of each distinct markup;
            and last, the words that hint at the kind of page.
        label_of: Each node's markup, as an index into those.
        headline: The block that is the page's title, if any looks it.
        declares_article, declares_thread: What the head says that the page is.
    """

    tree: Tree
    numbers: Floats
    labels: Tokens
    label_of: Indices
    measures: Measures
    headline: int | None
    declares_article: bool
    declares_thread: bool
    has_description: bool


def describe(outline: Outline, hints: Hints) -> Features:
    """The features of a page with at least one block."""
    spans, labels, looks = _read_markup(outline)
    distinct, label_of = numbered(labels)
    measures = measure(outline.blocks, hints)
    tree = relate(spans, numbered(looks)[1], measures.sizes)
    headline = int(measures.headline_likeness.argmax())
    return Features(
        tree=tree,
        numbers=_numbers(tree, measures, label_of, headline),
        labels=tokenise([*distinct, hints.kind]),
        label_of=label_of,
        measures=measures,
        headline=headline if measures.headline_likeness[headline] >= _HEADLINE_LIKENESS else None,
        has_description=bool(hints.description),
        declares_article=_ARTICLE.search(hints.kind) is not None,
        declares_thread=_THREAD.search(f"{hints.kind} {hints.title}") is not None,
    )


def _read_markup(outline: Outline) -> tuple[list[tuple[int, int]], list[str], list[str]]:
    """The spans of several blocks, the markup of each block and span, and each block's look.

    Wrappers around the same blocks become one node.
    """
    count = len(outline.blocks)
    labels, tags, classes = [""] * count, [""] * count, [""] * count
    for at, block in enumerate(outline.blocks):
        if block.inline:
            for element in block.inline[-_INLINE_LABELS:]:
                labels[at] += f" <<{element.tag} {element.attr('class', '')}"
    spans: list[tuple[int, int]] = []
    span_labels: list[str] = []
    span = None
    for start, end, element in reversed(outline.ranges):
        tag, names = element.tag, element.attr("class")
        # Most elements have a class and nothing else.
        if len(element.attrs) > (names is not None):
            label = _full_label(element, tag, names or "")
        else:
            label = f" <<{tag} {names or ''}"
        if end - start == 1:
            labels[start] += label
            tags[start] = tag
            if names:
                classes[start] = names
            continue
        if names:
            classes[start:end] = [names] * (end - start)
        if span == (start, end):
            span_labels[-1] += label
        else:
            spans.append(span := (start, end))
            span_labels.append(label)
    return spans[::-1], labels + span_labels[::-1], list(map(str.__add__, tags, classes))


def _full_label(element: Element, tag: str, classes: str) -> str:
    attr = element.attr
    name, role = attr("id") or "", attr("role") or ""
    # The id of a heading, or a dotted name in an API, is its subject, such as sharing or cookies.
    name = "" if tag in _NAMED_BY_SUBJECT or "." in name else name.rstrip("0123456789")
    words = f" {name} {role} {attr('itemprop') or attr('data-testid') or ''}"
    return f" <<{_TAG_OF_ROLE.get(role, tag)} {classes}{words.rstrip()}"


def _numbers(tree: Tree, measures: Measures, label_of: Indices, headline: int) -> Floats:
    """For each node: its size, its place in the page, and its blocks' shares, averaged by size."""
    start, end, sizes, parent = tree.start, tree.end, tree.sizes, tree.parent
    blocks, nodes = len(sizes), np.arange(len(start))
    plain = sizes * (1 - measures.linked)
    prose = plain * measures.is_prose
    # Running totals of all text, unlinked text and prose, then of the shares.
    totals = np.zeros((len(measures.shares) + 3, blocks + 1))
    totals[:3, 1:], totals[3:, 1:] = (sizes, plain, prose), measures.shares * sizes
    np.add.accumulate(totals, 1, out=totals)
    before = totals.take(start, 1)
    within = totals.take(end, 1) - before
    size, count, page = within[0], end - start, totals[:3, -1:] + 1

    children, alike = np.bincount(parent, minlength=len(nodes)), np.bincount(label_of)[label_of]
    amounts = [size, size / count, count, within[2] + 1, page[2].repeat(len(nodes)), children + 1]
    # Readability's idea: the body is the element whose own children hold the most prose.
    held = np.bincount(parent[:blocks], prose, len(nodes))
    # The constants only bring each row near the range from -1 to 1.
    rows: list[Any] = [
        np.log([*amounts, alike], dtype=np.float32) / 2.5 - _USUAL_LOGS,
        np.arcsinh([start - headline, (before[2] - totals[2, headline]) / 200]) / 3.5,
        [start / blocks, size / size[parent], held / (held.max() + 1)],
        [
            count == 1,
            tree.previous == nodes,
            tree.next == nodes,
            label_of[tree.previous] == label_of,
            label_of[tree.next] == label_of,
            end <= headline,
            (start <= headline) & (headline < end),
        ],
        within[:3] / page,
        before[:3] / page,
        within[3:] / size,
    ]
    return np.concatenate(rows, dtype=np.float32).T
