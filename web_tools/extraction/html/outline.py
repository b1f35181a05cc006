"""One walk that cuts a tree into blocks of text: the unit that is chosen, and then written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from web_tools.extraction.html import joins
from web_tools.extraction.html.elements import collapse
from web_tools.extraction.html.menus import LINK_LISTS, PANELS, menu_text
from web_tools.extraction.html.tables import holds_data
from web_tools.net.links import MAX_MODEL_URL_LENGTH

STRONG, EMPHASIS, STRIKE, CODE, SUPER, SUB, TEX, IMAGE = (1 << bit for bit in range(8))

HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = frozenset({"ul", "ol", "menu", "dir"})
LABEL = "panel-label"
"""The tag of a line that names its parent element, and is kept with it."""
LISTINGS = frozenset({"pre", "xmp"})
_MENUS = LINK_LISTS | PANELS
_DEEPEST_NEST = 24
_DEEPEST_MENU, _DEEPEST_PANEL = 4, 6
_MOST_SYNONYMS = 12
_MOST_TARGETS = 50
_CENTS = re.compile(r"[.,]?\d\d(?!\d)")
_MARKS = {
    **dict.fromkeys(("b", "strong"), STRONG),
    **dict.fromkeys(("i", "em"), EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    "sup": SUPER,
    "sub": SUB,
    "math": TEX,
}
_PLAIN_BLOCKS = """address article body caption center dd details dialog dl fieldset figcaption
    figure form hgroup hr legend main noscript p search summary tbody td tfoot th thead tr"""

# The kinds of element. Those from `_BREAK` on end a block, and those from `_PANEL` on may be one.
_SPAN, _LINK, _MARK, _IMAGE, _BREAK, _BLOCK, _NEST, _HEADING, _TERM, _PANEL, _WHOLE = range(11)
_KINDS = {
    "a": _LINK,
    **dict.fromkeys(_MARKS, _MARK),
    **dict.fromkeys(("img", "input"), _IMAGE),
    "br": _BREAK,
    **dict.fromkeys(_PLAIN_BLOCKS.split(), _BLOCK),
    **dict.fromkeys(_NESTING := LISTS | {"li", "blockquote"}, _NEST),
    **dict.fromkeys(HEADINGS, _HEADING),
    **dict.fromkeys(("dt", LABEL), _TERM),
    **dict.fromkeys(PANELS, _PANEL),
    **dict.fromkeys((*LISTINGS, *LINK_LISTS, "table"), _WHOLE),
}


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
    inline: Sequence[Element] = ()
    follows_break: bool = False
    pictures_before: int = 0
    whole: Element | None = None
    targets: Sequence[Element] = ()
    parent: Element | None = None
    _text: str | None = None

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


PLAIN = Style()
_TOP = Place()
_new = tuple.__new__  # A named tuple's own constructor takes three times as long.


def outline(root: Element, *, images: bool = False) -> Outline:
    """Cut `root` into blocks."""
    ranges: list[BlockRange] = []
    return Outline(list(walk(root, images=images, ranges=ranges)), ranges)


def walk(
    root: Element,
    *,
    images: bool = False,
    flat: bool = False,
    place: Place = _TOP,
    ranges: list[BlockRange] | None = None,
) -> Iterator[TextBlock]:
    """The blocks of `root`, which lies at `place`. With `flat`, no element is kept whole.

    Each element's range is added to `ranges` when the element ends.
    """
    runs: list[TextRun] = []
    inline: tuple[Element, ...] = ()
    targets: tuple[Element, ...] = ()
    style, follows_break = PLAIN, False
    # The outermost inline elements that have ended, and begun, since the last text.
    closed: Element | None = None
    opened: Element | None = None
    pictures = count = 0
    # The walk is the hot loop of extraction, and an explicit stack takes any depth.
    stack: list[tuple[Element | None, Iterator[Node], int, int, Style, Place]] = []
    parent: Element | None = None
    children: Iterator[Node] = iter((root,))
    parent_kind, start = _BLOCK, 0
    while True:
        for node in children:
            if type(node) is Text:
                text = node.text
                if not runs:
                    if text.isspace() or not text:
                        continue
                    runs.append((text, style))
                elif (closed is None and opened is None) or text[:1] in " \n":
                    runs.append((text, style))
                else:
                    _join(runs, text, style, closed, opened)
                closed = opened = None
            elif type(node) is Element:
                tag = node.tag
                kind = _KINDS.get(tag, _SPAN)
                break
        else:
            node, kind = None, parent_kind

        if kind >= _BREAK:
            if runs:
                yield TextBlock(runs, place, inline, follows_break, pictures, None, targets, parent)
                runs, inline, targets, pictures = [], (), (), 0
                count += 1
                follows_break = kind == _BREAK
            else:
                follows_break = False

        if node is None:
            if parent is None:
                return
            if start < count:
                if ranges is not None:
                    ranges.append((start, count, parent))
            elif runs:
                inline = (inline[-1], parent) if inline else (parent,)
            closed, opened = parent, None
            parent, children, parent_kind, start, style, place = stack.pop()
            continue
        if kind == _IMAGE:
            if tag == "img":
                pictures += 1
                if images:
                    runs.append((node, Style(IMAGE, style.href)))
            continue
        if kind == _BREAK:
            continue
        if node.matches("[id], a[name]"):
            targets = (*targets[-_MOST_TARGETS:], node)
        if kind >= _PANEL and not flat and (kind == _WHOLE or len(stack) <= _DEEPEST_PANEL):
            whole = _whole_text(node, tag, place)
            if whole is not None:
                if whole:
                    count += 1
                    if ranges is not None:
                        ranges.append((count - 1, count, node))
                    yield TextBlock([], place, (), False, 0, node, targets, node, whole)
                    targets = ()
                continue
        stack.append((parent, children, parent_kind, start, style, place))
        parent, children = node, iter(node)
        parent_kind, start = kind, count
        if kind < _BREAK:
            if opened is None:
                opened = node
            if kind == _LINK:
                # Longer ones are not written, and the parser may repeat one in every block.
                href = node.attr("href")
                style = _new(Style, (style.marks, href and href[: MAX_MODEL_URL_LENGTH + 1]))
            elif kind == _MARK:
                style = _new(Style, (style.marks | _MARKS[tag], style.href))
        elif kind == _PANEL or kind == _BLOCK:
            pass
        elif tag in _NESTING:
            if len(nest := place.nest) < _DEEPEST_NEST:
                place = _new(Place, (place.heading, nest + (node,), False))
        elif kind == _HEADING:
            place = _new(Place, (HEADINGS[tag], place.nest, False))
        elif kind == _TERM and _is_defined(node):
            place = _new(Place, (place.heading, place.nest, True))


def _whole_text(element: Element, tag: str, place: Place) -> str | None:
    """The text of a listing, a data table or a menu. None for any other element."""
    if tag in _MENUS:
        # Each try reads all that the element holds, so a deep nest would take quadratic time.
        is_shallow = tag in PANELS or len(place.nest) <= _DEEPEST_MENU
        return menu_text(element, tag) if is_shallow else None
    if tag in LISTINGS:
        return collapse(element.text)
    return collapse(" ".join(element.stripped_strings)) if holds_data(element) else None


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
    text = block._text
    if text is None:
        text = ""
        for part, _ in block.runs:
            if type(part) is str:
                text += part
        block._text = text = collapse(text)
    return text
