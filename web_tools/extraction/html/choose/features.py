"""Describes an outline to the network: a tree of nodes, each with numbers and tokens."""

import re
from dataclasses import dataclass
from itertools import chain

import numpy as np
from turbohtml import Element

from web_tools.extraction.html.choose.measures import Measures, measure
from web_tools.extraction.html.choose.tokens import Tokens, tokenise
from web_tools.extraction.html.choose.tree import Floats, Indices, Tree, relate
from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import Outline, TextBlock, block_text

_HEADLINE_LIKENESS = 0.5
_SHORTEST_LABEL = 3
_INLINE_LABELS = 3
_OPENING_LENGTH = 28
_TAG_OF_ROLE: dict[str | None, str] = {
    "alertdialog": "dialog",
    "article": "article",
    "banner": "header",
    "complementary": "aside",
    "contentinfo": "footer",
    "dialog": "dialog",
    "main": "main",
    "navigation": "nav",
}
_ARTICLE = re.compile("[Aa]rticle|BlogPosting")
_THREAD = re.compile(r"DiscussionForumPosting|QAPage|\bcomments\b(?= |$)|\b[Ff]orums?\b|\br/\w")
_FOLDER = re.compile(r"(?:https?://[^/]*)?(?:/[a-z]{2}(?:-..)?(?=/))?(/[a-z]{1,15})/")


@dataclass(frozen=True, slots=True)
class Features:
    """What the network reads.

    Attributes:
        numbers: A row for each node.
        labels: The tag, class and id words of each distinct markup;
            and last, the words that hint at the kind of page.
        label_of: Each node's markup, as an index into those.
        words: The opening words of each block.
        headline: The block that is the page's title, if any looks it.
        declares_article, declares_thread: What the head says that the page is.
    """

    tree: Tree
    numbers: Floats
    labels: Tokens
    label_of: Indices
    words: Tokens
    measures: Measures
    headline: int | None
    declares_article: bool
    declares_thread: bool
    has_description: bool


def describe(outline: Outline, hints: Hints) -> Features:
    """The features of a page with at least one block."""
    blocks = outline.blocks
    texts = [block_text(block) for block in blocks]
    labels = _label_ranges(outline)
    start, end = np.fromiter(chain.from_iterable(labels), np.intp).reshape(-1, 2).T.copy()
    distinct: dict[str, int] = {}
    label_of = np.array([distinct.setdefault(label, len(distinct)) for label in labels.values()])
    measures = measure(blocks, texts, hints)
    tree = relate(start, end, _looks(outline), measures.sizes)
    headline = int(measures.headline_likeness.argmax())
    return Features(
        tree=tree,
        numbers=_numbers(tree, measures, label_of, headline),
        labels=tokenise([*distinct, hints.kind], shortest=_SHORTEST_LABEL),
        label_of=label_of,
        words=tokenise(map(_opening, blocks, texts), shortest=1),
        measures=measures,
        headline=headline if measures.headline_likeness[headline] >= _HEADLINE_LIKENESS else None,
        has_description=bool(hints.description),
        declares_article=_ARTICLE.search(hints.kind) is not None,
        declares_thread=_THREAD.search(f"{hints.kind} {hints.title}") is not None,
    )


def _opening(block: TextBlock, text: str) -> str:
    """The block's first words, and the folder that it links to, such as `/tag` or `/products`."""
    href = block.runs[0][1].href if block.runs else None
    folder = _FOLDER.match(href) if href else None
    return f"{text[:_OPENING_LENGTH]} {folder[1]}" if folder else text[:_OPENING_LENGTH]


def _label_ranges(outline: Outline) -> dict[tuple[int, int], str]:
    """The markup of each range, blocks first. Wrappers around the same blocks become one node."""
    labels = {
        (index, index + 1): "".join(map(_label, inline[-_INLINE_LABELS:])) if inline else ""
        for index, inline in enumerate([block.inline for block in outline.blocks])
    }
    for start, end, element in outline.ranges:
        span = start, end
        labels[span] = labels.get(span, "") + _label(element)
    return labels


def _label(element: Element) -> str:
    count, attr = len(element.attrs), element.attr
    if not count:
        return f" <<{element.tag}"
    if count == 1 and (classes := attr("class")):  # Most elements, at a third of the cost.
        return f" <<{element.tag} {classes}"
    role = attr("role", "")
    words = f"{attr('id', '')} {role} {attr('itemprop', '')} {attr('data-testid', '')}".strip()
    return f" <<{_TAG_OF_ROLE.get(role) or element.tag} {attr('class', '')} {words}".rstrip()


def _looks(outline: Outline) -> Indices:
    """For each block, a number that stands for its tag and the nearest class around it."""
    tags, classes = [""] * len(outline.blocks), [""] * len(outline.blocks)
    for start, end, element in reversed(outline.ranges):
        if end - start == 1:
            tags[start] = element.tag
        if names := element.attr("class"):
            classes[start:end] = [names] * (end - start)
    seen: dict[tuple[str, str], int] = {}
    return np.array([seen.setdefault(look, len(seen)) for look in zip(tags, classes, strict=True)])


def _numbers(tree: Tree, measures: Measures, label_of: Indices, headline: int) -> Floats:
    """For each node: its size, its place in the page, and its blocks' shares, averaged by size."""
    shares = measures.shares
    start, end, sizes = tree.start, tree.end, tree.sizes.astype(np.float64)
    plain = sizes * (1 - measures.linked)
    prose = plain * measures.is_prose
    # Running totals of all text, unlinked text and prose, then of the shares.
    totals = np.zeros((len(sizes) + 1, shares.shape[1] + 3))
    np.cumsum(np.column_stack([sizes, plain, prose, shares * sizes[:, None]]), 0, out=totals[1:])
    within = totals[end] - totals[start]
    size, count = within[:, 0], end - start
    amounts, page = within[:, :3], totals[-1, :3] + 1

    nodes = np.arange(len(start))
    prose_since_headline = totals[start, 2] - totals[headline, 2]
    # Readability's idea: the body is the element whose own children hold the most prose.
    held = np.bincount(tree.parent[: len(sizes)], weights=prose, minlength=len(nodes))
    # The constants only bring each column near the range from -1 to 1.
    columns = [
        np.log(size) / 3 - 1.5,
        np.log(size / count) / 2 - 2,
        np.log(count) / 2,
        np.log1p(within[:, 2]) / 5,
        np.full_like(size, np.log1p(page[2]) / 2 - 4),
        np.log(np.bincount(tree.parent, minlength=len(nodes)) + 1) / 2,
        np.log(np.bincount(label_of)[label_of]) / 2,
        count == 1,
        start / len(sizes),
        size / size[tree.parent],
        held / (held.max() + 1),
        tree.previous == nodes,
        tree.next == nodes,
        label_of[tree.previous] == label_of,
        label_of[tree.next] == label_of,
        end <= headline,
        (start <= headline) & (headline < end),
        np.arcsinh(start - headline) / 4,
        np.arcsinh(prose_since_headline / 200) / 3,
        *(amounts / page).T,
        *(totals[start, :3] / page).T,
        *((page - totals[end, :3]) / page).T,
        *(within[:, 3:] / size[:, None]).T,
    ]
    return np.array(columns, dtype=np.float32).T
