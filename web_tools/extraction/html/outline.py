"""One walk that cuts a tree into blocks of text: the unit that is chosen, and then written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, compress

from turbohtml import Element, Node, Text

from web_tools.extraction.html.elements import collapse
from web_tools.extraction.html.menus import LINK_LISTS, PANELS, menu_text
from web_tools.extraction.html.runs import IMAGE, MARKS, PLAIN, Style, TextRun, join
from web_tools.extraction.html.tables import holds_data
from web_tools.net.links import MAX_MODEL_URL_LENGTH

HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = frozenset({"ul", "ol", "menu", "dir"})
LABEL = "panel-label"
"""The tag of a line that names its parent element, and is kept with it."""
TARGETS = "[id]:not([id='']), a[name]:not([name=''])"
"""What a link to a place on the page may lead to."""
LISTINGS = frozenset({"pre", "xmp"})
_MENUS = LINK_LISTS | PANELS
_DEEPEST_NEST = 24
_DEEPEST_MENU, _DEEPEST_PANEL = 4, 6
_MOST_SYNONYMS = 12
_MOST_TARGETS = 50
_PLAIN_BLOCKS = """address article body caption center dd details dialog dl fieldset figcaption
    figure form hgroup hr legend main noscript p search summary tbody td tfoot th thead tr"""

# The kinds of element. Those from `_BREAK` on end a block, and those from `_PANEL` on may be one.
_SPAN, _LINK, _MARK, _VOID, _BREAK, _BLOCK, _NEST, _HEADING, _TERM, _PANEL, _WHOLE = range(11)
_KINDS = {
    "a": _LINK,
    **dict.fromkeys(MARKS, _MARK),
    **dict.fromkeys(("img", "input"), _VOID),
    "br": _BREAK,
    **dict.fromkeys(_PLAIN_BLOCKS.split(), _BLOCK),
    **dict.fromkeys(LISTS | {"li", "blockquote"}, _NEST),
    **dict.fromkeys(HEADINGS, _HEADING),
    **dict.fromkeys(("dt", LABEL), _TERM),
    **dict.fromkeys(PANELS, _PANEL),
    **dict.fromkeys((*LISTINGS, *LINK_LISTS, "table"), _WHOLE),
}


@dataclass(slots=True)
class Place:
    """What a block inherits: its heading level, and its lists and quotes, outermost first.

    `is_term` is set for a term that is being defined, and for a tab's label.
    """

    heading: int = 0
    nest: tuple[Element, ...] = ()
    is_term: bool = False


BlockRange = tuple[int, int, Element]
"""An element, with the index of its first block and the index past its last."""


@dataclass(slots=True)
class TextBlock:
    """A line or a paragraph; or, where `whole` is set, a listing, a data table or a menu.

    `inline` are the last two inline elements in it.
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


_TOP = Place()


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
    tag = ""
    pictures = count = start = 0
    # The walk is the hot loop of extraction, and an explicit stack takes any depth.
    stack: list[tuple[Element | None, int, int, Iterator[Node], Style, Place]] = []
    parent: Element | None = None
    parent_kind = _BLOCK
    children: Iterator[Node] = iter((root,))
    while True:
        # Take texts until an element begins, or until their parent ends.
        for node in children:
            if type(node) is Text:
                text = node.text
                if not runs:
                    if text.isspace() or not text:
                        continue
                    runs.append((text, style))
                elif not text or text[0] in " \n" or (opened is None and not text[0].isdigit()):
                    runs.append((text, style))
                else:
                    join(runs, text, style, closed, opened)
                closed = opened = None
            elif type(node) is Element:
                element, tag = node, node.tag
                kind = _KINDS.get(tag, _SPAN)
                break
        else:
            element, kind = None, parent_kind

        if kind >= _BREAK:
            if runs:
                yield TextBlock(runs, place, inline, follows_break, pictures, None, targets, parent)
                runs, inline, targets = [], (), ()
                follows_break, pictures, count = kind == _BREAK, 0, count + 1
            else:
                follows_break = False
            if kind == _BREAK:
                continue
        elif kind == _VOID:
            if tag == "img":
                pictures += 1
                if images and element:
                    runs.append((element, Style(IMAGE, style.href)))
            continue

        if element is None:
            if parent is None:
                return
            if start < count:
                if ranges is not None:
                    ranges.append((start, count, parent))
            elif runs:
                inline = (inline[-1], parent) if inline else (parent,)
            closed, opened = parent, None
            parent, parent_kind, start, children, style, place = stack.pop()
            continue
        if element.matches(TARGETS):
            targets = (*targets[-_MOST_TARGETS:], element)
        if (
            kind >= _PANEL
            and (kind == _WHOLE or len(stack) <= _DEEPEST_PANEL)
            and not flat
            and (block := _whole_block(element, tag, place))
        ):
            if any(element.stripped_strings):
                count += 1
                if ranges is not None:
                    ranges.append((count - 1, count, element))
                block.targets, targets = targets, ()
                yield block
            continue

        stack.append((parent, parent_kind, start, children, style, place))
        parent, parent_kind, start = element, kind, count
        children = iter(element)
        if kind < _BREAK:
            if opened is None:
                opened = element
            if kind == _LINK:
                # Longer ones are not written, and the parser may repeat one in every block.
                if (href := element.attr("href")) and len(href) > MAX_MODEL_URL_LENGTH:
                    href = href[: MAX_MODEL_URL_LENGTH + 1]
                style = Style(style.marks, href)
            elif kind == _MARK:
                style = Style(style.marks | MARKS[tag], style.href)
        elif kind == _NEST or (kind == _WHOLE and tag in LISTS):
            if len(place.nest) < _DEEPEST_NEST:
                place = Place(place.heading, place.nest + (element,))  # noqa: RUF005
        elif kind == _HEADING:
            place = Place(HEADINGS[tag], place.nest)
        elif kind == _TERM and (tag == LABEL or _is_defined(element)):
            place = Place(place.heading, place.nest, True)


def _whole_block(element: Element, tag: str, place: Place) -> TextBlock | None:
    """The one block of a listing, a data table or a menu. None for any other element."""
    text = None
    if tag == "table":
        if not holds_data(element):
            return None
    elif tag not in LISTINGS:
        # Each try reads all that the element holds, so a deep nest would take quadratic time.
        is_shallow = tag in PANELS or len(place.nest) <= _DEEPEST_MENU
        if not is_shallow or (text := menu_text(element, tag)) is None:
            return None
    return TextBlock([], place, whole=element, parent=element, _text=text)


def _is_defined(term: Element) -> bool:
    """Whether a definition follows. Tables of contents are written as bare terms."""
    after = term.next_sibling
    for _ in range(_MOST_SYNONYMS):
        if after is None:
            break
        if type(after) is Element and after.tag != "dt":
            return True
        after = after.next_sibling
    return False


def block_text(block: TextBlock) -> str:
    """The block's words, with white space collapsed."""
    text = block._text
    if text is None:
        text, whole = "", block.whole
        if whole is not None:
            text = whole.text if whole.tag in LISTINGS else " ".join(whole.stripped_strings)
        for part, _ in block.runs:
            if type(part) is str:
                text += part
        block._text = text = collapse(text)
    return text
