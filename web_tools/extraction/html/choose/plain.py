"""Chooses without the classifier, where a page's markup leaves no doubt."""

from web_tools.extraction.html.menus import PANELS
from web_tools.extraction.html.outline import HEADINGS, Outline, TextBlock

_BOILERPLATE = frozenset({"nav", "aside", "footer"})
_AROUND_THE_CONTENT = frozenset({"header", "nav", "footer"})
_LANDMARKS = frozenset({"main", "article"})
_WRAPPERS = _LANDMARKS | {"body", "div"}
_RUNNING_TEXT = frozenset("blockquote dd dl dt li ol p pre table ul".split()).union(HEADINGS)  # noqa: SIM905
_SHORTEST_SENTENCE = 40


def plain_content(outline: Outline) -> list[bool] | None:
    """The blocks of a page that is one run of bare text, with at most a header, menu and footer."""
    blocks = outline.blocks
    kept = [True] * len(blocks)
    wrappers: list[tuple[int, int]] = []
    is_declared = False
    for start, end, element in reversed(outline.ranges):
        tag = element.tag
        if not kept[start]:
            continue
        if tag in _WRAPPERS:
            wrappers.append((start, end))
            is_declared |= tag in _LANDMARKS
        elif tag in _AROUND_THE_CONTENT and not element.closest("main, article"):
            kept[start:end] = [False] * (end - start)
        elif tag not in _RUNNING_TEXT or len(element.attrs) > (tag in HEADINGS):
            return None
    own = [at for at, is_kept in enumerate(kept) if is_kept]
    if not own or any(start > own[0] or end <= own[-1] for start, end in wrappers):
        return None
    h1s = [at for at, block in enumerate(blocks) if block.place.heading == 1]
    if len(own) < len(blocks) and not (is_declared and h1s == own[:1]):
        return None
    return kept if len(h1s) < 2 and all(_is_running_text(blocks[at]) for at in own) else None


def _is_running_text(block: TextBlock) -> bool:
    """Neither links, nor a short line in markup of its own."""
    if block.whole is not None:
        return not block.is_menu
    unlinked = sum([len(str(text)) for text, style in block.runs if style.href is None])
    return unlinked > _SHORTEST_SENTENCE or not (block.inline or block.runs[0][1].href)


def outside_boilerplate(outline: Outline) -> list[bool]:
    """For each block, whether it is outside menus, sidebars and footers; all, if none is."""
    kept = [block.whole is None or block.whole.tag not in PANELS for block in outline.blocks]
    for start, end, element in outline.ranges:
        if element.tag in _BOILERPLATE:
            kept[start:end] = [False] * (end - start)
    return kept if any(kept) else [True] * len(kept)
