"""One walk that cuts a tree into blocks of text: the unit that is chosen, and then written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from web_tools.extraction.html.tables import holds_data

STRONG, EMPHASIS, STRIKE, CODE, SUPER, SUB, TEX, IMAGE = (1 << bit for bit in range(8))
_LITERAL = CODE | SUPER | SUB | TEX

HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = frozenset({"ul", "ol", "menu", "dir"})
_NESTING = LISTS | {"li", "blockquote"}
_DEEPEST_NEST = 24
LISTINGS = frozenset({"pre", "xmp"})
_MENUS = frozenset({"ul", "nav"})
_MAY_STAY_WHOLE = LISTINGS | _MENUS | {"table"}
_FEWEST_MENU_LINKS, _MOST_MENU_LINKS = 3, 3000
_LONGEST_MENU_LABEL = 35
_DEEPEST_MENU = 4
_NEVER_IN_MENUS = ("h1", "main", "nav", "pre", "table")
_BLOCK_TAGS = frozenset(
    """address article aside body caption center dd details dialog div dl dt fieldset figcaption
    figure footer form header hgroup hr legend main nav noscript p pre search section summary table
    tbody td tfoot th thead tr xmp""".split()  # noqa: SIM905
).union(HEADINGS, _NESTING)
_MARKS = {
    **dict.fromkeys(("b", "strong"), STRONG),
    **dict.fromkeys(("i", "em"), EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    "sup": SUPER,
    "sub": SUB,
    "math": TEX,
}


class Style(NamedTuple):
    """What a stretch of text inherits from the inline elements around it."""

    marks: int = 0
    href: str | None = None


class Place(NamedTuple):
    """What a block inherits: its heading level, and its lists and quotes, outermost first."""

    heading: int = 0
    nest: tuple[Element, ...] = ()


TextRun = tuple[str | Element, Style]
"""A stretch of text, or an image."""

BlockRange = tuple[int, int, Element]
"""An element, with the index of its first block and the index past its last."""


@dataclass(slots=True)
class TextBlock:
    """A line or a paragraph; or, where `whole` is set, a listing, a data table or a menu."""

    runs: list[TextRun]
    place: Place
    inline: list[Element]
    follows_break: bool = False
    pictures_before: int = 0
    inputs_before: int = 0
    whole: Element | None = None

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


def outline(root: Element, *, images: bool = False, limit: int | None = None) -> Outline:
    """Cut `root` into blocks, stopping after `limit` of them."""
    ranges: list[BlockRange] = []
    return Outline(list(islice(walk(root, images=images, add_range=ranges.append), limit)), ranges)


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
    style = Style()
    follows_break = just_closed = just_opened = False
    pictures = inputs = count = 0
    # The walk is the hot loop of extraction, and an explicit stack takes any depth.
    stack: list[tuple[Element, Iterator[Node], int, bool, Style, Place]] = []
    children: Iterator[Node] = iter((root,))

    def end_block() -> TextBlock:
        nonlocal runs, inline, pictures, inputs, count
        block = TextBlock(runs, place, inline, follows_break, pictures, inputs)
        runs, inline, pictures, inputs, count = [], [], 0, 0, count + 1
        return block

    while True:
        for node in children:
            if type(node) is Text:
                text = node.data
                if runs and just_closed and just_opened and _set_apart(runs[-1], text, style):
                    runs.append((" ", Style()))
                if runs or text.strip():
                    runs.append((text, style))
                just_closed = just_opened = False
                continue
            if type(node) is not Element:
                continue
            tag = node.tag
            if tag == "br":
                ends_line = bool(runs)
                if ends_line:
                    yield end_block()
                follows_break = ends_line
                continue
            if tag == "img":
                pictures += 1
                if images:
                    runs.append((node, Style(IMAGE, style.href)))
                continue
            if tag == "input":
                inputs += 1
                continue
            is_block = tag in _BLOCK_TAGS
            if is_block:
                if runs:
                    yield end_block()
                follows_break = False
                if tag in _MAY_STAY_WHOLE and not flat and _stays_whole(node, place):
                    if next(node.stripped_strings, None):
                        count += 1
                        add_range((count - 1, count, node))
                        yield TextBlock([], place, [], whole=node)
                    continue
            stack.append((node, children, count, is_block, style, place))
            children, just_opened = iter(node), True
            if tag == "a":
                style = Style(style.marks, node.attr("href"))
            elif tag in _MARKS:
                style = Style(style.marks | _MARKS[tag], style.href)
            elif tag in HEADINGS:
                place = Place(HEADINGS[tag], place.nest)
            elif tag in _NESTING and len(place.nest) < _DEEPEST_NEST:
                place = Place(place.heading, (*place.nest, node))
            break
        else:
            if not stack:
                break
            element, children, start, is_block, style, outer_place = stack.pop()
            if is_block:
                if runs:
                    yield end_block()
                follows_break = False
            place, just_closed, just_opened = outer_place, True, False
            if start < count:
                add_range((start, count, element))
            elif runs:
                inline.append(element)
    if runs:
        yield end_block()


def _stays_whole(element: Element, place: Place) -> bool:
    if element.tag == "table":
        return holds_data(element)
    return element.tag in LISTINGS or (len(place.nest) <= _DEEPEST_MENU and _is_menu(element))


def _is_menu(element: Element) -> bool:
    """Short links and little else. Menus are half of most pages, and one verdict does for each."""
    if any(element.iter_elements(_NEVER_IN_MENUS)):
        return False
    links = list(islice(element.iter_elements("a"), _MOST_MENU_LINKS))
    if not _FEWEST_MENU_LINKS <= len(links) < _MOST_MENU_LINKS:
        return False
    length = sum(map(len, element.stripped_strings))
    if length > _LONGEST_MENU_LABEL * len(links):
        return False
    return element.tag == "nav" or sum([len(link.text.strip()) for link in links]) > 0.9 * length


def _set_apart(last: TextRun, text: str, style: Style) -> bool:
    """Whether touching elements are two words that CSS spaces out, as in `<i>Ann</i><i>May</i>`."""
    before, before_style = last
    if not isinstance(before, str) or (style.marks | before_style.marks) & _LITERAL:
        return False
    left, right = before[-1:], text[:1]
    if left.isspace() or right.isspace() or left in "([“‘\"'/-$€£":
        return False
    if style.href and before_style.href:
        return style.href != before_style.href
    if right.isdigit():
        return left.isalpha() and left.isascii()
    return right in "$€£" or (right.isupper() and not left.isupper())


def block_text(block: TextBlock) -> str:
    """The block's words, with white space collapsed."""
    if block.whole is None:
        text = ""
        for part, _ in block.runs:
            if isinstance(part, str):
                text += part
    elif block.whole.tag in LISTINGS:
        text = block.whole.text
    else:
        text = " ".join(block.whole.stripped_strings)
    return " ".join(text.split())
