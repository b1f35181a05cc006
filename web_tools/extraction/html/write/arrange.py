"""Puts the chosen blocks in their final order: the headline first, and a name over each part."""

from collections.abc import Iterator
from itertools import accumulate, chain, compress, islice, repeat
from operator import itemgetter

from turbohtml import Element

from web_tools.extraction.html.clean.footnotes import NOTE_MARK
from web_tools.extraction.html.outline import (
    HEADINGS,
    LABEL,
    Outline,
    Place,
    TextBlock,
    block_text,
)
from web_tools.extraction.html.runs import PLAIN, SUPER, Style
from web_tools.extraction.html.threads import Post, find_posts
from web_tools.extraction.html.titles import is_site_name

_HEADLINE_REACH = 6
_LINES_SEARCHED = 60
_LONGEST_PREAMBLE = 600
_MOST_HEADLINE_BLOCKS = 8
_MOST_NOTE_BLOCKS = 4
_DEEPEST_IN_POST = 12


def arrange(
    outline: Outline, kept: list[bool], title: str | None, rest: Iterator[TextBlock]
) -> tuple[Iterator[TextBlock], Iterator[bool]]:
    """The blocks to write, and whether each is kept. With no `title`, no headline is moved.

    `rest` is the content past `outline`, on a long page. The blocks may be changed.
    """
    kept = kept.copy()
    _keep_labels(outline, kept)
    posts = find_posts(outline, kept)
    if posts and (more := list(rest)):
        outline, kept = _extended(outline, more), kept + [True] * len(more)
        posts = find_posts(outline, kept)
    blocks = outline.blocks
    headline = _headline(outline, kept, title) if title and True in kept else range(0)
    added: dict[int, list[TextBlock]] = {}
    if headline:
        runs = [run for at in headline for run in ((" ", PLAIN), *blocks[at].runs)][1:]
        if all(style.href for text, style in runs if str(text).strip()):  # A link to this page.
            runs = [(text, Style(style.marks)) for text, style in runs]
        targets = [each for at in headline for each in blocks[at].targets]
        added[0] = [TextBlock(runs, Place(1), targets=targets)]
        for at in range(headline.stop):
            is_own = kept[at] and at not in headline and not _names_the_site(blocks[at])
            kept[at] = is_own and block_text(blocks[at]) != title
    for post in posts:
        for block in blocks[post.start : post.end]:  # Its own headings go below its author's.
            if block.place.heading in (1, 2):
                block.place = Place(3, block.place.nest, block.place.is_term)
        for at in post.signatures:
            kept[at] = False
        added.setdefault(post.start, []).append(_post_heading(post, blocks[post.start]))
    arranged: list[TextBlock] = []
    flags: list[bool] = []
    done = 0
    for at, new in sorted(added.items()):
        arranged += [*blocks[done:at], *new]
        flags += kept[done:at] + [True] * len(new)
        blocks[at].follows_break = False
        done = at
    return chain(arranged, blocks[done:], rest), chain(flags, kept[done:], repeat(True))


def _extended(outline: Outline, more: list[TextBlock]) -> Outline:
    """`outline` with `more` blocks at its end, and ranges for the elements just around them."""
    spans = {element: (start, end) for start, end, element in outline.ranges}
    for at, block in enumerate(more, len(outline.blocks)):
        around = islice(block.parent.ancestors, _DEEPEST_IN_POST) if block.parent else ()
        for element in (block.parent, *around):
            if isinstance(element, Element):
                spans[element] = spans.get(element, (at,))[0], at + 1
    ranges = [(start, end, element) for element, (start, end) in spans.items()]
    return Outline(outline.blocks + more, sorted(ranges, key=lambda each: (each[1], -each[0])))


def keep_cited_notes(outline: Outline, kept: list[bool]) -> None:
    """Keep each note that a raised number in kept text leads to, wherever the page puts it."""
    cited = {
        style.href[1:]
        for block in compress(outline.blocks, kept)
        for text, style in block.runs
        if style.href and style.marks & SUPER and style.href[0] == "#" and _is_a_mark(text)
    }
    for start, end, element in outline.ranges if cited else ():
        if end - start <= _MOST_NOTE_BLOCKS and element.attr("id") in cited:
            kept[start:end] = [True] * (end - start)


def _is_a_mark(text: str | Element) -> bool:
    return isinstance(text, str) and bool(NOTE_MARK.fullmatch(text.strip()))


def _keep_labels(outline: Outline, kept: list[bool]) -> None:
    """A tab's label is kept if, and only if, some of its panel is."""
    terms = [block.parent for block in outline.blocks if block.place.is_term]
    if not any(term and term.closest(LABEL) for term in terms):
        return
    labels = {e.parent: start for start, _, e in outline.ranges if e.tag == LABEL}
    totals = [0, *accumulate(kept)]
    for _, end, element in outline.ranges:
        if (label := labels.get(element)) is not None:
            kept[label] = totals[end] > totals[label + 1]


def _headline(outline: Outline, kept: list[bool], title: str) -> range:
    """The blocks that show the title; failing those, an `h1` at the start of the content."""
    blocks, first = outline.blocks, kept.index(True)
    last, length = first, 0
    while last < len(blocks) and length <= _LONGEST_PREAMBLE:
        length += kept[last] and len(block_text(blocks[last]))
        last += 1
    headings = [
        (tag, not kept[start], range(start, end))
        for start, end, element in outline.ranges
        if (level := blocks[start].place.heading)
        and (start < last or level == 1)
        and end - start <= _MOST_HEADLINE_BLOCKS
        and (tag := element.tag) in HEADINGS
        and all(block.whole is None for block in blocks[start:end])
    ]
    wanted = ""
    for _, _, span in sorted(headings, key=itemgetter(0, 1)):
        text = "".join([block_text(blocks[at]) for at in span])
        if text == title or _letters(text) == (wanted := wanted or _letters(title)):
            return span
    all_h1s = [span for tag, _, span in headings if tag == "h1"]
    h1s = [span for span in all_h1s if span.start < last]
    h1s = [span for span in h1s if kept[span.start] or _is_just_above(blocks, span, first)]
    if h1s and len(all_h1s) == 1:
        return h1s[0]
    # Where each section has an `h1`, the headline may be a plain line above the first of them.
    wanted = wanted or _letters(title)
    end = h1s[0].start if h1s else min(first + 3, last)
    for at in reversed(range(max(first - _LINES_SEARCHED, 0), end)):
        block = blocks[at]
        is_plain = block.runs and not block.runs[0][1].href and not block.place.nest
        if is_plain and _letters(block_text(block)) == wanted and sum(kept) > kept[at]:
            return range(at, at + 1)
    return h1s[0] if len(h1s) == 1 else range(0)


def _is_just_above(blocks: list[TextBlock], span: range, first: int) -> bool:
    """A site's name is an `h1` too, and a link."""
    return 0 < first - span.start <= _HEADLINE_REACH and not blocks[span.start].runs[0][1].href


def _names_the_site(block: TextBlock) -> bool:
    """Whether a block above the headline is an `h1` that is a link, or marked as the site's."""
    if block.place.heading != 1:
        return False
    is_marked = block.parent is not None and is_site_name(block.parent)
    return is_marked or any(style.href for _, style in block.runs[:1])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:_LONGEST_PREAMBLE].casefold())) or text


def _post_heading(post: Post, first: TextBlock) -> TextBlock:
    around = tuple(each for each in first.place.nest if post.element not in each.ancestors)
    text = f"@{post.author}" + " (accepted answer)" * post.is_accepted
    return TextBlock([(text, PLAIN)], Place(2, around), targets=first.targets)
