"""One walk that cuts a tree into blocks of text: the unit that is chosen, and then written."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from web_tools.extraction.html import joins
from web_tools.extraction.html.elements import collapse
from web_tools.extraction.html.menus import LINK_LISTS, PANELS, is_menu
from web_tools.extraction.html.tables import holds_data
from web_tools.net.links import MAX_MODEL_URL_LENGTH

STRONG, EMPHASIS, STRIKE, CODE, SUPER, SUB, TEX, IMAGE = (1 << bit for bit in range(8))

HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = frozenset({"ul", "ol", "menu", "dir"})
LABEL = "panel-label"
"""The tag of a line that names its parent element, and is kept with it."""
_TERMS = frozenset({"dt", LABEL})
_NESTING = LISTS | {"li", "blockquote"}
_DEEPEST_NEST = 24
LISTINGS = frozenset({"pre", "xmp"})
_MENUS = LINK_LISTS | PANELS
_MAY_STAY_WHOLE = LISTINGS | _MENUS | {"table"}
_DEEPEST_MENU, _DEEPEST_PANEL = 4, 6
_MOST_SYNONYMS = 12
_MOST_TARGETS = 50
_CENTS = re.compile(r"[.,]?\d\d(?!\d)")
_BLOCK_TAGS = frozenset(
    """address article aside body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hgroup hr legend main nav noscript p pre search section summary table
    tbody td tfoot th thead tr xmp""".split()  # noqa: SIM905
).union(HEADINGS, _NESTING, _TERMS)
_MARKS = {
    **dict.fromkeys(("b", "strong"), STRONG),
    **dict.fromkeys(("i", "em"), EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    "sup": SUPER,
    "sub": SUB,
    "math": TEX,
}
_INHERITED = frozenset({"a", *_MARKS, *HEADINGS, *_NESTING, *_TERMS})
_VOID = frozenset({"br", "img", "input"})


class Style(NamedTuple):
    """What a stretch of text inherits from the inline elements around it."""

    marks: int = 0
    href: str | None = None


class Place(NamedTuple):
    """What a block inherits: its heading level, and its lists and quotes, outermost first.

    `is_term` is set for a term that is being defined, and for a tab's label.
    """

    heading: int = 0
    nest: tuple[Element, ...] = ()
    is_term: bool = False


TextRun = tuple[str | Element, Style]
"""A stretch of text, or an image."""

BlockRange = tuple[int, int, Element]
"""An element, with the index of its first block and the index past its last."""


@dataclass(slots=True)
class TextBlock:
    """A line or a paragraph; or, where `whole` is set, a listing, a data table or a menu.

    `targets` are the elements with an id that begin in it or just before it.
    """

    runs: list[TextRun]
    place: Place
    inline: list[Element]
    follows_break: bool = False
    pictures_before: int = 0
    whole: Element | None = None
    targets: Sequence[Element] = ()
    parent: Element | None = None
    _text: str | None = field(default=None, init=False)

    @property
    def is_menu(self) -> bool:
        """Whether the block is a list of links, which `walk` can cut up further."""
        return self.whole is not None and self.whole.tag in _MENUS


@dataclass(slots=True)
class Outline:
    """A tree's blocks in reading order, and each element's range of them, innermost first."""

    blocks: list[TextBlock] = field(default_factory=list)
    ranges: list[BlockRange] = field(default_factory=list)

    def only(self, kept: Sequence[bool]) -> "Outline":
        """The outline of the `kept` blocks alone."""
        moved = [0, *accumulate(map(int, kept))]
        ranges = [(moved[start], moved[end], element) for start, end, element in self.ranges]
        return Outline(list(compress(self.blocks, kept)), [r for r in ranges if r[0] < r[1]])


_TOP = Place()
_new = tuple.__new__  # A named tuple's own constructor takes three times as long.


def outline(root: Element, *, images: bool = False) -> Outline:
    """Cut `root` into blocks."""
    ranges: list[BlockRange] = []
    return Outline(list(walk(root, images=images, add_range=ranges.append)), ranges)


def walk(
    root: Element,
    *,
    images: bool = False,
    flat: bool = False,
    place: Place = _TOP,
    add_range: Callable[[BlockRange], None] = lambda _: None,
) -> Iterator[TextBlock]:
    """The blocks of `root`, which lies at `place`. With `flat`, no element is kept whole."""
    runs: list[TextRun] = []
    inline: list[Element] = []
    targets: tuple[Element, ...] = ()
    style = Style()
    follows_break = False
    # The outermost elements that have ended, and begun, since the last text.
    closed: Element | None = None
    opened: Element | None = None
    pictures = count = 0
    # The walk is the hot loop of extraction, and an explicit stack takes any depth.
    stack: list[tuple[Element, Iterator[Node], int, bool, Style, Place]] = []
    children: Iterator[Node] = iter((root,))

    def end_block() -> TextBlock:
        nonlocal runs, inline, pictures, targets, count
        parent = stack[-1][0] if stack else None
        block = TextBlock(runs, place, inline, follows_break, pictures, None, targets, parent)
        runs, inline, pictures, targets, count = [], [], 0, (), count + 1
        return block

    while True:
        for node in children:
            if type(node) is Text:
                text = node.data
                if not runs:
                    if text and not text.isspace():
                        runs.append((text, style))
                elif (closed is None and opened is None) or text[:1] in " \n":
                    runs.append((text, style))
                else:
                    _join(runs, text, style, closed, opened)
                closed = opened = None
                continue
            if type(node) is not Element:
                continue
            tag = node.tag
            if tag in _VOID:
                if tag == "br":
                    ends_line = bool(runs)
                    if ends_line:
                        yield end_block()
                    follows_break = ends_line
                elif tag == "img":
                    pictures += 1
                    if images:
                        runs.append((node, Style(IMAGE, style.href)))
                continue
            is_block = tag in _BLOCK_TAGS
            if is_block:
                if runs:
                    yield end_block()
                follows_break = False
            if node.attr("id") or (tag == "a" and node.attr("name")):
                targets = (*targets[-_MOST_TARGETS:], node)
            if tag in _MAY_STAY_WHOLE and not flat and _stays_whole(node, tag, place, len(stack)):
                if next(node.stripped_strings, None):
                    count += 1
                    add_range((count - 1, count, node))
                    yield TextBlock([], place, [], whole=node, targets=targets, parent=node)
                    targets = ()
                continue
            if not len(node):
                closed, opened = node, None
                if runs:
                    inline.append(node)
                continue
            stack.append((node, children, count, is_block, style, place))
            children = iter(node)
            if opened is None:
                opened = node
            if tag not in _INHERITED:
                break
            if tag == "a":
                # Longer ones are not written, and the parser may repeat one in every block.
                href = node.attr("href")
                style = _new(Style, (style.marks, href and href[: MAX_MODEL_URL_LENGTH + 1]))
            elif tag in _MARKS:
                style = _new(Style, (style.marks | _MARKS[tag], style.href))
            elif tag in HEADINGS:
                place = Place(HEADINGS[tag], place.nest)
            elif tag in _NESTING and len(place.nest) < _DEEPEST_NEST:
                place = _new(Place, (place.heading, (*place.nest, node), False))
            elif tag in _TERMS and _is_defined(node):
                place = Place(place.heading, place.nest, is_term=True)
            break
        else:
            if not stack:
                break
            element, children, start, is_block, style, outer_place = stack.pop()
            if is_block:
                if runs:
                    yield end_block()
                follows_break = False
            place, closed, opened = outer_place, element, None
            if start < count:
                add_range((start, count, element))
            elif runs:
                inline.append(element)
    if runs:
        yield end_block()


def _stays_whole(element: Element, tag: str, place: Place, depth: int) -> bool:
    if tag == "table":
        return holds_data(element)
    # Each try reads all that the element holds, so a deep nest of them would take quadratic time.
    if tag in PANELS:
        return depth <= _DEEPEST_PANEL and is_menu(element, tag)
    return tag in LISTINGS or (len(place.nest) <= _DEEPEST_MENU and is_menu(element, tag))


def _is_defined(term: Element) -> bool:
    """Whether a definition follows. Tables of contents are written as bare terms."""
    after = (node for node in islice(term.next_siblings, _MOST_SYNONYMS) if type(node) is Element)
    return term.tag == LABEL or any(node.tag != "dt" for node in after)


def _join(
    runs: list[TextRun], text: str, style: Style, closed: Element | None, opened: Element | None
) -> None:
    """Add `text`, with the space or the decimal mark that a reader sees before it."""
    before, last = runs[-1]
    marks = style.marks | last.marks
    if not isinstance(before, str) or not before or before[-1].isspace() or marks & TEX:
        runs.append((text, style))
        return
    is_apart = False
    if not marks & CODE and opened is not None and style.href is None and _CENTS.match(text):
        recent = "".join([part for part, _ in runs[-4:] if isinstance(part, str)])[-30:]
        whole = recent.removesuffix(".").removesuffix(",")
        digits = text.lstrip(".,")
        if whole[-1:].isdigit() and (mark := joins.decimal_mark(whole, digits, opened)):
            text = text if (whole, digits) != (recent, text) else mark + text
            runs.append((text, Style(style.marks & ~(SUPER | SUB))))
            return
    if marks & CODE:
        is_apart = bool(style.marks & last.marks & CODE) and joins.are_two_snippets(closed, opened)
    elif marks & (SUPER | SUB):
        is_apart = bool(last.marks & SUPER and not style.marks & SUPER and before[-1].isdigit())
        is_apart = is_apart and text[0].isdigit()
    elif opened is not None and _is_note_number(text, style) and style.href != last.href:
        style = Style(style.marks | SUPER, style.href)
    elif before[-1].isdigit() and text[0].isdigit():
        is_apart = joins.are_two_numbers(before, text, closed, opened)
    elif closed is not None and opened is not None and not text[0].isspace():
        if style.href and last.href and style.href != last.href:
            is_apart = before[-1] not in "([/-"
        else:
            is_apart = joins.are_two_words(before, text, closed, opened)
    elif opened is not None:
        is_apart = joins.starts_a_line(before, text, opened)
    if is_apart:
        gap = Style(href=style.href if style.href == last.href else None)
        runs.append((" ", style if style == last and not marks & CODE else gap))
    runs.append((text, style))


def _is_note_number(text: str, style: Style) -> bool:
    return len(text) < 4 and text.isdigit() and "#" in (style.href or "")


def block_text(block: TextBlock) -> str:
    """The block's words, with white space collapsed."""
    if block._text is not None:
        return block._text
    if block.whole is None:
        text = ""
        for part, _ in block.runs:
            if type(part) is str:
                text += part
    elif block.whole.tag in LISTINGS:
        text = block.whole.text
    else:
        text = " ".join(block.whole.stripped_strings)
    block._text = text = collapse(text)
    return text
