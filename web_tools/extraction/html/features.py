"""Describes an outline to the network: a tree of nodes, each with numbers and tokens.

Each block is a node, and so is each range of blocks that an element spans. The numbers are shares,
sizes and positions, which mean the same in any language.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from web_tools.extraction.html.metadata import Hints
from web_tools.extraction.html.outline import EMPHASIS, STRONG, Block, Outline, block_text

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

_KINDS = ("other", "upper", "digit", "space", "stop", "comma", "colon", "quote", "sign", "wide")
_PUNCTUATION = {
    "stop": ".!?…。！？।؟",
    "comma": ",;，、；،",
    "colon": ":：",
    "quote": '"“”„«»「」',
    "sign": "|/©®·•›→$€£¥%@#",
}
# A Chinese, Japanese or Korean character says about as much as this many letters.
_WIDE_CHARACTER = 3
_PROSE_SIZE = 80
_GRAM_SLOTS = 1 << 16
_LONGEST_TEXT = 3000
_LONGEST_LABEL = 300
_INLINE_LABELS = 3
_OPENING_WORDS = 4
_LABEL_WORD = re.compile(r"<\w+|[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\n")
_FOLDER = re.compile(r"(?:https?://[^/]*)?(?:/[a-z]{2}(?:-..)?(?=/))?(/[a-z]{1,15})/")
_TEXT_WORD = re.compile(r"/?[^\W\d]+|\d|[©?:|»@$€£]|\n")


@dataclass(frozen=True, slots=True)
class Tree:
    """The nodes' relations. A node with no such relative points to itself.

    Attributes:
        start, end: Each node's range of blocks.
        leaves: Each block's node.
        alike: The blocks, ordered so that those with the same markup stand together.
        alike_start, alike_end: Each block's group, as a range of `alike`.
        sizes: The amount of text in each block.
    """

    start: Indices
    end: Indices
    parent: Indices
    previous: Indices
    next: Indices
    root: Indices
    leaves: Indices
    alike: Indices
    alike_start: Indices
    alike_end: Indices
    sizes: Floats


@dataclass(frozen=True, slots=True)
class Features:
    """What the network reads.

    Attributes:
        numbers: A row for each node.
        labels: The tag, class and id words of each distinct markup, each closed by a newline;
            and last, the words that hint at the kind of page.
        label_of: Each node's markup, as an index into those.
        words: The opening words of each block, each closed by a newline.
    """

    tree: Tree
    numbers: Floats
    labels: list[str]
    label_of: Indices
    words: list[str]


def describe(outline: Outline, hints: Hints) -> Features:
    """The features of a page with at least one block."""
    blocks = outline.blocks
    texts = [block_text(block) for block in blocks]
    labels = _label_ranges(outline)
    start, end = np.array(list(labels), dtype=np.intp).T
    distinct: dict[str, int] = {}
    label_of = np.array([distinct.setdefault(label, len(distinct)) for label in labels.values()])
    sizes, shares = _measure(blocks, texts, hints)
    tree = _relate(start, end, label_of, sizes)
    openings = map(_opening, blocks, texts)
    return Features(
        tree=tree,
        numbers=_numbers(tree, shares, label_of),
        labels=" ".join(_LABEL_WORD.findall("\n".join([*distinct, hints.kind, ""])))
        .lower()
        .split(" "),
        label_of=label_of,
        words=_TEXT_WORD.findall("\n".join(openings).lower() + "\n"),
    )


def _opening(block: Block, text: str) -> str:
    """The block's first words, and the folder that it links to, such as `/tag` or `/products`."""
    href = block.runs[0][1].href if block.runs else None
    folder = _FOLDER.match(href) if href else None
    return " ".join(text[:40].split()[:_OPENING_WORDS]) + (folder[1] if folder else "")


def _label_ranges(outline: Outline) -> dict[tuple[int, int], str]:
    """The markup of each range, blocks first. Wrappers around the same blocks become one node."""
    labels = {
        (index, index + 1): "".join(map(_label, block.inline[-_INLINE_LABELS:]))
        for index, block in enumerate(outline.blocks)
    }
    for start, end, element in outline.ranges:
        labels[start, end] = labels.get((start, end), "") + _label(element)
    return labels


def _label(element: Element) -> str:
    attr = element.attr
    names = f"{attr('class', '')} {attr('id', '')} {attr('role', '')} {attr('itemprop', '')}"
    return f" <{element.tag} {names[:_LONGEST_LABEL]} {attr('data-testid', '')}".replace("\n", " ")


def _relate(start: Indices, end: Indices, label_of: Indices, sizes: Floats) -> Tree:
    nodes = np.arange(len(start))
    # In reading order, with the outer of two ranges first, a parent is the last range still open.
    order = np.lexsort((-end, start))
    parents, ends = nodes.tolist(), end.tolist()
    open_nodes = [int(order[0])]
    for node in order[1:].tolist():
        while ends[open_nodes[-1]] < ends[node]:
            open_nodes.pop()
        parents[node] = open_nodes[-1]
        open_nodes.append(node)
    parent = np.array(parents)

    siblings = order[1:][np.argsort(parent[order[1:]], kind="stable")]
    adjacent = parent[siblings[1:]] == parent[siblings[:-1]]
    left, right = siblings[:-1][adjacent], siblings[1:][adjacent]
    previous, following = nodes.copy(), nodes.copy()
    previous[right], following[left] = left, right

    leaves = nodes[: len(sizes)]
    markup = label_of[leaves] * len(nodes) + label_of[parent[leaves]]
    alike = np.argsort(markup, kind="stable")
    return Tree(
        start=start,
        end=end,
        parent=parent,
        previous=previous,
        next=following,
        root=np.full_like(nodes, order[0]),
        leaves=leaves,
        alike=alike,
        alike_start=np.searchsorted(markup[alike], markup),
        alike_end=np.searchsorted(markup[alike], markup, side="right"),
        sizes=sizes,
    )


# The columns of `_measure`'s shares that `_numbers` reads by name.
_LINKED, _IN_TITLE, _IS_H1, _IS_PROSE = range(4)


def _measure(blocks: list[Block], texts: list[str], hints: Hints) -> tuple[Floats, Floats]:
    """Each block's size, and a row of shares between 0 and 1."""
    heads = [text[:_LONGEST_TEXT] + " " for text in texts]
    counted = np.array([len(head) for head in heads])
    offsets = np.cumsum(counted) - counted
    codes = _code_points("".join(heads))
    kinds = _character_kinds().take(codes, mode="clip")
    slots = np.repeat(np.arange(len(texts)) * len(_KINDS), counted) + kinds
    kind_shares = np.bincount(slots, minlength=len(texts) * len(_KINDS)).reshape(len(texts), -1)
    kind_shares = kind_shares / counted[:, None]
    lengths = np.array([len(text) + 1 for text in texts])
    sizes = lengths * (1 + (_WIDE_CHARACTER - 1) * kind_shares[:, -1])

    styled = np.array([_styled_lengths(block) for block in blocks]) / lengths[:, None]
    styled = styled.clip(max=1)
    is_prose = sizes * (1 - styled[:, 0]) > _PROSE_SIZE
    short_grams, grams = _grams(codes)
    in_prose = np.repeat(is_prose, counted)
    uses_in_prose = np.bincount(grams[in_prose], minlength=_GRAM_SLOTS).take(grams) - in_prose

    def share(flags: NDArray[np.bool_]) -> NDArray[np.floating]:
        return np.asarray(np.add.reduceat(flags, offsets, dtype=np.int32) / counted)

    def shared_with(text: str, length: int) -> NDArray[np.floating]:
        present = np.zeros(_GRAM_SLOTS, dtype=bool)
        present[_grams(_code_points(text[:_LONGEST_TEXT] + " "))[length]] = True
        return share(present.take((short_grams, grams)[length]))

    uses, first_use = Counter(texts), dict(zip(texts[::-1], range(len(texts))[::-1], strict=True))
    headings = np.array([block.place.heading for block in blocks])
    last_kind = kinds[offsets + counted - 2]
    columns = [
        styled[:, 0],
        shared_with(hints.title, 0),
        headings == 1,
        is_prose,
        headings > 1,
        shared_with(hints.description, 1),
        shared_with(hints.summary, 1),
        np.minimum([block.pictures_before for block in blocks], 2),
        np.minimum([block.inputs_before for block in blocks], 2),
        share(uses_in_prose > 0),
        [uses[text] > 1 for text in texts],
        [first_use[text] < index for index, text in enumerate(texts)],
        [block.follows_break for block in blocks],
        [text.endswith(("...", "…", "…]", "...]")) for text in texts],
        *(last_kind == _KINDS.index(kind) for kind in ("stop", "colon", "quote", "digit")),
        *styled[:, 1:].T,
        *np.sqrt(kind_shares[:, 1:-1].T),
    ]
    # Words are spaced, and letters cased, in some scripts only: measure against the page's norm.
    for kind in ("upper", "space"):
        column = _KINDS.index(kind) - len(_KINDS) + 1
        columns[column] = columns[column] - np.dot(columns[column], sizes) / sizes.sum()
    return sizes.astype(np.float32), np.array(columns, dtype=np.float32).T


def _styled_lengths(block: Block) -> tuple[int, int, int, int, int]:
    """The characters in links, in links within the page, in absolute links, bold and italic."""
    linked = within = absolute = strong = emphasis = 0
    if block.whole is not None:
        linked = sum(len(link.text.strip()) for link in block.whole.iter_elements("a"))
    for text, (marks, href) in block.runs:
        if (marks or href is not None) and isinstance(text, str):
            length = len(text.strip()) + 1
            if href is not None:
                linked += length
                if href.startswith(("#", "javascript")):
                    within += length
                elif href.startswith("http"):
                    absolute += length
            if marks & STRONG:
                strong += length
            if marks & EMPHASIS:
                emphasis += length
    return linked, within, absolute, strong, emphasis


def _numbers(tree: Tree, shares: Floats, label_of: Indices) -> Floats:
    start, end, sizes = tree.start, tree.end, tree.sizes.astype(np.float64)
    plain = sizes * (1 - shares[:, _LINKED])
    prose = plain * shares[:, _IS_PROSE]
    totals = np.zeros((len(sizes) + 1, shares.shape[1] + 3))
    np.cumsum(np.column_stack([sizes, plain, prose, shares * sizes[:, None]]), 0, out=totals[1:])
    within = totals[end] - totals[start]
    size, count = within[:, 0], end - start
    amounts, page = within[:, :3], totals[-1, :3] + 1

    # The headline is the block that looks most like the title.
    likeness = shares[:, _IN_TITLE] * np.minimum(sizes, 40) / 40 * (1 - shares[:, _LINKED] / 2)
    headline = int(np.argmax(likeness + shares[:, _IS_H1] / 2))
    nodes = np.arange(len(start))
    prose_since_headline = totals[start, 2] - totals[headline, 2]
    # Readability's idea: the body is the element whose own children hold the most prose.
    held = np.bincount(tree.parent[tree.leaves], weights=prose, minlength=len(nodes))
    columns = [
        np.log(size) / 3 - 1.5,
        np.log(size / count) / 2 - 2,
        np.log(count) / 2,
        np.log1p(within[:, 2]) / 5,
        np.log1p(page[2]) / 2 - 4 + 0 * size,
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


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), dtype=np.uint32)


def _grams(codes: NDArray[np.uint32]) -> tuple[Indices, Indices]:
    """Hashes of the four and of the eight characters that end at each position, blind to case."""
    hashes, found = codes | 32, []
    for distance, factor in ((1, 8191), (2, 524287), (4, 2147483629)):
        hashes[distance:] += hashes[:-distance] * np.uint32(factor)
        found.append(hashes * np.uint32(2654435761) >> 16)
    return found[1].astype(np.intp), found[2].astype(np.intp)


@cache
def _character_kinds() -> NDArray[np.uint8]:
    """The index in `_KINDS` of each character of the Basic Multilingual Plane."""
    kinds = np.zeros(0x10000, dtype=np.uint8)
    kinds[0x3040:0xA000] = kinds[0xAC00:0xD7A4] = _KINDS.index("wide")
    by_category = {"Lu": "upper", "Nd": "digit", "Zs": "space"}
    for code in range(0x700):
        kinds[code] = _KINDS.index(by_category.get(unicodedata.category(chr(code)), "other"))
    for kind, characters in _PUNCTUATION.items():
        kinds[list(map(ord, characters))] = _KINDS.index(kind)
    return kinds
